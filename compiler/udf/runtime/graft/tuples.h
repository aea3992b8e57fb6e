/* Values with a fixed number of parts: None, a value that may be None, tuples and records. */
#ifndef GRAFT_TUPLES_H
#define GRAFT_TUPLES_H
#include "shared.h"

namespace GRAFT_PRIVATE graft
{

/* Inside a container CPython takes an object to equal itself, and our floats are no objects. */
[[noreturn, gnu::cold]] void fail_two_nans();
[[noreturn, gnu::cold]] void fail_none(bool for_attribute);

template <class T> bool same_item(const T &left, const T &right)
{
    if constexpr (std::is_floating_point_v<T>) {
        if (GRAFT_UNLIKELY(left != left && right != right))
            fail_two_nans();
    }
    return left == right;
}

template <class T> bool is_less(const T &left, const T &right)
{
    return left < right;
}

struct NoneType {
    bool operator==(NoneType /* other */) const { return true; }
    bool operator<(NoneType /* other */) const { fail_none(false); }
};

template <class T> struct Optional {
    T value{};
    bool is_present = false;

    Optional() = default;
    explicit Optional(T value) : value(std::move(value)), is_present(true) {}
    bool is_none() const { return !is_present; }
    const T &get(bool for_attribute) const
    {
        if (GRAFT_UNLIKELY(!is_present))
            fail_none(for_attribute);
        return value;
    }
    bool operator==(const Optional &other) const
    {
        return is_present == other.is_present && (!is_present || same_item(value, other.value));
    }
    bool operator<(const Optional &other) const { return get(false) < other.get(false); }
};

/* Ordered by the first unequal items; std::tuple differs where one is NaN. */
template <class First, class... Rest> struct Tuple {
    First first{};
    Tuple<Rest...> rest;

    Tuple() = default;
    Tuple(First first, Rest... rest) : first(std::move(first)), rest(std::move(rest)...) {}
    template <size_t index> auto &item() { return item_of<index>(*this); }
    template <size_t index> const auto &item() const { return item_of<index>(*this); }
    bool operator==(const Tuple &other) const
    {
        return same_item(first, other.first) && rest == other.rest;
    }
    bool operator<(const Tuple &other) const
    {
        return same_item(first, other.first) ? rest < other.rest : first < other.first;
    }

  private:
    template <size_t index, class Self> static auto &item_of(Self &self)
    {
        if constexpr (index == 0)
            return self.first;
        else
            return self.rest.template item<index - 1>();
    }
};

template <class First> struct Tuple<First> {
    First first{};

    Tuple() = default;
    explicit Tuple(First first) : first(std::move(first)) {}
    template <size_t> First &item() { return first; }
    template <size_t> const First &item() const { return first; }
    bool operator==(const Tuple &other) const { return same_item(first, other.first); }
    bool operator<(const Tuple &other) const
    {
        if constexpr (std::is_arithmetic_v<First>)
            return first < other.first;
        else
            return !same_item(first, other.first) && first < other.first;
    }
};

/* An instance of a data class. */
template <class... Fields> struct Record {
    Shared<Tuple<Fields...>> shared;

    static Record create(Fields... fields)
    {
        Record record;
        record.shared.create();
        record.shared.storage() = Tuple<Fields...>(std::move(fields)...);
        return record;
    }
    template <size_t index> auto item() const { return shared->template item<index>(); }
    template <size_t index, class T> void set(const T &value) const
    {
        shared.changing().template item<index>() = value;
    }
    bool operator==(const Record &other) const { return *shared == *other.shared; }
    bool operator<(const Record &other) const { return *shared < *other.shared; }
};

template <class T> struct IsTuple : std::false_type {
};
template <class... Items> struct IsTuple<Tuple<Items...>> : std::true_type {
    static constexpr size_t count = sizeof...(Items);
};
template <class T> constexpr bool is_tuple = IsTuple<std::remove_const_t<T>>::value;
template <class T> constexpr bool is_optional = false;
template <class T> constexpr bool is_optional<Optional<T>> = true;
template <class T> constexpr bool is_record = false;
template <class... Fields> constexpr bool is_record<Record<Fields...>> = true;

/* Visits the items of one or more tuples of one type, in step. */
template <class Visit, class T, class... Others>
void each_item(const Visit &visit, T &tuple, Others &...others)
{
    visit(tuple.first, others.first...);
    if constexpr (IsTuple<std::remove_const_t<T>>::count > 1)
        each_item(visit, tuple.rest, others.rest...);
}

/* Whether `<` may fail to order it: for a NaN, or a None. */
template <class T> bool is_unordered(const T &value)
{
    bool found = false;
    if constexpr (std::is_floating_point_v<T>)
        found = value != value;
    else if constexpr (is_optional<T>)
        found = value.is_none() || is_unordered(value.value);
    else if constexpr (is_record<T>)
        found = is_unordered(*value.shared);
    else if constexpr (is_tuple<T>)
        each_item([&](const auto &item) { found = found || is_unordered(item); }, value);
    return found;
}

} // namespace graft
#endif
