/* An integer of 256 bits, for what passes 64 on the way, as in a hash. Most such values are small
 * most of the time, so each operation tries 64 or 128 bits first. */
#ifndef GRAFT_WIDE_H
#define GRAFT_WIDE_H
#include "numbers.h"

namespace GRAFT_PRIVATE graft
{

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

/* In two's complement. */
struct Wide {
    Uint128 low = 0;
    Int128 high = 0;

    static Wide of(Int128 value) { return {static_cast<Uint128>(value), value >> 127}; }
    bool is_small() const { return *this == of(small()); }
    int64_t small() const { return static_cast<int64_t>(low); }

    int64_t to_int() const
    {
        if (GRAFT_UNLIKELY(!is_small()))
            fail_overflow();
        return small();
    }
    double to_float() const { return is_small() ? static_cast<double>(small()) : rounded(); }
    std::string text() const;
    /* Both are of the magnitude, as in Python. */
    int64_t bit_length() const;
    int64_t bit_count() const;
    Wide inverted() const { return {~low, ~high}; }

    bool operator==(const Wide &other) const { return low == other.low && high == other.high; }
    bool operator<(const Wide &other) const
    {
        return high != other.high ? high < other.high : low < other.low;
    }

  private:
    double rounded() const;
};

inline Wide widen(int64_t value)
{
    return Wide::of(value);
}

/* high * 2**64 + low, where `low` is unsigned. */
inline Wide wide_constant(int64_t high, int64_t low)
{
    return Wide::of(Int128{high} * (Int128{1} << 64) + static_cast<uint64_t>(low));
}

[[noreturn, gnu::cold]] void fail_too_wide();
Wide long_mul(Wide a, Wide b);
Wide long_divide(Wide a, Wide b, bool wants_remainder);
double long_truediv(Wide a, Wide b);
Wide wide_lshift(Wide a, Wide count);
Wide wide_pow(Wide base, Wide exponent);

inline Wide wide_add(Wide a, Wide b)
{
    Wide sum;
    bool carry = __builtin_add_overflow(a.low, b.low, &sum.low);
    if (GRAFT_UNLIKELY(__builtin_add_overflow(a.high, b.high, &sum.high) ||
                       __builtin_add_overflow(sum.high, Int128{carry}, &sum.high)))
        fail_too_wide();
    return sum;
}

inline Wide wide_sub(Wide a, Wide b)
{
    Wide rest;
    bool borrow = __builtin_sub_overflow(a.low, b.low, &rest.low);
    if (GRAFT_UNLIKELY(__builtin_sub_overflow(a.high, b.high, &rest.high) ||
                       __builtin_sub_overflow(rest.high, Int128{borrow}, &rest.high)))
        fail_too_wide();
    return rest;
}

inline Wide wide_mul(Wide a, Wide b)
{
    return a.is_small() && b.is_small() ? Wide::of(Int128{a.small()} * b.small()) : long_mul(a, b);
}

inline Wide wide_floordiv(Wide a, Wide b)
{
    if (a.is_small() && b.is_small() && b.small() != -1)
        return widen(floordiv(a.small(), b.small()));
    return long_divide(a, b, false);
}

inline Wide wide_mod(Wide a, Wide b)
{
    return a.is_small() && b.is_small() ? widen(mod(a.small(), b.small()))
                                        : long_divide(a, b, true);
}

inline double wide_truediv(Wide a, Wide b)
{
    return a.is_small() && b.is_small() ? truediv(a.small(), b.small()) : long_truediv(a, b);
}

inline Wide wide_and(Wide a, Wide b)
{
    return {a.low & b.low, a.high & b.high};
}

inline Wide wide_or(Wide a, Wide b)
{
    return {a.low | b.low, a.high | b.high};
}

inline Wide wide_xor(Wide a, Wide b)
{
    return {a.low ^ b.low, a.high ^ b.high};
}

inline Wide wide_rshift(Wide a, Wide count)
{
    if (GRAFT_UNLIKELY(count.high < 0))
        fail(PyExc_ValueError, "negative shift count");
    int64_t bits = count < widen(255) ? count.small() : 255;
    if (bits >= 128)
        return Wide::of(a.high >> (bits - 128));
    Uint128 carried = bits == 0 ? 0 : static_cast<Uint128>(a.high) << (128 - bits);
    return {a.low >> bits | carried, a.high >> bits};
}

/* As compare() in numbers.h. */
double wide_compare(Wide a, double b);

} // namespace graft
#endif
