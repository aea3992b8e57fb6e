/* The registry of expressions, and those that choose what to evaluate. */
#include "compiler/udf/lower/lowering.h"
#include <string.h>

enum {
    MAX_LOWERING_DEPTH = 1500, /* of expressions and statements, through all calls */
    MAX_FOLDED_HEX_DIGITS = 31,
};

typedef Expr *ExprLowering(Lowering *low, const AstNode *node);

static Expr *lower_big_int(Lowering *low, Str hexadecimal)
{
    if (hexadecimal.length > strlen("0x") + MAX_FOLDED_HEX_DIGITS)
        return make_pattern(low, &type_object, PURE, "py_parse_hex($0)",
                            box(low, make_text(low, hexadecimal)));
    WideInt value = 0;
    for (const char *digit = hexadecimal.data + strlen("0x"); *digit; digit++)
        value = value * 16 + (*digit <= '9' ? *digit - '0' : *digit - 'a' + 10);
    return make_int(low, value);
}

static bool has_surrogate(Str text)
{
    for (size_t i = 0; i + 1 < text.length; i++)
        if ((uint8_t)text.data[i] == 0xED && (uint8_t)text.data[i + 1] >= 0xA0)
            return true;
    return false;
}

static Expr *lower_constant(Lowering *low, const AstNode *node)
{
    const AstConstant *constant = &node->constant;
    switch (constant->kind) {
    case CONSTANT_NONE:
        return make_none(low);
    case CONSTANT_ELLIPSIS:
        return builtin_value(low, "Ellipsis");
    case CONSTANT_BOOL:
        return make_bool(low, constant->integer);
    case CONSTANT_INT:
        return make_int(low, constant->integer);
    case CONSTANT_BIG_INT:
        return lower_big_int(low, constant->text);
    case CONSTANT_FLOAT:
        return make_float(low, constant->real);
    case CONSTANT_IMAGINARY:
        return make_pattern(low, &type_object, PURE, "py_complex(0.0, $0)",
                            make_float(low, constant->real));
    case CONSTANT_BYTES:
        return retype(low, make_text(low, constant->text), &type_bytes);
    default:
        if (has_surrogate(constant->text))
            return unsupported(low, node, "text with a lone surrogate",
                               "the engine's text is UTF-8");
        return make_text(low, constant->text);
    }
}

static Expr *lower_name(Lowering *low, const AstNode *node)
{
    Var *var = find_local(low, node);
    if (!var)
        return lower_symbol(low, node, symbol_of(low->program, low->frame.root, node));
    return is_lookup_result(low, node) ? make_none(low) : read_local(low, node, var);
}

static Expr *lower_named_expr(Lowering *low, const AstNode *node)
{
    Expr *value = hold(low, lower_expr(low, node->named_expr.value), "tmp");
    assign_local(low, node->named_expr.target, value);
    return value;
}

static Expr *lower_bin_op(Lowering *low, const AstNode *node)
{
    Operands operands = {0};
    operands_add(low, &operands, lower_expr(low, node->bin_op.left));
    operands_add(low, &operands, lower_expr(low, node->bin_op.right));
    Expr **values = operands_finish(low, &operands);
    return apply_binary(low, node->bin_op.op, values[0], values[1]);
}

static Expr *lower_unary_op(Lowering *low, const AstNode *node)
{
    if (node->unary_op.op == OP_NOT)
        return make_not(low, lower_test(low, node->unary_op.operand));
    return apply_unary(low, node->unary_op.op, lower_expr(low, node->unary_op.operand));
}

static void finish_branch(Lowering *low, Branch *branch, const Type *type)
{
    Block *outer = enter_block(low, &branch->steps);
    branch->value = convert(low, branch->value, type);
    enter_block(low, outer);
}

static void emit_branch(Lowering *low, Block *block, const Branch *branch, Var *result)
{
    Block *outer = enter_block(low, block);
    emit_block(low, &branch->steps);
    emit(low, STMT_ASSIGN, result, branch->value);
    enter_block(low, outer);
}

static Expr *choose_as(Lowering *low, const Type *type, Expr *test, Branch *yes, Branch *no)
{
    finish_branch(low, yes, type);
    finish_branch(low, no, type);
    if (!yes->steps.count && !no->steps.count)
        return expr_create(low->arena, EXPR_CONDITIONAL, type, PURE,
                           (Expr *[]){test, yes->value, no->value}, 3);
    Var *result = temporary(low, "chosen", type);
    Stmt *statement = emit(low, STMT_IF, NULL, test);
    emit_branch(low, &statement->body, yes, result);
    emit_branch(low, &statement->orelse, no, result);
    return expr_variable(low->arena, result, type);
}

Expr *choose(Lowering *low, Expr *test, Branch *yes, Branch *no)
{
    const Type *type = type_join(&low->inference, yes->value->type, no->value->type);
    return choose_as(low, type, test, yes, no);
}

Expr *choose_values(Lowering *low, Expr *test, Expr *yes, Expr *no)
{
    return choose(low, test, &(Branch){.value = yes}, &(Branch){.value = no});
}

static Branch lower_branch(Lowering *low, const AstNode *node, ExprLowering *lower)
{
    Branch branch = {0};
    Block *outer = enter_block(low, &branch.steps);
    branch.value = lower(low, node);
    enter_block(low, outer);
    return branch;
}

/* An arm whose type is not known yet, as that of a recursive call, waits for the next pass while
 * the other arm gives the result its first type. */
static Expr *lower_if_exp(Lowering *low, const AstNode *node)
{
    bool was_blocked = low->inference.blocked;
    Expr *test = lower_test(low, node->if_exp.test);
    low->inference.blocked = was_blocked;
    Branch yes = lower_branch(low, node->if_exp.body, lower_expr);
    bool yes_waits = low->inference.blocked;
    low->inference.blocked = was_blocked;
    Branch no = lower_branch(low, node->if_exp.orelse, lower_expr);
    if (yes_waits == low->inference.blocked)
        return choose(low, test, &yes, &no);
    low->inference.blocked = false;
    return choose_as(low, type_stored(yes_waits ? no.value->type : yes.value->type), test, &yes,
                     &no);
}

Expr *short_circuit(Lowering *low, AstOperator op, Expr *left, Branch *right)
{
    if (left->type->kind == TYPE_BOOL && right->value->type->kind == TYPE_BOOL) {
        if (!right->steps.count)
            return shallow(low, make_test(low, op, left, right->value));
        Var *result = temporary(low, "test", &type_bool);
        emit(low, STMT_ASSIGN, result, left);
        Expr *so_far = make_read(low, result);
        Stmt *rest = emit(low, STMT_IF, NULL, op == OP_AND ? so_far : make_not(low, so_far));
        emit_branch(low, &rest->body, right, result);
        return so_far;
    }
    Branch kept = {.value = pin(low, left)};
    Expr *test = to_truth(low, kept.value);
    if (op == OP_OR) /* it is kept only if it is true */
        kept.value = unchecked_item(low, kept.value);
    return op == OP_AND ? choose(low, test, right, &kept) : choose(low, test, &kept, right);
}

static Expr *lower_operands_lazily(Lowering *low, const AstNode *node, ExprLowering *lower)
{
    const AstList *values = &node->bool_op.values;
    Expr *result = lower(low, values->items[0]);
    for (size_t i = 1; i < values->count; i++) {
        Branch next = lower_branch(low, values->items[i], lower);
        result = short_circuit(low, node->bool_op.op, result, &next);
    }
    return result;
}

static Expr *lower_bool_op(Lowering *low, const AstNode *node)
{
    return lower_operands_lazily(low, node, lower_expr);
}

Expr *lower_test(Lowering *low, const AstNode *node)
{
    if (node->kind != AST_BOOL_OP)
        return to_tested(low, lower_expr(low, node));
    if (!descend(low, node))
        return make_bool(low, false);
    Expr *test = lower_operands_lazily(low, node, lower_test);
    low->depth--;
    return test;
}

/* One link of a chain of comparisons. `left` becomes the right operand, for the next link. */
static Expr *lower_link(Lowering *low, const AstNode *node, size_t link, Expr **left)
{
    AstOperator op = node->compare.ops.items[link];
    const AstNode *right = node->compare.comparators.items[link];
    bool is_last = link + 1 == node->compare.ops.count;
    bool is_only_searched = is_last && (op == OP_IN || op == OP_NOT_IN) && right->kind == AST_LIST;
    Operands operands = {0};
    operands_add(low, &operands, *left);
    Expr *value = is_only_searched ? lower_tuple(low, right) : lower_expr(low, right);
    operands_add(low, &operands, is_last ? value : pin(low, value));
    Expr **values = operands_finish(low, &operands);
    *left = values[1];
    return apply_comparison(low, op, values[0], values[1]);
}

static Expr *lower_compare(Lowering *low, const AstNode *node)
{
    Expr *left = lower_expr(low, node->compare.left);
    Expr *result = lower_link(low, node, 0, &left);
    for (size_t link = 1; link < node->compare.ops.count; link++) {
        Branch next = {0};
        Block *outer = enter_block(low, &next.steps);
        next.value = lower_link(low, node, link, &left);
        enter_block(low, outer);
        result = short_circuit(low, OP_AND, result, &next);
    }
    return result;
}

static Expr *lower_formatted(Lowering *low, const AstNode *node)
{
    Operands operands = {0};
    operands_add(low, &operands, lower_expr(low, node->formatted.value));
    const AstNode *format = node->formatted.format_spec;
    operands_add(low, &operands, format ? lower_expr(low, format) : make_text(low, STR("")));
    Expr **values = operands_finish(low, &operands);
    Expr *value = values[0];
    int conversion = node->formatted.conversion;
    bool is_scalar =
        type_is_numeric(value->type) || is_integer(value) || value->type->kind == TYPE_TEXT;
    if (conversion == 'r' || conversion == 'a')
        value =
            make_pattern(low, &type_object, READS | RAISES,
                         conversion == 'r' ? "py_repr($0)" : "py_ascii($0)", box_copy(low, value));
    else if (conversion == 's' || (is_scalar && !format))
        value = to_text(low, value);
    if (!format && value->type->kind == TYPE_TEXT)
        return value;
    return make_pattern(low, &type_text, is_scalar ? RAISES | COSTLY : READS | RAISES,
                        "py_text(py_format($0, $1))", box_copy(low, value), box(low, values[1]));
}

static Expr *lower_joined_str(Lowering *low, const AstNode *node)
{
    Operands operands = {0};
    AST_EACH (part, node->sequence.items)
        operands_add(low, &operands, lower_expr(low, part));
    Expr **parts = operands_finish(low, &operands);
    Expr *text = operands.values.count ? parts[0] : make_text(low, STR(""));
    for (size_t i = 1; i < operands.values.count; i++)
        text = shallow(low, apply_binary(low, OP_ADD, text, parts[i]));
    return text;
}

static Expr *lower_starred(Lowering *low, const AstNode *node)
{
    program_report(low->program, UDF_SYNTAX, node, "can't use starred expression here");
    return make_invalid(low);
}

static Expr *lower_await(Lowering *low, const AstNode *node)
{
    return unsupported(low, node, "'await'", NULL);
}

static ExprLowering *const lowerings[AST_KIND_COUNT] = {
    [AST_BOOL_OP] = lower_bool_op,
    [AST_NAMED_EXPR] = lower_named_expr,
    [AST_BIN_OP] = lower_bin_op,
    [AST_UNARY_OP] = lower_unary_op,
    [AST_LAMBDA] = lower_closure,
    [AST_IF_EXP] = lower_if_exp,
    [AST_DICT] = lower_display,
    [AST_SET] = lower_display,
    [AST_LIST] = lower_display,
    [AST_TUPLE] = lower_tuple,
    [AST_LIST_COMP] = lower_comprehension,
    [AST_SET_COMP] = lower_comprehension,
    [AST_DICT_COMP] = lower_comprehension,
    [AST_GENERATOR_EXP] = lower_closure,
    [AST_AWAIT] = lower_await,
    [AST_YIELD] = lower_yield,
    [AST_YIELD_FROM] = lower_yield,
    [AST_COMPARE] = lower_compare,
    [AST_CALL] = lower_call,
    [AST_FORMATTED_VALUE] = lower_formatted,
    [AST_JOINED_STR] = lower_joined_str,
    [AST_CONSTANT] = lower_constant,
    [AST_ATTRIBUTE] = lower_attribute,
    [AST_SUBSCRIPT] = lower_subscript,
    [AST_STARRED] = lower_starred,
    [AST_NAME] = lower_name,
    [AST_SLICE] = lower_slice,
};

bool descend(Lowering *low, const AstNode *node)
{
    if (low->depth >= MAX_LOWERING_DEPTH) {
        program_report(low->program, UDF_TOO_COMPLEX, node, "expressions and calls are");
        return false;
    }
    low->depth++;
    return true;
}

/* Conversions and loops mention these more than once. */
static bool is_compound(const Expr *value)
{
    return type_is_reference(value->type) || value->type->kind == TYPE_MESSAGES ||
           value->type->kind == TYPE_OPTIONAL ||
           (value->type->kind == TYPE_TUPLE && value->kind != EXPR_TUPLE);
}

Expr *lower_expr(Lowering *low, const AstNode *node)
{
    ExprLowering *lower = lowerings[node->kind];
    if (!lower)
        return unsupported(low, node, ast_kind_name(node->kind), NULL);
    if (!descend(low, node))
        return make_invalid(low);
    const AstNode *outer = low->frame.node;
    uint32_t outer_line = low->frame.line;
    low->frame.node = node;
    low->frame.line = node->line;
    Expr *value = shallow(low, lower(low, node));
    /* An error is reported at the line of its statement. */
    bool has_own_line = node->line != outer_line && value->effects & RAISES;
    if (has_own_line || (is_compound(value) && !expr_is_leaf(value)))
        value = pin(low, value);
    value->node = node;
    low->frame.node = outer;
    low->frame.line = outer_line;
    low->depth--;
    return value;
}
