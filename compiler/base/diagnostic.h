/* What a job has to tell its user. Bad input is a result: passes record it and keep going. */
#ifndef COMPILER_BASE_DIAGNOSTIC_H
#define COMPILER_BASE_DIAGNOSTIC_H
#include "compiler/base/source.h"
#include <jansson.h>

typedef enum {
    SEVERITY_ERROR,
    SEVERITY_WARNING,
    SEVERITY_NOTE,
} Severity;

/* A row of an area's table of messages. Several rows may share a code, which is released and
 * never changes. */
typedef struct {
    Severity severity;
    const char *code;
    const char *format;  /* printf's, for the message */
    const char *hint;    /* or NULL */
    bool blames_options; /* the request is malformed, whatever the source: a 400, not a 422 */
    bool is_omission;    /* a site is left or a file is not read, so the result is incomplete */
} DiagnosticKind;

typedef struct {
    const DiagnosticKind *kind;
    const SourceFile *file; /* NULL if there is no position */
    Span span;
    const char *message;
    const char *hint;
    bool is_gathered; /* with others of its code and message, as one with several `sites` */
} Diagnostic;

typedef VEC(Diagnostic *) DiagnosticVec;

/* The wire form: a new array, ordered by position, with repeats dropped. */
json_t *diagnostics_to_json(Arena *arena, const DiagnosticVec *diagnostics);
#endif
