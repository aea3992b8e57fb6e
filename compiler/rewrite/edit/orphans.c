#include "compiler/rewrite/edit/orphans.h"
#include "compiler/rewrite/edit/imports.h"
#include "compiler/rewrite/edit/syntax.h"
#include "compiler/rewrite/graph/graph.h"
#include <stdlib.h>
#include <string.h>

typedef VEC(Span) SpanVec;

static int compare_spans(const void *left, const void *right)
{
    uint32_t left_start = ((const Span *)left)->start;
    uint32_t right_start = ((const Span *)right)->start;
    return (left_start > right_start) - (left_start < right_start);
}

/* The spans of the old text that the new one has. Each reaches as far as any before it. */
static SpanVec surviving_spans(Arena *arena, const EditedText *edited)
{
    SpanVec spans = {0};
    VEC_EACH (const Segment, segment, &edited->segments) {
        if (segment->copied)
            VEC_PUSH(arena, &spans, segment->before);
    }
    if (spans.count > 1)
        qsort(spans.items, spans.count, sizeof(Span), compare_spans);
    for (size_t i = 1; i < spans.count; i++) {
        if (spans.items[i].end < spans.items[i - 1].end)
            spans.items[i].end = spans.items[i - 1].end;
    }
    return spans;
}

static bool survives(const SpanVec *spans, const AstNode *use)
{
    size_t low = 0;
    for (size_t high = spans->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (spans->items[middle].start <= use->span.start)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && use->span.start < spans->items[low - 1].end;
}

/* The one top-level import that binds a variable, or NULL. */
static const AstNode *sole_alias(const Variable *variable)
{
    const AstNode *alias =
        variable && variable->definitions.count == 1 ? variable->definitions.items[0] : NULL;
    return alias && alias->kind == AST_ALIAS && alias->parent->parent->kind == AST_MODULE ? alias
                                                                                          : NULL;
}

/* `torch`, `nn` and `F` tell a file's framework, also when the result is sent back. */
static bool is_framework_module(Arena *arena, const AstNode *alias)
{
    Import import = import_of(arena, alias);
    const ApiSymbol *symbol = api_lookup(str_from(import_target(arena, &import)));
    return symbol && symbol->kind == API_MODULE;
}

void orphans_note(Rewrite *rewrite, Unit *unit, const EditedText *edited)
{
    SpanVec spans = surviving_spans(rewrite->arena, edited);
    MAP_EACH (entry, &scopes_module(unit_scopes(rewrite, unit))->variables) {
        const Variable *variable = entry->value;
        bool is_lost = sole_alias(variable) && variable->uses.count > 0;
        for (size_t i = 0; is_lost && i < variable->uses.count; i++)
            is_lost = !survives(&spans, variable->uses.items[i]);
        if (is_lost && !is_framework_module(rewrite->arena, sole_alias(variable)) &&
            !edits_mention(unit->edits, variable->name))
            VEC_PUSH(rewrite->arena, &unit->orphans, variable->name);
    }
}

/* `__all__` and a quoted annotation use a name with no node for it. */
static bool is_named_in_string(const AstNode *root, Name name)
{
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        if (ast_is_constant(node, CONSTANT_STR) && node->parent->kind != AST_EXPR &&
            text_mentions(node->constant.text.data, name))
            return true;
    }
    return false;
}

static bool looks_names_up(Rewrite *rewrite, const Scope *module)
{
    return scope_lookup(module, intern_string(rewrite->comp, "eval")) ||
           scope_lookup(module, intern_string(rewrite->comp, "globals"));
}

static Str export_key(Arena *arena, const char *module, const char *name)
{
    return str_from(string_format(arena, "%s.%s", dotted_last(module), name));
}

/* `net.name` and `from net import name`; `*` where an import hides which names it is for. */
static void note_export(Arena *arena, Map *exports, const AstNode *node)
{
    if (node->kind == AST_ATTRIBUTE && graph_last_name(node->attribute.value))
        map_put(arena, exports,
                export_key(arena, graph_last_name(node->attribute.value), node->attribute.attr),
                exports);
    if (node->kind != AST_ALIAS)
        return;
    if (node->alias.asname)
        map_put(arena, exports, export_key(arena, node->alias.name, "*"), exports);
    if (node->parent->kind == AST_IMPORT_FROM && node->parent->import.module)
        map_put(arena, exports, export_key(arena, node->parent->import.module, node->alias.name),
                exports);
}

/* What any file may take from another, by the last part of that one's name. */
static Map list_exports(Rewrite *rewrite)
{
    Map exports = {0};
    for (size_t i = 0; i < rewrite->unit_count && rewrite->unit_count > 1; i++) {
        const AstNode *root = unit_tree(rewrite, &rewrite->units[i])->root;
        for (const AstNode *node = root; node; node = ast_next(node, root))
            note_export(rewrite->arena, &exports, node);
    }
    return exports;
}

static bool may_be_exported(Rewrite *rewrite, const Map *exports, Unit *unit, Name name)
{
    Arena *arena = rewrite->arena;
    const char *slash = strrchr(unit->file->path, '/');
    const char *stem = dotted_first(arena, slash ? slash + 1 : unit->file->path);
    bool lists_exports = scope_lookup(scopes_module(unit_scopes(rewrite, unit)),
                                      intern_string(rewrite->comp, "__all__"));
    return string_equal(stem, "__init__") || map_get(exports, export_key(arena, stem, name)) ||
           (!lists_exports && map_get(exports, export_key(arena, stem, "*")));
}

/* The alias, if it can go. A comment may say why it is there; `import a.b` may be for an effect. */
static const AstNode *unused_alias(Rewrite *rewrite, Unit *unit, Name name)
{
    const Scope *module = scopes_module(unit_scopes(rewrite, unit));
    const Variable *variable = scope_lookup(module, name);
    const AstNode *alias = sole_alias(variable);
    if (!alias || variable->uses.count > 0 ||
        (!alias->alias.asname && strchr(alias->alias.name, '.')))
        return NULL;
    Str lines = source_slice(unit->file, span_of_lines(unit->file, alias->parent->span));
    bool stays = text_shape(lines).has_comment || looks_names_up(rewrite, module) ||
                 is_named_in_string(module->node, name);
    return stays ? NULL : alias;
}

static bool is_blank(const SourceFile *file, uint32_t line)
{
    Span span = source_line_span(file, line);
    return layout_skip_blanks(file, span.start) >= span.end;
}

/* A group of its own goes with the blank line above it. */
static void remove_statement(Unit *unit, const AstNode *statement)
{
    const SourceFile *file = unit->file;
    uint32_t first = source_line_at(file, statement->span.start);
    uint32_t next = source_line_at(file, statement->span.end) + 1;
    edit_remove_statement(unit->edits, statement);
    if (first > 1 && next <= file->line_count && is_blank(file, first - 1) &&
        is_blank(file, next) && layout_starts_line(file, statement->span.start) &&
        layout_ends_line(file, statement->span.end))
        edit_delete(unit->edits, span_of_lines(file, source_line_span(file, first - 1)));
}

/* Each goes with the comma after it; those at the end, with the comma before them. */
static void remove_aliases(Unit *unit, const AstNode *statement, const Map *unused)
{
    const AstList *names = &statement->import.names;
    size_t kept = names->count;
    while (kept > 0 && map_get_pointer(unused, names->items[kept - 1]))
        kept--;
    if (kept == 0) {
        remove_statement(unit, statement);
        return;
    }
    for (size_t i = 0; i + 1 < kept; i++) {
        if (map_get_pointer(unused, names->items[i]))
            edit_delete(unit->edits,
                        (Span){names->items[i]->span.start, names->items[i + 1]->span.start});
    }
    if (kept < names->count)
        edit_delete(unit->edits, (Span){names->items[kept - 1]->span.end,
                                        names->items[names->count - 1]->span.end});
}

static void remove_from(Rewrite *rewrite, Unit *unit, const Map *exports)
{
    Map unused = {0};
    Map statements = {0};
    VEC_EACH (const char *const, name, &unit->orphans) {
        const AstNode *alias = unused_alias(rewrite, unit, *name);
        if (!alias || may_be_exported(rewrite, exports, unit, *name))
            continue;
        map_put_pointer(rewrite->arena, &unused, alias, unit);
        map_put_pointer(rewrite->arena, &statements, alias->parent, unit);
    }
    MAP_EACH (entry, &statements)
        remove_aliases(unit, entry->key, &unused);
}

void orphans_remove(Rewrite *rewrite)
{
    bool has_any = false;
    for (size_t i = 0; i < rewrite->unit_count; i++)
        has_any |= rewrite->units[i].orphans.count > 0;
    if (!has_any || !rewrite_parse(rewrite))
        return;
    Map exports = list_exports(rewrite);
    for (size_t i = 0; i < rewrite->unit_count; i++)
        remove_from(rewrite, &rewrite->units[i], &exports);
    rewrite_commit(rewrite);
}
