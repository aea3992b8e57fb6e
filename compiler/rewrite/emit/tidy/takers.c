/* Whether other files get a name through a module that only imports it. Modules are told apart by
 * their last names alone, which errs on the side of keeping the import. */
#include "compiler/rewrite/emit/tidy/tidy.h"
#include "compiler/rewrite/text/layout.h"
#include <string.h>

typedef struct {
    Rewrite *rewrite;
    Name name;
    Map visited;
} Search;

/* `b` for a/b.py and for a/b/__init__.py. */
static const char *last_name_of(Arena *arena, const Unit *unit)
{
    char *path = str_copy(arena, str_from(unit->file->path));
    char *slash = strrchr(path, '/');
    if (slash && string_equal(slash, "/__init__.py")) {
        *slash = '\0';
        slash = strrchr(path, '/');
    }
    char *name = slash ? slash + 1 : path;
    name[strcspn(name, ".")] = '\0';
    return name;
}

/* Then a star import gets only what that lists, and a listed import counts as used. */
static bool lists_exports(Search *search, Unit *unit)
{
    const Variable *all = scope_lookup(scopes_module(unit_scopes(search->rewrite, unit)),
                                       intern_string(search->rewrite->comp, "__all__"));
    return all && all->definitions.count > 0;
}

static bool is_module(const Scopes *scopes, const AstNode *node, const char *module)
{
    if (node->kind == AST_ATTRIBUTE)
        return string_equal(node->attribute.attr, module);
    const Variable *variable = node->kind == AST_NAME ? scopes_variable(scopes, node) : NULL;
    for (size_t i = 0; variable && i < variable->definitions.count; i++) {
        const AstNode *definition = variable->definitions.items[i];
        if (definition->kind == AST_ALIAS &&
            string_equal(dotted_last(definition->alias.name), module))
            return true;
    }
    return false;
}

static bool is_taken(Search *search, Unit *unit);

/* A file that has the name by a star import. */
static bool uses_or_passes_on(Search *search, Unit *unit)
{
    const Variable *variable =
        scope_lookup(scopes_module(unit_scopes(search->rewrite, unit)), search->name);
    return variable ? variable->definitions.count == 0 : is_taken(search, unit);
}

static bool takes(Search *search, Unit *taker, const char *module, bool gives_to_star)
{
    const char *path = string_format(search->rewrite->arena, "%s.%s", module, search->name);
    const Scopes *scopes = unit_scopes(search->rewrite, taker);
    for (const AstNode *node = unit_tree(search->rewrite, taker)->root; node;
         node = ast_next(node, NULL)) {
        const AstNode *parent = node->parent;
        bool is_from_module = node->kind == AST_ALIAS && parent->kind == AST_IMPORT_FROM &&
                              parent->import.module &&
                              string_equal(dotted_last(parent->import.module), module);
        if (is_from_module &&
            (*node->alias.name == '*' ? gives_to_star && uses_or_passes_on(search, taker)
                                      : node->alias.name == search->name))
            return true;
        if (node->kind == AST_ATTRIBUTE && node->attribute.attr == search->name &&
            is_module(scopes, node->attribute.value, module))
            return true;
        /* mock.patch("models.resnet.F.relu") */
        if (ast_is_constant(node, CONSTANT_STR) && !ast_is_docstring(parent) &&
            strstr(node->constant.text.data, path))
            return true;
    }
    return false;
}

static bool is_taken(Search *search, Unit *unit)
{
    Rewrite *rewrite = search->rewrite;
    if (map_get_pointer(&search->visited, unit))
        return false;
    map_put_pointer(rewrite->arena, &search->visited, unit, unit);
    const char *module = last_name_of(rewrite->arena, unit);
    bool gives_to_star = !lists_exports(search, unit);
    const Index *index = &rewrite->program->index;
    FileVec files = index_files(index, rewrite->arena, module, WORD_ANYWHERE);
    VEC_EACH (const uint32_t, file, &files) {
        Unit *taker = &rewrite->units[*file];
        bool may_take = index_has(index, *file, search->name, WORD_ANYWHERE) ||
                        (gives_to_star && taker->parsed->outline.has_star_import);
        if (taker != unit && may_take && takes(search, taker, module, gives_to_star))
            return true;
    }
    return false;
}

bool name_is_taken_from(Rewrite *rewrite, Unit *unit, const char *name)
{
    return is_taken(&(Search){rewrite, intern_string(rewrite->comp, name)}, unit);
}
