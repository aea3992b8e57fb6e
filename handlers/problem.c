#include "handlers/problem.h"
#include "storage/platform.h"
#include <ctype.h>
#include <stdio.h>

typedef struct {
    const char *title;
    const char *code; /* released: never changes */
    unsigned status;
    bool retryable;
} ProblemRow;

static const ProblemRow rows[PROBLEM_KIND_COUNT] = {
    [PROBLEM_MALFORMED] = {"Bad Request", "malformed-request", 400, false},
    [PROBLEM_BAD_OPTION] = {"Bad Request", "bad-option", 400, false},
    [PROBLEM_BAD_PATH] = {"Bad Request", "bad-path", 400, false},
    [PROBLEM_UNAUTHORIZED] = {"Unauthorized", "unauthorized", 401, false},
    [PROBLEM_FOREIGN_SITE] = {"Forbidden", "foreign-site", 403, false},
    [PROBLEM_NOT_FOUND] = {"Not Found", "not-found", 404, false},
    [PROBLEM_WRONG_METHOD] = {"Method Not Allowed", "method-not-allowed", 405, false},
    [PROBLEM_NOT_ACCEPTABLE] = {"Not Acceptable", "not-acceptable", 406, false},
    [PROBLEM_TOO_SLOW] = {"Request Timeout", "too-slow", 408, false},
    [PROBLEM_TOO_LARGE] = {"Content Too Large", "too-large", 413, false},
    [PROBLEM_UNCOMPILABLE] = {"Unprocessable Content", "uncompilable", 422, false},
    [PROBLEM_INCOMPLETE] = {"Unprocessable Content", "incomplete", 422, false},
    [PROBLEM_TIME_LIMIT] = {"Unprocessable Content", "time-limit", 422, false},
    [PROBLEM_MEMORY_LIMIT] = {"Unprocessable Content", "memory-limit", 422, false},
    [PROBLEM_RATE_LIMIT] = {"Too Many Requests", "rate-limit", 429, true},
    [PROBLEM_OVERLOADED] = {"Service Unavailable", "overloaded", 503, true},
    [PROBLEM_WORKER_DIED] = {"Service Unavailable", "worker-died", 503, true},
    [PROBLEM_NOT_READY] = {"Service Unavailable", "not-ready", 503, true},
};

json_t *json_from_message(const char *message)
{
    Refusal whole;
    refuse(&whole, "%s", message); /* drops a character that was cut in two */
    json_t *string = json_string(whole.message);
    if (string)
        return string;
    for (char *next = whole.message; *next; next++)
        if (!isascii(*next))
            *next = '?';
    return allocated(json_string(whole.message));
}

PRINTF_LIKE(3, 0)
static void describe(Problem *problem, ProblemKind kind, const char *format, va_list arguments)
{
    problem->kind = kind;
    (void)vsnprintf(problem->detail.message, sizeof problem->detail.message, format, arguments);
}

bool problem_set(Problem *problem, ProblemKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    describe(problem, kind, format, arguments);
    va_end(arguments);
    return false;
}

unsigned problem_status(ProblemKind kind)
{
    return rows[kind].status;
}

const char *problem_code(ProblemKind kind)
{
    return rows[kind].code;
}

json_t *problem_to_json(const Problem *problem)
{
    const ProblemRow *row = &rows[problem->kind];
    return allocated(json_pack("{ss ss si ss so s[]}", "type", "about:blank", "title", row->title,
                               "status", (int)row->status, "code", row->code, "detail",
                               json_from_message(problem->detail.message), "diagnostics"));
}

Response problem_response(const Problem *problem)
{
    const ProblemRow *row = &rows[problem->kind];
    json_t *body = problem_to_json(problem);
    Response response = response_owning(MEDIA_PROBLEM, json_dumps(body, JSON_COMPACT));
    json_decref(body);
    response.status = row->status;
    response.problem = row->code;
    response.retry_after = row->retryable;
    return response;
}

Response response_problem(ProblemKind kind, const char *format, ...)
{
    Problem problem;
    va_list arguments;
    va_start(arguments, format);
    describe(&problem, kind, format, arguments);
    va_end(arguments);
    return problem_response(&problem);
}
