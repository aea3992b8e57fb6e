/* Questions about a finished resolution. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <string.h>

/* Answers may fill caches, but change nothing that can be seen. */
static Interpreter *interpreter_of(const Resolution *resolution)
{
    return (Interpreter *)resolution;
}

bool resolve_reaches(const Resolution *resolution, const AstNode *node)
{
    return reach_has(interpreter_of(resolution)->reach, node);
}

static const Module *once_run(Interpreter *in, ModuleInfo *module)
{
    if (module)
        module_run(in, module);
    return module ? &module->view : NULL;
}

const Module *resolve_module_of(const Resolution *resolution, const SourceFile *file)
{
    Interpreter *in = interpreter_of(resolution);
    return once_run(in, map_get_pointer(&in->modules_by_file, file));
}

const Module *resolve_module_named(const Resolution *resolution, const char *name)
{
    Interpreter *in = interpreter_of(resolution);
    return once_run(in, map_get(&in->modules_by_name, str_from(name)));
}

Value resolve_global(const Resolution *resolution, const Module *module, Name name)
{
    return module_member(interpreter_of(resolution), module_info(module), name);
}

static Value static_member(Interpreter *in, Value holder, Name name)
{
    size_t start = gather_begin(in);
    VALUE_EACH (atom, holder) {
        const Entry *member = atom->kind == ATOM_CLASS ? class_member(atom->cls, name, NULL) : NULL;
        if (member)
            gather(in, member->cell.value);
        else if (atom->kind == ATOM_MODULE)
            gather(in, module_attribute(in, module_info(atom->module), name));
        else if (atom->kind == ATOM_CLASS && atom->cls->definition.node)
            gather(in, in->unknown);
        else if (atom->kind != ATOM_CONSTANT)
            gather(in, value_of(foreign_member(in, atom, name)));
    }
    return gather_end(in, start);
}

static Value bound_by(Interpreter *in, ModuleInfo *module, const AstNode *binder)
{
    const void *note = module->notes[binder->index];
    if (binder->kind == AST_ALIAS)
        return imported_value(in, module, binder);
    if (binder->kind == AST_CLASS_DEF && note)
        return value_of(((const ClassInfo *)note)->atom);
    if (ast_is_function(binder) && note && ((const Definition *)note)->first)
        return value_of(((const Definition *)note)->first);
    return in->unknown;
}

static Value static_value(Interpreter *in, ModuleInfo *module, const AstNode *node)
{
    if (node->kind == AST_ATTRIBUTE)
        return static_member(in, static_value(in, module, node->attribute.value),
                             node->attribute.attr);
    const Variable *variable =
        node->kind == AST_NAME ? scopes_variable(module->view.scopes, node) : NULL;
    if (!variable)
        return in->unknown;
    if (variable->scope->kind != SCOPE_MODULE)
        return variable->definitions.count == 1
                   ? bound_by(in, module, variable->definitions.items[0])
                   : in->unknown;
    Value value = module_cell(in, module, variable->name)->value;
    return value.count ? value : module_fallback(in, module, variable->name);
}

Name atom_qualified_name(const Resolution *resolution, const Atom *atom)
{
    Interpreter *in = interpreter_of(resolution);
    switch (atom->kind) {
    case ATOM_CLASS:
        return atom->cls->name;
    case ATOM_INSTANCE:
        return class_of(atom)->name;
    case ATOM_MODULE:
        return atom->module->name;
    case ATOM_FOREIGN:
        return atom->name;
    case ATOM_BUILTIN:
        return intern_string(in->comp, string_format(in->arena, "builtins.%s", atom->name));
    case ATOM_FUNCTION:
        if (!atom->function->definition->name)
            atom->function->definition->name = definition_name(in, atom->definition, atom->name);
        return atom->function->definition->name;
    default:
        return NULL;
    }
}

/* None is what a failed optional import leaves, and is never what a use of the name means. */
static Name only_name(const Resolution *resolution, Value value)
{
    Name only = NULL;
    VALUE_EACH (atom, value) {
        if (atom_is_constant(atom, CONSTANT_NONE))
            continue;
        Name name = atom->kind == ATOM_INSTANCE ? NULL : atom_qualified_name(resolution, atom);
        if (!name || (only && name != only))
            return NULL;
        only = name;
    }
    return only;
}

Name resolve_name(const Resolution *resolution, const Module *module, const AstNode *expression)
{
    Interpreter *in = interpreter_of(resolution);
    const Named *named = expression->kind == AST_NAME || expression->kind == AST_ATTRIBUTE
                             ? module_info(module)->notes[expression->index]
                             : NULL;
    const Naming *naming = (const Naming *)named; /* as it was at that point of the module */
    if (naming && !naming->computed)
        return naming->name;
    return only_name(resolution, static_value(in, module_info(module), expression));
}

Name resolve_dotted(const Resolution *resolution, const char *dotted)
{
    Interpreter *in = interpreter_of(resolution);
    Value value = value_of(in->top->atom);
    while (*dotted) {
        Str part = {dotted, strcspn(dotted, ".")};
        value = static_member(in, value, intern(in->comp, part));
        dotted += part.length + (dotted[part.length] == '.');
    }
    return only_name(resolution, value);
}

const CallSite *resolve_call(const Resolution *resolution, const Module *module,
                             const AstNode *call)
{
    const CallRecord *record =
        call->kind == AST_CALL ? module_info(module)->notes[call->index] : NULL;
    if (record)
        return &record->view;
    CallSite *unreached = ARENA_NEW(interpreter_of(resolution)->arena, CallSite);
    unreached->call = (Origin){module, call};
    return unreached;
}

const Class *resolve_class_at(const Resolution *resolution, const AstNode *class_def)
{
    return map_get_pointer(&interpreter_of(resolution)->classes_by_node, class_def);
}

const Class *resolve_class_named(const Resolution *resolution, const char *name)
{
    return map_get(&interpreter_of(resolution)->classes_by_name, str_from(name));
}

Origin resolve_method(const Class *cls, Name name, const Class **owner)
{
    const Entry *member = class_member(cls, name, NULL);
    const Atom *method = member && member->cell.value.count ? member->cell.value.items[0] : NULL;
    if (!method || method->kind != ATOM_FUNCTION || method->definition.node->kind == AST_LAMBDA)
        return NOWHERE;
    if (owner)
        *owner = method->cls ? method->cls : cls;
    return method->definition;
}

static void gather_attribute(Interpreter *in, const Atom *instance, Name name)
{
    const Entry *own = entry_find(instance->object, name);
    const Entry *member = class_member(class_of(instance), name, NULL);
    if (own || !member)
        entry_gather(in, instance->object, name);
    if (member && (!own || own->optional))
        gather(in, member->cell.value);
}

Value resolve_attribute(const Resolution *resolution, const Class *cls, Name name)
{
    Interpreter *in = interpreter_of(resolution);
    size_t start = gather_begin(in);
    VEC_EACH (const Atom *, instance, &class_info(cls)->instances)
        gather_attribute(in, *instance, name);
    return gather_end(in, start);
}

Value resolve_instance_attribute(const Resolution *resolution, const Construction *instance,
                                 Name name)
{
    Interpreter *in = interpreter_of(resolution);
    size_t start = gather_begin(in);
    gather_attribute(in, instance->atom, name);
    return gather_end(in, start);
}

ElementVec resolve_elements(const Construction *container)
{
    return container->atom->object->elements;
}

ElementVec resolve_items(const Atom *collection)
{
    if (collection->kind != ATOM_SEQUENCE && collection->kind != ATOM_DICT)
        return (ElementVec){0};
    const Table *table = collection->object->table;
    if (collection->kind != ATOM_DICT || !table)
        return collection->object->elements;
    ElementVec items = {0};
    VEC_EACH (Entry *, entry, &table->entries)
        if ((*entry)->cell.value.count)
            VEC_PUSH(table->arena, &items,
                     (Element){.value = (*entry)->cell.value,
                               .key = (*entry)->key,
                               .named = true,
                               .optional = (*entry)->optional,
                               .repeated = (*entry)->repeated,
                               .written = (*entry)->written});
    return items;
}
