#include "compiler/rewrite/emit/calls/building.h"
#include "compiler/rewrite/analysis/children.h"
#include "compiler/rewrite/analysis/order.h"

typedef struct Building {
    /* The name of each method that `__init__` runs, to the first and last statement that does. */
    Map first_run;
    Map last_run;
    Map ends_before; /* a statement of `__init__`, to what `end` would be if it stopped there */
    const AstNode *end;
    ClassVec skippers; /* the subclasses that do not run `__init__` */
} Building;

static const AstVec *mentions_of(const Constructor *constructor, Name name)
{
    static const AstVec none = {0};
    const AstVec *mentions = name ? map_get_pointer(&constructor->mentions, name) : NULL;
    return mentions ? mentions : &none;
}

static bool is_receiver(const AstNode *expression)
{
    const AstNode *method = method_around(body_around(expression));
    return method && ast_is_name(expression, order_self_parameter(method)->arg.name);
}

/* The method of the instance that a call runs, or NULL. */
static Name method_called(const Constructor *constructor, const AstNode *call)
{
    Rewrite *rewrite = constructor->pass->rewrite;
    const AstNode *callee = call->call.func;
    if (callee->kind == AST_ATTRIBUTE)
        return is_receiver(callee->attribute.value) ? callee->attribute.attr : NULL;
    const char *entry = constructor->unit->framework->entry;
    return entry && is_receiver(callee) ? intern_string(rewrite->comp, entry) : NULL;
}

/* Gives the statement each method that it runs, and that no other has been given. */
static void note_runs(const Constructor *constructor, Map *runs, const AstNode *statement)
{
    Arena *arena = constructor->pass->arena;
    AstVec pending = {0};
    VEC_PUSH(arena, &pending, statement);
    while (pending.count > 0) {
        const AstNode *root = pending.items[--pending.count];
        for (const AstNode *node = root; node; node = ast_next(node, root)) {
            Name name = node->kind == AST_CALL ? method_called(constructor, node) : NULL;
            if (!name || map_get_pointer(runs, name) || ast_ancestor(node, AST_LAMBDA))
                continue;
            map_put_pointer(arena, runs, name, (void *)statement);
            VEC_EACH (const AstNode *const, mention, mentions_of(constructor, name)) {
                if (ast_is_function(*mention))
                    VEC_PUSH(arena, &pending, *mention);
            }
        }
    }
}

static bool is_store(const AstNode *mention)
{
    return mention->kind == AST_ATTRIBUTE && mention->context == CONTEXT_STORE;
}

static bool adds_layers(const AstNode *statement)
{
    for (const AstNode *node = statement; node; node = ast_next(node, statement)) {
        if (node->kind != AST_ATTRIBUTE && !ast_is_name(node, "setattr"))
            continue;
        Name name = graph_last_name(node);
        if (node->kind == AST_NAME || (is_store(node) && is_receiver(node->attribute.value)) ||
            string_equal(name, "__init__") || string_equal(name, "add_module") ||
            string_equal(name, "insert_child_to_cell"))
            return true;
    }
    return false;
}

/* The last statement of `__init__` that runs a method which adds layers, or NULL. */
static const AstNode *last_helper(const Constructor *constructor, const Building *building)
{
    const AstNode *last = NULL;
    MAP_EACH (entry, &building->last_run) {
        const AstNode *statement = entry->value;
        VEC_EACH (const AstNode *const, mention, mentions_of(constructor, entry->key)) {
            if ((!last || statement->span.start > last->span.start) && ast_is_function(*mention) &&
                adds_layers(*mention))
                last = statement;
        }
    }
    return last;
}

static bool may_return(const Constructor *constructor, const AstNode *statement)
{
    for (const AstNode *node = statement; node; node = ast_next(node, statement)) {
        if (node->kind == AST_RETURN && body_around(node) == constructor->init)
            return true;
    }
    return false;
}

static void find_ends(const Constructor *constructor, Building *building)
{
    const AstNode *helper = last_helper(constructor, building);
    building->end = constructor->init->function.body.items[0];
    AST_EACH (statement, constructor->init->function.body) {
        map_put_pointer(constructor->pass->arena, &building->ends_before, statement,
                        (void *)building->end);
        if (may_return(constructor, statement))
            break;
        if (adds_layers(statement) || (helper && statement->span.start <= helper->span.start))
            building->end = statement;
    }
}

/* `super().__init__()`, `super(Sub, self).__init__()` or `Base.__init__(self)`. */
static bool reaches_base(const Constructor *constructor, const Class *subclass,
                         const AstNode *owner)
{
    if (owner->kind == AST_CALL)
        return owner->call.args.count == 0 ||
               graph_last_name(owner->call.args.items[0]) == subclass->short_name;
    const Resolution *resolution = constructor->pass->resolution;
    Name name = resolve_name(resolution, subclass->definition.module, owner);
    const Class *base = name ? resolve_class_named(resolution, name) : NULL;
    return base && class_derives_from(base, constructor->cls);
}

static bool skips_constructor(const Constructor *constructor, const Class *subclass)
{
    Name name = intern_string(constructor->pass->rewrite->comp, "__init__");
    const Class *owner = NULL;
    const AstNode *init = resolve_method(subclass, name, &owner).node;
    if (!init || owner != subclass)
        return false;
    for (const AstNode *node = init; node; node = ast_next(node, init)) {
        if (node->kind == AST_ATTRIBUTE && node->attribute.attr == name &&
            reaches_base(constructor, subclass, node->attribute.value))
            return false;
    }
    return true;
}

static const Building *building_of(Constructor *constructor)
{
    if (constructor->building)
        return constructor->building;
    Building *building = constructor->building = ARENA_NEW(constructor->pass->arena, Building);
    AstList body = constructor->init ? constructor->init->function.body : (AstList){0};
    for (size_t i = 0; i < body.count; i++) {
        note_runs(constructor, &building->first_run, body.items[i]);
        note_runs(constructor, &building->last_run, body.items[body.count - 1 - i]);
    }
    if (constructor->init)
        find_ends(constructor, building);
    MAP_EACH (entry, &constructor->subclasses) {
        if (skips_constructor(constructor, entry->value))
            VEC_PUSH(constructor->pass->arena, &building->skippers, entry->value);
    }
    return building;
}

const AstNode *building_end(Constructor *constructor, const AstNode *method)
{
    const Building *building = building_of(constructor);
    const AstNode *trial = map_get_pointer(&building->first_run, method->function.name);
    const AstNode *end = trial ? map_get_pointer(&building->ends_before, trial) : NULL;
    return end ? end : building->end;
}

static bool is_of_subclass(const Constructor *constructor, const AstNode *function)
{
    return map_get_pointer(&constructor->subclasses, graph_class_of(function)) != NULL;
}

static bool is_init(const AstNode *function)
{
    return string_equal(function->function.name, "__init__");
}

/* What in `__init__` makes an assignment, if it is the class's own or that of a helper. */
static const AstNode *made_by(Constructor *constructor, const AstNode *store)
{
    const AstNode *method = method_around(body_around(store));
    if (!method || method == constructor->init)
        return method ? store : NULL;
    return map_get_pointer(&building_of(constructor)->last_run, method->function.name);
}

static bool stores_none(const AstNode *store)
{
    const AstNode *statement = store->parent;
    return (statement->kind == AST_ASSIGN || statement->kind == AST_ANN_ASSIGN) &&
           ast_is_constant(assigned_value(statement), CONSTANT_NONE);
}

bool building_has(Constructor *constructor, Name attribute, const AstNode *anchor)
{
    size_t stores = 0;
    size_t made = 0;
    VEC_EACH (const AstNode *const, mention, constructor_stores(constructor, attribute)) {
        const AstNode *method = is_store(*mention) ? method_around(body_around(*mention)) : NULL;
        if (!method)
            continue;
        stores++;
        if (stores_none(*mention))
            continue;
        const AstNode *maker = made_by(constructor, *mention);
        bool is_later = is_of_subclass(constructor, method);
        if (maker ? anchor && maker->span.start >= anchor->span.end : is_later && is_init(method))
            return false;
        made += maker || (!is_later && graph_class_of(method) != constructor->class_def);
    }
    return made > 0 || stores == 0;
}

bool building_is_final(Constructor *constructor, Name attribute)
{
    size_t stores = 0;
    VEC_EACH (const AstNode *const, mention, constructor_stores(constructor, attribute)) {
        const AstNode *method = is_store(*mention) ? method_around(body_around(*mention)) : NULL;
        if (method && !is_init(method))
            return false;
        stores += method != NULL;
    }
    return stores > 0;
}

static bool assigns(const AstNode *statement, Name attribute);

static bool block_assigns(AstList block, Name attribute)
{
    AST_EACH (statement, block) {
        if (assigns(statement, attribute))
            return true;
    }
    return false;
}

/* On every path that goes on. */
static bool assigns(const AstNode *statement, Name attribute)
{
    if (statement->kind == AST_IF)
        return block_assigns(statement->branch.body, attribute) &&
               block_assigns(statement->branch.orelse, attribute);
    if (statement->kind == AST_WITH)
        return block_assigns(statement->with.body, attribute);
    if (statement->kind != AST_ASSIGN && statement->kind != AST_ANN_ASSIGN)
        return statement->kind == AST_RAISE;
    for (const AstNode *node = statement; node; node = ast_next(node, statement)) {
        if (is_store(node) && node->attribute.attr == attribute)
            return true;
    }
    return false;
}

bool building_always_has(Constructor *constructor, Name attribute, const AstNode *anchor)
{
    const AstNode *tried = NULL;
    VEC_EACH (const AstNode *const, mention, constructor_stores(constructor, attribute)) {
        const AstNode *function = body_around(*mention);
        if (!is_store(*mention) || !ast_is_function(function))
            continue;
        if (anchor && ast_block_of(ast_statement_of(*mention)) == ast_block_of(anchor))
            return true;
        const AstNode *maker = made_by(constructor, *mention);
        bool is_sure = !is_of_subclass(constructor, function) &&
                       (is_init(function) || (maker && maker->kind == AST_EXPR));
        if (is_sure && function != tried && block_assigns(function->function.body, attribute))
            return true;
        tried = function;
    }
    return false;
}

static bool runs_children(const Constructor *constructor, const AstNode *method)
{
    static const char *const listings[] = {
        "_cells", "_modules", "cells", "children", "name_cells", "named_children",
    };
    Rewrite *rewrite = constructor->pass->rewrite;
    for (size_t i = 0; i < COUNT_OF(listings); i++) {
        Name name = intern_string(rewrite->comp, listings[i]);
        VEC_EACH (const AstNode *const, mention, mentions_of(constructor, name)) {
            const AstNode *user = body_around(*mention);
            if ((*mention)->parent->kind != AST_SUBSCRIPT && ast_is_function(user) &&
                (user == method || rewrite_is_entry(rewrite, user->function.name)))
                return true;
        }
    }
    return false;
}

const char *building_obstacle(Constructor *constructor, const AstNode *method)
{
    const Class *cls = constructor->cls;
    if (!constructor->init && constructor->class_def->class_def.decorators.count > 0)
        return "the class has no `__init__`, and its decorator may write one; use `call`";
    if ((cls && cls->framework_base && (cls->framework_base->traits & API_CONTAINER)) ||
        runs_children(constructor, method))
        return "a new attribute would become a child of this container";
    if (cls && children_are_listed(constructor->pass->analysis, cls) &&
        !children_are_listed_up_to_name(constructor->pass->analysis, cls))
        return "other code lists this class's children, and a new attribute would be among them";
    VEC_EACH (const Class *const, subclass, &building_of(constructor)->skippers) {
        if (resolve_method(*subclass, method->function.name, NULL).node == method)
            return string_format(constructor->pass->arena,
                                 "its subclass `%s` does not run this class's constructor",
                                 (*subclass)->short_name);
    }
    return NULL;
}
