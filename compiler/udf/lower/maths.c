/* Python's `math`, and the C library that GraphScope offers as `context.math` and `limits`. */
#include "compiler/udf/lower/lowering.h"
#include <float.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *path;
    double value;
} float_constants[] = {
    {"math.pi", M_PI},
    {"math.e", M_E},
    {"math.tau", 2 * M_PI},
    {"math.inf", INFINITY},
    {"math.nan", NAN},
    {"math.INFINITY", INFINITY},
    {"math.HUGE_VAL", INFINITY},
    {"math.NAN", NAN},
    {"math.M_E", M_E},
    {"math.M_LOG2E", M_LOG2E},
    {"math.M_LOG10E", M_LOG10E},
    {"math.M_LN2", M_LN2},
    {"math.M_LN10", M_LN10},
    {"math.M_PI", M_PI},
    {"math.M_PI_2", M_PI_2},
    {"math.M_PI_4", M_PI_4},
    {"math.M_1_PI", M_1_PI},
    {"math.M_2_PI", M_2_PI},
    {"math.M_SQRT2", M_SQRT2},
    {"math.M_2_SQRTPI", M_2_SQRTPI},
    {"math.M_SQRT1_2", M_SQRT1_2},
    {"sys.float_info.max", DBL_MAX},
    {"sys.float_info.min", DBL_MIN},
    {"sys.float_info.epsilon", DBL_EPSILON},
};

static const struct {
    const char *name;
    WideInt value;
} limits[] = {
    {"CHAR_BIT", 8},          {"CHAR_MIN", INT8_MIN},   {"CHAR_MAX", INT8_MAX},
    {"SCHAR_MIN", INT8_MIN},  {"SCHAR_MAX", INT8_MAX},  {"UCHAR_MAX", UINT8_MAX},
    {"SHRT_MIN", INT16_MIN},  {"SHRT_MAX", INT16_MAX},  {"USHRT_MAX", UINT16_MAX},
    {"INT_MIN", INT32_MIN},   {"INT_MAX", INT32_MAX},   {"UINT_MAX", UINT32_MAX},
    {"LONG_MIN", INT64_MIN},  {"LONG_MAX", INT64_MAX},  {"ULONG_MAX", UINT64_MAX},
    {"LLONG_MIN", INT64_MIN}, {"LLONG_MAX", INT64_MAX}, {"ULLONG_MAX", UINT64_MAX},
};

Expr *numeric_constant(Lowering *low, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(float_constants); i++)
        if (strcmp(float_constants[i].path, path) == 0)
            return make_float(low, float_constants[i].value);
    if (strcmp(path, "sys.maxsize") == 0)
        return make_int(low, INT64_MAX);
    if (!str_starts_with(str_from(path), "graphscope.limits."))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (strcmp(limits[i].name, path + strlen("graphscope.limits.")) == 0)
            return make_int(low, limits[i].value);
    return NULL;
}

bool is_context_math(Lowering *low, const AstNode *node)
{
    if (node->kind != AST_ATTRIBUTE || !string_equal(node->attribute.attr, "math"))
        return false;
    const Var *var = find_local(low, node->attribute.value);
    return var && var_type(var)->kind == TYPE_CONTEXT;
}

static Expr *call_on_floats(Lowering *low, const Type *result, unsigned effects,
                            const char *pattern, Arguments *args)
{
    Expr **values = ARENA_ARRAY(low->arena, Expr *, args->count);
    for (size_t i = 0; i < args->count; i++)
        values[i] = to_float(low, args->values[i]);
    if (pattern_uses(pattern, 0) > 1)
        pin_all(low, values, args->count);
    return expr_pattern(low->arena, result, effects, pattern, values, args->count);
}

static const struct {
    const char *name;
    size_t count;
    const Type *result;
    unsigned effects;
    const char *pattern;
} math_functions[] = {
    {"sqrt", 1, &type_float, RAISES, "graft.math_sqrt($0)"},
    {"log", 1, &type_float, RAISES, "graft.math_log($0)"},
    {"log", 2, &type_float, RAISES, "graft.float_div(graft.math_log($0), graft.math_log($1))"},
    {"log2", 1, &type_float, RAISES, "graft.math_log2($0)"},
    {"log10", 1, &type_float, RAISES, "graft.math_log10($0)"},
    {"log1p", 1, &type_float, RAISES, "graft.math_log1p($0)"},
    {"pow", 2, &type_float, RAISES, "graft.math_pow($0, $1)"},
    {"fmod", 2, &type_float, RAISES, "graft.math_fmod($0, $1)"},
    {"fabs", 1, &type_float, PURE, "libm.fabs($0)"},
    {"copysign", 2, &type_float, PURE, "libm.copysign($0, $1)"},
    {"atan2", 2, &type_float, COSTLY, "libm.atan2($0, $1)"},
    {"isnan", 1, &type_bool, PURE, "($0 != $0)"},
    {"isinf", 1, &type_bool, PURE, "(libm.fabs($0) == py_infinity)"},
    {"isfinite", 1, &type_bool, PURE, "(libm.fabs($0) < py_infinity)"},
};

static Expr *round_to_int(Lowering *low, const char *name, Expr *value)
{
    if (type_is_integral(value->type))
        return to_int(low, value);
    bool truncates = strcmp(name, "trunc") == 0;
    const char *function = truncates ? "to_int" : string_format(low->arena, "%s_to_int", name);
    const char *format = value->type->kind == TYPE_FLOAT ? "graft.%s($0)" : "$0.%s()";
    return make_pattern(low, &type_int, RAISES, string_format(low->arena, format, function), value);
}

/* NULL if only Python has the function. */
static Expr *call_on_numbers(Lowering *low, const char *name, Arguments *args)
{
    for (size_t i = 0; i < COUNT_OF(math_functions); i++)
        if (math_functions[i].count == args->count && strcmp(math_functions[i].name, name) == 0)
            return call_on_floats(low, math_functions[i].result, math_functions[i].effects,
                                  math_functions[i].pattern, args);
    if (args->count != 1)
        return NULL;
    if (words_contain("floor ceil trunc", name))
        return round_to_int(low, name, args->values[0]);
    bool can_overflow = words_contain("exp exp2 expm1 cosh sinh", name);
    if (!can_overflow &&
        !words_contain("sin cos tan asin acos atan tanh asinh acosh atanh erf erfc cbrt", name))
        return NULL;
    const char *pattern = string_format(low->arena, "graft.math_result(libm.%s($0), $0, %s)", name,
                                        can_overflow ? "True" : "False");
    return call_on_floats(low, &type_float, RAISES, pattern, args);
}

static const Type *result_of(const char *name)
{
    if (words_contain("isnan isinf isfinite isclose", name))
        return &type_bool;
    if (words_contain("floor ceil trunc gcd isqrt", name))
        return &type_int;
    return words_contain("comb factorial frexp lcm modf perm prod sumprod", name) ? &type_object
                                                                                  : &type_float;
}

Expr *call_math(Lowering *low, const char *name, Arguments *args)
{
    if (!words_contain(symbol_math_names, name))
        return call_c_math(low, name, args);
    bool takes_numbers = arguments_are(args, args->count);
    if (arguments_are(args, 1))
        args->values[0] = present(low, args->values[0], NONE_IS_NO_OPERAND);
    for (size_t i = 0; i < args->count; i++)
        takes_numbers = takes_numbers && type_is_numeric(args->values[i]->type);
    Expr *result = takes_numbers ? call_on_numbers(low, name, args) : NULL;
    if (result)
        return result;
    Expr *function = read_import(low, "math", string_format(low->arena, "math.%s", name));
    return known_result(low, call_object(low, function, NULL, args, box_copy), args,
                        result_of(name));
}

Expr *call_c_math(Lowering *low, const char *name, Arguments *args)
{
    static const char unary[] =
        "acos asin atan cos sin tan cosh sinh tanh acosh asinh atanh exp exp2 expm1 log log2 log10 "
        "log1p logb sqrt cbrt erf erfc lgamma tgamma ceil floor trunc rint nearbyint round fabs";
    static const char binary[] = "atan2 hypot pow fmod remainder fdim fmax fmin copysign nextafter";
    bool is_integer = words_contain("lround llround lrint llrint", name);
    size_t count = words_contain(binary, name) ? 2 : 1;
    if (count == 1 && !is_integer && !words_contain(unary, name))
        return NULL;
    if (!arguments_are(args, count)) {
        program_report(low->program, UDF_WRONG_ARGUMENTS, args->node, name,
                       count == 1 ? "takes 1 argument" : "takes 2 arguments");
        return make_invalid(low);
    }
    if (is_integer)
        return call_on_floats(
            low, &type_int, RAISES,
            strstr(name, "rint") ? "graft.round_to_int($0)" : "graft.to_int(libm.round($0))", args);
    const char *pattern =
        string_format(low->arena, count == 1 ? "libm.%s($0)" : "libm.%s($0, $1)", name);
    return call_on_floats(low, &type_float, COSTLY, pattern, args);
}
