/* Recognises what a template has already written, so that a result sent back stays as it is. */
#include "compiler/rewrite/resolve/resolve.h"
#include "compiler/rewrite/rules/template.h"

enum {
    MOST_TEMPORARIES = 16,
};

typedef struct {
    Rewrite *rewrite;
    Unit *unit;
    const Template *template;
    TemplateForm *form;
} Comparison;

static const AstNode *assigned_once(const Scopes *scopes, const AstNode *expression)
{
    const Variable *variable =
        expression->kind == AST_NAME ? scopes_variable(scopes, expression) : NULL;
    if (!variable || variable->scope->kind != SCOPE_FUNCTION || variable->definitions.count != 1)
        return NULL;
    const AstNode *statement = variable->definitions.items[0]->parent;
    bool is_plain = statement->kind == AST_ASSIGN && statement->assign.targets.count == 1 &&
                    statement->span.end <= expression->span.start;
    return is_plain ? statement->assign.value : NULL;
}

const AstNode *through_temporaries(const Scopes *scopes, const AstNode *expression)
{
    const AstNode *value;
    for (int i = 0; i < MOST_TEMPORARIES && (value = assigned_once(scopes, expression)); i++)
        expression = value;
    return expression;
}

static bool same(Comparison *comparison, const AstNode *pattern, const AstNode *node);

/* `flat` copies a variable or an attribute where a later operation might rebind it. */
static bool is_copy_of(const Scopes *scopes, const AstNode *left, const AstNode *right)
{
    left = through_temporaries(scopes, left);
    return (left->kind == AST_ATTRIBUTE || left->kind == AST_NAME) &&
           ast_equal(left, through_temporaries(scopes, right));
}

static bool same_placeholder(Comparison *comparison, const Placeholder *placeholder,
                             const AstNode *node)
{
    const Placeholder *items = comparison->template->placeholders.items;
    const AstNode **found = comparison->form->found;
    const Scopes *scopes = unit_scopes(comparison->rewrite, comparison->unit);
    for (size_t i = 0; i < comparison->template->placeholders.count; i++) {
        if (found[i] && string_equal(items[i].text, placeholder->text) &&
            !ast_equal(found[i], node) && !is_copy_of(scopes, found[i], node))
            return false;
    }
    found[placeholder - items] = node;
    return node->kind != AST_STARRED || placeholder->kind == PLACEHOLDER_INPUT;
}

static bool same_name(const Comparison *comparison, const TemplateName *name, const AstNode *node)
{
    Rewrite *rewrite = comparison->rewrite;
    const Resolution *resolution = rewrite_resolution(rewrite);
    const Module *module = resolve_module_of(resolution, comparison->unit->file);
    Name resolved = resolve_name(resolution, module, node);
    if (string_equal(resolved, names_canonical(rewrite, name->qualified)))
        return true;
    return (!resolved || *name->qualified == '.') && ast_equal(name->node, node);
}

static bool is_args(const Comparison *comparison, const AstNode *pattern)
{
    const Placeholder *placeholder = template_placeholder_at(comparison->template, pattern);
    return placeholder && placeholder->kind == PLACEHOLDER_ARGS;
}

static bool same_keyword(Comparison *comparison, const AstNode *pattern, const AstNode *call)
{
    AST_EACH (keyword, call->call.keywords) {
        if (keyword->keyword.name == pattern->keyword.name)
            return same(comparison, pattern->keyword.value, keyword->keyword.value);
    }
    return false;
}

static bool same_call(Comparison *comparison, const AstNode *pattern, const AstNode *call)
{
    const AstList *wanted = &pattern->call.args;
    const AstList *given = &call->call.args;
    size_t open = 0;
    while (open < wanted->count && !is_args(comparison, wanted->items[open]))
        open++;
    bool is_open = open < wanted->count;
    if (is_open ? given->count + 1 < wanted->count
                : given->count != wanted->count ||
                      call->call.keywords.count != pattern->call.keywords.count)
        return false;
    for (size_t i = 0; i < wanted->count; i++) {
        size_t position = i < open ? i : given->count + i - wanted->count;
        if (i != open && !same(comparison, wanted->items[i], given->items[position]))
            return false;
    }
    AST_EACH (keyword, pattern->call.keywords) {
        if (!same_keyword(comparison, keyword, call))
            return false;
    }
    return same(comparison, pattern->call.func, call->call.func);
}

static bool same_comparisons(const AstOperators *left, const AstOperators *right)
{
    for (size_t i = 0; i < left->count && i < right->count; i++) {
        if (left->items[i] != right->items[i])
            return false;
    }
    return left->count == right->count;
}

bool template_same_fields(const AstNode *pattern, const AstNode *node)
{
    switch (pattern->kind) {
    case AST_NAME:
    case AST_CONSTANT:
        return ast_equal(pattern, node);
    case AST_ATTRIBUTE:
        return pattern->attribute.attr == node->attribute.attr;
    case AST_KEYWORD:
        return pattern->keyword.name == node->keyword.name;
    case AST_BIN_OP:
        return pattern->bin_op.op == node->bin_op.op;
    case AST_UNARY_OP:
        return pattern->unary_op.op == node->unary_op.op;
    case AST_BOOL_OP:
        return pattern->bool_op.op == node->bool_op.op;
    case AST_COMPARE:
        return same_comparisons(&pattern->compare.ops, &node->compare.ops);
    case AST_SLICE:
        return !pattern->slice.lower == !node->slice.lower &&
               !pattern->slice.upper == !node->slice.upper;
    default:
        return true;
    }
}

/* `(lambda value: body)(operand)`, which a template becomes where no temporary can stand. */
static bool applies_lambda(const AstNode *node)
{
    return node->kind == AST_CALL && node->call.func->kind == AST_LAMBDA &&
           node->call.args.count == 1;
}

/* The operand that a parameter of such a lambda stands for; else `node`. */
static const AstNode *lambda_operand(const Scopes *scopes, const AstNode *node)
{
    const Variable *variable = node->kind == AST_NAME ? scopes_variable(scopes, node) : NULL;
    const AstNode *lambda = variable ? variable->scope->node : NULL;
    const AstNode *call = lambda && lambda->kind == AST_LAMBDA ? lambda->parent : NULL;
    bool is_applied = call && applies_lambda(call) && call->call.func == lambda;
    return is_applied ? call->call.args.items[0] : node;
}

static bool same(Comparison *comparison, const AstNode *pattern, const AstNode *node)
{
    const Scopes *scopes = unit_scopes(comparison->rewrite, comparison->unit);
    const Placeholder *placeholder = template_placeholder_at(comparison->template, pattern);
    if (placeholder)
        return same_placeholder(comparison, placeholder, lambda_operand(scopes, node));
    const TemplateName *name = template_name_at(comparison->template, pattern);
    if (name && name->qualified)
        return same_name(comparison, name, node);
    if (name && names_is_builtin(pattern->name.id) &&
        same_name(comparison,
                  &(TemplateName){
                      pattern,
                      string_format(comparison->rewrite->arena, "builtins.%s", pattern->name.id),
                      NULL},
                  node))
        return true;
    if (pattern->kind != AST_NAME && pattern->kind != AST_CONSTANT)
        node = through_temporaries(scopes, node);
    if (pattern->kind != node->kind || !template_same_fields(pattern, node))
        return false;
    VEC_PUSH(comparison->rewrite->arena, &comparison->form->parts, node);
    if (pattern->kind == AST_CALL)
        return same_call(comparison, pattern, node);
    const AstNode *child = node->first_child;
    AST_EACH_CHILD (wanted, pattern) {
        if (!child || !same(comparison, wanted, child))
            return false;
        child = child->next_sibling;
    }
    return !child;
}

bool template_find_form(Rewrite *rewrite, Unit *unit, const Template *template,
                        const AstNode *expression, TemplateForm *form)
{
    *form = (TemplateForm){
        .found = ARENA_ARRAY(rewrite->arena, const AstNode *, template->placeholders.count + 1)};
    Comparison comparison = {rewrite, unit, template, form};
    const AstNode *pattern = template->tree->root;
    while (applies_lambda(expression) && !applies_lambda(pattern)) {
        VEC_PUSH(rewrite->arena, &form->parts, expression);
        expression = expression->call.func->lambda.body;
    }
    return same(&comparison, pattern, expression);
}

bool template_matches(Rewrite *rewrite, Unit *unit, const Template *template,
                      const AstNode *expression, const AstNode **found)
{
    TemplateForm form;
    if (!template_find_form(rewrite, unit, template, expression, &form))
        return false;
    for (size_t i = 0; found && i < template->placeholders.count; i++)
        found[i] = form.found[i];
    return true;
}
