#include "compiler/base/compilation.h"

Name intern(Compilation *comp, Str text)
{
    char *name = map_get(&comp->names, text);
    if (!name) {
        name = str_copy(comp->arena, text);
        map_put(comp->arena, &comp->names, (Str){name, text.length}, name);
    }
    return name;
}

Name intern_string(Compilation *comp, const char *string)
{
    return intern(comp, str_from(string));
}

Diagnostic *diag_vreport(Compilation *comp, const DiagnosticKind *kind, const SourceFile *file,
                         Span span, va_list arguments)
{
    Diagnostic *diagnostic = ARENA_NEW(comp->arena, Diagnostic);
    *diagnostic = (Diagnostic){
        .kind = kind,
        .file = file,
        .span = span,
        .message = string_vformat(comp->arena, kind->format, arguments),
        .hint = kind->hint,
    };
    VEC_PUSH(comp->arena, &comp->diagnostics, diagnostic);
    comp->error_count += kind->severity == SEVERITY_ERROR;
    return diagnostic;
}

Diagnostic *diag_report(Compilation *comp, const DiagnosticKind *kind, const SourceFile *file,
                        Span span, ...)
{
    va_list arguments;
    va_start(arguments, span);
    Diagnostic *diagnostic = diag_vreport(comp, kind, file, span, arguments);
    va_end(arguments);
    return diagnostic;
}

void diag_hint(Compilation *comp, Diagnostic *diagnostic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diagnostic->hint = string_vformat(comp->arena, format, arguments);
    va_end(arguments);
}

void diag_set_severity(Compilation *comp, Diagnostic *diagnostic, Severity severity)
{
    DiagnosticKind *kind = ARENA_NEW(comp->arena, DiagnosticKind);
    *kind = *diagnostic->kind;
    comp->error_count -= kind->severity == SEVERITY_ERROR;
    comp->error_count += severity == SEVERITY_ERROR;
    kind->severity = severity;
    diagnostic->kind = kind;
}

void compilation_add_artifact(Compilation *comp, const char *name, const char *media_type,
                              Str bytes)
{
    VEC_PUSH(comp->arena, &comp->artifacts, (Artifact){name, media_type, bytes});
}

json_t *json_from_str(Str text)
{
    return json_stringn_nocheck(text.length ? text.data : "", text.length);
}
