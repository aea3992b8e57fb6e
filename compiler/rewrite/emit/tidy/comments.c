/* Puts back the comments that stood inside the code that a rule replaced.
 *
 *     nn.BatchNorm1d(            nn.GroupNorm(1, 4)           nn.GroupNorm(
 *         4,  # sensors     ->                         ->         1,
 *     )                                                           4,  # sensors
 *                                                             )
 *
 * One whose argument is gone goes above its statement. */
#include "compiler/rewrite/emit/tidy/tidy.h"
#include "compiler/rewrite/text/format.h"
#include "compiler/rewrite/text/layout.h"

typedef struct {
    Span span; /* as sent */
    bool is_placed;
} Comment;

typedef struct {
    Rewrite *rewrite;
    Unit *unit;
    VEC(Comment) comments; /* in order */
} Restorer;

/* The index of the first comment that starts at or after `offset`. */
static size_t first_from(const Restorer *restorer, uint32_t offset)
{
    size_t low = 0;
    size_t high = restorer->comments.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (restorer->comments.items[middle].span.start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Comment *unplaced_at(const Restorer *restorer, uint32_t offset)
{
    size_t at = first_from(restorer, offset);
    Comment *comment = at < restorer->comments.count ? &restorer->comments.items[at] : NULL;
    return comment && comment->span.start == offset && !comment->is_placed ? comment : NULL;
}

static Span as_sent(const Restorer *restorer, Span span)
{
    return rewrite_span_as_sent(restorer->rewrite, restorer->unit->file, span);
}

/* Lists the comments as sent. Returns whether the current text lacks any. */
static bool find_lost(Restorer *restorer)
{
    const Unit *unit = restorer->unit;
    Span span = {0};
    while (layout_next_comment(unit->sent, &span))
        VEC_PUSH(restorer->rewrite->arena, &restorer->comments, (Comment){span});
    size_t lost = restorer->comments.count;
    for (span = (Span){0}; lost > 0 && layout_next_comment(unit->file, &span);) {
        /* Where an edit copied text as its own, this is the span that the edit replaced. */
        Span sent = as_sent(restorer, span);
        for (size_t i = first_from(restorer, sent.start);
             i < restorer->comments.count && restorer->comments.items[i].span.start < sent.end;
             i++) {
            Comment *comment = &restorer->comments.items[i];
            if (!comment->is_placed && str_equal(source_slice(unit->sent, comment->span),
                                                 source_slice(unit->file, span))) {
                comment->is_placed = true;
                lost--;
                break;
            }
        }
    }
    return lost > 0;
}

/* The lost comment that ended the line of an argument as sent, or NULL. */
static Comment *comment_of(const Restorer *restorer, Span argument)
{
    const SourceFile *sent = restorer->unit->sent;
    uint32_t at = layout_skip_blanks(sent, as_sent(restorer, argument).end);
    return unplaced_at(restorer, layout_skip_blanks(sent, at + (sent->text.data[at] == ',')));
}

static const char *take(const Restorer *restorer, Comment *comment, const char *lead)
{
    if (!comment)
        return "";
    comment->is_placed = true;
    return string_format(restorer->rewrite->arena, "%s%.*s", lead,
                         STR_ARG(source_slice(restorer->unit->sent, comment->span)));
}

/* Gives each argument of a call that stands on one line a line of its own, if one had a comment. */
static bool restore_beside(const Restorer *restorer, const AstNode *call)
{
    Rewrite *rewrite = restorer->rewrite;
    const SourceFile *file = restorer->unit->file;
    SpanVec arguments = spans_of_arguments(rewrite->arena, file, call);
    Span inside = span_of_arguments(file, call);
    bool has_comment = false;
    VEC_EACH (const Span, argument, &arguments)
        has_comment |= comment_of(restorer, *argument) != NULL;
    if (!has_comment || source_line_at(file, inside.start) != source_line_at(file, inside.end) ||
        layout_shares_parentheses(call->first_child->next_sibling))
        return false;
    Str indent = source_indent_at(file, inside.start);
    Str step = indent_step(unit_tree(rewrite, restorer->unit));
    Code *code = code_create(rewrite->arena);
    VEC_EACH (const Span, argument, &arguments) {
        code_printf(code, "\n%.*s%.*s", STR_ARG(indent), STR_ARG(step));
        code_span(code, *argument);
        code_printf(code, ",%s", take(restorer, comment_of(restorer, *argument), "  "));
    }
    code_printf(code, "\n%.*s", STR_ARG(indent));
    edit_replace(restorer->unit->edits, inside, code);
    return true;
}

static void restore_above(const Restorer *restorer, const AstNode *statement, Span sent)
{
    const SourceFile *file = restorer->unit->file;
    uint32_t start = layout_statement_start(file, statement);
    Str indent = source_indent_at(file, start);
    for (size_t i = first_from(restorer, sent.start);
         i < restorer->comments.count && restorer->comments.items[i].span.start < sent.end; i++) {
        if (!restorer->comments.items[i].is_placed)
            edit_insert(restorer->unit->edits, span_of_lines(file, (Span){start, start}).start,
                        code_format(restorer->rewrite->arena, "%.*s%s\n", STR_ARG(indent),
                                    take(restorer, &restorer->comments.items[i], "")));
    }
}

/* A statement that is gone as a whole takes its inner comments with it. */
void tidy_comments(Rewrite *rewrite, Unit *unit)
{
    Restorer restorer = {rewrite, unit};
    if (!find_lost(&restorer))
        return;
    const AstNode *root = unit_tree(rewrite, unit)->root;
    for (const AstNode *node = root; node;) {
        bool is_restored = node->kind == AST_CALL && restore_beside(&restorer, node);
        node = is_restored || node->kind == AST_JOINED_STR ? ast_skip(node, NULL)
                                                           : ast_next(node, NULL);
    }
    for (const AstNode *node = root; node; node = ast_next(node, NULL)) {
        if (ast_is_statement(node))
            restore_above(&restorer, node, as_sent(&restorer, format_span_of(unit->file, node)));
    }
}
