/* What a value holds near its surface: in partials, collections and objects that are no layers. */
#include "compiler/rewrite/resolve/interpreter.h"

enum {
    MAX_SEARCH_DEPTH = 3,
    MAX_SEARCHED = 128,
    MAX_SEARCHED_FOR_DATA = 1024,
};

typedef struct {
    bool (*is_wanted)(const Atom *atom, unsigned depth);
    size_t allowance;
} Search;

static bool search_value(Search *search, Value value, unsigned depth);

static bool search_object(Search *search, const Object *object, unsigned depth)
{
    for (size_t i = 0; i < object->elements.count && search->allowance; i++)
        if (search_value(search, object->elements.items[i].value, depth))
            return true;
    for (size_t i = 0; object->table && i < object->table->entries.count && search->allowance; i++)
        if (search_value(search, object->table->entries.items[i]->cell.value, depth))
            return true;
    return false;
}

static bool search_value(Search *search, Value value, unsigned depth)
{
    for (size_t i = 0; i < value.count && search->allowance; i++) {
        const Atom *atom = atom_unwrapped(value.items[i]);
        search->allowance--;
        if (search->is_wanted(atom, depth))
            return true;
        bool has_contents = atom->kind == ATOM_SEQUENCE || atom->kind == ATOM_DICT ||
                            (atom->kind == ATOM_INSTANCE && !class_of(atom)->framework_base);
        if (has_contents && depth < MAX_SEARCH_DEPTH &&
            search_object(search, atom->object, depth + 1))
            return true;
    }
    return false;
}

static bool value_holds(Value value, bool (*is_wanted)(const Atom *, unsigned))
{
    if (value.count == 1 && value.items[0]->kind < ATOM_CLASS)
        return false;
    return search_value(&(Search){is_wanted, MAX_SEARCHED}, value, 0);
}

static bool is_layer_class(const Atom *atom)
{
    return atom->kind == ATOM_CLASS && atom->cls->framework_base;
}

static bool is_built_layer(const Atom *atom, unsigned depth)
{
    (void)depth;
    return atom->kind == ATOM_INSTANCE && class_of(atom)->framework_base;
}

static bool is_layer_or_its_class(const Atom *atom, unsigned depth)
{
    return is_layer_class(atom) || is_built_layer(atom, depth);
}

bool value_holds_layers(Value value)
{
    return value_holds(value, is_layer_or_its_class);
}

bool value_holds_built_layers(Value value)
{
    return value_holds(value, is_built_layer);
}

static bool is_maker(const Atom *atom, unsigned depth)
{
    return is_layer_class(atom) || (atom->kind == ATOM_FUNCTION && depth > 0 && !atom->cls);
}

static bool is_layer_or_callable(const Atom *atom, unsigned depth)
{
    return is_layer_or_its_class(atom, depth) || atom->kind == ATOM_FUNCTION ||
           atom->kind == ATOM_MEMBER || atom->is_hint ||
           (depth == MAX_SEARCH_DEPTH && value_is_tracked(value_of(atom)));
}

bool value_is_mere_data(Value value)
{
    Search search = {is_layer_or_callable, MAX_SEARCHED_FOR_DATA};
    return !search_value(&search, value, 0) && search.allowance;
}

bool value_holds_makers(Value value)
{
    return value_holds(value, is_maker);
}

static bool is_in_focus(const Atom *atom, unsigned depth)
{
    (void)depth;
    return atom->is_hint || atom_is_in_focus(atom);
}

bool value_shows_focus(Value value)
{
    return search_value(&(Search){is_in_focus, MAX_SEARCHED_FOR_DATA}, value, 0);
}
