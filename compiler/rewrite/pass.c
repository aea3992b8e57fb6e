#include "compiler/rewrite/pass.h"
#include "compiler/python/parser.h"
#include "compiler/rewrite/emit/hoist.h"
#include "compiler/rewrite/emit/names.h"
#include "compiler/rewrite/messages.h"
#include "compiler/rewrite/resolve/resolve.h"
#include "compiler/rewrite/rules/rule.h"
#include <fnmatch.h>

typedef struct {
    Unit *unit;
    const SourceFile *before; /* NULL for the text as sent */
    const char *author;       /* the rule that made it, or "style" */
    EditedText edited;
} Revision;

static Revision *add_revision(Rewrite *rewrite, Unit *unit, const SourceFile *file)
{
    Revision *revision = ARENA_NEW(rewrite->arena, Revision);
    revision->unit = unit;
    map_put_pointer(rewrite->arena, &rewrite->revisions, file, revision);
    return revision;
}

void unit_discard(Rewrite *rewrite, Unit *unit)
{
    unit->edits = edits_create(rewrite->arena, unit->file);
    unit->additions = NULL;
    unit->taken_names = (Map){0};
    unit->undefined_names = (Map){0};
    unit->hoister = NULL;
    rewrite->call_pass = NULL;
}

static void make_current(Rewrite *rewrite, Unit *unit, const SourceFile *file)
{
    if (unit->file != file) {
        unit->file = file;
        unit->tree = NULL;
        unit->scopes = NULL;
        rewrite->resolution = NULL;
        rewrite->rebindings = NULL;
    }
    unit_discard(rewrite, unit);
}

void rewrite_add_units(Rewrite *rewrite)
{
    rewrite->unit_count = rewrite->comp->files.count;
    rewrite->units = ARENA_ARRAY(rewrite->arena, Unit, rewrite->unit_count);
    for (size_t i = 0; i < rewrite->unit_count; i++) {
        Unit *unit = &rewrite->units[i];
        *unit = (Unit){.index = i, .sent = rewrite->comp->files.items[i]};
        add_revision(rewrite, unit, unit->sent);
        make_current(rewrite, unit, unit->sent);
    }
}

Unit *rewrite_unit_of(const Rewrite *rewrite, const SourceFile *file)
{
    const Revision *revision = map_get_pointer(&rewrite->revisions, file);
    return revision ? revision->unit : NULL;
}

static void report_fault(Rewrite *rewrite, const Unit *unit, const SyntaxFault *fault)
{
    SyntaxFault original;
    const Revision *revision = map_get_pointer(&rewrite->revisions, unit->file);
    if (!revision->before)
        syntax_fault_report(rewrite->comp, unit->file, fault);
    else if (!try_compile_module(rewrite->comp, rewrite->arena, unit->sent, &original))
        syntax_fault_report(rewrite->comp, unit->sent, &original);
    else
        rule_report(rewrite, RULE_INVALID_RESULT, unit, fault->span, revision->author,
                    fault->message);
}

const AstTree *unit_tree(Rewrite *rewrite, Unit *unit)
{
    SyntaxFault fault;
    if (!unit->tree)
        unit->tree = try_parse_module(rewrite->comp, rewrite->arena, unit->file, &fault);
    if (unit->tree)
        return unit->tree;
    if (!unit->is_context) {
        report_fault(rewrite, unit, &fault);
        return NULL;
    }
    rule_report(rewrite, RULE_CONTEXT_SKIPPED, NULL, (Span){0}, unit->sent->path,
                source_line_at(unit->sent, fault.span.start), fault.message);
    unit->sent = source_create(rewrite->arena, unit->sent->path, STR(""));
    add_revision(rewrite, unit, unit->sent);
    make_current(rewrite, unit, unit->sent);
    return unit_tree(rewrite, unit);
}

bool unit_compiles(Rewrite *rewrite, const Unit *unit)
{
    SyntaxFault fault;
    if (try_compile_module(rewrite->comp, rewrite->arena, unit->file, &fault))
        return true;
    report_fault(rewrite, unit, &fault);
    return false;
}

const Scopes *unit_scopes(Rewrite *rewrite, Unit *unit)
{
    if (!unit->scopes)
        unit->scopes = scopes_analyse(rewrite->comp, rewrite->arena, unit_tree(rewrite, unit));
    return unit->scopes;
}

Hoister *unit_hoister(Rewrite *rewrite, Unit *unit)
{
    if (!unit->hoister) {
        unit->hoister = ARENA_NEW(rewrite->arena, Hoister);
        *unit->hoister = (Hoister){.rewrite = rewrite, .unit = unit};
    }
    return unit->hoister;
}

bool rewrite_parse(Rewrite *rewrite)
{
    bool parsed = true;
    for (size_t i = 0; i < rewrite->unit_count; i++) {
        Unit *unit = &rewrite->units[i];
        /* The scopes are found now, while the tree is in the processor's cache. */
        parsed &= unit_tree(rewrite, unit) && unit_scopes(rewrite, unit);
    }
    return parsed;
}

Resolution *rewrite_resolution(Rewrite *rewrite)
{
    if (rewrite->resolution)
        return rewrite->resolution;
    ResolveSource *sources = ARENA_ARRAY(rewrite->arena, ResolveSource, rewrite->unit_count);
    for (size_t i = 0; i < rewrite->unit_count; i++) {
        Unit *unit = &rewrite->units[i];
        sources[i] = (ResolveSource){.tree = unit_tree(rewrite, unit),
                                     .scopes = unit_scopes(rewrite, unit),
                                     .framework = unit->framework};
    }
    rewrite->resolution = resolve_program(rewrite->comp, sources, rewrite->unit_count);
    return rewrite->resolution;
}

/* The text that the unit's edits make; the current one if they change nothing. */
static const SourceFile *edited_file(Rewrite *rewrite, Unit *unit)
{
    if (unit->is_context)
        return unit->file;
    if (unit->hoister)
        hoist_finish(unit->hoister);
    if (edits_count(unit->edits) == 0)
        return unit->file;
    names_flush(rewrite, unit);
    const char *author = rewrite->rule ? rewrite->rule->where : "style";
    EditedText edited = edits_apply(unit->edits);
    if (edited.conflict)
        rule_report(rewrite, RULE_INVALID_RESULT, unit, *edited.conflict, author,
                    "two edits overlap");
    if (edited.conflict || str_equal(edited.text, unit->file->text))
        return unit->file;
    const SourceFile *file = source_create(rewrite->arena, unit->file->path, edited.text);
    *add_revision(rewrite, unit, file) = (Revision){unit, unit->file, author, edited};
    return file;
}

bool rewrite_commit(Rewrite *rewrite)
{
    /* Imports are placed with the old resolution, so no text becomes current before all are made.
     */
    VEC(const SourceFile *) files = {0};
    for (size_t i = 0; i < rewrite->unit_count; i++)
        VEC_PUSH(rewrite->arena, &files, edited_file(rewrite, &rewrite->units[i]));
    bool changed = false;
    for (size_t i = 0; i < files.count; i++) {
        changed |= files.items[i] != rewrite->units[i].file;
        make_current(rewrite, &rewrite->units[i], files.items[i]);
    }
    return changed;
}

void rewrite_discard(Rewrite *rewrite)
{
    for (size_t i = 0; i < rewrite->unit_count; i++)
        unit_discard(rewrite, &rewrite->units[i]);
}

void rewrite_revert(Rewrite *rewrite, Unit *unit)
{
    make_current(rewrite, unit, unit->sent);
}

Span rewrite_span_as_sent(const Rewrite *rewrite, const SourceFile *file, Span span)
{
    const Revision *revision;
    while ((revision = map_get_pointer(&rewrite->revisions, file)) && revision->before) {
        span = edited_span_before(&revision->edited, span);
        file = revision->before;
    }
    return span;
}

void rewrite_record_site(Rewrite *rewrite, const Unit *unit, Span span)
{
    Rule *rule = rewrite->rule;
    if (unit->is_context || unit->framework != rewrite->framework)
        return;
    Site site = {unit, rewrite_span_as_sent(rewrite, unit->file, span).start};
    VEC_PUSH(rewrite->arena, &rule->sites, site);
    if (rule->action == ACTION_FORBID)
        diag_hint(rewrite->comp, rule_report(rewrite, RULE_FORBIDDEN, unit, span, rule->message),
                  "%s forbids it", rule->where);
}

bool globs_admit(const StringVec *globs, const char *name)
{
    VEC_EACH (const char *const, glob, globs) {
        if (name && (string_equal(*glob, name) || fnmatch(*glob, name, 0) == 0))
            return true;
    }
    return globs->count == 0;
}

bool rewrite_admits_class(const Rewrite *rewrite, const char *name)
{
    return globs_admit(&rewrite->options.classes, name);
}

bool rewrite_is_entry(const Rewrite *rewrite, const char *name)
{
    return globs_admit(&rewrite->options.entries, name);
}
