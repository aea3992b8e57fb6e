#include "compiler/rewrite/names/names.h"
#include "compiler/rewrite/frameworks/default_imports.h"
#include "compiler/rewrite/resolve/resolve.h"
#include "compiler/rewrite/text/layout.h"
#include <string.h>

/* A variable that an import binds. */
typedef struct {
    Name name;
    const char *target;       /* canonical */
    const char *written;      /* the target as the import spells it */
    const char *loaded;       /* the module that it imports: `a.b` for `import a.b` */
    const Variable *variable; /* NULL for an import that is to be added */
    const AstNode *statement;
} Binding;

typedef VEC(Binding) BindingVec;

struct Additions {
    ImportVec wanted;    /* added if an edit uses the name */
    ImportVec required;  /* added anyway */
    BindingVec bindings; /* of `wanted` */
    StringVec definitions;
    Map scope_bindings; /* Scope to BindingVec */
};

/* One name to spell, at one place. */
typedef struct {
    Rewrite *rewrite;
    Unit *unit;
    const AstNode *at;
    const Scope *scope;
    const char *qualified;
    const char *module; /* that must have been imported for `qualified` to exist */
} Spelling;

/* How people import the frameworks. `import torch` also loads the packages marked so. */
static const struct {
    const char *package;
    Import import;
    bool loaded_with_root;
} customs[] = {
    {"torch.nn.functional", {"torch.nn.functional", NULL, "F"}, true},
    {"torch.nn", {"torch", "nn", NULL}, true},
    {"torch.amp", {"torch", NULL, NULL}, true},
    {"torch.autograd", {"torch", NULL, NULL}, true},
    {"torch.fft", {"torch", NULL, NULL}, true},
    {"torch.jit", {"torch", NULL, NULL}, true},
    {"torch.linalg", {"torch", NULL, NULL}, true},
    {"torch.special", {"torch", NULL, NULL}, true},
    {"mindspore.nn", {"mindspore", "nn", NULL}, true},
    {"mindspore.ops", {"mindspore", "ops", NULL}, true},
    {"mindspore.mint", {"mindspore", "mint", NULL}, false},
};

static Additions *additions_of(Rewrite *rewrite, Unit *unit)
{
    if (!unit->additions)
        unit->additions = ARENA_NEW(rewrite->arena, Additions);
    return unit->additions;
}

const char *names_in_framework(Rewrite *rewrite, const char *name)
{
    if (framework_owning(str_from(name)))
        return name;
    const char *first = dotted_first(rewrite->arena, name);
    const char *rest = name + strlen(first);
    const ApiSymbol *module = *rest ? customary_module(rewrite->framework, first) : NULL;
    return module ? string_format(rewrite->arena, "%s%s", module->name, rest) : NULL;
}

const char *names_canonical(Rewrite *rewrite, const char *qualified)
{
    const ApiSymbol *symbol = api_lookup(str_from(qualified));
    if (symbol)
        return symbol->name;
    const char *resolved =
        *qualified == '.' ? NULL : resolve_dotted(rewrite_resolution(rewrite), qualified);
    return resolved ? resolved : qualified;
}

static const char *absolute_target(Rewrite *rewrite, const Unit *unit, const char *target)
{
    size_t level = strspn(target, ".");
    const Module *module =
        level ? resolve_module_of(rewrite_resolution(rewrite), unit->file) : NULL;
    if (!module)
        return target;
    Str package = str_from(module->name);
    for (size_t up = module->is_package; up < level; up++) {
        while (package.length > 0 && package.data[--package.length] != '.')
            continue;
    }
    return string_format(rewrite->arena, "%.*s%s%s", STR_ARG(package), package.length ? "." : "",
                         target + level);
}

static Binding binding_of(Rewrite *rewrite, const Unit *unit, const Import *import)
{
    const char *written = import_target(rewrite->arena, import);
    return (Binding){
        .name = intern_string(rewrite->comp, import_bound_name(rewrite->arena, import)),
        .target = names_canonical(rewrite, absolute_target(rewrite, unit, written)),
        .written = written,
        .loaded = import->member ? written : import->module,
    };
}

/* Adds a binding for each import of a variable that nothing else binds. What an `except` clause
 * binds stands in for a missing package, and does not count. */
static void add_bindings(Rewrite *rewrite, const Unit *unit, const Variable *variable,
                         BindingVec *bindings)
{
    size_t first = bindings->count;
    VEC_EACH (const AstNode *const, definition, &variable->definitions) {
        if (ast_ancestor(*definition, AST_EXCEPT_HANDLER))
            continue;
        if ((*definition)->kind != AST_ALIAS) {
            bindings->count = first;
            return;
        }
        Import import = import_of(rewrite->arena, *definition);
        Binding binding = binding_of(rewrite, unit, &import);
        if (bindings->count > first &&
            !string_equal(bindings->items[first].target, binding.target)) {
            bindings->count = first;
            return;
        }
        binding.variable = variable;
        binding.statement = (*definition)->parent;
        VEC_PUSH(rewrite->arena, bindings, binding);
    }
}

static const BindingVec *bindings_in(Rewrite *rewrite, Unit *unit, const Scope *scope)
{
    Map *cache = &additions_of(rewrite, unit)->scope_bindings;
    BindingVec *bindings = map_get_pointer(cache, scope);
    if (bindings)
        return bindings;
    bindings = ARENA_NEW(rewrite->arena, BindingVec);
    MAP_EACH (entry, &scope->variables)
        add_bindings(rewrite, unit, entry->value, bindings);
    map_put_pointer(rewrite->arena, cache, scope, bindings);
    return bindings;
}

/* Whether the import has run, and nothing hides its name, where the spelling is for. */
static bool is_usable(const Spelling *spelling, const Binding *binding)
{
    const Variable *seen = scope_lookup(spelling->scope, binding->name);
    if (!binding->variable)
        return !seen || seen->scope->kind == SCOPE_MODULE;
    if (seen != binding->variable)
        return false;
    const AstNode *at = spelling->at;
    const AstNode *block = binding->statement->parent;
    if (block->kind == AST_TRY)
        block = block->parent;
    bool precedes = binding->statement->span.end <= at->span.start;
    if (block->kind == AST_MODULE)
        return precedes || at == block || spelling->scope->kind == SCOPE_FUNCTION;
    return precedes && block->kind != AST_IF && span_contains(block->span, at->span);
}

/* What follows the binding's name to spell the wanted one, or NULL if it does not lead there. */
static const char *rest_after(const Spelling *spelling, const Binding *binding)
{
    const char *qualified = spelling->qualified;
    const char *rest = NULL;
    if (dotted_starts_with(qualified, binding->written))
        rest = qualified + strlen(binding->written);
    else if (dotted_starts_with(qualified, binding->target))
        rest = qualified + strlen(binding->target);
    for (size_t end = strlen(qualified); !rest && end > 0; end--) {
        if (qualified[end] != '.' && qualified[end] != '\0')
            continue;
        const char *prefix = str_copy(spelling->rewrite->arena, (Str){qualified, end});
        if (string_equal(names_canonical(spelling->rewrite, prefix), binding->target))
            rest = qualified + end;
    }
    if (!rest)
        return NULL;
    bool loaded = (size_t)(rest - qualified) >= strlen(spelling->module) ||
                  dotted_starts_with(binding->loaded, spelling->module);
    return loaded ? rest : NULL;
}

typedef struct {
    const char *name;
    const char *rest;
} Choice;

static void offer_bindings(const Spelling *spelling, const BindingVec *bindings, Choice *best)
{
    VEC_EACH (const Binding, binding, bindings) {
        const char *rest = rest_after(spelling, binding);
        if (rest && (!best->name || strlen(rest) < strlen(best->rest)) &&
            is_usable(spelling, binding))
            *best = (Choice){binding->name, rest};
    }
}

/* A class or function of the file itself. */
static void offer_definition(const Spelling *spelling, Choice *best)
{
    Rewrite *rewrite = spelling->rewrite;
    const Module *module = resolve_module_of(rewrite_resolution(rewrite), spelling->unit->file);
    if (!module || !dotted_starts_with(spelling->qualified, module->name) ||
        string_equal(spelling->qualified, module->name))
        return;
    const char *inside = spelling->qualified + strlen(module->name) + 1;
    Name name = intern_string(rewrite->comp, dotted_first(rewrite->arena, inside));
    const Variable *variable = scope_lookup(spelling->scope, name);
    if (variable && variable->scope->kind == SCOPE_MODULE && variable->definitions.count > 0)
        *best = (Choice){name, inside + strlen(name)};
}

/* A class that is sent without its imports uses `nn` and the like, and needs none added. */
static void offer_unimported(const Spelling *spelling, Choice *best)
{
    BindingVec bindings = {0};
    MAP_EACH (entry, &scopes_module(spelling->unit->parsed->scopes)->variables) {
        const Variable *variable = entry->value;
        const ApiSymbol *module = customary_module(spelling->unit->framework, variable->name);
        if (module && variable->definitions.count == 0)
            VEC_PUSH(
                spelling->rewrite->arena, &bindings,
                (Binding){variable->name, module->name, module->name, module->name, NULL, NULL});
    }
    offer_bindings(spelling, &bindings, best);
}

static bool is_taken(const Spelling *spelling, Name name)
{
    VEC_EACH (const Binding, binding, &spelling->unit->additions->bindings) {
        if (binding->name == name)
            return true;
    }
    const Scope *module = scopes_module(spelling->unit->parsed->scopes);
    return scope_lookup(spelling->scope, name) || scope_lookup(module, name);
}

/* Whether the name already means the import's target: by `import a.c` beside `import a.b`. */
static bool binds_alike(const Spelling *spelling, const Binding *wanted)
{
    const Scope *module = scopes_module(spelling->unit->parsed->scopes);
    const BindingVec *lists[] = {bindings_in(spelling->rewrite, spelling->unit, module),
                                 &spelling->unit->additions->bindings};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        VEC_EACH (const Binding, binding, lists[i]) {
            const Variable *seen = scope_lookup(spelling->scope, binding->name);
            if (binding->name == wanted->name && string_equal(binding->target, wanted->target) &&
                (!seen || seen->scope == module))
                return true;
        }
    }
    return false;
}

/* A name that the file uses and never defines comes from a star import, or from the part of a
 * module that was not sent. */
static bool is_used_undefined(const Spelling *spelling, const Binding *wanted)
{
    const Variable *variable = scope_lookup(spelling->scope, wanted->name);
    if (!variable || variable->definitions.count > 0 || names_is_builtin(wanted->name))
        return false;
    const Resolution *resolution = rewrite_resolution(spelling->rewrite);
    const Module *module = resolve_module_of(resolution, spelling->unit->file);
    VALUE_EACH (atom, resolve_global(resolution, module, wanted->name)) {
        Name name = atom_qualified_name(resolution, atom);
        if (name && !string_equal(name, wanted->target))
            return false;
    }
    return string_equal(wanted->loaded, wanted->written);
}

static Choice add_import(const Spelling *spelling, Import import)
{
    Rewrite *rewrite = spelling->rewrite;
    Binding binding = binding_of(rewrite, spelling->unit, &import);
    if (is_used_undefined(spelling, &binding))
        return (Choice){binding.name, rest_after(spelling, &binding)};
    if (is_taken(spelling, binding.name) && !binds_alike(spelling, &binding)) {
        const char *base =
            import.member || import.alias ? binding.name : dotted_last(import.module);
        import.alias = intern_string(rewrite->comp, base);
        for (size_t n = 1; is_taken(spelling, import.alias); n++)
            import.alias =
                intern_string(rewrite->comp, string_format(rewrite->arena, "%s_%zu", base, n));
        binding = binding_of(rewrite, spelling->unit, &import);
    }
    VEC_PUSH(rewrite->arena, &spelling->unit->additions->wanted, import);
    VEC_PUSH(rewrite->arena, &spelling->unit->additions->bindings, binding);
    return (Choice){binding.name, rest_after(spelling, &binding)};
}

/* The longest start of a name that is a module, as far as is known. */
static const char *module_of_name(Arena *arena, const char *qualified)
{
    Str module = str_from(qualified);
    bool is_framework = framework_owning(module) != NULL;
    for (bool first = true;; first = false) {
        const ApiSymbol *symbol = api_lookup(module);
        if (is_framework ? symbol && symbol->kind == API_MODULE : !first)
            return str_copy(arena, module);
        if (!memchr(module.data, '.', module.length))
            return str_copy(arena, module);
        while (module.data[--module.length] != '.')
            continue;
    }
}

/* `from torch.nn import ReLU` invites `from torch.nn import GELU`. */
static bool imports_members_of(const Spelling *spelling, const char *module)
{
    const Scope *scope = scopes_module(spelling->unit->parsed->scopes);
    VEC_EACH (const Binding, binding, bindings_in(spelling->rewrite, spelling->unit, scope)) {
        if (binding->statement->kind == AST_IMPORT_FROM &&
            string_equal(binding->statement->import.module, module))
            return true;
    }
    return false;
}

static Import customary_import(Spelling *spelling)
{
    Arena *arena = spelling->rewrite->arena;
    const char *qualified = spelling->qualified;
    const char *module = module_of_name(arena, qualified);
    Import import = {module, NULL, NULL};
    spelling->module = module;
    for (size_t i = COUNT_OF(customs); i-- > 0;) {
        if (!dotted_starts_with(module, customs[i].package))
            continue;
        import = customs[i].import;
        spelling->module =
            customs[i].loaded_with_root ? dotted_first(arena, module) : customs[i].package;
    }
    bool is_framework = framework_owning(str_from(module)) != NULL;
    if (!string_equal(module, qualified) &&
        (!is_framework || (strchr(module, '.') && imports_members_of(spelling, module))))
        import = (Import){module, dotted_first(arena, qualified + strlen(module) + 1), NULL};
    return import;
}

const char *names_spell_imported(Rewrite *rewrite, Unit *unit, const AstNode *at,
                                 const char *qualified, const Import *import)
{
    const Scopes *scopes = unit_scopes(rewrite, unit);
    const Scope *scope = scope_around(scopes, at);
    Spelling spelling = {rewrite, unit, at, scope, qualified, NULL};
    Import fallback = customary_import(&spelling);
    if (import && !framework_owning(str_from(qualified)))
        spelling.module = import->module;

    Choice best = {0};
    for (; scope; scope = scope->parent)
        offer_bindings(&spelling, bindings_in(rewrite, unit, scope), &best);
    offer_bindings(&spelling, &unit->additions->bindings, &best);
    if (!best.name)
        offer_definition(&spelling, &best);
    if (!best.name)
        offer_unimported(&spelling, &best);
    if (!best.name && import)
        spelling.module = import->module;
    if (!best.name)
        best = add_import(&spelling, import ? *import : fallback);
    return best.rest ? string_format(rewrite->arena, "%s%s", best.name, best.rest) : qualified;
}

const char *names_spell(Rewrite *rewrite, Unit *unit, const AstNode *at, const char *qualified)
{
    return names_spell_imported(rewrite, unit, at, qualified, NULL);
}

void names_require_import(Rewrite *rewrite, Unit *unit, const Import *import)
{
    AST_EACH (statement, unit_tree(rewrite, unit)->root->module.body) {
        AST_EACH_CHILD (alias, statement) {
            if (alias->kind != AST_ALIAS)
                break;
            Import existing = import_of(rewrite->arena, alias);
            if (import_equal(&existing, import))
                return;
        }
    }
    VEC_PUSH(rewrite->arena, &additions_of(rewrite, unit)->required, *import);
}

void names_add_definition(Rewrite *rewrite, Unit *unit, const char *text)
{
    StringVec *definitions = &additions_of(rewrite, unit)->definitions;
    VEC_EACH (const char *, definition, definitions) {
        if (string_equal(*definition, text))
            return;
    }
    VEC_PUSH(rewrite->arena, definitions, str_copy(rewrite->arena, str_from(text)));
}

void names_flush(Rewrite *rewrite, Unit *unit)
{
    Additions *additions = unit->additions;
    if (!additions)
        return;
    ImportVec imports = additions->required;
    VEC_EACH (const Import, import, &additions->wanted) {
        const char *name = import_bound_name(rewrite->arena, import);
        bool used = edits_mention(unit->edits, name);
        VEC_EACH (const char *, definition, &additions->definitions)
            used |= text_mentions(*definition, name);
        if (used)
            VEC_PUSH(rewrite->arena, &imports, *import);
    }
    if (imports.count > 0 || additions->definitions.count > 0)
        imports_insert(rewrite, unit, &imports, &additions->definitions);
}
