/* Arithmetic with CPython's results and exceptions, on 64-bit integers and doubles. */
#ifndef GRAFT_NUMBERS_H
#define GRAFT_NUMBERS_H
#include "errors.h"

#include <cmath>

namespace GRAFT_PRIVATE graft
{

enum ValueType : int32_t {
    BOOL,
    CHAR,
    INT32,
    UINT32,
    INT64,
    UINT64,
    FLOAT,
    DOUBLE,
    STRING,
    COMPOSITE, /* anything else */
};

constexpr double two_to_63 = 9223372036854775808.0;

inline int64_t add(int64_t a, int64_t b)
{
    int64_t sum = 0;
    if (GRAFT_UNLIKELY(__builtin_add_overflow(a, b, &sum)))
        fail_overflow();
    return sum;
}

inline int64_t sub(int64_t a, int64_t b)
{
    int64_t difference = 0;
    if (GRAFT_UNLIKELY(__builtin_sub_overflow(a, b, &difference)))
        fail_overflow();
    return difference;
}

inline int64_t mul(int64_t a, int64_t b)
{
    int64_t product = 0;
    if (GRAFT_UNLIKELY(__builtin_mul_overflow(a, b, &product)))
        fail_overflow();
    return product;
}

inline int64_t neg(int64_t a)
{
    return sub(0, a);
}

inline int64_t int_abs(int64_t a)
{
    return a < 0 ? neg(a) : a;
}

inline int64_t floordiv(int64_t a, int64_t b)
{
    if (GRAFT_UNLIKELY(b == 0))
        fail(PyExc_ZeroDivisionError, "integer division or modulo by zero");
    if (GRAFT_UNLIKELY(b == -1))
        return neg(a);
    return a / b - static_cast<int64_t>(a % b != 0 && (a < 0) != (b < 0));
}

inline int64_t mod(int64_t a, int64_t b)
{
    if (GRAFT_UNLIKELY(b == 0))
        fail(PyExc_ZeroDivisionError, "integer modulo by zero");
    if (GRAFT_UNLIKELY(b == -1))
        return 0;
    int64_t remainder = a % b;
    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

inline bool is_exact_double(int64_t a)
{
    constexpr int64_t limit = int64_t{1} << 53;
    return a >= -limit && a <= limit;
}

double cpython_truediv(int64_t a, int64_t b);

inline double truediv(int64_t a, int64_t b)
{
    if (GRAFT_UNLIKELY(b == 0 || !is_exact_double(a) || !is_exact_double(b)))
        return cpython_truediv(a, b);
    return static_cast<double>(a) / static_cast<double>(b);
}

/* It takes no square that it does not use, which could overflow where the power does not. */
template <class T> T power_by_squares(T base, int64_t exponent, T one, T (*multiply)(T, T))
{
    T power = one;
    for (; exponent > 0; exponent >>= 1) {
        if ((exponent & 1) != 0)
            power = multiply(power, base);
        if (exponent > 1)
            base = multiply(base, base);
    }
    return power;
}

int64_t int_pow(int64_t base, int64_t exponent);
int64_t lshift(int64_t a, int64_t count);

inline int64_t rshift(int64_t a, int64_t count)
{
    if (GRAFT_UNLIKELY(count < 0))
        fail(PyExc_ValueError, "negative shift count");
    return a >> (count < 63 ? count : 63);
}

inline double float_div(double a, double b)
{
    if (GRAFT_UNLIKELY(b == 0))
        fail(PyExc_ZeroDivisionError, "float division by zero");
    return a / b;
}

double float_floordiv(double a, double b);
double float_mod(double a, double b);
double float_pow(double base, double exponent);

inline double compare(int64_t a, double b)
{
    auto rounded = static_cast<double>(a);
    if (rounded != b)
        return rounded < b ? -1 : rounded > b ? 1 : b;
    if (b >= two_to_63)
        return -1;
    auto whole = static_cast<int64_t>(b);
    return a < whole ? -1 : a > whole ? 1 : 0;
}

[[noreturn, gnu::cold]] void fail_to_int(double x);

inline int64_t to_int(double x)
{
    if (GRAFT_UNLIKELY(!(x >= -two_to_63 && x < two_to_63)))
        fail_to_int(x);
    return static_cast<int64_t>(x);
}

inline int64_t floor_to_int(double x)
{
    return to_int(std::floor(x));
}

inline int64_t ceil_to_int(double x)
{
    return to_int(std::ceil(x));
}

inline int64_t round_to_int(double x)
{
    return to_int(std::nearbyint(x));
}

[[noreturn, gnu::cold]] void fail_math(bool overflow);

inline double math_result(double result, double argument, bool can_overflow)
{
    if (GRAFT_UNLIKELY(std::isnan(result) && !std::isnan(argument)))
        fail_math(false);
    if (GRAFT_UNLIKELY(std::isinf(result) && std::isfinite(argument)))
        fail_math(can_overflow);
    return result;
}

inline double math_sqrt(double x)
{
    return math_result(std::sqrt(x), x, false);
}

double math_log(double x);
double math_log2(double x);
double math_log10(double x);
double math_log1p(double x);
double math_pow(double base, double exponent);
double math_fmod(double a, double b);

int64_t exact_int(double x);
int64_t object_index(PyObject *value);

[[noreturn, gnu::cold]] void fail_fit(int64_t value, const char *type);

inline int64_t fit_range(int64_t value, int64_t lowest, int64_t highest, const char *type)
{
    if (GRAFT_UNLIKELY(value < lowest || value > highest))
        fail_fit(value, type);
    return value;
}

inline int64_t fit_bool(int64_t value)
{
    return fit_range(value, 0, 1, "bool");
}

inline int64_t fit_char(int64_t value)
{
    return fit_range(value, INT8_MIN, INT8_MAX, "char");
}

inline int64_t fit_int32(int64_t value)
{
    return fit_range(value, INT32_MIN, INT32_MAX, "int32");
}

inline int64_t fit_uint32(int64_t value)
{
    return fit_range(value, 0, UINT32_MAX, "uint32");
}

inline int64_t fit_uint64(int64_t value)
{
    return fit_range(value, 0, INT64_MAX, "uint64");
}

double fit_float(double value);

int64_t fit(ValueType type, int64_t value);
double fit(ValueType type, double value);

int64_t parse_int(const std::string &text);
double parse_float(const std::string &text);
std::string int_text(int64_t value);
std::string float_text(double value);
std::string float_to_string(double value);

/* Whether `text` is exactly what int_text gives for some integer: "6", but not "06" or "+6". */
bool parse_canonical_int(const std::string &text, int64_t &value);

} // namespace graft
#endif
