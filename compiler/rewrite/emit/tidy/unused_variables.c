/* Removes the assignments of a function whose last reader the edits took away. A value that may
 * have an effect is still computed.
 *
 *     rate = drop / 2       ->   (nothing)
 *     rates = pair(drop)    ->   pair(drop) */
#include "compiler/rewrite/emit/tidy/tidy.h"
#include "compiler/rewrite/names/names.h"
#include "compiler/rewrite/text/syntax.h"

static size_t count_word(Str text, const char *word)
{
    size_t count = 0;
    for (size_t start = 0, end = 0; start < text.length; start = ++end) {
        while (end < text.length && text_is_word_byte(text.data[end]))
            end++;
        count += str_is(str_slice(text, start, end), word);
    }
    return count;
}

/* The code that could reach a variable with no use of its name. */
static bool lists_variables(Str function)
{
    return count_word(function, "locals") || count_word(function, "vars") ||
           count_word(function, "eval") || count_word(function, "exec");
}

static bool is_left_unused(Rewrite *rewrite, Unit *unit, const AstNode *target)
{
    const Variable *variable = scopes_variable(unit_scopes(rewrite, unit), target);
    if (!variable || variable->scope->kind != SCOPE_FUNCTION || variable->uses.count > 0 ||
        variable->definitions.count != 1 || variable->captured)
        return false;
    Span span = variable->scope->node->span;
    Str now = source_slice(unit->file, span);
    Str sent = source_slice(unit->sent, rewrite_span_as_sent(rewrite, unit->file, span));
    return count_word(now, variable->name) < count_word(sent, variable->name) &&
           !lists_variables(now);
}

static bool builds_framework_layer(Rewrite *rewrite, const Unit *unit, const AstNode *call)
{
    const char *callee = str_copy(rewrite->arena, source_slice(unit->file, call->call.func->span));
    const char *name = names_in_framework(rewrite, callee);
    const ApiSymbol *symbol = name ? api_lookup(str_from(name)) : NULL;
    return symbol && symbol->kind == API_LAYER && !(symbol->traits & API_CONTAINER);
}

static bool may_have_effect(Rewrite *rewrite, const Unit *unit, const AstNode *value)
{
    for (const AstNode *node = value; node; node = ast_next(node, value)) {
        if ((node->kind == AST_CALL && !builds_framework_layer(rewrite, unit, node)) ||
            node->kind == AST_AWAIT || node->kind == AST_YIELD || node->kind == AST_YIELD_FROM ||
            node->kind == AST_NAMED_EXPR || node->kind == AST_STARRED ||
            node->kind == AST_COMPREHENSION)
            return true;
    }
    return false;
}

/* The name that a line assigns, as in `rate = ...`; else empty. */
static Str assigned_on(Str line)
{
    line = str_skip_space(line);
    size_t end = 0;
    while (end < line.length && text_is_word_byte(line.data[end]))
        end++;
    Str rest = str_skip_space(str_slice(line, end, line.length));
    return str_slice(line, 0, str_starts_with(rest, "=") ? end : 0);
}

/* Adds `step` to a name's count for each time that it stands in the text. */
static void count_assigned(Map *counts, Str text, long step)
{
    for (size_t start = 0, end = 0; start < text.length; start = ++end) {
        while (end < text.length && text_is_word_byte(text.data[end]))
            end++;
        long *count = end > start ? map_get(counts, str_slice(text, start, end)) : NULL;
        if (count)
            *count += step;
    }
}

/* Most edits take no variable's name away, and their file need not be parsed. */
static bool may_have_unused(Arena *arena, const Unit *unit)
{
    Map counts = {0};
    for (uint32_t line = 1; line <= unit->file->line_count; line++) {
        Str name = assigned_on(source_slice(unit->file, source_line_span(unit->file, line)));
        if (name.length && !map_get(&counts, name))
            map_put(arena, &counts, name, ARENA_NEW(arena, long));
    }
    count_assigned(&counts, unit->sent->text, 1);
    count_assigned(&counts, unit->file->text, -1);
    MAP_EACH (entry, &counts) {
        if (*(long *)entry->value > 0)
            return true;
    }
    return false;
}

void tidy_variables(Rewrite *rewrite, Unit *unit)
{
    if (!may_have_unused(rewrite->arena, unit))
        return;
    for (const AstNode *node = unit_tree(rewrite, unit)->root; node; node = ast_next(node, NULL)) {
        const AstNode *target = node->kind == AST_ASSIGN && node->assign.targets.count == 1
                                    ? node->assign.targets.items[0]
                                    : NULL;
        if (!target || target->kind != AST_NAME || !is_left_unused(rewrite, unit, target))
            continue;
        Span value = span_with_parentheses(unit->file, node->assign.value);
        if (may_have_effect(rewrite, unit, node->assign.value))
            edit_delete(unit->edits, (Span){node->span.start, value.start});
        else
            edit_remove_statement(unit->edits, node);
    }
}
