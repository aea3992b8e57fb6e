#include "handlers/key.h"
#include "storage/platform.h"

static Hasher start_hash(const char *purpose, JobKind kind)
{
    Hasher hasher = hasher_start();
    hasher_add_string(hasher, purpose);
    hasher_add_string(hasher, GRAFT_VERSION);
    hasher_add_string(hasher, job_compiler_build());
    hasher_add_string(hasher, job_parser_version());
    hasher_add_number(hasher, kind);
    return hasher;
}

char *job_options_text(const Job *job)
{
    return allocated(json_dumps(job->options, JSON_COMPACT | JSON_SORT_KEYS));
}

Digest key_of_job(const Job *job, const char *options)
{
    Hasher hasher = start_hash("key", job->kind);
    hasher_add_string(hasher, options);
    hasher_add_number(hasher, job->single_source);
    for (size_t i = 0; i < job->file_count; i++) {
        hasher_add_string(hasher, job->files[i].path);
        hasher_add(hasher, job->files[i].text.data, job->files[i].text.length);
    }
    return hasher_finish(hasher);
}

Digest alias_of_request(JobKind kind, const char *wanted_type, const Request *request,
                        const Limits *limits)
{
    Hasher hasher = start_hash("alias", kind);
    hasher_add_number(hasher, limits->max_body_size);
    hasher_add_number(hasher, limits->max_file_size);
    hasher_add_number(hasher, limits->max_files);
    hasher_add_string(hasher, wanted_type);
    hasher_add_string(hasher, request->query);
    hasher_add_string(hasher, request->content_type);
    hasher_add(hasher, request->body.data, request->body.length);
    return hasher_finish(hasher);
}
