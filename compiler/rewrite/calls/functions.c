#include "compiler/rewrite/calls/functions.h"
#include "compiler/rewrite/calls/call_pass.h"
#include "compiler/rewrite/graph/order.h"

typedef struct {
    Rewrite *rewrite;
    Map by_def;
    VEC(Body) reached; /* defs and lambdas */
    Map attributes;    /* a class, to the names of its attributes that were followed */
} Search;

static void reach(Search *search, const AstNode *def, Reach how)
{
    Body *function = def ? map_get_pointer(&search->by_def, def) : NULL;
    if (!function || function->reach != REACH_ELSEWHERE)
        return;
    function->reach = how;
    VEC_PUSH(search->rewrite->arena, &search->reached, *function);
}

static void reach_lambda(Search *search, const AstNode *lambda)
{
    Body *holder = map_get_pointer(&search->by_def, body_around(lambda));
    if (!holder || map_get_pointer(&holder->lambdas, lambda))
        return;
    map_put_pointer(search->rewrite->arena, &holder->lambdas, lambda, holder);
    VEC_PUSH(search->rewrite->arena, &search->reached, (Body){.unit = holder->unit, .def = lambda});
}

static void reach_functions(Search *search, Value value)
{
    VALUE_EACH (atom, value) {
        const Atom *inner = atom_unwrapped(atom);
        if (inner->kind != ATOM_FUNCTION || string_equal(inner->name, "__init__"))
            continue;
        if (inner->definition.node->kind == AST_LAMBDA)
            reach_lambda(search, inner->definition.node);
        else
            reach(search, inner->definition.node, REACH_FORWARD_PASS);
    }
}

/* `self.name` is the class's own method or property, or that of any subclass. */
static void reach_attribute(Search *search, const Class *cls, Name name)
{
    Arena *arena = search->rewrite->arena;
    Map *followed = map_get_pointer(&search->attributes, cls);
    if (!followed) {
        followed = ARENA_NEW(arena, Map);
        map_put_pointer(arena, &search->attributes, cls, followed);
    }
    if (map_get_pointer(followed, name) || string_equal(name, "__init__"))
        return;
    map_put_pointer(arena, followed, name, followed);
    reach(search, resolve_method(cls, name, NULL).node, REACH_FORWARD_PASS);
    reach_functions(search, resolve_attribute(rewrite_resolution(search->rewrite), cls, name));
    VEC_EACH (const Class *const, subclass, &cls->subclasses)
        reach_attribute(search, *subclass, name);
}

/* A function that is only named is called by another, as in `checkpoint(self.block, x)`. */
static void reach_named(Search *search, Unit *unit, const AstNode *node)
{
    const Resolution *resolution = rewrite_resolution(search->rewrite);
    const Scopes *scopes = unit_scopes(search->rewrite, unit);
    if (node->kind == AST_ATTRIBUTE && order_is_self(scopes, node->attribute.value)) {
        const Class *cls = resolve_class_at(resolution, ast_ancestor(node, AST_CLASS_DEF));
        if (cls)
            reach_attribute(search, cls, node->attribute.attr);
    } else if (node->kind == AST_NAME &&
               scopes_variable(scopes, node)->scope->kind == SCOPE_MODULE) {
        const Module *module = resolve_module_of(resolution, unit->file);
        reach_functions(search, resolve_global(resolution, module, node->name.id));
    }
}

static void reach_callees(Search *search, Body function)
{
    const AstNode *def = function.def;
    for (const AstNode *node = def->first_child; node; node = ast_next(node, def)) {
        if (ast_is_function(node))
            reach(search, node, REACH_FORWARD_PASS);
        reach_named(search, function.unit, node);
        if (node->kind != AST_CALL)
            continue;
        Callee callee = callee_of_call(search->rewrite, function.unit, node);
        reach(search, callee.body.node, REACH_FORWARD_PASS);
        reach_functions(search, callee.atoms);
    }
}

BodyVec functions_list(Rewrite *rewrite)
{
    BodyVec functions = {0};
    for (size_t i = 0; i < rewrite->unit_count; i++) {
        Unit *unit = &rewrite->units[i];
        const AstNode *root = unit_tree(rewrite, unit)->root;
        for (const AstNode *node = root; node;
             node = ast_is_expression(node) ? ast_skip(node, root) : ast_next(node, root)) {
            if (ast_is_function(node) || node->kind == AST_CLASS_DEF || node == root)
                VEC_PUSH(rewrite->arena, &functions, (Body){.unit = unit, .def = node});
        }
    }
    Search search = {.rewrite = rewrite};
    VEC_EACH (Body, function, &functions) {
        map_put_pointer(rewrite->arena, &search.by_def, function->def, function);
        if (ast_is_function(function->def) &&
            rewrite_is_entry(rewrite, function->def->function.name))
            reach(&search, function->def, REACH_ENTRY);
    }
    for (size_t i = 0; i < search.reached.count; i++)
        reach_callees(&search, search.reached.items[i]);
    VEC_EACH (Body, function, &functions) {
        if (search.reached.count == 0 && ast_is_function(function->def) &&
            !string_equal(function->def->function.name, "__init__"))
            function->reach = REACH_ENTRY;
    }
    return functions;
}
