/* Reading attributes. */
#include "compiler/rewrite/resolve/interpreter.h"

enum {
    MAX_WALKED = 4,
    MAX_SEARCHED_MODULES = 32,
};

/* The holders that have found one member of a class. */
typedef struct {
    Entry *member;
    AtomVec receivers;
} Finders;

/* One attribute of many holders. Those that find the same method get it bound once, so that a
 * method of a thousand instances is run once, not a thousand times. */
typedef struct {
    Name name;
    Origin at;
    bool is_own; /* read through `self` */
    unsigned found;
    Value absent; /* what stands in if no holder has it */
    VEC(Finders) finders;
    AtomVec library_receivers;
} Lookup;

bool atom_is_namespace(const Atom *atom)
{
    return atom->kind == ATOM_MODULE ||
           (atom->kind == ATOM_FOREIGN && atom->symbol && atom->symbol->kind == API_MODULE);
}

static bool is_callee(const AstNode *node)
{
    return node && node->parent && node->parent->kind == AST_CALL &&
           node->parent->call.func == node;
}

bool is_through_self(const Interpreter *in, Origin at)
{
    const Definition *definition = in->at.frame ? in->at.frame->function->definition : NULL;
    const AstNode *holder = NULL;
    if (!definition || !definition->cls || !definition->signature.count || !at.node)
        return false;
    if (at.node->kind == AST_ATTRIBUTE)
        holder = at.node->attribute.value;
    else if (at.node->kind == AST_CALL && at.node->call.args.count)
        holder = at.node->call.args.items[0];
    return holder && holder->kind == AST_NAME &&
           holder->name.id == definition->signature.items[0].name;
}

Value method_of_library(Interpreter *in, Value receiver, Name name)
{
    Atom *method = atom_new(in, ATOM_METHOD);
    method->name = name;
    method->receiver = receiver;
    return value_of(method);
}

/* `type(self)(...)` in a layer's own method never runs once the layer is replaced. */
static void note_type_taken(Interpreter *in, Value instances, Origin at)
{
    if (!at.node || is_through_self(in, at) || !value_shows_focus(instances))
        return;
    Value *taken = map_get_pointer(&in->types_taken, at.node);
    if (!taken) {
        taken = ARENA_NEW(in->arena, Value);
        map_put_pointer(in->arena, &in->types_taken, at.node, taken);
    }
    *taken = value_join(in, *taken, instances);
}

void note_rebuild(Interpreter *in, const Naming *naming, Origin at)
{
    const Value *taken = map_get_pointer(&in->types_taken, naming->at.node);
    VALUE_EACH (atom, taken ? *taken : NO_VALUE)
        if (atom->kind == ATOM_INSTANCE && class_of(atom) == naming->cls)
            note_use(in, atom, (Use){.kind = USE_REBUILD, .at = at});
}

Value classes_of(Interpreter *in, Value instances, Origin at)
{
    note_type_taken(in, instances, at);
    size_t start = gather_begin(in);
    VALUE_EACH (atom, instances) {
        if (atom->kind == ATOM_INSTANCE)
            gather(in, value_of(class_info(class_of(atom))->atom));
        else
            gather(in, atom->kind == ATOM_EXTERNAL ? in->external : in->unknown);
    }
    return name_at(in, gather_end(in, start), at, true);
}

/* `receiver` holds instances, or else classes. */
static void gather_member(Interpreter *in, Entry *member, Value receiver, Origin at)
{
    bool on_class = receiver.items[0]->kind == ATOM_CLASS;
    Value value = cell_read(in, &member->cell);
    VALUE_EACH (atom, value) {
        Binding binding = BINDS_NOTHING;
        if (atom->kind == ATOM_FUNCTION && !atom->receiver.count)
            binding = atom->function->binding;
        if (binding == BINDS_CLASS)
            gather(in, function_bind(in, atom, on_class ? receiver : classes_of(in, receiver, at)));
        else if (binding == BINDS_NOTHING || on_class)
            gather(in, value_of(atom));
        else if (binding == BINDS_PROPERTY)
            gather(in, call_implied(in, function_bind(in, atom, receiver), at, NULL, 0));
        else
            gather(in, function_bind(in, atom, receiver));
    }
}

static Value value_from_vec(AtomVec atoms)
{
    return atoms.count == 1 ? value_of(atoms.items[0]) : (Value){atoms.items, atoms.count};
}

static void push_receiver(Interpreter *in, AtomVec *receivers, const Atom *atom)
{
    if (receivers->count) {
        VEC_PUSH(in->arena, receivers, atom);
        return;
    }
    *receivers = (AtomVec){(const Atom **)&atom->self, 1, 1};
}

static void find_member(Interpreter *in, Lookup *lookup, Entry *member, const Atom *receiver)
{
    size_t index = member->cell.partner; /* where it was last put, in this lookup or another */
    if (index >= lookup->finders.count || lookup->finders.items[index].member != member ||
        lookup->finders.items[index].receivers.items[0]->kind != receiver->kind) {
        index = member->cell.partner = (uint32_t)lookup->finders.count;
        VEC_PUSH(in->arena, &lookup->finders, (Finders){.member = member});
    }
    push_receiver(in, &lookup->finders.items[index].receivers, receiver);
    lookup->found |= TRUTH_TRUE;
}

static void find(Interpreter *in, Lookup *lookup, Value value, Truth found)
{
    gather(in, value);
    lookup->found |= found;
}

/* Neither the instance nor its submitted classes have it. */
static void look_in_library_base(Interpreter *in, Lookup *lookup, const Atom *instance)
{
    const Class *cls = class_of(instance);
    bool inherits = cls->framework_base || cls->has_unknown_base || instance->object->payload;
    Value children = layer_children_attribute(in, instance, lookup->name);
    if (children.count) {
        find(in, lookup, children, TRUTH_TRUE);
    } else if (cls->has_unknown_base && !is_callee(lookup->at.node)) {
        find(in, lookup, in->unknown, TRUTH_EITHER);
    } else if (inherits && (is_callee(lookup->at.node) || instance->object->payload) &&
               (!cls->definition.node || !cls->framework_base || cls->has_unknown_base ||
                api_has_attribute(cls->framework_base, lookup->name))) {
        push_receiver(in, &lookup->library_receivers, instance);
        lookup->found |= TRUTH_EITHER;
    } else if (cls->framework_base &&
               (!cls->definition.node || api_has_attribute(cls->framework_base, lookup->name))) {
        find(in, lookup, in->data, TRUTH_EITHER);
    } else { /* only code that was not submitted can have set it */
        lookup->absent = in->external;
        lookup->found |= TRUTH_EITHER;
    }
}

/* A child with a computed name is never `add_module` or `training`: the frameworks refuse that. */
static bool is_inherited_name(const Atom *instance, Name name)
{
    const Table *table = instance->object->table;
    const ApiSymbol *base = class_of(instance)->framework_base;
    return table && table->computed.count && base && api_has_attribute(base, name);
}

static void look_in_instance(Interpreter *in, Lookup *lookup, const Atom *instance)
{
    Object *object = instance->object;
    Name name = lookup->name;
    if (!lookup->is_own)
        note_use(in, instance, (Use){.kind = USE_READ, .at = lookup->at, .name = name});
    Entry *own = entry_find(object, name);
    Entry *member = own && !own->optional ? NULL : class_member(class_of(instance), name, NULL);
    Truth found = own || (!member && !is_inherited_name(instance, name))
                      ? entry_gather(in, object, name)
                      : TRUTH_FALSE;
    if (member) {
        find_member(in, lookup, member, instance);
    } else if (own && found != TRUTH_FALSE) {
        lookup->found |= found;
    } else if (name == in->names.dunder_class) {
        find(in, lookup, classes_of(in, value_of(instance), lookup->at), TRUTH_TRUE);
    } else if (name == in->names.dunder_dict) {
        Atom *dict = atom_new(in, ATOM_DICT);
        dict->object = object;
        find(in, lookup, value_of(dict), TRUTH_TRUE);
    } else {
        object->surveyed = in->clock;
        Value hook = special_method(in, instance, in->names.getattr);
        if (hook.count && !hook.items[0]->function->definition->active) {
            Value text = value_from_text(in, str_from(name));
            find(in, lookup, call_implied(in, hook, lookup->at, &text, 1), TRUTH_EITHER);
        }
        look_in_library_base(in, lookup, instance);
    }
}

static void look_in_class(Interpreter *in, Lookup *lookup, const Atom *atom)
{
    const Class *cls = atom->cls;
    Entry *member = class_member(cls, lookup->name, NULL);
    note_use(in, atom, (Use){.kind = USE_READ, .at = lookup->at, .name = lookup->name});
    if (member) {
        find_member(in, lookup, member, atom);
    } else if (lookup->name == in->names.dunder_name) {
        find(in, lookup, value_from_text(in, str_from(cls->short_name)), TRUTH_TRUE);
    } else if (cls->is_network && is_callee(lookup->at.node)) { /* nn.Module.__init__(self) */
        find(in, lookup, method_of_library(in, NO_VALUE, lookup->name), TRUTH_EITHER);
    } else if (!cls->definition.node && !cls->is_network) {
        find(in, lookup, value_of(foreign_member(in, atom, lookup->name)), TRUTH_EITHER);
    } else {
        find(in, lookup, in->unknown, TRUTH_EITHER);
    }
}

static void look_in_super(Interpreter *in, Lookup *lookup, const Atom *super)
{
    VALUE_EACH (receiver, super->receiver) {
        const Class *cls = super->cls;
        if (receiver->kind == ATOM_INSTANCE)
            cls = class_of(receiver);
        else if (receiver->kind == ATOM_CLASS)
            cls = receiver->cls;
        Entry *member = class_member(cls, lookup->name, super->cls);
        if (member)
            find_member(in, lookup, member, receiver);
        else
            push_receiver(in, &lookup->library_receivers, receiver);
    }
}

static bool is_namespace_protocol(const Interpreter *in, Name name)
{
    return name == in->names.dunder_dict || name == in->names.get || name == in->names.items ||
           name == in->names.values;
}

static bool has_member(Interpreter *in, const Atom *namespace, Name name)
{
    if (namespace->kind == ATOM_MODULE)
        return module_member(in, module_info(namespace->module), name).count;
    return api_member(namespace->symbol, str_from(name));
}

static void look_in_namespace(Interpreter *in, Lookup *lookup, const Atom *atom)
{
    if (lookup->name == in->names.dunder_dict) {
        find(in, lookup, value_of(atom), TRUTH_TRUE);
    } else if (is_namespace_protocol(in, lookup->name) && is_callee(lookup->at.node) &&
               !has_member(in, atom, lookup->name)) {
        push_receiver(in, &lookup->library_receivers, atom); /* globals().get(name) */
    } else if (atom->kind == ATOM_MODULE) {
        find(in, lookup, module_attribute(in, module_info(atom->module), lookup->name),
             TRUTH_EITHER);
    } else {
        find(in, lookup, value_of(foreign_member(in, atom, lookup->name)), TRUTH_EITHER);
    }
}

static void look_in_member(Interpreter *in, Lookup *lookup, const Atom *member)
{
    note_use(in, member, (Use){.kind = USE_READ, .at = lookup->at, .name = lookup->name});
    if (is_callee(lookup->at.node))
        push_receiver(in, &lookup->library_receivers, member);
    else
        find(in, lookup, in->unknown, TRUTH_EITHER);
}

static Value keywords_of(Interpreter *in, const Partial *partial)
{
    Value keywords = partial->callee->kind == ATOM_PARTIAL
                         ? keywords_of(in, partial->callee->partial)
                         : value_of(dict_new(in));
    VEC_EACH (Argument, argument, &partial->arguments) {
        Entry entry = {
            .key = argument->name, .cell.value = argument->value, .written = argument->written};
        if (!argument_is_positional(argument))
            entry_store(in, keywords.items[0]->object, entry, !argument->optional);
    }
    return keywords;
}

static void look_in_callable(Interpreter *in, Lookup *lookup, const Atom *atom)
{
    if (atom->kind == ATOM_FUNCTION && lookup->name == in->names.dunder_name)
        find(in, lookup, value_from_text(in, str_from(atom->name)), TRUTH_TRUE);
    else if (atom->kind == ATOM_PARTIAL && string_equal(lookup->name, "func"))
        find(in, lookup, value_of(atom_unwrapped(atom)), TRUTH_TRUE);
    else if (atom->kind == ATOM_PARTIAL && string_equal(lookup->name, "keywords"))
        find(in, lookup, keywords_of(in, atom->partial), TRUTH_TRUE);
    else
        find(in, lookup, in->unknown, TRUTH_EITHER);
}

static void look_in(Interpreter *in, Lookup *lookup, const Atom *atom)
{
    if (atom->kind == ATOM_INSTANCE)
        look_in_instance(in, lookup, atom);
    else if (atom->kind == ATOM_EXTERNAL)
        find(in, lookup, external_attribute(in, lookup->name), TRUTH_EITHER);
    else if (atom == in->any_module.items[0] && reach_has_name(in->reach, lookup->name))
        find(in, lookup, unknown_member(in, lookup->at), TRUTH_EITHER);
    else if (atom_is_opaque(atom) && atom->form != FORM_TEXT)
        find(in, lookup, part_of_opaque(in, atom), TRUTH_EITHER);
    else if (atom_is_namespace(atom))
        look_in_namespace(in, lookup, atom);
    else if (atom->kind == ATOM_FOREIGN)
        find(in, lookup, value_of(foreign_member(in, atom, lookup->name)), TRUTH_EITHER);
    else if (atom->kind == ATOM_CLASS)
        look_in_class(in, lookup, atom);
    else if (atom->kind == ATOM_SUPER)
        look_in_super(in, lookup, atom);
    else if (atom->kind == ATOM_MEMBER)
        look_in_member(in, lookup, atom);
    else if (atom_is_constant(atom, CONSTANT_NONE))
        lookup->found |= TRUTH_FALSE;
    else if (atom->kind == ATOM_SEQUENCE || atom->kind == ATOM_DICT || atom->kind == ATOM_DATA ||
             atom->kind == ATOM_CONSTANT)
        push_receiver(in, &lookup->library_receivers, atom);
    else
        look_in_callable(in, lookup, atom);
}

static Value run_lookup(Interpreter *in, Lookup *lookup, Value holder)
{
    size_t start = gather_begin(in);
    Finders first;
    lookup->finders.items = &first;
    lookup->finders.capacity = 1;
    lookup->is_own = is_through_self(in, lookup->at);
    spend(in, holder.count / 2);
    VALUE_EACH (atom, holder)
        look_in(in, lookup, atom);
    VEC_EACH (Finders, finders, &lookup->finders)
        gather_member(in, finders->member, value_from_vec(finders->receivers), lookup->at);
    lookup->finders.items = NULL;
    if (lookup->library_receivers.count) {
        Value receivers = value_from_vec(lookup->library_receivers);
        find(in, lookup, method_of_library(in, receivers, lookup->name), TRUTH_EITHER);
    }
    Value value = gather_end(in, start);
    return value.count ? value : lookup->absent;
}

Value attribute_load(Interpreter *in, Value holder, Name name, Origin at)
{
    Lookup lookup = {.name = name, .at = at};
    return run_lookup(in, &lookup, holder);
}

/* `self.__class__.__name__` is for messages, and would name every subclass. */
static bool names_own_class(const Interpreter *in, const AstNode *node)
{
    const AstNode *holder = node->attribute.value;
    return node->attribute.attr == in->names.dunder_name && holder->kind == AST_ATTRIBUTE &&
           holder->attribute.attr == in->names.dunder_class &&
           is_through_self(in, origin_of(in, holder));
}

Value evaluate_attribute(Interpreter *in, const AstNode *node)
{
    if (names_own_class(in, node))
        return in->text;
    Value holder = evaluate(in, node->attribute.value);
    Origin at = origin_of(in, node);
    const Atom *only = holder.count == 1 ? holder.items[0] : NULL;
    if (only && only->kind == ATOM_DATA && only->form != FORM_TEXT)
        return in->data;
    if (only && only->kind == ATOM_FOREIGN && !is_namespace_protocol(in, node->attribute.attr))
        return name_at(in, value_of(foreign_member(in, only, node->attribute.attr)), at, false);
    return name_at(in, attribute_load(in, holder, node->attribute.attr, at), at, false);
}

static void gather_library_by_prefix(Interpreter *in, const Atom *module, const Atom *name,
                                     Origin at)
{
    if (name->kind != ATOM_DATA || !name->name) {
        bool external = name->kind == ATOM_EXTERNAL;
        note_gap(
            in,
            (Gap){.kind = GAP_COMPUTED_NAME, .external = external, .at = at, .name = module->name});
        if (external)
            concern_computed_name(in, module->symbol, at);
        gather(in, external ? in->external : in->unknown);
        return;
    }
    in->result.work += module->symbol->member_count / 8;
    for (size_t i = 0; i < module->symbol->member_count; i++)
        if (str_starts_with(str_from(module->symbol->members[i].name), name->name))
            gather(in, value_of(foreign_symbol(in, module->symbol->members[i].symbol)));
}

/* A loader that picks any model of a library by name must not bring in all that use the loader. Nor
 * does it mean a table, whose classes would then seem to be in everything that it loads. */
static bool is_worth_picking(Interpreter *in, const Atom *atom, bool is_among_few)
{
    if (atom->kind == ATOM_CLASS)
        return is_among_few || atom_is_in_focus(atom);
    if (atom->kind == ATOM_DICT)
        return is_among_few;
    return (atom->kind == ATOM_FUNCTION || atom->kind == ATOM_PARTIAL) &&
           (is_among_few || value_holds_focus(in, value_of(atom)));
}

static void gather_globals(Interpreter *in, ModuleInfo *module, Name prefix, bool in_library)
{
    in->result.work += module->frame->scope->variables.count;
    MAP_EACH (entry, &module->frame->scope->variables) {
        const Variable *variable = entry->value;
        const Cell *cell = &module->frame->cells[variable->index];
        if (!str_starts_with(str_from(variable->name), prefix))
            continue;
        if (cell->is_pending &&
            ((*prefix && !in_library) || reach_has_name(in->reach, variable->name)))
            import_pending(in, module, variable);
        VALUE_EACH (atom, cell->value)
            if (is_worth_picking(in, atom, !in_library))
                gather(in, value_of(atom));
    }
}

static void gather_module_by_prefix(Interpreter *in, ModuleInfo *module, const Atom *name,
                                    bool in_library, Origin at)
{
    Name prefix = name->kind == ATOM_DATA && name->name ? name->name : "";
    if (!in_library || module->parent == in->top)
        module_run(in, module);
    if (!module->frame || module->is_searching || in->nesting >= MAX_CALL_NESTING)
        return;
    if (!in_library || reach_has_global(in->reach, module->view.index))
        gather_globals(in, module, prefix, in_library);
    module->is_searching = true;
    in->nesting++;
    for (size_t i = 0; i < module->stars.count && !out_of_work(in); i++) {
        const Atom *star = module->stars.items[i];
        if (star->kind == ATOM_MODULE)
            gather_module_by_prefix(in, module_info(star->module), name, in_library, at);
        else if (atom_is_namespace(star))
            gather_library_by_prefix(in, star, name, at);
    }
    if (module->stars.count && out_of_work(in))
        note_gap(in, (Gap){.kind = GAP_BUDGET, .at = at});
    in->nesting--;
    module->is_searching = false;
}

/* A package with many modules below it. */
static bool is_library(const Module *module)
{
    size_t count = 0;
    MAP_EACH (child, &module_info(module)->children)
        count += 1 + ((const ModuleInfo *)child->value)->children.count;
    return count > MAX_SEARCHED_MODULES;
}

static void gather_by_unknown_name(Interpreter *in, const Atom *holder, const Atom *name, Origin at)
{
    if (holder->kind == ATOM_INSTANCE) {
        if (!is_through_self(in, at))
            note_use(in, holder, (Use){.kind = USE_READ, .at = at});
        entries_gather(in, holder->object, value_of(name));
        if (name->kind != ATOM_DATA || !name->name)
            gather(in, in->unknown);
    } else if (holder->kind == ATOM_MODULE) {
        gather_module_by_prefix(in, module_info(holder->module), name, is_library(holder->module),
                                at);
        gather(in, name->kind == ATOM_EXTERNAL ? in->external : in->unknown);
    } else if (atom_is_namespace(holder)) {
        gather_library_by_prefix(in, holder, name, at);
    } else if (holder == in->any_module.items[0] ||
               (holder == in->own_module.items[0] && in->focus->names.count)) {
        gather(in, unknown_member(in, at));
    } else if (holder->kind == ATOM_CLASS && holder->cls->definition.node) {
        entries_gather(in, class_info(holder->cls)->members, value_of(name));
        gather(in, in->unknown);
    } else {
        gather(in, part_of_opaque(in, holder));
    }
}

/* `for part in path.split("."): layer = getattr(layer, part)` would list a whole network. */
static bool walks_network(const Interpreter *in, Value holder, const Atom *name, Origin at)
{
    size_t layers = 0;
    VALUE_EACH (atom, holder)
        layers += atom_is_layer(atom);
    return layers > MAX_WALKED && !name->name && !is_through_self(in, at);
}

static void gather_by_unknown_names(Interpreter *in, Value holder, const Atom *name, Origin at)
{
    bool walks = walks_network(in, holder, name, at);
    VALUE_EACH (atom, holder)
        if (!walks || !atom_is_layer(atom))
            gather_by_unknown_name(in, atom, name, at);
    if (walks) {
        gather(in, any_layer_in(in, holder));
        gather(in, in->unknown);
    }
}

Value attribute_load_computed(Interpreter *in, Value holder, Value name, Origin at, Truth *found)
{
    size_t start = gather_begin(in);
    unsigned truth = 0;
    VALUE_EACH (text, name) {
        if (atom_is_constant(text, CONSTANT_STR)) {
            Lookup lookup = {.name = atom_key(in, text), .at = at};
            gather(in, run_lookup(in, &lookup, holder));
            truth |= lookup.found;
        } else if (text->kind != ATOM_CONSTANT) {
            gather_by_unknown_names(in, holder, text, at);
            truth = TRUTH_EITHER;
        }
    }
    *found = truth ? (Truth)truth : TRUTH_EITHER;
    return name_at(in, gather_end(in, start), at, true);
}

Value special_method(Interpreter *in, const Atom *instance, Name name)
{
    Entry *member =
        instance->kind == ATOM_INSTANCE ? class_member(class_of(instance), name, NULL) : NULL;
    if (!member)
        return NO_VALUE;
    size_t start = gather_begin(in);
    VALUE_EACH (atom, member->cell.value)
        if (atom->kind == ATOM_FUNCTION)
            gather(in, function_bind(in, atom, value_of(instance)));
    return gather_end(in, start);
}
