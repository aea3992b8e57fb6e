/* The submitted files as Python's modules, and imports between them. A module runs when it is first
 * imported, after its package, as in Python. */
#include "compiler/rewrite/frameworks/default_imports.h"
#include "compiler/rewrite/resolve/interpreter.h"
#include <string.h>

enum {
    MAX_IMPORT_NESTING = 1500,
    MAX_STAR_DEPTH = 64,
    LATE_IMPORT_ROUNDS = 8,
};

static Name qualify(Interpreter *in, Name outer, Name name)
{
    return *outer ? intern_string(in->comp, string_format(in->arena, "%s.%s", outer, name)) : name;
}

static ModuleInfo *module_new(Interpreter *in, ModuleInfo *parent, Name name)
{
    ModuleInfo *module = ARENA_NEW(in->arena, ModuleInfo);
    Atom *atom = atom_new(in, ATOM_MODULE);
    atom->module = &module->view;
    module->atom = atom;
    module->parent = parent;
    module->view.name = name;
    module->view.is_package = true;
    return module;
}

static ModuleInfo *child_named(Interpreter *in, ModuleInfo *parent, Str part)
{
    Name name = intern(in->comp, part);
    ModuleInfo *child = map_get_pointer(&parent->children, name);
    if (!child) {
        child = module_new(in, parent, qualify(in, parent->view.name, name));
        map_put_pointer(in->arena, &parent->children, name, child);
        map_put(in->arena, &in->modules_by_name, str_from(child->view.name), child);
    }
    return child;
}

static ModuleInfo *module_for_path(Interpreter *in, const char *path)
{
    ModuleInfo *folder = in->top;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(path, '/')) {
        Str part = {path, (size_t)(slash - path)};
        if (part.length && !str_is(part, "."))
            folder = child_named(in, folder, part);
        path = slash + 1;
    }
    Str stem = str_from(path);
    if (str_ends_with(stem, ".py"))
        stem.length -= strlen(".py");
    bool is_package = str_is(stem, "__init__");
    ModuleInfo *module = is_package ? folder : child_named(in, folder, stem);
    if (module->view.file) /* `a.py` beside `a/__init__.py`: both run, and one can be imported */
        module = module_new(in, module->parent, module->view.name);
    module->view.is_package = is_package;
    return module;
}

void modules_register(Interpreter *in, const ResolveSource *sources, size_t count)
{
    in->top = module_new(in, NULL, intern_string(in->comp, ""));
    for (size_t i = 0; i < count; i++) {
        const AstTree *tree = sources[i].tree;
        ModuleInfo *module = module_for_path(in, tree->file->path);
        module->view.index = i;
        module->view.file = tree->file;
        module->view.tree = tree;
        module->view.scopes = sources[i].scopes;
        module->view.framework = sources[i].framework;
        module->notes = ARENA_ARRAY(in->arena, void *, tree->node_count);
        module->flags = ARENA_ARRAY(in->arena, uint8_t, tree->node_count);
        map_put_pointer(in->arena, &in->modules_by_file, tree->file, module);
        VEC_PUSH(in->arena, &in->result.modules, &module->view);
    }
}

static void run_statement(Interpreter *in, void *statement)
{
    execute_block(in, (AstList){(AstNode **)statement, 1});
}

static void run_in_module(Interpreter *in, ModuleInfo *module, AstList block)
{
    Place outer = in->at;
    size_t trail_mark = in->trail.count;
    place_reset(in, module, NULL);
    in->at.frame = module->frame;
    run_begin(in, origin_of(in, module->view.tree->root), NOWHERE);
    for (size_t i = 0; i < block.count; i++)
        run_guarded(in, origin_of(in, block.items[i]), run_statement, (void *)&block.items[i]);
    in->trail.count = trail_mark;
    in->at = outer;
}

static void module_run(Interpreter *in, ModuleInfo *module)
{
    if (!module || module->started || in->nesting > MAX_IMPORT_NESTING)
        return;
    in->nesting++;
    module_run(in, module->parent);
    in->nesting--;
    if (module->started)
        return;
    module->started = true;
    if (module->view.tree) {
        module->frame = frame_new(in, scopes_module(module->view.scopes), NULL, NULL);
        module->frame->exhaustive = true;
        run_in_module(in, module, module->view.tree->root->module.body);
    }
    module->finished = true;
}

/* What stands under `if TYPE_CHECKING:` would make import cycles, so it runs last, or when a name
 * is missed: a package that loads lazily lists its contents there. */
static bool run_deferred(Interpreter *in, ModuleInfo *module)
{
    AstVec deferred = module->deferred;
    if (!deferred.count || !module->finished || in->nesting > MAX_IMPORT_NESTING)
        return false;
    module->deferred = (AstVec){0};
    module->is_deferring = true;
    VEC_EACH (const AstNode *, statement, &deferred)
        run_in_module(in, module, (*statement)->branch.body);
    module->is_deferring = false;
    return true;
}

static Cell *global_cell(const ModuleInfo *module, Name name)
{
    const Variable *variable =
        module->frame ? map_get_pointer(&module->frame->scope->variables, name) : NULL;
    return variable ? &module->frame->cells[variable->index] : NULL;
}

static bool exports(Interpreter *in, ModuleInfo *module, Name name)
{
    const Cell *all = global_cell(module, in->names.all);
    if (!all || all->value.count != 1 || all->value.items[0]->kind != ATOM_SEQUENCE)
        return name[0] != '_';
    ElementVec listed = all->value.items[0]->object->elements;
    for (; module->exports_seen < listed.count; module->exports_seen++) {
        VALUE_EACH (atom, listed.items[module->exports_seen].value) {
            Name key = atom_key(in, atom);
            if (key)
                map_put_pointer(in->arena, &module->exported, key, module);
            else
                module->exports_more = true;
        }
    }
    return map_get_pointer(&module->exported, name) || (module->exports_more && name[0] != '_');
}

static Value own_member(Interpreter *in, ModuleInfo *module, Name name, unsigned depth);

static Value star_member(Interpreter *in, const Atom *star, Name name, unsigned depth)
{
    if (star->kind == ATOM_MODULE) {
        ModuleInfo *source = module_info(star->module);
        Value value = exports(in, source, name) ? own_member(in, source, name, depth) : NO_VALUE;
        const ModuleInfo *child = map_get_pointer(&source->children, name);
        return value.count || !child || !exports(in, source, name) ? value : value_of(child->atom);
    }
    bool has_it = star->kind == ATOM_FOREIGN && star->symbol && name[0] != '_' &&
                  api_member(star->symbol, str_from(name));
    return has_it ? value_of(foreign_member(in, star, name)) : NO_VALUE;
}

static Value own_member(Interpreter *in, ModuleInfo *module, Name name, unsigned depth)
{
    const Cell *cell = global_cell(module, name);
    if (cell && cell->value.count && !cell->is_fallback)
        return cell->value;
    if (module->is_searching || depth > MAX_STAR_DEPTH)
        return NO_VALUE;
    const Value *known = map_get_pointer(&module->star_names, name);
    if (known)
        return *known;
    Value value = NO_VALUE;
    module->is_searching = true;
    for (size_t i = module->stars.count; i > 0 && !value.count; i--)
        value = star_member(in, module->stars.items[i - 1], name, depth + 1);
    module->is_searching = false;
    if (module->stars.count &&
        (value.count || (module->finished && !module->deferred.count && !module->is_deferring))) {
        Value *kept = ARENA_NEW(in->arena, Value);
        *kept = value;
        map_put_pointer(in->arena, &module->star_names, name, kept);
    }
    if (!value.count && !map_get_pointer(&module->children, name) && run_deferred(in, module)) {
        module->star_names = (Map){0};
        return own_member(in, module, name, depth);
    }
    return value;
}

Value module_member(Interpreter *in, ModuleInfo *module, Name name)
{
    module_run(in, module);
    Value value = own_member(in, module, name, 0);
    ModuleInfo *child = value.count ? NULL : map_get_pointer(&module->children, name);
    if (!child)
        return value;
    module_run(in, child);
    return value_of(child->atom);
}

Value module_attribute(Interpreter *in, ModuleInfo *module, Name name)
{
    Value value = module_member(in, module, name);
    if (value.count)
        return value;
    return value_of(foreign_named(in, qualify(in, module->view.name, name)));
}

void module_store(Interpreter *in, ModuleInfo *module, Name name, Value value)
{
    Cell *cell = global_cell(module, name);
    if (cell)
        cell->value = value_join(in, cell->value, value);
}

Value module_fallback(Interpreter *in, ModuleInfo *module, Name name)
{
    Value value = NO_VALUE;
    for (size_t i = module->stars.count; i > 0 && !value.count; i--)
        value = star_member(in, module->stars.items[i - 1], name, 0);
    if (value.count)
        return value;
    const Atom *builtin = builtin_named(in, name);
    if (builtin)
        return value_of(builtin);
    if (name == in->names.dunder_name)
        return in->text;
    const ApiSymbol *customary = customary_module(module->view.framework, name);
    if (customary)
        return value_of(foreign_symbol(in, customary));
    for (size_t i = module->stars.count; i > 0; i--) {
        const Atom *star = module->stars.items[i - 1];
        if (star->kind == ATOM_FOREIGN && !star->symbol)
            return value_of(foreign_member(in, star, name));
    }
    return in->unknown;
}

/* Files may be sent from above or below the folder that imports start from. So `import a` also
 * finds `src/a`, from any folder around the importer that is not itself a package. */
static ModuleInfo *find_top_level(Interpreter *in, const ModuleInfo *importer, Name name)
{
    ModuleInfo *found = map_get_pointer(&in->top->children, name);
    if (framework_named(name) && !(found && found->view.file && found->view.is_package))
        return NULL;
    const ModuleInfo *folder = importer->view.is_package ? importer : importer->parent;
    for (; folder && !found; folder = folder->parent)
        if (!folder->view.file)
            found = map_get_pointer(&folder->children, name);
    return found == importer && !found->view.is_package ? NULL : found;
}

static const Atom *import_child(Interpreter *in, const Atom *parent, Name name)
{
    if (parent->kind != ATOM_MODULE)
        return foreign_member(in, parent, name);
    ModuleInfo *child = map_get_pointer(&module_info(parent->module)->children, name);
    module_run(in, child);
    return child ? child->atom : foreign_named(in, qualify(in, parent->module->name, name));
}

static const Atom *import_top_level(Interpreter *in, const ModuleInfo *importer, Name name)
{
    ModuleInfo *module = find_top_level(in, importer, name);
    module_run(in, module);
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

Value import_by_name(Interpreter *in, Value names)
{
    size_t start = gather_begin(in);
    VALUE_EACH (name, names) {
        const char *dotted = atom_is_constant(name, CONSTANT_STR) ? name->constant->text.data : "";
        bool is_absolute = *dotted && *dotted != '.';
        gather(in, is_absolute ? value_of(import_dotted(in, in->at.module, NULL, dotted))
                               : in->any_module);
    }
    return gather_end(in, start);
}

static const Atom *imported_from(Interpreter *in, const ModuleInfo *importer, const AstNode *node)
{
    int level = node->import.level;
    if (!level)
        return import_dotted(in, importer, NULL, node->import.module);
    const ModuleInfo *package = importer->view.is_package ? importer : importer->parent;
    for (int up = 1; package && up < level; up++)
        package = package->parent;
    if (package)
        return import_dotted(in, importer, package->atom, node->import.module);
    Buffer name = {.arena = in->arena}; /* above all that was sent */
    buffer_repeat(&name, '.', (size_t)level);
    buffer_puts(&name, node->import.module ? node->import.module : "");
    return foreign_named(in, intern(in->comp, buffer_text(&name)));
}

static Value member_of(Interpreter *in, const Atom *source, Name name)
{
    if (source->kind == ATOM_MODULE)
        return module_attribute(in, module_info(source->module), name);
    return value_of(foreign_member(in, source, name));
}

Value imported_value(Interpreter *in, ModuleInfo *importer, const AstNode *alias)
{
    if (alias->parent->kind == AST_IMPORT_FROM)
        return member_of(in, imported_from(in, importer, alias->parent), alias->alias.name);
    const Atom *last = import_dotted(in, importer, NULL, alias->alias.name);
    if (alias->alias.asname)
        return value_of(last);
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
    if (out_of_work(in))
        return;
    MAP_EACH (entry, &module->frame->scope->variables) {
        const Variable *variable = entry->value;
        if (!variable->definitions.count || !module->frame->cells[variable->index].value.count)
            continue;
        Value value = star_member(in, source, variable->name, 0);
        if (value.count)
            bind_import(in, variable->definitions.items[0], value);
    }
}

/* In a cycle of imports, or a chain too long to nest. */
static bool is_still_to_come(Interpreter *in, ModuleInfo *module, Name name)
{
    Value value = module_member(in, module, name);
    return value.count ? value_is_same(value, in->unknown) : !module->finished;
}

Flow execute_import_from(Interpreter *in, const AstNode *node)
{
    const Atom *source = imported_from(in, in->at.module, node);
    ModuleInfo *module = source->kind == ATOM_MODULE ? module_info(source->module) : NULL;
    AST_EACH (alias, node->import.names) {
        Name name = alias->alias.name;
        if (string_equal(name, "*")) {
            import_star(in, source);
        } else if (module && is_still_to_come(in, module, name)) {
            if (!module->started)
                note_gap(in, (Gap){.kind = GAP_DEPTH, .at = origin_of(in, node)});
            bind_import(in, alias, in->unknown);
            VEC_PUSH(in->arena, &in->late_imports,
                     (LateImport){cell_bound_by(in, alias), module, name});
        } else {
            bind_import(in, alias, member_of(in, source, name));
        }
    }
    return FLOW_NEXT;
}

void modules_run(Interpreter *in)
{
    VEC_EACH (const Module *, module, &in->result.modules)
        module_run(in, module_info(*module));
    VEC_EACH (const Module *, module, &in->result.modules)
        run_deferred(in, module_info(*module));
    for (int round = 0; round < LATE_IMPORT_ROUNDS; round++)
        VEC_EACH (LateImport, late, &in->late_imports)
            if (late->cell && value_is_same(late->cell->value, in->unknown))
                late->cell->value = module_attribute(in, late->module, late->name);
    in->modules_ran = true;
}
