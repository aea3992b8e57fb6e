#include "compiler/rewrite/resolve/mentions.h"
#include "compiler/rewrite/resolve/index.h"
#include <string.h>

bool is_def_or_class(const AstNode *node)
{
    return ast_is_function(node) || node->kind == AST_CLASS_DEF;
}

bool is_main_block(const AstNode *node)
{
    const AstNode *test =
        node->kind == AST_IF && node->parent->kind == AST_MODULE ? node->branch.test : NULL;
    if (!test || test->kind != AST_COMPARE || test->compare.ops.items[0] != OP_EQ)
        return false;
    const AstNode *name = test->compare.comparators.items[0];
    return ast_is_name(test->compare.left, "__name__") && ast_is_constant(name, CONSTANT_STR) &&
           str_is(name->constant.text, "__main__") && !node->branch.orelse.count;
}

const AstNode *outer_statement(const AstNode *node)
{
    const AstNode *outer = NULL;
    for (; node->parent; node = node->parent)
        if (is_def_or_class(node) || is_main_block(node) || (!outer && ast_is_statement(node)))
            outer = node;
    return outer ? outer : node;
}

bool is_in_annotation(const AstNode *node)
{
    for (; ast_is_expression(node); node = node->parent) {
        const AstNode *parent = node->parent;
        if (parent->kind == AST_ARG ||
            (ast_is_function(parent) && parent->function.returns == node) ||
            (parent->kind == AST_ANN_ASSIGN && parent->ann_assign.annotation == node))
            return true;
    }
    return false;
}

static Name mentioned_name(Compilation *comp, const AstNode *node)
{
    if (node->kind == AST_ATTRIBUTE)
        return node->attribute.attr;
    if (node->kind == AST_ALIAS) {
        const char *dot = strrchr(node->alias.name, '.');
        return dot ? intern_string(comp, dot + 1) : node->alias.name;
    }
    if (ast_is_constant(node, CONSTANT_STR)) {
        Str last = dotted_path_end(node->constant.text);
        return last.length ? intern(comp, last) : NULL;
    }
    if (node->kind == AST_CLASS_DEF)
        return node->class_def.name;
    return ast_is_function(node) ? node->function.name : NULL;
}

static void add_global(Arena *arena, Mentions *mentions, const Variable *variable)
{
    VEC_EACH (const AstNode *const, definition, &variable->definitions) {
        const AstNode *statement = outer_statement(*definition);
        VariableVec *bound = map_get_pointer(&mentions->by_statement, statement);
        if (!bound) {
            bound = ARENA_NEW(arena, VariableVec);
            map_put_pointer(arena, &mentions->by_statement, statement, bound);
        }
        VEC_PUSH(arena, bound, variable);
    }
}

const Mentions *mentions_find(Compilation *comp, Arena *arena, const AstTree *tree,
                              const Scopes *scopes)
{
    Mentions *mentions = ARENA_NEW(arena, Mentions);
    for (const AstNode *node = tree->root; node; node = ast_next(node, tree->root)) {
        Name name = mentioned_name(comp, node);
        if (!name)
            continue;
        Mention *mention = ARENA_NEW(arena, Mention);
        *mention = (Mention){node, map_get_pointer(&mentions->by_name, name)};
        map_put_pointer(arena, &mentions->by_name, name, mention);
    }
    MAP_EACH (entry, &scopes_module(scopes)->variables)
        add_global(arena, mentions, entry->value);
    return mentions;
}

const AstNode *chain_root(const AstNode *node)
{
    while (node->kind == AST_ATTRIBUTE || node->kind == AST_SUBSCRIPT || node->kind == AST_CALL)
        node = node->first_child;
    return node;
}
