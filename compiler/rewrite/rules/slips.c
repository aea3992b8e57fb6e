#include "compiler/rewrite/rules/slips.h"
#include "compiler/rewrite/analysis/expressions.h"
#include "compiler/rewrite/state/messages.h"

static void report_misuse(Rewrite *rewrite, const Template *template, const char *reason)
{
    rule_report(rewrite, RULE_TEMPLATE_MISUSE, NULL, (Span){0}, template->where, reason);
}

static const ApiSymbol *symbol_at(const Template *template, const AstNode *node)
{
    const TemplateName *name = template_name_at(template, node);
    return name && name->qualified && !name->import ? api_lookup(str_from(name->qualified)) : NULL;
}

/* Most other functions have overloads, of which the tables hold only the first. */
static bool has_one_signature(const ApiSymbol *symbol)
{
    bool is_functional = str_starts_with(str_from(symbol->name), "torch.nn.functional.") ||
                         str_starts_with(str_from(symbol->name), "mindspore.ops.");
    return !(symbol->traits & API_OPAQUE_ARGUMENTS) &&
           (symbol->kind == API_LAYER || (symbol->kind == API_FUNCTION && is_functional));
}

void template_check_keyword(Rewrite *rewrite, const Template *template, const ApiSymbol *callee,
                            Name keyword)
{
    Nearest nearest = {.wanted = keyword};
    VEC_EACH (const ApiParam, parameter, &callee->params) {
        if (parameter->kind == API_PARAM_VAR_KEYWORD || string_equal(parameter->name, keyword))
            return;
        nearest_offer(&nearest, parameter->name);
    }
    diag_hint(rewrite->comp,
              rule_report(rewrite, RULE_UNKNOWN_NAME, NULL, (Span){0}, template->where,
                          callee->name, keyword, rule_suggestion(rewrite, nearest.best)),
              "if your release has it, add its import to the rule's `imports`");
}

static bool has_open_arguments(const Template *template, const AstNode *call)
{
    AST_EACH (argument, call->call.args) {
        const Placeholder *placeholder = template_placeholder_at(template, argument);
        if (placeholder && placeholder->kind == PLACEHOLDER_ARGS)
            return true;
    }
    return call_unpacks(call);
}

/* Why the call has too few or too many arguments, or NULL. */
static const char *miscount(Arena *arena, const ApiSymbol *callee, const AstNode *call)
{
    size_t left = call->call.args.count;
    VEC_EACH (const ApiParam, parameter, &callee->params) {
        if (parameter->kind == API_PARAM_VAR_POSITIONAL)
            left = 0;
        else if (parameter->kind <= API_PARAM_ORDINARY && left)
            left--;
        else if (parameter->required && !ast_keyword_value(call, parameter->name))
            return string_format(arena, "%s needs its `%s`", callee->name, parameter->name);
    }
    return left ? string_format(arena, "%s takes %zu arguments by position, not %zu", callee->name,
                                call->call.args.count - left, call->call.args.count)
                : NULL;
}

static void check_arguments(Rewrite *rewrite, const Template *template, const ApiSymbol *callee,
                            const AstNode *call)
{
    size_t errors = rewrite->comp->error_count;
    AST_EACH (keyword, call->call.keywords) {
        if (keyword->keyword.name)
            template_check_keyword(rewrite, template, callee, keyword->keyword.name);
    }
    if (rewrite->comp->error_count > errors || has_open_arguments(template, call))
        return;
    const char *reason = miscount(rewrite->arena, callee, call);
    if (reason)
        report_misuse(rewrite, template, reason);
}

static void check_framework_calls(Rewrite *rewrite, const Template *template)
{
    const AstNode *root = template->tree->root;
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        const ApiSymbol *callee =
            node->kind == AST_CALL ? symbol_at(template, node->call.func) : NULL;
        if (callee && has_one_signature(callee))
            check_arguments(rewrite, template, callee, node);
    }
}

void template_check_layer(Rewrite *rewrite, const Template *template)
{
    const ApiSymbol *symbol = symbol_at(template, template->tree->root);
    if (symbol && symbol->kind == API_LAYER)
        report_misuse(rewrite, template,
                      string_format(rewrite->arena, "it is a class, not a layer; write `%s()`",
                                    template->text));
    check_framework_calls(rewrite, template);
}

/* `"call": "F.gelu"` would put the function itself where its result should be. */
void template_check_call(Rewrite *rewrite, const Template *template)
{
    const TemplateName *name = template_name_at(template, template->tree->root);
    const ApiSymbol *symbol =
        name && name->qualified ? api_lookup(str_from(name->qualified)) : NULL;
    if (symbol && symbol->kind == API_FUNCTION)
        report_misuse(rewrite, template,
                      string_format(rewrite->arena, "it never calls the function; write `%s($0)`",
                                    template->text));
    check_framework_calls(rewrite, template);
}
