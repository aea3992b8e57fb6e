#include "compiler/rewrite/driver/rewrite.h"
#include "compiler/rewrite/driver/apply.h"
#include "compiler/rewrite/driver/detect.h"
#include "compiler/rewrite/driver/reply.h"
#include "compiler/rewrite/driver/syntax_check.h"
#include "compiler/rewrite/emit/tidy/tidy.h"
#include "compiler/rewrite/state/messages.h"
#include "compiler/rewrite/styles/style.h"

static RewriteOptions decode_options(Arena *arena, const json_t *json)
{
    const char *style = option_string(json, "style");
    RewriteOptions options = {
        .style = STYLE_PATCH,
        .fold = option_flag(json, "fold"),
        .framework = option_string(json, "framework"),
        .entries = strings_decode(arena, json, "entry"),
        .line_length = (size_t)json_integer_value(json_object_get(json, "line_length")),
    };
    if (string_equal(style, "flat"))
        options.style = STYLE_FLAT;
    else if (string_equal(style, "opt"))
        options.style = STYLE_OPT;
    if (!option_has_string(json, "class", "*"))
        options.classes = strings_decode(arena, json, "class");
    return options;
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
            unit->is_context = rewrite->program->files[unit->index].is_context = true;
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

static void run_passes(Rewrite *rewrite, Findings *findings)
{
    if (!mark_context(rewrite) || !syntax_check_lone_source(rewrite))
        return;
    frameworks_detect(rewrite);
    style_prepare(rewrite);
    if (!rules_apply(rewrite, findings))
        return;
    tidy_after_rules(rewrite);
    rewrite_focus(rewrite, (Focus){.is_everything = true});
    style_apply(rewrite);
    if (rewrite->comp->error_count == 0)
        tidy_files(rewrite);
    if (rewrite->comp->error_count == 0 && syntax_check_result(rewrite))
        reply_write(rewrite);
}

void rewrite_run(Compilation *comp)
{
    Rewrite rewrite = {
        .comp = comp,
        .arena = comp->arena,
        .options = decode_options(comp->arena, comp->options),
        .focus.is_everything = true,
    };
    Findings findings = {&rewrite};
    rewrite_add_units(&rewrite);
    run_passes(&rewrite, &findings);
    findings_settle(&findings, NULL);
    reply_write_state(&rewrite);
    rewrite_destroy(&rewrite);
}
