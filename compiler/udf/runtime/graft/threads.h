/* The threads of one fragment. Work is dealt out by position and never by who is idle, so a query
 * gives the same bits each time on the same number of threads. While they run, none holds the
 * interpreter's lock: what needs Python takes a Gil. */
#ifndef GRAFT_THREADS_H
#define GRAFT_THREADS_H
#include "errors.h"

#include <functional>

namespace GRAFT_PRIVATE graft
{

struct Worker {
    uint32_t lane = 0; /* 0 is the thread that called the runtime */
    int32_t polls_left = 1;
    /* Where its work stands in the order of one thread, from 1. The earliest failure is reported.
     */
    uint64_t position = 0;
};
inline thread_local Worker worker;

/* In a shared library each use of `worker` is a call. A thread's lane never changes, so the
 * compiler may make this one once. */
[[gnu::const]] uint32_t own_lane() noexcept;

/* The most threads that this query uses. */
extern uint32_t lane_count;

int64_t core_count();
/* For a host whose workers share a machine. It is otherwise one thread a core. */
void set_default_threads(int64_t count);
/* `wanted` is a number, or anything else for the default. */
void choose_threads(const std::string &wanted);
/* Calls `work` once on each lane, and throws the earliest failure. */
void on_all_lanes(const std::function<void()> &work);
/* Moves this thread to a position. False if an earlier one has failed. */
bool advance_to(uint64_t position);
void stop_threads();

/* Calls `work` with each number below `count`: on all lanes if that `pays`, else on this one. */
void for_each_part(size_t count, bool pays, const std::function<void(size_t)> &work);

void check_interruption();

/* Lets Ctrl-C, or another thread's failure, stop a loop. `turns` is how many this call is for. */
inline void poll(int32_t turns = 1)
{
    if (GRAFT_UNLIKELY((worker.polls_left -= turns) <= 0))
        check_interruption();
}

/* Guards what is filled in on first use. The thread then holds the interpreter's lock too. */
class FirstUse
{
  public:
    FirstUse();
    FirstUse(const FirstUse &) = delete;
    ~FirstUse();

  private:
    Gil gil;
};

/* For what a FirstUse fills in, and other threads read without one. */
template <class T> T acquired(const T &cell)
{
    return __atomic_load_n(&cell, __ATOMIC_ACQUIRE);
}

template <class T> void publish(T &cell, T value)
{
    __atomic_store_n(&cell, value, __ATOMIC_RELEASE);
}

/* Says that a value which the program computes on first use is there. */
class Flag
{
  public:
    bool is_set() const { return acquired(state); }
    void set(bool value) { publish(state, value); }

  private:
    bool state = false;
};

} // namespace graft
#endif
