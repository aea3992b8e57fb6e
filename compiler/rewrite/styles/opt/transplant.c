/* Respells whatever would mean something else once a def is copied to a subclass. */
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/styles/opt/section.h"
#include "compiler/rewrite/text/fields.h"
#include "compiler/rewrite/text/layout.h"
#include <string.h>

/* Relative within a package, which may then be imported under any name. */
static const char *spell_module(Arena *arena, const Module *from, const Module *wanted)
{
    const char *package = string_format(arena, from->is_package ? "%s." : "%s", from->name);
    const char *target = string_format(arena, "%s.", wanted->name);
    size_t shared = 0;
    for (size_t i = 0; package[i] && package[i] == target[i]; i++)
        shared = package[i] == '.' ? i + 1 : shared;
    if (shared == 0)
        return wanted->name;
    Buffer out = {.arena = arena};
    buffer_putc(&out, '.');
    for (const char *rest = package + shared; *rest; rest++)
        buffer_repeat(&out, '.', *rest == '.');
    buffer_puts(&out, shared < strlen(wanted->name) ? wanted->name + shared : "");
    return buffer_text(&out).data;
}

static const char *spell_generated(Transplant *transplant, const SourceFile *home, const char *name)
{
    Arena *arena = transplant->rewrite->arena;
    if (home == transplant->unit->file)
        return name;
    const Module *from = resolve_module_of(transplant->rewrite->resolution, transplant->unit->file);
    const Module *wanted = resolve_module_of(transplant->rewrite->resolution, home);
    Str qualified = str_from(string_format(arena, "%s.%s", wanted->name, name));
    const char *local = map_get(&transplant->imported, qualified);
    if (local)
        return local;
    local = graph_number_name(arena, &transplant->taken, name);
    map_put(arena, &transplant->imported, qualified, (void *)local);
    VEC_PUSH(arena, &transplant->imports,
             string_format(arena, "from %s import %s%s%s", spell_module(arena, from, wanted), name,
                           local == name ? "" : " as ", local == name ? "" : local));
    return local;
}

const char *transplant_subclass_name(Transplant *transplant, const Class *cls)
{
    return spell_generated(transplant, cls->definition.module->file,
                           string_format(transplant->rewrite->arena, "%sOpt", cls->short_name));
}

static void redirect(Transplant *transplant, const Reference *reference)
{
    Arena *arena = transplant->rewrite->arena;
    const Definition *target = reference->target;
    if (!target->is_copied || target->is_new || field_seals(transplant->unit->file, reference->at))
        return;
    const char *name =
        reference->cls ? transplant_subclass_name(transplant, reference->cls)
                       : spell_generated(transplant, target->unit->file, copy_name(arena, target));
    edit_expression(transplant->unit->edits, reference->at, code_format(arena, "%s", name));
}

static void insert_text(Transplant *transplant, uint32_t offset, const char *text)
{
    edit_insert(transplant->unit->edits, offset,
                code_format(transplant->rewrite->arena, "%s", text));
}

/* What Python puts before a private name in the class; "" for any other name. */
static const char *mangling(Arena *arena, const Class *cls, Name name)
{
    const char *holder = cls->short_name + strspn(cls->short_name, "_");
    bool is_private = str_starts_with(str_from(name), "__") && !str_ends_with(str_from(name), "__");
    return is_private && *holder ? string_format(arena, "_%s", holder) : "";
}

static void adapt_name(Transplant *transplant, const Definition *method, const AstNode *node)
{
    Arena *arena = transplant->rewrite->arena;
    const Variable *variable =
        scopes_variable(unit_scopes(transplant->rewrite, transplant->unit), node);
    const char *prefix = mangling(arena, method->cls, node->name.id);
    bool is_class_variable =
        variable->scope->node == method->node->parent && node->name.id != method->name;
    if (is_class_variable || (*prefix && variable->scope->kind == SCOPE_MODULE))
        edit_expression(transplant->unit->edits, node,
                        code_format(arena, "%s%s%s%s",
                                    is_class_variable ? method->cls->short_name : "",
                                    is_class_variable ? "." : "", prefix, node->name.id));
}

/* In `NetOpt(Net, BaseOpt)`, the class after `Net` is `BaseOpt`. */
static void adapt_super(Transplant *transplant, const Definition *method, const AstNode *call)
{
    const AstNode *self = order_self_parameter(method->node);
    if (self && ast_is_name(call->call.func, "super") && call->call.args.count == 0)
        insert_text(transplant, call->span.end - 1,
                    string_format(transplant->rewrite->arena, "%s, %s", method->cls->short_name,
                                  self->arg.name));
}

static void adapt_to_subclass(Transplant *transplant, const Definition *method)
{
    const AstNode *root = method->node;
    for (const AstNode *node = root; node;) {
        if (node->kind == AST_NAME) {
            adapt_name(transplant, method, node);
        } else if (node->kind == AST_CALL) {
            adapt_super(transplant, method, node);
        } else if (node->kind == AST_ATTRIBUTE) {
            const char *prefix =
                mangling(transplant->rewrite->arena, method->cls, node->attribute.attr);
            if (*prefix)
                insert_text(transplant, node->span.end - (uint32_t)strlen(node->attribute.attr),
                            prefix);
        }
        bool is_sealed =
            node->kind == AST_CLASS_DEF ||
            (node->kind == AST_FORMATTED_VALUE && !field_is_open(transplant->unit->file, node));
        node = is_sealed ? ast_skip(node, root) : ast_next(node, root);
    }
}

static uint32_t start_of_name(const SourceFile *file, const AstNode *function)
{
    uint32_t at = function->span.start;
    if (function->kind == AST_ASYNC_FUNCTION_DEF)
        at = layout_next_token(file, at + (uint32_t)strlen("async"));
    return layout_next_token(file, at + (uint32_t)strlen("def"));
}

void transplant_definition(Transplant *transplant, const Definition *definition)
{
    Arena *arena = transplant->rewrite->arena;
    const AstNode *root = definition->node;
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        if (node->kind == AST_NAME)
            map_put_pointer(arena, &transplant->mentioned, node->name.id, transplant);
    }
    VEC_EACH (const Reference, reference, &definition->references)
        redirect(transplant, reference);
    if (definition->is_new)
        return;
    if (definition->cls)
        adapt_to_subclass(transplant, definition);
    insert_text(transplant, start_of_name(transplant->unit->file, root),
                definition->cls ? mangling(arena, definition->cls, definition->name)
                                : OPT_PREFIX "edited_");
}
