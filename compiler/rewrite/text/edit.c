#include "compiler/rewrite/text/edit_set.h"
#include "compiler/rewrite/text/layout.h"
#include <assert.h>
#include <stdlib.h>

EditSet *edits_create(Arena *arena, const SourceFile *file)
{
    EditSet *edits = ARENA_NEW(arena, EditSet);
    *edits = (EditSet){.arena = arena, .file = file, .sorted = true};
    return edits;
}

const SourceFile *edits_file(const EditSet *edits)
{
    return edits->file;
}

size_t edits_count(const EditSet *edits)
{
    return edits->edits.count;
}

static bool code_mentions(const Code *code, const char *word)
{
    VEC_EACH (const Piece, piece, &code->pieces) {
        if (piece->kind == PIECE_TEXT ? text_mentions(piece->text.data, word)
                                      : piece->code && code_mentions(piece->code, word))
            return true;
    }
    return false;
}

bool edits_mention(const EditSet *edits, const char *word)
{
    VEC_EACH (Edit *const, edit, &edits->edits) {
        if (!(*edit)->revoked && code_mentions((*edit)->code, word))
            return true;
    }
    return false;
}

Edit *edits_add(EditSet *edits, Span span, const Code *code)
{
    assert(span.start <= span.end && span.end <= edits->file->text.length);
    Edit *edit = ARENA_NEW(edits->arena, Edit);
    *edit = (Edit){.span = span, .code = code, .sequence = edits->edits.count};
    VEC_PUSH(edits->arena, &edits->edits, edit);
    edits->sorted = false;
    return edit;
}

void edit_replace(EditSet *edits, Span span, const Code *code)
{
    edits_add(edits, span, code);
}

void edit_insert(EditSet *edits, uint32_t offset, const Code *code)
{
    edits_add(edits, (Span){offset, offset}, code);
}

void edit_insert_first(EditSet *edits, uint32_t offset, const Code *code)
{
    edits_add(edits, (Span){offset, offset}, code)->rank = INT64_MIN;
}

void edit_delete(EditSet *edits, Span span)
{
    edits_add(edits, span, code_create(edits->arena))->level = LEVEL_PLACE;
}

void edit_expression(EditSet *edits, const AstNode *expression, const Code *code)
{
    edits_add(edits, expression->span, code)->expression = expression;
}

Code *edit_extract(EditSet *edits, const AstNode *expression, const char *variable)
{
    Edit *edit = edits_add(edits, expression->span, code_format(edits->arena, "%s", variable));
    edit->expression = expression;
    edit->level = LEVEL_EXTRACTION;
    Code *value = code_of(edits->arena, expression);
    value->pieces.items[0].kind = PIECE_EXTRACTED;
    return value;
}

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

static int compare_edits(const void *left_item, const void *right_item)
{
    const Edit *left = *(Edit *const *)left_item;
    const Edit *right = *(Edit *const *)right_item;
    if (left->span.start != right->span.start)
        return ORDER(left->span.start, right->span.start);
    bool left_inserts = left->span.start == left->span.end;
    bool right_inserts = right->span.start == right->span.end;
    if (left_inserts != right_inserts)
        return left_inserts ? -1 : 1;
    if (left_inserts)
        return left->rank != right->rank ? ORDER(left->rank, right->rank)
                                         : ORDER(left->sequence, right->sequence);
    if (left->span.end != right->span.end)
        return ORDER(right->span.end, left->span.end);
    return left->level != right->level ? ORDER(right->level, left->level)
                                       : ORDER(right->sequence, left->sequence);
}

void edits_sort(EditSet *edits)
{
    if (!edits->sorted)
        qsort(edits->edits.items, edits->edits.count, sizeof(Edit *), compare_edits);
    edits->sorted = true;
}

static const Segment *segment_at(const EditedText *edited, uint32_t offset)
{
    size_t low = 0;
    size_t high = edited->segments.count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (edited->segments.items[middle].now.end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return &edited->segments.items[low];
}

Span edited_span_before(const EditedText *edited, Span now)
{
    if (edited->segments.count == 0)
        return (Span){0, 0};
    const Segment *first = segment_at(edited, now.start);
    uint32_t start = first->before.start + (first->copied ? now.start - first->now.start : 0);
    if (now.end <= now.start)
        return (Span){start, start};
    const Segment *last = segment_at(edited, now.end - 1);
    uint32_t end = last->before.end - (last->copied ? last->now.end - now.end : 0);
    return (Span){start, end > start ? end : start};
}
