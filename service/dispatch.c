#include "service/dispatch.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    Pool *pool;
    const Config *config;
    const Order *order;
    Problem *problem;
    Entry *entry;
} Attempt;

static size_t size_of(const Order *order)
{
    size_t size = strlen(order->options);
    for (size_t i = 0; i < order->job.file_count; i++)
        size += order->job.files[i].text.length;
    return size;
}

static ChannelStatus send_order(const Attempt *attempt, const WorkerProcess *worker,
                                Micros deadline)
{
    Message message = protocol_encode_order(attempt->order);
    if (!message.data)
        return CHANNEL_TOO_LARGE;
    ChannelStatus status = channel_send(worker->socket, message, deadline);
    free(message.data);
    return status;
}

static ChannelStatus converse(Attempt *attempt, const WorkerProcess *worker)
{
    Micros deadline = clock_now() + attempt->config->job_timeout;
    Message message;
    ChannelStatus status = send_order(attempt, worker, deadline);
    if (status == CHANNEL_OK)
        status = channel_receive(worker->socket, attempt->config->job_memory, deadline, &message);
    if (status == CHANNEL_OK)
        attempt->entry =
            protocol_decode_answer(message, &attempt->order->key, worker->bundle_start);
    return status;
}

static void explain_failure(const Attempt *attempt, ChannelStatus status, WorkerEnd end)
{
    const Config *config = attempt->config;
    if (status == CHANNEL_TIMEOUT)
        problem_set(attempt->problem, PROBLEM_TIME_LIMIT,
                    "the job ran past the time limit of %g s (--job-timeout)",
                    (double)config->job_timeout / SECOND);
    else if (status == CHANNEL_TOO_LARGE || end.status == WORKER_EXIT_OUT_OF_MEMORY)
        problem_set(attempt->problem, PROBLEM_MEMORY_LIMIT,
                    "the job went past the memory limit of %zu MiB (--job-memory)",
                    config->job_memory / MIB);
    else if (end.signal)
        problem_set(attempt->problem, PROBLEM_WORKER_DIED, "the worker died on this job (SIG%s)",
                    sigabbrev_np(end.signal));
    else
        problem_set(attempt->problem, PROBLEM_WORKER_DIED,
                    "the worker died on this job (status %d)", end.status);
}

/* Returns false if the worker had gone before it took the job, which can then go to another. */
static bool try_worker(Attempt *attempt)
{
    const WorkerProcess *worker =
        pool_borrow(attempt->pool, size_of(attempt->order), attempt->problem);
    if (!worker)
        return true;
    ChannelStatus status = converse(attempt, worker);
    if (attempt->entry) {
        pool_return(attempt->pool, worker, WORKER_SOUND);
        return true;
    }
    worker_process_kill(worker);
    explain_failure(attempt, status, worker_process_await_end(worker));
    pool_return(attempt->pool, worker, status == CHANNEL_TIMEOUT ? WORKER_TIMED_OUT : WORKER_LOST);
    return status != CHANNEL_UNREAD || attempt->problem->kind != PROBLEM_WORKER_DIED;
}

Entry *dispatch_order(Pool *pool, const Config *config, const Order *order, Problem *problem)
{
    Attempt attempt = {pool, config, order, problem};
    for (size_t tries = 0; tries <= config->workers && !try_worker(&attempt); tries++)
        ;
    return attempt.entry;
}
