/* Methods of lists, dicts, sets and text, and `heapq`. Each function gives NULL where Python's own
 * method must be called. */
#include "compiler/udf/lower/lowering.h"
#include <string.h>

static bool is_call(const char *name, const Arguments *args, const char *wanted, size_t count)
{
    return arguments_are(args, count) && strcmp(name, wanted) == 0;
}

static void reverse_if(Lowering *low, Expr *list, Expr *test)
{
    if (!test)
        return;
    Block *outer = enter_if(low, test);
    emit_pattern(low, WRITES, "$0.reverse()", list);
    enter_block(low, outer);
}

/* Reversing before and after keeps equal items in their order, as Python does. */
void emit_sort(Lowering *low, Expr *list, Expr *keys, Expr *reverse)
{
    reverse_if(low, list, reverse);
    if (keys) {
        reverse_if(low, keys, reverse);
        emit_pattern(low, WRITES | RAISES, "$0.sort_by($1)", list, keys);
    } else {
        emit_pattern(low, WRITES | RAISES, "$0.sort()", list);
    }
    reverse_if(low, list, reverse);
}

static Expr *sort_list(Lowering *low, Expr *list, const Arguments *args)
{
    bool may_reverse = args->count == 1 && string_equal(argument_keyword(args, 0), "reverse") &&
                       type_is_integral(args->values[0]->type);
    if ((args->count && !may_reverse) || !type_has_order(item_type(low, list)))
        return NULL;
    emit_sort(low, list, NULL, may_reverse ? pin(low, to_truth(low, args->values[0])) : NULL);
    return make_none(low);
}

static Expr *pop_at(Lowering *low, Expr *list, Expr *index)
{
    return make_pattern(low, item_type(low, list), ANY_EFFECT, "$0.pop($1)", list, index);
}

static Expr *insert_at(Lowering *low, Expr *list, Expr *index, Expr *item)
{
    return emit_pattern(low, WRITES | RAISES, "$0.insert($1, $2)", list, index,
                        as_item(low, list, item));
}

/* count(), index() and remove(). */
static Expr *search_method(Lowering *low, Expr *list, const char *name, Expr *item)
{
    const Type *items = item_type(low, list);
    if (!can_search(low, item, items))
        return NULL;
    Expr *found = make_pattern(low, &type_int, READS | RAISES,
                               strcmp(name, "count") == 0 ? "$0.count($1)" : "$0.index($1)", list,
                               convert(low, item, items));
    if (strcmp(name, "remove") != 0)
        return found;
    discard(low, pop_at(low, list, found));
    return make_none(low);
}

/* Of a list or a deque. */
static Expr *sequence_method(Lowering *low, Expr *list, const char *name, Arguments *args)
{
    Expr **values = args->values;
    if (is_call(name, args, "append", 1))
        return container_insert(low, list, list->type->kind, values[0]);
    if (is_call(name, args, "pop", 0))
        return pop_at(low, list, make_int(low, -1));
    if (is_call(name, args, "insert", 2) && is_integer(unchecked_item(low, values[0])))
        return insert_at(low, list, pin(low, to_int(low, values[0])), values[1]);
    if (is_call(name, args, "reverse", 0))
        return emit_pattern(low, WRITES, "$0.reverse()", list);
    if (is_call(name, args, "copy", 0))
        return collect(low, low->frame.node, SITE_COPY, list->type->kind,
                       iterable_of_value(low, list));
    if (arguments_are(args, 1) && words_contain("count index remove", name))
        return search_method(low, list, name, values[0]);
    return NULL;
}

static Expr *list_method(Lowering *low, Expr *list, const char *name, Arguments *args)
{
    if (is_call(name, args, "pop", 1) && is_integer(unchecked_item(low, args->values[0])))
        return pop_at(low, list, to_int(low, args->values[0]));
    return strcmp(name, "sort") == 0 ? sort_list(low, list, args)
                                     : sequence_method(low, list, name, args);
}

static Expr *deque_method(Lowering *low, Expr *deque, const char *name, Arguments *args)
{
    if (is_call(name, args, "popleft", 0))
        return pop_at(low, deque, make_int(low, 0));
    if (is_call(name, args, "appendleft", 1))
        return insert_at(low, deque, make_int(low, 0), args->values[0]);
    return sequence_method(low, deque, name, args);
}

static Expr *dict_get(Lowering *low, Expr *dict, Expr *key, Expr *fallback)
{
    key = as_sought_key(low, dict, key);
    Slot *items = &container_of(dict->type)->item;
    slot_await(&low->inference, items);
    if (!items->type) /* so far nothing was stored */
        return fallback->type->kind == TYPE_NONE
                   ? pin(low, make_pattern(low, &type_none, READS, "$0", fallback))
                   : fallback;
    const Type *type = item_type(low, dict);
    if (type_equal(type_join(&low->inference, type, fallback->type), type))
        return make_pattern(low, type, READS, "$0.get_or($1, $2)", dict, key,
                            convert(low, fallback, type));
    key = pin(low, key);
    fallback = pin(low, fallback);
    Expr *found = make_pattern(low, &type_bool, READS, "$0.contains($1)", dict, key);
    Expr *item = make_pattern(low, type, READS | RAISES, "$0.get($1)", dict, key);
    return choose_values(low, found, item, fallback);
}

/* With a `fallback`, a missing key is no error. */
static Expr *dict_pop(Lowering *low, Expr *dict, Expr *key, Expr *fallback)
{
    key = pin(low, as_sought_key(low, dict, key));
    Expr *popped = make_pattern(low, item_type(low, dict), ANY_EFFECT, "$0.pop($1)", dict, key);
    if (!fallback)
        return popped;
    fallback = pin(low, fallback);
    return choose_values(low, make_pattern(low, &type_bool, READS, "$0.contains($1)", dict, key),
                         popped, fallback);
}

void dict_store_all(Lowering *low, Expr *dict, Expr *other)
{
    Loop loop;
    Expr *key = hold(low, loop_open(low, &loop, iterable_of_value(low, other)), "key");
    dict_store(low, dict, key, pin(low, load_item(low, other, key)));
    loop_close(low, &loop, NULL);
}

void dict_store_pairs(Lowering *low, Expr *dict, Iterable *pairs)
{
    Loop loop;
    Expr *pair = hold(low, loop_open(low, &loop, pairs), "pair");
    if (pair->type->kind == TYPE_TUPLE && pair->type->count == 2) {
        dict_store(low, dict, tuple_item(low, pair, 0), tuple_item(low, pair, 1));
    } else {
        pair = pin(low, box_copy(low, pair));
        emit_pattern(low, ANY_EFFECT, "$0.update([$1])", box(low, dict), pair);
    }
    loop_close(low, &loop, NULL);
}

void count_items(Lowering *low, Expr *counts, const Iterable *items)
{
    Loop loop;
    Expr *item = hold(low, loop_open(low, &loop, items), "item");
    Expr *count = apply_binary(low, OP_ADD, load_item(low, counts, item), make_int(low, 1));
    dict_store(low, counts, item, count);
    loop_close(low, &loop, NULL);
}

/* `limit` may be NULL. */
static Expr *most_common(Lowering *low, Expr *counts, Expr *limit)
{
    Expr *pairs = new_container(low, low->frame.node, SITE_COPY, TYPE_LIST, DICT_PLAIN);
    Expr *ranks = new_container(low, low->frame.node, SITE_KEY, TYPE_LIST, DICT_PLAIN);
    Loop loop;
    Expr *key = hold(low, loop_open(low, &loop, iterable_of_value(low, counts)), "key");
    Expr *count = pin(low, load_item(low, counts, key));
    container_insert(low, pairs, TYPE_LIST, make_tuple(low, (Expr *[]){key, count}, 2));
    container_insert(low, ranks, TYPE_LIST, count);
    loop_close(low, &loop, NULL);
    if (pairs->type->kind != TYPE_LIST || ranks->type->kind != TYPE_LIST)
        return NULL;
    emit_sort(low, pairs, ranks, make_bool(low, true));
    if (limit) {
        Expr *is_positive = make_test(low, OP_GT, limit, make_int(low, 0));
        Expr *kept = pin(low, choose_values(low, is_positive, limit, make_int(low, 0)));
        replace_slice(low, pairs, kept, make_none(low), NULL);
    }
    return pairs;
}

static Expr *counter_method(Lowering *low, Expr *counts, const char *name, Arguments *args)
{
    Expr *given = arguments_are(args, 1) ? args->values[0] : NULL;
    if (strcmp(name, "update") == 0 && given && is_collection(given) &&
        given->type->kind != TYPE_DICT) {
        count_items(low, counts, iterable_of_value(low, given));
        return make_none(low);
    }
    if (strcmp(name, "most_common") != 0 || item_type(low, counts)->kind != TYPE_INT ||
        !(given ? given->type->kind == TYPE_INT : arguments_are(args, 0)))
        return NULL;
    pin_all(low, args->values, args->count);
    return most_common(low, counts, given ? args->values[0] : NULL);
}

Expr *copy_of_dict(Lowering *low, Expr *dict, DictFlavour flavour)
{
    Expr *copy = new_container(low, low->frame.node, SITE_COPY, TYPE_DICT, flavour);
    dict_store_all(low, copy, dict);
    return copy;
}

static Expr *dict_method(Lowering *low, Expr *dict, const char *name, Arguments *args)
{
    DictFlavour flavour = container_of(dict->type)->flavour;
    if (is_call(name, args, "get", 1) || is_call(name, args, "get", 2))
        return dict_get(low, dict, args->values[0],
                        args->count == 2 ? args->values[1] : make_none(low));
    if (is_call(name, args, "pop", 1) || is_call(name, args, "pop", 2))
        return dict_pop(low, dict, args->values[0], args->count == 2 ? args->values[1] : NULL);
    if (is_call(name, args, "copy", 0))
        return copy_of_dict(low, dict, flavour);
    if (flavour == DICT_COUNTER && words_contain("update most_common", name))
        return counter_method(low, dict, name, args);
    if (is_call(name, args, "update", 1) && args->values[0]->type->kind == TYPE_DICT) {
        dict_store_all(low, dict, args->values[0]);
        return make_none(low);
    }
    if (!is_call(name, args, "setdefault", 2))
        return NULL;
    pin_all(low, args->values, 2);
    Block *outer = enter_if(low, apply_comparison(low, OP_NOT_IN, args->values[0], dict));
    dict_store(low, dict, args->values[0], args->values[1]);
    enter_block(low, outer);
    return load_item(low, dict, args->values[0]);
}

static Expr *container_method(Lowering *low, Expr *container, const char *name, Arguments *args)
{
    static Expr *(*const methods[TYPE_KIND_COUNT])(Lowering *, Expr *, const char *,
                                                   Arguments *) = {
        [TYPE_LIST] = list_method,
        [TYPE_DEQUE] = deque_method,
        [TYPE_DICT] = dict_method,
        [TYPE_SET] = call_set_method,
    };
    TypeKind kind = container->type->kind;
    if (is_call(name, args, "clear", 0))
        return emit_pattern(low, WRITES, "$0.clear()", container);
    Expr *result = methods[kind](low, container, name, args);
    if (result || !words_contain("count index most_common", name))
        return result;
    pin_all(low, args->values, args->count);
    Expr *call = call_object(low, box_copy(low, container), name, args, box);
    return kind == TYPE_LIST ? unbox(low, call, &type_int) : call;
}

static bool is_utf8_codec(const Arguments *args)
{
    if (arguments_are(args, 0))
        return true;
    return arguments_are(args, 1) && expr_is_constant(args->values[0], TYPE_TEXT) &&
           words_contain("utf-8 utf8 UTF-8 UTF8", args->values[0]->constant->text.data);
}

void append_text(Lowering *low, Var *var, Expr *text)
{
    claim_var(low, var);
    var->assignments++;
    emit_pattern(low, PURE, "$0.append($1)", make_read(low, var), text);
}

/* Text is a C++ string in GraphScope's own build, where this is the way to build it. */
static Expr *append_to_variable(Lowering *low, const Expr *text, Expr *more)
{
    Var *var = text->node ? find_local(low, text->node) : NULL;
    if (!var || var->is_parameter)
        return unsupported(low, low->frame.node, "append() on text that is not a local variable",
                           "join texts with +");
    if (more->type->kind != TYPE_TEXT && more->type->kind != TYPE_OBJECT)
        return wrong_type(low, more, "what is appended to text", "text");
    append_text(low, var, more->type->kind == TYPE_TEXT ? more : unbox(low, more, &type_text));
    return make_none(low);
}

static Expr *split_text(Lowering *low, Expr *text, const Arguments *args)
{
    Expr *list = new_container(low, low->frame.node, SITE_CONTAINER, TYPE_LIST, DICT_PLAIN);
    const Type *type = type_container(low->arena, TYPE_LIST, DICT_PLAIN);
    container_of(type)->item.type = &type_text;
    Expr *parts = args->count ? make_pattern(low, type, READS | RAISES, "graft.split($0, $1)", text,
                                             args->values[0])
                              : make_pattern(low, type, READS, "graft.split_words($0)", text);
    container_extend(low, list, TYPE_LIST, iterable_of_value(low, parts));
    return list;
}

/* NULL unless it is a split or a join that needs no Python. */
static Expr *split_or_join(Lowering *low, Expr *text, const char *name, Arguments *args)
{
    const Type *given = arguments_are(args, 1) ? args->values[0]->type : &type_object;
    if (strcmp(name, "split") == 0 && !text->type->is_bytes &&
        (arguments_are(args, 0) || given->kind == TYPE_TEXT))
        return split_text(low, text, args);
    if (strcmp(name, "join") != 0 || given->kind != TYPE_LIST ||
        item_type(low, args->values[0])->kind != TYPE_TEXT)
        return NULL;
    return make_pattern(low, text->type, READS, "graft.join($0, $1)", text, args->values[0]);
}

static Expr *text_method(Lowering *low, Expr *text, const char *name, Arguments *args)
{
    static const char gives_text[] =
        "capitalize casefold center expandtabs format join ljust lower lstrip removeprefix "
        "removesuffix replace rjust rstrip strip swapcase title upper zfill";
    static const char gives_bool[] = "endswith isalnum isalpha isascii isdecimal isdigit islower "
                                     "isnumeric isspace isupper startswith";
    if (is_call(name, args, "append", 1))
        return append_to_variable(low, text, args->values[0]);
    if (is_call(name, args, "size", 0) || is_call(name, args, "length", 0))
        return make_length(low, retype(low, text, &type_bytes));
    if (is_call(name, args, "hex", 0))
        return unbox(
            low, call_object(low, box_bytes(low, retype(low, text, &type_bytes)), name, args, box),
            &type_text);
    Expr *parts = split_or_join(low, text, name, args);
    if (parts)
        return parts;
    const Type *result = words_contain(gives_text, name)
                             ? (text->type->is_bytes ? &type_bytes : &type_text)
                         : words_contain(gives_bool, name)                      ? &type_bool
                         : words_contain("count find index rfind rindex", name) ? &type_int
                                                                                : NULL;
    if (!result)
        return NULL;
    text = pin(low, text);
    for (size_t i = 0; i < args->count; i++)
        if (type_is_container(args->values[i]->type))
            pin_all(low, args->values, i);
    return known_result(low, call_object(low, box(low, text), name, args, box_copy), args, result);
}

static Expr *integer_method(Lowering *low, Expr *integer, const char *name, const Arguments *args)
{
    if (!arguments_are(args, 0) || !words_contain("bit_length bit_count", name))
        return NULL;
    return make_pattern(low, &type_int, RAISES, string_format(low->arena, "$0.%s()", name),
                        to_wide(low, integer));
}

/* The methods that any value may have in GraphScope's build, where it is a C++ object. */
static Expr *common_method(Lowering *low, Expr *receiver, const char *name, const Arguments *args)
{
    TypeKind kind = receiver->type->kind;
    if ((kind == TYPE_TEXT || kind == TYPE_OBJECT) && words_contain("encode decode", name) &&
        is_utf8_codec(args)) {
        const Type *type = strcmp(name, "encode") == 0 ? &type_bytes : &type_text;
        if (kind == TYPE_TEXT)
            return retype(low, receiver, type);
        return make_pattern(low, type, ANY_EFFECT, "py_recoded($0, $1)", receiver,
                            box(low, make_text(low, str_from(name))));
    }
    if (kind == TYPE_OBJECT && (is_call(name, args, "size", 0) || is_call(name, args, "empty", 0)))
        return make_pattern(low, name[0] == 's' ? &type_int : &type_bool, READS | RAISES,
                            name[0] == 's' ? "py_size($0)" : "py_empty($0)", receiver);
    if ((kind == TYPE_LIST || kind == TYPE_TEXT) && is_call(name, args, "empty", 0))
        return make_not(low, to_truth(low, receiver));
    return kind == TYPE_LIST && is_call(name, args, "size", 0) ? make_length(low, receiver) : NULL;
}

Expr *call_method(Lowering *low, Expr *receiver, const char *name, Arguments *args)
{
    if (type_is_handle(receiver->type))
        return call_engine(low, receiver, name, args);
    Expr *result = receiver->type->record ? call_record_method(low, receiver, name, args)
                                          : common_method(low, receiver, name, args);
    if (!result && type_is_container(receiver->type))
        result = container_method(low, receiver, name, args);
    else if (!result && receiver->type->kind == TYPE_TEXT)
        result = text_method(low, receiver, name, args);
    else if (!result && is_integer(receiver))
        result = integer_method(low, receiver, name, args);
    else if (!result && receiver->type->kind == TYPE_OBJECT)
        result = call_boxed_engine(low, receiver, name, args);
    if (!result && args->positional && words_contain("get pop discard count", name))
        args->values[0] = check_object_search(low, args->values[0], &receiver);
    /* As in `digest.update(text.encode())`. */
    bool takes_bytes = receiver->type->kind == TYPE_OBJECT && words_contain("update write", name);
    return result ? result
                  : call_object(low, box(low, receiver), name, args, takes_bytes ? box_bytes : box);
}

Expr *call_heapq(Lowering *low, const char *name, Arguments *args)
{
    if (!args->positional || args->values[0]->type->kind != TYPE_LIST)
        return NULL;
    Expr *heap = args->values[0];
    if (is_call(name, args, "heappush", 2)) {
        if (!type_has_order(args->values[1]->type))
            return NULL;
        return emit_pattern(low, WRITES, "$0.heappush($1)", heap,
                            as_item(low, heap, args->values[1]));
    }
    bool pops = is_call(name, args, "heappop", 1);
    if ((!pops && !is_call(name, args, "heapify", 1)) || !type_has_order(item_type(low, heap)))
        return NULL;
    if (pops)
        return make_pattern(low, item_type(low, heap), ANY_EFFECT, "$0.heappop()", heap);
    return emit_pattern(low, WRITES, "$0.heapify()", heap);
}
