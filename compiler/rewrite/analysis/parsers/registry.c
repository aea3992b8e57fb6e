#include "compiler/rewrite/analysis/parsers/parser.h"

static NodeParser *const node_parsers[AST_KIND_COUNT] = {
    [AST_FUNCTION_DEF] = parse_definition,
    [AST_ASYNC_FUNCTION_DEF] = parse_definition,
    [AST_CLASS_DEF] = parse_definition,
    [AST_LAMBDA] = parse_lambda,
    [AST_LIST_COMP] = parse_comprehension,
    [AST_SET_COMP] = parse_comprehension,
    [AST_DICT_COMP] = parse_comprehension,
    [AST_GENERATOR_EXP] = parse_comprehension,

    [AST_ASSIGN] = parse_assign,
    [AST_AUG_ASSIGN] = parse_aug_assign,
    [AST_ANN_ASSIGN] = parse_ann_assign,
    [AST_NAMED_EXPR] = parse_named_expr,
    [AST_DELETE] = parse_delete,

    [AST_IF] = parse_if,
    [AST_IF_EXP] = parse_if_exp,
    [AST_MATCH] = parse_match,
    [AST_WITH] = parse_with,
    [AST_ASYNC_WITH] = parse_with,
    [AST_TRY] = parse_try,
    [AST_TRY_STAR] = parse_try,

    [AST_FOR] = parse_for,
    [AST_ASYNC_FOR] = parse_for,
    [AST_WHILE] = parse_while,
    [AST_BREAK] = parse_break,
    [AST_CONTINUE] = parse_continue,
    [AST_RETURN] = parse_return,
    [AST_RAISE] = parse_raise,

    [AST_CALL] = parse_call,
    [AST_BIN_OP] = parse_bin_op,
    [AST_UNARY_OP] = parse_unary_op,
    [AST_BOOL_OP] = parse_bool_op,
    [AST_COMPARE] = parse_compare,
    [AST_SUBSCRIPT] = parse_subscript,

    [AST_PASS] = parse_nothing,
    [AST_GLOBAL] = parse_nothing,
    [AST_NONLOCAL] = parse_nothing,
    [AST_CONSTANT] = parse_nothing,
    [AST_EXPR] = parse_wrapper,
    [AST_STARRED] = parse_wrapper,
    [AST_NAME] = parse_name,
    [AST_ATTRIBUTE] = parse_attribute,
    [AST_LIST] = parse_container,
    [AST_TUPLE] = parse_container,
    [AST_SET] = parse_container,
    [AST_SLICE] = parse_container,
    [AST_DICT] = parse_dict,

    [AST_JOINED_STR] = parse_joined_str,
    [AST_TEMPLATE_STR] = parse_sealed,
    [AST_TYPE_ALIAS] = parse_sealed,
    [AST_UNKNOWN] = parse_sealed,
};

Flow *parse_node(Builder *builder, const AstNode *ast)
{
    if (!ast)
        return builder->data.nothing;
    NodeParser *parse = node_parsers[ast->kind];
    return parse ? parse(builder, ast) : parse_opaque(builder, ast);
}

Operand parse_operand(Builder *builder, const AstNode *expression)
{
    return (Operand){.expression = expression, .value = parse_node(builder, expression)};
}

void parse_block(Builder *builder, AstList statements)
{
    const AstNode *outer = builder->statement;
    AST_EACH (statement, statements) {
        builder->statement = statement;
        parse_node(builder, statement);
    }
    builder->statement = outer;
}
