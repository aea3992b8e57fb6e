/* Iteration. Ranges, handles and unboxed containers, also under enumerate, zip and reversed, are
 * walked by position; anything else by Python's protocol. */
#include "compiler/udf/lower/lowering.h"
#include <string.h>

typedef enum {
    ITERABLE_OBJECT,    /* value */
    ITERABLE_RANGE,     /* start, stop, step, size */
    ITERABLE_SEQUENCE,  /* value */
    ITERABLE_DICT,      /* value, view, size, stamp; also a set or a deque */
    ITERABLE_ENUMERATE, /* parts, start */
    ITERABLE_ZIP,       /* parts */
    ITERABLE_REVERSED,  /* parts, size */
    ITERABLE_GENERATOR, /* node; parts: its first iterable */
} IterableKind;

struct Iterable {
    IterableKind kind;
    Expr *value;
    Expr *start, *stop, *step; /* the first and the last may be NULL */
    Expr *size, *stamp;        /* when it was evaluated */
    const char *view;          /* "keys", "values" or "items"; NULL for the dict itself */
    VEC(Iterable *) parts;
    const AstNode *node;
    Fold fold;
    bool only_grows; /* a list, of which only the present items are wanted */
};

static Iterable *iterable_create(Lowering *low, IterableKind kind, Expr *value)
{
    Iterable *iterable = ARENA_NEW(low->arena, Iterable);
    iterable->kind = kind;
    iterable->value = value;
    return iterable;
}

static Iterable *dict_iterable(Lowering *low, Expr *dict, const char *view)
{
    Iterable *iterable = iterable_create(low, ITERABLE_DICT, hold(low, dict, "items"));
    iterable->view = view;
    iterable->size = hold(low, make_length(low, iterable->value), "size");
    iterable->stamp =
        hold(low, make_pattern(low, &type_int, READS, "$0.stamp()", iterable->value), "stamp");
    return iterable;
}

static Expr *list_of_tuple(Lowering *low, Expr *tuple)
{
    tuple = pin(low, tuple);
    const AstNode *site = tuple->node ? tuple->node : low->frame.node;
    Expr *list = new_container(low, site, SITE_ITEMS, TYPE_LIST, DICT_PLAIN);
    for (size_t i = 0; i < tuple->type->count; i++)
        container_insert(low, list, TYPE_LIST, tuple_item(low, tuple, i));
    return list;
}

Iterable *iterable_of_value(Lowering *low, Expr *value)
{
    value = present(low, value, NONE_IS_NO_OPERAND);
    switch (value->type->kind) {
    case TYPE_TUPLE:
        return iterable_of_value(low, list_of_tuple(low, value));
    case TYPE_DICT:
    case TYPE_SET:
    case TYPE_DEQUE:
        return dict_iterable(low, value, NULL);
    case TYPE_EDGES:
        return iterable_create(low, ITERABLE_SEQUENCE, hold(low, value, "edges"));
    case TYPE_LIST:
    case TYPE_VERTICES:
    case TYPE_MESSAGES:
        return iterable_create(low, ITERABLE_SEQUENCE, hold(low, value, "items"));
    default:
        if (!low->frame.defers_errors &&
            (type_is_numeric(value->type) || type_is_handle(value->type)))
            wrong_type(low, value, "what is iterated over", "a collection");
        return iterable_create(low, ITERABLE_OBJECT, hold(low, value, "items"));
    }
}

/* A bound that nothing can change needs no variable. */
static Expr *range_bound(Lowering *low, Expr *bound, const char *name)
{
    return bound && bound->effects & (ANY_EFFECT | UNSTABLE) ? hold(low, bound, name) : bound;
}

Iterable *iterable_of_range(Lowering *low, Expr *start, Expr *stop)
{
    Iterable *iterable = iterable_create(low, ITERABLE_RANGE, NULL);
    iterable->start = range_bound(low, start, "start");
    iterable->stop = range_bound(low, stop, "stop");
    return iterable;
}

static Iterable *lower_range(Lowering *low, const AstNode *call)
{
    Operands operands = {0};
    AST_EACH (argument, call->call.args)
        operands_add(low, &operands, lower_expr(low, argument));
    Expr **bounds = operands_finish(low, &operands);
    size_t count = operands.values.count;
    for (size_t i = 0; i < count; i++) {
        TypeKind kind = bounds[i]->type->kind;
        if (!low->frame.defers_errors && (kind == TYPE_FLOAT || kind == TYPE_TEXT))
            wrong_type(low, bounds[i], "an argument of range()", "an integer");
        bounds[i] = to_int(low, bounds[i]);
    }
    Iterable *iterable = iterable_of_range(low, count > 1 ? bounds[0] : NULL, bounds[count > 1]);
    if (count == 3) {
        iterable->step = range_bound(low, bounds[2], "step");
        iterable->size = hold(low,
                              make_pattern(low, &type_int, RAISES, "py_range_size($0, $1, $2)",
                                           iterable->start, iterable->stop, iterable->step),
                              "size");
    }
    return iterable;
}

static Expr *call_builtin_object(Lowering *low, const char *name, Expr *const *values, size_t count)
{
    Arguments args = plain_arguments(low, values, count);
    return call_object(low, builtin_value(low, name), NULL, &args, box);
}

Expr *iterable_object(Lowering *low, const Iterable *iterable)
{
    static const char *const wrappers[] = {[ITERABLE_ENUMERATE] = "enumerate",
                                           [ITERABLE_ZIP] = "zip",
                                           [ITERABLE_REVERSED] = "reversed"};
    if (iterable->kind == ITERABLE_RANGE) {
        Expr *bounds[] = {iterable->start ? iterable->start : make_int(low, 0), iterable->stop,
                          iterable->step};
        return call_builtin_object(low, "range", bounds, iterable->step ? 3 : 2);
    }
    if (iterable->value) {
        Expr *object = box_bytes(low, iterable->value);
        Arguments none = plain_arguments(low, NULL, 0);
        return iterable->view ? call_object(low, object, iterable->view, &none, box) : object;
    }
    VEC(Expr *) values = {0};
    VEC_EACH (Iterable *, part, &iterable->parts)
        VEC_PUSH(low->arena, &values, iterable_object(low, *part));
    if (iterable->start)
        VEC_PUSH(low->arena, &values, iterable->start);
    return call_builtin_object(low, wrappers[iterable->kind], values.items, values.count);
}

/* The number of positions, now. */
static Expr *iterable_size(Lowering *low, const Iterable *iterable)
{
    if (iterable->size)
        return iterable->size;
    if (iterable->kind == ITERABLE_ENUMERATE)
        return iterable_size(low, iterable->parts.items[0]);
    if (iterable->kind == ITERABLE_RANGE)
        return make_pattern(low, &type_int, RAISES, "py_range_size($0, $1, 1)",
                            iterable->start ? iterable->start : make_int(low, 0), iterable->stop);
    if (iterable->value->type->kind == TYPE_LIST)
        return make_length(low, iterable->value);
    return make_intrinsic(low, INTRINSIC_SIZE, &type_int, iterable->value, NULL);
}

static bool is_reversible(const Iterable *iterable)
{
    return iterable->kind == ITERABLE_RANGE || iterable->kind == ITERABLE_SEQUENCE ||
           (iterable->kind == ITERABLE_DICT && iterable->value->type->kind != TYPE_SET);
}

static Iterable *lower_wrapper(Lowering *low, const AstNode *call, IterableKind kind)
{
    Iterable *iterable = iterable_create(low, kind, NULL);
    size_t count = kind == ITERABLE_ZIP ? call->call.args.count : 1;
    bool is_indexed = true;
    for (size_t i = 0; i < count; i++) {
        Iterable *part = lower_iterable(low, call->call.args.items[i]);
        VEC_PUSH(low->arena, &iterable->parts, part);
        is_indexed = is_indexed && part->kind != ITERABLE_OBJECT &&
                     (kind != ITERABLE_REVERSED || is_reversible(part));
    }
    const AstNode *start =
        count < call->call.args.count ? call->call.args.items[1] : ast_keyword_value(call, "start");
    if (start)
        iterable->start = hold(low, to_int(low, lower_expr(low, start)), "start");
    if (!is_indexed)
        return iterable_of_value(low, iterable_object(low, iterable));
    if (kind == ITERABLE_REVERSED)
        iterable->size = hold(low, iterable_size(low, iterable->parts.items[0]), "size");
    return iterable;
}

static Iterable *lower_view(Lowering *low, const AstNode *call)
{
    Callee callee = lower_callee(low, call->call.func);
    if (callee.method && callee.value->type->kind == TYPE_DICT)
        return dict_iterable(low, callee.value, callee.method);
    Arguments none = plain_arguments(low, NULL, 0);
    return iterable_of_value(low, apply_call(low, &callee, &none));
}

/* NULL, with nothing lowered, unless the call has a form of its own. */
static Iterable *lower_iterable_call(Lowering *low, const AstNode *call)
{
    const AstNode *callee = call->call.func;
    const Symbol *symbol = symbol_of(low->program, low->frame.root, callee);
    size_t count = call->call.args.count;
    size_t keywords = call->call.keywords.count;
    if (symbol_is_path(symbol, "builtins.enumerate") && count && count + keywords <= 2 &&
        (!keywords || ast_keyword_value(call, "start")))
        return lower_wrapper(low, call, ITERABLE_ENUMERATE);
    if (keywords)
        return NULL;
    if (symbol_is_path(symbol, "builtins.range") && count >= 1 && count <= 3)
        return lower_range(low, call);
    if (symbol_is_path(symbol, "builtins.zip") && count >= 2 && count <= 3)
        return lower_wrapper(low, call, ITERABLE_ZIP);
    if (symbol_is_path(symbol, "builtins.reversed") && count == 1)
        return lower_wrapper(low, call, ITERABLE_REVERSED);
    if (callee->kind == AST_ATTRIBUTE && !count &&
        words_contain("keys values items", callee->attribute.attr))
        return lower_view(low, call);
    return NULL;
}

Iterable *lower_iterable(Lowering *low, const AstNode *node)
{
    Iterable *iterable =
        node->kind == AST_CALL && !has_unpacking(node) ? lower_iterable_call(low, node) : NULL;
    return iterable ? iterable : iterable_of_value(low, lower_expr(low, node));
}

Iterable *lower_consumed(Lowering *low, const AstNode *node)
{
    if (node->kind != AST_GENERATOR_EXP)
        return lower_iterable(low, node);
    Iterable *iterable = iterable_create(low, ITERABLE_GENERATOR, NULL);
    iterable->node = node;
    VEC_PUSH(low->arena, &iterable->parts,
             lower_iterable(low, node->comp.generators.items[0]->generator.iter));
    return iterable;
}

bool iterable_is_messages(const Iterable *iterable)
{
    return iterable->kind == ITERABLE_SEQUENCE && iterable->value->type->kind == TYPE_MESSAGES;
}

Expr *iterable_value(const Iterable *iterable)
{
    return iterable->value;
}

bool iterable_may_be_mapping(const Iterable *iterable)
{
    return iterable->kind == ITERABLE_OBJECT ||
           (iterable->kind == ITERABLE_DICT && iterable->value->type->kind == TYPE_DICT &&
            !iterable->view);
}

void iterable_allow_fold(Lowering *low, Iterable *iterable, Fold fold)
{
    if (iterable->kind == ITERABLE_GENERATOR && generator_keeps_fold(low, iterable->node, fold))
        iterable = iterable->parts.items[0];
    iterable->fold = fold;
}

Expr *sequence_item(Lowering *low, Expr *sequence, Expr *position)
{
    static const char at[] = "$0.at($1)";
    switch (sequence->type->kind) {
    case TYPE_MESSAGES:
        return channel_read(low, &low->messages, RAISES, at, (Expr *[]){sequence, position}, 2);
    case TYPE_EDGES:
        return make_intrinsic(low, INTRINSIC_EDGE_AT,
                              type_labelled(low->arena, &type_edge, sequence->type->label),
                              sequence, position);
    case TYPE_VERTICES:
        return make_pattern(low, &type_vertex, PURE, at, sequence, position);
    default:
        return make_pattern(low, item_type(low, sequence), READS, at, sequence, position);
    }
}

/* For positions, which cannot overflow. */
static Expr *unchecked(Lowering *low, AstOperator op, Expr *left, Expr *right)
{
    return make_binary(low, &type_int, PURE, op, left, right);
}

static Expr *mirrored(Lowering *low, const Iterable *reversed, Expr *position)
{
    return unchecked(low, OP_SUB, unchecked(low, OP_SUB, reversed->size, make_int(low, 1)),
                     position);
}

static Expr *pinned_if_compound(Lowering *low, Expr *item)
{
    return type_part_count(item->type) ? pin(low, item) : item;
}

static Expr *dict_item(Lowering *low, const Iterable *iterable, Expr *position)
{
    Expr *dict = iterable->value;
    if (dict->type->kind == TYPE_DEQUE)
        return pinned_if_compound(low, sequence_item(low, dict, position));
    bool has_values = iterable->view && strcmp(iterable->view, "keys") != 0;
    Expr *key = make_pattern(low, key_type(low, dict), READS, "$0.key_at($1)", dict, position);
    if (!has_values)
        return pinned_if_compound(low, key);
    Expr *value = make_pattern(low, item_type(low, dict), READS, "$0.value_at($1)", dict, position);
    value = pinned_if_compound(low, value);
    return strcmp(iterable->view, "items") == 0
               ? make_tuple(low, (Expr *[]){pinned_if_compound(low, key), value}, 2)
               : value;
}

static Expr *iterable_item(Lowering *low, const Iterable *iterable, Expr *position)
{
    Expr *items[3];
    switch (iterable->kind) {
    case ITERABLE_RANGE:
        position = iterable->step ? unchecked(low, OP_MULT, position, iterable->step) : position;
        return iterable->start ? unchecked(low, OP_ADD, iterable->start, position) : position;
    case ITERABLE_DICT:
        return dict_item(low, iterable, position);
    case ITERABLE_ENUMERATE:
        items[1] = iterable_item(low, iterable->parts.items[0], position);
        items[0] =
            iterable->start ? apply_binary(low, OP_ADD, iterable->start, position) : position;
        return make_tuple(low, items, 2);
    case ITERABLE_ZIP:
        for (size_t i = 0; i < iterable->parts.count; i++)
            items[i] = iterable_item(low, iterable->parts.items[i], position);
        return make_tuple(low, items, iterable->parts.count);
    case ITERABLE_REVERSED:
        return iterable_item(low, iterable->parts.items[0], mirrored(low, iterable, position));
    default:
        if (iterable_is_messages(iterable))
            note_fold(low, iterable->fold);
        return pinned_if_compound(low, sequence_item(low, iterable->value, position));
    }
}

/* Whether the number of positions is fixed when the loop starts. */
static bool is_counted(const Iterable *iterable)
{
    if (iterable->kind == ITERABLE_SEQUENCE)
        return iterable->value->type->kind != TYPE_LIST || iterable->only_grows;
    return iterable->kind != ITERABLE_ZIP &&
           (!iterable->parts.count || is_counted(iterable->parts.items[0]));
}

static Expr *iterable_has(Lowering *low, const Iterable *iterable, Expr *position)
{
    if (iterable->kind == ITERABLE_ENUMERATE)
        return iterable_has(low, iterable->parts.items[0], position);
    Expr *test = iterable->kind == ITERABLE_ZIP
                     ? NULL
                     : make_test(low, OP_LT, position, iterable_size(low, iterable));
    VEC_EACH (Iterable *, part, &iterable->parts) {
        Expr *at =
            iterable->kind == ITERABLE_REVERSED ? mirrored(low, iterable, position) : position;
        Expr *has = iterable_has(low, *part, at);
        test = test ? make_test(low, OP_AND, test, has) : has;
    }
    return test;
}

static void enter_loop(Lowering *low, Loop *loop, Stmt *statement)
{
    *loop = (Loop){.statement = statement, .repeated = low->frame.repeats};
    loop->outer = enter_block(low, &statement->body);
    low->frame.repeats = true;
}

static void poll_if_long(Lowering *low, const Iterable *iterable)
{
    const Expr *stop = iterable->stop;
    bool is_short = stop && !iterable->start &&
                    ((stop->constant && stop->constant->integer < 1000) ||
                     stop->intrinsic == INTRINSIC_LABEL_COUNT);
    if (iterable->kind == ITERABLE_OBJECT || (iterable->kind == ITERABLE_RANGE && !is_short))
        emit_pattern(low, PURE, "graft.poll()");
}

static void open_range(Lowering *low, Loop *loop, const Iterable *iterable, Var *counter)
{
    Expr *range =
        iterable->start
            ? make_intrinsic(low, INTRINSIC_RANGE_FROM, &type_none, iterable->start, iterable->stop)
            : make_intrinsic(low, INTRINSIC_RANGE, &type_none, iterable->stop, NULL);
    enter_loop(low, loop, emit(low, STMT_FOR, counter, range));
    poll_if_long(low, iterable);
}

static Expr *open_object(Lowering *low, Loop *loop, const Iterable *iterable)
{
    Var *item = temporary(low, "item", &type_object);
    enter_loop(low, loop, emit(low, STMT_FOR, item, iterable_object(low, iterable)));
    low->frame.function->effects |= ANY_EFFECT;
    poll_if_long(low, iterable);
    const Type *type = iterable->value->type;
    if (type->kind != TYPE_TEXT)
        return make_read(low, item);
    return unbox(low, make_read(low, item), type->is_bytes ? &type_int : &type_text);
}

static void check_unchanged(Lowering *low, Block *block, const Iterable *iterable)
{
    VEC_EACH (Iterable *, part, &iterable->parts)
        check_unchanged(low, block, *part);
    if (iterable->kind != ITERABLE_DICT)
        return;
    Block *outer = enter_block(low, block);
    emit_pattern(low, READS | RAISES, "$0.check_stamp($1)", iterable->value, iterable->stamp);
    enter_block(low, outer);
}

static Expr *open_positions(Lowering *low, Loop *loop, const Iterable *iterable)
{
    Var *counter = temporary(low, "i", &type_int);
    Expr *position = make_read(low, counter);
    if (iterable->kind == ITERABLE_RANGE && !iterable->step) {
        open_range(low, loop, iterable, counter);
        return position;
    }
    if (is_counted(iterable)) {
        Expr *range =
            make_intrinsic(low, INTRINSIC_RANGE, &type_none, iterable_size(low, iterable), NULL);
        enter_loop(low, loop, emit(low, STMT_FOR, counter, range));
        poll_if_long(low, iterable);
    } else {
        Expr *next = unchecked(low, OP_ADD, position, make_int(low, 1));
        emit(low, STMT_ASSIGN, counter, make_int(low, -1));
        enter_loop(low, loop, emit(low, STMT_WHILE, NULL, iterable_has(low, iterable, next)));
        emit(low, STMT_ASSIGN, counter, next);
    }
    check_unchanged(low, &loop->statement->body, iterable);
    check_unchanged(low, &loop->statement->orelse, iterable);
    return iterable_item(low, iterable, position);
}

Expr *loop_open(Lowering *low, Loop *loop, const Iterable *iterable)
{
    if (iterable->kind == ITERABLE_OBJECT)
        return open_object(low, loop, iterable);
    if (iterable->kind != ITERABLE_GENERATOR)
        return open_positions(low, loop, iterable);
    loop_open_clauses(low, loop, iterable->node, iterable->parts.items[0]);
    return lower_expr(low, iterable->node->comp.value);
}

/* The user's variable, if it can be the loop's own counter. */
static Var *counter_for(Lowering *low, const Iterable *iterable, const AstNode *target)
{
    Var *var = iterable->kind == ITERABLE_RANGE && !iterable->step ? find_local(low, target) : NULL;
    if (!var || var->bound || var->owner != low->frame.function || var->read_effects & READS)
        return NULL;
    slot_accept(&low->inference, &var->slot, &type_int);
    return var_type(var)->kind == TYPE_INT ? var : NULL;
}

void loop_open_over(Lowering *low, Loop *loop, const Iterable *iterable, const AstNode *target)
{
    Var *counter = counter_for(low, iterable, target);
    if (counter) {
        open_range(low, loop, iterable, counter);
        return;
    }
    Expr *item = loop_open(low, loop, iterable);
    store_target(low, target, item);
}

void loop_open_clauses(Lowering *low, Loop *loop, const AstNode *node, const Iterable *first)
{
    AST_EACH (clause, node->comp.generators) {
        if (clause->generator.is_async)
            unsupported(low, clause, "'async for'", NULL);
        if (clause == node->comp.generators.items[0]) {
            loop_open_over(low, loop, first, clause->generator.target);
        } else {
            Loop inner;
            loop_open_over(low, &inner, lower_iterable(low, clause->generator.iter),
                           clause->generator.target);
            VEC_PUSH(low->arena, &loop->nested, inner.outer);
        }
        AST_EACH (condition, clause->generator.ifs)
            enter_if(low, lower_test(low, condition));
    }
}

void loop_close(Lowering *low, Loop *loop, Expr *stopped)
{
    for (size_t i = 0; stopped && i < loop->nested.count; i++) {
        enter_block(low, loop->nested.items[i]);
        enter_if(low, stopped);
        emit_pattern(low, PURE, "break");
    }
    enter_block(low, loop->outer);
    low->frame.repeats = loop->repeated;
}

void container_extend(Lowering *low, Expr *container, TypeKind kind, Iterable *iterable)
{
    /* The order of a Python set depends on how it was filled, which only Python knows. */
    if (kind == TYPE_SET && iterable->kind == ITERABLE_OBJECT) {
        Expr *other = iterable_object(low, iterable);
        emit_pattern(low, ANY_EFFECT, "$0.update($1)", box(low, container), other);
        return;
    }
    /* A deque may be extended by itself. */
    if (kind == TYPE_DEQUE && iterable->kind == ITERABLE_DICT)
        iterable =
            iterable_of_value(low, collect(low, low->frame.node, SITE_ITEMS, TYPE_LIST, iterable));
    iterable->only_grows = true;
    Loop loop;
    Expr *item = loop_open(low, &loop, iterable);
    container_insert(low, container, kind, item);
    loop_close(low, &loop, NULL);
}

void container_reserve(Lowering *low, Expr *container, const Iterable *iterable)
{
    TypeKind kind = container->type->kind;
    if (kind != TYPE_OBJECT && kind != TYPE_DEQUE &&
        (iterable->kind == ITERABLE_SEQUENCE || iterable->kind == ITERABLE_DICT))
        emit_pattern(low, WRITES, "$0.reserve($1)", container, iterable_size(low, iterable));
}

Expr *collect(Lowering *low, const void *site, SiteRole role, TypeKind kind, Iterable *iterable)
{
    Expr *container = new_container(low, site, role, kind, DICT_PLAIN);
    if (iterable) {
        container_reserve(low, container, iterable);
        container_extend(low, container, kind, iterable);
    }
    return container;
}

bool is_view(const Expr *value)
{
    return value->type->kind >= TYPE_EDGES && value->type->kind <= TYPE_MESSAGES;
}

bool is_collection(const Expr *value)
{
    return type_is_container(value->type) || is_view(value) || value->type->kind == TYPE_TUPLE;
}

Expr *list_of(Lowering *low, Expr *items)
{
    const AstNode *site = items->node ? items->node : low->frame.node;
    return collect(low, site, SITE_LIST, TYPE_LIST, iterable_of_value(low, items));
}

Search search_open(Lowering *low, const Iterable *iterable)
{
    Search search = {.found = temporary(low, "found", &type_bool)};
    emit(low, STMT_ASSIGN, search.found, make_bool(low, false));
    search.item = loop_open(low, &search.loop, iterable);
    return search;
}

Expr *search_close(Lowering *low, Search *search, Expr *test)
{
    if (test)
        enter_if(low, test);
    emit(low, STMT_ASSIGN, search->found, make_bool(low, true));
    emit_pattern(low, PURE, "break");
    loop_close(low, &search->loop, make_read(low, search->found));
    return make_read(low, search->found);
}
