/* What nodes, and the temporaries that hold their results, are called. */
#include "compiler/rewrite/analysis/graph.h"

const char *const node_kind_names[] = {
    [NODE_INPUT] = "Input",
    [NODE_OUTPUT] = "Output",
    [NODE_CALL_CELL] = "CallCell",
    [NODE_CALL_PRIMITIVE] = "CallPrimitive",
    [NODE_CALL_FUNCTION] = "CallFunction",
    [NODE_CALL_METHOD] = "CallMethod",
    [NODE_TREE] = "Tree",
    [NODE_CELL_CONTAINER] = "CellContainer",
    [NODE_MATH_OPS] = "MathOps",
    [NODE_CONTROL_FLOW] = "ControlFlow",
    [NODE_PYTHON] = "Python",
    [NODE_KIND_COUNT] = NULL,
};

static const char *const stems[AST_KIND_COUNT] = {
    [AST_FUNCTION_DEF] = "def",
    [AST_ASYNC_FUNCTION_DEF] = "def",
    [AST_CLASS_DEF] = "class",
    [AST_RETURN] = "return",
    [AST_DELETE] = "del",
    [AST_FOR] = "for",
    [AST_ASYNC_FOR] = "for",
    [AST_WHILE] = "while",
    [AST_IF] = "if",
    [AST_WITH] = "with",
    [AST_ASYNC_WITH] = "with",
    [AST_MATCH] = "match",
    [AST_RAISE] = "raise",
    [AST_TRY] = "try",
    [AST_TRY_STAR] = "try",
    [AST_ASSERT] = "assert",
    [AST_IMPORT] = "import",
    [AST_IMPORT_FROM] = "import",
    [AST_LAMBDA] = "lambda",
    [AST_IF_EXP] = "ifexp",
    [AST_DICT] = "dict",
    [AST_SET] = "set",
    [AST_LIST] = "list",
    [AST_TUPLE] = "tuple",
    [AST_LIST_COMP] = "listcomp",
    [AST_SET_COMP] = "setcomp",
    [AST_DICT_COMP] = "dictcomp",
    [AST_GENERATOR_EXP] = "genexpr",
    [AST_AWAIT] = "await",
    [AST_YIELD] = "yield",
    [AST_YIELD_FROM] = "yield_from",
    [AST_JOINED_STR] = "fstring",
    [AST_SUBSCRIPT] = "getitem",
    [AST_CALL] = "call",
    [AST_EXCEPT_HANDLER] = "except",
    [AST_MATCH_CASE] = "case",
};

Name graph_last_name(const AstNode *expression)
{
    while (expression->kind == AST_SUBSCRIPT || expression->kind == AST_CALL)
        expression =
            expression->kind == AST_CALL ? expression->call.func : expression->subscript.value;
    if (expression->kind == AST_ATTRIBUTE)
        return expression->attribute.attr;
    return expression->kind == AST_NAME ? expression->name.id : NULL;
}

static const char *operator_stem(AstOperator op)
{
    const OperatorInfo *info = operator_info(op);
    if (info->function)
        return info->function;
    return op == OP_NOT_IN ? "not_in" : info->symbol;
}

const char *graph_stem_of(const AstNode *ast)
{
    switch (ast->kind) {
    case AST_BIN_OP:
        return operator_stem(ast->bin_op.op);
    case AST_UNARY_OP:
        return operator_stem(ast->unary_op.op);
    case AST_BOOL_OP:
        return operator_stem(ast->bool_op.op);
    case AST_COMPARE:
        return operator_stem(ast->compare.ops.items[0]);
    case AST_AUG_ASSIGN:
        return operator_info(ast->aug_assign.op)->in_place;
    case AST_NAMED_EXPR:
        return ast->named_expr.target->name.id;
    case AST_NAME:
    case AST_ATTRIBUTE:
    case AST_CALL:
        if (graph_last_name(ast))
            return graph_last_name(ast);
        break;
    default:
        break;
    }
    return stems[ast->kind] ? stems[ast->kind] : "value";
}

/* Each taken name maps to the last number that was tried after it. */
const char *graph_number_name(Arena *arena, Map *taken, const char *stem)
{
    size_t *repeats = map_get(taken, str_from(stem));
    const char *name = stem;
    while (repeats && map_get(taken, str_from(name)))
        name = string_format(arena, "%s_%zu", stem, ++*repeats);
    map_put(arena, taken, str_from(name), ARENA_NEW(arena, size_t));
    return name;
}
