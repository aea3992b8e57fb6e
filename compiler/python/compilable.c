#include "compiler/python/compilable.h"

enum {
    MAX_DEPTH = 60,
    MAX_BLOCKS = 16,   /* CPython has room for 20 in a function */
    BLOCKS_OF_TRY = 4, /* at most, in a handler */
    MAX_COMPARED_NAMES = 64,
};

/* What surrounds a node. */
typedef struct {
    bool in_function;
    bool in_loop;
    size_t blocks;
    unsigned depth;
} Surroundings;

static Name parameter_or_keyword(const AstNode *node)
{
    if (node->kind == AST_ARG)
        return node->arg.name;
    return node->kind == AST_KEYWORD ? node->keyword.name : NULL;
}

/* In a class, `__x` is mangled and may then equal another parameter. */
static bool names_differ(const AstNode *parent)
{
    Name seen[MAX_COMPARED_NAMES];
    size_t count = 0;
    AST_EACH_CHILD (child, parent) {
        Name name = parameter_or_keyword(child);
        if (!name)
            continue;
        if (count == MAX_COMPARED_NAMES || (name[0] == '_' && name[1] == '_'))
            return false;
        for (size_t i = 0; i < count; i++)
            if (seen[i] == name)
                return false;
        seen[count++] = name;
    }
    return true;
}

static bool is_unpacked_value(const AstNode *starred)
{
    AstKind holder = starred->parent->kind;
    if (holder == AST_CALL)
        return starred != starred->parent->call.func;
    return starred->context == CONTEXT_LOAD &&
           (holder == AST_TUPLE || holder == AST_LIST || holder == AST_SET);
}

static bool is_last_handler(const AstNode *handler)
{
    return !handler->next_sibling || handler->next_sibling->kind != AST_EXCEPT_HANDLER;
}

static bool is_plain_alias(const AstNode *alias)
{
    if (string_equal(alias->alias.name, "*"))
        return alias->parent->parent->kind == AST_MODULE;
    return !str_starts_with(str_from(alias->alias.name), "__debug__");
}

static bool is_allowed(const AstNode *node, Surroundings around)
{
    switch (node->kind) {
    case AST_RETURN:
        return around.in_function;
    case AST_BREAK:
    case AST_CONTINUE:
        return around.in_loop;
    case AST_ARGUMENTS:
    case AST_CALL:
    case AST_CLASS_DEF:
        return names_differ(node);
    case AST_STARRED:
        return is_unpacked_value(node);
    case AST_EXCEPT_HANDLER:
        return node->handler.type || is_last_handler(node);
    case AST_IMPORT_FROM:
        return !node->import.module || !string_equal(node->import.module, "__future__");
    case AST_ALIAS:
        return is_plain_alias(node);
    case AST_COMPREHENSION:
        return !node->generator.is_async;
    // clang-format off
    case AST_FUNCTION_DEF: case AST_DELETE: case AST_ASSIGN: case AST_AUG_ASSIGN:
    case AST_ANN_ASSIGN: case AST_FOR: case AST_WHILE: case AST_IF: case AST_WITH: case AST_RAISE:
    case AST_TRY: case AST_ASSERT: case AST_IMPORT: case AST_EXPR: case AST_PASS: case AST_BOOL_OP:
    case AST_BIN_OP: case AST_UNARY_OP: case AST_LAMBDA: case AST_IF_EXP: case AST_DICT:
    case AST_SET: case AST_LIST_COMP: case AST_SET_COMP: case AST_DICT_COMP: case AST_GENERATOR_EXP:
    case AST_COMPARE: case AST_FORMATTED_VALUE: case AST_JOINED_STR: case AST_CONSTANT:
    case AST_ATTRIBUTE: case AST_SUBSCRIPT: case AST_NAME: case AST_LIST: case AST_TUPLE:
    case AST_SLICE: case AST_ARG: case AST_KEYWORD: case AST_WITH_ITEM:
        return true;
    // clang-format on
    default:
        return false;
    }
}

static Surroundings surroundings_of(const AstNode *child, Surroundings around)
{
    const AstNode *parent = child->parent;
    around.depth++;
    if (parent->kind == AST_FUNCTION_DEF || parent->kind == AST_CLASS_DEF)
        return (Surroundings){parent->kind == AST_FUNCTION_DEF, .depth = around.depth};
    if (parent->kind == AST_FOR || parent->kind == AST_WHILE) {
        const AstList *body =
            parent->kind == AST_FOR ? &parent->for_loop.body : &parent->branch.body;
        around.in_loop |= ast_is_statement(child) && ast_block_of(child) == body;
        around.blocks++;
    } else if (parent->kind == AST_WITH) {
        around.blocks += parent->with.items.count;
    } else if (parent->kind == AST_TRY) {
        around.blocks += BLOCKS_OF_TRY;
    }
    return around;
}

static bool is_sure(const AstNode *node, Surroundings around)
{
    if (around.depth > MAX_DEPTH || around.blocks > MAX_BLOCKS || !is_allowed(node, around))
        return false;
    AST_EACH_CHILD (child, node)
        if (!is_sure(child, surroundings_of(child, around)))
            return false;
    return true;
}

bool surely_compiles(const AstNode *statement)
{
    return is_sure(statement, (Surroundings){0});
}

/* Outside a function, `global x` fails if a statement before it uses x. */
bool statements_compile_apart(const Compilation *comp, const AstTree *tree)
{
    if (map_get(&comp->names, STR("__debug__")))
        return false;
    const AstNode *root = tree->root;
    for (const AstNode *node = root; node;) {
        if (node->kind == AST_GLOBAL || node->kind == AST_NONLOCAL)
            return false;
        bool is_closed = ast_is_function(node) || ast_is_expression(node);
        node = is_closed ? ast_skip(node, root) : ast_next(node, root);
    }
    return true;
}
