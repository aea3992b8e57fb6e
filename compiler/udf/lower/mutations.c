/* The module is never run, so `TABLE = {}` followed by `TABLE[1] = 2` would silently give the
 * program an empty table. Code that is not compiled and may change a constant is an error. */
#include "compiler/udf/assigned.h"
#include "compiler/udf/lower/lowering.h"
#include <string.h>

enum {
    MAX_LINKS = 100, /* of aliases, items and attributes that are followed */
    MAX_LOOPS = 3,   /* that are followed from their variables to what they walk */
};

static const AstNode *owner_of(const AstNode *part)
{
    if (part->kind == AST_ATTRIBUTE)
        return part->attribute.value;
    return part->kind == AST_SUBSCRIPT ? part->subscript.value : NULL;
}

static bool is_mutating_method(const AstNode *node)
{
    static const char mutators[] =
        "append appendleft extend extendleft insert pop popleft popitem remove clear sort reverse "
        "rotate add discard update subtract setdefault fill difference_update intersection_update "
        "symmetric_difference_update move_to_end seed register";
    return node->kind == AST_ATTRIBUTE && words_contain(mutators, node->attribute.attr);
}

static bool is_mutating_function(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_PATH &&
           words_contain("heapify heappush heappop insort shuffle setattr", symbol->name);
}

bool place_is_changed(const AstNode *use)
{
    for (; owner_of(use->parent) == use; use = use->parent)
        if (use->parent->context != CONTEXT_LOAD || is_mutating_method(use->parent))
            return true;
    return false;
}

static const AstNode *outermost_function(const AstNode *node)
{
    const AstNode *outermost = node;
    for (; node; node = node->parent)
        if (ast_is_function(node) || node->kind == AST_LAMBDA || ast_is_comprehension(node))
            outermost = node;
    return outermost;
}

bool is_changed_as_list(const Lowering *low, const Variable *variable)
{
    VEC_EACH (const AstNode *, use, &variable->uses) {
        const AstNode *user = (*use)->parent;
        bool is_owner = owner_of(user) == *use;
        if (is_owner ? user->context != CONTEXT_LOAD || is_mutating_method(user)
                     : user->kind == AST_CALL &&
                           is_mutating_function(
                               symbol_of(low->program, outermost_function(user), user->call.func)))
            return true;
    }
    return false;
}

/* Whether what `use` names may be changed there, or by a function of the module that it goes to. */
static bool is_changed_at(const Lowering *low, const AstNode *use)
{
    if (place_is_changed(use))
        return true;
    while (owner_of(use->parent) == use)
        use = use->parent;
    const AstNode *holder = use->parent->kind == AST_KEYWORD ? use->parent->parent : use->parent;
    if (holder->kind != AST_CALL)
        return holder->kind == AST_AUG_ASSIGN && holder->aug_assign.target == use;
    const Symbol *callee = symbol_of(low->program, holder, holder->call.func);
    return callee->kind == SYMBOL_FUNCTION || is_mutating_function(callee);
}

static bool may_change_arguments(const Lowering *low, const AstNode *def)
{
    AST_EACH_CHILD (child, def->function.args) {
        if (child->kind != AST_ARG)
            continue;
        const Variable *parameter = scopes_variable(low->program->scopes, child);
        VEC_EACH (const AstNode *, use, &parameter->uses)
            if (is_changed_at(low, *use))
                return true;
    }
    return false;
}

/* What the loop walks whose variable this is, or NULL. */
static const AstNode *walked_by(const Symbol *symbol)
{
    const AstNode *loop = symbol->kind == SYMBOL_VARYING ? ast_statement_of(symbol->node) : NULL;
    return loop && loop->kind == AST_FOR ? loop->for_loop.iter : NULL;
}

/* The next of the nodes in `walked` that may stand for what it takes its items from. */
static const AstNode *next_source(const AstNode *node, const AstNode *walked)
{
    bool is_range = node->kind == AST_CALL && ast_is_name(node->call.func, "range");
    return is_range ? ast_skip(node, walked) : ast_next(node, walked);
}

/* What `part` is, or belongs to, if the program uses it and it can be changed; else NULL. Any
 * constant can be where `store` names it. With no `loops`, helpers do not count either. */
static const Symbol *changeable(const Lowering *low, const AstNode *part, const AstNode *store,
                                unsigned loops)
{
    for (unsigned links = 0; part && links < MAX_LINKS; links++) {
        const Symbol *symbol = symbol_of(low->program, part, part);
        const AstNode *walked = loops ? walked_by(symbol) : NULL;
        for (const AstNode *node = walked; node; node = next_source(node, walked)) {
            const Symbol *source = changeable(low, node, NULL, loops - 1);
            if (source)
                return source;
        }
        bool is_held = symbol->kind == SYMBOL_CONSTANT || symbol->kind == SYMBOL_CLASS ||
                       (symbol->kind == SYMBOL_FUNCTION && loops);
        const Var *var = is_held ? used_constant(low, symbol) : NULL;
        if (var)
            return part == store || type_holds(var_type(var), type_is_reference) ||
                           var_type(var)->kind == TYPE_OBJECT
                       ? symbol
                       : NULL;
        part = symbol->kind == SYMBOL_CONSTANT ? symbol->node : owner_of(part);
    }
    return NULL;
}

static const Symbol *changed_argument(const Lowering *low, const AstNode *call)
{
    const Symbol *callee = symbol_of(low->program, call->call.func, call->call.func);
    if (callee->kind == SYMBOL_FUNCTION ? !may_change_arguments(low, callee->node)
                                        : !is_mutating_function(callee))
        return NULL;
    const Symbol *changed = NULL;
    AST_EACH (argument, call->call.args)
        changed = changed ? changed : changeable(low, argument, call, 0);
    AST_EACH (keyword, call->call.keywords)
        changed = changed ? changed : changeable(low, keyword->keyword.value, call, 0);
    return changed;
}

/* The constant of the program that this very node may change, or NULL. */
static const Symbol *changed_at(const Lowering *low, const AstNode *node)
{
    if (owner_of(node) && node->context != CONTEXT_LOAD)
        return changeable(low, node, node, MAX_LOOPS);
    if (is_mutating_method(node) && ast_is_function(node->parent)) /* a decorator */
        return changeable(low, node->attribute.value, node, MAX_LOOPS);
    if (node->kind != AST_CALL)
        return NULL;
    const AstNode *callee = node->call.func;
    const Symbol *receiver = is_mutating_method(callee)
                                 ? changeable(low, callee->attribute.value, node, MAX_LOOPS)
                                 : NULL;
    return receiver ? receiver : changed_argument(low, node);
}

/* What the helper that this calls may change, itself or through others. Only those that the program
 * uses count: the rest are checked where they stand. Each is entered once. */
static const Symbol *changed_in_helper(const Lowering *low, const AstNode *call, Map *entered)
{
    const Symbol *callee = symbol_of(low->program, call->call.func, call->call.func);
    const AstNode *def = callee->kind == SYMBOL_FUNCTION ? callee->node : NULL;
    if (!def || !(low->flow[def->index] & FLOW_ANALYSED) || map_get_pointer(entered, def))
        return NULL;
    map_put_pointer(low->program->comp->arena, entered, def, entered);
    const Symbol *changed = NULL;
    for (const AstNode *node = def; node && !changed; node = ast_next(node, def)) {
        changed = changed_at(low, node);
        if (!changed && node->kind == AST_CALL)
            changed = changed_in_helper(low, node, entered);
    }
    return changed;
}

/* A method whose result is dropped is called for an effect, which may or may not matter. */
static void check_dropped(const Lowering *low, const AstNode *call)
{
    const Symbol *symbol = changeable(low, call->call.func->attribute.value, NULL, MAX_LOOPS);
    if (symbol && symbol->kind != SYMBOL_FUNCTION)
        program_report(low->program, UDF_IGNORED_CALL, call, symbol->name);
}

/* Whether this is `random.seed` or its kin, and the program uses that module. */
static bool seeds_program(const Lowering *low, const Symbol *symbol)
{
    if (symbol->kind != SYMBOL_PATH || !str_ends_with(str_from(symbol->path), "random.seed"))
        return false;
    Str module = {symbol->path, strlen(symbol->path) - strlen("seed")};
    bool draws = low->draws && is_draw(symbol);
    MAP_EACH (entry, &low->imports) {
        Str path = str_from(entry->key);
        if (str_is(path, symbol->path))
            return false;
        draws = draws ||
                (path.length > module.length && !memcmp(path.data, module.data, module.length) &&
                 !words_contain("Random RandomState default_rng", path.data + module.length));
    }
    return draws;
}

static void check_call(const Lowering *low, const AstNode *call, Map *entered)
{
    const AstNode *callee = call->call.func;
    if (callee->kind == AST_ATTRIBUTE && !is_mutating_method(callee) &&
        call->parent->kind == AST_EXPR)
        check_dropped(low, call);
    if (seeds_program(low, symbol_of(low->program, callee, callee)))
        program_report(low->program, UDF_UNSEEDED, call);
    /* Only a warning, since what a helper fills is most often its cache. */
    const Symbol *changed = changed_in_helper(low, call, entered);
    if (changed)
        program_report(low->program, UDF_IGNORED_CALL, call, changed->name);
}

void check_constants_unchanged(const Lowering *low)
{
    const AstNode *root =
        low->constants.count || low->imports.count || low->draws ? low->program->tree->root : NULL;
    Map entered = {0};
    for (const AstNode *node = root; node;) {
        if (low->flow[node->index] & FLOW_ANALYSED) {
            node = ast_skip(node, root);
            continue;
        }
        const Symbol *changed = changed_at(low, node);
        if (changed)
            program_report(low->program, UDF_CHANGED_CONSTANT, node, changed->name);
        else if (node->kind == AST_CALL)
            check_call(low, node, &entered);
        node = ast_next(node, root);
    }
}
