#include "service/worker.h"
#include "handlers/result.h"
#include "service/log.h"
#include "service/protocol.h"
#include "service/sandbox.h"
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Freed memory up to this size is kept for the next job, which then takes no page faults. */
#define KEPT_MEMORY (32 * MIB)
/* A worker that is left this much larger by its jobs makes way for a new one. */
#define MAX_GROWTH (128 * MIB)

static void out_of_memory(void)
{
    _exit(WORKER_EXIT_OUT_OF_MEMORY);
}

/* jansson would drop what it cannot allocate, and the reply would lack it. */
static void *allocate_or_exit(size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        out_of_memory();
    return memory;
}

static _Noreturn void fail(const char *what)
{
    complain("worker: %s: %s", what, strerror(errno));
    _exit(WORKER_EXIT_FAILED);
}

static size_t address_space(int statm)
{
    char text[32] = {0};
    if (pread(statm, text, sizeof text - 1, 0) <= 0)
        fail("cannot read /proc/self/statm");
    return strtoull(text, NULL, 10) * (size_t)getpagesize();
}

static void send_or_exit(Message message)
{
    if (channel_send(WORKER_SOCKET, message, NEVER) != CHANNEL_OK)
        _exit(WORKER_EXIT_RETIRED);
}

/* The answer goes out before anything is freed, which takes time of its own. */
static void answer(Message message)
{
    Arena *arena = arena_create();
    Order order;
    json_t *options = protocol_decode_order(message, arena, &order)
                          ? json_loads(order.options, JSON_ALLOW_NUL, NULL)
                          : NULL;
    if (!options)
        fail("cannot decode an order");
    order.job.options = options;
    JobResult result = job_run(&order.job, arena);
    Message reply;
    reply.data = result_encode(&order.job, &result, &order.key, arena, &reply.size);
    send_or_exit(reply);
    free(reply.data);
    job_result_release(&result);
    json_decref(options);
    arena_destroy(arena);
}

static void answer_next_order(void)
{
    Message message;
    ChannelStatus status = channel_receive(WORKER_SOCKET, SIZE_MAX, NEVER, &message);
    if (status != CHANNEL_OK)
        _exit(status == CHANNEL_TOO_LARGE ? WORKER_EXIT_OUT_OF_MEMORY : WORKER_EXIT_RETIRED);
    answer(message);
    free(message.data);
}

static void prepare(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "graftd-worker");
    closefrom(WORKER_SOCKET + 1);
    mallopt(M_MMAP_THRESHOLD, KEPT_MEMORY / 4);
    mallopt(M_TRIM_THRESHOLD, KEPT_MEMORY);
    arena_on_exhaustion(out_of_memory);
    json_set_alloc_funcs(allocate_or_exit, free);
    digest_of("", 0); /* OpenSSL reads its configuration on first use */
    if (!job_prepare())
        fail("cannot start CPython");
}

void worker_main(size_t job_memory, const char *build)
{
    /* pip replaces the library under a running server, whose cache keys name the old build. */
    if (!string_equal(build, job_compiler_build())) {
        complain("worker: another build has been installed; restart graftd");
        _exit(WORKER_EXIT_FAILED);
    }
    prepare();
    int statm = open("/proc/self/statm", O_RDONLY);
    size_t idle_size = address_space(statm);
    if (!sandbox_close(idle_size + job_memory))
        fail("cannot close the sandbox");
    send_or_exit((Message){(char *)job_bundle_start().data, job_bundle_start().length});
    size_t max_size = idle_size + (job_memory / 4 < MAX_GROWTH ? job_memory / 4 : MAX_GROWTH);
    do
        answer_next_order();
    while (address_space(statm) <= max_size);
    _exit(WORKER_EXIT_RETIRED);
}
