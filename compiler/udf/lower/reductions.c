/* The built-in functions that consume an iterable. Each becomes a loop where it stands, so that a
 * generator expression over messages or edges costs no object. */
#include "compiler/udf/lower/lowering.h"
#include <string.h>

typedef Expr *Reduction(Lowering *low, const AstNode *call);

static bool has_only_keywords(const AstNode *call, const char *names)
{
    AST_EACH (keyword, call->call.keywords)
        if (!words_contain(names, keyword->keyword.name))
            return false;
    return true;
}

static bool takes(const AstNode *call, size_t least, size_t most, const char *keywords)
{
    return call->call.args.count >= least && call->call.args.count <= most &&
           has_only_keywords(call, keywords);
}

static Expr *reduce_sum(Lowering *low, const AstNode *call)
{
    const AstList *args = &call->call.args;
    if (!takes(call, 1, 2, args->count == 1 ? "start" : ""))
        return NULL;
    Iterable *iterable = lower_consumed(low, args->items[0]);
    const AstNode *given = args->count == 2 ? args->items[1] : ast_keyword_value(call, "start");
    Expr *start = given ? lower_expr(low, given) : make_int(low, 0);
    if (start->type->kind == TYPE_TEXT)
        return wrong_type(low, start, "the start of a sum", "a number");
    if (type_is_numeric(start->type))
        iterable_allow_fold(low, iterable, FOLD_SUM);
    Var *total = site_var(low, call, SITE_RESULT, "total");
    assign_var(low, total, start);
    Loop loop;
    Expr *item = loop_open(low, &loop, iterable);
    assign_var(low, total, apply_binary(low, OP_ADD, make_read(low, total), item));
    loop_close(low, &loop, NULL);
    return make_read(low, total);
}

static Expr *search_for(Lowering *low, const AstNode *call, bool wanted)
{
    if (!takes(call, 1, 1, ""))
        return NULL;
    Search search = search_open(low, lower_consumed(low, call->call.args.items[0]));
    Expr *truth = to_tested(low, search.item);
    Expr *found = search_close(low, &search, wanted ? truth : make_not(low, truth));
    return wanted ? found : make_not(low, found);
}

/* next(iter(items)), or next of a generator expression. */
static Expr *reduce_next(Lowering *low, const AstNode *call)
{
    const AstNode *source = takes(call, 1, 2, "") ? call->call.args.items[0] : NULL;
    if (source && source->kind == AST_CALL && takes(source, 1, 1, "") && !has_unpacking(source) &&
        symbol_is_path(symbol_of(low->program, low->frame.root, source->call.func),
                       "builtins.iter"))
        source = source->call.args.items[0];
    else if (!source || source->kind != AST_GENERATOR_EXP)
        return NULL;
    Iterable *iterable = lower_consumed(low, source);
    Var *first = site_var(low, call, SITE_RESULT, "first");
    bool has_default = call->call.args.count == 2;
    if (has_default)
        assign_var(low, first, lower_expr(low, call->call.args.items[1]));
    Search search = search_open(low, iterable);
    assign_var(low, first, search.item);
    Expr *found = search_close(low, &search, NULL);
    if (!has_default) {
        Block *outer = enter_if(low, make_not(low, found));
        emit_pattern(low, RAISES, "py_stop_iteration()");
        enter_block(low, outer);
    }
    return make_read(low, first);
}

static Expr *reduce_any(Lowering *low, const AstNode *call)
{
    return search_for(low, call, true);
}

static Expr *reduce_all(Lowering *low, const AstNode *call)
{
    return search_for(low, call, false);
}

/* What min or max compares. */
typedef struct {
    const AstNode *lambda; /* is lowered in place */
    const AstNode *parameter;
    Callee callee;
    bool reads_own_dict; /* max(counts, key=counts.get), which never gives None */
    bool is_given;
} Key;

static const AstNode *only_parameter(const Lowering *low, const AstNode *node)
{
    if (node->kind != AST_LAMBDA || scope_opened_by(low->program->scopes, node)->is_generator)
        return NULL;
    const AstNode *args = node->lambda.args;
    bool is_simple = args->arguments.args.count == 1 && !args->first_child->next_sibling;
    return is_simple ? args->first_child : NULL;
}

static Key lower_key(Lowering *low, const AstNode *node, const AstNode *iterable)
{
    if (ast_is_constant(node, CONSTANT_NONE))
        return (Key){0};
    const AstNode *parameter = only_parameter(low, node);
    if (parameter)
        return (Key){.lambda = node, .parameter = parameter, .is_given = true};
    Key key = {.callee = lower_callee(low, node), .is_given = true};
    if (key.callee.value)
        key.callee.value = hold(low, key.callee.value, "key");
    key.reads_own_dict = string_equal(key.callee.method, "get") &&
                         key.callee.value->type->kind == TYPE_DICT && iterable->kind == AST_NAME &&
                         ast_equal(node->attribute.value, iterable);
    return key;
}

static Expr *apply_key(Lowering *low, const Key *key, Expr *item)
{
    if (key->reads_own_dict)
        return load_item(low, key->callee.value, item);
    if (key->lambda) {
        assign_local(low, key->parameter, item);
        return lower_expr(low, key->lambda->lambda.body);
    }
    Arguments args = plain_arguments(low, &item, 1);
    return apply_call(low, &key->callee, &args);
}

static bool has_order(const Expr *keys)
{
    const Type *key =
        keys->type->kind == TYPE_LIST ? container_of(keys->type)->item.type : &type_object;
    return !key || type_has_order(key);
}

/* A list that is sorted with keys which only Python can compare is an object from the next pass on.
 */
static void sort_by_key(Lowering *low, Expr *list, const AstNode *call, const Key *key,
                        Expr *reverse)
{
    Expr *keys = new_container(low, call, SITE_KEY, TYPE_LIST, DICT_PLAIN);
    Iterable *items = iterable_of_value(low, list);
    container_reserve(low, keys, items);
    Loop loop;
    Expr *item = hold(low, loop_open(low, &loop, items), "item");
    container_insert(low, keys, TYPE_LIST, apply_key(low, key, item));
    loop_close(low, &loop, NULL);
    if (list->type->kind == TYPE_LIST && has_order(keys))
        emit_sort(low, list, keys, reverse);
    else
        box(low, list);
}

/* Lowers the keywords of sort() or sorted(). `items` is what is sorted. */
static Key lower_sort_keywords(Lowering *low, const AstNode *call, const AstNode *items,
                               Expr **reverse)
{
    Key key = {0};
    AST_EACH (keyword, call->call.keywords) {
        if (string_equal(keyword->keyword.name, "key"))
            key = lower_key(low, keyword->keyword.value, items);
        else
            *reverse = hold(low, lower_test(low, keyword->keyword.value), "reverse");
    }
    return key;
}

static bool sorts_by_key(const AstNode *call)
{
    const AstNode *key = ast_keyword_value(call, "key");
    return key && !ast_is_constant(key, CONSTANT_NONE) && has_only_keywords(call, "key reverse");
}

Expr *lower_sort_by_key(Lowering *low, Expr *list, const AstNode *call)
{
    if (list->type->kind != TYPE_LIST || !sorts_by_key(call))
        return NULL;
    list = hold(low, list, "items");
    Expr *reverse = NULL;
    Key key = lower_sort_keywords(low, call, call, &reverse);
    sort_by_key(low, list, call, &key, reverse);
    return list;
}

/* min(a, b)  ->  b if b < a else a */
static Expr *extreme_of_arguments(Lowering *low, const AstNode *call, AstOperator better)
{
    Operands operands = {0};
    AST_EACH (argument, call->call.args)
        operands_add(low, &operands, pin(low, lower_expr(low, argument)));
    Expr **values = operands_finish(low, &operands);
    Expr *best = values[0];
    for (size_t i = 1; i < operands.values.count; i++) {
        best = pin(low, best);
        Expr *wins = to_truth(low, apply_comparison(low, better, values[i], best));
        best = choose_values(low, wins, values[i], best);
    }
    return best;
}

static Iterable *candidates(Lowering *low, const AstNode *call)
{
    if (call->call.args.count == 1)
        return lower_consumed(low, call->call.args.items[0]);
    Expr *list = new_container(low, call, SITE_CONTAINER, TYPE_LIST, DICT_PLAIN);
    AST_EACH (argument, call->call.args)
        container_insert(low, list, TYPE_LIST, lower_expr(low, argument));
    return iterable_of_value(low, list);
}

/* Leaves the best item in `best`, and returns whether there was any. */
static Expr *find_extreme(Lowering *low, const AstNode *call, const Iterable *iterable,
                          const Key *key, AstOperator better, Var *best)
{
    Var *found = temporary(low, "found", &type_bool);
    Var *best_rank = key->is_given ? site_var(low, call, SITE_KEY, "best_key") : best;
    emit(low, STMT_ASSIGN, found, make_bool(low, false));
    Loop loop;
    Expr *item = hold(low, loop_open(low, &loop, iterable), "item");
    Expr *rank = key->is_given ? pin(low, apply_key(low, key, item)) : item;
    slot_accept(&low->inference, &best_rank->slot, rank->type);
    Branch wins = {0};
    Block *body = enter_block(low, &wins.steps);
    wins.value = to_truth(low, apply_comparison(low, better, rank, make_read(low, best_rank)));
    enter_block(low, body);
    enter_if(low, short_circuit(low, OP_OR, make_not(low, make_read(low, found)), &wins));
    assign_var(low, best, item);
    if (key->is_given)
        assign_var(low, best_rank, rank);
    emit(low, STMT_ASSIGN, found, make_bool(low, true));
    loop_close(low, &loop, NULL);
    return make_read(low, found);
}

static Expr *reduce_extreme(Lowering *low, const AstNode *call, AstOperator better)
{
    if (!takes(call, 1, SIZE_MAX, call->call.args.count == 1 ? "key default" : "key"))
        return NULL;
    if (call->call.args.count > 1 && !call->call.keywords.count)
        return extreme_of_arguments(low, call, better);
    Iterable *iterable = candidates(low, call);
    Key key = {0};
    Expr *fallback = NULL;
    AST_EACH (keyword, call->call.keywords) {
        if (string_equal(keyword->keyword.name, "key"))
            key = lower_key(low, keyword->keyword.value, call->call.args.items[0]);
        else
            fallback = hold(low, lower_expr(low, keyword->keyword.value), "fallback");
    }
    if (!key.is_given)
        iterable_allow_fold(low, iterable, better == OP_LT ? FOLD_MIN : FOLD_MAX);
    Var *best = site_var(low, call, SITE_RESULT, better == OP_LT ? "least" : "greatest");
    Expr *found = find_extreme(low, call, iterable, &key, better, best);
    if (fallback)
        return choose_values(low, found, make_read(low, best), fallback);
    Block *outer = enter_if(low, make_not(low, found));
    emit_pattern(low, RAISES,
                 better == OP_LT ? "py_no_extreme(b\"min\")" : "py_no_extreme(b\"max\")");
    enter_block(low, outer);
    return make_read(low, best);
}

static Expr *reduce_min(Lowering *low, const AstNode *call)
{
    return reduce_extreme(low, call, OP_LT);
}

static Expr *reduce_max(Lowering *low, const AstNode *call)
{
    return reduce_extreme(low, call, OP_GT);
}

static Iterable *optional_iterable(Lowering *low, const AstNode *call)
{
    return call->call.args.count ? lower_consumed(low, call->call.args.items[0]) : NULL;
}

static Expr *reduce_list(Lowering *low, const AstNode *call)
{
    return takes(call, 0, 1, "")
               ? collect(low, call, SITE_CONTAINER, TYPE_LIST, optional_iterable(low, call))
               : NULL;
}

static Expr *reduce_set(Lowering *low, const AstNode *call)
{
    return takes(call, 0, 1, "")
               ? collect(low, call, SITE_CONTAINER, TYPE_SET, optional_iterable(low, call))
               : NULL;
}

static Expr *reduce_deque(Lowering *low, const AstNode *call)
{
    return takes(call, 0, 1, "")
               ? collect(low, call, SITE_CONTAINER, TYPE_DEQUE, optional_iterable(low, call))
               : NULL;
}

static Expr *reduce_dict(Lowering *low, const AstNode *call)
{
    if (!takes(call, 0, 1, ""))
        return NULL;
    Iterable *iterable = optional_iterable(low, call);
    if (iterable && iterable_may_be_mapping(iterable)) {
        Expr *value = iterable_value(iterable);
        if (value->type->kind == TYPE_DICT)
            return copy_of_dict(low, value, DICT_PLAIN);
        Arguments args = plain_arguments(low, &value, 1);
        return call_object(low, builtin_value(low, "dict"), NULL, &args, box_copy);
    }
    Expr *dict = new_container(low, call, SITE_CONTAINER, TYPE_DICT, DICT_PLAIN);
    if (iterable)
        dict_store_pairs(low, dict, iterable);
    return dict;
}

static Expr *reduce_sorted(Lowering *low, const AstNode *call)
{
    if (!takes(call, 1, 1, "key reverse"))
        return NULL;
    Iterable *iterable = optional_iterable(low, call);
    const Type *known = site_get(low, call, SITE_CONTAINER);
    if (sorts_by_key(call) && (!known || type_stored(known)->kind == TYPE_LIST)) {
        Expr *reverse = NULL;
        Key key = lower_sort_keywords(low, call, call->call.args.items[0], &reverse);
        Expr *sorted = collect(low, call, SITE_CONTAINER, TYPE_LIST, iterable);
        sort_by_key(low, sorted, call, &key, reverse);
        return sorted;
    }
    const AstList *keywords = &call->call.keywords;
    Arguments args = {.node = call,
                      .nodes = (const AstNode *const *)keywords->items,
                      .values = ARENA_ARRAY(low->arena, Expr *, keywords->count + 1)};
    AST_EACH (keyword, *keywords)
        args.values[args.count++] = hold(low, lower_expr(low, keyword->keyword.value), "tmp");
    Expr *list = collect(low, call, SITE_CONTAINER, TYPE_LIST, iterable);
    discard(low, call_method(low, list, "sort", &args));
    return list;
}

static Expr *reduce_counter(Lowering *low, const AstNode *call)
{
    if (!takes(call, 0, 1, ""))
        return NULL;
    Iterable *iterable = optional_iterable(low, call);
    if (iterable && iterable_may_be_mapping(iterable)) {
        Arguments args = plain_arguments(low, (Expr *[]){iterable_object(low, iterable)}, 1);
        return call_object(low, read_import(low, "collections", "collections.Counter"), NULL, &args,
                           box);
    }
    Expr *counts = new_container(low, call, SITE_CONTAINER, TYPE_DICT, DICT_COUNTER);
    if (iterable)
        count_items(low, counts, iterable);
    return counts;
}

static Expr *reduce_defaultdict(Lowering *low, const AstNode *call)
{
    if (!takes(call, 1, 1, ""))
        return NULL;
    const Symbol *factory = symbol_of(low->program, low->frame.root, call->call.args.items[0]);
    static const char *const paths[] = {
        [DICT_DEFAULT_INT] = "builtins.int",
        [DICT_DEFAULT_FLOAT] = "builtins.float",
        [DICT_DEFAULT_LIST] = "builtins.list",
        [DICT_DEFAULT_SET] = "builtins.set",
    };
    for (DictFlavour flavour = DICT_DEFAULT_INT; flavour <= DICT_DEFAULT_SET; flavour++)
        if (symbol_is_path(factory, paths[flavour]))
            return new_container(low, call, SITE_CONTAINER, TYPE_DICT, flavour);
    return NULL;
}

static const struct {
    const char *path;
    Reduction *lower;
} reductions[] = {
    {"builtins.sum", reduce_sum},
    {"builtins.min", reduce_min},
    {"builtins.max", reduce_max},
    {"builtins.any", reduce_any},
    {"builtins.all", reduce_all},
    {"builtins.next", reduce_next},
    {"collections.deque", reduce_deque},
    {"builtins.list", reduce_list},
    {"builtins.set", reduce_set},
    {"builtins.dict", reduce_dict},
    {"builtins.sorted", reduce_sorted},
    {"collections.Counter", reduce_counter},
    {"collections.defaultdict", reduce_defaultdict},
};

Expr *lower_reduction(Lowering *low, const char *path, const AstNode *call)
{
    for (size_t i = 0; i < COUNT_OF(reductions); i++)
        if (strcmp(reductions[i].path, path) == 0)
            return reductions[i].lower(low, call);
    return NULL;
}
