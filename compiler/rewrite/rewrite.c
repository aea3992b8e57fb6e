#include "compiler/rewrite/rewrite.h"
#include "compiler/rewrite/reply.h"
#include "compiler/rewrite/rules/apply.h"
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

/* Every text that the reply holds is compiled, so none that Python would refuse is sent. */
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

static void run_passes(Rewrite *rewrite)
{
    if (!rewrite_parse(rewrite))
        return;
    frameworks_detect(rewrite);
    if (!rules_apply(rewrite))
        return;
    style_apply(rewrite);
    if (rewrite->comp->error_count == 0 && result_compiles(rewrite))
        reply_write(rewrite);
}

static void locate_in_source_as_sent(const Rewrite *rewrite, Diagnostic *diagnostic)
{
    const Unit *unit = diagnostic->file ? rewrite_unit_of(rewrite, diagnostic->file) : NULL;
    if (!unit)
        return;
    diagnostic->span = rewrite_span_as_sent(rewrite, diagnostic->file, diagnostic->span);
    diagnostic->file = unit->sent;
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
    VEC_EACH (Diagnostic *, diagnostic, &comp->diagnostics)
        locate_in_source_as_sent(&rewrite, *diagnostic);
}
