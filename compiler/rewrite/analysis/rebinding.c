#include "compiler/rewrite/analysis/rebinding.h"
#include "compiler/rewrite/analysis/graph.h"

typedef struct {
    const AstNode *function;
    const Unit *unit;
    Name attribute; /* NULL if it is computed */
} Store;

typedef struct {
    Map attributes;
    Map units; /* that may store any attribute */
} Reach;

/* Made once for a job: no edit adds a store outside a constructor. */
typedef struct Rebindings {
    Reach while_running;
    Reach after_construction;
    Map methods;
    Map stored;    /* anywhere at all */
    Map mentioned; /* the attributes that are read, but for those that a constructor just calls */
    VEC(Store) stores;
    Map variables; /* to their Binding */
} Rebindings;

typedef struct {
    bool is_rebound_unseen; /* by `:=`, or from another scope */
    bool is_data;           /* bound by more than defs, classes and imports */
} Binding;

static void add_to(Rewrite *rewrite, Map *set, const void *key)
{
    map_put_pointer(rewrite->arena, set, key, set);
}

static void extend_reach(Rewrite *rewrite, Reach *reach, const Unit *unit, Name attribute)
{
    if (attribute)
        add_to(rewrite, &reach->attributes, attribute);
    else
        add_to(rewrite, &reach->units, unit);
}

static bool is_within_reach(const Reach *reach, const Unit *unit, Name attribute)
{
    return map_get_pointer(&reach->attributes, attribute) || map_get_pointer(&reach->units, unit);
}

static bool is_constructor(const AstNode *function)
{
    return function && string_equal(function->function.name, "__init__");
}

static bool is_property(const AstNode *function)
{
    AST_EACH (decorator, function->function.decorators) {
        Name name = graph_last_name(decorator);
        if (name && str_ends_with(str_from(name), "property"))
            return true;
    }
    return false;
}

static void note_method(Rewrite *rewrite, const Unit *unit, const AstNode *function)
{
    Rebindings *found = rewrite->rebindings;
    Name name = function->function.name;
    add_to(rewrite, &found->methods, name);
    if (is_property(function))
        extend_reach(rewrite, &found->while_running, unit, name);
    else if (str_starts_with(str_from(name), "__getattr"))
        extend_reach(rewrite, &found->while_running, unit, NULL);
}

/* The name in `setattr(a, name, b)`, `a.__setattr__(name, b)` or `object.__setattr__(a, name, b)`.
 */
static const AstNode *stored_name(const AstNode *call)
{
    const AstList *arguments = &call->call.args;
    if (ast_is_name(call->call.func, "setattr"))
        return arguments->count >= 2 ? arguments->items[1] : NULL;
    bool is_method = call->call.func->kind == AST_ATTRIBUTE &&
                     string_equal(call->call.func->attribute.attr, "__setattr__");
    return is_method && arguments->count >= 2 ? arguments->items[arguments->count - 2] : NULL;
}

static void note_call(Rewrite *rewrite, const Unit *unit, const AstNode *function,
                      const AstNode *call)
{
    const AstNode *key = stored_name(call);
    /* An override only passes on the stores that its callers make. */
    if (!key ||
        (function && string_equal(function->function.name, "__setattr__") && key->kind == AST_NAME))
        return;
    Name name =
        ast_is_constant(key, CONSTANT_STR) ? intern(rewrite->comp, key->constant.text) : NULL;
    VEC_PUSH(rewrite->arena, &rewrite->rebindings->stores, (Store){function, unit, name});
}

static void scan(Rewrite *rewrite, const Unit *unit, const AstNode *function, const AstNode *node)
{
    if (ast_is_function(node)) {
        if (graph_class_of(node))
            note_method(rewrite, unit, node);
        function = node;
    } else if (node->kind == AST_CALL) {
        note_call(rewrite, unit, function, node);
    } else if (node->kind == AST_ATTRIBUTE && node->context != CONTEXT_LOAD) {
        VEC_PUSH(rewrite->arena, &rewrite->rebindings->stores,
                 (Store){function, unit, node->attribute.attr});
    } else if (node->kind == AST_ATTRIBUTE) {
        bool is_called = node->parent->kind == AST_CALL && node->parent->call.func == node;
        if (!is_called || !is_constructor(function))
            add_to(rewrite, &rewrite->rebindings->mentioned, node->attribute.attr);
    }
    AST_EACH_CHILD (child, node)
        scan(rewrite, unit, function, child);
}

/* Constructors, their helpers and methods such as `reset_head` do not run in a forward pass. */
static bool may_run_midway(Rewrite *rewrite, const Framework *framework, const AstNode *function)
{
    if (!function)
        return false;
    Name name = function->function.name;
    if (framework == &framework_python || rewrite_is_entry(rewrite, name))
        return true;
    return !is_constructor(function) &&
           (string_equal(name, framework->entry) || !graph_class_of(function) ||
            str_starts_with(str_from(name), "__") || is_property(function) ||
            map_get_pointer(&rewrite->rebindings->mentioned, name));
}

static Rebindings *rebindings_of(Rewrite *rewrite)
{
    if (rewrite->rebindings)
        return rewrite->rebindings;
    Rebindings *found = rewrite->rebindings = ARENA_NEW(rewrite->arena, Rebindings);
    for (Unit *unit = rewrite->units; unit < rewrite->units + rewrite->unit_count; unit++)
        scan(rewrite, unit, NULL, unit_tree(rewrite, unit)->root);
    extend_reach(rewrite, &found->while_running, NULL, intern_string(rewrite->comp, "training"));
    VEC_EACH (const Store, store, &found->stores) {
        if (store->attribute)
            add_to(rewrite, &found->stored, store->attribute);
        if (may_run_midway(rewrite, store->unit->framework, store->function))
            extend_reach(rewrite, &found->while_running, store->unit, store->attribute);
        if (!is_constructor(store->function))
            extend_reach(rewrite, &found->after_construction, store->unit, store->attribute);
    }
    return found;
}

bool rebinding_reaches_attribute(Rewrite *rewrite, Unit *unit, Name attribute)
{
    return is_within_reach(&rebindings_of(rewrite)->while_running, unit, attribute);
}

bool rebinding_follows_construction(Rewrite *rewrite, Unit *unit, Name attribute)
{
    return rebinding_reaches_attribute(rewrite, unit, attribute) ||
           is_within_reach(&rebindings_of(rewrite)->after_construction, unit, attribute);
}

bool rebinding_stores_attribute(Rewrite *rewrite, Name attribute)
{
    return map_get_pointer(&rebindings_of(rewrite)->stored, attribute) != NULL;
}

bool rebinding_knows_method(Rewrite *rewrite, Name attribute)
{
    return map_get_pointer(&rebindings_of(rewrite)->methods, attribute) != NULL;
}

static const Binding *binding_of(Rewrite *rewrite, const Scopes *scopes, const Variable *variable)
{
    Map *known = &rebindings_of(rewrite)->variables;
    Binding *binding = map_get_pointer(known, variable);
    if (binding)
        return binding;
    binding = ARENA_NEW(rewrite->arena, Binding);
    map_put_pointer(rewrite->arena, known, variable, binding);
    VEC_EACH (const AstNode *const, item, &variable->definitions) {
        const AstNode *definition = *item;
        binding->is_data |= !ast_is_statement(definition) && definition->kind != AST_ALIAS;
        binding->is_rebound_unseen |=
            definition->parent->kind == AST_NAMED_EXPR ||
            (definition->kind != AST_ARG && scope_around(scopes, definition) != variable->scope);
    }
    return binding;
}

bool rebinding_reaches_variable(Rewrite *rewrite, Unit *unit, const AstNode *name)
{
    const Scopes *scopes = unit_scopes(rewrite, unit);
    const Variable *variable = scopes_variable(scopes, name);
    const Binding *binding = binding_of(rewrite, scopes, variable);
    const Scope *reader = scope_around(scopes, name);
    /* While a generator waits, the scopes around it run on. */
    bool suspends = reader->is_generator || reader->node->kind == AST_ASYNC_FUNCTION_DEF;
    return binding->is_rebound_unseen ||
           (suspends && binding->is_data && variable->scope != reader);
}
