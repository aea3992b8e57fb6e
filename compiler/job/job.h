/* All that the service sees of the compilers. A result depends on the job and on the two
 * versions below, and on nothing else. */
#ifndef COMPILER_JOB_JOB_H
#define COMPILER_JOB_JOB_H
#include "compiler/base/compilation.h"
#include "compiler/base/options.h"

typedef enum {
    JOB_REWRITE,
    JOB_UDF,
    JOB_KIND_COUNT,
} JobKind;

typedef struct {
    const char *path;
    Str text;
} JobFile;

typedef struct {
    JobKind kind;
    bool single_source; /* sent as `source`, not as `files` */
    const JobFile *files;
    size_t file_count;
    const json_t *options; /* normalised */
} Job;

typedef enum {
    JOB_DONE,
    JOB_BAD_OPTIONS,  /* 400: such as a template that is not an expression */
    JOB_UNCOMPILABLE, /* 422: an error, or a warning under `strict` */
} JobOutcome;

typedef struct {
    JobOutcome outcome;
    json_t *fields;        /* the route's own fields of the reply; only `needs` unless JOB_DONE */
    json_t *diagnostics;   /* in wire form */
    ArtifactVec artifacts; /* in the arena; none unless JOB_DONE */
} JobResult;

/* These need no interpreter, and are safe in any thread of the front process. */

/* A hash of the compiler's sources and tables. */
const char *job_compiler_build(void);
/* The version of the CPython library that is loaded, such as "3.11.2". */
const char *job_parser_version(void);
/* The route's options, which tell a query string's text from its JSON. */
const OptionSpec *job_option_specs(JobKind kind);
/* Returns a new object, or refuses. `options` may be NULL. Dump it with JSON_SORT_KEYS. */
json_t *job_normalise_options(JobKind kind, const json_t *options, Refusal *refusal);
/* The packs of rules, as a new array; and one's file, which has no data after a refusal. */
json_t *job_packs(void);
Str job_pack(const char *name, Refusal *refusal);

/* Starts the interpreter and does all that needs files. Call it once, before the sandbox closes,
 * on the thread that will run jobs, with a stack of at least 8 MB. */
bool job_prepare(void);
/* The start of every bundle, most of its bytes, which results leave out. */
Str job_bundle_start(void);
JobResult job_run(const Job *job, Arena *arena);
void job_result_release(JobResult *result);
#endif
