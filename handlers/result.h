/* Runs in a worker: turns what a compiler gives into the reply and artifacts that are cached. */
#ifndef HANDLERS_RESULT_H
#define HANDLERS_RESULT_H
#include "compiler/job/job.h"
#include "storage/entry.h"

/* Raised only when a reply changes so that clients must change too. */
enum {
    REPLY_FORMAT = 1
};

/* A bare artifact has no room to say that it is incomplete. Unless the job allows that, such a
 * result holds an unlisted artifact of this name: the problem to send in place of any other. */
#define RESULT_REFUSAL "incomplete.json"

/* Returns an entry's block, to free. A bundle in it still lacks job_bundle_start(), which its
 * size in the reply and its digest include. */
char *result_encode(const Job *job, const JobResult *result, const Digest *key, Arena *arena,
                    size_t *size);
#endif
