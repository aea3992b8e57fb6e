/* Python's dict and set. Both keep the order of insertion. */
#ifndef GRAFT_DICT_H
#define GRAFT_DICT_H
#include "graph.h"
#include "tuples.h"
#include "wide.h"

#include <algorithm>

namespace GRAFT_PRIVATE graft
{

/* The high bits are the good ones. */
template <class T> uint64_t hash_of(const T &key)
{
    constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    uint64_t bits = 0;
    if constexpr (std::is_same_v<T, Vertex>)
        bits = key.index;
    else if constexpr (std::is_same_v<T, std::string>)
        bits = std::hash<std::string>{}(key);
    else if constexpr (std::is_same_v<T, Wide>)
        bits = hash_of(static_cast<int64_t>(key.low));
    else if constexpr (is_optional<T>)
        bits = key.is_none() ? 0 : hash_of(key.value);
    else if constexpr (is_tuple<T>)
        each_item([&](const auto &item) { bits = (bits << 23 | bits >> 41) ^ hash_of(item); }, key);
    else
        bits = static_cast<uint64_t>(key) ^ static_cast<uint64_t>(key) >> 32;
    return bits * golden_ratio;
}

[[noreturn, gnu::cold]] void fail_key(int64_t key);
[[noreturn, gnu::cold]] void fail_key(const std::string &key);
[[noreturn, gnu::cold]] void fail_key(Vertex key);
template <class K> [[noreturn, gnu::cold]] void fail_key(const K & /* key */)
{
    fail(PyExc_KeyError, "the key is missing");
}

/* The value of each key of a set. */
struct Member {
};

/* Entries in order, a hash index of those past a few, and a bit for each key's hash. Most searches
 * that fail end at that bit, on a branch which the CPU can foresee. */
template <class K, class V> class Table
{
  public:
    struct Entry {
        K key;
        [[no_unique_address]] V value;
    };

    Table() = default;
    Table(const Table &) = delete;

    size_t size() const { return entries.size() - gap_count; }
    uint32_t removal_count() const { return removals; }

    const Entry *find(const K &key) const
    {
        uint64_t hash = hash_of(key), bit = hash >> filter_shift;
        if ((filter[bit / 64] >> bit % 64 & 1) == 0)
            return nullptr;
        if (slots != nullptr) {
            uint32_t slot = slots[slot_of(key, hash)];
            return slot != 0 ? &entries[slot - 1] : nullptr;
        }
        for (const Entry &entry : entries) {
            if (entry.key == key)
                return &entry;
        }
        return nullptr;
    }

    /* The key must be new. */
    void append(const K &key, const V &value)
    {
        if (GRAFT_UNLIKELY(entries.size() >= room))
            reserve(std::max(scan_limit, 2 * size()));
        entries.push_back({key, value});
        enter(entries.size() - 1);
    }

    void reserve(size_t count)
    {
        if (count <= room && entries.size() < room)
            return;
        if (count >= UINT32_MAX / 2)
            throw std::bad_alloc();
        room = scan_limit;
        while (room < count)
            room *= 2;
        entries.reserve(room);
        rebuild();
    }

    void erase(const Entry *entry)
    {
        removals++;
        size_t position = entry - entries.data();
        if (slots == nullptr) {
            entries.erase(entries.begin() + position);
            return;
        }
        free_slot(slot_of(entry->key, hash_of(entry->key)));
        entries[position] = {};
        gaps.resize(room);
        gaps[position] = true;
        for (gap_count++; !entries.empty() && gaps[entries.size() - 1]; gap_count--) {
            entries.pop_back();
            gaps[entries.size()] = false;
        }
    }

    void clear()
    {
        removals++;
        entries.clear();
        gap_count = room = 0;
        rebuild();
    }

    /* With no gaps among them. */
    std::vector<Entry> &in_order()
    {
        if (GRAFT_UNLIKELY(gap_count != 0))
            rebuild();
        return entries;
    }

    const Entry &last() const { return entries.back(); }

  private:
    static constexpr size_t scan_limit = 8;
    static constexpr unsigned small_filter_shift = 64 - 8;

    size_t home_of(uint64_t hash) const { return hash >> (filter_shift + 5); }
    size_t after(size_t slot) const { return (slot + 1) & (2 * room - 1); }

    size_t slot_of(const K &key, uint64_t hash) const
    {
        size_t slot = home_of(hash);
        while (slots[slot] != 0 && !(entries[slots[slot] - 1].key == key))
            slot = after(slot);
        return slot;
    }

    void enter(size_t position)
    {
        uint64_t hash = hash_of(entries[position].key), bit = hash >> filter_shift;
        filter[bit / 64] |= uint64_t{1} << bit % 64;
        if (slots == nullptr)
            return;
        size_t slot = home_of(hash);
        while (slots[slot] != 0)
            slot = after(slot);
        slots[slot] = position + 1;
    }

    /* Moves up the keys that had to pass the slot. */
    void free_slot(size_t hole)
    {
        size_t mask = 2 * room - 1;
        for (size_t slot = after(hole); slots[slot] != 0; slot = after(slot)) {
            size_t home = home_of(hash_of(entries[slots[slot] - 1].key));
            if (((slot - home) & mask) >= ((slot - hole) & mask))
                slots[std::exchange(hole, slot)] = slots[slot];
        }
        slots[hole] = 0;
    }

    void close_gaps()
    {
        size_t kept = 0;
        for (size_t i = 0; i < entries.size(); i++) {
            if (!gaps[i] && kept++ != i)
                entries[kept - 1] = std::move(entries[i]);
        }
        entries.resize(kept);
    }

    [[gnu::noinline]] void rebuild()
    {
        if (std::exchange(gap_count, 0) != 0)
            close_gaps();
        gaps.clear();
        bool is_small = room <= scan_limit;
        std::fill(std::begin(small_filter), std::end(small_filter), 0);
        index.reset(is_small ? nullptr : new char[room * 16]());
        filter = is_small ? small_filter : reinterpret_cast<uint64_t *>(index.get());
        slots = is_small ? nullptr : reinterpret_cast<uint32_t *>(index.get() + room * 8);
        filter_shift = is_small ? small_filter_shift : 64 - 6 - __builtin_ctzll(room);
        for (size_t position = 0; position < entries.size(); position++)
            enter(position);
    }

    uint64_t *filter = small_filter;
    unsigned filter_shift = small_filter_shift;
    uint32_t removals = 0;
    uint32_t *slots = nullptr; /* 2 * room of them: an entry's position plus 1, or 0 */
    std::vector<Entry> entries;
    size_t room = 0, gap_count = 0;
    uint64_t small_filter[4] = {};
    std::unique_ptr<char[]> index; /* the filter, then the slots */
    std::vector<bool> gaps;
};

template <class K, class V> struct Dict {
    using Entry = typename Table<K, V>::Entry;
    Shared<Table<K, V>> shared;

    static Dict create()
    {
        Dict dict;
        dict.shared.create();
        return dict;
    }

    int64_t size() const { return static_cast<int64_t>(shared->size()); }
    std::vector<Entry> &entries() const { return shared.storage().in_order(); }
    K key_at(int64_t index) const { return entries()[index].key; }
    V value_at(int64_t index) const { return entries()[index].value; }
    bool contains(const K &key) const { return shared->find(key) != nullptr; }
    V get(const K &key) const { return required(key)->value; }
    void reserve(int64_t count) const { shared.storage().reserve(count); }
    void clear() const { shared.changing().clear(); }

    V get_or(const K &key, const V &otherwise) const
    {
        const Entry *entry = shared->find(key);
        return entry != nullptr ? entry->value : otherwise;
    }

    void set(const K &key, const V &value) const
    {
        Table<K, V> &table = shared.changing();
        if (const Entry *entry = table.find(key))
            const_cast<Entry *>(entry)->value = value;
        else
            table.append(key, value);
    }

    void add(const K &key) const { set(key, {}); }

    V pop(const K &key) const
    {
        const Entry *entry = required(key);
        V value = entry->value;
        shared.changing().erase(entry);
        return value;
    }

    void discard(const K &key) const
    {
        if (const Entry *entry = shared->find(key))
            shared.changing().erase(entry);
    }

    K pop_key() const
    {
        if (size() == 0)
            fail(PyExc_KeyError, "pop from an empty set");
        K key = shared->last().key;
        shared.changing().erase(&shared->last());
        return key;
    }

    /* It differs once a key has come or gone. */
    int64_t stamp() const { return uint64_t{shared->removal_count()} << 32 | size(); }

    void check_stamp(int64_t expected) const
    {
        if (GRAFT_UNLIKELY(stamp() != expected))
            fail_changed(static_cast<uint32_t>(expected));
    }

  private:
    /* At the same size CPython may raise or go on, as the layout of its table has it. */
    [[noreturn, gnu::cold]] void fail_changed(int64_t former_size) const
    {
        const char *name = std::is_same_v<V, Member> ? "Set" : "dictionary";
        if (size() != former_size)
            fail(PyExc_RuntimeError, "%s changed size during iteration", name);
        fail_limit(PyExc_RuntimeError, "%s keys changed during iteration", name);
    }

    const Entry *required(const K &key) const
    {
        const Entry *entry = shared->find(key);
        if (entry == nullptr)
            fail_key(key);
        return entry;
    }
};

template <class T> constexpr bool is_dict = false;
template <class K, class V> constexpr bool is_dict<Dict<K, V>> = true;

} // namespace graft
#endif
