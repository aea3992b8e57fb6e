#include "compiler/rewrite/resolve/focus.h"

bool focus_has_symbol(const Focus *focus, const ApiSymbol *symbol)
{
    VEC_EACH (const ApiSymbol *const, wanted, &focus->symbols)
        if (api_is_subclass(symbol, *wanted))
            return true;
    return false;
}

static bool has_only(const Focus *focus, ApiKind kind)
{
    VEC_EACH (const ApiSymbol *const, symbol, &focus->symbols)
        if ((*symbol)->kind != kind)
            return false;
    return !focus->is_everything && !focus->names.count;
}

bool focus_has_only_layers(const Focus *focus)
{
    return has_only(focus, API_LAYER);
}

bool focus_has_only_functions(const Focus *focus)
{
    return has_only(focus, API_FUNCTION);
}

bool focus_has_name(const Focus *focus, Name name)
{
    VEC_EACH (const Name, wanted, &focus->names)
        if (*wanted == name)
            return true;
    return false;
}

bool focus_is_built_by(const Focus *focus, const ApiSymbol *symbol)
{
    for (size_t i = 0; i < symbol->inner_layer_count; i++)
        if (focus_has_symbol(focus, symbol->inner_layers[i].layer))
            return true;
    for (size_t i = 0; i < symbol->child_count; i++)
        if (symbol->children[i].symbol && focus_has_symbol(focus, symbol->children[i].symbol))
            return true;
    return symbol->becomes && focus_has_symbol(focus, symbol->becomes);
}

/* A test for it may no longer hold after an edit. One for the base of all layers always does. */
static bool is_ancestor(const Focus *focus, const ApiSymbol *symbol)
{
    VEC_EACH (const ApiSymbol *const, wanted, &focus->symbols)
        if (symbol != symbol->framework->layer_base && api_is_subclass(*wanted, symbol))
            return true;
    return false;
}

typedef struct {
    const Focus *focus;
    Compilation *comp;
    Arena *arena;
    Spellings found;
    Map modules; /* to whether they have a member of the focus */
} Search;

static void add_name(Search *search, NameVec *names, const char *name)
{
    VEC_PUSH(search->arena, names, intern_string(search->comp, name));
}

static bool search_module(Search *search, const ApiSymbol *module)
{
    bool *has_member = map_get_pointer(&search->modules, module);
    if (has_member)
        return *has_member;
    has_member = ARENA_NEW(search->arena, bool);
    map_put_pointer(search->arena, &search->modules, module, has_member);
    for (size_t i = 0; i < module->member_count; i++) {
        const ApiMember *member = &module->members[i];
        if (member->symbol->kind == API_MODULE) {
            if (search_module(search, member->symbol))
                add_name(search, &search->found.modules, member->name);
            continue;
        }
        bool is_wanted = focus_has_symbol(search->focus, member->symbol);
        *has_member |= is_wanted;
        if (is_wanted || focus_is_built_by(search->focus, member->symbol) ||
            is_ancestor(search->focus, member->symbol))
            add_name(search, &search->found.members, member->name);
    }
    return *has_member;
}

Spellings focus_spellings(const Focus *focus, Compilation *comp, Arena *arena)
{
    Search search = {focus, comp, arena};
    VEC_EACH (const ApiSymbol *const, symbol, &focus->symbols) {
        const ApiSymbol *root = (*symbol)->framework->root;
        if (search_module(&search, root))
            add_name(&search, &search.found.modules, root->name);
    }
    return search.found;
}
