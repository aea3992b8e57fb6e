/* Why the service did not do what was asked, as application/problem+json (RFC 9457). */
#ifndef HANDLERS_PROBLEM_H
#define HANDLERS_PROBLEM_H
#include "compiler/base/options.h"
#include "handlers/http.h"

typedef enum {
    PROBLEM_NONE,
    PROBLEM_MALFORMED,
    PROBLEM_BAD_OPTION,
    PROBLEM_BAD_PATH,
    PROBLEM_UNAUTHORIZED,
    PROBLEM_FOREIGN_SITE,
    PROBLEM_NOT_FOUND,
    PROBLEM_WRONG_METHOD,
    PROBLEM_NOT_ACCEPTABLE,
    PROBLEM_TOO_SLOW,
    PROBLEM_TOO_LARGE,
    PROBLEM_UNCOMPILABLE,
    PROBLEM_INCOMPLETE,
    PROBLEM_TIME_LIMIT,
    PROBLEM_MEMORY_LIMIT,
    PROBLEM_RATE_LIMIT,
    PROBLEM_OVERLOADED,
    PROBLEM_WORKER_DIED,
    PROBLEM_NOT_READY,
    PROBLEM_KIND_COUNT,
} ProblemKind;

typedef struct {
    ProblemKind kind;
    Refusal detail;
} Problem;

/* Fills `problem` and returns false, for `return problem_set(...)`. */
bool problem_set(Problem *problem, ProblemKind kind, const char *format, ...) PRINTF_LIKE(3, 4);
Response problem_response(const Problem *problem);
/* Both in one step. */
Response response_problem(ProblemKind kind, const char *format, ...) PRINTF_LIKE(2, 3);

/* A new JSON string of a short message, which may quote bytes that are not UTF-8. */
json_t *json_from_message(const char *message);

unsigned problem_status(ProblemKind kind);
const char *problem_code(ProblemKind kind);
/* A new object, with no diagnostics yet. */
json_t *problem_to_json(const Problem *problem);
#endif
