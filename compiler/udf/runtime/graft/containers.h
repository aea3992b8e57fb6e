/* Python's tuple, list and dict, for elements of one known type. Lists and dicts are counted
 * references, so that assigning or passing one shares it, as in Python. */
#ifndef GRAFT_CONTAINERS_H
#define GRAFT_CONTAINERS_H
#include "graph.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace GRAFT_PRIVATE graft
{

/* Inside a container CPython takes an object to equal itself, and our floats are no objects. */
[[noreturn, gnu::cold]] void fail_two_nans();

template <class T> bool same_item(const T &left, const T &right)
{
    if constexpr (std::is_floating_point_v<T>) {
        if (GRAFT_UNLIKELY(left != left && right != right))
            fail_two_nans();
    }
    return left == right;
}

template <class T> bool holds_nan(const T &item)
{
    if constexpr (std::is_floating_point_v<T>)
        return item != item;
    else
        return false;
}

/* Tuples are ordered by their first unequal elements; std::tuple differs where one is NaN. */
template <class A, class B> struct Tuple2 {
    A first{};
    B second{};

    Tuple2() = default;
    Tuple2(A first, B second) : first(std::move(first)), second(std::move(second)) {}
    bool operator==(const Tuple2 &other) const
    {
        return same_item(first, other.first) && same_item(second, other.second);
    }
    bool operator<(const Tuple2 &other) const
    {
        if (!same_item(first, other.first))
            return first < other.first;
        return second < other.second;
    }
};

template <class A, class B, class C> struct Tuple3 {
    A first{};
    B second{};
    C third{};

    Tuple3() = default;
    Tuple3(A first, B second, C third)
        : first(std::move(first)), second(std::move(second)), third(std::move(third))
    {
    }
    bool operator==(const Tuple3 &other) const
    {
        return same_item(first, other.first) && same_item(second, other.second) &&
               same_item(third, other.third);
    }
    bool operator<(const Tuple3 &other) const
    {
        if (!same_item(first, other.first))
            return first < other.first;
        return same_item(second, other.second) ? third < other.third : second < other.second;
    }
};

template <class A, class B> bool holds_nan(const Tuple2<A, B> &tuple)
{
    return holds_nan(tuple.first) || holds_nan(tuple.second);
}

template <class A, class B, class C> bool holds_nan(const Tuple3<A, B, C> &tuple)
{
    return holds_nan(tuple.first) || holds_nan(tuple.second) || holds_nan(tuple.third);
}

/* std::shared_ptr without its atomic counts. */
template <class T> class Shared
{
  public:
    Shared() = default;
    Shared(const Shared &other) : box(other.box)
    {
        if (box != nullptr)
            box->references++;
    }
    Shared(Shared &&other) noexcept : box(std::exchange(other.box, nullptr)) {}
    Shared &operator=(Shared other) noexcept
    {
        std::swap(box, other.box);
        return *this;
    }
    ~Shared()
    {
        if (box != nullptr)
            release(box);
    }

    void create() { box = new Box; }
    T &operator*() const { return box->value; }
    T *operator->() const { return &box->value; }

  private:
    struct Box {
        size_t references = 1;
        T value;
    };
    [[gnu::noinline]] static void release(Box *box)
    {
        if (--box->references == 0)
            delete box;
    }

    Box *box = nullptr;
};

/* The positions 0 to count - 1, in the order that CPython's list.sort() gives them. */
std::vector<int64_t> cpython_order(int64_t count,
                                   const std::function<bool(int64_t, int64_t)> &is_less);

template <class T> class List
{
  public:
    static List create()
    {
        List list;
        list.items.create();
        return list;
    }

    int64_t size() const { return static_cast<int64_t>(items->size()); }
    T at(int64_t index) const { return (*items)[index]; }
    T get(int64_t index) const { return at(checked(index, "list index out of range")); }
    void set(int64_t index, const T &value) const
    {
        (*items)[checked(index, "list assignment index out of range")] = value;
    }
    void append(const T &value) const { items->push_back(value); }
    void clear() const { items->clear(); }
    void reverse() const { std::reverse(items->begin(), items->end()); }
    bool contains(const T &value) const
    {
        return std::any_of(items->begin(), items->end(),
                           [&](const T &item) { return same_item(item, value); });
    }

    T pop(int64_t index) const
    {
        index = checked(index, items->empty() ? "pop from empty list" : "pop index out of range");
        T value = at(index);
        items->erase(items->begin() + index);
        return value;
    }

    List copy() const { return repeat(1); }

    List repeat(int64_t count) const
    {
        List list = create();
        if (count <= 0 || items->empty())
            return list;
        if (static_cast<uint64_t>(count) > items->max_size() / items->size())
            throw std::bad_alloc();
        list.items->reserve(items->size() * count);
        for (; count > 0; count--) {
            for (int64_t i = 0; i < size(); i++)
                list.append(at(i));
        }
        return list;
    }

    void sort() const
    {
        auto is_ordered = [](const T &item) { return !holds_nan(item); };
        if (std::all_of(items->begin(), items->end(), is_ordered)) {
            if constexpr (std::is_integral_v<T>)
                std::sort(items->begin(), items->end());
            else
                std::stable_sort(items->begin(), items->end());
            return;
        }
        /* With a NaN among them, the result depends on the algorithm. */
        auto is_less = [&](int64_t a, int64_t b) { return at(a) < at(b); };
        std::vector<T> sorted;
        for (int64_t position : cpython_order(size(), is_less))
            sorted.push_back(at(position));
        items->swap(sorted);
    }

    /* The heap is laid out exactly as heapq's, since a program may look into the list. */
    void heappush(const T &value) const
    {
        append(value);
        raise(0, size() - 1, at(size() - 1));
    }

    T heappop() const
    {
        T top = at(checked(0, "index out of range"));
        T last = at(size() - 1);
        items->pop_back();
        if (!items->empty())
            sink(0, std::move(last));
        return top;
    }

    void heapify() const
    {
        for (int64_t root = size() / 2 - 1; root >= 0; root--)
            sink(root, at(root));
    }

  private:
    int64_t checked(int64_t index, const char *message) const
    {
        if (index < 0)
            index += size();
        if (GRAFT_UNLIKELY(index < 0 || index >= size()))
            fail(PyExc_IndexError, message);
        return index;
    }

    /* Puts `value` in the hole, or as far above it as it belongs, up to `root`. */
    void raise(int64_t root, int64_t hole, T value) const
    {
        std::vector<T> &heap = *items;
        for (; hole > root && value < heap[(hole - 1) / 2]; hole = (hole - 1) / 2)
            heap[hole] = std::move(heap[(hole - 1) / 2]);
        heap[hole] = std::move(value);
    }

    /* Moves the hole at `root` down to a leaf along the smaller children, and fills it. */
    void sink(int64_t root, T value) const
    {
        std::vector<T> &heap = *items;
        int64_t hole = root;
        for (int64_t child = 2 * hole + 1; child < size(); child = 2 * hole + 1) {
            if (child + 1 < size() && !(heap[child] < heap[child + 1]))
                child++;
            heap[hole] = std::move(heap[child]);
            hole = child;
        }
        raise(root, hole, std::move(value));
    }

    Shared<std::vector<T>> items;
};

inline uint64_t hash_of(int64_t key)
{
    constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    auto bits = static_cast<uint64_t>(key);
    return ((bits ^ bits >> 32) * golden_ratio) >> 32;
}

inline uint64_t hash_of(Vertex key)
{
    return hash_of(key.key());
}

inline uint64_t hash_of(const std::string &key)
{
    return std::hash<std::string>{}(key);
}

[[noreturn, gnu::cold]] void fail_key(int64_t key);
[[noreturn, gnu::cold]] void fail_key(const std::string &key);
[[noreturn, gnu::cold]] void fail_key(Vertex key);

template <class K, class V> class Dict
{
  public:
    static Dict create()
    {
        Dict dict;
        dict.table.create();
        dict.table->entries.reserve(scan_limit);
        return dict;
    }

    int64_t size() const { return static_cast<int64_t>(table->entries.size()); }
    K key_at(int64_t index) const { return table->entries[index].key; }
    V value_at(int64_t index) const { return table->entries[index].value; }
    bool contains(const K &key) const { return find(key) != nullptr; }

    V get(const K &key) const
    {
        const Entry *entry = find(key);
        if (entry == nullptr)
            fail_key(key);
        return entry->value;
    }

    V get_or(const K &key, const V &otherwise) const
    {
        const Entry *entry = find(key);
        return entry != nullptr ? entry->value : otherwise;
    }

    void set(const K &key, const V &value) const
    {
        if (Entry *entry = find(key)) {
            entry->value = value;
            return;
        }
        table->entries.push_back({key, value});
        if (table->entries.size() > scan_limit)
            index_last();
    }

    void clear() const
    {
        table->entries.clear();
        table->slots.clear();
    }

    void check_size(int64_t expected) const
    {
        if (GRAFT_UNLIKELY(size() != expected))
            fail(PyExc_RuntimeError, "dictionary changed size during iteration");
    }

  private:
    static constexpr size_t scan_limit = 16; /* a smaller dict has no slots */
    struct Entry {
        K key;
        V value;
    };
    struct Table {
        std::vector<Entry> entries;
        std::vector<size_t> slots; /* open addressing: an entry's position plus 1, or 0 */
    };

    size_t &slot_of(const K &key) const
    {
        size_t mask = table->slots.size() - 1, i = hash_of(key) & mask;
        while (table->slots[i] != 0 && !(table->entries[table->slots[i] - 1].key == key))
            i = (i + 1) & mask;
        return table->slots[i];
    }

    Entry *find(const K &key) const
    {
        if (!table->slots.empty()) {
            size_t slot = slot_of(key);
            return slot != 0 ? &table->entries[slot - 1] : nullptr;
        }
        for (Entry &entry : table->entries) {
            if (entry.key == key)
                return &entry;
        }
        return nullptr;
    }

    void index_last() const
    {
        size_t count = table->entries.size(), indexed = count - 1;
        if (2 * count > table->slots.size()) {
            table->slots.assign(std::max(8 * scan_limit, 4 * table->slots.size()), 0);
            indexed = 0;
        }
        for (; indexed < count; indexed++)
            slot_of(table->entries[indexed].key) = indexed + 1;
    }

    Shared<Table> table;
};

} // namespace graft
#endif
