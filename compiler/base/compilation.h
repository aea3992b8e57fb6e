/* The state of one job, which every pass is handed. */
#ifndef COMPILER_BASE_COMPILATION_H
#define COMPILER_BASE_COMPILATION_H
#include "compiler/base/diagnostic.h"
#include "compiler/base/map.h"

/* An interned string: within a compilation, equal names are the same pointer. */
typedef const char *Name;

#define MEDIA_BUNDLE "application/zip"

typedef struct {
    const char *name;
    const char *media_type;
    Str bytes; /* of a bundle, only those that follow job_bundle_start() */
} Artifact;

typedef VEC(Artifact) ArtifactVec;
typedef VEC(SourceFile *) SourceFileVec;

typedef struct {
    Arena *arena;
    SourceFileVec files;
    bool single_source;    /* sent as `source`, not as `files` */
    const json_t *options; /* normalised; borrowed */
    json_t *fields;        /* the route's own fields of the reply, for it to fill */
    ArtifactVec artifacts;
    DiagnosticVec diagnostics;
    size_t error_count;
    Map names;
} Compilation;

Name intern(Compilation *comp, Str text);
Name intern_string(Compilation *comp, const char *string);

/* Records a diagnostic; the arguments are those of the kind's format. `file` may be NULL. */
Diagnostic *diag_report(Compilation *comp, const DiagnosticKind *kind, const SourceFile *file,
                        Span span, ...);
Diagnostic *diag_vreport(Compilation *comp, const DiagnosticKind *kind, const SourceFile *file,
                         Span span, va_list arguments);
/* Replaces the kind's own hint. */
void diag_hint(Compilation *comp, Diagnostic *diagnostic, const char *format, ...)
    PRINTF_LIKE(3, 4);

void diag_set_severity(Compilation *comp, Diagnostic *diagnostic, Severity severity);

/* `bytes` must live as long as the arena. Of several artifacts with one media type, `Accept`
 * chooses the first. */
void compilation_add_artifact(Compilation *comp, const char *name, const char *media_type,
                              Str bytes);

/* A new JSON string of text that is known to be UTF-8. */
json_t *json_from_str(Str text);
#endif
