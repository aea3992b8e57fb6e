#include "numbers.h"

#include <charconv>

namespace graft
{
namespace
{

/* For the rare cases of an operator, whose rules CPython knows best. */
double cpython_binary(binaryfunc operation, double a, double b)
{
    Gil gil;
    Object left = owned(PyFloat_FromDouble(a)), right = owned(PyFloat_FromDouble(b));
    return PyFloat_AsDouble(owned(operation(left.get(), right.get())).get());
}

} // namespace

double cpython_truediv(int64_t a, int64_t b)
{
    Gil gil;
    Object quotient = owned(PyNumber_TrueDivide(to_object(a).get(), to_object(b).get()));
    return PyFloat_AsDouble(quotient.get());
}

int64_t int_pow(int64_t base, int64_t exponent)
{
    return power_by_squares(base, exponent, int64_t{1}, mul);
}

int64_t lshift(int64_t a, int64_t count)
{
    if (count < 0)
        fail(PyExc_ValueError, "negative shift count");
    if (a == 0)
        return 0;
    if (count > 63)
        fail_overflow();
    auto shifted = static_cast<int64_t>(static_cast<uint64_t>(a) << count);
    if (shifted >> count != a)
        fail_overflow();
    return shifted;
}

double float_floordiv(double a, double b)
{
    return cpython_binary(PyNumber_FloorDivide, a, b);
}

double float_mod(double a, double b)
{
    return a > 0 && b > 0 ? std::fmod(a, b) : cpython_binary(PyNumber_Remainder, a, b);
}

double float_pow(double base, double exponent)
{
    double power = std::pow(base, exponent);
    if (std::isfinite(power) || !std::isfinite(base) || !std::isfinite(exponent))
        return power;
    if (base == 0)
        fail(PyExc_ZeroDivisionError, "0.0 cannot be raised to a negative power");
    if (std::isnan(power))
        fail_limit(PyExc_ValueError, "a negative number to a fractional power is complex");
    fail(PyExc_OverflowError, "(34, 'Numerical result out of range')");
}

void fail_to_int(double x)
{
    Gil gil;
    owned(PyLong_FromDouble(x)); /* raises for NaN and the infinities */
    fail_overflow();
}

void fail_math(bool overflow)
{
    if (overflow)
        fail(PyExc_OverflowError, "math range error");
    fail(PyExc_ValueError, "math domain error");
}

double math_log(double x)
{
    return math_result(std::log(x), x, false);
}

double math_log2(double x)
{
    return math_result(std::log2(x), x, false);
}

double math_log10(double x)
{
    return math_result(std::log10(x), x, false);
}

double math_log1p(double x)
{
    return math_result(std::log1p(x), x, false);
}

double math_pow(double base, double exponent)
{
    double power = std::pow(base, exponent);
    if (!std::isfinite(power) && std::isfinite(base) && std::isfinite(exponent))
        fail_math(std::isinf(power) && base != 0);
    return power;
}

double math_fmod(double a, double b)
{
    double remainder = std::fmod(a, b);
    if (std::isnan(remainder) && !std::isnan(a) && !std::isnan(b))
        fail_math(false);
    return remainder;
}

int64_t exact_int(double x)
{
    if (std::floor(x) != x)
        fail_limit(PyExc_ValueError, "%s is not a whole number", float_text(x).c_str());
    if (std::isinf(x))
        fail_limit(PyExc_OverflowError, "%s does not fit in an integer", float_text(x).c_str());
    return to_int(x);
}

int64_t object_index(PyObject *value)
{
    int overflow = 0;
    int64_t index = PyLong_AsLongLongAndOverflow(owned(PyNumber_Index(value)).get(), &overflow);
    if (overflow != 0)
        fail_overflow();
    return index;
}

void fail_fit(int64_t value, const char *type)
{
    fail_limit(PyExc_OverflowError, "%lld does not fit in %s", static_cast<long long>(value), type);
}

double fit_float(double value)
{
    auto rounded = static_cast<float>(value);
    if (std::isinf(rounded) && std::isfinite(value))
        fail_limit(PyExc_OverflowError, "%s does not fit in float", float_text(value).c_str());
    return rounded;
}

int64_t fit(ValueType type, int64_t value)
{
    switch (type) {
    case BOOL:
        return fit_bool(value);
    case CHAR:
        return fit_char(value);
    case INT32:
        return fit_int32(value);
    case UINT32:
        return fit_uint32(value);
    case UINT64:
        return fit_uint64(value);
    default:
        return value;
    }
}

double fit(ValueType type, double value)
{
    return type == FLOAT ? fit_float(value) : value;
}

bool parse_canonical_int(const std::string &text, int64_t &value)
{
    return std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{} &&
           int_text(value) == text;
}

int64_t parse_int(const std::string &text)
{
    int64_t value = 0;
    const char *end = text.data() + text.size();
    auto plain = std::from_chars(text.data(), end, value);
    if (plain.ec == std::errc{} && plain.ptr == end)
        return value;
    Gil gil;
    return object_index(owned(PyLong_FromUnicodeObject(to_object(text).get(), 10)).get());
}

double parse_float(const std::string &text)
{
    Gil gil;
    return PyFloat_AsDouble(owned(PyFloat_FromString(to_object(text).get())).get());
}

std::string int_text(int64_t value)
{
    return std::to_string(value);
}

std::string float_text(double value)
{
    Gil gil;
    Object text = owned(PyObject_Repr(owned(PyFloat_FromDouble(value)).get()));
    return PyUnicode_AsUTF8(text.get());
}

std::string float_to_string(double value)
{
    return std::to_string(value);
}

} // namespace graft
