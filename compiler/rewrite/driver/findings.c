#include "compiler/rewrite/driver/findings.h"
#include "compiler/rewrite/rules/rule.h"
#include "compiler/rewrite/text/layout.h"
#include <string.h>

static bool skip(Str *text, const char *start)
{
    *text = str_skip_space(*text);
    bool is_there = str_starts_with(*text, start);
    *text = str_slice(*text, is_there ? strlen(start) : 0, text->length);
    return is_there;
}

/* `graft: ignore[one-code, another]` */
static bool lists_code(Str comment, const char *code)
{
    if (!skip(&comment, "graft:") || !skip(&comment, "ignore") || !skip(&comment, "["))
        return false;
    do {
        if (skip(&comment, code) && (skip(&comment, ",") || skip(&comment, "]")))
            return true;
        while (comment.length && !strchr(",]", *comment.data))
            comment = str_slice(comment, 1, comment.length);
    } while (skip(&comment, ","));
    return false;
}

static bool is_in_comment(const SourceFile *file, uint32_t offset)
{
    Span comment = {0};
    while (comment.end < offset) {
        if (!layout_next_comment(file, &comment))
            return false;
    }
    return comment.start < offset;
}

static bool is_ignored(const Diagnostic *diagnostic)
{
    const DiagnosticKind *kind = diagnostic->kind;
    const SourceFile *file = diagnostic->file;
    if (kind->severity == SEVERITY_ERROR && !string_equal(kind->code, "forbidden"))
        return false;
    Str line =
        source_slice(file, source_line_span(file, source_line_at(file, diagnostic->span.start)));
    for (const char *hash; (hash = memchr(line.data, '#', line.length));) {
        line = str_slice(line, (size_t)(hash + 1 - line.data), line.length);
        if (lists_code(line, kind->code) &&
            is_in_comment(file, (uint32_t)(line.data - file->text.data)))
            return true;
    }
    return false;
}

/* False if it is to be dropped. */
static bool relocate(const Rewrite *rewrite, Diagnostic *diagnostic)
{
    const Unit *unit = diagnostic->file ? rewrite_unit_of(rewrite, diagnostic->file) : NULL;
    if (!unit)
        return true;
    diagnostic->span = rewrite_span_as_sent(rewrite, diagnostic->file, diagnostic->span);
    diagnostic->file = unit->sent;
    bool is_not_asked = unit->is_context && diagnostic->kind->is_omission;
    return !is_not_asked && !is_ignored(diagnostic);
}

void findings_settle(Findings *findings, const Rule *rule)
{
    Compilation *comp = findings->rewrite->comp;
    size_t count = comp->diagnostics.count;
    for (size_t i = findings->settled; i < count; i++) {
        Diagnostic *diagnostic = comp->diagnostics.items[i];
        if (!relocate(findings->rewrite, diagnostic)) {
            comp->error_count -= diagnostic->kind->severity == SEVERITY_ERROR;
            continue;
        }
        /* A ban that cannot tell must not pass. */
        if (rule && rule->action == ACTION_FORBID && diagnostic->kind->is_omission)
            diag_set_severity(comp, diagnostic, SEVERITY_ERROR);
        diagnostic->is_gathered = diagnostic->file && diagnostic->kind->severity != SEVERITY_ERROR;
        comp->diagnostics.items[findings->settled++] = diagnostic;
    }
    comp->diagnostics.count = findings->settled;
}
