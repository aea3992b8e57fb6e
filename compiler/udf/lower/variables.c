/* Locals: their C variables, and the flags that stand in for being unbound. */
#include "compiler/udf/assigned.h"
#include "compiler/udf/emit/expression.h"
#include "compiler/udf/lower/lowering.h"

/* A site is larger than there are roles, so no two keys coincide. */
void *site_get(const Lowering *low, const void *site, SiteRole role)
{
    return map_get_pointer(&low->frame.instance->sites, (const char *)site + role);
}

void site_put(Lowering *low, const void *site, SiteRole role, void *value)
{
    map_put_pointer(low->arena, &low->frame.instance->sites, (const char *)site + role, value);
}

/* Variables outlast a pass, and functions are built anew in each. */
static void enrol(Lowering *low, Var *var, Function *owner)
{
    if (var->pass == low->pass)
        return;
    var->pass = low->pass;
    var->owner = owner;
    var->assignments = 0;
    VEC_PUSH(low->arena, &owner->locals, var);
    if (var->bound)
        enrol(low, var->bound, owner);
}

Var *site_var(Lowering *low, const AstNode *node, SiteRole role, const char *name)
{
    Var *var = site_get(low, node, role);
    if (!var) {
        var = var_create(low->arena, name, NULL);
        site_put(low, node, role, var);
    }
    enrol(low, var, low->frame.function);
    return var;
}

static void add_bound_flag(Lowering *low, Var *var)
{
    var->bound =
        var_create(low->arena, string_format(low->arena, "%s_is_bound", var->name), &type_bool);
    var->bound->read_effects = READS;
    var->read_effects |= UNSTABLE;
}

static bool may_be_unbound(const Lowering *low, const AstVec *names)
{
    VEC_EACH (const AstNode *, name, names)
        if (low->flow[(*name)->index] & FLOW_MAY_BE_UNBOUND)
            return true;
    return false;
}

static unsigned read_effects(const Lowering *low, const Variable *variable)
{
    unsigned effects = variable->definitions.count == 1 ? PURE : UNSTABLE;
    VEC_EACH (const AstNode *, definition, &variable->definitions) {
        bool is_walrus = (*definition)->parent->kind == AST_NAMED_EXPR;
        bool is_nonlocal = (*definition)->kind != AST_ARG &&
                           scope_around(low->program->scopes, *definition) != variable->scope;
        if (is_walrus || is_nonlocal)
            effects |= READS | UNSTABLE;
    }
    VEC_EACH (const AstNode *, use, &variable->uses) {
        const AstNode *parent = (*use)->parent;
        if (is_lookup_result(low, *use))
            effects |= READS | UNSTABLE;
        /* GraphScope's programs append to text where it is. */
        if (parent->kind == AST_ATTRIBUTE && string_equal(parent->attribute.attr, "append"))
            effects |= UNSTABLE;
    }
    return effects;
}

static Function *owner_of(const Lowering *low, const Variable *variable)
{
    Function *owner = low->frame.function;
    while (owner->parent && !node_is_within(variable->scope->node, owner->node))
        owner = owner->parent;
    return owner;
}

Var *local_var(Lowering *low, const AstNode *node)
{
    const Variable *variable = scopes_variable(low->program->scopes, node);
    Map *vars = &low->frame.instance->vars;
    const AstNode *version = low->versions[node->index];
    const void *key = version ? (const void *)version : variable;
    Var *var = map_get_pointer(vars, key);
    if (!var && version) {
        var = var_create(low->arena, variable->name, NULL);
        var->site = version;
        var->read_effects = UNSTABLE;
    } else if (!var) {
        var = var_create(low->arena, variable->name, NULL);
        var->site = variable->definitions.count ? variable->definitions.items[0] : node;
        var->read_effects = read_effects(low, variable);
        if (may_be_unbound(low, &variable->uses) || may_be_unbound(low, &variable->definitions))
            add_bound_flag(low, var);
    }
    if (!var->variable) {
        var->variable = variable;
        map_put_pointer(low->arena, vars, key, var);
    }
    if (var->pass != low->pass)
        enrol(low, var, owner_of(low, variable));
    return var;
}

Var *find_local(Lowering *low, const AstNode *name)
{
    if (name->kind != AST_NAME)
        return NULL;
    const Variable *variable = scopes_variable(low->program->scopes, name);
    bool is_local = map_get_pointer(&low->frame.instance->vars, variable) ||
                    symbol_of(low->program, low->frame.root, name)->kind == SYMBOL_VALUE;
    return is_local ? local_var(low, name) : NULL;
}

static bool can_repeat(const AstNode *node, const AstNode *function)
{
    for (const AstNode *outer = node->parent; outer && outer != function; outer = outer->parent) {
        const AstNode *evaluated_once = outer->kind == AST_FOR ? outer->for_loop.iter : NULL;
        if (ast_is_comprehension(outer))
            evaluated_once = outer->comp.generators.items[0]->generator.iter;
        if (evaluated_once ? !node_is_within(node, evaluated_once) : outer->kind == AST_WHILE)
            return true;
    }
    return false;
}

/* A comprehension is lowered in place, so all its runs share the variables that Python would
 * create afresh. Only a function that is kept could tell. */
static void check_capture(Lowering *low, const AstNode *name, const Var *var, const Scope *home)
{
    const Function *closure = low->frame.function;
    if (var->owner == closure || home->node == var->owner->node || home->kind == SCOPE_MODULE)
        return;
    while (closure->parent != var->owner)
        closure = closure->parent;
    AstKind holder = closure->node->parent->kind;
    if (holder != AST_CALL && holder != AST_KEYWORD && can_repeat(home->node, var->owner->node))
        unsupported(low, name,
                    "keeping a function that reads a variable of a repeated comprehension",
                    "pass the value as a default, as in lambda x=x: ...");
}

Expr *read_local(Lowering *low, const AstNode *name, Var *var)
{
    const Scope *home = scopes_variable(low->program->scopes, name)->scope;
    check_capture(low, name, var, home);
    if (var->bound && (var->is_declared || low->flow[name->index] & FLOW_MAY_BE_UNBOUND)) {
        bool is_free = !var->is_declared && scope_around(low->program->scopes, name) != home;
        Block *outer = enter_if(low, make_not(low, make_read(low, var->bound)));
        Buffer pattern = {.arena = low->arena};
        buffer_puts(&pattern, is_free ? "py_unbound_free(" : "py_unbound(");
        print_bytes(&pattern, str_from(var->name));
        buffer_putc(&pattern, ')');
        emit_pattern(low, RAISES, buffer_text(&pattern).data);
        enter_block(low, outer);
    }
    return make_read(low, var);
}

void claim_var(Lowering *low, Var *var)
{
    Function *function = low->frame.function;
    if (var->owner != function)
        VEC_PUSH(low->arena, &function->nonlocals, var);
    if (var->owner && var->owner != function && var->site && low->frame.instance->initialises)
        low->shared_variable = var;
}

static void set_bound(Lowering *low, Var *var, bool is_bound)
{
    if (!var->bound)
        return;
    claim_var(low, var->bound);
    emit(low, STMT_ASSIGN, var->bound, make_bool(low, is_bound));
}

void assign_var(Lowering *low, Var *var, Expr *value)
{
    slot_accept(&low->inference, &var->slot, value->type);
    claim_var(low, var);
    emit(low, STMT_ASSIGN, var, convert(low, value, var_type(var)));
    set_bound(low, var, true);
    var->is_hot = var->is_hot || low->frame.repeats;
}

Expr *as_variable_wants(Lowering *low, const AstNode *node, Expr *value)
{
    bool wants_list =
        is_view(value) && is_changed_as_list(low, scopes_variable(low->program->scopes, node));
    return wants_list ? list_of(low, value) : value;
}

bool is_skipped(const Lowering *low, const AstNode *target)
{
    if (target->kind != AST_NAME)
        return false;
    const Variable *variable = scopes_variable(low->program->scopes, target);
    VEC_EACH (const AstNode *, definition, &variable->definitions) {
        AstKind holder = (*definition)->parent->kind;
        if ((holder != AST_TUPLE && holder != AST_STARRED) ||
            (*definition)->context != CONTEXT_STORE)
            return false;
    }
    return !variable->uses.count;
}

void assign_local(Lowering *low, const AstNode *node, Expr *value)
{
    const Variable *variable = scopes_variable(low->program->scopes, node);
    if (!node_is_within(variable->scope->node, low->frame.root)) {
        unsupported(low, node, "assigning to a variable from outside the function",
                    "keep state in vertex values or aggregators");
        return;
    }
    if (is_skipped(low, node)) {
        discard(low, value);
        return;
    }
    Var *var = local_var(low, node);
    value = as_variable_wants(low, node, value);
    bool is_only_value = var->read_effects == PURE && ast_is_statement(node->parent) &&
                         node->parent->kind != AST_FOR;
    const Constant *constant = is_only_value ? value->constant : NULL;
    if (var->constant && !constant)
        low->inference.changed = true;
    assign_var(low, var, value);
    var->constant = var_type(var)->kind == value->type->kind ? constant : NULL;
}

void unbind_var(Lowering *low, Var *var)
{
    set_bound(low, var, false);
}

void declare_vertex(Lowering *low, const AstNode *name)
{
    Var *var = local_var(low, name);
    if (!var->is_declared && !var->bound) {
        add_bound_flag(low, var);
        enrol(low, var->bound, var->owner);
    }
    low->inference.changed = low->inference.changed || !var->is_declared;
    var->is_declared = true;
    slot_accept(&low->inference, &var->slot, &type_vertex);
}
