#include "service/program.h"
#include "service/server.h"
#include "service/worker.h"
#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2,
    MALLOC_ARENAS = 4
};
/* Workers inherit it. The parser and the passes recurse. */
#define STACK_SIZE (64 * MIB)
/* Larger blocks, such as bodies, go back to the system as soon as they are freed. */
#define MAPPED_BLOCK_SIZE (1 * MIB)

static void raise_limit(int resource, rlim_t wanted)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= wanted)
        return;
    limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
    setrlimit(resource, &limit);
}

/* If stderr came closed, the cache's file could take its number, and the log would be written
 * there. */
static void occupy_standard_descriptors(void)
{
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDWR);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        close(descriptor);
}

int program_run(char **command, char **words)
{
    if (words[0] && words[1] && words[2] && string_equal(words[0], WORKER_FLAG))
        worker_main(strtoull(words[1], NULL, 10), words[2]);
    Config config;
    ConfigOutcome outcome = config_load(&config, words);
    if (outcome != CONFIG_READY)
        return outcome == CONFIG_ANSWERED ? EXIT_SUCCESS : EXIT_USAGE;
    config.command = command;
    occupy_standard_descriptors();
    raise_limit(RLIMIT_STACK, STACK_SIZE);
    raise_limit(RLIMIT_NOFILE, RLIM_INFINITY);
    mallopt(M_ARENA_MAX, MALLOC_ARENAS);
    mallopt(M_MMAP_THRESHOLD, MAPPED_BLOCK_SIZE);
    mallopt(M_TRIM_THRESHOLD, 2 * MAPPED_BLOCK_SIZE);
    return server_run(&config) ? EXIT_SUCCESS : EXIT_FAILURE;
}
