#include "threads.h"

#include "numbers.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <sched.h>
#include <thread>
#include <vector>

namespace graft
{

uint32_t lane_count = 1;

namespace
{

constexpr int64_t max_lanes = 256;
constexpr int32_t poll_interval = 1024;
constexpr uint64_t no_failure = UINT64_MAX;
constexpr std::chrono::milliseconds signal_interval{20}, time_awake{2};

std::recursive_mutex first_use_mutex;
std::atomic<uint64_t> failed_position{no_failure};

class WithoutGil
{
  public:
    WithoutGil() : state(PyEval_SaveThread()) {}
    WithoutGil(const WithoutGil &) = delete;
    ~WithoutGil() { PyEval_RestoreThread(state); }

  private:
    PyThreadState *state;
};

/* Taking the interpreter's lock can take milliseconds while another Python thread runs. */
void check_signals()
{
    static std::chrono::steady_clock::time_point last;
    auto now = std::chrono::steady_clock::now();
    if (now - last < signal_interval)
        return;
    last = now;
    Gil gil;
    if (PyErr_CheckSignals() < 0) {
        worker.position = 0; /* before all work, so that every thread stops */
        throw Raised{};
    }
}

/* A thread that sleeps between two short tasks is often woken on its waker's core, and the two then
 * take turns beside an idle one. So it first waits awake, giving way to any other thread. */
template <class Test> void wait_awake(Test is_over)
{
    auto end = std::chrono::steady_clock::now() + time_awake;
    while (!is_over() && std::chrono::steady_clock::now() < end)
        std::this_thread::yield();
}

class Pool
{
  public:
    Pool() = default;
    Pool(const Pool &) = delete;

    ~Pool()
    {
        assign(nullptr);
        WithoutGil unlocked;
        for (std::thread &thread : threads)
            thread.join();
    }

    void run(const std::function<void()> &work)
    {
        while (threads.size() + 1 < lane_count)
            threads.emplace_back(&Pool::serve, this, threads.size() + 1);
        {
            WithoutGil unlocked;
            assign(&work);
            attempt(work);
            while (!wait_for_others())
                attempt(check_signals);
        }
        failed_position = no_failure;
        if (failure)
            throw *std::exchange(failure, std::nullopt);
    }

  private:
    void assign(const std::function<void()> *work)
    {
        std::lock_guard lock(mutex);
        task = work;
        busy = threads.size();
        turn++;
        assigned.notify_all();
    }

    bool wait_for_others()
    {
        auto are_done = [&] { return busy == 0; };
        wait_awake(are_done);
        if (are_done())
            return true;
        std::unique_lock lock(mutex);
        return finished.wait_for(lock, signal_interval, are_done);
    }

    /* Null when the pool is closing. */
    const std::function<void()> *next_task(uint64_t &last_turn)
    {
        auto is_assigned = [&] { return turn != last_turn; };
        wait_awake(is_assigned);
        if (!is_assigned()) {
            std::unique_lock lock(mutex);
            assigned.wait(lock, is_assigned);
        }
        last_turn = turn;
        return task;
    }

    void attempt(const std::function<void()> &work)
    {
        worker.position = 1;
        try {
            work();
        } catch (...) {
            Failure own = current_failure();
            std::lock_guard lock(mutex);
            if (worker.position < failed_position) {
                failed_position = worker.position;
                failure = std::move(own);
            }
        }
    }

    void serve(uint32_t lane)
    {
        worker.lane = lane;
        Gil state; /* holds a pending exception while the lock is let go */
        WithoutGil unlocked;
        uint64_t last_turn = 0;
        while (const auto *work = next_task(last_turn)) {
            attempt(*work);
            std::lock_guard lock(mutex);
            if (--busy == 0)
                finished.notify_one();
        }
    }

    std::vector<std::thread> threads;
    std::mutex mutex;
    std::condition_variable assigned, finished;
    const std::function<void()> *task = nullptr;
    std::atomic<uint64_t> turn = 0;
    std::atomic<size_t> busy = 0;
    std::optional<Failure> failure;
};

/* Not a smart pointer: at exit there is no interpreter for its destructor. */
Pool *pool = nullptr;
int64_t default_threads = 0;

} // namespace

uint32_t own_lane() noexcept
{
    return worker.lane;
}

int64_t core_count()
{
#ifdef CPU_COUNT
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return CPU_COUNT(&cores);
#endif
    return std::thread::hardware_concurrency();
}

void set_default_threads(int64_t count)
{
    default_threads = count;
}

void choose_threads(const std::string &wanted)
{
    int64_t count = 0;
    if (!parse_canonical_int(wanted, count) || count < 1)
        count = default_threads != 0 ? default_threads : core_count();
    lane_count = std::clamp<int64_t>(count, 1, max_lanes);
}

void on_all_lanes(const std::function<void()> &work)
{
    if (pool == nullptr)
        pool = new Pool;
    pool->run(work);
}

bool advance_to(uint64_t position)
{
    worker.position = position;
    return position <= failed_position.load(std::memory_order_relaxed);
}

void stop_threads()
{
    delete std::exchange(pool, nullptr);
    lane_count = 1;
}

void for_each_part(size_t count, bool pays, const std::function<void(size_t)> &work)
{
    if (!pays || lane_count == 1) {
        for (size_t part = 0; part < count; part++)
            work(part);
        return;
    }
    on_all_lanes([&] {
        for (size_t part = worker.lane; part < count && advance_to(part + 1); part += lane_count)
            work(part);
    });
}

void check_interruption()
{
    worker.polls_left = poll_interval;
    if (!advance_to(worker.position))
        fail_limit(PyExc_RuntimeError, "another thread has failed");
    if (worker.lane == 0)
        check_signals();
}

/* The holder may be waiting for the interpreter's lock, inside a request to the host. */
FirstUse::FirstUse()
{
    if (first_use_mutex.try_lock())
        return;
    WithoutGil unlocked;
    first_use_mutex.lock();
}

FirstUse::~FirstUse()
{
    first_use_mutex.unlock();
}

} // namespace graft
