#include "compiler/rewrite/rules/action.h"
#include <stdio.h>

enum {
    NAME_SIZE = 64,
};

bool rule_only_looks(const Rule *rule)
{
    return rule->action == ACTION_FORBID || rule->action == ACTION_FIND;
}

bool rule_inserts(const Rule *rule)
{
    return rule->action == ACTION_INSERT_BEFORE || rule->action == ACTION_INSERT_AFTER;
}

bool rule_acts_at_calls(const Rule *rule)
{
    return rule_inserts(rule) || rule->action == ACTION_ERASE || rule->call || rule->name;
}

bool rule_calls_old_layer(const Rule *rule)
{
    for (size_t i = 0; rule->call && i < rule->call->placeholders.count; i++) {
        const Placeholder *placeholder = &rule->call->placeholders.items[i];
        if (placeholder->kind == PLACEHOLDER_CALLEE ||
            (placeholder->kind == PLACEHOLDER_LAYER && !placeholder->member))
            return true;
    }
    return false;
}

bool template_wraps(const Template *template)
{
    for (size_t i = 0; template && i < template->placeholders.count; i++) {
        const Placeholder *placeholder = &template->placeholders.items[i];
        if (placeholder->kind == PLACEHOLDER_LAYER && !placeholder->member)
            return true;
    }
    return false;
}

bool rule_fuses(const Rule *rule)
{
    return rule->has_weights && rule->action == ACTION_REPLACE && rule->match.chain.count > 1 &&
           !rule->call && !rule->name;
}

bool rule_drops_old_layer(const Rule *rule)
{
    return rule->action == ACTION_ERASE ||
           (rule->action == ACTION_REPLACE && !rule_calls_old_layer(rule) &&
            !template_wraps(rule->layer));
}

const ArgumentChange *rule_change_of(const Rule *rule, const char *name)
{
    VEC_EACH (ArgumentChange, change, &rule->changes) {
        if (string_equal(change->name, name))
            return change;
    }
    return NULL;
}

/* `torch.add` for `$new.add(...)`, where the new layer only stands for such functions. */
static const char *function_behind_method(const Rule *rule, char *name, size_t size)
{
    const char *cls = rule->call && rule->layer ? template_callee(rule->layer) : NULL;
    const AstNode *root = cls ? rule->call->tree->root : NULL;
    if (!cls || !str_ends_with(str_from(cls), "FloatFunctional") || root->kind != AST_CALL ||
        root->call.func->kind != AST_ATTRIBUTE)
        return NULL;
    (void)snprintf(name, size, "torch.%s", root->call.func->attribute.attr);
    return name;
}

bool rule_may_need_result(const Rule *rule)
{
    const Template *last = rule->call ? rule->call : rule->layer;
    char name[NAME_SIZE];
    const char *callee = last ? template_callee(last) : NULL;
    callee = callee ? callee : function_behind_method(rule, name, sizeof name);
    const ApiSymbol *symbol = callee ? api_lookup(str_from(callee)) : NULL;
    if (symbol)
        return symbol->traits & (API_CONTAINER | API_SHARES_INPUT) || api_needs_result(symbol);
    const AstNode *root = last ? last->tree->root : NULL;
    return !root || root->kind != AST_BIN_OP || root->bin_op.op == OP_POW ||
           root->bin_op.op == OP_DIV;
}

bool name_reads_mode(const AstNode *name)
{
    const AstNode *parent = name->parent;
    return ast_is_name(name, "self") && parent && parent->kind == AST_ATTRIBUTE &&
           string_equal(parent->attribute.attr, "training");
}

bool template_reads_mode(const Template *template)
{
    for (size_t i = 0; template && i < template->names.count; i++) {
        if (name_reads_mode(template->names.items[i].node))
            return true;
    }
    return false;
}
