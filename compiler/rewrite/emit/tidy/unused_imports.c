/* Removes the imports whose last use the edits took away. */
#include "compiler/rewrite/emit/tidy/tidy.h"
#include "compiler/rewrite/rules/rule.h"
#include "compiler/rewrite/text/syntax.h"
#include <string.h>

/* The words of a text, so that a file with nothing to remove need not be parsed. */
typedef struct {
    Map imported;
    Map used; /* outside imports, comments and plain strings, and not after a dot */
} Words;

static uint32_t word_end(const SourceFile *file, uint32_t at)
{
    while (text_is_word_byte(file->text.data[at]))
        at++;
    return at;
}

static void add_words(Arena *arena, Map *words, const SourceFile *file, Span span)
{
    for (uint32_t at = span.start; at < span.end; at++) {
        Span word = {at, word_end(file, at)};
        if (word.end > at && (at == 0 || file->text.data[at - 1] != '.'))
            map_put(arena, words, source_slice(file, word), words);
        at = word.end;
    }
}

static uint32_t import_end(const SourceFile *file, uint32_t at)
{
    for (bool is_open = false; file->text.data[at]; at++) {
        char byte = file->text.data[at];
        if (byte == ')' || (!is_open && strchr(";#\r\n", byte)))
            break;
        is_open |= byte == '(';
        if (byte == '\\' || byte == '#')
            at = layout_next_token(file, at) - 1;
    }
    return at;
}

static Words words_of(Arena *arena, const SourceFile *file)
{
    Words words = {0};
    const char *text = file->text.data;
    for (uint32_t at = file->line_starts[0];
         (at = layout_next_token(file, at)) < file->text.length;) {
        Span token = {at, word_end(file, at)};
        Map *list = &words.used;
        if (text[at] == '"' || text[at] == '\'') {
            token.end = (uint32_t)text_skip_string(file->text, at);
            list = at > 0 && text_is_word_byte(text[at - 1]) ? list : NULL;
        } else if (str_is(source_slice(file, token), "import") ||
                   (str_is(source_slice(file, token), "from") && layout_starts_line(file, at))) {
            token.end = import_end(file, at);
            list = &words.imported;
        }
        if (list)
            add_words(arena, list, file, token);
        at = token.end > at ? token.end : at + 1;
    }
    return words;
}

/* As in `__all__`, a quoted annotation or the argument of `eval`. */
static bool is_in_string(const AstTree *tree, const char *name)
{
    for (const AstNode *node = tree->root; node; node = ast_next(node, NULL)) {
        if (ast_is_constant(node, CONSTANT_STR) && !ast_is_docstring(node->parent) &&
            text_mentions(node->constant.text.data, name))
            return true;
    }
    return false;
}

/* `globals()[name]` may fetch any import. */
static bool is_searched(const Words *words)
{
    return map_get(&words->used, STR("globals")) || map_get(&words->used, STR("eval")) ||
           map_get(&words->used, STR("exec"));
}

static bool is_required(const Rewrite *rewrite, const Import *import)
{
    for (const Rule *rule = rewrite->rules; rule < rewrite->rules + rewrite->rule_count; rule++) {
        VEC_EACH (const Import, listed, &rule->imports) {
            if (import_equal(listed, import) && !rule_uses_import(rule, listed))
                return true;
        }
    }
    return false;
}

/* `import a as a` and `# noqa` say that it is there for others, and an import in a `try` or an `if`
 * may be there as a test. */
static bool is_deliberate(const SourceFile *file, const AstNode *alias)
{
    const AstNode *statement = alias->parent;
    const AstNode *block = statement->parent;
    Str lines = source_slice(file, span_of_lines(file, statement->span));
    for (; lines.length; lines = str_slice(lines, 1, lines.length)) {
        if (str_starts_with(lines, "noqa"))
            return true;
    }
    return alias->alias.asname == alias->alias.name ||
           (block->kind != AST_MODULE && !ast_is_function(block));
}

static bool is_left_unused(Rewrite *rewrite, Unit *unit, const AstNode *alias, const Words *before)
{
    const Variable *variable = scopes_variable(unit_scopes(rewrite, unit), alias);
    if (!variable || variable->uses.count > 0 || is_deliberate(unit->file, alias))
        return false;
    VEC_EACH (const AstNode *const, definition, &variable->definitions) {
        if ((*definition)->kind != AST_ALIAS)
            return false;
    }
    Str name = str_from(variable->name);
    Import import = import_of(rewrite->arena, alias);
    return (map_get(&before->used, name) || !map_get(&before->imported, name)) &&
           !is_required(rewrite, &import) &&
           !is_in_string(unit_tree(rewrite, unit), variable->name) &&
           (variable->scope->kind != SCOPE_MODULE ||
            !name_is_taken_from(rewrite, unit, variable->name));
}

/* One of several names, with the comma on the side where some stay. */
static void remove_name(Unit *unit, const AstNode *alias, const AstNode *previous,
                        bool has_kept_after)
{
    const SourceFile *file = unit->file;
    uint32_t next = layout_skip_blanks(file, alias->span.end);
    uint32_t end = layout_skip_blanks(file, next + (file->text.data[next] == ','));
    if (layout_starts_line(file, alias->span.start) && layout_ends_line(file, end) &&
        alias->parent->span.end > end)
        edit_delete(unit->edits, file->text.data[end] == '#' ? (Span){alias->span.start, end}
                                                             : span_of_lines(file, alias->span));
    else if (has_kept_after)
        edit_delete(unit->edits, (Span){alias->span.start, alias->next_sibling->span.start});
    else
        edit_delete(unit->edits, (Span){previous->span.end, alias->span.end});
}

static void remove_unused(Rewrite *rewrite, Unit *unit, const AstNode *statement,
                          const Words *before)
{
    AstList names = statement->import.names;
    bool *is_unused = ARENA_ARRAY(rewrite->arena, bool, names.count);
    size_t kept_end = 0;
    for (size_t i = 0; i < names.count; i++) {
        is_unused[i] = is_left_unused(rewrite, unit, names.items[i], before);
        kept_end = is_unused[i] ? kept_end : i + 1;
    }
    if (kept_end == 0)
        edit_remove_statement(unit->edits, statement);
    for (size_t i = 0; kept_end > 0 && i < names.count; i++) {
        if (is_unused[i])
            remove_name(unit, names.items[i], names.items[i - (i > 0)], i < kept_end);
    }
}

static bool may_have_unused(const Words *before, const Words *now)
{
    MAP_EACH (entry, &now->imported) {
        Str word = {entry->key, entry->key_length};
        if (!map_get(&now->used, word) &&
            (map_get(&before->used, word) || !map_get(&before->imported, word)))
            return true;
    }
    return false;
}

void tidy_imports(Rewrite *rewrite, Unit *unit)
{
    /* A package's own file imports for its users. */
    if (str_ends_with(str_from(unit->file->path), "__init__.py"))
        return;
    Words before = words_of(rewrite->arena, unit->sent);
    Words now = words_of(rewrite->arena, unit->file);
    if (!may_have_unused(&before, &now) || is_searched(&now))
        return;
    for (const AstNode *node = unit_tree(rewrite, unit)->root; node; node = ast_next(node, NULL)) {
        if (node->kind == AST_IMPORT ||
            (node->kind == AST_IMPORT_FROM && !string_equal(node->import.module, "__future__")))
            remove_unused(rewrite, unit, node, &before);
    }
}
