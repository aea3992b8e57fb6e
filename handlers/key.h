/* The two names of a result in the cache. */
#ifndef HANDLERS_KEY_H
#define HANDLERS_KEY_H
#include "handlers/submission.h"

/* A hash of all that the result depends on. `options` is the job's, as job_options_text gives. */
Digest key_of_job(const Job *job, const char *options);
/* The one spelling of a job's options, to free. */
char *job_options_text(const Job *job);

/* A hash of the request as it was sent, which finds a result with no decoding. It covers all that
 * decides the key, and the limits, so it never answers a request that would now be refused. */
Digest alias_of_request(JobKind kind, const char *wanted_type, const Request *request,
                        const Limits *limits);
#endif
