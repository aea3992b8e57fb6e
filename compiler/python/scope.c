/* Two walks: the first finds each node's scope and each scope's own variables, and the second,
 * with those known, ties every name to its variable. */
#include "compiler/python/scope.h"
#include <string.h>

typedef struct {
    Scope *around;
    Variable *variable;
} NodeScope;

struct Scopes {
    Compilation *comp;
    Arena *arena;
    Scope *module;
    NodeScope *nodes; /* by the node's index */
    Map opened;       /* node to the Scope that it opens */
};

/* `import a.b` binds `a`. */
static Name imported_name(Compilation *comp, const AstNode *alias)
{
    Name name = alias->alias.name;
    if (alias->alias.asname)
        return alias->alias.asname;
    return name[0] == '*' ? NULL : intern(comp, (Str){name, strcspn(name, ".")});
}

static Name bound_name(Compilation *comp, const AstNode *node)
{
    switch (node->kind) {
    case AST_NAME:
        return node->context == CONTEXT_LOAD ? NULL : node->name.id;
    case AST_ARG:
        return node->arg.name;
    case AST_FUNCTION_DEF:
    case AST_ASYNC_FUNCTION_DEF:
        return node->function.name;
    case AST_CLASS_DEF:
        return node->class_def.name;
    case AST_ALIAS:
        return imported_name(comp, node);
    case AST_EXCEPT_HANDLER:
        return node->handler.name;
    case AST_MATCH_MAPPING:
    case AST_MATCH_STAR:
    case AST_MATCH_AS:
        return node->pattern.name;
    case AST_TYPE_VAR:
    case AST_PARAM_SPEC:
    case AST_TYPE_VAR_TUPLE:
        return node->type_param.name;
    default:
        return NULL;
    }
}

static Variable *declare(Scopes *scopes, Scope *scope, Name name)
{
    Variable *variable = map_get_pointer(&scope->variables, name);
    if (variable)
        return variable;
    variable = ARENA_NEW(scopes->arena, Variable);
    *variable = (Variable){.name = name, .scope = scope, .index = (uint32_t)scope->variables.count};
    map_put_pointer(scopes->arena, &scope->variables, name, variable);
    return variable;
}

/* The target of a `:=` in a comprehension belongs to the scope outside. */
static Scope *binding_scope(Scope *scope, const AstNode *node)
{
    const AstNode *parent = node->parent;
    if (parent && parent->kind == AST_NAMED_EXPR && node == parent->named_expr.target) {
        while (scope->kind == SCOPE_COMPREHENSION)
            scope = scope->parent;
    }
    return scope;
}

static Scope *open_scope(Scopes *scopes, ScopeKind kind, const AstNode *node, Scope *parent)
{
    Scope *scope = ARENA_NEW(scopes->arena, Scope);
    *scope = (Scope){.kind = kind, .node = node, .parent = parent};
    map_put_pointer(scopes->arena, &scopes->opened, node, scope);
    return scope;
}

static Scope *open_scope_if_any(Scopes *scopes, const AstNode *node, Scope *around)
{
    if (ast_is_function(node) || node->kind == AST_LAMBDA)
        return open_scope(scopes, SCOPE_FUNCTION, node, around);
    if (node->kind == AST_CLASS_DEF)
        return open_scope(scopes, SCOPE_CLASS, node, around);
    if (ast_is_comprehension(node))
        return open_scope(scopes, SCOPE_COMPREHENSION, node, around);
    return around;
}

/* Whether `child` is evaluated outside the scope that its parent opens or heads. */
static bool belongs_outside(const AstNode *parent, const AstNode *child)
{
    switch (parent->kind) {
    case AST_FUNCTION_DEF:
    case AST_ASYNC_FUNCTION_DEF:
    case AST_CLASS_DEF:
        return ast_is_expression(child) || child->kind == AST_KEYWORD;
    case AST_ARGUMENTS:
        return child->kind != AST_ARG;
    case AST_ARG:
        return true;
    case AST_COMPREHENSION:
        return child == parent->generator.iter &&
               parent == parent->parent->comp.generators.items[0];
    default:
        return false;
    }
}

static void note_traits(Scopes *scopes, const AstNode *node, Scope *scope)
{
    if (node->kind == AST_GLOBAL || node->kind == AST_NONLOCAL) {
        for (size_t i = 0; i < node->declaration.names.count; i++)
            map_put_pointer(scopes->arena, &scope->declarations, node->declaration.names.items[i],
                            (void *)node);
    } else if (node->kind == AST_YIELD || node->kind == AST_YIELD_FROM) {
        scope->is_generator = true;
    } else if (node->kind == AST_ALIAS && node->alias.name[0] == '*') {
        scope->has_star_import = true;
    }
}

static void find_variables(Scopes *scopes, const AstNode *node, Scope *around)
{
    scopes->nodes[node->index].around = around;
    note_traits(scopes, node, around);
    Name name = bound_name(scopes->comp, node);
    if (name) {
        Scope *owner = binding_scope(around, node);
        if (!map_get_pointer(&owner->declarations, name))
            declare(scopes, owner, name);
    }
    Scope *inside = open_scope_if_any(scopes, node, around);
    AST_EACH_CHILD (child, node)
        find_variables(scopes, child, belongs_outside(node, child) ? inside->parent : inside);
}

static Variable *lookup(const Scope *from, Name name)
{
    bool is_global = false;
    for (const Scope *scope = from; scope; scope = scope->parent) {
        /* What a class body binds is hidden from the scopes inside it. */
        if (scope->parent && (is_global || (scope != from && scope->kind == SCOPE_CLASS)))
            continue;
        Variable *variable = map_get_pointer(&scope->variables, name);
        if (variable)
            return variable;
        const AstNode *declaration = map_get_pointer(&scope->declarations, name);
        is_global = declaration && declaration->kind == AST_GLOBAL;
    }
    return NULL;
}

static bool is_read(const AstNode *node)
{
    const AstNode *parent = node->parent;
    return node->kind == AST_NAME &&
           (node->context == CONTEXT_LOAD || (parent && parent->kind == AST_AUG_ASSIGN));
}

static void tie_name(Scopes *scopes, const AstNode *node)
{
    Name bound = bound_name(scopes->comp, node);
    bool read = is_read(node);
    if (!bound && !read)
        return;
    Name name = bound ? bound : node->name.id;
    NodeScope *entry = &scopes->nodes[node->index];
    Variable *variable = lookup(binding_scope(entry->around, node), name);
    if (!variable)
        variable = declare(scopes, scopes->module, name);
    entry->variable = variable;
    variable->captured |= variable->scope != entry->around;
    if (bound)
        VEC_PUSH(scopes->arena, &variable->definitions, node);
    if (read)
        VEC_PUSH(scopes->arena, &variable->uses, node);
}

const Scopes *scopes_analyse(Compilation *comp, Arena *arena, const AstTree *tree)
{
    Scopes *scopes = ARENA_NEW(arena, Scopes);
    scopes->comp = comp;
    scopes->arena = arena;
    scopes->nodes = ARENA_ARRAY(arena, NodeScope, tree->node_count);
    scopes->module = open_scope(scopes, SCOPE_MODULE, tree->root, NULL);
    find_variables(scopes, tree->root, scopes->module);
    for (const AstNode *node = tree->root; node; node = ast_next(node, tree->root))
        tie_name(scopes, node);
    return scopes;
}

const Scope *scopes_module(const Scopes *scopes)
{
    return scopes->module;
}

const Scope *scope_around(const Scopes *scopes, const AstNode *node)
{
    return scopes->nodes[node->index].around;
}

const Scope *scope_opened_by(const Scopes *scopes, const AstNode *node)
{
    return map_get_pointer(&scopes->opened, node);
}

const Variable *scopes_variable(const Scopes *scopes, const AstNode *node)
{
    return scopes->nodes[node->index].variable;
}

const Variable *scope_lookup(const Scope *scope, Name name)
{
    return lookup(scope, name);
}

bool scopes_is_builtin(const Scopes *scopes, const AstNode *name_node)
{
    const Variable *variable = scopes_variable(scopes, name_node);
    return variable && variable->definitions.count == 0;
}
