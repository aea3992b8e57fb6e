#include "wide.h"

#include <array>
#include <cinttypes>

namespace graft
{
namespace
{

Wide magnitude(Wide value)
{
    return value.high < 0 ? wide_sub({}, value) : value;
}

Wide with_sign(Wide value, bool is_negative)
{
    return is_negative ? wide_sub({}, value) : value;
}

/* The product of two halves. Its top bit is no sign. */
Wide full_product(Uint128 a, Uint128 b)
{
    Uint128 a0 = static_cast<uint64_t>(a), a1 = a >> 64, b0 = static_cast<uint64_t>(b),
            b1 = b >> 64;
    Uint128 lowest = a0 * b0, left = a1 * b0 + (lowest >> 64);
    Uint128 right = a0 * b1 + static_cast<uint64_t>(left);
    return {right << 64 | static_cast<uint64_t>(lowest),
            static_cast<Int128>(a1 * b1 + (left >> 64) + (right >> 64))};
}

/* Of magnitudes. Leaves the remainder in `a`. */
Wide quotient_of(Wide &a, Wide b)
{
    if (a.high == 0 && b.high == 0) {
        Uint128 quotient = a.low / b.low;
        a.low -= quotient * b.low;
        return {quotient, 0};
    }
    Wide quotient;
    for (int64_t bit = 254; bit >= 0; bit--) {
        quotient = wide_add(quotient, quotient);
        if (!(wide_rshift(a, widen(bit)) < b)) {
            a = wide_sub(a, wide_lshift(b, widen(bit)));
            quotient.low |= 1;
        }
    }
    return quotient;
}

/* The lowest first. */
std::array<uint64_t, 4> words_of(Wide value)
{
    return {static_cast<uint64_t>(value.low), static_cast<uint64_t>(value.low >> 64),
            static_cast<uint64_t>(value.high), static_cast<uint64_t>(value.high >> 64)};
}

Object wide_object(Wide value)
{
    std::array<uint64_t, 4> words = words_of(magnitude(value));
    char digits[66];
    std::snprintf(digits, sizeof digits, "%c%016" PRIx64 "%016" PRIx64 "%016" PRIx64 "%016" PRIx64,
                  value.high < 0 ? '-' : '+', words[3], words[2], words[1], words[0]);
    return owned(PyLong_FromString(digits, nullptr, 16));
}

} // namespace

int64_t Wide::bit_length() const
{
    std::array<uint64_t, 4> words = words_of(magnitude(*this));
    for (int64_t count = 4; count > 0; count--) {
        if (words[count - 1] != 0)
            return 64 * count - __builtin_clzll(words[count - 1]);
    }
    return 0;
}

int64_t Wide::bit_count() const
{
    int64_t count = 0;
    for (uint64_t word : words_of(magnitude(*this)))
        count += __builtin_popcountll(word);
    return count;
}

void fail_too_wide()
{
    fail_limit(PyExc_OverflowError, "the integer does not fit in 256 bits");
}

Wide long_mul(Wide a, Wide b)
{
    Wide left = magnitude(a), right = magnitude(b);
    if (right.high != 0)
        std::swap(left, right);
    Wide product = full_product(left.low, right.low);
    Int128 carried = 0;
    if (right.high != 0 || product.high < 0 ||
        __builtin_mul_overflow(left.high, right.low, &carried))
        fail_too_wide();
    return with_sign(wide_add(product, {0, carried}), (a.high < 0) != (b.high < 0));
}

Wide long_divide(Wide a, Wide b, bool wants_remainder)
{
    if (b == Wide{})
        fail(PyExc_ZeroDivisionError, "integer division or modulo by zero");
    bool signs_differ = (a.high < 0) != (b.high < 0);
    Wide remainder = magnitude(a);
    Wide quotient = quotient_of(remainder, magnitude(b));
    if (signs_differ && !(remainder == Wide{})) {
        quotient = wide_add(quotient, widen(1));
        remainder = wide_sub(magnitude(b), remainder);
    }
    return wants_remainder ? with_sign(remainder, b.high < 0) : with_sign(quotient, signs_differ);
}

double long_truediv(Wide a, Wide b)
{
    /* Dividing by a power of two is exact, as in `hash / 2**64`. */
    if (b.high == 0 && b.low != 0 && (b.low & (b.low - 1)) == 0)
        return a.to_float() / b.to_float();
    Gil gil;
    Object quotient = owned(PyNumber_TrueDivide(wide_object(a).get(), wide_object(b).get()));
    return PyFloat_AsDouble(quotient.get());
}

Wide wide_lshift(Wide a, Wide count)
{
    if (count.high < 0)
        fail(PyExc_ValueError, "negative shift count");
    if (a == Wide{})
        return a;
    if (widen(254) < count)
        fail_too_wide();
    int64_t bits = count.small();
    return wide_mul(a,
                    bits < 128 ? Wide{Uint128{1} << bits, 0} : Wide{0, Int128{1} << (bits - 128)});
}

Wide wide_pow(Wide base, Wide exponent)
{
    return power_by_squares(base, exponent.to_int(), widen(1), wide_mul);
}

double wide_compare(Wide a, double b)
{
    if (a.is_small())
        return compare(a.small(), b);
    double rounded = a.to_float();
    if (rounded != b)
        return rounded < b ? -1 : rounded > b ? 1 : b;
    Gil gil;
    Object left = wide_object(a), right = owned(PyFloat_FromDouble(b));
    return PyObject_RichCompareBool(left.get(), right.get(), Py_GT) -
           PyObject_RichCompareBool(left.get(), right.get(), Py_LT);
}

double Wide::rounded() const
{
    if (high == 0)
        return static_cast<double>(low);
    Gil gil;
    return PyLong_AsDouble(wide_object(*this).get());
}

std::string Wide::text() const
{
    if (is_small())
        return int_text(small());
    Gil gil;
    return PyUnicode_AsUTF8(owned(PyObject_Str(wide_object(*this).get())).get());
}

} // namespace graft
