#include "service/worker_process.h"
#include "service/log.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define START_PATIENCE (60 * SECOND)
#define MAX_BUNDLE_START (16 * MIB)

/* The rest of the environment may hold secrets. */
static const char *const inherited[] = {"LD_LIBRARY_PATH=", "ASAN_OPTIONS=", "UBSAN_OPTIONS="};

static void select_environment(char *selected[COUNT_OF(inherited) + 1])
{
    size_t count = 0;
    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < COUNT_OF(inherited) && count < COUNT_OF(inherited); i++)
            if (str_starts_with(str_from(*variable), inherited[i]))
                selected[count++] = *variable;
    selected[count] = NULL;
}

static char **worker_arguments(const Config *config, Arena *arena)
{
    StringVec words = {0};
    for (char **word = config->command; *word; word++)
        VEC_PUSH(arena, &words, *word);
    VEC_PUSH(arena, &words, WORKER_FLAG);
    VEC_PUSH(arena, &words, string_format(arena, "%zu", config->job_memory));
    VEC_PUSH(arena, &words, job_compiler_build());
    VEC_PUSH(arena, &words, NULL);
    return (char **)words.items;
}

/* A new image, not a fork, so that it holds no token and no other client's source. It has a
 * process group of its own, so that Ctrl-C lets its job finish. */
static int spawn(pid_t *pid, int socket, const Config *config)
{
    Arena *arena = arena_create();
    char **arguments = worker_arguments(config, arena);
    char *environment[COUNT_OF(inherited) + 1];
    select_environment(environment);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, WORKER_SOCKET);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDOUT_FILENO);
    posix_spawnattr_t attributes;
    sigset_t no_signals;
    sigemptyset(&no_signals);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &no_signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    /* This is the running build, even once an upgrade has replaced its file. */
    int error = posix_spawn(pid, "/proc/self/exe", &actions, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    arena_destroy(arena);
    return error;
}

static bool await_ready(WorkerProcess *process)
{
    if (channel_receive(process->socket, MAX_BUNDLE_START, clock_now() + START_PATIENCE,
                        &process->bundle_start) == CHANNEL_OK)
        return true;
    log_warning("a worker ended or hung before it was ready");
    worker_process_kill(process);
    worker_process_reap(process);
    return false;
}

bool worker_process_start(WorkerProcess *process, const Config *config)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        log_warning("cannot start a worker: %s", strerror(errno));
        return false;
    }
    process->socket = ends[0];
    int error = spawn(&process->pid, ends[1], config);
    close(ends[1]);
    if (!error)
        return await_ready(process);
    log_warning("cannot start a worker: %s", strerror(error));
    close(ends[0]);
    return false;
}

void worker_process_kill(const WorkerProcess *process)
{
    kill(process->pid, SIGKILL);
}

WorkerEnd worker_process_await_end(const WorkerProcess *process)
{
    siginfo_t end = {0};
    while (waitid(P_PID, (id_t)process->pid, &end, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        ;
    return end.si_code == CLD_EXITED ? (WorkerEnd){.status = end.si_status}
                                     : (WorkerEnd){.signal = end.si_status};
}

void worker_process_reap(WorkerProcess *process)
{
    close(process->socket);
    waitpid(process->pid, NULL, 0);
    free(process->bundle_start.data);
    *process = (WorkerProcess){0};
}
