#include "compiler/rewrite/emit/commit.h"
#include "compiler/rewrite/names/hoist.h"
#include "compiler/rewrite/names/names.h"
#include "compiler/rewrite/rules/rule.h"
#include "compiler/rewrite/state/messages.h"

/* The text that the unit's edits make. False if they change nothing. */
static bool apply_edits(Rewrite *rewrite, Unit *unit, const char *author, EditedText *edited)
{
    if (unit->is_context)
        return false;
    if (unit->hoister)
        hoist_finish(unit->hoister);
    if (edits_count(unit->edits) == 0)
        return false;
    names_flush(rewrite, unit);
    *edited = edits_apply(unit->edits);
    if (edited->conflict)
        rule_report(rewrite, RULE_INVALID_RESULT, unit, *edited->conflict, author,
                    "two edits overlap");
    return !edited->conflict && !str_equal(edited->text, unit->file->text);
}

bool rewrite_commit(Rewrite *rewrite)
{
    const char *author = rewrite->rule ? rewrite->rule->where : "style";
    /* Imports are placed with the old resolution, so no text becomes current before all are made.
     */
    EditedText *texts = ARENA_ARRAY(rewrite->arena, EditedText, rewrite->unit_count);
    bool *is_changed = ARENA_ARRAY(rewrite->arena, bool, rewrite->unit_count);
    for (size_t i = 0; i < rewrite->unit_count; i++)
        is_changed[i] = apply_edits(rewrite, &rewrite->units[i], author, &texts[i]);
    bool changed = false;
    for (size_t i = 0; i < rewrite->unit_count; i++) {
        changed |= is_changed[i];
        if (is_changed[i])
            unit_revise(rewrite, &rewrite->units[i], author, texts[i]);
        else
            unit_discard(rewrite, &rewrite->units[i]);
    }
    return changed;
}
