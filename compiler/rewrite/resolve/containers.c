/* The frameworks' containers, and the methods that every layer inherits. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <stdlib.h>
#include <string.h>

unsigned container_traits(const Atom *atom)
{
    const ApiSymbol *base = atom->kind == ATOM_INSTANCE ? class_of(atom)->framework_base : NULL;
    return base ? base->traits & API_CONTAINER : 0;
}

static bool placements_equal(const Placement *left, const Placement *right)
{
    return left->kind == right->kind && left->holder == right->holder &&
           left->name == right->name && left->element == right->element &&
           left->at.node == right->at.node;
}

void place_layers(Interpreter *in, Value value, Placement placement)
{
    VALUE_EACH (atom, value) {
        if (placement.kind == PLACED_IN_CONTAINER) {
            need_source_of(in, atom);
            note_run_as_layer(in, atom, placement.at);
        }
        if (atom->is_hint && atom->kind == ATOM_UNKNOWN && atom_is_layer(placement.holder->atom))
            note_hint_used(in, atom, placement.at);
        if (atom->kind != ATOM_INSTANCE)
            continue;
        note_held_name(in, atom, placement.name);
        Construction *layer = (Construction *)atom->construction;
        size_t count = layer->placements.count;
        if (count && placements_equal(&layer->placements.items[count - 1], &placement))
            continue;
        if (!count) { /* most layers have one place */
            layer->placements.items = ARENA_NEW(in->arena, Placement);
            layer->placements.capacity = 1;
        }
        spend(in, 1);
        placement.activation = in->at.run ? &in->at.run->view : NULL;
        VEC_PUSH(in->arena, &layer->placements, placement);
    }
}

void container_add(Interpreter *in, const Atom *container, Element element, bool certain)
{
    place_layers(in, element.value,
                 (Placement){PLACED_IN_CONTAINER, container->construction, element.key,
                             container->object->elements.count, element.written});
    object_append(in, container->object, element, certain);
}

static void add_entry_as_child(Interpreter *in, const Atom *holder, Entry entry, bool certain)
{
    certain = certain && !entry.optional;
    if (container_traits(holder)) {
        Element child = {.value = entry.cell.value,
                         .key = entry.key,
                         .named = true,
                         .repeated = entry.repeated,
                         .written = entry.written};
        /* A name that is used again replaces the child, where that stands. */
        child.unordered = entry.key && entry_find(holder->object, entry.key);
        container_add(in, holder, child, certain);
    } else {
        place_layers(
            in, entry.cell.value,
            (Placement){PLACED_IN_ATTRIBUTE, holder->construction, entry.key, 0, entry.written});
    }
    entry_store(in, holder->object, entry, certain);
}

void layer_add_named(Interpreter *in, const Atom *holder, Value name, Value layer, Origin written,
                     bool certain)
{
    Entry entry = {.key_value = name, .cell.value = layer, .written = written};
    if (name.count == 1) {
        entry.key = atom_key(in, name.items[0]);
        entry.prefix = name.items[0]->kind == ATOM_DATA ? name.items[0]->name : NULL;
    }
    add_entry_as_child(in, holder, entry, certain);
}

static void add_mapping(Interpreter *in, const Atom *container, Value mapping, Origin at,
                        bool certain)
{
    Object *children = object_new(in);
    dict_update(in, children, mapping, at, true);
    for (size_t i = 0; children->table && i < children->table->entries.count; i++)
        add_entry_as_child(in, container, *children->table->entries.items[i], certain);
}

static void add_all(Interpreter *in, const Atom *container, ElementVec children, bool certain)
{
    in->result.work += children.count;
    Element all = {.optional = true, .repeated = true};
    if (out_of_work(in) && children.count > 1) {
        all.value = elements_join(in, children);
        children = (ElementVec){&all, 1, 1};
    }
    VEC_EACH (Element, child, &children) {
        Element unnamed = *child;
        unnamed.key = NULL;
        unnamed.named = false;
        container_add(in, container, unnamed, certain);
    }
}

static bool is_mapping(const Atom *atom)
{
    return atom->kind == ATOM_DICT || (atom->kind == ATOM_INSTANCE && atom->object->payload &&
                                       atom->object->payload->kind == ATOM_DICT);
}

/* Sequential's one argument may be a dict of children, a list of them, or the only child. */
static void fill_from_one(Interpreter *in, const Atom *container, Element only, Origin at)
{
    bool takes_list = class_of(container)->framework_base->framework->sequential_takes_list;
    bool certain = only.value.count == 1 && !only.optional;
    size_t start = gather_begin(in);
    VALUE_EACH (atom, only.value) {
        if (is_mapping(atom))
            add_mapping(in, container, value_of(atom), at, certain);
        else if (atom->kind == ATOM_SEQUENCE)
            add_all(in, container, iterate(in, value_of(atom), at), certain);
        else
            gather(in, value_of(atom));
    }
    Value children = gather_end(in, start);
    only.optional |= children.count != only.value.count;
    VALUE_EACH (atom, children)
        only.repeated |= takes_list && atom_is_opaque(atom);
    only.value = children;
    if (children.count)
        container_add(in, container, only, true);
}

void container_fill(Interpreter *in, const Atom *container, const Call *call)
{
    unsigned traits = container_traits(container);
    if (traits & API_SEQUENTIAL) {
        ElementVec given = call_positionals(in, call);
        if (given.count == 1)
            fill_from_one(in, container, given.items[0], call->at);
        else
            add_all(in, container, given, true);
        return;
    }
    const Argument *given = call_argument(call, 0, "modules");
    if (given && (traits & API_LAYER_DICT))
        add_mapping(in, container, given->value, call->at, !given->optional);
    else if (given)
        add_all(in, container, iterate(in, given->value, call->at), !given->optional);
}

Value any_layer_in(Interpreter *in, Value layers)
{
    if (layers.count == 1 && layers.items[0]->kind == ATOM_MEMBER && !layers.items[0]->cls)
        return layers;
    Atom *member = atom_new(in, ATOM_MEMBER);
    bool is_nested = layers.count == 1 && layers.items[0]->kind == ATOM_MEMBER;
    member->receiver = is_nested ? layers.items[0]->receiver : layers;
    return value_of(member);
}

static Value dict_of_members(Interpreter *in, Value member)
{
    const Atom *dict = dict_new(in);
    entry_store(in, dict->object,
                (Entry){.key_value = in->text, .cell.value = member, .repeated = true}, false);
    return value_of(dict);
}

Value layer_children_attribute(Interpreter *in, const Atom *layer, Name name)
{
    if (!class_of(layer)->is_network)
        return NO_VALUE;
    if (string_equal(name, "_modules") || string_equal(name, "_cells"))
        return dict_of_members(in, any_layer_in(in, value_of(layer)));
    if (string_equal(name, "cell_list") && container_traits(layer))
        return sequence_from(in, FORM_LIST,
                             iterate(in, value_of(layer), in->at.run->view.function));
    return NO_VALUE;
}

typedef enum {
    WALK_LAYERS,
    WALK_PAIRS,
    WALK_DICT,
    WALK_ONE,
    WALK_APPLY,
} WalkKind;

static const struct {
    const char *method;
    WalkKind kind;
    bool children_only;
} walks[] = {
    {"modules", WALK_LAYERS, false},      {"children", WALK_LAYERS, true},
    {"cells", WALK_LAYERS, true},         {"named_modules", WALK_PAIRS, false},
    {"named_children", WALK_PAIRS, true}, {"cells_and_names", WALK_PAIRS, false},
    {"name_cells", WALK_DICT, true},      {"get_submodule", WALK_ONE, false},
    {"get_sub_cell", WALK_ONE, false},    {"apply", WALK_APPLY, false},
};

static Value walk(Interpreter *in, Value layers, WalkKind kind, const Call *call)
{
    Value member = any_layer_in(in, layers);
    switch (kind) {
    case WALK_LAYERS:
        return sequence_repeating(in, member);
    case WALK_PAIRS:
        return sequence_repeating(in, tuple_of(in, (Value[]){in->text, member}, 2));
    case WALK_DICT:
        return dict_of_members(in, member);
    case WALK_APPLY:
        call_implied(in, call_value_at(call, 0), call->at, &member, 1);
        return layers;
    default:
        return member;
    }
}

bool lists_children(Name method)
{
    for (size_t i = 0; i < COUNT_OF(walks); i++)
        if (walks[i].children_only && string_equal(walks[i].method, method))
            return true;
    return string_equal(method, "_modules") || string_equal(method, "_cells");
}

Value layers_walk(Interpreter *in, Value layers, Name method, const Call *call)
{
    if (!layers.count || (!atom_is_layer(layers.items[0]) && layers.items[0]->kind != ATOM_MEMBER))
        return NO_VALUE;
    for (size_t i = 0; i < COUNT_OF(walks); i++) {
        if (!string_equal(walks[i].method, method))
            continue;
        bool are_lists = walks[i].children_only && walks[i].kind == WALK_LAYERS;
        VALUE_EACH (atom, layers)
            are_lists = are_lists && (container_traits(atom) & (API_SEQUENTIAL | API_LAYER_LIST));
        return are_lists ? sequence_from(in, FORM_ANY, iterate(in, layers, call->at))
                         : walk(in, layers, walks[i].kind, call);
    }
    return NO_VALUE;
}

static Element child_at(const Call *call, size_t position)
{
    const Argument *argument = call_argument(call, position, "module");
    if (!argument)
        argument = call_argument(call, SIZE_MAX, position ? "child_cell" : "cell");
    return argument ? (Element){.value = argument->value, .written = argument->written}
                    : (Element){0};
}

/* The position that a part of a path names in a list of layers, or nothing. */
static Value position_named(Interpreter *in, const Atom *holder, Name part)
{
    bool is_position = container_traits(holder) & (API_SEQUENTIAL | API_LAYER_LIST) && *part &&
                       !part[strspn(part, "0123456789")] && !entry_find(holder->object, part);
    return is_position ? value_from_integer(in, strtoll(part, NULL, 10)) : NO_VALUE;
}

/* `net.set_submodule("body.0.act", layer)` is `net.body[0].act = layer`. */
static void store_by_path(Interpreter *in, const Atom *holder, const char *path, Element child,
                          Origin at, bool certain)
{
    size_t length = strcspn(path, ".");
    Value text = value_from_text(in, (Str){path, length});
    Name part = atom_key(in, text.items[0]);
    Value position = position_named(in, holder, part);
    if (path[length]) {
        Value inner = position.count ? item_load(in, value_of(holder), position, at)
                                     : attribute_load(in, value_of(holder), part, at);
        VALUE_EACH (atom, inner)
            store_by_path(in, atom, path + length + 1, child, at, certain && inner.count == 1);
    } else if (position.count) {
        item_store_in(in, holder, position, child, at, certain);
    } else if (container_traits(holder)) {
        layer_add_named(in, holder, text, child.value, child.written, certain);
    } else {
        attribute_store_if(in, holder, part, child, at, certain);
    }
}

static void add_by_path(Interpreter *in, const Atom *layer, Value paths, Element child, Origin at,
                        bool certain)
{
    certain = certain && paths.count == 1;
    VALUE_EACH (path, paths) {
        if (atom_is_constant(path, CONSTANT_STR))
            store_by_path(in, layer, atom_key(in, path), child, at, certain);
        else
            layer_add_named(in, layer, value_of(path), child.value, child.written, certain);
    }
}

static bool call_adder(Interpreter *in, const Atom *layer, Name method, const Call *call,
                       bool certain)
{
    Element child = child_at(call, 1);
    const Argument *name = call_argument(call, 0, "name");
    switch (api_adder(class_of(layer)->framework_base, method)) {
    case API_ADDS_NAMED:
        layer_add_named(in, layer, name ? name->value : in->text, child.value, child.written,
                        certain);
        return true;
    case API_ADDS_BY_PATH:
        name = call_argument(call, 0, "target");
        add_by_path(in, layer, name ? name->value : in->text, child, call->at, certain);
        return true;
    case API_ADDS_LAST:
        container_add(in, layer, child_at(call, 0), certain);
        return true;
    case API_ADDS_AT:
        child.unordered = true;
        container_add(in, layer, child, certain);
        return true;
    case API_ADDS_ALL:
        add_all(in, layer, iterate(in, call_value_at(call, 0), call->at), certain);
        return true;
    case API_ADDS_MAPPING:
        add_mapping(in, layer, call_value_at(call, 0), call->at, certain);
        return true;
    default:
        return false;
    }
}

static Value call_container_method(Interpreter *in, const Atom *container, Name method,
                                   const Call *call)
{
    bool is_dict = container_traits(container) & API_LAYER_DICT;
    if (string_equal(method, "pop") || string_equal(method, "__getitem__")) {
        size_t start = gather_begin(in);
        VEC_EACH (Element, child, &container->object->elements)
            gather(in, child->value);
        if (string_equal(method, "pop"))
            object_disorder(in, container->object);
        return gather_end(in, start);
    }
    if (!is_dict || !(string_equal(method, "items") || string_equal(method, "values") ||
                      string_equal(method, "keys")))
        return NO_VALUE;
    note_use(in, container, (Use){.kind = USE_ITERATE, .at = call->at});
    return call_collection_method(in, container, method, call, false);
}

Value call_layer_method(Interpreter *in, const Atom *layer, Name method, const Call *call,
                        bool certain)
{
    const ApiSymbol *base = layer->kind == ATOM_INSTANCE ? class_of(layer)->framework_base : NULL;
    if (layer->kind == ATOM_INSTANCE && string_equal(method, "__setattr__")) {
        attribute_store(in, value_of(layer), call_value_at(call, 0), call_value_at(call, 1),
                        call->at, NOWHERE);
        return in->none;
    }
    if (!base)
        return call_unfollowed(in, value_of(layer), call);
    if (base->kind == API_PRIMITIVE || api_method_returns_self(base->framework, method) ||
        call_adder(in, layer, method, call, certain))
        return value_of(layer);
    Value result =
        container_traits(layer) ? call_container_method(in, layer, method, call) : NO_VALUE;
    if (result.count)
        return result;
    /* `nn.Module.register_forward_hook(layer, hook)` reads nothing of the layer. */
    if (str_ends_with(str_from(method), "_hook") && call->at.node->kind == AST_CALL)
        note_use(in, layer,
                 (Use){.kind = USE_READ,
                       .at = {call->at.module, call->at.node->call.func},
                       .name = method});
    if (string_equal(method, base->framework->entry) || method == in->names.call)
        note_use(in, layer, (Use){.kind = USE_CALL, .at = call->at});
    result = call_unfollowed(in, value_of(layer), call);
    return class_of(layer)->has_unknown_base || call->is_tracked ? result : in->data;
}
