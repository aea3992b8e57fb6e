#include "handlers/submission.h"
#include "handlers/source_path.h"
#include <stdlib.h>
#include <string.h>

#define DEFAULT_FILENAME "source.py"

BodyType body_type_of(const Request *request)
{
    Str type = header_main_value(str_from(request->content_type));
    /* curl --data-binary calls any body a form, so an archive is also known by its first bytes. */
    if (header_token_is(type, "application/x-tar") || is_tar(request->body))
        return BODY_TAR;
    if (header_token_is(type, "text/x-python") || header_token_is(type, "text/plain"))
        return BODY_SOURCE;
    return header_token_is(type, "multipart/form-data") ? BODY_MULTIPART : BODY_JSON;
}

bool submission_check_file_size(Submission *submission, const char *path, size_t size)
{
    size_t limit = submission->limits->max_file_size;
    return size <= limit ||
           problem_set(&submission->problem, PROBLEM_TOO_LARGE,
                       "%.200s has %zu bytes, past the limit of %zu a file (--max-file-size)", path,
                       size, limit);
}

/* Its JSON is also a Python expression, in which no rule would ever find fault. */
static bool is_notebook(const char *path, Str text)
{
    static const char key[] = "\"nbformat\"";
    return str_ends_with(str_from(path), ".ipynb") ||
           (str_starts_with(str_skip_space(str_without_bom(text)), "{") &&
            memmem(text.data, text.length, key, strlen(key)));
}

bool submission_add_file(Submission *submission, Str path, Str text)
{
    const Limits *limits = submission->limits;
    if (submission->files.count == limits->max_files)
        return problem_set(&submission->problem, PROBLEM_TOO_LARGE,
                           "the request has more than %zu files (--max-files)", limits->max_files);
    const char *name = path.data
                           ? source_path_normalise(submission->arena, path, &submission->problem)
                           : DEFAULT_FILENAME;
    if (!name || !submission_check_file_size(submission, name, text.length))
        return false;
    if (is_notebook(name, text))
        return problem_set(&submission->problem, PROBLEM_MALFORMED,
                           "%.200s is a notebook, not Python source: send its code, as "
                           "jupyter nbconvert --to script writes it",
                           name);
    VEC_PUSH(submission->arena, &submission->files, (JobFile){name, text});
    return true;
}

bool submission_add_options(Submission *submission, json_t *options)
{
    if (!options || json_is_null(options))
        return true;
    if (!json_is_object(options))
        return problem_set(&submission->problem, PROBLEM_BAD_OPTION,
                           "\"options\" must be an object, such as {\"rules\": [...]}");
    const char *name;
    json_t *value;
    json_object_foreach (options, name, value) {
        if (json_object_get(submission->options, name))
            return problem_set(&submission->problem, PROBLEM_BAD_OPTION,
                               "the option \"%.80s\" is given twice", name);
        json_object_set(submission->options, name, value);
    }
    return true;
}

static bool decode_body(Submission *submission, const Request *request)
{
    Str filename = {0};
    if (!decode_query(submission, request->query, &filename))
        return false;
    BodyType type = body_type_of(request);
    if (type == BODY_SOURCE) {
        submission->single_source = true;
        return submission_add_file(submission, filename, request->body);
    }
    if (filename.data)
        return problem_set(&submission->problem, PROBLEM_MALFORMED,
                           "\"filename\" in the query names a text/x-python body; "
                           "any other body names its own files");
    if (type == BODY_TAR)
        return decode_tar_body(submission, request->body);
    if (type == BODY_MULTIPART)
        return decode_multipart_body(submission, str_from(request->content_type), request->body);
    return decode_json_body(submission, request->body);
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(((const JobFile *)left)->path, ((const JobFile *)right)->path);
}

/* The order in which files are sent changes neither the key nor the result. */
static bool sort_files(Submission *submission)
{
    JobFile *files = submission->files.items;
    qsort(files, submission->files.count, sizeof *files, compare_paths);
    for (size_t i = 1; i < submission->files.count; i++)
        if (compare_paths(&files[i - 1], &files[i]) == 0)
            return problem_set(&submission->problem, PROBLEM_BAD_PATH,
                               "two files are named \"%.200s\": give each its path, as in "
                               "curl -F 'source=@pkg/a.py;filename=pkg/a.py'",
                               files[i].path);
    return true;
}

bool submission_normalise(Submission *submission)
{
    json_t *given = submission->options;
    submission->options =
        job_normalise_options(submission->kind, given, &submission->problem.detail);
    json_decref(given);
    if (!submission->options)
        submission->problem.kind = PROBLEM_BAD_OPTION;
    return submission->options != NULL;
}

bool submission_decode(Submission *submission, JobKind kind, const Request *request,
                       const Limits *limits)
{
    *submission = (Submission){
        .arena = arena_create(), .limits = limits, .kind = kind, .options = json_object()};
    return decode_body(submission, request) && sort_files(submission) &&
           submission_normalise(submission);
}

void submission_release(Submission *submission)
{
    json_decref(submission->options);
    json_decref(submission->document);
    arena_destroy(submission->arena);
}

Job submission_job(const Submission *submission)
{
    return (Job){.kind = submission->kind,
                 .single_source = submission->single_source,
                 .files = submission->files.items,
                 .file_count = submission->files.count,
                 .options = submission->options};
}
