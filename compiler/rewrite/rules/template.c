/* Reads a template. Each `$` becomes `_`, so that CPython can parse it and no span moves. */
#include "compiler/rewrite/rules/template.h"
#include "compiler/python/parser.h"
#include "compiler/rewrite/rules/rule.h"
#include "compiler/rewrite/state/messages.h"
#include "compiler/rewrite/text/layout.h"
#include <stdlib.h>
#include <string.h>

static char *without_dollars(Arena *arena, Str text, size_t *count)
{
    char *copy = str_copy(arena, text);
    for (size_t at = 0; at < text.length;) {
        if (copy[at] == '"' || copy[at] == '\'') {
            at = text_skip_string(text, at);
        } else if (copy[at] == '#') {
            at += strcspn(copy + at, "\r\n");
        } else if (copy[at++] == '$') {
            copy[at - 1] = '_';
            ++*count;
        }
    }
    return copy;
}

static Str trimmed(const char *text)
{
    Str result = str_from(text + strspn(text, " \t\r\n"));
    while (result.length > 0 && strchr(" \t\r\n", result.data[result.length - 1]))
        result.length--;
    return result;
}

static void report_misuse(Rewrite *rewrite, const Template *template, const char *reason)
{
    rule_report(rewrite, RULE_TEMPLATE_MISUSE, NULL, (Span){0}, template->where, reason);
}

static bool is_deferred(const AstNode *node)
{
    for (; node->parent; node = node->parent) {
        const AstNode *parent = node->parent;
        if (parent->kind == AST_LAMBDA || ast_is_comprehension(parent) ||
            (parent->kind == AST_IF_EXP && node != parent->if_exp.test) ||
            (parent->kind == AST_BOOL_OP && node != parent->first_child) ||
            (parent->kind == AST_COMPARE && node != parent->first_child &&
             node != parent->first_child->next_sibling))
            return true;
    }
    return false;
}

static bool is_enclosed(const AstNode *node)
{
    while (node && node->kind != AST_LAMBDA && !ast_is_comprehension(node))
        node = node->parent;
    return node != NULL;
}

static bool is_called(const AstNode *node)
{
    return node->parent && node->parent->kind == AST_CALL && node->parent->call.func == node;
}

static void classify(Placeholder *placeholder, const char *name)
{
    if (*name && name[strspn(name, "0123456789")] == '\0') {
        placeholder->kind = PLACEHOLDER_INPUT;
        placeholder->input = strtoul(name, NULL, 10);
    } else if (string_equal(name, "args")) {
        placeholder->kind = PLACEHOLDER_ARGS;
    } else if (string_equal(name, "callee")) {
        placeholder->kind = PLACEHOLDER_CALLEE;
    } else if (string_equal(name, "node")) {
        placeholder->kind = PLACEHOLDER_NODE;
    } else if (string_equal(name, "new")) {
        placeholder->kind = PLACEHOLDER_NEW;
    } else {
        placeholder->kind = PLACEHOLDER_LAYER;
        placeholder->label = string_equal(name, "layer") ? NULL : name;
    }
}

static void add_placeholder(Rewrite *rewrite, Template *template, const AstNode *node)
{
    Placeholder placeholder = {
        .node = node, .deferred = is_deferred(node), .is_enclosed = is_enclosed(node)};
    classify(&placeholder, node->name.id + 1);
    const AstNode *parent = node->parent;
    /* In `$layer.half()` the name is a method of the layer, not one of its arguments. */
    if (parent && parent->kind == AST_ATTRIBUTE &&
        (placeholder.kind == PLACEHOLDER_NODE ||
         (placeholder.kind == PLACEHOLDER_LAYER && !is_called(parent)))) {
        placeholder.node = parent;
        placeholder.member = parent->attribute.attr;
    }
    Span span = placeholder.node->span;
    placeholder.text =
        str_copy(rewrite->arena, str_slice(str_from(template->text), span.start, span.end));
    if (placeholder.kind == PLACEHOLDER_NODE && !placeholder.member)
        report_misuse(rewrite, template, "`$node` needs a node's name, as in `$node.conv1`");
    if (placeholder.kind == PLACEHOLDER_ARGS &&
        (!parent || (parent->kind != AST_CALL && parent->kind != AST_LIST) || is_called(node)))
        report_misuse(
            rewrite, template,
            "`$args` stands among a call's arguments or in a list: `f($args)`, `[$args]`");
    if (node->context != CONTEXT_LOAD)
        report_misuse(rewrite, template, "a placeholder cannot be assigned to");
    VEC_PUSH(rewrite->arena, &template->placeholders, placeholder);
}

/* Whether a lambda or comprehension of the template binds the name. */
static bool binds(const AstNode *root, Name name)
{
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        if ((node->kind == AST_ARG && node->arg.name == name) ||
            (node->kind == AST_NAME && node->context == CONTEXT_STORE && node->name.id == name))
            return true;
    }
    return false;
}

Diagnostic *template_report_unknown_name(Rewrite *rewrite, const char *where, const char *written,
                                         const char *qualified)
{
    const Framework *framework = framework_owning(str_from(qualified));
    bool is_relative = str_ends_with(str_from(qualified), written);
    const char *nearest = api_nearest(rewrite->arena, framework, is_relative ? written : qualified);
    return rule_report(rewrite, RULE_UNKNOWN_NAME, NULL, (Span){0}, where,
                       string_format(rewrite->arena, "%s %s", framework->name, framework->version),
                       written, rule_suggestion(rewrite, nearest));
}

/* Extends a framework name over the attributes that the tables know, and checks the next one. */
static void follow_framework_name(Rewrite *rewrite, const Template *template, TemplateName *name)
{
    const ApiSymbol *symbol = api_lookup(str_from(name->qualified));
    while (symbol && symbol->kind == API_MODULE && name->node->parent &&
           name->node->parent->kind == AST_ATTRIBUTE) {
        name->node = name->node->parent;
        name->qualified =
            string_format(rewrite->arena, "%s.%s", name->qualified, name->node->attribute.attr);
        symbol = api_member(symbol, str_from(name->node->attribute.attr));
        if (!api_may_exist(str_from(name->qualified)) && !name->import)
            diag_hint(rewrite->comp,
                      template_report_unknown_name(rewrite, template->where,
                                                   ast_dotted_name(rewrite->arena, name->node),
                                                   name->qualified),
                      "if your release has it, add its import to the rule's `imports`");
    }
}

static void add_name(Rewrite *rewrite, Template *template, const AstNode *node,
                     const ImportVec *imports)
{
    Arena *arena = rewrite->arena;
    TemplateName name = {.node = node};
    const AstNode *whole = node;
    while (whole->parent && whole->parent->kind == AST_ATTRIBUTE)
        whole = whole->parent;
    const char *dotted = ast_dotted_name(arena, whole);
    VEC_EACH (const Import, import, imports) {
        bool is_plain = !import->member && !import->alias;
        if (string_equal(import_bound_name(arena, import), node->name.id) &&
            (!is_plain || dotted_starts_with(dotted, import->module)))
            name.import = import;
    }
    const char *rest = dotted + strlen(node->name.id);
    const char *qualified =
        name.import ? string_format(arena, "%s%s", import_target(arena, name.import), rest)
                    : names_in_framework(rewrite, dotted);
    if (qualified && framework_owning(str_from(qualified))) {
        name.qualified = str_copy(arena, (Str){qualified, strlen(qualified) - strlen(rest)});
        follow_framework_name(rewrite, template, &name);
    } else if (qualified) {
        name = (TemplateName){whole, qualified, name.import};
    }
    VEC_PUSH(arena, &template->names, name);
}

static int compare_placeholders(const void *left, const void *right)
{
    return ((const Placeholder *)left)->node->span.start <
                   ((const Placeholder *)right)->node->span.start
               ? -1
               : 1;
}

static void read_tree(Rewrite *rewrite, Template *template, const ImportVec *imports)
{
    const AstNode *root = template->tree->root;
    for (const AstNode *node = root; node;) {
        if (node->kind == AST_YIELD || node->kind == AST_YIELD_FROM || node->kind == AST_AWAIT ||
            node->kind == AST_NAMED_EXPR)
            report_misuse(rewrite, template, "a template cannot hold `yield`, `await` or `:=`");
        if (node->kind == AST_NAME && template->text[node->span.start] == '$')
            add_placeholder(rewrite, template, node);
        else if (node->kind == AST_NAME && !binds(root, node->name.id))
            add_name(rewrite, template, node, imports);
        node = node->kind == AST_JOINED_STR ? ast_skip(node, root) : ast_next(node, root);
    }
    if (template->placeholders.count > 1)
        qsort(template->placeholders.items, template->placeholders.count, sizeof(Placeholder),
              compare_placeholders);
}

Template *template_parse(Rewrite *rewrite, const char *where, const char *text,
                         const ImportVec *imports)
{
    Arena *arena = rewrite->arena;
    size_t errors = rewrite->comp->error_count;
    Template *template = ARENA_NEW(arena, Template);
    *template = (Template){.where = where, .text = str_copy(arena, trimmed(text))};
    size_t dollars = 0;
    const char *python = without_dollars(arena, str_from(template->text), &dollars);
    SyntaxFault fault;
    template->tree = try_parse_expression(rewrite->comp, rewrite->arena,
                                          source_create(arena, where, str_from(python)), &fault);
    if (!template->tree) {
        rule_report(rewrite, RULE_NOT_AN_EXPRESSION, NULL, (Span){0}, where, text, fault.message);
        return NULL;
    }
    VEC_EACH (const Import, import, imports)
        template->trusts_names |= string_equal(import->member, "*");
    read_tree(rewrite, template, imports);
    if (dollars != template->placeholders.count)
        report_misuse(rewrite, template, "a `$` must start a placeholder that stands for a value");
    return rewrite->comp->error_count == errors ? template : NULL;
}

const Template *template_derive(Rewrite *rewrite, const char *text)
{
    Rule *rule = rewrite->rule;
    Template *template = map_get(&rule->derived, str_from(text));
    if (template || !(template = template_parse(rewrite, rule->where, text, &rule->imports)))
        return template;
    template->trusts_names = true;
    map_put(rewrite->arena, &rule->derived, str_from(template->text), template);
    return template;
}

bool template_uses_import(const Template *template, const Import *import)
{
    if (!template)
        return false;
    VEC_EACH (const TemplateName, name, &template->names) {
        if (name->import == import)
            return true;
    }
    return false;
}

size_t template_count(const Template *template, PlaceholderKind kind)
{
    size_t count = 0;
    VEC_EACH (const Placeholder, placeholder, &template->placeholders)
        count += placeholder->kind == kind;
    return count;
}

const Placeholder *template_placeholder_at(const Template *template, const AstNode *node)
{
    VEC_EACH (const Placeholder, placeholder, &template->placeholders) {
        if (placeholder->node == node)
            return placeholder;
    }
    return NULL;
}

const TemplateName *template_name_at(const Template *template, const AstNode *node)
{
    VEC_EACH (const TemplateName, name, &template->names) {
        if (name->node == node)
            return name;
    }
    return NULL;
}

const char *template_callee(const Template *template)
{
    const AstNode *root = template->tree->root;
    const TemplateName *name =
        root->kind == AST_CALL ? template_name_at(template, root->call.func) : NULL;
    if (!name || !name->qualified)
        return NULL;
    const ApiSymbol *symbol = api_lookup(str_from(name->qualified));
    return symbol ? symbol->name : name->qualified;
}

bool template_overrides(const Placeholder *placeholder, const char *name)
{
    const AstNode *call = placeholder->node->parent;
    return name && call->kind == AST_CALL && ast_keyword_value(call, name);
}

void template_report_unbound(Rewrite *rewrite, const Unit *unit, Span site,
                             const Placeholder *placeholder, const char *nearest)
{
    rule_report(rewrite, RULE_UNBOUND_PLACEHOLDER, unit, site, rewrite->rule->where,
                placeholder->text, rule_suggestion(rewrite, nearest));
}
