/* The submitted files as Python's modules. A module is parsed and run when a name is first wanted
 * of it, not when it is imported: one import may stand for thousands of files. */
#include "compiler/rewrite/frameworks/default_imports.h"
#include "compiler/rewrite/resolve/interpreter.h"
#include <string.h>

enum {
    MAX_IMPORT_NESTING = 1500,
    MAX_STAR_DEPTH = 64,
};

Name module_qualify(Interpreter *in, const ModuleInfo *module, Name name)
{
    Name outer = module->view.name;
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
        child = module_new(in, parent, module_qualify(in, parent, name));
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

void modules_register(Interpreter *in)
{
    in->top = module_new(in, NULL, intern_string(in->comp, ""));
    in->files = ARENA_ARRAY(in->arena, ModuleInfo *, in->program->count);
    for (size_t i = 0; i < in->program->count; i++) {
        const ProgramFile *source = &in->program->files[i];
        ModuleInfo *module = in->files[i] = module_for_path(in, source->file->path);
        module->view.index = i;
        module->view.file = source->file;
        module->view.is_context = source->is_context;
        module->view.framework = source->framework;
        map_put_pointer(in->arena, &in->modules_by_file, source->file, module);
    }
}

static void module_parse(Interpreter *in, ModuleInfo *module)
{
    const ProgramFile *source = program_parse(in->program, module->view.index);
    module->view.tree = source->tree;
    module->view.scopes = source->scopes;
    module->notes = ARENA_ARRAY(in->arena, void *, source->tree->node_count);
    module->flags = ARENA_ARRAY(in->arena, uint8_t, source->tree->node_count);
    module->frame = frame_new(in, scopes_module(source->scopes), NULL, NULL);
    module->frame->exhaustive = true;
    budget_add_module(in, source->tree);
}

static void run_statement(Interpreter *in, void *statement)
{
    execute_block(in, (AstList){(AstNode **)statement, 1});
}

static void run_block(Interpreter *in, AstList block)
{
    for (size_t i = 0; i < block.count; i++)
        run_guarded(in, origin_of(in, block.items[i]), run_statement, (void *)&block.items[i]);
}

/* What stands under `if TYPE_CHECKING:` runs last: a package that loads lazily lists its contents
 * there. */
static void run_body(Interpreter *in, ModuleInfo *module)
{
    place_reset(in, module, NULL);
    in->at.frame = module->frame;
    run_begin(in, origin_of(in, module->view.tree->root), NOWHERE);
    run_block(in, module->view.tree->root->module.body);
    module->is_deferring = true;
    for (size_t i = 0; i < module->deferred.count; i++)
        run_block(in, module->deferred.items[i]->branch.body);
    module->is_deferring = false;
}

/* The code that an import interrupts must not seem to have done what the import did. */
static void run_apart(Interpreter *in, ModuleInfo *module)
{
    Place place = in->at;
    Root root = in->root;
    Effects effects = in->effects;
    size_t trail_mark = in->trail.count;
    size_t work = own_work(in);
    size_t start = in->result.work;
    size_t hard_limit = in->hard_limit;
    in->hard_limit = SIZE_MAX / 2; /* only its statements may be abandoned, each alone */
    in->root = (Root){.is_context = module->view.is_context};
    run_body(in, module);
    in->hard_limit = hard_limit + (in->result.work - start);
    in->import_work = in->result.work - work;
    in->trail.count = trail_mark;
    in->effects = effects;
    in->root = root;
    in->at = place;
}

void module_run(Interpreter *in, ModuleInfo *module)
{
    if (module->started || in->nesting > MAX_IMPORT_NESTING)
        return;
    module->started = true;
    if (module->view.file) {
        module_parse(in, module);
        run_apart(in, module);
    }
    module->finished = true;
}

Cell *module_cell(Interpreter *in, ModuleInfo *module, Name name)
{
    const Variable *variable =
        module->frame ? map_get_pointer(&module->frame->scope->variables, name) : NULL;
    Cell *cell = variable ? &module->frame->cells[variable->index] : NULL;
    if (cell && cell->is_pending)
        import_pending(in, module, variable);
    return cell;
}

/* Whether the module can bind the name at all, which is known without parsing it. */
static bool may_bind(const Interpreter *in, const ModuleInfo *module, Name name)
{
    size_t index = module->view.index;
    return module->view.file && (in->program->files[index].outline.has_star_import ||
                                 index_has(&in->program->index, index, name, WORD_ANYWHERE));
}

static bool exports(Interpreter *in, ModuleInfo *module, Name name)
{
    const Cell *all = module_cell(in, module, in->names.all);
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

Value star_member(Interpreter *in, const Atom *star, Name name, unsigned depth)
{
    if (star->kind == ATOM_MODULE) {
        ModuleInfo *source = module_info(star->module);
        const ModuleInfo *child = map_get_pointer(&source->children, name);
        if (!child && !may_bind(in, source, name))
            return NO_VALUE;
        module_run(in, source);
        if (!exports(in, source, name))
            return NO_VALUE;
        Value value = own_member(in, source, name, depth);
        return value.count || !child ? value : value_of(child->atom);
    }
    bool has_it = star->kind == ATOM_FOREIGN && star->symbol && name[0] != '_' &&
                  api_member(star->symbol, str_from(name));
    return has_it ? value_of(foreign_member(in, star, name)) : NO_VALUE;
}

static Value own_member(Interpreter *in, ModuleInfo *module, Name name, unsigned depth)
{
    const Cell *cell = module_cell(in, module, name);
    if (cell && cell->value.count && !cell->is_fallback)
        return cell->value;
    if (module->is_searching || depth > MAX_STAR_DEPTH)
        return NO_VALUE;
    const Value *known = map_get_pointer(&module->star_names, name);
    if (known)
        return *known;
    Value value = NO_VALUE;
    module->is_searching = true;
    /* A submodule's name is hidden only by its own function, as `alexnet` is. */
    const ModuleInfo *child = map_get_pointer(&module->children, name);
    for (size_t i = module->stars.count; i > 0 && !value.count; i--)
        if (!child || module->stars.items[i - 1] == child->atom)
            value = star_member(in, module->stars.items[i - 1], name, depth + 1);
    module->is_searching = false;
    if (module->stars.count && (value.count || module->finished)) {
        Value *kept = ARENA_NEW(in->arena, Value);
        *kept = value;
        map_put_pointer(in->arena, &module->star_names, name, kept);
    }
    return value;
}

Value module_member(Interpreter *in, ModuleInfo *module, Name name)
{
    if (may_bind(in, module, name))
        module_run(in, module);
    Value value = own_member(in, module, name, 0);
    const ModuleInfo *child = value.count ? NULL : map_get_pointer(&module->children, name);
    return child ? value_of(child->atom) : value;
}

/* What the module's own `__getattr__` gives, as for a class that it imports on first use. */
static Value lazy_member(Interpreter *in, ModuleInfo *module, Name name)
{
    const Cell *hook = module->finished ? module_cell(in, module, in->names.getattr) : NULL;
    const Atom *function = hook && hook->value.count == 1 ? hook->value.items[0] : NULL;
    if (!function || function->kind != ATOM_FUNCTION || function->function->definition->active ||
        !in->guard || in->is_answering)
        return NO_VALUE;
    Argument text = {.value = value_from_text(in, str_from(name))};
    Value given = function_run(in, function, &(Call){.arguments = {&text, 1, 1}});
    size_t start = gather_begin(in);
    VALUE_EACH (atom, given)
        if (!atom_is_opaque(atom))
            gather(in, value_of(atom));
    return gather_end(in, start);
}

Value module_attribute(Interpreter *in, ModuleInfo *module, Name name)
{
    Value value = module_member(in, module, name);
    if (!value.count && may_bind(in, module, name))
        value = lazy_member(in, module, name);
    if (value.count)
        return value;
    if (!module->finished && may_bind(in, module, name)) /* in a cycle, or nested too deeply */
        return in->unknown;
    return value_of(foreign_named(in, module_qualify(in, module, name)));
}

void module_store(Interpreter *in, ModuleInfo *module, Name name, Value value)
{
    module_run(in, module);
    Cell *cell = module_cell(in, module, name);
    if (!cell)
        return;
    cell->value = value_join(in, cell->value, value);
    if (value_holds_focus(in, value))
        reach_global(in->reach, module->view.index,
                     map_get_pointer(&module->frame->scope->variables, name));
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
