/* The built-in functions of single values, and GraphScope's two. */
#include "compiler/udf/lower/lowering.h"
#include <math.h>
#include <string.h>

Expr *make_length(Lowering *low, Expr *value)
{
    value = present(low, value, NONE_IS_NO_OPERAND);
    switch (value->type->kind) {
    case TYPE_MESSAGES:
        note_fold(low, FOLD_NONE);
        return make_pattern(low, &type_int, PURE, "$0.size()", value);
    case TYPE_EDGES:
    case TYPE_VERTICES:
        return make_pattern(low, &type_int, PURE, "$0.size()", value);
    case TYPE_LIST:
    case TYPE_DEQUE:
    case TYPE_DICT:
    case TYPE_SET:
        return make_pattern(low, &type_int, READS, "$0.size()", value);
    case TYPE_TUPLE:
        discard(low, value);
        return make_int(low, (WideInt)value->type->count);
    case TYPE_TEXT:
        return make_pattern(low, &type_int, COSTLY,
                            value->type->is_bytes ? "py_byte_count($0)" : "py_character_count($0)",
                            value);
    default:
        return make_pattern(low, &type_int, READS | RAISES, "py_length($0)", box(low, value));
    }
}

static Expr *builtin_abs(Lowering *low, Expr *value)
{
    value = present(low, value, NONE_IS_NO_OPERAND);
    if (type_is_integral(value->type))
        return make_pattern(low, &type_int, RAISES, "graft.int_abs($0)", to_int(low, value));
    if (value->type->kind == TYPE_FLOAT)
        return make_pattern(low, &type_float, PURE, "libm.fabs($0)", value);
    if (value->type->kind == TYPE_NUMBER)
        return make_pattern(low, &type_number, RAISES, "$0.absolute()", value);
    return NULL;
}

static Expr *parse_integer(Lowering *low, Expr *text)
{
    if (text->intrinsic == INTRINSIC_ID)
        return make_pattern(low, &type_int, RAISES, "$0.id_as_int()",
                            text->operands[text->count - 1]);
    return make_pattern(low, &type_int, RAISES | COSTLY, "graft.parse_int($0)", text);
}

static Expr *builtin_int(Lowering *low, Expr *value)
{
    value = present(low, value, NONE_IS_NO_OPERAND);
    if (value->type->kind == TYPE_WIDE)
        return value;
    if (type_is_integral(value->type))
        return to_int(low, value);
    if (value->type->kind == TYPE_FLOAT)
        return make_pattern(low, &type_int, RAISES, "graft.to_int($0)", value);
    if (value->type->kind == TYPE_NUMBER)
        return make_pattern(low, &type_int, RAISES, "$0.to_int()", value);
    if (value->type->kind == TYPE_TEXT)
        return parse_integer(low, value);
    return make_pattern(low, &type_int, READS | RAISES, "py_index(py_to_int($0))", box(low, value));
}

static Expr *builtin_float(Lowering *low, Expr *value)
{
    value = present(low, value, NONE_IS_NO_OPERAND);
    if (type_is_numeric(value->type) || value->type->kind == TYPE_WIDE)
        return to_float(low, value);
    if (value->type->kind != TYPE_TEXT)
        return make_pattern(low, &type_float, READS | RAISES, "py_double(py_to_float($0))",
                            box(low, value));
    if (value->constant && str_is(value->constant->text, "inf"))
        return make_float(low, INFINITY);
    if (value->constant && str_is(value->constant->text, "-inf"))
        return make_float(low, -INFINITY);
    return make_pattern(low, &type_float, RAISES | COSTLY, "graft.parse_float($0)", value);
}

static Expr *builtin_round(Lowering *low, Expr *value)
{
    if (type_is_integral(value->type))
        return to_int(low, value);
    if (value->type->kind == TYPE_FLOAT)
        return make_pattern(low, &type_int, RAISES, "graft.round_to_int($0)", value);
    if (value->type->kind == TYPE_NUMBER)
        return make_pattern(low, &type_int, RAISES, "$0.rounded()", value);
    return NULL;
}

static Expr *builtin_repr(Lowering *low, Expr *value)
{
    if (type_is_numeric(value->type))
        return to_text(low, value);
    return make_pattern(low, &type_text, READS | RAISES, "py_text(py_repr($0))",
                        box_copy(low, value));
}

/* C++'s std::to_string, which gives a float six decimals. */
static Expr *engine_to_string(Lowering *low, Expr *value)
{
    value = present(low, value, NONE_IS_NO_OPERAND);
    if (is_integer(value))
        return to_text(low, to_int(low, value));
    if (value->type->kind == TYPE_FLOAT)
        return make_pattern(low, &type_text, COSTLY, "graft.float_to_string($0)", value);
    if (value->type->kind != TYPE_NUMBER && value->type->kind != TYPE_OBJECT &&
        !low->frame.defers_errors)
        return wrong_type(low, value, "the argument of to_string()", "a number");
    return make_pattern(low, &type_text, RAISES, "py_to_string($0)", box(low, value));
}

static Expr *engine_string(Lowering *low, Expr *value)
{
    value = present(low, value, NONE_IS_NO_OPERAND);
    if (value->type->kind == TYPE_TEXT)
        return retype(low, value, &type_text);
    if (value->type->kind == TYPE_OBJECT)
        return unbox(low, value, &type_text);
    return wrong_type(low, value, "the argument of string()", "text");
}

static const struct {
    const char *path;
    Expr *(*apply)(Lowering *low, Expr *value);
} unary_builtins[] = {
    {"builtins.len", make_length},
    {"builtins.abs", builtin_abs},
    {"builtins.int", builtin_int},
    {"builtins.float", builtin_float},
    {"builtins.bool", to_tested},
    {"builtins.str", to_text},
    {"builtins.round", builtin_round},
    {"builtins.repr", builtin_repr},
    {"graphscope.to_string", engine_to_string},
    {"graphscope.string", engine_string},
};

static Expr *call_on_two_numbers(Lowering *low, const char *path, Arguments *args)
{
    Expr **values = args->values;
    if (strcmp(path, "builtins.pow") == 0)
        return apply_binary(low, OP_POW, values[0], values[1]);
    if (strcmp(path, "builtins.divmod") == 0) {
        pin_all(low, values, 2);
        Expr *quotient = apply_binary(low, OP_FLOOR_DIV, values[0], values[1]);
        return make_tuple(low,
                          (Expr *[]){quotient, apply_binary(low, OP_MOD, values[0], values[1])}, 2);
    }
    if (strcmp(path, "builtins.round") == 0 && values[0]->type->kind == TYPE_FLOAT)
        return known_result(low, call_object(low, builtin_value(low, "round"), NULL, args, box),
                            args, &type_float);
    return NULL;
}

/* Python's own functions whose result has a known type. */
static const struct {
    const char *name;
    const Type *result;
} typed_builtins[] = {
    {"int", &type_int},         {"float", &type_float},  {"ord", &type_int},
    {"isinstance", &type_bool}, {"hasattr", &type_bool}, {"callable", &type_bool},
    {"format", &type_text},     {"hex", &type_text},     {"bin", &type_text},
    {"oct", &type_text},
};

Expr *call_builtin(Lowering *low, const char *path, Arguments *args)
{
    for (size_t i = 0; arguments_are(args, 1) && i < COUNT_OF(unary_builtins); i++)
        if (strcmp(unary_builtins[i].path, path) == 0)
            return unary_builtins[i].apply(low, args->values[0]);
    if (arguments_are(args, 0) && words_contain("builtins.str graphscope.string", path))
        return make_text(low, STR(""));
    if (words_contain("graphscope.to_string graphscope.string", path)) {
        program_report(low->program, UDF_WRONG_ARGUMENTS, args->node, strchr(path, '.') + 1,
                       "takes 1 argument");
        return make_invalid(low);
    }
    if (arguments_are(args, 2) && type_is_numeric(args->values[0]->type) &&
        type_is_numeric(args->values[1]->type))
        return call_on_two_numbers(low, path, args);
    if (!str_starts_with(str_from(path), "builtins."))
        return NULL;
    const char *name = path + strlen("builtins.");
    /* `int(digest, 16) % n` may have any number of bits on the way, so it stays Python's. */
    if (strcmp(name, "int") == 0 && arguments_are(args, 2) && value_is_narrowed(low, args->node))
        return call_object(low, builtin_value(low, name), NULL, args, box);
    for (size_t i = 0; i < COUNT_OF(typed_builtins); i++)
        if (strcmp(typed_builtins[i].name, name) == 0)
            return known_result(low, call_object(low, builtin_value(low, name), NULL, args, box),
                                args, typed_builtins[i].result);
    return NULL;
}
