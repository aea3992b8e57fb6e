/* Operators and subscripts: MathOps nodes, typed as in Python's `operator` module. */
#include "compiler/rewrite/analysis/parsers/parser.h"

static OperandVec parse_children(Builder *builder, const AstNode *ast)
{
    OperandVec operands = {0};
    AST_EACH_CHILD (child, ast)
        VEC_PUSH(builder->arena, &operands, parse_operand(builder, child));
    return operands;
}

static Flow *add_operation(Builder *builder, const AstNode *ast, const char *function,
                           OperandVec operands)
{
    GraphNode *node = builder_add(builder, NODE_MATH_OPS, ast, NULL);
    if (function)
        node->type = string_format(builder->arena, "operator.%s", function);
    VEC_EACH (const Operand, operand, &operands)
        builder_add_input(builder, node, *operand);
    return builder_result(builder, node);
}

Flow *parse_bin_op(Builder *builder, const AstNode *ast)
{
    return add_operation(builder, ast, operator_info(ast->bin_op.op)->function,
                         parse_children(builder, ast));
}

Flow *parse_unary_op(Builder *builder, const AstNode *ast)
{
    if (ast->unary_op.operand->kind == AST_CONSTANT)
        return builder->data.nothing;
    return add_operation(builder, ast, operator_info(ast->unary_op.op)->function,
                         parse_children(builder, ast));
}

Flow *parse_subscript(Builder *builder, const AstNode *ast)
{
    return add_operation(builder, ast, "getitem", parse_children(builder, ast));
}

/* Evaluation may stop after any operand, so what a later one binds may not get bound. */
Flow *parse_bool_op(Builder *builder, const AstNode *ast)
{
    Junction *end = junction_open(&builder->data, NULL);
    OperandVec operands = {0};
    AST_EACH_CHILD (child, ast) {
        VEC_PUSH(builder->arena, &operands, parse_operand(builder, child));
        junction_arrive(&builder->data, end);
    }
    junction_leave(&builder->data, end);
    return add_operation(builder, ast, NULL, operands);
}

Flow *parse_compare(Builder *builder, const AstNode *ast)
{
    OperandVec operands = parse_children(builder, ast);
    if (ast->compare.ops.count > 1)
        return add_operation(builder, ast, NULL, operands);
    AstOperator op = ast->compare.ops.items[0];
    /* `a in b` is operator.contains(b, a). */
    if (op == OP_IN && operands.count == 2) {
        Operand item = operands.items[0];
        operands.items[0] = operands.items[1];
        operands.items[1] = item;
    }
    return add_operation(builder, ast, operator_info(op)->function, operands);
}
