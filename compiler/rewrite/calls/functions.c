#include "compiler/rewrite/calls/functions.h"
#include "compiler/rewrite/graph/callee.h"

typedef struct {
    Rewrite *rewrite;
    Map by_def;
    VEC(Body *) reached;
} Search;

static void reach(Search *search, const AstNode *def, Reach how)
{
    Body *function = def ? map_get_pointer(&search->by_def, def) : NULL;
    if (!function || function->reach != REACH_ELSEWHERE)
        return;
    function->reach = how;
    VEC_PUSH(search->rewrite->arena, &search->reached, function);
}

static void reach_callees(Search *search, const Body *function)
{
    const AstNode *def = function->def;
    for (const AstNode *node = def->first_child; node; node = ast_next(node, def)) {
        if (ast_is_function(node))
            reach(search, node, REACH_FORWARD_PASS);
        if (node->kind != AST_CALL)
            continue;
        Callee callee = callee_of_call(search->rewrite, function->unit, node);
        reach(search, callee.body.node, REACH_FORWARD_PASS);
        VALUE_EACH (atom, callee.atoms) {
            const Atom *inner = atom_unwrapped(atom);
            if (inner->kind == ATOM_FUNCTION && !string_equal(inner->name, "__init__"))
                reach(search, inner->definition.node, REACH_FORWARD_PASS);
        }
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
                VEC_PUSH(rewrite->arena, &functions, (Body){unit, node, REACH_ELSEWHERE});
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
