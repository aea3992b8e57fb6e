/* The names from modules that were not sent, on which the answer may depend. A client sends those
 * modules and asks again, so each name costs a whole job.
 *
 * Any library is needed that is handed the focus. A module that may be the project's own is also
 * needed if it gives a base class, a layer or a function that a named file then runs. So is a
 * library whose layer a named file runs, since that may build the focus inside. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <string.h>

static Name package_of(Interpreter *in, Name name)
{
    return intern(in->comp, (Str){name, strcspn(name, ".")});
}

/* A script beside others imports them just as it imports a library. */
void note_loose_import(Interpreter *in, const ModuleInfo *importer, Name name)
{
    bool is_script = !importer->view.is_package && importer->parent == in->top;
    if (is_script)
        map_put_pointer(in->arena, &in->loose_imports, name, in);
}

bool can_be_sent(Interpreter *in, Name name)
{
    Name package = package_of(in, name);
    if (!*package || framework_owning(str_from(name)))
        return false;
    const ModuleInfo *module = in->top;
    for (const char *rest = name; module && module->view.is_package && *rest;) {
        Name part = package_of(in, rest);
        module = map_get_pointer(&module->children, part);
        rest += strlen(part) + (rest[strlen(part)] == '.');
    }
    return !module &&
           (map_get_pointer(&in->top->children, package) || !python_is_standard_module(package));
}

static bool may_be_own(Interpreter *in, Name name)
{
    Name package = package_of(in, name);
    return (map_get_pointer(&in->top->children, package) ||
            map_get_pointer(&in->loose_imports, package)) &&
           can_be_sent(in, name);
}

/* Common libraries that define no layers. Importing one is no reason to run a file. */
static bool may_define_layers(Interpreter *in, Name name)
{
    static const char *const without_layers[] = {"PIL",
                                                 "cv2",
                                                 "huggingface_hub",
                                                 "matplotlib",
                                                 "numpy",
                                                 "packaging",
                                                 "pandas",
                                                 "regex",
                                                 "requests",
                                                 "safetensors",
                                                 "scipy",
                                                 "sentencepiece",
                                                 "sklearn",
                                                 "tokenizers",
                                                 "tqdm",
                                                 "typing_extensions",
                                                 "yaml",
                                                 NULL};
    return can_be_sent(in, name) && !string_is_one_of(package_of(in, name), without_layers);
}

static bool seeks_framework_layers(const Interpreter *in)
{
    VEC_EACH (const ApiSymbol *const, symbol, &in->focus->symbols) {
        if ((*symbol)->kind == API_LAYER)
            return true;
    }
    return false;
}

/* The qualified name of a library's thing, or of the one that gave an unknown value; else NULL. */
static Name library_name(const Atom *atom)
{
    if (atom->kind == ATOM_CLASS)
        return atom->cls->definition.node || atom->cls->symbol ? NULL : atom->cls->name;
    return (atom->kind == ATOM_FOREIGN && !atom->symbol) || atom->kind == ATOM_UNKNOWN ? atom->name
                                                                                       : NULL;
}

/* That name, if it may be of the project's own code; else NULL. */
static Name own_name(Interpreter *in, const Atom *atom)
{
    Name name = library_name(atom);
    return name && may_be_own(in, name) ? name : NULL;
}

static void need(Interpreter *in, Name name)
{
    if (!name || in->is_answering || map_get_pointer(&in->needs, name))
        return;
    map_put_pointer(in->arena, &in->needs, name, in);
    VEC_PUSH(in->arena, &in->result.needs, name);
}

Value result_of_foreign(Interpreter *in, const Atom *foreign)
{
    Name name = library_name(foreign);
    const Atom *result = name ? map_get_pointer(&in->foreign_results, name) : in->unknown.items[0];
    if (!result) {
        Atom *named =
            may_be_own(in, name) || may_define_layers(in, name) ? atom_new(in, ATOM_UNKNOWN) : NULL;
        if (named)
            named->name = name;
        result = named ? named : in->unknown.items[0];
        map_put_pointer(in->arena, &in->foreign_results, name, (void *)result);
    }
    return value_of(result);
}

void need_source_of(Interpreter *in, const Atom *atom)
{
    if (in->root.is_context)
        return;
    need(in, own_name(in, atom));
    const Class *cls = atom->kind == ATOM_INSTANCE ? class_of(atom) : NULL;
    for (size_t i = 0; cls && cls->has_unknown_base && i < cls->mro.count; i++)
        need_source_of(in, class_info(cls->mro.items[i])->atom);
}

/* The library's class whose forward pass an instance runs, or the function that gave the value. */
static Name maker_of(Interpreter *in, const Atom *atom)
{
    if (atom->kind != ATOM_INSTANCE)
        return atom->kind == ATOM_UNKNOWN ? atom->name : NULL;
    const Class *cls = class_of(atom);
    if (!cls->has_unknown_base ||
        resolve_method(cls, intern_string(in->comp, framework_torch.entry), NULL).node ||
        resolve_method(cls, intern_string(in->comp, framework_mindspore.entry), NULL).node)
        return NULL;
    VEC_EACH (const Class *const, ancestor, &cls->mro) {
        if (!(*ancestor)->definition.node)
            return library_name(class_info(*ancestor)->atom);
    }
    return NULL;
}

void note_run_as_layer(Interpreter *in, const Atom *atom, Origin at)
{
    Name name = at.node && !at.module->is_context && !in->is_answering ? maker_of(in, atom) : NULL;
    if (!name || !seeks_framework_layers(in) || !may_define_layers(in, name))
        return;
    need(in, name);
    Origin built = atom->kind == ATOM_INSTANCE ? atom->construction->call : (Origin){0};
    at = built.node && !built.module->is_context ? built : at;
    if (map_get_pointer(&in->unsent_layers, at.node) == name)
        return;
    map_put_pointer(in->arena, &in->unsent_layers, at.node, (void *)name);
    VEC_PUSH(in->arena, &in->result.unsent_layers, (UnsentLayer){name, at});
}

void note_called(Interpreter *in, const Atom *callee, Origin call)
{
    need_source_of(in, callee);
    const AstNode *held =
        in->root.is_entry && call.node && call.node->kind == AST_CALL ? call.node->call.func : NULL;
    while (held && held->kind == AST_SUBSCRIPT)
        held = held->subscript.value;
    if (held && held->kind == AST_ATTRIBUTE && ast_is_name(held->attribute.value, "self"))
        note_run_as_layer(in, callee, call);
}

void need_receiver(Interpreter *in, Value callee)
{
    VALUE_EACH (atom, callee) {
        Name name = library_name(atom);
        if (name && can_be_sent(in, name))
            need(in, name);
    }
}

/* A wrapper or a helper of the project's own may use the layers of a network that it is given. */
void need_own_receiver(Interpreter *in, const Class *network, Value callee)
{
    Origin defined = network->definition;
    if (!defined.node || !reach_concerns(in->reach, defined.node))
        return;
    VALUE_EACH (atom, callee)
        need(in, own_name(in, atom));
}

static bool is_unseen(Interpreter *in, const Atom *module)
{
    if (!module || module->kind != ATOM_MODULE)
        return module && own_name(in, module);
    return module->module->is_context;
}

bool may_give_sought_layers(Interpreter *in, const Atom *module)
{
    Name name = module && seeks_framework_layers(in) ? library_name(module) : NULL;
    return name && may_define_layers(in, name);
}

/* No name in such a file tells that the focus comes in through one of its imports. */
void visit_users_of_unseen_code(Interpreter *in)
{
    for (size_t i = 0; i < in->program->count; i++) {
        const ProgramFile *source = &in->program->files[i];
        bool uses_unseen = false;
        bool uses_library = false;
        VEC_EACH (const ImportedModule, name, &source->outline.imports) {
            const Atom *module = imported_module(in, in->files[i], *name);
            uses_unseen |= !source->is_context && is_unseen(in, module);
            uses_library |= !source->is_context && may_give_sought_layers(in, module);
            in->lacks_own_modules |= source->is_context && module && own_name(in, module);
        }
        if (uses_unseen)
            reach_visit_file(in->reach, i);
        else if (uses_library)
            visit_holders_of_library_layers(in, i);
    }
}
