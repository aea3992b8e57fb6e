#include "compiler/rewrite/driver/reply.h"
#include "compiler/base/options.h"
#include "compiler/rewrite/rules/rule.h"
#include "compiler/rewrite/text/diff.h"
#include <stdlib.h>
#include <string.h>

static bool is_changed(const Unit *unit)
{
    return !str_equal(unit->file->text, unit->sent->text);
}

/* The rules of a pack share one entry. */
static void add_to_entry(json_t *entries, const Rule *rule)
{
    if (json_array_size(entries) == rule->entry)
        json_array_append_new(entries, json_pack("{s:i, s:[]}", "matches", 0, "sites"));
    json_t *entry = json_array_get(entries, rule->entry);
    json_t *sites = json_object_get(entry, "sites");
    VEC_EACH (const Site, site, &rule->sites) {
        const SourceFile *file = site->unit->sent;
        Position position = source_position(file, site->offset);
        json_t *item = json_pack("{s:s, s:I, s:I}", "file", file->path, "line",
                                 (json_int_t)position.line, "column", (json_int_t)position.column);
        if (site->details)
            json_object_update_new(item, json_loads(site->details, 0, NULL));
        json_array_append_new(sites, item);
    }
    json_object_set_new(entry, "matches", json_integer((json_int_t)json_array_size(sites)));
}

static void write_code(Rewrite *rewrite)
{
    Compilation *comp = rewrite->comp;
    if (rewrite->unit_count == 1) {
        Str text = rewrite->units[0].file->text;
        compilation_add_artifact(comp, "code.py", "text/x-python",
                                 (Str){str_copy(comp->arena, text), text.length});
    }
    if (comp->single_source) {
        json_object_set_new(comp->fields, "code", json_from_str(rewrite->units[0].file->text));
        return;
    }
    json_t *files = json_object();
    for (size_t i = 0; i < rewrite->unit_count; i++) {
        const Unit *unit = &rewrite->units[i];
        if (is_changed(unit))
            json_object_set_new(files, unit->sent->path, json_from_str(unit->file->text));
    }
    json_object_set_new(comp->fields, "files", files);
}

typedef struct {
    const Rewrite *rewrite;
    const SourceFile *file;
} History;

static uint32_t offset_as_sent(const void *context, uint32_t offset)
{
    const History *history = context;
    return rewrite_span_as_sent(history->rewrite, history->file, (Span){offset, offset}).start;
}

static void write_diff(Rewrite *rewrite)
{
    Buffer diff = {.arena = rewrite->comp->arena};
    for (size_t i = 0; i < rewrite->unit_count; i++) {
        const Unit *unit = &rewrite->units[i];
        if (is_changed(unit))
            diff_append(&diff, unit->sent->path, unit->sent->text, unit->file->text, offset_as_sent,
                        &(History){rewrite, unit->file});
    }
    Str text = buffer_text(&diff);
    json_object_set_new(rewrite->comp->fields, "diff", json_from_str(text));
    compilation_add_artifact(rewrite->comp, "changes.diff", "text/x-diff", text);
}

void reply_write(Rewrite *rewrite)
{
    Compilation *comp = rewrite->comp;
    bool changed = false;
    for (size_t i = 0; i < rewrite->unit_count; i++)
        changed |= is_changed(&rewrite->units[i]);
    json_object_set_new(comp->fields, "changed", json_boolean(changed));
    if (option_has_string(comp->options, "emit", "code"))
        write_code(rewrite);
    if (option_has_string(comp->options, "emit", "diff"))
        write_diff(rewrite);
    json_t *rules = json_array();
    for (size_t i = 0; i < rewrite->rule_count; i++)
        add_to_entry(rules, &rewrite->rules[i]);
    json_object_set_new(comp->fields, "rules", rules);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const Name *)left, *(const Name *)right);
}

static json_t *needs_to_json(const Rewrite *rewrite)
{
    size_t count = rewrite->needs.count;
    Name *names = ARENA_ARRAY(rewrite->arena, Name, count);
    for (size_t i = 0; i < count; i++)
        names[i] = rewrite->needs.items[i].key;
    qsort((void *)names, count, sizeof(Name), compare_names);
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_string(names[i]));
    return array;
}

void reply_write_state(const Rewrite *rewrite)
{
    Compilation *comp = rewrite->comp;
    bool is_complete = true;
    VEC_EACH (Diagnostic *const, diagnostic, &comp->diagnostics)
        is_complete &= !(*diagnostic)->kind->is_omission;
    json_object_set_new(comp->fields, "complete", json_boolean(is_complete));
    json_object_set_new(comp->fields, "needs", needs_to_json(rewrite));
}
