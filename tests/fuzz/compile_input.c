#include "handlers/result.h"
#include "tests/fuzz/fuzz.h"
#include <assert.h>
#include <stdlib.h>

static const char *const paths[] = {"pkg/net.py", "pkg/parts.py", "pkg/__init__.py"};

static char *run(const Job *job, size_t *size)
{
    Arena *arena = arena_create();
    JobResult result = job_run(job, arena);
    assert(result.outcome == JOB_DONE || json_array_size(result.diagnostics));
    char *block = result_encode(job, &result, &(Digest){{0}}, arena, size);
    job_result_release(&result);
    arena_destroy(arena);
    return block;
}

/* The cache rests on a job always giving the same bytes, so one job in eight is run again. */
static void check_job(const Job *job)
{
    size_t size;
    char *block = run(job, &size);
    if (size % 8 == 0) {
        size_t size_again;
        char *block_again = run(job, &size_again);
        assert(size == size_again && memcmp(block, block_again, size) == 0);
        free(block_again);
    }
    free(block);
}

void compile_input(JobKind kind, Str input)
{
    static bool prepared;
    prepared = prepared || job_prepare();
    assert(prepared);

    Str line = take_until(&input, '\n');
    json_t *given = json_loadb(line.data, line.length, JSON_ALLOW_NUL, NULL);
    json_t *options = job_normalise_options(kind, given, &(Refusal){{0}});
    JobFile files[COUNT_OF(paths)];
    size_t count = 0;
    do {
        files[count] = (JobFile){paths[count], take_until(&input, '\1')};
    } while (++count < COUNT_OF(paths) && input.length);
    if (options)
        check_job(&(Job){kind, count == 1, files, count, options});
    json_decref(options);
    json_decref(given);
}
