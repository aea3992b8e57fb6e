/* Statements, and the parentheses that they may put around a long expression. */
#include "compiler/python/precedence.h"
#include "compiler/rewrite/text/formatter.h"
#include "compiler/rewrite/text/layout.h"
#include <string.h>

/* ---- Whether to add parentheses ---- */

/* Of the parts of an expression that are outside all brackets. */
typedef struct {
    const SourceFile *file;
    Precedence loosest;
    size_t count; /* of the loosest operators */
    bool has_brackets;
    const AstNode *first; /* the whole if it starts with a keyword or a sign */
    const AstNode *last;
} Outside;

static bool is_display(const SourceFile *file, const AstNode *node)
{
    return node->kind == AST_LIST || node->kind == AST_SET || node->kind == AST_DICT ||
           ast_is_comprehension(node) ||
           (node->kind == AST_TUPLE && !format_is_bare_tuple(file, node));
}

/* Whether it ends in brackets that hold something, and so can break. */
static bool can_break(const SourceFile *file, const AstNode *node)
{
    if (node->kind == AST_CALL && node->first_child->next_sibling)
        return true;
    return format_has_parentheses(file, node) || (is_display(file, node) && node->first_child);
}

static void count_operators(Outside *outside, Precedence precedence, size_t count)
{
    if (precedence < outside->loosest)
        outside->count = 0;
    if (precedence <= outside->loosest) {
        outside->loosest = precedence;
        outside->count += count;
    }
}

static void survey(Outside *outside, const AstNode *node);

static void survey_part(Outside *outside, const AstNode *part)
{
    outside->last = part;
    if (format_has_parentheses(outside->file, part))
        outside->has_brackets = true;
    else
        survey(outside, part);
    outside->first = outside->first ? outside->first : part;
}

static void survey(Outside *outside, const AstNode *node)
{
    const SourceFile *file = outside->file;
    const AstNode *inner = node->first_child;
    bool is_applied = node->kind == AST_CALL || node->kind == AST_SUBSCRIPT;
    outside->has_brackets |= is_applied || is_display(file, node);
    if (is_applied || node->kind == AST_ATTRIBUTE) {
        survey_part(outside, inner);
        if (!is_applied && (inner->kind == AST_CALL || inner->kind == AST_SUBSCRIPT ||
                            is_display(file, inner) || format_has_parentheses(file, inner)))
            count_operators(outside, PRECEDENCE_NUMBER, 1);
        outside->last = node;
    } else if (node->kind == AST_IF_EXP) {
        count_operators(outside, PRECEDENCE_CONDITIONAL, 2);
    } else if (format_is_concatenation(file, node)) {
        count_operators(outside, PRECEDENCE_AWAIT, 2);
    } else if (node->kind == AST_UNARY_OP || node->kind == AST_LAMBDA) {
        outside->first = outside->first ? outside->first : node;
        survey_part(outside, node->kind == AST_LAMBDA ? node->lambda.body : inner);
    } else if (node->kind == AST_BIN_OP || node->kind == AST_BOOL_OP || node->kind == AST_COMPARE) {
        Precedence precedence = precedence_of(file, node);
        AST_EACH_CHILD (part, node) {
            if (part != inner)
                count_operators(outside, precedence == PRECEDENCE_AND ? PRECEDENCE_OR : precedence,
                                1);
            survey_part(outside, part);
        }
    }
}

/* `a + f(...)` reads better broken inside the call than at its one operator. */
static bool prefers_own_brackets(const SourceFile *file, const AstNode *node)
{
    Outside outside = {.file = file, .loosest = PRECEDENCE_ATOM};
    survey(&outside, node);
    if (!outside.has_brackets || outside.count > 1)
        return false;
    return outside.loosest == PRECEDENCE_NUMBER ||
           (outside.last && can_break(file, outside.last)) ||
           (outside.first && can_break(file, outside.first));
}

static void put_enclosed(Formatter *formatter, const AstNode *node, GroupKind kind)
{
    Page *page = &formatter->page;
    page_open(page, kind);
    page_text_if_broken(page, STR("("));
    page_indent(page, 1);
    page_break(page, "");
    if (format_is_bare_tuple(formatter->file, node))
        format_items(formatter, format_items_of(formatter, node->sequence.items), node->span,
                     LIST_IS_TUPLE);
    else
        format_bare(formatter, node);
    page_indent(page, -1);
    page_break(page, "");
    page_text_if_broken(page, STR(")"));
    page_close(page);
}

/* The value of an assignment, a condition and the like, whose own parentheses come and go. */
static void put_value(Formatter *formatter, const AstNode *node)
{
    const SourceFile *file = formatter->file;
    const AstNode *head = node;
    bool has_own = false;
    while (!has_own && !format_is_fluent(file, head) &&
           (head->kind == AST_CALL || head->kind == AST_SUBSCRIPT || head->kind == AST_ATTRIBUTE ||
            head->kind == AST_UNARY_OP)) {
        head = head->first_child;
        has_own = format_has_parentheses(file, head);
    }
    bool is_atom =
        head->kind == AST_NAME || head->kind == AST_CONSTANT || head->kind == AST_JOINED_STR;
    if (node->kind == AST_NAMED_EXPR)
        format_expression(formatter, node);
    else if (has_own || is_display(file, head) ||
             (is_atom && head == node && format_comment_after(file, node->span.end).length))
        format_bare(formatter, node);
    else if (format_is_bare_tuple(file, node))
        put_enclosed(formatter, node,
                     node->parent->kind == AST_RETURN ? GROUP_IF_NEEDED : GROUP_IF_LONG);
    else if (is_atom && !format_is_concatenation(file, head))
        put_enclosed(formatter, node, GROUP_IF_IT_HELPS);
    else
        put_enclosed(formatter, node,
                     prefers_own_brackets(file, node) ? GROUP_IF_NEEDED : GROUP_IF_LONG);
}

/* ---- Statements ---- */

static void put_assignment(Formatter *formatter, const AstNode *node)
{
    const AstNode *value = NULL;
    AST_EACH_CHILD (child, node)
        value = child;
    AST_EACH_CHILD (child, node) {
        if (child == value && (node->kind != AST_ANN_ASSIGN || node->ann_assign.value))
            break;
        format_unbroken(formatter, child);
        if (node->kind == AST_AUG_ASSIGN)
            format_puts(formatter, string_format(formatter->page.arena, " %s= ",
                                                 operator_info(node->aug_assign.op)->symbol));
        else if (node->kind == AST_ANN_ASSIGN && child == node->first_child)
            format_puts(formatter, ": ");
        else if (child != value)
            format_puts(formatter, " = ");
        else
            return;
    }
    put_value(formatter, value);
}

static void put_expression_statement(Formatter *formatter, const AstNode *node)
{
    const AstNode *value = node->wrapper.value;
    if (value->kind == AST_BIN_OP && !format_has_parentheses(formatter->file, value))
        put_value(formatter, value);
    else
        format_expression(formatter, value);
}

static void put_return(Formatter *formatter, const AstNode *node)
{
    format_puts(formatter, node->wrapper.value ? "return " : "return");
    if (node->wrapper.value)
        put_value(formatter, node->wrapper.value);
}

static void put_branch(Formatter *formatter, const AstNode *node)
{
    char first = formatter->file->text.data[node->span.start];
    format_puts(formatter, first == 'w' ? "while " : first == 'e' ? "elif " : "if ");
    put_value(formatter, node->branch.test);
    format_puts(formatter, ":");
}

static void put_for(Formatter *formatter, const AstNode *node)
{
    format_puts(formatter, "for ");
    format_unbroken(formatter, node->for_loop.target);
    format_puts(formatter, " in ");
    put_value(formatter, node->for_loop.iter);
    format_puts(formatter, ":");
}

static void put_with(Formatter *formatter, const AstNode *node)
{
    const AstNode *item = node->with.items.items[0];
    formatter->is_declined |= node->with.items.count > 1;
    format_puts(formatter, "with ");
    format_expression(formatter, item->with_item.context_expr);
    if (item->with_item.optional_vars) {
        format_puts(formatter, " as ");
        format_unbroken(formatter, item->with_item.optional_vars);
    }
    format_puts(formatter, ":");
}

static void put_assertion(Formatter *formatter, const AstNode *node)
{
    format_puts(formatter, "assert ");
    put_value(formatter, node->assertion.test);
    if (node->assertion.msg) {
        format_puts(formatter, ", ");
        put_enclosed(formatter, node->assertion.msg, GROUP_IF_LONG);
    }
}

static void put_raise(Formatter *formatter, const AstNode *node)
{
    format_puts(formatter, "raise");
    AST_EACH_CHILD (child, node) {
        format_puts(formatter, child == node->raise.exc ? " " : " from ");
        format_expression(formatter, child);
    }
}

static void put_import(Formatter *formatter, const AstNode *node)
{
    Page *page = &formatter->page;
    ListItems items = format_items_of(formatter, node->import.names);
    format_puts(formatter, "from ");
    for (int level = 0; level < node->import.level; level++)
        format_puts(formatter, ".");
    format_puts(formatter, node->import.module ? node->import.module : "");
    format_puts(formatter, " import ");
    page_open(page, *node->first_child->alias.name == '*' ? GROUP_UNBROKEN : GROUP_IF_LONG);
    page_text_if_broken(page, STR("("));
    page_indent(page, 1);
    page_break(page, "");
    format_items(formatter, items, (Span){items.items[0].span.start, node->span.end},
                 LIST_COMMA_ON_ONE);
    page_indent(page, -1);
    page_break(page, "");
    page_text_if_broken(page, STR(")"));
    page_close(page);
}

/* The offset of the first such byte from `start` on that is outside comments. No string or
 * expression may come before it. */
static uint32_t find_token(const SourceFile *file, uint32_t start, char wanted)
{
    uint32_t at = layout_next_token(file, start);
    while (at < file->text.length && file->text.data[at] != wanted)
        at = layout_next_token(file, at + 1);
    return at;
}

static void put_function(Formatter *formatter, const AstNode *node)
{
    const SourceFile *file = formatter->file;
    ListItems items = format_parameters_of(formatter, node->function.args);
    Span inside = {find_token(file, node->span.start, '(') + 1, 0};
    inside.end =
        find_token(file, items.count ? items.items[items.count - 1].span.end : inside.start, ')');
    formatter->is_declined |= node->function.type_params.count > 0;
    format_puts(formatter, "def ");
    format_puts(formatter, node->function.name);
    format_list(formatter, "()", items, inside,
                items.count > 1 ? LIST_FILLS_LINE : LIST_FILLS_LINE | LIST_COMMA_ON_ONE);
    if (node->function.returns) {
        format_puts(formatter, " -> ");
        format_unbroken(formatter, node->function.returns);
    }
    format_puts(formatter, ":");
}

static void (*const layouts[AST_KIND_COUNT])(Formatter *formatter, const AstNode *node) = {
    [AST_ANN_ASSIGN] = put_assignment,
    [AST_ASSERT] = put_assertion,
    [AST_ASSIGN] = put_assignment,
    [AST_AUG_ASSIGN] = put_assignment,
    [AST_EXPR] = put_expression_statement,
    [AST_FOR] = put_for,
    [AST_FUNCTION_DEF] = put_function,
    [AST_IF] = put_branch,
    [AST_IMPORT_FROM] = put_import,
    [AST_RAISE] = put_raise,
    [AST_RETURN] = put_return,
    [AST_WHILE] = put_branch,
    [AST_WITH] = put_with,
};

Span format_span_of(const SourceFile *file, const AstNode *statement)
{
    Span span = {statement->span.start, statement->span.start};
    bool is_compound = false;
    AST_EACH_CHILD (child, statement) {
        bool is_block = ast_is_statement(child) || child->kind == AST_EXCEPT_HANDLER ||
                        child->kind == AST_MATCH_CASE;
        is_compound |= is_block;
        if (!is_block && child->span.end > span.end &&
            (child->first_child || child->kind != AST_ARGUMENTS))
            span.end = child->span.end;
    }
    return is_compound ? (Span){span.start, find_token(file, span.end, ':') + 1} : statement->span;
}

static size_t count_comments(const SourceFile *file, Span span)
{
    SourceFile part = *file;
    part.text.length = span.end;
    size_t count = 0;
    for (Span comment = {span.start, span.start}; layout_next_comment(&part, &comment);)
        count++;
    return count;
}

/* `rest` is the offset at which only a comment may follow on the last line. */
static Formatted finish(Formatter *formatter, Span span, uint32_t rest)
{
    const SourceFile *file = formatter->file;
    Arena *arena = formatter->page.arena;
    if (formatter->is_declined || formatter->comments != count_comments(file, span) ||
        !layout_starts_line(file, span.start) || !layout_ends_line(file, rest))
        return (Formatted){span};
    /* What follows counts towards the width, and stays as it is. */
    Str comment = format_measured_comment(arena, format_comment_after(file, rest));
    page_text(&formatter->page, source_slice(file, (Span){span.end, rest}));
    page_text(&formatter->page, comment);
    Str indent = source_indent_at(file, span.start);
    Str text = page_print(&formatter->page,
                          (Margins){formatter->style.width, indent, formatter->style.step});
    text.length -= comment.length + rest - span.end;
    return (Formatted){span, text};
}

Formatted format_statement(Arena *arena, const SourceFile *file, const AstNode *statement,
                           FormatStyle style)
{
    Formatter formatter = {{.arena = arena}, file, style};
    Span span = format_span_of(file, statement);
    if (!layouts[statement->kind])
        return (Formatted){span};
    layouts[statement->kind](&formatter, statement);
    return finish(&formatter, span, span.end);
}

Formatted format_item(Arena *arena, const SourceFile *file, const AstNode *item, FormatStyle style)
{
    Formatter formatter = {{.arena = arena}, file, style};
    Span span = span_with_parentheses(file, item);
    /* It stands between brackets, which are not ours to print. */
    page_open(&formatter.page, GROUP_BRACKETS);
    format_expression(&formatter, item);
    page_close(&formatter.page);
    return finish(&formatter, span, span.end + (file->text.data[span.end] == ','));
}
