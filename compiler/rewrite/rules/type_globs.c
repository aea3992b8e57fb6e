#include "compiler/rewrite/rules/type_globs.h"
#include "compiler/rewrite/names/names.h"
#include "compiler/rewrite/resolve/resolve.h"
#include <fnmatch.h>
#include <string.h>

bool type_is_glob(const char *written)
{
    return strpbrk(written, "*?[") != NULL;
}

static void add_members(Arena *arena, const ApiSymbol *module, const char *glob, StringVec *types)
{
    const char *first = dotted_first(arena, glob);
    const char *rest = glob + strlen(first);
    for (size_t i = 0; i < module->member_count; i++) {
        const ApiSymbol *symbol = module->members[i].symbol;
        if (fnmatch(first, module->members[i].name, 0) != 0)
            continue;
        if (*rest)
            add_members(arena, symbol, rest + 1, types);
        else if (symbol->kind == API_METHOD)
            VEC_PUSH(arena, types, strrchr(symbol->name, '.'));
        else if (symbol->kind == API_FUNCTION || symbol->kind == API_PRIMITIVE ||
                 (symbol->kind == API_LAYER && symbol != symbol->framework->layer_base))
            VEC_PUSH(arena, types, symbol->name);
    }
}

StringVec type_glob_in_framework(Rewrite *rewrite, const char *written)
{
    StringVec types = {0};
    const char *qualified = *written == '.' ? NULL : names_in_framework(rewrite, written);
    if (*written == '.' && rewrite->framework->tensor)
        add_members(rewrite->arena, rewrite->framework->tensor, written + 1, &types);
    else if (qualified)
        add_members(rewrite->arena, framework_owning(str_from(qualified))->root,
                    strchr(qualified, '.') + 1, &types);
    return types;
}

static size_t count_dots(const char *name)
{
    size_t count = 0;
    for (; *name; name++)
        count += *name == '.';
    return count;
}

static bool ends_as(const char *name, const char *glob)
{
    while (count_dots(name) > count_dots(glob))
        name = strchr(name, '.') + 1;
    return fnmatch(glob, name, 0) == 0;
}

StringVec type_glob_expand(Rewrite *rewrite, const char *written)
{
    if (*written == '.' || names_in_framework(rewrite, written))
        return type_glob_in_framework(rewrite, written);
    StringVec types = {0};
    const Resolution *resolution = rewrite_resolution(rewrite);
    VEC_EACH (const Class *const, cls, &resolution->classes) {
        if (ends_as((*cls)->name, written))
            VEC_PUSH(rewrite->arena, &types, (*cls)->name);
    }
    VEC_EACH (const Naming *const, naming, &resolution->namings) {
        if (!framework_owning(str_from((*naming)->name)) && ends_as((*naming)->name, written))
            VEC_PUSH(rewrite->arena, &types, (*naming)->name);
    }
    return types;
}
