/* Names for new variables. */
#include "compiler/rewrite/names/names.h"
#include "compiler/rewrite/text/layout.h"

static const char builtins[] =
    "abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod "
    "compile complex delattr dict dir divmod enumerate eval exec filter float format frozenset "
    "getattr globals hasattr hash hex id input int isinstance issubclass iter len list locals "
    "map max memoryview min next object oct open ord pow print property range repr reversed "
    "round set setattr slice sorted staticmethod str sum super tuple type vars zip Ellipsis "
    "NotImplemented __name__ ";

bool names_is_builtin(const char *name)
{
    return text_mentions(builtins, name) || str_ends_with(str_from(name), "Error");
}

typedef struct {
    size_t next_suffix;
} Taken;

static Taken *take(Arena *arena, Map *taken, Name name)
{
    Taken *entry = map_get_pointer(taken, name);
    if (!entry) {
        entry = ARENA_NEW(arena, Taken);
        map_put_pointer(arena, taken, name, entry);
    }
    return entry;
}

static Map *names_taken_in(Rewrite *rewrite, Unit *unit, const AstNode *root)
{
    Map *taken = map_get_pointer(&unit->taken_names, root);
    if (taken)
        return taken;
    taken = ARENA_NEW(rewrite->arena, Map);
    const Scopes *scopes = unit_scopes(rewrite, unit);
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        const Variable *variable = scopes_variable(scopes, node);
        if (variable)
            take(rewrite->arena, taken, variable->name);
        if (node->kind != AST_GLOBAL && node->kind != AST_NONLOCAL)
            continue;
        for (size_t i = 0; i < node->declaration.names.count; i++)
            take(rewrite->arena, taken, node->declaration.names.items[i]);
    }
    map_put_pointer(rewrite->arena, &unit->taken_names, root, taken);
    return taken;
}

Name names_fresh_variable(Rewrite *rewrite, Unit *unit, const AstNode *at, const char *base)
{
    /* The outermost function, since inner ones share its variables. */
    const AstNode *root = unit_tree(rewrite, unit)->root;
    for (const AstNode *node = at; node; node = node->parent)
        root = ast_is_function(node) ? node : root;
    Map *taken = names_taken_in(rewrite, unit, root);
    Name name = intern_string(rewrite->comp, base);
    Taken *first = map_get_pointer(taken, name);
    while (first && map_get_pointer(taken, name))
        name = intern_string(rewrite->comp,
                             string_format(rewrite->arena, "%s_%zu", base, ++first->next_suffix));
    take(rewrite->arena, taken, name);
    return name;
}
