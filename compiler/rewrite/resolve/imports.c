/* Import statements. A global that only imports bind is left pending until it is read, so that
 * a module costs nothing for the names that the code which runs does not use. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <string.h>

enum {
    MAX_ALTERNATIVES = 8,
};

/* Files may be sent from above or below the folder that imports start from. So `import a` also
 * finds `src/a`, from any folder around the importer that is not itself a package. */
static ModuleInfo *find_top_level(Interpreter *in, const ModuleInfo *importer, Name name)
{
    if (framework_named(name)) /* its table says more than its source, if that was sent too */
        return NULL;
    ModuleInfo *found = map_get_pointer(&in->top->children, name);
    const ModuleInfo *folder = importer->view.is_package ? importer : importer->parent;
    for (; folder && !(found && found->view.file); folder = folder->parent) {
        ModuleInfo *near = folder->view.file ? NULL : map_get_pointer(&folder->children, name);
        /* As in Python, a regular package wins over a mere folder of that name. */
        if (near && (!found || (near->view.file && near->view.is_package)))
            found = near;
    }
    return found == importer && !found->view.is_package ? NULL : found;
}

static const Atom *import_child(Interpreter *in, const Atom *parent, Name name)
{
    if (parent->kind != ATOM_MODULE)
        return foreign_member(in, parent, name);
    ModuleInfo *child = map_get_pointer(&module_info(parent->module)->children, name);
    return child ? child->atom
                 : foreign_named(in, module_qualify(in, module_info(parent->module), name));
}

static const Atom *import_top_level(Interpreter *in, const ModuleInfo *importer, Name name)
{
    ModuleInfo *module = find_top_level(in, importer, name);
    if (!module)
        note_loose_import(in, importer, name);
    return module ? module->atom : foreign_named(in, name);
}

/* Imports `dotted` below `start`, or absolutely if that is NULL. */
static const Atom *import_dotted(Interpreter *in, const ModuleInfo *importer, const Atom *start,
                                 const char *dotted)
{
    while (dotted && *dotted) {
        Str part = {dotted, strcspn(dotted, ".")};
        Name name = intern(in->comp, part);
        start = start ? import_child(in, start, name) : import_top_level(in, importer, name);
        dotted += part.length + (dotted[part.length] == '.');
    }
    return start;
}

static bool may_be_of_framework(Str start)
{
    for (const char *const *name = framework_names; *name; name++)
        if (framework_owning(start) || strncmp(*name, start.data, start.length) == 0)
            return true;
    return false;
}

static Value import_one_by_name(Interpreter *in, const Atom *name)
{
    bool is_known = atom_is_constant(name, CONSTANT_STR);
    const char *start = name->kind == ATOM_DATA && name->name ? name->name : "";
    start = is_known ? name->constant->text.data : start;
    if (is_known && *start && *start != '.')
        return value_of(import_dotted(in, in->at.module, NULL, start));
    return may_be_of_framework(str_from(start)) ? in->any_module : in->own_module;
}

Value import_by_name(Interpreter *in, Value names)
{
    size_t start = gather_begin(in);
    VALUE_EACH (name, names)
        gather(in, import_one_by_name(in, name));
    return gather_end(in, start);
}

const Atom *imported_module(Interpreter *in, const ModuleInfo *importer, ImportedModule name)
{
    if (!name.level)
        return import_dotted(in, importer, NULL, name.dotted);
    const ModuleInfo *package = importer->view.is_package ? importer : importer->parent;
    for (int up = 1; package && up < name.level; up++)
        package = package->parent;
    if (package)
        return import_dotted(in, importer, package->atom, name.dotted);
    Buffer text = {.arena = in->arena}; /* above all that was sent */
    buffer_repeat(&text, '.', (size_t)name.level);
    buffer_puts(&text, name.dotted);
    return foreign_named(in, intern(in->comp, buffer_text(&text)));
}

static const Atom *imported_from(Interpreter *in, const ModuleInfo *importer, const AstNode *node)
{
    const char *dotted = node->import.module ? node->import.module : "";
    return imported_module(in, importer, (ImportedModule){node->import.level, dotted});
}

static Value member_of(Interpreter *in, const Atom *source, Name name)
{
    if (source->kind == ATOM_MODULE)
        return module_attribute(in, module_info(source->module), name);
    return value_of(foreign_member(in, source, name));
}

static bool defines(const ModuleInfo *module, Value value)
{
    const Atom *atom = value.count == 1 ? value.items[0] : NULL;
    if (atom && atom->kind == ATOM_CLASS)
        return atom->cls->definition.module == &module->view;
    return atom && atom->kind == ATOM_FUNCTION && atom->definition.module == &module->view;
}

/* A script that runs from inside a package, or that extends `sys.path`, imports a module by the end
 * of its name. A library may have that name too, so the module must define what is taken. */
static Value stray_member(Interpreter *in, const ModuleInfo *importer, const char *dotted,
                          Name name)
{
    size_t start = gather_begin(in);
    FileVec files = index_files(&in->program->index, in->arena, name, WORD_ANYWHERE);
    VEC_EACH (const uint32_t, file, &files) {
        ModuleInfo *module = in->files[*file];
        Value value = module != importer && dotted_ends_with(module->view.name, dotted)
                          ? module_member(in, module, name)
                          : NO_VALUE;
        if (defines(module, value))
            gather(in, value);
    }
    return gather_end(in, start);
}

static Value imported_member(Interpreter *in, const ModuleInfo *importer, const AstNode *alias)
{
    const AstNode *statement = alias->parent;
    const Atom *source = imported_from(in, importer, statement);
    bool may_stray =
        source->kind == ATOM_FOREIGN && !statement->import.level && can_be_sent(in, source->name);
    Value stray =
        may_stray ? stray_member(in, importer, source->name, alias->alias.name) : NO_VALUE;
    return stray.count ? stray : member_of(in, source, alias->alias.name);
}

/* The same for `import name`: the module beside the script, if it defines something that is taken.
 */
static const Atom *stray_neighbour(Interpreter *in, const ModuleInfo *importer,
                                   const AstNode *alias)
{
    Name name = alias->alias.name;
    ModuleInfo *found = importer->parent && !importer->view.is_package && can_be_sent(in, name)
                            ? map_get_pointer(&importer->parent->children, name)
                            : NULL;
    const Variable *variable = found && found != importer && found->view.file
                                   ? scopes_variable(importer->view.scopes, alias)
                                   : NULL;
    for (size_t i = 0; variable && i < variable->uses.count; i++) {
        const AstNode *read = variable->uses.items[i]->parent;
        if (read->kind == AST_ATTRIBUTE &&
            defines(found, module_member(in, found, read->attribute.attr)))
            return found->atom;
    }
    return NULL;
}

Value imported_value(Interpreter *in, ModuleInfo *importer, const AstNode *alias)
{
    if (alias->parent->kind == AST_IMPORT_FROM)
        return imported_member(in, importer, alias);
    const Atom *last = import_dotted(in, importer, NULL, alias->alias.name);
    const Atom *neighbour =
        last->kind == ATOM_FOREIGN ? stray_neighbour(in, importer, alias) : NULL;
    if (alias->alias.asname || neighbour)
        return value_of(neighbour ? neighbour : last);
    Str first = {alias->alias.name, strcspn(alias->alias.name, ".")};
    return value_of(import_top_level(in, importer, intern(in->comp, first)));
}

static Cell *cell_bound_by(Interpreter *in, const AstNode *alias)
{
    const Variable *variable = scopes_variable(in->at.module->view.scopes, alias);
    Frame *holder = NULL;
    return variable ? variable_cell(in, variable, &holder) : NULL;
}

/* What is imported for type checkers alone must not hide what the module really binds. */
static void bind_import(Interpreter *in, const AstNode *alias, Value value)
{
    const Cell *cell = in->at.module->is_deferring ? cell_bound_by(in, alias) : NULL;
    variable_store(in, alias, cell ? value_join(in, cell->value, value) : value);
}

Flow execute_import(Interpreter *in, const AstNode *node)
{
    AST_EACH (alias, node->import.names)
        bind_import(in, alias, imported_value(in, in->at.module, alias));
    return FLOW_NEXT;
}

static void import_star(Interpreter *in, const Atom *source)
{
    ModuleInfo *module = in->at.module;
    VEC_PUSH(in->arena, &module->stars, source);
    module->star_names = (Map){0};
    in->result.work += module->frame->scope->variables.count / 4;
    if (out_of_work(in) || module->is_deferring)
        return;
    MAP_EACH (entry, &module->frame->scope->variables) {
        const Variable *variable = entry->value;
        Cell *cell = &module->frame->cells[variable->index];
        bool is_bound = variable->definitions.count && (cell->value.count || cell->is_pending);
        Value value = is_bound ? star_member(in, source, variable->name, 0) : NO_VALUE;
        if (!value.count)
            continue;
        cell->is_pending = false;
        bind_import(in, variable->definitions.items[0], value);
    }
}

/* One global that waits for its import. */
typedef struct {
    ModuleInfo *module;
    const Variable *variable;
} Pending;

static Cell *cell_of(Pending pending)
{
    return &pending.module->frame->cells[pending.variable->index];
}

/* The global that it imports, if that waits too. */
static Pending next_pending(Interpreter *in, Pending pending)
{
    const AstNode *alias = pending.variable->definitions.items[0];
    const Atom *source = imported_from(in, pending.module, alias->parent);
    ModuleInfo *module = source->kind == ATOM_MODULE ? module_info(source->module) : NULL;
    if (!module || map_get_pointer(&module->children, alias->alias.name))
        return (Pending){0};
    module_run(in, module);
    Pending next = {
        module, module->frame ? map_get_pointer(&module->frame->scope->variables, alias->alias.name)
                              : NULL};
    return next.variable && cell_of(next)->is_pending ? next : (Pending){0};
}

/* A chain of re-exports may be too long to nest, so it is listed and then made from its far end. */
void import_pending(Interpreter *in, ModuleInfo *module, const Variable *variable)
{
    VEC(Pending) chain = {0};
    for (Pending link = {module, variable}; link.variable; link = next_pending(in, link)) {
        cell_of(link)->is_pending = false;
        VEC_PUSH(in->arena, &chain, link);
    }
    while (chain.count) {
        Pending link = chain.items[--chain.count];
        Value value = NO_VALUE;
        VEC_EACH (const AstNode *const, alias, &link.variable->definitions)
            value = value_join(in, value, imported_value(in, link.module, *alias));
        cell_of(link)->is_pending = value_is_same(value, in->unknown);
        cell_of(link)->value = value;
    }
}

/* Several imports of one name can wait if they are alternatives, as under `try` and `except`. */
static bool can_wait(const Interpreter *in, const Atom *source, const AstNode *alias)
{
    const Variable *variable = scopes_variable(in->at.module->view.scopes, alias);
    if (variable->scope->kind != SCOPE_MODULE || in->at.frame != in->at.module->frame)
        return false;
    if (variable->definitions.count == 1)
        return source->kind == ATOM_MODULE;
    VEC_EACH (const AstNode *const, definition, &variable->definitions) {
        const AstNode *statement = (*definition)->parent;
        if (statement->kind != AST_IMPORT_FROM || statement->parent->kind == AST_MODULE)
            return false;
    }
    return variable->definitions.count <= MAX_ALTERNATIVES;
}

Flow execute_import_from(Interpreter *in, const AstNode *node)
{
    const Atom *source = imported_from(in, in->at.module, node);
    AST_EACH (alias, node->import.names) {
        if (string_equal(alias->alias.name, "*"))
            import_star(in, source);
        else if (can_wait(in, source, alias))
            cell_bound_by(in, alias)->is_pending = true;
        else
            bind_import(in, alias, imported_member(in, in->at.module, alias));
    }
    return FLOW_NEXT;
}
