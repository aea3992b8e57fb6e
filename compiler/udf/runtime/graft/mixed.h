/* The value of a variable that holds both integers and floats, such as a total that starts at 0.
 * It remembers which it is, so that every result is Python's. */
#ifndef GRAFT_MIXED_H
#define GRAFT_MIXED_H
#include "numbers.h"

namespace GRAFT_PRIVATE graft
{

struct Number {
    double real = 0; /* of an integer too */
    int64_t integer = 0;
    bool whole = true;

    static Number of(int64_t value) { return {static_cast<double>(value), value, true}; }
    static Number of(double value) { return {value, 0, false}; }

    bool is_int() const { return whole; }
    double to_float() const { return real; }
    int64_t to_int() const { return whole ? integer : graft::to_int(real); }
    int64_t floor_to_int() const { return whole ? integer : graft::floor_to_int(real); }
    int64_t ceil_to_int() const { return whole ? integer : graft::ceil_to_int(real); }
    int64_t rounded() const { return whole ? integer : round_to_int(real); }
    int64_t exact_int() const { return whole ? integer : graft::exact_int(real); }
    Number negated() const { return whole ? of(neg(integer)) : of(-real); }
    Number absolute() const { return whole ? of(int_abs(integer)) : of(std::fabs(real)); }
    std::string text() const { return whole ? int_text(integer) : float_text(real); }

    int64_t index() const
    {
        if (GRAFT_UNLIKELY(!whole))
            fail(PyExc_TypeError, "'float' object cannot be interpreted as an integer");
        return integer;
    }

    bool operator==(const Number &other) const { return real == other.real && tie(other) == 0; }
    bool operator!=(const Number &other) const { return !(*this == other); }
    bool operator<(const Number &other) const
    {
        return real < other.real || (real == other.real && tie(other) < 0);
    }
    bool operator<=(const Number &other) const
    {
        return real < other.real || (real == other.real && tie(other) <= 0);
    }
    bool operator>(const Number &other) const { return other < *this; }
    bool operator>=(const Number &other) const { return other <= *this; }

    /* The sign of the difference, between numbers that round to the same double. */
    double tie(const Number &other) const
    {
        if (whole && other.whole)
            return static_cast<double>(integer - other.integer);
        if (whole)
            return compare(integer, other.real);
        return other.whole ? -compare(other.integer, real) : 0;
    }
};

inline Number int_number(int64_t value)
{
    return Number::of(value);
}

inline Number float_number(double value)
{
    return Number::of(value);
}

inline Number number_add(Number a, Number b)
{
    return a.whole && b.whole ? Number::of(add(a.integer, b.integer)) : Number::of(a.real + b.real);
}

inline Number number_sub(Number a, Number b)
{
    return a.whole && b.whole ? Number::of(sub(a.integer, b.integer)) : Number::of(a.real - b.real);
}

inline Number number_mul(Number a, Number b)
{
    return a.whole && b.whole ? Number::of(mul(a.integer, b.integer)) : Number::of(a.real * b.real);
}

inline double number_div(Number a, Number b)
{
    return a.whole && b.whole ? truediv(a.integer, b.integer) : float_div(a.real, b.real);
}

inline Number number_floordiv(Number a, Number b)
{
    if (a.whole && b.whole)
        return Number::of(floordiv(a.integer, b.integer));
    return Number::of(float_floordiv(a.real, b.real));
}

inline Number number_mod(Number a, Number b)
{
    if (a.whole && b.whole)
        return Number::of(mod(a.integer, b.integer));
    return Number::of(float_mod(a.real, b.real));
}

inline Number number_pow(Number a, Number b)
{
    if (a.whole && b.whole && b.integer >= 0)
        return Number::of(int_pow(a.integer, b.integer));
    return Number::of(float_pow(a.real, b.real));
}

inline bool is_unordered(const Number &number)
{
    return number.real != number.real;
}

} // namespace graft
#endif
