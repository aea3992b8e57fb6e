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
static Expr *sort_list(Lowering *low, Expr *list, const Arguments *args)
{
    bool may_reverse = args->count == 1 && string_equal(argument_keyword(args, 0), "reverse") &&
                       type_is_integral(args->values[0]->type);
    if ((args->count && !may_reverse) || !type_has_equality(item_type(low, list)))
        return NULL;
    Expr *reverse = may_reverse ? pin(low, to_truth(low, args->values[0])) : NULL;
    reverse_if(low, list, reverse);
    emit_pattern(low, WRITES, "$0.sort()", list);
    reverse_if(low, list, reverse);
    return make_none(low);
}

static Expr *list_method(Lowering *low, Expr *list, const char *name, Arguments *args)
{
    if (is_call(name, args, "append", 1))
        return container_insert(low, list, TYPE_LIST, args->values[0]);
    if (is_call(name, args, "pop", 0) ||
        (is_call(name, args, "pop", 1) && type_is_integral(args->values[0]->type)))
        return make_pattern(low, item_type(low, list), ANY_EFFECT, "$0.pop($1)", list,
                            args->count ? to_int(low, args->values[0]) : make_int(low, -1));
    if (is_call(name, args, "reverse", 0))
        return emit_pattern(low, WRITES, "$0.reverse()", list);
    if (is_call(name, args, "copy", 0))
        return make_pattern(low, list->type, READS, "$0.copy()", list);
    return strcmp(name, "sort") == 0 ? sort_list(low, list, args) : NULL;
}

static Expr *dict_get(Lowering *low, Expr *dict, Expr *key, Expr *fallback)
{
    key = as_key(low, dict, key);
    Slot *items = &container_of(dict->type)->item;
    slot_await(&low->inference, items);
    if (!items->type) /* so far nothing was stored */
        return fallback;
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

static Expr *dict_method(Lowering *low, Expr *dict, const char *name, Arguments *args)
{
    if (is_call(name, args, "get", 1) || is_call(name, args, "get", 2))
        return dict_get(low, dict, args->values[0],
                        args->count == 2 ? args->values[1] : make_none(low));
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
    TypeKind kind = container->type->kind;
    if (is_call(name, args, "clear", 0))
        return emit_pattern(low, WRITES, "$0.clear()", container);
    if (kind == TYPE_SET && is_call(name, args, "add", 1))
        return container_insert(low, container, kind, args->values[0]);
    Expr *result = kind == TYPE_LIST   ? list_method(low, container, name, args)
                   : kind == TYPE_DICT ? dict_method(low, container, name, args)
                                       : NULL;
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
    const Type *result = words_contain(gives_text, name)                        ? text->type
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
    Expr *result = common_method(low, receiver, name, args);
    if (!result && type_is_container(receiver->type))
        result = container_method(low, receiver, name, args);
    else if (!result && receiver->type->kind == TYPE_TEXT)
        result = text_method(low, receiver, name, args);
    else if (!result && receiver->type->kind == TYPE_OBJECT)
        result = call_boxed_engine(low, receiver, name, args);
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
        if (!type_has_equality(args->values[1]->type))
            return NULL;
        return emit_pattern(low, WRITES, "$0.heappush($1)", heap,
                            as_item(low, heap, args->values[1]));
    }
    bool pops = is_call(name, args, "heappop", 1);
    if ((!pops && !is_call(name, args, "heapify", 1)) || !type_has_equality(item_type(low, heap)))
        return NULL;
    if (pops)
        return make_pattern(low, item_type(low, heap), ANY_EFFECT, "$0.heappop()", heap);
    return emit_pattern(low, WRITES, "$0.heapify()", heap);
}
