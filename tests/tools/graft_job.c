/* Runs one job in this process, with no server or sandbox: for debuggers and profilers.
 *     graft-job rewrite|udf [REPEATS [FOLDER]] < request.json
 * Prints the reply's fields and diagnostics, and writes the artifacts into FOLDER. */
#include "compiler/job/job.h"
#include <stdio.h>
#include <stdlib.h>

static Str json_text(const json_t *string)
{
    return (Str){json_string_value(string), json_string_length(string)};
}

static Job read_job(Arena *arena, JobKind kind, json_t *request)
{
    VEC(JobFile) files = {0};
    const json_t *source = json_object_get(request, "source");
    const char *path = option_string(request, "filename");
    if (source)
        VEC_PUSH(arena, &files, (JobFile){path ? path : "source.py", json_text(source)});
    json_t *text;
    json_object_foreach (json_object_get(request, "files"), path, text)
        VEC_PUSH(arena, &files, (JobFile){path, json_text(text)});
    return (Job){kind, source != NULL, files.items, files.count};
}

static bool write_artifacts(Arena *arena, const JobResult *result, const char *folder)
{
    VEC_EACH (Artifact, artifact, &result->artifacts) {
        FILE *file = fopen(string_format(arena, "%s/%s", folder, artifact->name), "wb");
        if (!file)
            return false;
        Str start = string_equal(artifact->media_type, MEDIA_BUNDLE) ? job_bundle_start() : STR("");
        size_t written = fwrite(start.data, 1, start.length, file);
        written += fwrite(artifact->bytes.data, 1, artifact->bytes.length, file);
        if (fclose(file) != 0 || written != start.length + artifact->bytes.length)
            return false;
    }
    return true;
}

static bool run(const Job *job, bool print, const char *folder)
{
    Arena *arena = arena_create();
    JobResult result = job_run(job, arena);
    bool done = result.outcome == JOB_DONE;
    if (print) {
        json_object_set(result.fields, "diagnostics", result.diagnostics);
        json_dumpf(result.fields, stdout, JSON_INDENT(1));
        putchar('\n');
        if (folder && !write_artifacts(arena, &result, folder)) {
            perror(folder);
            done = false;
        }
    }
    job_result_release(&result);
    arena_destroy(arena);
    return done;
}

static int complain(const char *message)
{
    fprintf(stderr, "graft-job: %s\n", message);
    return 2;
}

int main(int argc, char **argv)
{
    if (argc < 2 || !(string_equal(argv[1], "rewrite") || string_equal(argv[1], "udf")))
        return complain("usage: graft-job rewrite|udf [REPEATS [FOLDER]] < request.json");
    JobKind kind = string_equal(argv[1], "udf") ? JOB_UDF : JOB_REWRITE;
    json_error_t error;
    json_t *request = json_loadf(stdin, JSON_ALLOW_NUL, &error);
    if (!request)
        return complain(error.text);
    Refusal refusal;
    json_t *options = job_normalise_options(kind, json_object_get(request, "options"), &refusal);
    if (!options)
        return complain(refusal.message);
    if (!job_prepare())
        return complain("the interpreter did not start");

    Arena *arena = arena_create();
    Job job = read_job(arena, kind, request);
    job.options = options;
    for (long left = argc > 2 ? strtol(argv[2], NULL, 10) : 1; left > 1; left--)
        run(&job, false, NULL);
    bool done = run(&job, true, argc > 3 ? argv[3] : NULL);
    arena_destroy(arena);
    json_decref(options);
    json_decref(request);
    return done ? 0 : 1;
}
