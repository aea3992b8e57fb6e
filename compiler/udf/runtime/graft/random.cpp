#include "random.h"

namespace graft
{
namespace
{

constexpr uint64_t increment = 0x9E3779B97F4A7C15;
constexpr int64_t phase_count = 3;

uint64_t seed_hash = 0;

/* A vertex's stream is worked out when it first draws. */
thread_local struct {
    uint64_t state;
    uint32_t vertex;
    int64_t phase;
    bool is_pending;
} stream;

uint64_t mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

uint64_t absorb(uint64_t state, uint64_t bits)
{
    return mix((state ^ bits) + increment);
}

/* FNV-1a. */
uint64_t hash_text(const std::string &text)
{
    uint64_t hash = 0xCBF29CE484222325;
    for (char byte : text)
        hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001B3;
    return hash;
}

void set_stream(uint64_t state)
{
    stream = {state, 0, 0, false};
}

void open_vertex_stream()
{
    Vertex v{stream.vertex};
    uint64_t id = ids_are_numbers() ? v.id_as_int() : hash_text(v.id());
    uint64_t own = absorb(absorb(seed_hash, hash_text(v.label())), id);
    set_stream(absorb(own, phase_count * superstep() + stream.phase));
}

} // namespace

void start_draws()
{
    std::string seed = get_config("seed");
    set_stream(seed_hash = hash_text(seed.empty() ? "0" : seed));
}

void draw_for_vertex(Vertex v, int64_t phase)
{
    stream = {0, v.index, phase, true};
}

void draw_for_fragment()
{
    set_stream(absorb(absorb(seed_hash, fid()), superstep()));
}

void reseed(const std::string &text)
{
    set_stream(hash_text(text));
}

uint64_t random_bits(int64_t count)
{
    if (stream.is_pending)
        open_vertex_stream();
    return mix(stream.state += increment) >> (64 - count);
}

double random_float()
{
    return static_cast<double>(random_bits(53)) * 0x1p-53;
}

int64_t random_below(int64_t limit)
{
    for (;;) {
        uint64_t drawn = random_bits(64 - __builtin_clzll(limit));
        if (drawn < static_cast<uint64_t>(limit))
            return static_cast<int64_t>(drawn);
    }
}

int64_t random_range(int64_t start, int64_t stop)
{
    if (stop <= start)
        fail(PyExc_ValueError, "empty range for randrange()");
    return start + random_below(sub(stop, start));
}

int64_t random_position(int64_t size)
{
    if (size == 0)
        fail(PyExc_IndexError, "Cannot choose from an empty sequence");
    return random_below(size);
}

} // namespace graft
