/* The parts of the standard library through which model code passes its layers. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <string.h>

enum {
    MAX_PARTIAL_DEPTH = 16,
};

static unsigned partial_depth(const Atom *atom)
{
    unsigned depth = 0;
    for (; atom->kind == ATOM_PARTIAL; atom = atom->partial->callee)
        depth++;
    return depth;
}

static Value partial_of(Interpreter *in, const Atom *callee, const Call *rest)
{
    if (callee->kind == ATOM_CONSTANT)
        return NO_VALUE;
    if (!rest->record || partial_depth(callee) >= MAX_PARTIAL_DEPTH) {
        note_escape(in, value_of(callee), in->unknown, rest->at);
        return call_unfollowed(in, in->unknown, rest);
    }
    Partial *partial = ARENA_NEW(in->arena, Partial);
    partial->call = rest->at;
    partial->callee = callee;
    partial->arguments = arguments_copy(in, &rest->arguments);
    const Atom *inner = atom_unwrapped(callee);
    if ((inner->kind == ATOM_CLASS || inner->kind == ATOM_FOREIGN) && inner->naming)
        VEC_PUSH(in->arena, &((Naming *)inner->naming)->partials, partial);
    Atom *atom = atom_new(in, ATOM_PARTIAL);
    atom->partial = partial;
    return value_of(atom);
}

static Value model_partial(Interpreter *in, const Call *call)
{
    Call rest = call_without_first(call);
    Value callees = call_value_at(call, 0);
    size_t start = gather_begin(in);
    VALUE_EACH (callee, callees)
        gather(in, partial_of(in, callee, &rest));
    return gather_end(in, start);
}

static Value model_copy(Interpreter *in, const Call *call)
{
    return value_copy(in, call_value_at(call, 0), false, call->at);
}

static Value model_deepcopy(Interpreter *in, const Call *call)
{
    return value_copy(in, call_value_at(call, 0), true, call->at);
}

static Value model_first(Interpreter *in, const Call *call)
{
    (void)in;
    return call_value_at(call, 0);
}

static Value model_cast(Interpreter *in, const Call *call)
{
    (void)in;
    return call_value_at(call, 1);
}

static Value model_identity_maker(Interpreter *in, const Call *call)
{
    (void)call;
    return value_of(foreign_named(in, intern_string(in->comp, "functools.update_wrapper")));
}

/* Both `@lru_cache` and `@lru_cache(maxsize=8)`. */
static Value model_lru_cache(Interpreter *in, const Call *call)
{
    Value first = call_value_at(call, 0);
    return value_has(first, ATOM_FUNCTION) ? first : model_identity_maker(in, call);
}

/* One default stands for those of all keys. */
static Value model_defaultdict(Interpreter *in, const Call *call)
{
    Call rest = call_without_first(call);
    const Atom *dict = dict_new(in);
    Value fallback = call_implied(in, call_value_at(call, 0), call->at, NULL, 0);
    VALUE_EACH (atom, fallback)
        if (atom->kind == ATOM_SEQUENCE || atom->kind == ATOM_DICT)
            atom->object->sealed = true;
    entries_store(in, dict->object, in->text, fallback, NOWHERE, false);
    dict_fill(in, dict->object, &rest, true);
    return value_of(dict);
}

static Value model_namespace(Interpreter *in, const Call *call)
{
    Name name = intern_string(in->comp, "types.SimpleNamespace");
    ClassInfo *cls = map_get(&in->classes_by_name, str_from(name));
    if (!cls) {
        cls = class_new(in, name);
        VEC_PUSH(in->arena, &cls->view.mro, &cls->view);
    }
    const Atom *instance = construction_new(in, cls->atom, call, NULL)->atom;
    dict_fill(in, instance->object, call, true);
    return value_of(instance);
}

static Value chained(Interpreter *in, ElementVec iterables, Origin at)
{
    if (!elements_are_exact(iterables))
        return sequence_repeating(in,
                                  elements_join(in, iterate(in, elements_join(in, iterables), at)));
    const Atom *all = sequence_new(in, FORM_ANY, 0);
    VEC_EACH (Element, iterable, &iterables)
        object_extend(in, all->object, iterate(in, iterable->value, at), true);
    return value_of(all);
}

static Value model_chain(Interpreter *in, const Call *call)
{
    return chained(in, call_positionals(in, call), call->at);
}

static Value model_chain_from(Interpreter *in, const Call *call)
{
    return chained(in, iterate(in, call_value_at(call, 0), call->at), call->at);
}

static Value model_repeat(Interpreter *in, const Call *call)
{
    return sequence_repeating(in, call_value_at(call, 0));
}

static Value model_some_of(Interpreter *in, const Call *call)
{
    return sequence_repeating(in, elements_join(in, iterate(in, call_value_at(call, 0), call->at)));
}

/* A factory's result is shared by all instances here, so no write to it is certain. */
static Value model_field(Interpreter *in, const Call *call)
{
    const Argument *fallback = call_argument(call, SIZE_MAX, "default");
    const Argument *factory = call_argument(call, SIZE_MAX, "default_factory");
    if (factory)
        return call_implied(in, factory->value, call->at, NULL, 0);
    return fallback ? fallback->value : NO_VALUE;
}

static Value model_dataclass(Interpreter *in, const Call *call)
{
    Value given = call_value_at(call, 0);
    VALUE_EACH (atom, given) {
        if (atom->kind == ATOM_CLASS && atom->cls->definition.node) {
            class_info(atom->cls)->record = RECORD_DATACLASS;
            class_info(atom->cls)->declares_fields = true;
        }
    }
    return given.count
               ? given
               : value_of(foreign_named(in, intern_string(in->comp, "dataclasses.dataclass")));
}

static Value with_fields(Interpreter *in, const Atom *copy, const Call *fields)
{
    if (copy->kind == ATOM_DATA && call_brings_focus(in, fields)) { /* a generalised record */
        Call no_fields = {.at = fields->at, .record = fields->record};
        copy = model_namespace(in, &no_fields).items[0];
        entries_store(in, copy->object, in->text, in->data, NOWHERE, false);
    }
    if (copy->kind == ATOM_INSTANCE)
        dict_fill(in, copy->object, fields, true);
    else
        call_unfollowed(in, value_of(copy), fields);
    return value_of(copy);
}

static Value model_replace(Interpreter *in, const Call *call)
{
    Call rest = call_without_first(call);
    Value copies = model_copy(in, call);
    size_t start = gather_begin(in);
    VALUE_EACH (atom, copies)
        gather(in, with_fields(in, atom, &rest));
    return gather_end(in, start);
}

static Value model_asdict(Interpreter *in, const Call *call)
{
    Value fields = attribute_load(in, call_value_at(call, 0), in->names.dunder_dict, call->at);
    return value_copy(in, fields, false, call->at);
}

static Value model_import(Interpreter *in, const Call *call)
{
    return import_by_name(in, call_value_at(call, 0));
}

static Value model_inspects(Interpreter *in, const Call *call)
{
    note_uses(in, call_value_at(call, 0), (Use){.kind = USE_READ, .at = call->at});
    return in->data;
}

static const struct {
    const char *name;
    Builtin *model;
} models[] = {
    {"argparse.Namespace", model_namespace},
    {"collections.OrderedDict", builtin_dict},
    {"collections.UserDict", builtin_dict},
    {"collections.defaultdict", model_defaultdict},
    {"collections.deque", builtin_list},
    {"collections.namedtuple", builtin_namedtuple},
    {"copy.copy", model_copy},
    {"copy.deepcopy", model_deepcopy},
    {"dataclasses.asdict", model_asdict},
    {"dataclasses.dataclass", model_dataclass},
    {"dataclasses.field", model_field},
    {"dataclasses.replace", model_replace},
    {"functools.cache", model_first},
    {"functools.cached_property", builtin_property},
    {"functools.lru_cache", model_lru_cache},
    {"functools.partial", model_partial},
    {"functools.update_wrapper", model_first},
    {"functools.wraps", model_identity_maker},
    {"importlib.import_module", model_import},
    {"inspect.isclass", model_inspects},
    {"inspect.signature", model_inspects},
    {"itertools.chain", model_chain},
    {"itertools.chain.from_iterable", model_chain_from},
    {"itertools.cycle", model_some_of},
    {"itertools.islice", model_some_of},
    {"itertools.repeat", model_repeat},
    {"pkgutil.resolve_name", builtin_locate},
    {"pydoc.locate", builtin_locate},
    {"types.MappingProxyType", model_first},
    {"types.SimpleNamespace", model_namespace},
    {"typing.OrderedDict", builtin_dict},
    {"typing.cast", model_cast},
};

Builtin *library_model(Name qualified)
{
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (strcmp(models[i].name, qualified) == 0)
            return models[i].model;
    return NULL;
}
