/* Writes a template for one site.
 *
 *     f(g(x))   with `$0 * tanh($0)`   g_var = g(x)
 *                                      g_var * tanh(g_var)
 *     c and f(g(x))                    c and (lambda value: value * tanh(value))(g(x)) */
#include "compiler/rewrite/analysis/expressions.h"
#include "compiler/rewrite/names/hoist.h"
#include "compiler/rewrite/rules/action.h"
#include "compiler/rewrite/state/hazards.h"
#include "compiler/rewrite/state/messages.h"
#include "compiler/rewrite/text/layout.h"
#include <stdlib.h>
#include <string.h>

/* One evaluation of an expression of the file by the template. */
typedef struct {
    const AstNode *origin;
    const Placeholder *placeholder;
} Evaluation;

typedef struct {
    Rewrite *rewrite;
    Unit *unit;
    const AstNode *at;
    const Template *template;
    const AstNode *part;
    const TemplateValue *values;
    VEC(Evaluation) evaluations; /* in the template's order */
    Name at_variable;            /* stands for `at`, when that is an origin too; or NULL */
} Expansion;

/* A part of the template's text that is not copied. */
typedef struct {
    Span span;
    const Placeholder *placeholder;
    const TemplateName *name;
} Slot;

bool expression_is_inert(const AstNode *expression)
{
    switch (expression->kind) {
    case AST_NAME:
    case AST_CONSTANT:
        return true;
    case AST_UNARY_OP:
        return expression->unary_op.operand->kind == AST_CONSTANT;
    case AST_ATTRIBUTE:
    case AST_TUPLE:
        AST_EACH_CHILD (child, expression) {
            if (!expression_is_inert(child))
                return false;
        }
        return true;
    default:
        return false;
    }
}

static void add_evaluation(Expansion *expansion, const AstNode *origin,
                           const Placeholder *placeholder)
{
    if (origin->kind == AST_KEYWORD && template_overrides(placeholder, origin->keyword.name))
        return;
    if (origin->kind == AST_KEYWORD || origin->kind == AST_STARRED)
        origin = origin->first_child;
    VEC_PUSH(expansion->rewrite->arena, &expansion->evaluations, (Evaluation){origin, placeholder});
}

static void list_evaluations(Expansion *expansion)
{
    const Template *template = expansion->template;
    for (size_t i = 0; i < template->placeholders.count; i++) {
        const Placeholder *placeholder = &template->placeholders.items[i];
        const AstNode *origin = expansion->values[i].origin;
        if (!origin || !span_contains(expansion->part->span, placeholder->node->span))
            continue;
        if (placeholder->kind != PLACEHOLDER_ARGS) {
            add_evaluation(expansion, origin, placeholder);
            continue;
        }
        AST_EACH_CHILD (argument, origin) {
            if (origin->kind != AST_CALL || argument != origin->call.func)
                add_evaluation(expansion, argument, placeholder);
        }
    }
}

/* A lambda would read it later, or the template's own variable might hide it. */
static bool may_be_captured(const Evaluation *evaluation)
{
    const AstNode *root = evaluation->origin;
    while (root->kind == AST_ATTRIBUTE)
        root = root->attribute.value;
    return root->kind != AST_CONSTANT && !ast_is_name(root, "self") &&
           evaluation->placeholder->is_enclosed;
}

static bool needs_variable(const Expansion *expansion, const Evaluation *evaluation)
{
    const AstNode *origin = evaluation->origin;
    bool inert = expression_is_inert(origin);
    if (may_be_captured(evaluation) || (!inert && evaluation->placeholder->deferred))
        return true;
    VEC_EACH (const Evaluation, other, &expansion->evaluations) {
        if (other == evaluation)
            continue;
        if (!inert && span_contains(other->origin->span, origin->span))
            return true;
        /* A call can change an attribute, but not a local variable. */
        bool commute = (inert && (origin->kind != AST_ATTRIBUTE ||
                                  evaluation->placeholder->kind != PLACEHOLDER_INPUT ||
                                  expression_is_inert(other->origin))) ||
                       other->origin->kind == AST_NAME || other->origin->kind == AST_CONSTANT;
        if (!commute && other < evaluation && other->origin->span.start >= origin->span.end)
            return true;
    }
    return false;
}

static bool holds(const AstVec *nodes, const AstNode *node)
{
    VEC_EACH (const AstNode *const, item, nodes) {
        if (*item == node)
            return true;
    }
    return false;
}

static bool has_imports(const AstTree *tree)
{
    for (const AstNode *node = tree->root; node;
         node = ast_is_expression(node) ? ast_skip(node, NULL) : ast_next(node, NULL)) {
        if (node->kind == AST_IMPORT || node->kind == AST_IMPORT_FROM)
            return true;
    }
    return false;
}

/* Once for a rule and a file. Source with no imports is an excerpt, whose names come from
 * elsewhere. */
static void report_if_undefined(const Expansion *expansion, const AstNode *node)
{
    Rewrite *rewrite = expansion->rewrite;
    Unit *unit = expansion->unit;
    const Scopes *scopes = unit_scopes(rewrite, unit);
    Name name = node->name.id;
    /* What is expanded at the top of a file goes into a generated layer. */
    bool is_own_mode = name_reads_mode(node) && !ast_is_expression(expansion->at) &&
                       !function_around(expansion->at);
    if (scope_lookup(scope_around(scopes, expansion->at), name) || is_own_mode ||
        scopes_module(scopes)->has_star_import || expansion->template->trusts_names ||
        names_is_builtin(name) || map_get_pointer(&unit->undefined_names, name))
        return;
    map_put_pointer(rewrite->arena, &unit->undefined_names, name, unit);
    unit->lacks_name = has_imports(unit_tree(rewrite, unit));
    Diagnostic *warning =
        rule_report(rewrite, unit->lacks_name ? RULE_MISSING_NAME : RULE_UNDEFINED_NAME, unit,
                    expansion->at->span, expansion->template->where, name);
    if (!node->parent)
        diag_hint(rewrite->comp, warning,
                  "a template is Python, so a string needs quotes of its own: \"'%s'\"", name);
}

static const char *spell(const Expansion *expansion, const TemplateName *name)
{
    Rewrite *rewrite = expansion->rewrite;
    if (name->qualified)
        return names_spell_imported(rewrite, expansion->unit, expansion->at, name->qualified,
                                    name->import);
    /* `Tensor` is the framework's, unless the file has its own. */
    Name id = name->node->name.id;
    const Scope *scope = scope_around(unit_scopes(rewrite, expansion->unit), expansion->at);
    const ApiSymbol *symbol = api_lookup_relative(rewrite->framework, str_from(id));
    if (symbol && symbol->kind == API_CLASS && !scope_lookup(scope, id) && !names_is_builtin(id))
        return names_spell(rewrite, expansion->unit, expansion->at, symbol->name);
    const Variable *variable = scope_lookup(scope, id);
    const AstNode *parent = name->node->parent;
    if (variable && variable->scope->kind != SCOPE_MODULE && names_is_builtin(id) && parent &&
        parent->kind == AST_CALL && parent->call.func == name->node)
        return names_spell(rewrite, expansion->unit, expansion->at,
                           string_format(rewrite->arena, "builtins.%s", id));
    report_if_undefined(expansion, name->node);
    return id;
}

static int compare_slots(const void *left, const void *right)
{
    return ((const Slot *)left)->span.start < ((const Slot *)right)->span.start ? -1 : 1;
}

/* An empty $args takes a comma with it. */
static Span span_with_comma(const Template *template, const AstNode *argument)
{
    const SourceFile *file = template->tree->file;
    Span span = argument->span;
    uint32_t next = layout_next_token(file, span.end);
    if (file->text.data[next] == ',')
        return (Span){span.start, layout_skip_blanks(file, next + 1)};
    AST_EACH_CHILD (earlier, argument->parent) {
        bool is_callee =
            argument->parent->kind == AST_CALL && earlier == argument->parent->call.func;
        if (earlier->next_sibling == argument && !is_callee)
            span.start = span_with_parentheses(file, earlier).end;
    }
    return span;
}

static void put_value(const Expansion *expansion, Code *code, const Placeholder *placeholder)
{
    const Template *template = expansion->template;
    const TemplateValue *value = &expansion->values[placeholder - template->placeholders.items];
    const AstNode *node = placeholder->node;
    bool is_bare = node == expansion->part || placeholder->kind == PLACEHOLDER_ARGS ||
                   span_with_parentheses(template->tree->file, node).start < node->span.start;
    if (expansion->at_variable && value->origin == expansion->at &&
        placeholder->kind != PLACEHOLDER_ARGS)
        code_puts(code, expansion->at_variable);
    else
        code_append(code, value->code, is_bare ? PRECEDENCE_YIELD : precedence_needed_at(node));
}

static Code *write_part(const Expansion *expansion)
{
    Arena *arena = expansion->rewrite->arena;
    const Template *template = expansion->template;
    Span whole = expansion->part->span;
    VEC(Slot) slots = {0};
    for (size_t i = 0; i < template->placeholders.count; i++) {
        const Placeholder *placeholder = &template->placeholders.items[i];
        const AstNode *node = placeholder->node;
        if (!span_contains(whole, node->span))
            continue;
        bool is_empty = placeholder->kind == PLACEHOLDER_ARGS && node != expansion->part &&
                        expansion->values[i].code->pieces.count == 0;
        VEC_PUSH(
            arena, &slots,
            (Slot){is_empty ? span_with_comma(template, node) : node->span, placeholder, NULL});
    }
    VEC_EACH (const TemplateName, name, &template->names) {
        if (span_contains(whole, name->node->span))
            VEC_PUSH(arena, &slots, (Slot){name->node->span, NULL, name});
    }
    if (slots.count > 1)
        qsort(slots.items, slots.count, sizeof(Slot), compare_slots);

    Code *code = code_create(arena);
    uint32_t at = whole.start;
    VEC_EACH (const Slot, slot, &slots) {
        if (slot->span.start > at)
            code_printf(code, "%.*s", (int)(slot->span.start - at), template->text + at);
        if (slot->name)
            code_puts(code, spell(expansion, slot->name));
        else
            put_value(expansion, code, slot->placeholder);
        at = slot->span.end;
    }
    code_printf(code, "%.*s", (int)(whole.end - at), template->text + at);
    code->precedence = precedence_of(template->tree->file, expansion->part);
    if (!text_shape(source_slice(template->tree->file, whole)).bare_newline)
        return code;
    Code *wrapped = code_format(arena, "(");
    code_append(wrapped, code, PRECEDENCE_YIELD);
    code_puts(wrapped, ")");
    return wrapped;
}

Code *code_apply_lambda(Arena *arena, Name parameter, const Code *body, const Code *argument)
{
    Code *code = code_format(arena, "(lambda %s: ", parameter);
    code_append(code, body, PRECEDENCE_LAMBDA);
    code_puts(code, ")(");
    code_append(code, argument, PRECEDENCE_LAMBDA);
    code_puts(code, ")");
    return code;
}

/* In order of evaluation: an operand before what holds it. */
static int compare_origins(const void *left_item, const void *right_item)
{
    Span left = (*(const AstNode *const *)left_item)->span;
    Span right = (*(const AstNode *const *)right_item)->span;
    return (left.end != right.end ? left.end < right.end : left.start > right.start) ? -1 : 1;
}

/* Where no statement can precede the site, lambdas bind the operands, the first outermost. */
static Code *write_with_lambdas(Expansion *expansion, AstVec origins)
{
    Rewrite *rewrite = expansion->rewrite;
    VEC_EACH (const Evaluation, evaluation, &expansion->evaluations) {
        if (!expression_is_inert(evaluation->origin) && !holds(&origins, evaluation->origin))
            VEC_PUSH(rewrite->arena, &origins, evaluation->origin);
    }
    qsort((void *)origins.items, origins.count, sizeof *origins.items, compare_origins);
    Name *names = ARENA_ARRAY(rewrite->arena, Name, origins.count);
    for (size_t i = 0; i < origins.count; i++) {
        do
            names[i] = names_fresh_variable(rewrite, expansion->unit, expansion->at, "value");
        while (text_mentions(expansion->template->text, names[i]));
        if (origins.items[i] == expansion->at)
            expansion->at_variable = names[i];
    }
    Code *code = write_part(expansion);
    for (size_t i = origins.count; i-- > 0;) {
        const AstNode *origin = origins.items[i];
        Code *argument = origin == expansion->at
                             ? code_of(rewrite->arena, origin)
                             : edit_extract(expansion->unit->edits, origin, names[i]);
        code = code_apply_lambda(rewrite->arena, names[i], code, argument);
    }
    if (rewrite->framework->entry && rewrite->rule && rewrite->rule->call &&
        expansion->template->where == rewrite->rule->call->where)
        call_hazard_report(rewrite, HAZARD_NEEDS_LAMBDA, expansion->unit, expansion->at->span,
                           rewrite->rule->where);
    return code;
}

/* The value that the template wraps is hoisted, and the template then rebinds its variable. The
 * hoister takes all edits of an expression with it, so the site itself stays as it is. */
static Code *write_after_hoisted(Expansion *expansion)
{
    Arena *arena = expansion->rewrite->arena;
    Hoister *hoister = unit_hoister(expansion->rewrite, expansion->unit);
    expansion->at_variable = hoist_expression(hoister, expansion->at, NULL);
    Code *statement = code_format(arena, "%s = ", expansion->at_variable);
    code_append(statement, write_part(expansion), PRECEDENCE_YIELD);
    hoist_follow(hoister, expansion->at, statement);
    return code_of(arena, expansion->at);
}

Code *template_expand_part(Rewrite *rewrite, Unit *unit, const AstNode *at,
                           const Template *template, const AstNode *part,
                           const TemplateValue *values)
{
    Expansion expansion = {rewrite, unit, at, template, part, values, {0}, NULL};
    list_evaluations(&expansion);
    AstVec origins = {0};
    bool can_hoist = true;
    VEC_EACH (const Evaluation, evaluation, &expansion.evaluations) {
        if (holds(&origins, evaluation->origin) || !needs_variable(&expansion, evaluation))
            continue;
        VEC_PUSH(rewrite->arena, &origins, evaluation->origin);
        can_hoist &= hoist_is_possible(rewrite, unit, evaluation->origin);
    }
    /* A lambda in `t = <template>` would see the new `t`. */
    VEC_EACH (const Evaluation, evaluation, &expansion.evaluations)
        can_hoist &= !(evaluation->origin == at && evaluation->placeholder->is_enclosed &&
                       holds(&origins, at));
    if (!can_hoist)
        return write_with_lambdas(&expansion, origins);
    VEC_EACH (const AstNode *const, origin, &origins)
        hoist_expression(unit_hoister(rewrite, unit), *origin, NULL);
    return holds(&origins, at) ? write_after_hoisted(&expansion) : write_part(&expansion);
}

Code *template_expand(Rewrite *rewrite, Unit *unit, const AstNode *at, const Template *template,
                      const TemplateValue *values)
{
    return template_expand_part(rewrite, unit, at, template, template->tree->root, values);
}
