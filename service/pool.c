#include "service/pool.h"
#include "service/log.h"
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#define RESTART_DELAY SECOND
/* A job queues as if it had arrived later by this much a byte, about ten times what compiling it
 * costs. So small jobs pass large ones, and yet a large one's turn comes. */
#define DELAY_PER_BYTE ((Micros)2)

typedef struct {
    WorkerProcess process; /* first, so that a borrower's pointer leads back here */
    Pool *pool;
    pthread_t keeper;
    bool running;
    bool lent;
    bool lent_to_large;
    bool timed_out;
} Worker;

typedef struct Waiter {
    Micros turn;
    bool large;
    pthread_cond_t served;
    Worker *worker;
    TAILQ_ENTRY(Waiter) link;
} Waiter;

struct Pool {
    const Config *config;
    Metrics *metrics;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    Worker *workers;
    TAILQ_HEAD(, Waiter) queue; /* by turn */
    size_t large_queued;
    size_t large_running;
    size_t failed_starts;
    bool halted;
};

static Worker *find_idle(const Pool *pool)
{
    for (Worker *worker = pool->workers; worker < pool->workers + pool->config->workers; worker++)
        if (worker->running && !worker->lent)
            return worker;
    return NULL;
}

/* Large jobs leave one worker to small ones. */
static Waiter *next_in_turn(const Pool *pool)
{
    bool room_for_large = !pool->large_running || pool->large_running + 1 < pool->config->workers;
    Waiter *waiter = TAILQ_FIRST(&pool->queue);
    while (waiter && waiter->large && !room_for_large)
        waiter = TAILQ_NEXT(waiter, link);
    return waiter;
}

static void enqueue(Pool *pool, Waiter *waiter)
{
    Waiter *later = TAILQ_FIRST(&pool->queue);
    while (later && later->turn <= waiter->turn)
        later = TAILQ_NEXT(later, link);
    if (later)
        TAILQ_INSERT_BEFORE(later, waiter, link);
    else
        TAILQ_INSERT_TAIL(&pool->queue, waiter, link);
    pool->large_queued += waiter->large;
    pool->metrics->queued++;
}

static void dequeue(Pool *pool, Waiter *waiter)
{
    TAILQ_REMOVE(&pool->queue, waiter, link);
    pool->large_queued -= waiter->large;
    pool->metrics->queued--;
}

static void serve_waiters(Pool *pool)
{
    Worker *worker;
    Waiter *waiter;
    while (!pool->halted && (waiter = next_in_turn(pool)) && (worker = find_idle(pool))) {
        dequeue(pool, waiter);
        worker->lent = true;
        worker->lent_to_large = waiter->large;
        pool->large_running += waiter->large;
        pool->metrics->busy_workers++;
        waiter->worker = worker;
        pthread_cond_signal(&waiter->served);
    }
}

/* Large jobs leave half of the queue to small ones. */
static bool is_overfull(const Pool *pool, const Waiter *newest)
{
    size_t size = pool->config->queue_size;
    return pool->metrics->queued > size || (newest->large && pool->large_queued > (size + 1) / 2);
}

static void await_worker(Pool *pool, Waiter *waiter, Micros deadline, Problem *problem)
{
    enqueue(pool, waiter);
    serve_waiters(pool);
    bool full = is_overfull(pool, waiter);
    while (!waiter->worker && !full && !pool->halted &&
           condition_wait_until(&waiter->served, &pool->mutex, deadline))
        ;
    if (waiter->worker)
        return;
    dequeue(pool, waiter);
    if (pool->halted)
        problem_set(problem, PROBLEM_NOT_READY, "the server is stopping");
    else
        problem_set(problem, PROBLEM_OVERLOADED,
                    full ? "the queue of jobs is full (--queue-size)"
                         : "no worker became free in time (--queue-timeout)");
}

const WorkerProcess *pool_borrow(Pool *pool, size_t size, Problem *problem)
{
    Micros arrival = clock_now();
    Waiter waiter = {.turn = arrival + (Micros)size * DELAY_PER_BYTE,
                     .large = size > LARGE_REQUEST_SIZE,
                     .served = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&pool->mutex);
    await_worker(pool, &waiter, arrival + pool->config->queue_timeout, problem);
    pthread_mutex_unlock(&pool->mutex);
    if (!waiter.worker)
        return NULL;
    histogram_observe(&pool->metrics->queue_wait, clock_now() - arrival);
    return &waiter.worker->process;
}

static void set_running(Worker *worker, bool running)
{
    if (running && !worker->running)
        worker->pool->metrics->workers++;
    if (!running && worker->running)
        worker->pool->metrics->workers--;
    worker->running = running;
}

void pool_return(Pool *pool, const WorkerProcess *process, WorkerCondition condition)
{
    Worker *worker = (Worker *)process;
    pthread_mutex_lock(&pool->mutex);
    worker->lent = false;
    worker->timed_out = condition == WORKER_TIMED_OUT;
    pool->large_running -= worker->lent_to_large;
    pool->metrics->busy_workers--;
    if (condition != WORKER_SOUND)
        set_running(worker, false);
    if (!worker->running)
        pthread_cond_broadcast(&pool->changed);
    serve_waiters(pool);
    pthread_mutex_unlock(&pool->mutex);
}

static void count_restart(const Worker *worker, WorkerEnd end)
{
    RestartReason reason = RESTART_CRASH;
    if (worker->timed_out)
        reason = RESTART_TIMEOUT;
    else if (end.signal)
        log_warning("worker %d was killed by SIG%s", worker->process.pid, sigabbrev_np(end.signal));
    else if (end.status == WORKER_EXIT_OUT_OF_MEMORY)
        reason = RESTART_MEMORY;
    else if (end.status == WORKER_EXIT_RETIRED)
        reason = RESTART_RETIRED;
    else
        log_warning("worker %d ended with status %d", worker->process.pid, end.status);
    worker->pool->metrics->restarts[reason]++;
}

/* Called with the mutex held, which it drops while it waits. */
static void attend(Worker *worker)
{
    Pool *pool = worker->pool;
    worker->timed_out = false;
    set_running(worker, true);
    if (pool->halted)
        worker_process_kill(&worker->process);
    serve_waiters(pool);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->mutex);
    WorkerEnd end = worker_process_await_end(&worker->process);
    pthread_mutex_lock(&pool->mutex);
    set_running(worker, false);
    while (worker->lent)
        pthread_cond_wait(&pool->changed, &pool->mutex);
    if (!pool->halted)
        count_restart(worker, end);
    worker_process_reap(&worker->process);
}

static void *keep_running(void *argument)
{
    Worker *worker = argument;
    Pool *pool = worker->pool;
    pthread_mutex_lock(&pool->mutex);
    while (!pool->halted) {
        pthread_mutex_unlock(&pool->mutex);
        bool started = worker_process_start(&worker->process, pool->config);
        pthread_mutex_lock(&pool->mutex);
        if (started) {
            attend(worker);
            continue;
        }
        pool->failed_starts++;
        pthread_cond_broadcast(&pool->changed);
        Micros retry = clock_now() + RESTART_DELAY;
        while (!pool->halted && condition_wait_until(&pool->changed, &pool->mutex, retry))
            ;
    }
    pthread_mutex_unlock(&pool->mutex);
    return NULL;
}

Pool *pool_start(const Config *config, Metrics *metrics)
{
    Pool *pool = NEW(Pool);
    *pool = (Pool){config, metrics, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                   allocated(calloc(config->workers, sizeof(Worker)))};
    TAILQ_INIT(&pool->queue);
    pthread_mutex_lock(&pool->mutex);
    for (Worker *worker = pool->workers; worker < pool->workers + config->workers; worker++) {
        worker->pool = pool;
        thread_start_or_abort(&worker->keeper, keep_running, worker);
    }
    while (metrics->workers < config->workers && !pool->failed_starts)
        pthread_cond_wait(&pool->changed, &pool->mutex);
    bool ready = !pool->failed_starts;
    pthread_mutex_unlock(&pool->mutex);
    if (ready)
        return pool;
    pool_destroy(pool);
    return NULL;
}

void pool_halt(Pool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    pool->halted = true;
    for (size_t i = 0; i < pool->config->workers; i++)
        if (pool->workers[i].running)
            worker_process_kill(&pool->workers[i].process);
    for (Waiter *waiter = TAILQ_FIRST(&pool->queue); waiter; waiter = TAILQ_NEXT(waiter, link))
        pthread_cond_signal(&waiter->served);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->mutex);
}

void pool_destroy(Pool *pool)
{
    pool_halt(pool);
    for (size_t i = 0; i < pool->config->workers; i++)
        pthread_join(pool->workers[i].keeper, NULL);
    free(pool->workers);
    free(pool);
}
