#include "compiler/rewrite/state/units.h"
#include "compiler/rewrite/resolve/resolve.h"
#include <fnmatch.h>

typedef struct {
    Unit *unit;
    const SourceFile *before; /* NULL for the text as sent */
    const char *author;       /* the rule that made it, or "style" */
    EditedText edited;        /* without its text */
} Revision;

static Revision *add_revision(Rewrite *rewrite, Unit *unit, const SourceFile *file)
{
    Revision *revision = ARENA_NEW(rewrite->comp->arena, Revision);
    revision->unit = unit;
    map_put_pointer(rewrite->comp->arena, &rewrite->revisions, file, revision);
    return revision;
}

void unit_discard(Rewrite *rewrite, Unit *unit)
{
    unit->edits = edits_create(rewrite->arena, unit->file);
    unit->additions = NULL;
    unit->taken_names = (Map){0};
    unit->undefined_names = (Map){0};
    unit->lacks_name = false;
    unit->hoister = NULL;
}

static void drop_resolution(Rewrite *rewrite)
{
    arena_destroy(rewrite->resolution_arena);
    rewrite->resolution_arena = NULL;
    rewrite->resolution = NULL;
}

/* A text, and the arena that is to hold its tree. */
typedef struct {
    const SourceFile *file;
    Arena *arena;
} NewText;

static void make_current(Rewrite *rewrite, Unit *unit, NewText text)
{
    if (text.file) {
        VEC_PUSH(rewrite->comp->arena, &rewrite->retired,
                 program_replace(rewrite->program, unit->index, text.file, text.arena));
        unit->file = text.file;
        drop_resolution(rewrite);
        rewrite->rebindings = NULL;
    }
    unit_discard(rewrite, unit);
}

void rewrite_add_units(Rewrite *rewrite)
{
    rewrite->program = program_create(rewrite->comp);
    rewrite->unit_count = rewrite->program->count;
    rewrite->units = ARENA_ARRAY(rewrite->comp->arena, Unit, rewrite->unit_count);
    for (size_t i = 0; i < rewrite->unit_count; i++) {
        const ProgramFile *source = &rewrite->program->files[i];
        Unit *unit = &rewrite->units[i];
        *unit = (Unit){.index = i, .sent = source->file, .file = source->file, .parsed = source};
        add_revision(rewrite, unit, unit->sent);
        unit_discard(rewrite, unit);
    }
}

static void free_passes(Rewrite *rewrite)
{
    drop_resolution(rewrite);
    while (rewrite->retired.count)
        arena_destroy(rewrite->retired.items[--rewrite->retired.count]);
    if (rewrite->arena != rewrite->comp->arena)
        arena_destroy(rewrite->arena);
}

void rewrite_release(Rewrite *rewrite)
{
    free_passes(rewrite);
    rewrite->arena = arena_create();
    rewrite->rebindings = NULL;
    rewrite_discard(rewrite);
}

void rewrite_destroy(Rewrite *rewrite)
{
    json_decref(rewrite->packs);
    free_passes(rewrite);
    program_destroy(rewrite->program);
}

Unit *rewrite_unit_of(const Rewrite *rewrite, const SourceFile *file)
{
    const Revision *revision = map_get_pointer(&rewrite->revisions, file);
    return revision ? revision->unit : NULL;
}

const char *rewrite_author_of(const Rewrite *rewrite, const SourceFile *file)
{
    return ((const Revision *)map_get_pointer(&rewrite->revisions, file))->author;
}

const AstTree *unit_tree(Rewrite *rewrite, Unit *unit)
{
    return program_parse(rewrite->program, unit->index)->tree;
}

const Scopes *unit_scopes(Rewrite *rewrite, Unit *unit)
{
    return program_parse(rewrite->program, unit->index)->scopes;
}

void rewrite_focus(Rewrite *rewrite, Focus focus)
{
    drop_resolution(rewrite);
    rewrite->focus = focus;
}

Resolution *rewrite_resolution(Rewrite *rewrite)
{
    if (rewrite->resolution)
        return rewrite->resolution;
    rewrite->resolution_arena = arena_create();
    rewrite->resolution =
        resolve_program(rewrite->program, rewrite->resolution_arena, &rewrite->focus);
    VEC_EACH (const Name, name, &rewrite->resolution->needs)
        map_put_pointer(rewrite->comp->arena, &rewrite->needs, *name, rewrite);
    return rewrite->resolution;
}

/* Only what maps positions back outlives the text. The file keeps an address of its own. */
void unit_revise(Rewrite *rewrite, Unit *unit, const char *author, EditedText edited)
{
    Arena *lasting = rewrite->comp->arena;
    Arena *arena = arena_create();
    SourceFile *file = ARENA_NEW(lasting, SourceFile);
    *file = *source_create(arena, unit->file->path, edited.text);
    size_t count = edited.segments.count;
    EditedText kept = {.text.length = edited.text.length,
                       .segments = {ARENA_ARRAY(lasting, Segment, count), count, count}};
    for (size_t i = 0; i < count; i++)
        kept.segments.items[i] = edited.segments.items[i];
    *add_revision(rewrite, unit, file) = (Revision){unit, unit->file, author, kept};
    make_current(rewrite, unit, (NewText){file, arena});
}

void rewrite_discard(Rewrite *rewrite)
{
    for (size_t i = 0; i < rewrite->unit_count; i++)
        unit_discard(rewrite, &rewrite->units[i]);
}

void rewrite_revert(Rewrite *rewrite, Unit *unit)
{
    make_current(rewrite, unit,
                 unit->file == unit->sent ? (NewText){0} : (NewText){unit->sent, arena_create()});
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
