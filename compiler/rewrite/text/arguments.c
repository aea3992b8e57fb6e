/* Which commas and line breaks go with an argument depends on which others go or come, so each
 * change to a call withdraws the call's edits and plans them again. */
#include "compiler/rewrite/text/edit_set.h"
#include "compiler/rewrite/text/syntax.h"
#include <stdlib.h>

typedef struct {
    const AstNode *node;
    Span span;
    uint32_t after; /* past its comma, if it has one */
    bool removed;
} Argument;

typedef struct {
    EditSet *edits;
    Span inside;
    VEC(Argument) arguments; /* in the order of the text */
    VEC(const Code *) appended;
    EditVec made;
} Plan;

static int compare_arguments(const void *left, const void *right)
{
    return ((const Argument *)left)->span.start < ((const Argument *)right)->span.start ? -1 : 1;
}

static void add_arguments(Plan *plan, AstList nodes)
{
    const SourceFile *file = plan->edits->file;
    AST_EACH (node, nodes) {
        Span span =
            layout_shares_parentheses(node) ? plan->inside : span_with_parentheses(file, node);
        uint32_t next = layout_next_token(file, span.end);
        uint32_t after = file->text.data[next] == ',' ? next + 1 : span.end;
        VEC_PUSH(plan->edits->arena, &plan->arguments, (Argument){node, span, after, false});
    }
}

static Plan *plan_of(EditSet *edits, const AstNode *call)
{
    Plan *plan = map_get_pointer(&edits->argument_plans, call);
    if (plan)
        return plan;
    plan = ARENA_NEW(edits->arena, Plan);
    *plan = (Plan){.edits = edits, .inside = span_of_arguments(edits->file, call)};
    add_arguments(plan, call->call.args);
    add_arguments(plan, call->call.keywords);
    if (plan->arguments.count > 1)
        qsort(plan->arguments.items, plan->arguments.count, sizeof(Argument), compare_arguments);
    map_put_pointer(edits->arena, &edits->argument_plans, call, plan);
    return plan;
}

static void put(Plan *plan, uint32_t start, uint32_t end, const Code *code)
{
    Arena *arena = plan->edits->arena;
    Edit *edit = edits_add(plan->edits, (Span){start, end}, code ? code : code_create(arena));
    edit->level = LEVEL_PLACE;
    VEC_PUSH(arena, &plan->made, edit);
}

static bool has_comment(const Plan *plan, uint32_t start, uint32_t end)
{
    return text_shape(source_slice(plan->edits->file, (Span){start, end})).has_comment;
}

static bool has_own_lines(const Plan *plan, const Argument *argument)
{
    return layout_starts_line(plan->edits->file, argument->span.start) &&
           layout_ends_line(plan->edits->file, argument->after);
}

/* Removes an argument with the comma that follows it. */
static void remove_forwards(Plan *plan, const Argument *argument)
{
    const SourceFile *file = plan->edits->file;
    uint32_t rest = layout_skip_blanks(file, argument->after);
    if (file->text.data[rest] == '#' || !layout_ends_line(file, rest)) {
        put(plan, argument->span.start, rest, NULL);
    } else if (has_own_lines(plan, argument)) {
        Span lines = span_of_lines(file, (Span){argument->span.start, argument->after});
        put(plan, lines.start, lines.end, NULL);
    } else {
        uint32_t start = argument->span.start;
        bool follows_kept = argument > plan->arguments.items && !argument[-1].removed;
        put(plan, follows_kept && file->text.data[start - 1] == ' ' ? start - 1 : start, rest,
            NULL);
    }
}

/* Removes the arguments from `first` to the last. */
static void remove_tail(Plan *plan, size_t first)
{
    const Argument *items = plan->arguments.items;
    const Argument *last = &items[plan->arguments.count - 1];
    uint32_t start = first > 0 ? items[first - 1].span.end : plan->inside.start;
    uint32_t end = first > 0 ? last->span.end : plan->inside.end;
    if (!has_comment(plan, start, end)) {
        put(plan, start, end, NULL);
        return;
    }
    for (const Argument *argument = &items[first]; argument <= last; argument++)
        remove_forwards(plan, argument);
}

static Code *join_appended(const Plan *plan, const char *first, const char *between,
                           const char *last)
{
    Code *code = code_format(plan->edits->arena, "%s", first);
    for (size_t i = 0; i < plan->appended.count; i++) {
        code_puts(code, i > 0 ? between : "");
        code_append(code, plan->appended.items[i], PRECEDENCE_YIELD);
    }
    code_puts(code, last);
    return code;
}

static const char *separator_like(const Plan *plan, const Argument *argument)
{
    if (!has_own_lines(plan, argument))
        return ", ";
    Str indent = source_indent_at(plan->edits->file, argument->span.start);
    return string_format(plan->edits->arena, ",\n%.*s", STR_ARG(indent));
}

static void append_after(Plan *plan, const Argument *last)
{
    const SourceFile *file = plan->edits->file;
    Arena *arena = plan->edits->arena;
    if (layout_shares_parentheses(last->node)) {
        Code *code = code_format(arena, "(");
        code_expression(code, last->node, PRECEDENCE_YIELD);
        code_append(code, join_appended(plan, ", ", ", ", ")"), PRECEDENCE_YIELD);
        put(plan, last->node->span.start, last->node->span.end, code);
        return;
    }
    const char *separator = separator_like(plan, last);
    if (!has_own_lines(plan, last)) {
        put(plan, last->span.end, last->span.end, join_appended(plan, separator, separator, ""));
        return;
    }
    /* The new lines follow any comment on the last one. */
    bool has_comma = last->after > last->span.end;
    if (!has_comma)
        put(plan, last->span.end, last->span.end, code_format(arena, ","));
    uint32_t end = source_line_span(file, source_line_at(file, last->after)).end;
    put(plan, end, end, join_appended(plan, separator + 1, separator, has_comma ? "," : ""));
}

static void make_edits(Plan *plan)
{
    VEC_EACH (Edit *, edit, &plan->made)
        (*edit)->revoked = true;
    plan->made.count = 0;

    const Argument *items = plan->arguments.items;
    size_t count = plan->arguments.count;
    size_t tail = count;
    while (tail > 0 && items[tail - 1].removed)
        tail--;
    for (size_t i = 0; i < tail; i++) {
        if (items[i].removed)
            remove_forwards(plan, &items[i]);
    }
    if (plan->appended.count > 0 && tail < count) {
        const Argument *slot = &items[tail++];
        put(plan, slot->span.start, slot->span.end,
            join_appended(plan, "", separator_like(plan, slot), ""));
    } else if (plan->appended.count > 0 && count > 0) {
        append_after(plan, &items[count - 1]);
    } else if (plan->appended.count > 0) {
        put(plan, plan->inside.start, plan->inside.start, join_appended(plan, "", ", ", ""));
    }
    if (tail < count)
        remove_tail(plan, tail);
}

void edit_remove_argument(EditSet *edits, const AstNode *call, const AstNode *argument)
{
    Plan *plan = plan_of(edits, call);
    VEC_EACH (Argument, item, &plan->arguments)
        item->removed |= item->node == argument;
    make_edits(plan);
}

void edit_append_argument(EditSet *edits, const AstNode *call, const Code *code)
{
    Plan *plan = plan_of(edits, call);
    VEC_PUSH(edits->arena, &plan->appended, code);
    make_edits(plan);
}
