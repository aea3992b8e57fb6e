#include "compiler/base/diagnostic.h"
#include "compiler/base/map.h"
#include <stdlib.h>
#include <string.h>

static const char *const severity_names[] = {
    [SEVERITY_ERROR] = "error",
    [SEVERITY_WARNING] = "warning",
    [SEVERITY_NOTE] = "note",
};

static int compare_numbers(uint32_t left, uint32_t right)
{
    return (left > right) - (left < right);
}

static int compare_diagnostics(const void *left_item, const void *right_item)
{
    const Diagnostic *left = *(const Diagnostic *const *)left_item;
    const Diagnostic *right = *(const Diagnostic *const *)right_item;
    int order = strcmp(left->file ? left->file->path : "", right->file ? right->file->path : "");
    if (!order)
        order = compare_numbers(left->span.start, right->span.start);
    if (!order)
        order = compare_numbers(left->span.end, right->span.end);
    if (!order)
        order = compare_numbers(left->kind->severity, right->kind->severity);
    if (!order)
        order = strcmp(left->kind->code, right->kind->code);
    return order ? order : strcmp(left->message, right->message);
}

/* A message may quote a bytes literal or cut a character, and JSON holds only UTF-8. */
static json_t *wording_to_json(Arena *arena, const char *wording)
{
    if (!wording)
        return json_null();
    json_t *string = json_string(wording);
    if (string)
        return string;
    Buffer escaped = {.arena = arena};
    for (const unsigned char *byte = (const unsigned char *)wording; *byte; byte++)
        buffer_printf(&escaped, *byte < 0x80 ? "%c" : "\\x%02x", *byte);
    return json_string(buffer_text(&escaped).data);
}

static void add_position(json_t *object, const char *line_key, const char *column_key,
                         const SourceFile *file, uint32_t offset)
{
    Position position = file ? source_position(file, offset) : (Position){0};
    json_object_set_new(object, line_key, file ? json_integer(position.line) : json_null());
    json_object_set_new(object, column_key, file ? json_integer(position.column) : json_null());
}

static json_t *place_to_json(Arena *arena, const Diagnostic *diagnostic)
{
    const SourceFile *file = diagnostic->file;
    json_t *object = json_object();
    json_object_set_new(object, "file", wording_to_json(arena, file ? file->path : NULL));
    add_position(object, "line", "column", file, diagnostic->span.start);
    add_position(object, "end_line", "end_column", file, diagnostic->span.end);
    return object;
}

static json_t *diagnostic_to_json(Arena *arena, const Diagnostic *diagnostic)
{
    json_t *object = json_object();
    json_object_set_new(object, "severity",
                        json_string(severity_names[diagnostic->kind->severity]));
    json_object_set_new(object, "code", json_string(diagnostic->kind->code));
    json_object_set_new(object, "message", wording_to_json(arena, diagnostic->message));
    json_object_update_new(object, place_to_json(arena, diagnostic));
    json_object_set_new(object, "hint", wording_to_json(arena, diagnostic->hint));
    return object;
}

/* Adds the diagnostic's place to the `sites` of its cause, which the first of them appends. */
static void gather(Arena *arena, Map *causes, json_t *array, const Diagnostic *diagnostic)
{
    Str cause =
        str_from(string_format(arena, "%s %s", diagnostic->kind->code, diagnostic->message));
    json_t *sites = map_get(causes, cause);
    if (!sites) {
        json_t *object = diagnostic_to_json(arena, diagnostic);
        sites = json_array();
        json_object_set_new(object, "sites", sites);
        json_array_append_new(array, object);
        map_put(arena, causes, cause, sites);
    }
    json_array_append_new(sites, place_to_json(arena, diagnostic));
}

json_t *diagnostics_to_json(Arena *arena, const DiagnosticVec *diagnostics)
{
    size_t count = diagnostics->count;
    const Diagnostic **sorted = ARENA_ARRAY(arena, const Diagnostic *, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = diagnostics->items[i];
    qsort(sorted, count, sizeof(const Diagnostic *), compare_diagnostics);

    json_t *array = json_array();
    Map causes = {0};
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && compare_diagnostics(&sorted[i - 1], &sorted[i]) == 0)
            continue;
        if (sorted[i]->is_gathered)
            gather(arena, &causes, array, sorted[i]);
        else
            json_array_append_new(array, diagnostic_to_json(arena, sorted[i]));
    }
    return array;
}
