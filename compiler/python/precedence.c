#include "compiler/python/precedence.h"

static const OperatorInfo operators[OP_COUNT] = {
    [OP_ADD] = {"+", "add", "iadd", PRECEDENCE_SUM},
    [OP_SUB] = {"-", "sub", "isub", PRECEDENCE_SUM},
    [OP_MULT] = {"*", "mul", "imul", PRECEDENCE_PRODUCT},
    [OP_MAT_MULT] = {"@", "matmul", "imatmul", PRECEDENCE_PRODUCT},
    [OP_DIV] = {"/", "truediv", "itruediv", PRECEDENCE_PRODUCT},
    [OP_MOD] = {"%", "mod", "imod", PRECEDENCE_PRODUCT},
    [OP_POW] = {"**", "pow", "ipow", PRECEDENCE_POWER},
    [OP_LSHIFT] = {"<<", "lshift", "ilshift", PRECEDENCE_SHIFT},
    [OP_RSHIFT] = {">>", "rshift", "irshift", PRECEDENCE_SHIFT},
    [OP_BIT_OR] = {"|", "or_", "ior", PRECEDENCE_BIT_OR},
    [OP_BIT_XOR] = {"^", "xor", "ixor", PRECEDENCE_BIT_XOR},
    [OP_BIT_AND] = {"&", "and_", "iand", PRECEDENCE_BIT_AND},
    [OP_FLOOR_DIV] = {"//", "floordiv", "ifloordiv", PRECEDENCE_PRODUCT},
    [OP_AND] = {"and", NULL, NULL, PRECEDENCE_AND},
    [OP_OR] = {"or", NULL, NULL, PRECEDENCE_OR},
    [OP_INVERT] = {"~", "invert", NULL, PRECEDENCE_UNARY},
    [OP_NOT] = {"not", "not_", NULL, PRECEDENCE_NOT},
    [OP_UADD] = {"+", "pos", NULL, PRECEDENCE_UNARY},
    [OP_USUB] = {"-", "neg", NULL, PRECEDENCE_UNARY},
    [OP_EQ] = {"==", "eq", NULL, PRECEDENCE_COMPARE},
    [OP_NOT_EQ] = {"!=", "ne", NULL, PRECEDENCE_COMPARE},
    [OP_LT] = {"<", "lt", NULL, PRECEDENCE_COMPARE},
    [OP_LT_E] = {"<=", "le", NULL, PRECEDENCE_COMPARE},
    [OP_GT] = {">", "gt", NULL, PRECEDENCE_COMPARE},
    [OP_GT_E] = {">=", "ge", NULL, PRECEDENCE_COMPARE},
    [OP_IS] = {"is", "is_", NULL, PRECEDENCE_COMPARE},
    [OP_IS_NOT] = {"is not", "is_not", NULL, PRECEDENCE_COMPARE},
    [OP_IN] = {"in", "contains", NULL, PRECEDENCE_COMPARE},
    [OP_NOT_IN] = {"not in", NULL, NULL, PRECEDENCE_COMPARE},
};

const OperatorInfo *operator_info(AstOperator op)
{
    return &operators[op];
}

/* A tuple's span includes its parentheses, but `(a), b` starts with one too. */
static bool has_own_parentheses(const SourceFile *file, const AstNode *tuple)
{
    const AstNode *first = tuple->first_child;
    if (!first)
        return true;
    const AstNode *after = first->next_sibling;
    uint32_t end = after ? after->span.start : tuple->span.end;
    int depth = 0;
    bool in_comment = false;
    for (uint32_t at = tuple->span.start; at < end; at++) {
        if (at == first->span.start)
            at = first->span.end;
        char byte = file->text.data[at];
        in_comment = byte == '#' || (in_comment && byte != '\n' && byte != '\r');
        if (in_comment)
            continue;
        if (byte == ',')
            break;
        depth += (byte == '(') - (byte == ')');
    }
    return depth > 0;
}

Precedence precedence_of(const SourceFile *file, const AstNode *expression)
{
    switch (expression->kind) {
    case AST_YIELD:
    case AST_YIELD_FROM:
    case AST_NAMED_EXPR:
    case AST_STARRED:
    case AST_SLICE:
    case AST_UNKNOWN:
        return PRECEDENCE_YIELD;
    case AST_TUPLE:
        return has_own_parentheses(file, expression) ? PRECEDENCE_ATOM : PRECEDENCE_YIELD;
    case AST_LAMBDA:
        return PRECEDENCE_LAMBDA;
    case AST_IF_EXP:
        return PRECEDENCE_CONDITIONAL;
    case AST_BOOL_OP:
        return operators[expression->bool_op.op].precedence;
    case AST_UNARY_OP:
        return operators[expression->unary_op.op].precedence;
    case AST_BIN_OP:
        return operators[expression->bin_op.op].precedence;
    case AST_COMPARE:
        return PRECEDENCE_COMPARE;
    case AST_AWAIT:
        return PRECEDENCE_AWAIT;
    default:
        return ast_is_constant(expression, CONSTANT_INT) ||
                       ast_is_constant(expression, CONSTANT_BIG_INT)
                   ? PRECEDENCE_NUMBER
                   : PRECEDENCE_ATOM;
    }
}

static Precedence needed_by_operand(const AstNode *parent, const AstNode *operand)
{
    bool is_left = operand == parent->bin_op.left;
    if (parent->bin_op.op == OP_POW)
        return is_left ? PRECEDENCE_AWAIT : PRECEDENCE_UNARY;
    return operators[parent->bin_op.op].precedence + !is_left;
}

static bool is_unpacked(const AstNode *dict, const AstNode *item)
{
    size_t at = ast_index_in(dict->dict.values, item);
    return at < dict->dict.values.count && !dict->dict.keys.items[at];
}

Precedence precedence_needed_at(const AstNode *expression)
{
    const AstNode *parent = expression->parent;
    switch (parent ? parent->kind : AST_EXPR) {
    case AST_BOOL_OP:
        return operators[parent->bool_op.op].precedence + 1;
    case AST_UNARY_OP:
        return operators[parent->unary_op.op].precedence;
    case AST_BIN_OP:
        return needed_by_operand(parent, expression);
    case AST_COMPARE:
    case AST_STARRED:
        return PRECEDENCE_BIT_OR;
    case AST_DICT:
        return is_unpacked(parent, expression) ? PRECEDENCE_BIT_OR : PRECEDENCE_LAMBDA;
    case AST_IF_EXP:
        return expression == parent->if_exp.orelse ? PRECEDENCE_LAMBDA : PRECEDENCE_OR;
    case AST_COMPREHENSION:
        return PRECEDENCE_OR;
    case AST_FORMATTED_VALUE:
    case AST_INTERPOLATION:
        return PRECEDENCE_CONDITIONAL;
    case AST_AWAIT:
    case AST_ATTRIBUTE:
    case AST_UNKNOWN:
        return PRECEDENCE_ATOM;
    case AST_CALL:
        return expression == parent->call.func ? PRECEDENCE_ATOM : PRECEDENCE_LAMBDA;
    case AST_SUBSCRIPT:
        return expression == parent->subscript.value ? PRECEDENCE_ATOM : PRECEDENCE_LAMBDA;
    default:
        return PRECEDENCE_LAMBDA;
    }
}
