/* Writes a file with its edits, and notes where each byte came from. */
#include "compiler/rewrite/text/edit_set.h"
#include "compiler/rewrite/text/layout.h"
#include <string.h>

typedef struct {
    EditSet *edits;
    Buffer out;
    EditedText result;
    Span cause;    /* of the edit that is being written */
    int depth;     /* brackets that new text has opened around the next byte */
    bool separate; /* the next byte starts a token: `return-x` must not become `returnneg(x)` */
} Writer;

static void emit(Writer *writer, Str text, Span before, bool copied)
{
    if (text.length == 0)
        return;
    bool glued = writer->separate && writer->out.length > 0 && text_is_word_byte(text.data[0]) &&
                 text_is_word_byte(writer->out.data[writer->out.length - 1]);
    writer->separate = false;
    if (glued)
        emit(writer, STR(" "), writer->cause, false);
    uint32_t start = (uint32_t)writer->out.length;
    buffer_append(&writer->out, text);
    Segment segment = {{start, (uint32_t)writer->out.length}, before, copied};
    VEC_PUSH(writer->edits->arena, &writer->result.segments, segment);
}

static void copy(Writer *writer, uint32_t start, uint32_t end)
{
    Span span = {start, end};
    emit(writer, source_slice(writer->edits->file, span), span, true);
}

static void write_text(Writer *writer, Str text)
{
    writer->depth += text_shape(text).depth;
    for (const char *end; (end = memchr(text.data, '\n', text.length));) {
        size_t length = (size_t)(end - text.data);
        bool has_return = length > 0 && end[-1] == '\r';
        emit(writer, str_slice(text, 0, length - has_return), writer->cause, false);
        emit(writer, str_from(writer->edits->file->newline), writer->cause, false);
        text = str_slice(text, length + 1, text.length);
    }
    emit(writer, text, writer->cause, false);
}

/* The index of the first edit that starts at or after `offset`. */
static size_t first_from(const EditVec *edits, uint32_t offset)
{
    size_t low = 0;
    size_t high = edits->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (edits->items[middle]->span.start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The edit of exactly this span that a quotation of it shows: the outermost one, up to `level`,
 * beneath any that is being written. */
static Edit *edit_of(const EditSet *set, Span span, EditLevel level)
{
    Edit *found = NULL;
    for (size_t i = first_from(&set->edits, span.start); i < set->edits.count; i++) {
        Edit *edit = set->edits.items[i];
        if (edit->span.start != span.start ||
            (edit->span.end < span.end && edit->span.end != span.start))
            break;
        if (edit->span.end != span.end || edit->revoked)
            continue;
        if (edit->active)
            found = NULL;
        else if (!found && edit->level <= level)
            found = edit;
    }
    return found;
}

static EditLevel level_quoted_by(const Piece *piece)
{
    return piece->kind == PIECE_EXTRACTED ? LEVEL_VALUE : LEVEL_EXTRACTION;
}

static Precedence code_precedence(const EditSet *set, const Code *code);

static Precedence edit_precedence(const EditSet *set, Edit *edit)
{
    edit->active = true;
    Precedence precedence = code_precedence(set, edit->code);
    edit->active = false;
    return precedence;
}

static Precedence piece_precedence(const EditSet *set, const Piece *piece)
{
    if (piece->kind == PIECE_CODE)
        return code_precedence(set, piece->code);
    Edit *edit = edit_of(set, piece->span, level_quoted_by(piece));
    return edit ? edit_precedence(set, edit) : precedence_of(set->file, piece->expression);
}

static Precedence code_precedence(const EditSet *set, const Code *code)
{
    const Piece *only = code->pieces.count == 1 ? code->pieces.items : NULL;
    if (!only || only->kind == PIECE_TEXT || only->kind == PIECE_SPAN)
        return code->precedence;
    Precedence inner = piece_precedence(set, only);
    if (inner < only->needed)
        return PRECEDENCE_ATOM;
    return inner < code->precedence ? inner : code->precedence;
}

static void write_code(Writer *writer, const Code *code);

static void write_edit(Writer *writer, Edit *edit)
{
    Span cause = writer->cause;
    int depth = writer->depth;
    writer->cause = edit->span;
    edit->active = true;
    write_code(writer, edit->code);
    edit->active = false;
    writer->cause = cause;
    writer->depth = depth;
}

static bool needs_parentheses_in_place(const EditSet *set, Edit *edit)
{
    const AstNode *expression = edit->expression;
    if (layout_shares_parentheses(expression))
        return true;
    Precedence precedence = edit_precedence(set, edit);
    if (precedence == PRECEDENCE_ATOM || precedence >= precedence_needed_at(expression))
        return false;
    return span_with_parentheses(set->file, expression).start == expression->span.start;
}

static void write_edit_in_place(Writer *writer, Edit *edit)
{
    if (!edit->expression) {
        write_edit(writer, edit);
        return;
    }
    bool parenthesise = needs_parentheses_in_place(writer->edits, edit);
    writer->separate = true;
    if (parenthesise)
        emit(writer, STR("("), edit->span, false);
    writer->depth += parenthesise;
    write_edit(writer, edit);
    writer->depth -= parenthesise;
    if (parenthesise)
        emit(writer, STR(")"), edit->span, false);
    writer->separate = true;
}

static bool is_within(const Edit *edit, Span span)
{
    if (edit->span.start == edit->span.end)
        return edit->span.start > span.start && edit->span.start < span.end;
    return edit->span.end <= span.end &&
           (edit->span.start != span.start || edit->span.end != span.end);
}

/* (a + b) * 2  ->  add(a, b) * 2 */
static bool outgrew_parentheses(const EditSet *set, Edit *edit)
{
    const AstNode *expression = edit->expression;
    if (!expression || precedence_of(set->file, expression) >= PRECEDENCE_NUMBER ||
        edit_precedence(set, edit) != PRECEDENCE_ATOM)
        return false;
    Span whole = span_with_parentheses(set->file, expression);
    return whole.start + 1 == edit->span.start && whole.end == edit->span.end + 1;
}

/* The span with the edits that are strictly inside it; for the whole file, with all of them. */
static void write_inside(Writer *writer, Span span, bool whole_file)
{
    const EditVec *edits = &writer->edits->edits;
    uint32_t at = span.start;
    for (size_t i = first_from(edits, at); i < edits->count;) {
        Edit *edit = edits->items[i++];
        if (edit->span.start > span.end)
            break;
        if (edit->revoked || edit->active || !(whole_file || is_within(edit, span)))
            continue;
        if (edit->span.end > edit->span.start)
            i = first_from(edits, edit->span.end);
        uint32_t limit = i < edits->count && edits->items[i]->span.start < span.end
                             ? edits->items[i]->span.start
                             : span.end;
        bool unwraps = at < edit->span.start && edit->span.end < limit &&
                       outgrew_parentheses(writer->edits, edit);
        copy(writer, at, edit->span.start - unwraps);
        write_edit_in_place(writer, edit);
        at = edit->span.end + unwraps;
    }
    copy(writer, at, span.end);
}

static void write_span(Writer *writer, Span span)
{
    Edit *edit = span.start < span.end ? edit_of(writer->edits, span, LEVEL_PLACE) : NULL;
    if (edit)
        write_edit_in_place(writer, edit);
    else
        write_inside(writer, span, false);
}

/* Puts parentheses round what has been written since a byte and its segment. */
static void parenthesise_since(Writer *writer, size_t start, size_t first_segment)
{
    emit(writer, STR("("), writer->cause, false);
    Segment *segments = writer->result.segments.items;
    Segment opening = segments[writer->result.segments.count - 1];
    opening.now = (Span){(uint32_t)start, (uint32_t)start + 1};
    for (size_t i = writer->result.segments.count - 1; i > first_segment; i--) {
        segments[i] = segments[i - 1];
        segments[i].now.start++;
        segments[i].now.end++;
    }
    segments[first_segment] = opening;
    memmove(writer->out.data + start + 1, writer->out.data + start, writer->out.length - start - 1);
    writer->out.data[start] = '(';
    emit(writer, STR(")"), writer->cause, false);
}

/* An expression that leaves its brackets cannot keep a line break without new ones. */
static void write_quoted(Writer *writer, Span span)
{
    size_t start = writer->out.length;
    size_t first_segment = writer->result.segments.count;
    write_inside(writer, span, false);
    const SourceFile *file = writer->edits->file;
    if (writer->depth <= 0 && source_line_at(file, span.start) != source_line_at(file, span.end) &&
        text_shape(str_slice(buffer_text(&writer->out), start, writer->out.length)).bare_newline)
        parenthesise_since(writer, start, first_segment);
}

static void write_operand(Writer *writer, const Piece *piece)
{
    bool quotes = piece->kind != PIECE_CODE;
    Edit *edit = quotes ? edit_of(writer->edits, piece->span, level_quoted_by(piece)) : NULL;
    bool parenthesise =
        piece->needed > PRECEDENCE_YIELD && piece_precedence(writer->edits, piece) < piece->needed;
    if (parenthesise)
        write_text(writer, STR("("));
    if (!quotes)
        write_code(writer, piece->code);
    else if (edit)
        write_edit(writer, edit);
    else
        write_quoted(writer, piece->span);
    if (parenthesise)
        write_text(writer, STR(")"));
}

static void write_code(Writer *writer, const Code *code)
{
    VEC_EACH (const Piece, piece, &code->pieces) {
        if (piece->kind == PIECE_TEXT)
            write_text(writer, piece->text);
        else if (piece->kind == PIECE_SPAN)
            write_span(writer, piece->span);
        else
            write_operand(writer, piece);
    }
}

static const Span *find_conflict(const EditSet *set)
{
    VEC(uint32_t) ends = {0};
    VEC_EACH (Edit *const, item, &set->edits) {
        const Edit *edit = *item;
        if (edit->revoked)
            continue;
        while (ends.count > 0 && ends.items[ends.count - 1] <= edit->span.start)
            ends.count--;
        if (ends.count > 0 && ends.items[ends.count - 1] < edit->span.end)
            return &edit->span;
        VEC_PUSH(set->arena, &ends, edit->span.end);
    }
    return NULL;
}

static bool ends_in_line_break(Str text)
{
    return str_ends_with(text, "\n") || str_ends_with(text, "\r");
}

EditedText edits_apply(EditSet *edits)
{
    edits_sort(edits);
    Writer writer = {.edits = edits, .out = {.arena = edits->arena}};
    Str before = edits->file->text;
    write_inside(&writer, (Span){0, (uint32_t)before.length}, true);
    Str text = buffer_text(&writer.out);
    if (before.length > 0 && !ends_in_line_break(before) &&
        str_ends_with(text, edits->file->newline))
        text.length -= strlen(edits->file->newline);
    writer.result.text = text;
    writer.result.conflict = find_conflict(edits);
    return writer.result;
}

Str edits_preview(EditSet *edits, const Code *code)
{
    edits_sort(edits);
    Writer writer = {.edits = edits, .out = {.arena = edits->arena}};
    write_code(&writer, code);
    return buffer_text(&writer.out);
}
