/* Where each kind of expression may break. */
#include "compiler/python/precedence.h"
#include "compiler/rewrite/text/formatter.h"
#include "compiler/rewrite/text/layout.h"
#include <stdlib.h>

typedef void Layout(Formatter *formatter, const AstNode *node);

bool format_has_parentheses(const SourceFile *file, const AstNode *node)
{
    return span_with_parentheses(file, node).start != node->span.start;
}

bool format_is_bare_tuple(const SourceFile *file, const AstNode *node)
{
    return node->kind == AST_TUPLE && precedence_of(file, node) != PRECEDENCE_ATOM;
}

static Span inside_of(const AstNode *node)
{
    return (Span){node->span.start + 1, node->span.end - 1};
}

static void put_after_break(Formatter *formatter, const char *word)
{
    page_break(&formatter->page, " ");
    format_puts(formatter, word);
    format_puts(formatter, " ");
}

/* ---- Operators ---- */

static bool is_operation(const AstNode *node)
{
    return node->kind == AST_BIN_OP || node->kind == AST_BOOL_OP || node->kind == AST_COMPARE;
}

static bool is_simple_power_operand(const AstNode *node)
{
    if (node->kind == AST_UNARY_OP && node->unary_op.op != OP_NOT)
        return is_simple_power_operand(node->unary_op.operand);
    if (node->kind == AST_ATTRIBUTE)
        return is_simple_power_operand(node->attribute.value);
    return node->kind == AST_NAME ||
           (node->kind == AST_CONSTANT && node->constant.kind < CONSTANT_STR);
}

static AstOperator operator_before(const AstNode *operation, size_t operand)
{
    if (operation->kind == AST_COMPARE)
        return operation->compare.ops.items[operand - 1];
    return operation->kind == AST_BIN_OP ? operation->bin_op.op : operation->bool_op.op;
}

/* `a + b - c` is one run of operands, though its tree has two levels. So is `a and b or c`. */
static void put_operands(Formatter *formatter, const AstNode *node)
{
    const SourceFile *file = formatter->file;
    bool hugs = node->kind == AST_BIN_OP && node->bin_op.op == OP_POW;
    AST_EACH_CHILD (operand, node)
        hugs &= is_simple_power_operand(operand) && !format_has_parentheses(file, operand);
    size_t index = 0;
    AST_EACH_CHILD (operand, node) {
        if (index++ > 0 && hugs)
            format_puts(formatter, "**");
        else if (index > 1)
            put_after_break(formatter, operator_info(operator_before(node, index - 1))->symbol);
        bool is_in_run = node->kind == AST_BOOL_OP
                             ? operand->kind == AST_BOOL_OP
                             : precedence_of(file, operand) == precedence_of(file, node);
        if (is_operation(operand) && is_in_run && !format_has_parentheses(file, operand))
            put_operands(formatter, operand);
        else
            format_expression(formatter, operand);
    }
}

static void put_operation(Formatter *formatter, const AstNode *node)
{
    page_open(&formatter->page, GROUP_OPERATORS);
    put_operands(formatter, node);
    page_close(&formatter->page);
}

static void put_unary(Formatter *formatter, const AstNode *node)
{
    const AstNode *operand = node->unary_op.operand;
    bool is_not = node->unary_op.op == OP_NOT;
    format_puts(formatter, is_not ? "not " : operator_info(node->unary_op.op)->symbol);
    /* -x**2 -> -(x**2) */
    bool clarifies = operand->kind == AST_BIN_OP && operand->bin_op.op == OP_POW && !is_not &&
                     !format_has_parentheses(formatter->file, operand);
    if (clarifies)
        format_open(formatter, "(");
    format_expression(formatter, operand);
    if (clarifies)
        format_close(formatter, ")");
}

static void put_conditional(Formatter *formatter, const AstNode *node)
{
    page_open(&formatter->page, GROUP_OPERATORS);
    do {
        format_expression(formatter, node->if_exp.body);
        put_after_break(formatter, "if");
        format_expression(formatter, node->if_exp.test);
        put_after_break(formatter, "else");
        node = node->if_exp.orelse;
    } while (node->kind == AST_IF_EXP && !format_has_parentheses(formatter->file, node));
    format_expression(formatter, node);
    page_close(&formatter->page);
}

/* ---- Calls, attributes and subscripts ---- */

static bool is_applied(const AstNode *node)
{
    return node->kind == AST_CALL || node->kind == AST_SUBSCRIPT;
}

static bool is_link(const AstNode *node)
{
    return is_applied(node) || node->kind == AST_ATTRIBUTE;
}

bool format_is_fluent(const SourceFile *file, const AstNode *node)
{
    size_t dots = 0;
    for (; is_link(node); node = node->first_child) {
        bool is_enclosed = format_has_parentheses(file, node->first_child);
        dots += node->kind == AST_ATTRIBUTE && (is_enclosed || is_applied(node->first_child));
        if (is_enclosed)
            break;
    }
    return dots >= 2;
}

static int compare_items(const void *left, const void *right)
{
    uint32_t first = ((const ListItem *)left)->span.start;
    uint32_t second = ((const ListItem *)right)->span.start;
    return (first > second) - (first < second);
}

static void put_arguments(Formatter *formatter, const AstNode *call)
{
    ListItems items = format_items_of(formatter, call->call.args);
    AST_EACH (keyword, call->call.keywords)
        VEC_PUSH(formatter->page.arena, &items, (ListItem){keyword->span, .node = keyword});
    if (items.count > 1)
        qsort(items.items, items.count, sizeof(ListItem), compare_items);
    if (items.count == 1 && layout_shares_parentheses(items.items[0].node))
        format_bare(formatter, items.items[0].node);
    else
        format_list(formatter, "()", items, span_of_arguments(formatter->file, call),
                    LIST_FILLS_LINE);
}

static void put_index(Formatter *formatter, const AstNode *index)
{
    format_open(formatter, "[");
    format_expression(formatter, index);
    format_close(formatter, "]");
}

static void put_links(Formatter *formatter, const AstNode *node, bool is_fluent)
{
    const AstNode *inner = node->first_child;
    bool is_enclosed = format_has_parentheses(formatter->file, inner);
    if (is_link(inner) && !is_enclosed)
        put_links(formatter, inner, is_fluent);
    else
        format_expression(formatter, inner);
    if (node->kind == AST_CALL) {
        put_arguments(formatter, node);
    } else if (node->kind == AST_SUBSCRIPT) {
        put_index(formatter, node->subscript.slice);
    } else {
        if (is_fluent && (is_enclosed || is_applied(inner)))
            page_break(&formatter->page, "");
        formatter->is_declined |= ast_is_constant(inner, CONSTANT_INT) && !is_enclosed;
        format_puts(formatter, ".");
        format_puts(formatter, node->attribute.attr);
    }
}

static void put_chain(Formatter *formatter, const AstNode *node)
{
    page_open(&formatter->page, GROUP_OPERATORS);
    put_links(formatter, node, format_is_fluent(formatter->file, node));
    page_close(&formatter->page);
}

static bool is_simple_bound(const AstNode *node)
{
    if (node && node->kind == AST_UNARY_OP && node->unary_op.op != OP_NOT)
        return is_simple_bound(node->unary_op.operand);
    return !node || node->kind == AST_NAME || node->kind == AST_CONSTANT;
}

/* `a[1:n]`, but `a[i + 1 : n]`. */
static void put_slice(Formatter *formatter, const AstNode *node)
{
    const AstNode *bounds[] = {node->slice.lower, node->slice.upper, node->slice.step};
    bool is_spaced =
        !is_simple_bound(bounds[0]) || !is_simple_bound(bounds[1]) || !is_simple_bound(bounds[2]);
    uint32_t last = bounds[1]   ? bounds[1]->span.end
                    : bounds[0] ? bounds[0]->span.end
                                : node->span.start;
    size_t colons = bounds[1] ? 1 : 0;
    for (; !bounds[2] && last < node->span.end; last++)
        colons += formatter->file->text.data[last] == ':';
    for (size_t i = 0; i <= (bounds[2] ? 2 : colons) && i < COUNT_OF(bounds); i++) {
        if (i > 0)
            format_puts(formatter, is_spaced && bounds[i - 1] ? " :" : ":");
        if (bounds[i] && i > 0 && is_spaced)
            format_puts(formatter, " ");
        if (bounds[i])
            format_expression(formatter, bounds[i]);
    }
}

/* ---- Collections ---- */

static const char *brackets_of(const AstNode *node)
{
    if (node->kind == AST_LIST || node->kind == AST_LIST_COMP)
        return "[]";
    return node->kind == AST_TUPLE || node->kind == AST_GENERATOR_EXP ? "()" : "{}";
}

static void put_sequence(Formatter *formatter, const AstNode *node)
{
    ListItems items = format_items_of(formatter, node->sequence.items);
    unsigned flags = node->kind == AST_TUPLE ? LIST_IS_TUPLE : 0;
    if (!format_is_bare_tuple(formatter->file, node)) {
        format_list(formatter, brackets_of(node), items, inside_of(node), flags);
        return;
    }
    page_open(&formatter->page, GROUP_OPERATORS);
    format_items(formatter, items, node->span, flags);
    page_close(&formatter->page);
}

static void put_dict(Formatter *formatter, const AstNode *node)
{
    ListItems items = format_items_of(formatter, node->dict.values);
    for (size_t i = 0; i < items.count; i++) {
        ListItem *item = &items.items[i];
        item->key = node->dict.keys.items[i];
        if (item->key)
            item->span.start = span_with_parentheses(formatter->file, item->key).start;
        else
            item->prefix = "**";
    }
    format_list(formatter, "{}", items, inside_of(node), 0);
}

static void put_comprehension(Formatter *formatter, const AstNode *node)
{
    format_open(formatter, brackets_of(node));
    page_open(&formatter->page, GROUP_PLAIN);
    if (node->comp.key) {
        format_expression(formatter, node->comp.key);
        format_puts(formatter, ": ");
    }
    format_expression(formatter, node->comp.value);
    AST_EACH (clause, node->comp.generators) {
        put_after_break(formatter, clause->generator.is_async ? "async for" : "for");
        const AstNode *target = clause->generator.target;
        if (format_is_bare_tuple(formatter->file, target))
            format_unbroken(formatter, target);
        else
            format_expression(formatter, target);
        format_puts(formatter, " in ");
        format_expression(formatter, clause->generator.iter);
        AST_EACH (test, clause->generator.ifs) {
            put_after_break(formatter, "if");
            format_expression(formatter, test);
        }
    }
    page_close(&formatter->page);
    format_close(formatter, brackets_of(node) + 1);
}

/* ---- The rest ---- */

static void put_prefixed(Formatter *formatter, const AstNode *node)
{
    format_puts(formatter, node->kind == AST_STARRED ? "*" : "await ");
    format_expression(formatter, node->wrapper.value);
}

static void put_keyword(Formatter *formatter, const AstNode *node)
{
    format_puts(formatter, node->keyword.name ? node->keyword.name : "**");
    format_puts(formatter, node->keyword.name ? "=" : "");
    format_expression(formatter, node->keyword.value);
}

static void put_named(Formatter *formatter, const AstNode *node)
{
    format_expression(formatter, node->named_expr.target);
    format_puts(formatter, " := ");
    format_expression(formatter, node->named_expr.value);
}

static void put_lambda(Formatter *formatter, const AstNode *node)
{
    ListItems items = format_parameters_of(formatter, node->lambda.args);
    format_puts(formatter, items.count ? "lambda " : "lambda");
    page_open(&formatter->page, GROUP_UNBROKEN);
    format_items(formatter, items, (Span){node->span.end, 0}, 0);
    page_close(&formatter->page);
    format_puts(formatter, ": ");
    format_expression(formatter, node->lambda.body);
}

static void put_alias(Formatter *formatter, const AstNode *node)
{
    format_puts(formatter, node->alias.name);
    format_puts(formatter, node->alias.asname ? " as " : "");
    format_puts(formatter, node->alias.asname ? node->alias.asname : "");
}

static Layout *const layouts[AST_KIND_COUNT] = {
    [AST_ALIAS] = put_alias,
    [AST_ATTRIBUTE] = put_chain,
    [AST_AWAIT] = put_prefixed,
    [AST_BIN_OP] = put_operation,
    [AST_BOOL_OP] = put_operation,
    [AST_CALL] = put_chain,
    [AST_COMPARE] = put_operation,
    [AST_CONSTANT] = format_literal,
    [AST_DICT] = put_dict,
    [AST_DICT_COMP] = put_comprehension,
    [AST_GENERATOR_EXP] = put_comprehension,
    [AST_IF_EXP] = put_conditional,
    [AST_JOINED_STR] = format_literal,
    [AST_KEYWORD] = put_keyword,
    [AST_LAMBDA] = put_lambda,
    [AST_LIST] = put_sequence,
    [AST_LIST_COMP] = put_comprehension,
    [AST_NAME] = format_literal,
    [AST_NAMED_EXPR] = put_named,
    [AST_SET] = put_sequence,
    [AST_SET_COMP] = put_comprehension,
    [AST_SLICE] = put_slice,
    [AST_STARRED] = put_prefixed,
    [AST_SUBSCRIPT] = put_chain,
    [AST_TUPLE] = put_sequence,
    [AST_UNARY_OP] = put_unary,
};

void format_bare(Formatter *formatter, const AstNode *node)
{
    if (layouts[node->kind])
        layouts[node->kind](formatter, node);
    else
        formatter->is_declined = true;
}

void format_expression(Formatter *formatter, const AstNode *node)
{
    bool is_enclosed = format_has_parentheses(formatter->file, node);
    if (is_enclosed)
        format_open(formatter, "(");
    format_bare(formatter, node);
    if (is_enclosed)
        format_close(formatter, ")");
}

void format_unbroken(Formatter *formatter, const AstNode *node)
{
    page_open(&formatter->page, GROUP_UNBROKEN);
    format_expression(formatter, node);
    page_close(&formatter->page);
}
