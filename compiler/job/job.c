#include "compiler/job/job.h"
#include "compiler/job/upload_mistakes.h"
#include "compiler/python/parser.h"
#include "compiler/rewrite/driver/rewrite.h"
#include "compiler/rewrite/rules/packs.h"
#include "compiler/udf/bundle.h"
#include "compiler/udf/udf.h"

/* Defined by hash_sources.py. */
extern const char compiler_build[];

typedef struct {
    const OptionSpec *option_specs;
    json_t *(*normalise_options)(const json_t *options, Refusal *refusal);
    void (*run)(Compilation *comp);
} Compiler;

static const Compiler compilers[JOB_KIND_COUNT] = {
    [JOB_REWRITE] = {rewrite_option_specs, rewrite_normalise_options, rewrite_run},
    [JOB_UDF] = {udf_option_specs, udf_normalise_options, udf_run},
};

const char *job_compiler_build(void)
{
    return compiler_build;
}

const char *job_parser_version(void)
{
    return parser_version();
}

const OptionSpec *job_option_specs(JobKind kind)
{
    return compilers[kind].option_specs;
}

json_t *job_normalise_options(JobKind kind, const json_t *options, Refusal *refusal)
{
    return compilers[kind].normalise_options(options, refusal);
}

bool job_prepare(void)
{
    return udf_prepare() && parser_start();
}

Str job_bundle_start(void)
{
    return bundle_start();
}

static JobOutcome outcome_of(const Compilation *comp)
{
    bool strict = option_flag(comp->options, "strict");
    JobOutcome outcome = JOB_DONE;
    VEC_EACH (Diagnostic *, diagnostic, &comp->diagnostics) {
        const DiagnosticKind *kind = (*diagnostic)->kind;
        if (kind->blames_options)
            return JOB_BAD_OPTIONS;
        if (kind->severity == SEVERITY_ERROR || (strict && kind->severity == SEVERITY_WARNING))
            outcome = JOB_UNCOMPILABLE;
    }
    return outcome;
}

JobResult job_run(const Job *job, Arena *arena)
{
    Compilation comp = {
        .arena = arena,
        .single_source = job->single_source,
        .options = job->options,
        .fields = json_object(),
    };
    for (size_t i = 0; i < job->file_count; i++)
        VEC_PUSH(arena, &comp.files, source_create(arena, job->files[i].path, job->files[i].text));

    compilers[job->kind].run(&comp);
    if (job->single_source)
        upload_mistakes_report(&comp, comp.files.items[0]);

    JobResult result = {
        .outcome = outcome_of(&comp),
        .fields = comp.fields,
        .diagnostics = diagnostics_to_json(arena, &comp.diagnostics),
    };
    if (result.outcome == JOB_DONE) {
        result.artifacts = comp.artifacts;
        return result;
    }
    result.fields = json_pack("{s:O*}", "needs", json_object_get(comp.fields, "needs"));
    json_decref(comp.fields);
    return result;
}

void job_result_release(JobResult *result)
{
    json_decref(result->fields);
    json_decref(result->diagnostics);
    *result = (JobResult){0};
}

json_t *job_packs(void)
{
    return packs_list();
}

Str job_pack(const char *name, Refusal *refusal)
{
    return pack_text(name, "/packs", refusal);
}
