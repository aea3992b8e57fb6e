/* Building instances. */
#include "compiler/rewrite/resolve/interpreter.h"

enum {
    MAX_NESTED_IN_ITSELF = 4,
    RECENT_CONSTRUCTIONS = 64,
};

static Construction *record_new(Interpreter *in, const Class *cls, const Call *call)
{
    Construction *construction = ARENA_NEW(in->arena, Construction);
    construction->cls = cls;
    construction->partial = call->partial;
    construction->call = call->record ? call->at : NOWHERE;
    construction->activation = &in->at.run->view;
    construction->owner = in->at.owner;
    construction->repeated = in->at.loop && in->at.loop->node;
    return construction;
}

Construction *construction_new(Interpreter *in, const Atom *cls, const Call *call, Object *shared)
{
    Construction *construction = record_new(in, cls->cls, call);
    Atom *atom = atom_new(in, ATOM_INSTANCE);
    atom->construction = construction;
    atom->object = shared ? shared : object_new(in);
    construction->atom = atom;
    in->result.work += 4;
    if (in->is_answering)
        return construction;
    concern_user(in, atom, construction->call);
    VEC_PUSH(in->arena, &in->result.constructions, construction);
    VEC_PUSH(in->arena, &class_info(cls->cls)->view.constructions, construction);
    if (cls->cls->framework_base)
        note_layer_event(in);
    if (!call->record)
        note_use(in, cls, (Use){.kind = USE_ESCAPE, .at = call->at});
    if (call->record)
        VEC_PUSH(in->arena, &call->record->view.constructions, construction);
    if (call->record && cls->naming) {
        construction->naming = cls->naming;
        VEC_PUSH(in->arena, &((Naming *)cls->naming)->constructions, construction);
        if (cls->naming->computed)
            note_rebuild(in, cls->naming, call->at);
    }
    return construction;
}

const Atom *construct_again(Interpreter *in, const Construction *first)
{
    if (!first->call.node)
        return first->atom;
    Atom cls = {.kind = ATOM_CLASS, .cls = first->cls, .naming = first->naming};
    Call call = {
        .at = first->call, .partial = first->partial, .record = call_record(in, first->call)};
    Construction *construction = construction_new(in, &cls, &call, first->atom->object);
    construction->arguments = first->arguments;
    construction->base = first->base;
    return construction->atom;
}

/* A container's arguments are its children. Any other layer may keep, call or copy what it gets. */
static void give_to_library(Interpreter *in, const Atom *instance, const Class *cls,
                            const Arguments *named, const Call *call)
{
    if (container_traits(instance)) {
        container_fill(in, instance, call);
        return;
    }
    VEC_EACH (Argument, argument, named) {
        if (cls->symbol)
            place_layers(in, argument->value,
                         (Placement){PLACED_IN_LAYER, instance->construction, argument->name, 0,
                                     argument->written});
        note_escape(in, argument->value, value_of(class_info(cls)->atom), call->at);
    }
}

static Arguments library_arguments(Interpreter *in, const Class *cls, const Call *call)
{
    const Signature *signature =
        cls->symbol ? signature_of_symbol(in, cls->symbol) : &(Signature){0};
    return arguments_settle(arguments_name(in, &call->arguments, signature, 0));
}

static Value construct_foreign(Interpreter *in, const Atom *cls, const Call *call)
{
    if (!call->record) { /* `map(nn.ReLU, flags)` has no call that an edit could reach */
        note_escape(in, value_of(cls), in->unknown, call->at);
        return call_unfollowed(in, in->unknown, call);
    }
    Construction *construction = construction_new(in, cls, call, NULL);
    construction->arguments = library_arguments(in, cls->cls, call);
    construction->atom->object->is_plain_layer =
        cls->cls->symbol && !container_traits(construction->atom);
    for (size_t i = 0;
         in->focus->tests_arguments && atom_is_in_focus(cls) && i < call->arguments.count; i++)
        VALUE_EACH (atom, call->arguments.items[i].value)
            need_source_of(in, atom);
    give_to_library(in, construction->atom, cls->cls, &construction->arguments, call);
    return value_of(construction->atom);
}

static Value unknown_bases(Interpreter *in, const Class *cls)
{
    size_t start = gather_begin(in);
    VEC_EACH (const Class *, ancestor, &cls->mro)
        if (!(*ancestor)->definition.node && !(*ancestor)->symbol)
            gather(in, value_of(class_info(*ancestor)->atom));
    Value bases = gather_end(in, start);
    return bases.count ? bases : in->unknown;
}

void initialise_base(Interpreter *in, const Atom *instance, const Call *call)
{
    Construction *construction = (Construction *)instance->construction;
    const Class *cls = construction->cls;
    if (instance->object->payload) {
        call_collection_method(in, instance->object->payload, in->names.init, call, true);
    } else if (cls->framework_base) {
        const Class *base = foreign_symbol(in, cls->framework_base)->cls;
        Construction *record = record_new(in, base, call);
        record->call = call->at;
        record->owner = construction;
        record->atom = instance;
        record->arguments = library_arguments(in, base, call);
        construction->base = record;
        give_to_library(in, instance, base, &record->arguments, call);
    } else if (record_inherits_fields(class_info(cls))) {
        record_initialise(in, construction, call);
    } else if (cls->has_unknown_base) {
        call_unfollowed(in, unknown_bases(in, cls), call);
        VEC_EACH (Argument, argument, &call->arguments) /* as a configuration's base would */
            if (argument->name && !entry_find(instance->object, argument->name))
                entry_store(in, instance->object,
                            (Entry){.key = argument->name,
                                    .cell.value = value_join(in, argument->value, in->unknown)},
                            false);
    }
}

static const Function *constructor_of(const Interpreter *in, const Class *cls)
{
    const Entry *member = class_member(cls, in->names.init, NULL);
    const Atom *first = member && member->cell.value.count ? member->cell.value.items[0] : NULL;
    return first && first->kind == ATOM_FUNCTION ? first->function : NULL;
}

static bool is_passed(const Arguments *arguments, Name name)
{
    VEC_EACH (Argument, argument, arguments)
        if (argument->name == name && !argument->optional)
            return true;
    return false;
}

/* The defaults come first, so that an optional argument, where it is present, wins. */
static Arguments with_defaults(Interpreter *in, Arguments passed, const Function *constructor)
{
    if (!constructor)
        return passed;
    const Definition *definition = constructor->definition;
    const Signature *signature = &definition->signature;
    Arguments all = passed;
    all.count = 0;
    all.capacity = passed.count;
    for (size_t i = 0; i < signature->count; i++)
        all.capacity +=
            signature->items[i].fallback && !is_passed(&passed, signature->items[i].name);
    if (all.capacity == passed.count)
        return passed;
    all.items = ARENA_ARRAY(in->arena, Argument, all.capacity);
    for (size_t i = 0; i < signature->count; i++) {
        const Parameter *parameter = &signature->items[i];
        if (parameter->fallback && !is_passed(&passed, parameter->name))
            all.items[all.count++] =
                (Argument){.name = parameter->name,
                           .value = constructor->defaults[i],
                           .passing = PASSED_BY_DEFAULT,
                           .written = {definition->at.module, parameter->fallback}};
    }
    VEC_EACH (Argument, argument, &passed)
        all.items[all.count++] = *argument;
    return all;
}

void register_instance(Interpreter *in, const Atom *instance)
{
    VEC_EACH (const Class *, ancestor, &class_of(instance)->mro)
        if ((*ancestor)->definition.node)
            VEC_PUSH(in->arena, &class_info(*ancestor)->instances, instance);
}

static void initialise(Interpreter *in, Construction *construction, const Call *call)
{
    const Atom *instance = construction->atom;
    const ClassInfo *cls = class_info(construction->cls);
    if (cls->payload)
        instance->object->payload =
            cls->payload == ATOM_DICT ? dict_new(in) : sequence_new(in, FORM_LIST, 0);
    register_instance(in, instance);
    need_source_of(in, instance);
    Call inner = {.at = call->at, .arguments = call->arguments};
    Value constructor = special_method(in, instance, in->names.init);
    if (record_has_generated_constructor(in, cls))
        record_initialise(in, construction, &inner);
    else if (constructor.count)
        call_value(in, constructor, &inner);
    else
        initialise_base(in, instance, call);
}

/* The record that this call has already made of these contents for the same owner, or NULL. */
static Construction *made_before(const Interpreter *in, const Call *call, const Built *built)
{
    const ConstructionVec *made = &call->record->view.constructions;
    for (size_t i = made->count; i > 0 && made->count - i < RECENT_CONSTRUCTIONS; i--) {
        const Construction *earlier = made->items[i - 1];
        if (earlier->atom->object == built->first->atom->object && earlier->owner == in->at.owner &&
            ((const Run *)earlier->activation)->context == in->at.context)
            return (Construction *)earlier;
    }
    return NULL;
}

static Construction *share(Interpreter *in, const Atom *cls, const Call *call, const Built *built)
{
    const ClassInfo *info = class_info(cls->cls);
    bool may_merge = call->record && !info->is_in_focus && is_costly(in, info->cost);
    Construction *construction = may_merge ? made_before(in, call, built) : NULL;
    if (construction) {
        construction->repeated = true;
        note_layer_event(in);
        return construction;
    }
    construction = construction_new(in, cls, call, built->first->atom->object);
    construction->base = built->first->base;
    VEC_PUSH(in->arena, &in->at.context->built, built->context);
    return construction;
}

static Construction *build_network(Interpreter *in, const Atom *atom, const Call *call, Str key)
{
    ClassInfo *cls = class_info(atom->cls);
    Construction *construction = construction_new(in, atom, call, NULL);
    Built *built = ARENA_NEW(in->arena, Built);
    *built = (Built){construction, context_new(in, NULL), &call->arguments, in->at.built,
                     cls->being_built};
    VEC_PUSH(in->arena, &in->at.context->built, built->context);
    if (key.length)
        map_put(in->arena, &in->networks, (Str){str_copy(in->arena, key), key.length}, built);
    Place outer = in->at;

    cls->being_built = built;
    cls->nested++;
    in->at.built = built;
    in->at.context = built->context;
    in->at.owner = construction;
    in->at.home = construction->atom->object;
    in->at.home->context = built->context;
    in->at.loop = NULL; /* the contents are the same, in a loop or not */
    in->at.unrolled = 1;
    size_t work = own_work(in);
    initialise(in, construction, call);
    cls->cost += own_work(in) - work;
    in->at.home->sealed = true;
    in->at = outer;
    cls->nested--;
    cls->being_built = built->outer_of_class;
    return construction;
}

static bool is_built_generally(const Interpreter *in, const ClassInfo *cls, const Call *call)
{
    return call->record && is_costly(in, cls->cost);
}

static Construction *construct_network(Interpreter *in, const Atom *atom, const Call *given,
                                       const Arguments *named, const Signature *signature)
{
    ClassInfo *cls = class_info(atom->cls);
    Call call = *given;
    Str key = sharing_key(in, cls, &call.arguments, named, signature);
    bool must_run = cls == in->root.cls && in->root.is_exhaustive && !cls->nested;
    const Built *built = key.length && !must_run ? map_get(&in->networks, key) : NULL;
    if (!built && cls->nested >= MAX_NESTED_IN_ITSELF) {
        built = cls->being_built;
        note_recursion_cut(in, built->arguments, &call);
    }
    if (built)
        return share(in, atom, &call, built);
    if (is_built_generally(in, cls, given))
        call = call_unshared(in, &call);
    return build_network(in, atom, &call, must_run ? STR("") : key);
}

static Construction *construct_generally(Interpreter *in, const Atom *atom, const Call *given,
                                         const Signature *signature, size_t skipped)
{
    Argument room[2][INLINE_ARGUMENTS];
    Call call = *given;
    call.arguments = (Arguments){.items = room[0], .capacity = INLINE_ARGUMENTS};
    arguments_generalise(in, &given->arguments, &call.arguments);
    Arguments named = {.items = room[1], .capacity = INLINE_ARGUMENTS};
    VEC_EACH (const Argument, argument, &call.arguments)
        VEC_PUSH(in->arena, &named, *argument);
    arguments_name_in_place(&named, signature, skipped);
    return construct_network(in, atom, &call, &named, signature);
}

static Construction *construct_object(Interpreter *in, const Atom *atom, const Call *call)
{
    Construction *construction = construction_new(in, atom, call, NULL);
    const Construction *outer = in->at.owner;
    construction->atom->object->context = in->at.context;
    in->at.owner = outer ? outer : construction;
    ClassInfo *cls = class_info(atom->cls);
    size_t work = own_work(in);
    initialise(in, construction, call);
    cls->cost += own_work(in) - work;
    cls->has_held_more |= !cls->record || !value_is_mere_data(value_of(construction->atom));
    in->at.owner = outer;
    return construction;
}

/* A zoo describes its weights in thousands of these. */
static bool is_mere_record(const Interpreter *in, const ClassInfo *cls, const Call *call)
{
    if (!cls->record || cls->has_held_more || cls->is_root || !is_costly(in, cls->cost))
        return false;
    VEC_EACH (const Argument, argument, &call->arguments)
        if (!value_is_mere_data(argument->value))
            return false;
    return true;
}

static Value construct_submitted(Interpreter *in, const Atom *atom, const Call *call)
{
    ClassInfo *cls = class_info(atom->cls);
    const Function *constructor = constructor_of(in, &cls->view);
    const Signature *signature = &(Signature){0};
    if (constructor)
        signature = &constructor->definition->signature;
    else if (cls->view.framework_base)
        signature = signature_of_symbol(in, cls->view.framework_base);
    cls->called |= cls != in->root.cls;
    note_forwarding(in, cls->view.definition, call);
    bool is_layer = cls->view.is_network || cls->view.has_unknown_base;
    if (is_mere_record(in, cls, call))
        return in->data;
    if (is_layer && is_needless_wrapper(in, cls, call))
        return call_unfollowed(in, in->unknown, call);
    size_t skipped = constructor ? 1 : 0;
    Construction *construction = NULL;
    if (is_layer && !cls->record && is_built_generally(in, cls, call)) {
        construction = construct_generally(in, atom, call, signature, skipped);
        if (!cls->is_in_focus && !in->focus->is_everything) { /* no rule asks for them */
            construction->arguments.open_unknown = true;
            return value_of(construction->atom);
        }
    }
    Arguments named = arguments_name(in, &call->arguments, signature, skipped);
    if (!construction)
        construction = is_layer && !cls->record
                           ? construct_network(in, atom, call, &named, signature)
                           : construct_object(in, atom, call);
    if (!construction->arguments.items)
        construction->arguments = with_defaults(in, arguments_settle(named), constructor);
    return value_of(construction->atom);
}

Value construct(Interpreter *in, const Atom *atom, const Call *call)
{
    const Class *cls = atom->cls;
    if (cls->symbol && !cls->framework_base)
        return call_foreign(in, atom, call);
    if (!class_info(cls)->members)
        return construct_foreign(in, atom, call);
    if (class_info(cls)->record == RECORD_ENUM)
        return enum_members(in, cls, in->text);
    return construct_submitted(in, atom, call);
}
