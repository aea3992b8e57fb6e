#include "compiler/rewrite/match/functions.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/match/node_site.h"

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
    VEC_EACH (const Module *const, module, &rewrite_resolution(rewrite)->modules) {
        Unit *unit = &rewrite->units[(*module)->index];
        const AstNode *root = (*module)->tree->root;
        for (const AstNode *node = root; node;
             node = ast_is_expression(node) ? ast_skip(node, root) : ast_next(node, root)) {
            if (ast_is_function(node) || node->kind == AST_CLASS_DEF || node == root)
                VEC_PUSH(rewrite->arena, &functions, (Body){.unit = unit, .def = node});
        }
    }
    Search search = {.rewrite = rewrite};
    if (!rewrite->focus.is_everything)
        return functions;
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

static void reach_class(Search *search, const Class *cls, const char *member)
{
    Rewrite *rewrite = search->rewrite;
    const char *entry = rewrite->framework->entry;
    bool runs_entry = !member || string_equal(member, "apply");
    if (entry && runs_entry)
        reach_attribute(search, cls, intern_string(rewrite->comp, entry));
    reach_attribute(search, cls, intern_string(rewrite->comp, member ? member : "__call__"));
}

/* `name` is a template's, and `value` what it means in some file. */
static void reach_template_value(Search *search, const AstNode *name, Value value)
{
    const AstNode *parent = name->parent;
    reach_functions(search, value);
    VALUE_EACH (atom, value) {
        if (atom->kind != ATOM_CLASS || !atom->cls->definition.node || !parent)
            continue;
        if (parent->kind == AST_ATTRIBUTE)
            reach_class(search, atom->cls, parent->attribute.attr);
        else if (parent->kind == AST_CALL && parent->call.func == name)
            reach_class(search, atom->cls, NULL);
    }
}

/* `quant.Round.apply` */
static void reach_imported(Search *search, const TemplateName *name)
{
    Rewrite *rewrite = search->rewrite;
    const Resolution *resolution = rewrite_resolution(rewrite);
    const char *qualified = names_canonical(rewrite, name->qualified);
    const char *last = dotted_last(qualified);
    if (last == qualified)
        return;
    const char *holder = str_copy(rewrite->arena, (Str){qualified, (size_t)(last - qualified) - 1});
    const Module *module = resolve_module_named(resolution, holder);
    const Class *cls = resolve_class_named(resolution, names_canonical(rewrite, holder));
    if (module && module->file)
        reach_template_value(
            search, name->node,
            resolve_global(resolution, module, intern_string(rewrite->comp, last)));
    else if (cls && cls->definition.node)
        reach_class(search, cls, last);
}

static void reach_template_name(Search *search, const TemplateName *name)
{
    const Resolution *resolution = rewrite_resolution(search->rewrite);
    const AstNode *node = name->node;
    if (name->qualified) {
        if (!framework_owning(str_from(name->qualified)))
            reach_imported(search, name);
    } else if (!ast_is_name(node, "self")) {
        VEC_EACH (const Module *const, module, &resolution->modules)
            reach_template_value(search, node, resolve_global(resolution, *module, node->name.id));
    } else if (node->parent && node->parent->kind == AST_ATTRIBUTE) {
        VEC_EACH (const Class *const, cls, &resolution->classes)
            reach(search, resolve_method(*cls, node->parent->attribute.attr, NULL).node,
                  REACH_FORWARD_PASS);
    }
}

static bool names_own_code(const Template *template)
{
    for (size_t i = 0; template && i < template->names.count; i++) {
        const char *qualified = template->names.items[i].qualified;
        if (!qualified || !framework_owning(str_from(qualified)))
            return true;
    }
    return false;
}

Map functions_run_by(Rewrite *rewrite, const BodyVec *functions, const Rule *rule)
{
    Map run = {0};
    if (!names_own_code(rule->layer) && !names_own_code(rule->call))
        return run;
    Search search = {.rewrite = rewrite};
    VEC_EACH (const Body, function, functions) {
        Body *copy = ARENA_NEW(rewrite->arena, Body);
        *copy = (Body){.unit = function->unit, .def = function->def};
        map_put_pointer(rewrite->arena, &search.by_def, copy->def, copy);
    }
    const Template *templates[] = {rule->layer, rule->call};
    for (size_t i = 0; i < COUNT_OF(templates); i++) {
        for (size_t k = 0; templates[i] && k < templates[i]->names.count; k++)
            reach_template_name(&search, &templates[i]->names.items[k]);
    }
    for (size_t i = 0; i < search.reached.count; i++) {
        reach_callees(&search, search.reached.items[i]);
        map_put_pointer(rewrite->arena, &run, search.reached.items[i].def, rewrite);
    }
    return run;
}
