/* Python's list and deque, for items of one known type. */
#ifndef GRAFT_LIST_H
#define GRAFT_LIST_H
#include "tuples.h"

#include <algorithm>
#include <deque>
#include <functional>

namespace GRAFT_PRIVATE graft
{

/* The positions 0 to count - 1, sorted. */
std::vector<int64_t> stable_order(int64_t count,
                                  const std::function<bool(int64_t, int64_t)> &is_less);
/* With a NaN or a None among the items, the result depends on the algorithm: this is CPython's. */
std::vector<int64_t> cpython_order(int64_t count,
                                   const std::function<bool(int64_t, int64_t)> &is_less);

template <class T> struct DequeItems : std::deque<T> {
    uint32_t removals = 0; /* and other changes that its size would not show */
};

template <class T, class Items = std::vector<T>> class List
{
  public:
    Shared<Items> shared;

    static List create()
    {
        List list;
        list.shared.create();
        return list;
    }

    int64_t size() const { return static_cast<int64_t>(shared->size()); }
    T at(int64_t index) const { return (*shared)[index]; }
    T get(int64_t index) const { return at(checked(index, "list index out of range")); }
    void set(int64_t index, const T &value) const
    {
        shared.changing()[checked(index, "list assignment index out of range")] = value;
    }
    void append(const T &value) const { shared.changing().push_back(value); }
    void reserve(int64_t count) const { shared.storage().reserve(count); }
    void clear() const { removing().clear(); }
    void reverse() const
    {
        Items &items = removing();
        std::reverse(items.begin(), items.end());
    }
    bool contains(const T &value) const { return find(value) != size(); }

    int64_t index(const T &value) const
    {
        int64_t position = find(value);
        if (position == size())
            fail(PyExc_ValueError, "the value is not in the list");
        return position;
    }

    int64_t count(const T &value) const
    {
        return std::count_if(shared->begin(), shared->end(),
                             [&](const T &item) { return same_item(item, value); });
    }

    void insert(int64_t index, const T &value) const
    {
        index = std::clamp<int64_t>(index < 0 ? index + size() : index, 0, size());
        Items &items = shared.changing();
        items.insert(items.begin() + index, value);
    }

    T pop(int64_t index) const
    {
        index = checked(index, size() == 0 ? "pop from empty list" : "pop index out of range");
        T value = at(index);
        Items &items = removing();
        items.erase(items.begin() + index);
        return value;
    }

    /* Puts the items from `end` on in the place of those from `start` to `stop`. */
    void splice(int64_t start, int64_t stop, int64_t end) const
    {
        Items &items = shared.changing();
        stop = std::max(start, stop);
        std::rotate(items.begin() + stop, items.begin() + end, items.end());
        items.erase(items.begin() + start, items.begin() + stop);
    }

    bool operator==(const List &other) const
    {
        return size() == other.size() && common_start(other) == size();
    }

    bool operator<(const List &other) const
    {
        int64_t place = common_start(other);
        return place < other.size() &&
               (place == size() || (*shared)[place] < (*other.shared)[place]);
    }

    List repeat(int64_t count) const
    {
        List list = create();
        if (count <= 0 || size() == 0)
            return list;
        if (static_cast<uint64_t>(count) > shared->max_size() / shared->size())
            throw std::bad_alloc();
        list.reserve(size() * count);
        for (; count > 0; count--) {
            for (int64_t i = 0; i < size(); i++)
                list.append(at(i));
        }
        return list;
    }

    void sort() const
    {
        Items &items = shared.changing();
        if (std::any_of(items.begin(), items.end(),
                        [](const T &item) { return is_unordered(item); }))
            sort_by(*this);
        else if constexpr (std::is_integral_v<T>)
            std::sort(items.begin(), items.end());
        else
            std::stable_sort(items.begin(), items.end());
    }

    /* `keys` has one for each item. */
    template <class Keys> void sort_by(const Keys &keys) const
    {
        if (keys.size() != size())
            fail(PyExc_ValueError, "list modified during sort");
        const auto &ranks = *keys.shared;
        bool is_total = std::none_of(ranks.begin(), ranks.end(),
                                     [](const auto &rank) { return is_unordered(rank); });
        auto is_less = [&](int64_t a, int64_t b) { return ranks[a] < ranks[b]; };
        Items sorted;
        sorted.reserve(size());
        for (int64_t position : (is_total ? stable_order : cpython_order)(size(), is_less))
            sorted.push_back(at(position));
        shared.changing().swap(sorted);
    }

    /* Of a deque. It differs once an item has come, gone or moved. */
    int64_t stamp() const { return (uint64_t{shared->removals} << 32) + size(); }

    void check_stamp(int64_t expected) const
    {
        if (GRAFT_UNLIKELY(stamp() != expected))
            fail(PyExc_RuntimeError, "deque mutated during iteration");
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
        shared.changing().pop_back();
        if (size() != 0)
            sink(0, std::move(last));
        return top;
    }

    void heapify() const
    {
        for (int64_t root = size() / 2 - 1; root >= 0; root--)
            sink(root, at(root));
    }

  private:
    Items &removing() const
    {
        Items &items = shared.changing();
        if constexpr (std::is_same_v<Items, DequeItems<T>>)
            items.removals++;
        return items;
    }

    int64_t common_start(const List &other) const
    {
        return std::mismatch(shared->begin(), shared->end(), other.shared->begin(),
                             other.shared->end(), same_item<T>)
                   .first -
               shared->begin();
    }

    int64_t find(const T &value) const
    {
        return std::find_if(shared->begin(), shared->end(),
                            [&](const T &item) { return same_item(item, value); }) -
               shared->begin();
    }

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
        Items &heap = shared.changing();
        for (; hole > root && value < heap[(hole - 1) / 2]; hole = (hole - 1) / 2)
            heap[hole] = std::move(heap[(hole - 1) / 2]);
        heap[hole] = std::move(value);
    }

    /* Moves the hole at `root` down to a leaf along the smaller children, and fills it. */
    void sink(int64_t root, T value) const
    {
        Items &heap = shared.changing();
        int64_t hole = root;
        for (int64_t child = 2 * hole + 1; child < size(); child = 2 * hole + 1) {
            if (child + 1 < size() && !(heap[child] < heap[child + 1]))
                child++;
            heap[hole] = std::move(heap[child]);
            hole = child;
        }
        raise(root, hole, std::move(value));
    }
};

template <class T> bool is_unordered(const List<T> &list)
{
    return std::any_of(list.shared->begin(), list.shared->end(),
                       [](const T &item) { return is_unordered(item); });
}

template <class T> using Deque = List<T, DequeItems<T>>;

template <class T> constexpr bool is_list = false;
template <class T, class Items> constexpr bool is_list<List<T, Items>> = true;

/* text.split(separator), and text.split(). */
List<std::string> split(const std::string &text, const std::string &separator);
List<std::string> split_words(const std::string &text);
std::string join(const std::string &separator, const List<std::string> &parts);

} // namespace graft
#endif
