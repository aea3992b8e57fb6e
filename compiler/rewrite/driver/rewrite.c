#include "compiler/rewrite/driver/rewrite.h"
#include "compiler/rewrite/driver/apply.h"
#include "compiler/rewrite/driver/detect.h"
#include "compiler/rewrite/driver/reply.h"
#include "compiler/rewrite/messages.h"
#include "compiler/rewrite/styles/style.h"

static RewriteOptions decode_options(Arena *arena, const json_t *json)
{
    const char *style = option_string(json, "style");
    RewriteOptions options = {
        .style = STYLE_PATCH,
        .fold = option_flag(json, "fold"),
        .framework = option_string(json, "framework"),
        .entries = strings_decode(arena, json, "entry"),
    };
    if (string_equal(style, "flat"))
        options.style = STYLE_FLAT;
    else if (string_equal(style, "opt"))
        options.style = STYLE_OPT;
    if (!option_has_string(json, "class", "*"))
        options.classes = strings_decode(arena, json, "class");
    return options;
}

/* Every text that the reply holds is checked, so none that Python would refuse is sent. */
static bool result_compiles(Rewrite *rewrite)
{
    bool compiles = true;
    for (size_t i = 0; i < rewrite->unit_count; i++) {
        const Unit *unit = &rewrite->units[i];
        if (unit->file != unit->sent || rewrite->unit_count == 1)
            compiles &= unit_compiles(rewrite, unit);
    }
    return compiles;
}

static bool mark_context(Rewrite *rewrite)
{
    StringVec paths = strings_decode(rewrite->arena, rewrite->comp->options, "context");
    Map units = {0};
    for (size_t i = 0; i < rewrite->unit_count && paths.count > 0; i++)
        map_put(rewrite->arena, &units, str_from(rewrite->units[i].sent->path), &rewrite->units[i]);
    VEC_EACH (const char *, path, &paths) {
        Unit *unit = map_get(&units, str_from(*path));
        if (unit) {
            unit->is_context = true;
            continue;
        }
        Nearest nearest = {.wanted = *path};
        for (size_t i = 0; i < rewrite->unit_count; i++)
            nearest_offer(&nearest, rewrite->units[i].sent->path);
        rule_report(rewrite, RULE_UNKNOWN_CONTEXT, NULL, (Span){0}, *path,
                    rule_suggestion(rewrite, nearest.best));
        return false;
    }
    return true;
}

static void run_passes(Rewrite *rewrite)
{
    if (!mark_context(rewrite) || !rewrite_parse(rewrite))
        return;
    frameworks_detect(rewrite);
    style_prepare(rewrite);
    if (!rules_apply(rewrite))
        return;
    style_apply(rewrite);
    if (rewrite->comp->error_count == 0 && result_compiles(rewrite))
        reply_write(rewrite);
}

/* Carries each diagnostic back to the source as sent, and drops those of context files. */
static void relocate_diagnostics(const Rewrite *rewrite)
{
    Compilation *comp = rewrite->comp;
    size_t kept = 0;
    VEC_EACH (Diagnostic *, item, &comp->diagnostics) {
        Diagnostic *diagnostic = *item;
        const Unit *unit = diagnostic->file ? rewrite_unit_of(rewrite, diagnostic->file) : NULL;
        if (unit && unit->is_context && diagnostic->kind->severity != SEVERITY_ERROR)
            continue;
        if (unit) {
            diagnostic->span = rewrite_span_as_sent(rewrite, diagnostic->file, diagnostic->span);
            diagnostic->file = unit->sent;
        }
        comp->diagnostics.items[kept++] = diagnostic;
    }
    comp->diagnostics.count = kept;
}

void rewrite_run(Compilation *comp)
{
    Rewrite rewrite = {
        .comp = comp,
        .arena = comp->arena,
        .options = decode_options(comp->arena, comp->options),
    };
    rewrite_add_units(&rewrite);
    run_passes(&rewrite);
    relocate_diagnostics(&rewrite);
}
