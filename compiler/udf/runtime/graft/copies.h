/* What is done to a value of any type, part by part: copying it, sharing it among threads and
 * comparing it. */
#ifndef GRAFT_COPIES_H
#define GRAFT_COPIES_H
#include "dict.h"
#include "held.h"
#include "list.h"
#include "mixed.h"

namespace GRAFT_PRIVATE graft
{

template <class T> constexpr bool is_reference = is_list<T> || is_dict<T> || is_record<T>;
template <class T> constexpr bool has_parts = is_reference<T> || is_tuple<T> || is_optional<T>;

/* Whether a change to a value can be seen through a copy that `=` made. */
template <class T> constexpr bool is_mutable = is_reference<T> || std::is_same_v<T, Held>;
template <class T> constexpr bool is_mutable<Optional<T>> = is_mutable<T>;
template <class... Items> constexpr bool is_mutable<Tuple<Items...>> = (is_mutable<Items> || ...);

template <class T> constexpr bool is_flat_container = false;
template <class T, class Items> constexpr bool is_flat_container<List<T, Items>> = !is_mutable<T>;
template <class K, class V> constexpr bool is_flat_container<Dict<K, V>> = !is_mutable<V>;

/* Visits items, fields, or each key and then its value. */
template <class Value, class Visit> void each_part(Value &value, const Visit &visit)
{
    using T = std::remove_const_t<Value>;
    if constexpr (is_optional<T>) {
        if (value.is_present)
            visit(value.value);
    } else if constexpr (is_tuple<T>) {
        each_item(visit, value);
    } else if constexpr (is_record<T>) {
        each_item(visit, value.shared.storage());
    } else if constexpr (is_list<T>) {
        for (auto &item : value.shared.storage())
            visit(item);
    } else if constexpr (is_dict<T>) {
        for (auto &entry : value.entries()) {
            visit(entry.key);
            visit(entry.value);
        }
    }
}

/* Whether a value can hold one container in two places, which its copy must then do too. */
template <class T> constexpr bool can_repeat = false;
template <class T> constexpr bool can_repeat<Optional<T>> = can_repeat<T>;
template <class T, class Items> constexpr bool can_repeat<List<T, Items>> = is_mutable<T>;
template <class K, class V> constexpr bool can_repeat<Dict<K, V>> = is_mutable<V>;
template <class... Items>
constexpr bool can_repeat<Tuple<Items...>> = (can_repeat<Items> || ...) ||
                                             (int{is_mutable<Items>} + ...) > 1;
template <class... Fields>
constexpr bool can_repeat<Record<Fields...>> = can_repeat<Tuple<Fields...>>;

/* The containers that a walk over one value has met, each with a note. */
template <class Note> class Visited
{
  public:
    const Note *find(const AnyBox *box) const
    {
        const auto *entry = notes.find(reinterpret_cast<intptr_t>(box));
        return entry != nullptr ? &entry->value : nullptr;
    }
    void add(const AnyBox *box, Note note) { notes.append(reinterpret_cast<intptr_t>(box), note); }
    size_t size() const { return notes.size(); }

  private:
    Table<intptr_t, Note> notes;
};

/* Replaces a container by a new one with the same items. */
template <class T> void copy_container(T &value)
{
    T original = std::move(value);
    value.shared.create();
    if constexpr (is_dict<T>) {
        value.reserve(original.size());
        for (const auto &entry : original.entries())
            value.shared.storage().append(entry.key, entry.value);
    } else {
        value.shared.storage() = *original.shared;
    }
}

/* `copies` is null for a part of a value that cannot repeat. */
template <class T> void unshare_part(T &value, Visited<AnyBox *> *copies)
{
    if constexpr (std::is_same_v<T, Held>) {
        value = Held::unpickled(value.pickled());
    } else if constexpr (is_reference<T>) {
        const AnyBox *original = value.shared.box();
        if (AnyBox *const *copy = copies != nullptr ? copies->find(original) : nullptr)
            return value.shared.share(*copy);
        copy_container(value);
        if (copies != nullptr)
            copies->add(original, value.shared.box());
    }
    if constexpr (is_mutable<T> && !is_flat_container<T>)
        each_part(value, [&](auto &part) { unshare_part(part, copies); });
}

/* Makes a value the only holder of what it holds. */
template <class T> void unshare(T &value)
{
    if constexpr (can_repeat<T>) {
        T original = value; /* so that no copy gets the address of a container that was met */
        Visited<AnyBox *> copies;
        unshare_part(value, &copies);
    } else {
        unshare_part(value, nullptr);
    }
}

template <class T> T copy_of(T value)
{
    unshare(value);
    return value;
}

/* Turns its references into borrowed ones, which any thread may read through. */
template <class T> void hand_over(T &value, Keeper &keeper)
{
    if constexpr (is_reference<T>) {
        if (!value.shared.hand_to(keeper))
            return;
    }
    if constexpr (is_dict<T>)
        value.entries(); /* closes its gaps, which no reader may do */
    if constexpr (is_mutable<T> && !is_flat_container<T>)
        each_part(value, [&](auto &part) { hand_over(part, keeper); });
}

extern Keeper constant_keeper;

template <class T> void keep_constant(T *value)
{
    hand_over(*value, constant_keeper);
}

/* Python's `==`, for two values of one type. */
template <class T> bool same_value(const T &left, const T &right)
{
    bool same = true;
    auto compare = [&](const auto &a, const auto &b) { same = same && same_value(a, b); };
    if constexpr (is_optional<T>) {
        same = left.is_present == right.is_present &&
               (left.is_none() || same_value(left.value, right.value));
    } else if constexpr (is_tuple<T>) {
        each_item(compare, left, right);
    } else if constexpr (is_record<T>) {
        each_item(compare, *left.shared, *right.shared);
    } else if constexpr (is_list<T>) {
        same = left.size() == right.size();
        for (int64_t i = 0; same && i < left.size(); i++)
            compare((*left.shared)[i], (*right.shared)[i]);
    } else if constexpr (is_dict<T>) {
        same = left.size() == right.size();
        for (const auto &entry : left.entries()) {
            const auto *other = right.shared->find(entry.key);
            same = same && other != nullptr && same_value(entry.value, other->value);
        }
    } else if constexpr (!std::is_same_v<T, Member>) {
        same = same_item(left, right);
    }
    return same;
}

/* Makes the messages of one thread, for recipients that only read them. A container that is sent
 * again before it changes is not copied again. */
class Lender
{
  public:
    /* Replaces what the value holds by borrowed copies. */
    template <class T> void lend(T &value)
    {
        if constexpr (is_flat_container<T>) {
            lend_flat(value);
        } else if constexpr (is_reference<T>) {
            unshare(value);
            hand_over(value, lent);
        } else if constexpr (is_mutable<T>) {
            each_part(value, [&](auto &part) { lend(part); });
        }
    }

    /* What was lent before the last delivery has been read. */
    void deliver()
    {
        delivered.clear();
        delivered.swap(lent);
        std::fill(std::begin(recent), std::end(recent), Loan{});
    }

  private:
    struct Loan {
        AnyBox *original = nullptr, *copy = nullptr;
    };

    /* A box that has the address of a dead one is plain, and so is never taken for it. */
    template <class T> void lend_flat(T &value)
    {
        AnyBox *original = value.shared.box();
        Loan *loan = std::find_if(std::begin(recent), std::end(recent),
                                  [&](const Loan &each) { return each.original == original; });
        if (loan == std::end(recent)) {
            loan = &recent[turn++ % std::size(recent)];
        } else if (original->state != AnyBox::plain) {
            value = {};
            value.shared.borrow(loan->copy);
            return;
        }
        if (original->state == AnyBox::plain)
            original->state = AnyBox::copied;
        unshare(value);
        hand_over(value, lent);
        *loan = {original, value.shared.box()};
    }

    Loan recent[4];
    size_t turn = 0;
    Keeper lent, delivered;
};

} // namespace graft
#endif
