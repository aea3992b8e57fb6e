/* A POST request, decoded into a job. Every body type gives the same job for the same content. */
#ifndef HANDLERS_SUBMISSION_H
#define HANDLERS_SUBMISSION_H
#include "compiler/job/job.h"
#include "handlers/problem.h"

typedef struct {
    size_t max_body_size;
    size_t max_file_size;
    size_t max_files;
} Limits;

typedef enum {
    BODY_JSON,
    BODY_SOURCE,
    BODY_MULTIPART,
    BODY_TAR,
} BodyType;

typedef struct {
    Arena *arena;
    const Limits *limits;
    JobKind kind;
    bool single_source;
    VEC(JobFile) files; /* their texts point into the request, `document` or the arena */
    json_t *document;
    json_t *options; /* as given; normalised once it is decoded */
    Problem problem;
} Submission;

BodyType body_type_of(const Request *request);

/* On failure `problem` says why. Release it either way. */
bool submission_decode(Submission *submission, JobKind kind, const Request *request,
                       const Limits *limits);
/* Checks the options and gives them their normal form again, after a change. */
bool submission_normalise(Submission *submission);
void submission_release(Submission *submission);
Job submission_job(const Submission *submission);

/* For the decoders of each body type. They return false, or NULL, once `problem` is set. */

/* A file that was sent without a name has a `path` whose `data` is NULL. */
bool submission_add_file(Submission *submission, Str path, Str text);
bool submission_check_file_size(Submission *submission, const char *path, size_t size);
bool submission_add_options(Submission *submission, json_t *options);
/* Returns a new reference. `what` names the text in messages. */
json_t *submission_parse_json(Submission *submission, Str text, const char *what);

bool decode_json_body(Submission *submission, Str body);
bool decode_multipart_body(Submission *submission, Str content_type, Str body);
bool is_tar(Str body);
bool decode_tar_body(Submission *submission, Str body);
/* Adds the options, and gives the `filename` parameter if there is one. */
bool decode_query(Submission *submission, const char *query, Str *filename);
#endif
