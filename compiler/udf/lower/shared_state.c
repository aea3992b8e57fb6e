/* Constants and parameters, which all vertices share and each fragment has its own copy of. A
 * program that changes one would give another answer on several fragments, so there it fails,
 * unless what it changes is only a cache. An unboxed container knows when it is changed; a Python
 * object is compared at the end with what it was at the start. */
#include "compiler/udf/emit/expression.h"
#include "compiler/udf/lower/lowering.h"

/* The uses of one dict. */
typedef struct {
    const Lowering *low;
    AstVec uses;
} Table;

static const Variable *variable_of(const Table *table, const AstNode *node)
{
    return node->kind == AST_NAME ? scopes_variable(table->low->program->scopes, node) : NULL;
}

static bool is_use(const Table *table, const AstNode *node)
{
    VEC_EACH (const AstNode *, use, &table->uses)
        if (*use == node)
            return true;
    return false;
}

static bool is_entry(const Table *table, const AstNode *node, const AstNode *key)
{
    return node && node->kind == AST_SUBSCRIPT && is_use(table, node->subscript.value) &&
           ast_equal(node->subscript.slice, key);
}

/* In `key` or `(key, other)`. */
static bool key_holds(const AstNode *key, const AstNode *node)
{
    if (key->kind == AST_TUPLE)
        AST_EACH (item, key->sequence.items)
            if (key_holds(item, node))
                return true;
    return ast_equal(key, node);
}

static bool is_defined_within(const Variable *variable, const AstNode *region)
{
    VEC_EACH (const AstNode *, definition, &variable->definitions)
        if (!node_is_within(*definition, region) ||
            ((*definition)->kind == AST_ARG && (*definition)->parent->parent == region))
            return false;
    return true;
}

/* Whether it draws a random number, or asks the engine for what changes during a query. */
static bool varies(const Program *program, const AstNode *node)
{
    static const char varying[] = "superstep get_aggregated_value aggregate send set_value value "
                                  "vote_to_halt get_node_value set_node_value is_updated fid";
    return (node->kind == AST_ATTRIBUTE && words_contain(varying, node->attribute.attr)) ||
           (program->symbols[node->index] && is_draw(program->symbols[node->index]));
}

/* Whether the region computes only from the key and from what is fixed for the query. */
static bool depends_on_key_alone(const Table *table, const AstNode *region, const AstNode *key)
{
    for (const AstNode *node = region; node;) {
        const Variable *variable = variable_of(table, node);
        bool is_local = variable && variable->scope->kind != SCOPE_MODULE &&
                        variable->scope->kind != SCOPE_CLASS && !is_use(table, node);
        bool reads_settings = node->parent->kind == AST_ATTRIBUTE &&
                              words_contain("params get_config", node->parent->attribute.attr);
        if (key_holds(key, node)) {
            node = ast_skip(node, region);
            continue;
        }
        if ((is_local && !reads_settings && !is_defined_within(variable, region)) ||
            varies(table->low->program, node))
            return false;
        node = ast_next(node, region);
    }
    return true;
}

/* The key in the statement `if KEY in TABLE:`, or with another operator; else NULL. */
static const AstNode *tested_key(const Table *table, const AstNode *statement, AstOperator op)
{
    const AstNode *test = statement->kind == AST_IF ? statement->branch.test : NULL;
    bool matches = test && test->kind == AST_COMPARE && test->compare.ops.count == 1 &&
                   test->compare.ops.items[0] == op && !statement->branch.orelse.count &&
                   is_use(table, test->compare.comparators.items[0]);
    return matches ? test->compare.left : NULL;
}

/*     if key not in TABLE:
 *         TABLE[key] = compute(key)
 * No variable may tell later code that this ran. */
static bool fills_if_missing(const Table *table, const AstNode *branch)
{
    const AstNode *key = tested_key(table, branch, OP_NOT_IN);
    for (const AstNode *node = branch; key && node; node = ast_next(node, branch)) {
        const Variable *variable = node->context == CONTEXT_STORE ? variable_of(table, node) : NULL;
        if (node->kind == AST_RETURN || node->kind == AST_BREAK || node->kind == AST_CONTINUE ||
            (variable && !is_defined_within(variable, branch)) ||
            (node->kind == AST_SUBSCRIPT && node->context == CONTEXT_STORE &&
             is_use(table, node->subscript.value) && !is_entry(table, node, key)))
            return false;
    }
    return key && depends_on_key_alone(table, branch, key);
}

/* TABLE[key] = result; return result */
static bool is_stored_and_returned(const Table *table, const AstNode *target, const AstNode *key)
{
    const AstNode *store = target->parent;
    const AstNode *next = store->next_sibling;
    if (store->kind != AST_ASSIGN || !is_entry(table, target, key) || !next ||
        next->kind != AST_RETURN || !next->wrapper.value)
        return false;
    AST_EACH_CHILD (part, store)
        if (part->kind != AST_CALL && ast_equal(part, next->wrapper.value))
            return true;
    return false;
}

/*     def compute(key):
 *         if key in TABLE:
 *             return TABLE[key]
 *         ... */
static bool remembers_results(const Table *table, const AstNode *def)
{
    const AstNode *key = NULL;
    AST_EACH (statement, def->function.body) {
        const AstNode *tested = tested_key(table, statement, OP_IN);
        const AstNode *first = tested ? statement->branch.body.items[0] : NULL;
        if (first && first->kind == AST_RETURN && is_entry(table, first->wrapper.value, tested))
            key = tested;
    }
    VEC_EACH (const AstNode *, use, &table->uses)
        if (key && node_is_within(*use, def) && (*use)->parent->context == CONTEXT_STORE &&
            !is_stored_and_returned(table, (*use)->parent, key))
            return false;
    return key && depends_on_key_alone(table, def, key);
}

static bool is_cache_use(const Table *table, const AstNode *use)
{
    const AstNode *entry = use->parent;
    bool is_item = entry->kind == AST_SUBSCRIPT && entry->subscript.value == use;
    if (is_item && entry->context == CONTEXT_LOAD)
        return !place_is_changed(entry);
    if (is_item ? entry->parent->kind != AST_ASSIGN : entry->kind != AST_COMPARE)
        return false;
    for (const AstNode *outer = entry->parent; outer; outer = outer->parent) {
        if (outer->kind == AST_FUNCTION_DEF)
            return remembers_results(table, outer) &&
                   (is_item || tested_key(table, entry->parent, OP_IN));
        if (fills_if_missing(table, outer))
            return is_item || outer == entry->parent;
    }
    return false;
}

/* The names and attributes that stand for the constant whose value is `site`. */
static AstVec uses_of(const Lowering *low, const AstNode *site)
{
    const Program *program = low->program;
    if (site->parent->kind == AST_ARGUMENTS)
        AST_EACH_CHILD (parameter, site->parent)
            if (parameter->kind == AST_ARG && ast_default_of(parameter) == site)
                return scopes_variable(program->scopes, parameter)->uses;
    AstVec uses = {0};
    const AstNode *root = program->tree->root;
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        const Symbol *symbol = program->symbols[node->index];
        if (symbol && symbol->kind == SYMBOL_CONSTANT && symbol->node == site &&
            ast_ancestor(node, AST_FUNCTION_DEF))
            VEC_PUSH(low->arena, &uses, node);
    }
    return uses;
}

/* Whether the program can never tell what earlier vertices have put in the dict. */
static bool is_cache(const Lowering *low, const Var *var)
{
    const Type *type = var_type(var);
    if (type->kind != TYPE_DICT && type->kind != TYPE_OBJECT)
        return false;
    Table table = {low, uses_of(low, var->site)};
    /* Reading a defaultdict fills it too. */
    DictFlavour flavour = type->kind == TYPE_DICT ? container_of(type)->flavour : DICT_PLAIN;
    bool is_filled = flavour == DICT_DEFAULT_INT || flavour == DICT_DEFAULT_FLOAT;
    VEC_EACH (const AstNode *, use, &table.uses) {
        if (!is_cache_use(&table, *use))
            return false;
        is_filled = is_filled || (*use)->parent->context == CONTEXT_STORE;
    }
    return is_filled && table.uses.count;
}

static bool is_memoised(const AstNode *def)
{
    AST_EACH (decorator, def->function.decorators) {
        const AstNode *callee = decorator->kind == AST_CALL ? decorator->call.func : decorator;
        Name name = callee->kind == AST_ATTRIBUTE ? callee->attribute.attr
                    : callee->kind == AST_NAME    ? callee->name.id
                                                  : "";
        if (words_contain("cache lru_cache", name))
            return true;
    }
    return false;
}

static bool result_is_changed(const Lowering *low, const AstNode *call)
{
    const AstNode *target = call->parent->kind == AST_ASSIGN ? call->parent->first_child : NULL;
    const Variable *variable = target ? variable_of(&(Table){low}, target) : NULL;
    return place_is_changed(call) || (variable && is_changed_as_list(low, variable));
}

/* Whether a vertex can tell that another has called a function under `functools.cache` first. */
static bool memo_is_state(const Lowering *low, const AstNode *def)
{
    const Program *program = low->program;
    const AstNode *root = program->tree->root;
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        const Symbol *symbol = program->symbols[node->index];
        bool is_callee =
            node->parent && node->parent->kind == AST_CALL && node->parent->call.func == node;
        if (node_is_within(node, def) ? varies(program, node)
                                      : symbol && symbol->node == def && is_callee &&
                                            result_is_changed(low, node->parent))
            return true;
    }
    return false;
}

static Expr *name_bytes(Lowering *low, const char *name)
{
    Buffer literal = {.arena = low->arena};
    print_bytes(&literal, str_from(name));
    return make_pattern(low, &type_int, PURE, buffer_text(&literal).data);
}

static void watch_object(Lowering *low, Var *var, Block *closing)
{
    Expr *key = box(low, make_int(low, var->site->index));
    emit_pattern(low, ANY_EFFECT, "py_watch($0, $1)", make_read(low, var), key);
    Block *constants = enter_block(low, closing);
    emit_pattern(low, ANY_EFFECT, "py_require_unchanged($0, $1, $2)", make_read(low, var), key,
                 name_bytes(low, var->name));
    enter_block(low, constants);
}

void guard_shared_state(Lowering *low)
{
    Function *closing = ARENA_NEW(low->arena, Function);
    closing->name = "check_constants";
    Function *constants = &low->module.function;
    low->frame = (Frame){&low->module, constants, .block = &constants->body};
    VEC_EACH (Var *, item, &low->unit->globals) {
        Var *var = *item;
        if (var->site && var->site->kind == AST_FUNCTION_DEF && is_memoised(var->site) &&
            memo_is_state(low, var->site))
            low->shared_variable = var;
        if (!var->site || var->site->kind == AST_CLASS_DEF || ast_is_function(var->site) ||
            is_cache(low, var))
            continue;
        low->frame.line = var->site->line;
        if (var_type(var)->kind == TYPE_OBJECT)
            watch_object(low, var, &closing->body);
        else if (type_holds(var_type(var), type_is_reference))
            emit_pattern(low, RAISES, "graft.keep_constant(&$0)", make_read(low, var));
    }
    if (low->shared_variable) {
        low->frame.line = low->shared_variable->site->line;
        emit_pattern(low, RAISES, "py_refuse_shared($0)",
                     name_bytes(low, low->shared_variable->name));
    }
    low->unit->closing = closing->body.count ? closing : NULL;
}
