#include "compiler/udf/sharing.h"

typedef struct {
    Arena *arena;
    Map visited; /* the set of Functions */
    Map changed; /* the set of Containers that they change */
} Changes;

static bool expr_needs_lock(const Expr *expr)
{
    if (type_stored(expr->type)->kind == TYPE_OBJECT ||
        (expr->callee && expr->callee->lock == LOCK_HELD))
        return true;
    for (size_t i = 0; i < expr->count; i++)
        if (expr_needs_lock(expr->operands[i]))
            return true;
    return false;
}

static bool reads_local_object(const Expr *expr)
{
    for (size_t i = 0; i < expr->count; i++)
        if (reads_local_object(expr->operands[i]))
            return true;
    return expr->var && expr->var->owner && var_type(expr->var)->kind == TYPE_OBJECT;
}

/* A `raise` takes the lock for itself. */
static bool block_needs_lock(const Block *block)
{
    VEC_EACH (Stmt *, item, block) {
        const Stmt *statement = *item;
        bool raises = statement->value->intrinsic == INTRINSIC_RAISE;
        if (statement->kind == STMT_CLAUSE || statement->kind == STMT_DEF ||
            (statement->target && var_type(statement->target)->kind == TYPE_OBJECT) ||
            (raises ? reads_local_object(statement->value) : expr_needs_lock(statement->value)) ||
            block_needs_lock(&statement->body) || block_needs_lock(&statement->orelse))
            return true;
    }
    return false;
}

static void lock_raises(Arena *arena, const Block *block)
{
    VEC_EACH (Stmt *, item, block) {
        Stmt *statement = *item;
        lock_raises(arena, &statement->body);
        lock_raises(arena, &statement->orelse);
        if (statement->value->intrinsic != INTRINSIC_RAISE)
            continue;
        block_append(arena, &statement->body, STMT_SIMPLE, NULL, statement->value)->line =
            statement->line;
        statement->kind = STMT_CLAUSE;
        statement->value = expr_pattern(arena, &type_none, PURE, "with gil", NULL, 0);
    }
}

/* Cython takes the lock to see whether a function has failed, unless its result says so. So a
 * result goes to a variable of the caller's, whose address is returned. */
static void free_of_lock(Arena *arena, Function *function)
{
    const Type *result = function_result(function);
    VEC_EACH (Var *, parameter, &function->parameters)
        if (var_type(*parameter)->kind == TYPE_OBJECT)
            return;
    if (function->lock != LOCK_HELD || result->kind == TYPE_OBJECT ||
        block_needs_lock(&function->body))
        return;
    function->lock = LOCK_FREE;
    function->fills_result = function->returns_address =
        result->kind != TYPE_NONE && result->kind != TYPE_BOOL;
    lock_raises(arena, &function->body);
}

/* Expressions may be shared between functions, so this copies them. */
static Expr *with_result_variables(Arena *arena, Function *caller, const Expr *expr)
{
    Expr *copy = ARENA_NEW(arena, Expr);
    *copy = *expr;
    copy->operands = ARENA_ARRAY(arena, Expr *, expr->count + 1);
    for (size_t i = 0; i < expr->count; i++)
        copy->operands[i] = with_result_variables(arena, caller, expr->operands[i]);
    if (expr->callee && expr->callee->fills_result) {
        Var *var = var_create(arena, "returned", function_result(expr->callee));
        var->owner = caller;
        VEC_PUSH(arena, &caller->locals, var);
        Expr *read = expr_variable(arena, var, var_type(var));
        copy->operands[copy->count++] = expr_pattern(arena, read->type, PURE, "&$0", &read, 1);
    }
    return copy;
}

static void add_result_variables(Arena *arena, Function *function, const Block *block)
{
    VEC_EACH (Stmt *, item, block) {
        Stmt *statement = *item;
        statement->value = with_result_variables(arena, function, statement->value);
        if (statement->function)
            add_result_variables(arena, statement->function, &statement->function->body);
        add_result_variables(arena, function, &statement->body);
        add_result_variables(arena, function, &statement->orelse);
    }
}

static void find_changes(Changes *changes, const Function *function);

static void find_expr_changes(Changes *changes, const Expr *expr)
{
    const Expr *owner = expr->kind == EXPR_PATTERN && expr->count ? expr->operands[0] : NULL;
    if (owner && expr->own_effects & WRITES && type_is_reference(owner->type) &&
        !(owner->var && owner->var->holds_new))
        map_put_pointer(changes->arena, &changes->changed, container_of(owner->type), changes);
    find_changes(changes, expr->callee);
    for (size_t i = 0; i < expr->count; i++)
        find_expr_changes(changes, expr->operands[i]);
}

static void find_block_changes(Changes *changes, const Block *block)
{
    VEC_EACH (Stmt *, statement, block) {
        find_expr_changes(changes, (*statement)->value);
        find_changes(changes, (*statement)->function);
        find_block_changes(changes, &(*statement)->body);
        find_block_changes(changes, &(*statement)->orelse);
    }
}

static void find_changes(Changes *changes, const Function *function)
{
    if (!function || map_get_pointer(&changes->visited, function))
        return;
    map_put_pointer(changes->arena, &changes->visited, function, changes);
    find_block_changes(changes, &function->body);
}

/* Whether the type is or holds one of a set of Containers. */
static bool reaches(const Type *type, const Map *containers)
{
    type = type_stored(type);
    for (size_t i = 0; i < type_part_count(type); i++)
        if (reaches(type_part(type, i), containers))
            return true;
    return type_is_reference(type) && map_get_pointer(containers, container_of(type));
}

static void add_containers(Arena *arena, Map *containers, const Type *type)
{
    type = type_stored(type);
    if (type_is_reference(type))
        map_put_pointer(arena, containers, container_of(type), containers);
    for (size_t i = 0; i < type_part_count(type); i++)
        add_containers(arena, containers, type_part(type, i));
}

static bool can_use_threads(const Unit *unit, const Map *changed)
{
    VEC_EACH (Var *, var, &unit->globals)
        if (reaches(var_type(*var), changed))
            return false;
    return unit->entries[ENTRY_INIT]->lock == LOCK_FREE &&
           unit->entries[ENTRY_COMPUTE]->lock == LOCK_FREE && !unit->touches_neighbours &&
           unit->value.type->kind != TYPE_OBJECT && unit->message.type->kind != TYPE_OBJECT;
}

static bool has_closures(const Block *block)
{
    VEC_EACH (Stmt *, statement, block)
        if ((*statement)->function || has_closures(&(*statement)->body) ||
            has_closures(&(*statement)->orelse))
            return true;
    return false;
}

/* A closure could keep a message in a variable that it captures. */
static bool can_lend(const Unit *unit, Changes *changes)
{
    const Type *message = unit->message.type;
    bool has_containers = type_holds(message, type_is_container);
    VEC_EACH (Function *, function, &unit->functions)
        if (has_closures(&(*function)->body))
            return false;
    if (!has_containers || (unit->constants && has_closures(&unit->constants->body)))
        return false;
    find_changes(changes, unit->entries[ENTRY_COMBINE]);
    add_containers(changes->arena, &changes->changed, unit->value.type);
    VEC_EACH (Var *, var, &unit->globals)
        add_containers(changes->arena, &changes->changed, var_type(*var));
    return !reaches(message, &changes->changed);
}

void sharing_analyse(Arena *arena, Unit *unit, Model model)
{
    VEC_EACH (Function *, function, &unit->functions)
        free_of_lock(arena, *function);
    VEC_EACH (Function *, function, &unit->functions)
        add_result_variables(arena, *function, &(*function)->body);
    Function *others[] = {unit->preparation, unit->constants};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i])
            add_result_variables(arena, others[i], &others[i]->body);
    if (model != MODEL_PREGEL)
        return;
    Changes changes = {.arena = arena};
    find_changes(&changes, unit->entries[ENTRY_INIT]);
    find_changes(&changes, unit->entries[ENTRY_COMPUTE]);
    unit->uses_threads = can_use_threads(unit, &changes.changed);
    unit->lends_messages = can_lend(unit, &changes);
}
