#include "compiler/rewrite/emit/layers/adapters.h"
#include "compiler/python/parser.h"
#include "compiler/rewrite/names/names.h"
#include "compiler/rewrite/text/syntax.h"
#include <string.h>

static const char *with_name(Arena *arena, const char *text, const char *name)
{
    Buffer out = {.arena = arena};
    for (; *text; text++) {
        if (*text == ADAPTER_NAME[0])
            buffer_puts(&out, name);
        else
            buffer_putc(&out, *text);
    }
    return buffer_text(&out).data;
}

static const Variable *global_named(const RulePass *pass, const Module *module, const char *name)
{
    return scope_lookup(scopes_module(module->scopes), intern_string(pass->rewrite->comp, name));
}

static bool module_defines(const RulePass *pass, const Module *module, const char *text)
{
    SyntaxFault fault;
    const SourceFile *file = source_create(pass->arena, "<adapter>", str_from(text));
    const AstTree *tree = try_parse_module(pass->rewrite->comp, pass->rewrite->arena, file, &fault);
    if (!tree)
        return false;
    AST_EACH (wanted, tree->root->module.body) {
        if (wanted->kind == AST_ASSIGN)
            continue;
        Name name = wanted->kind == AST_CLASS_DEF ? wanted->class_def.name : wanted->function.name;
        const Variable *variable = global_named(pass, module, name);
        if (!variable || variable->definitions.count != 1 ||
            !ast_equal(variable->definitions.items[0], wanted))
            return false;
    }
    return true;
}

Adapter *adapter_plan(RulePass *pass, const Module *module, const char *name, const char *text,
                      const AstNode *after)
{
    Arena *arena = pass->arena;
    const char *separator = strchr(name, '_') ? "_" : "";
    for (size_t serial = 1;; serial++) {
        const char *candidate =
            serial == 1 ? name : string_format(arena, "%s%s%zu", name, separator, serial);
        const char *named = with_name(arena, text, candidate);
        Str key = str_from(string_format(arena, "%zu %s", module->index, candidate));
        Adapter *adapter = map_get(&pass->adapters, key);
        if (adapter && string_equal(adapter->text, named))
            return adapter;
        bool is_taken = global_named(pass, module, candidate);
        if (adapter || (is_taken && !module_defines(pass, module, named)))
            continue;
        adapter = ARENA_NEW(arena, Adapter);
        *adapter = (Adapter){candidate, named, module, after, .is_defined = is_taken};
        map_put(arena, &pass->adapters, key, adapter);
        return adapter;
    }
}

static void define_after_class(RulePass *pass, const Adapter *adapter)
{
    const SourceFile *file = adapter->module->file;
    Str margin = source_indent_at(file, adapter->after->span.start);
    Str step = indent_step(adapter->module->tree);
    Code *code = code_format(pass->arena, "\n\n");
    for (const char *line = adapter->text; *line;) {
        size_t spaces = strspn(line, " ");
        size_t length = strcspn(line, "\n");
        code_printf(code, "\n%.*s", length ? (int)margin.length : 0, margin.data);
        for (size_t level = 0; level < spaces / 4; level++)
            code_printf(code, "%.*s", STR_ARG(step));
        code_printf(code, "%.*s", (int)(length - spaces), line + spaces);
        line += length + 1;
    }
    Span last_line = source_line_span(file, source_line_at(file, adapter->after->span.end - 1));
    edit_insert(pass_unit(pass, adapter->module)->edits, last_line.end, code);
}

void adapter_define(RulePass *pass, Adapter *adapter)
{
    if (!adapter || adapter->is_defined)
        return;
    adapter->is_defined = true;
    if (adapter->after)
        define_after_class(pass, adapter);
    else
        names_add_definition(pass->rewrite, pass_unit(pass, adapter->module), adapter->text);
}

static bool has_only_globals(const RulePass *pass, const Module *module, const Template *template,
                             bool has_mode)
{
    for (size_t i = 0; template && i < template->names.count; i++) {
        const TemplateName *name = &template->names.items[i];
        if (name->qualified || name->node->kind != AST_NAME ||
            (has_mode && name_reads_mode(name->node)))
            continue;
        Name id = name->node->name.id;
        const Variable *variable = global_named(pass, module, id);
        bool may_be_imported =
            template->trusts_names || scopes_module(module->scopes)->has_star_import;
        if (!(variable && variable->definitions.count) && !names_is_builtin(id) &&
            (!may_be_imported || string_equal(id, "self")))
            return false;
    }
    return true;
}

bool template_is_global(const RulePass *pass, const Module *module, const Template *template)
{
    return has_only_globals(pass, module, template, false);
}

bool template_runs_in_layer(const RulePass *pass, const Module *module, const Template *template)
{
    return has_only_globals(pass, module, template, true);
}

/* A place at the top level that all of the module's imports come before. */
static const AstNode *below_imports(const Module *module)
{
    AstList body = module->tree->root->module.body;
    return body.items[body.count - 1];
}

const char *template_text(RulePass *pass, const Module *module, const Template *template,
                          const char *const *texts)
{
    size_t count = template->placeholders.count;
    TemplateValue *values = ARENA_ARRAY(pass->arena, TemplateValue, count + 1);
    for (size_t i = 0; i < count; i++)
        values[i].code = code_format(pass->arena, "%s", texts[i]);
    Unit *unit = pass_unit(pass, module);
    Code *code = template_expand(pass->rewrite, unit, below_imports(module), template, values);
    return str_copy(pass->arena, edits_preview(unit->edits, code));
}

const char *adapter_spell(RulePass *pass, const Module *module, const char *qualified)
{
    return names_spell(pass->rewrite, pass_unit(pass, module), below_imports(module), qualified);
}
