#include "compiler/rewrite/emit/calls/done.h"
#include "compiler/rewrite/emit/calls/new_layer.h"
#include "compiler/rewrite/emit/calls/results.h"
#include "compiler/rewrite/emit/calls/values.h"
#include "compiler/rewrite/match/node_names.h"
#include "compiler/rewrite/match/nodes.h"

enum {
    MOST_CANDIDATES = 48,
    MOST_STACKED_INSERTS = 16,
};

/* The expressions that hold `start`, or hold a temporary that it went into, nearest first. */
static void add_candidates(const NodeSite *site, const AstNode *start, AstVec *candidates)
{
    size_t next = candidates->count;
    VEC_PUSH(site->pass->arena, candidates, start);
    for (; next < candidates->count && candidates->count < MOST_CANDIDATES; next++) {
        const AstNode *parent = candidates->items[next]->parent;
        if (!ast_is_statement(parent)) {
            VEC_PUSH(site->pass->arena, candidates, parent);
            continue;
        }
        const Variable *variable =
            parent->kind == AST_ASSIGN
                ? scopes_variable(site->unit->parsed->scopes, parent->first_child)
                : NULL;
        if (variable && variable->definitions.count == 1 && variable->uses.count > 0)
            VEC_PUSH(site->pass->arena, candidates, variable->uses.items[0]);
    }
}

static bool is_spelled(const NodeSite *site, const AstNode *found, const Code *code)
{
    const SourceFile *file = site->unit->file;
    return code && str_equal(edits_preview(edits_create(site->pass->arena, file), code),
                             source_slice(file, found->span));
}

/* Whether `found` is what `$layer`, a label, or an argument of either would be written as. */
static bool is_part_of_match(const NodeSite *site, const Placeholder *placeholder,
                             const AstNode *found)
{
    RulePass *pass = site->pass;
    const Capture *capture = site_capture(site, placeholder->label);
    const GraphNode *node = capture->node;
    const AstNode *value = through_temporaries(site->unit->parsed->scopes, found);
    if (!placeholder->member && !(node && node_calls_layer(node))) {
        VEC_EACH (const Capture, other, &site->captures) {
            if (other->value == found && other != capture)
                return false;
        }
        return true;
    }
    if (!node || node->ast->kind != AST_CALL)
        return false;
    const AstNode *callee = node->ast->call.func;
    if (!placeholder->member)
        return ast_equal(found, callee) || ast_equal(value, callee);
    if (node_calls_layer(node))
        return is_spelled(
            site, value,
            layer_argument_code(site, node, code_of(pass->arena, callee), placeholder->member));
    const GraphInput *input = node_input_named(node, placeholder->member);
    const char *fallback = node_parameter_default(pass, site->unit, node, placeholder->member);
    return input ? ast_equal(found, input->expression)
                 : fallback && is_spelled(site, value, code_literal(pass->arena, fallback));
}

static bool stands_for_itself(const NodeSite *site, const Rule *rule,
                              const Placeholder *placeholder, const AstNode *found)
{
    if (placeholder->kind == PLACEHOLDER_NEW)
        return new_layer_is(site, rule, found);
    if (placeholder->kind == PLACEHOLDER_LAYER)
        return rule != site->pass->rule || is_part_of_match(site, placeholder, found);
    if (placeholder->kind != PLACEHOLDER_NODE)
        return true;
    const GraphNode *node =
        map_get(node_names_of(site->pass, site->graph), str_from(placeholder->member));
    if (!node)
        return false;
    /* After an operation in place the variable is that one's result, and still the same tensor. */
    const AstNode *holder = node->kind == NODE_INPUT ? node->ast : node_variable(node);
    const Variable *variable = holder ? scopes_variable(site->unit->parsed->scopes, holder) : NULL;
    return result_is(site, found, node) ||
           (variable && variable->definitions.count == 1 &&
            scopes_variable(site->unit->parsed->scopes, found) == variable);
}

static bool find_form(const NodeSite *site, const Rule *rule, const Template *template,
                      const AstNode *expression, TemplateForm *form)
{
    if (!template || !ast_is_expression(expression) ||
        !template_find_form(site->pass->rewrite, site->unit, template, expression, form))
        return false;
    for (size_t i = 0; i < template->placeholders.count; i++) {
        if (form->found[i] &&
            !stands_for_itself(site, rule, &template->placeholders.items[i], form->found[i]))
            return false;
    }
    return true;
}

static bool holds(const AstNode *const *nodes, size_t count, const AstNode *node)
{
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] == node)
            return true;
    }
    return false;
}

static bool accept(const NodeSite *site, const TemplateForm *form, AstVec *parts)
{
    VEC_EACH (const AstNode *const, part, &form->parts)
        VEC_PUSH(site->pass->arena, parts, *part);
    return true;
}

/* `a - b` has the shape of `$1 - $0`, but is not what that would make of it. */
static bool keeps_inputs(const Template *template, const TemplateForm *form, const GraphNode *node)
{
    for (size_t i = 0; i < template->placeholders.count; i++) {
        const Placeholder *placeholder = &template->placeholders.items[i];
        for (size_t k = 0; placeholder->kind == PLACEHOLDER_INPUT && k < node->inputs.count; k++) {
            if (node->inputs.items[k].expression == form->found[i] && k != placeholder->input)
                return false;
        }
        if (placeholder->kind == PLACEHOLDER_CALLEE &&
            (node->ast->kind != AST_CALL || node->ast->call.func != form->found[i]))
            return false;
    }
    return true;
}

bool replacement_is_done(const NodeSite *site, AstVec *parts)
{
    const GraphNode *node = site_first(site);
    const Rule *rule = site->pass->rule;
    const Template *template = call_template_of(site, rule);
    AstVec candidates = {0};
    if (node_is_expression(node))
        add_candidates(site, node->ast, &candidates);
    VEC_EACH (const AstNode *const, candidate, &candidates) {
        TemplateForm form;
        if (!find_form(site, rule, template, *candidate, &form) ||
            !keeps_inputs(template, &form, node))
            continue;
        bool has_links = true;
        VEC_EACH (GraphNode *const, link, &site->links)
            has_links &= holds(form.parts.items, form.parts.count, (*link)->ast);
        if (has_links)
            return accept(site, &form, parts);
    }
    return false;
}

/* Whether all of a node's result, and nothing else, flows through the form. */
static bool wraps(const NodeSite *site, const Template *template, const TemplateForm *form,
                  const GraphNode *node)
{
    size_t count = template->placeholders.count;
    for (size_t i = 0; i < count; i++) {
        if (template->placeholders.items[i].kind == PLACEHOLDER_INPUT &&
            !result_is(site, form->found[i], node))
            return false;
    }
    VEC_EACH (const AstNode *const, read, &node->reads) {
        if (!holds(form->found, count, *read))
            return holds(form->found, count, node->ast);
    }
    return template_count(template, PLACEHOLDER_INPUT) > 0;
}

/* The expression in which a rule's insert takes the node's result, or NULL. */
static const AstNode *insert_around(const NodeSite *site, const Rule *rule, const GraphNode *node,
                                    TemplateForm *form)
{
    const Template *template = call_template_of(site, rule);
    AstVec candidates = {0};
    if (node_is_expression(node))
        add_candidates(site, node->ast, &candidates);
    if (node->reads.count > 0)
        add_candidates(site, node->reads.items[0], &candidates);
    VEC_EACH (const AstNode *const, candidate, &candidates) {
        if (find_form(site, rule, template, *candidate, form) && wraps(site, template, form, node))
            return *candidate;
    }
    return NULL;
}

static const Rule *end_of_rules(const NodeSite *site)
{
    return site->pass->rewrite->rules + site->pass->rewrite->rule_count;
}

static const AstNode *read_of_temporary(const NodeSite *site, const AstNode *statement)
{
    const Variable *variable =
        statement->kind == AST_ASSIGN
            ? scopes_variable(site->unit->parsed->scopes, statement->first_child)
            : NULL;
    return variable && variable->definitions.count == 1 && variable->uses.count == 1
               ? variable->uses.items[0]
               : NULL;
}

static const AstNode *first_use(const NodeSite *site, const AstNode *parameter)
{
    const AstVec *uses = &scopes_variable(site->unit->parsed->scopes, parameter)->uses;
    return uses->count > 0 ? uses->items[0] : NULL;
}

/* The last of `t = d[k]; t += u; d[k] = t`, as hoisting writes it. */
static bool stores_back(const NodeSite *site, const AstNode *target, const AstNode *statement)
{
    const Variable *variable = scopes_variable(site->unit->parsed->scopes, target);
    if (!variable || !statement || statement->kind != AST_ASSIGN ||
        !ast_equal(statement->assign.value, target))
        return false;
    const AstNode *read = variable->definitions.items[0]->parent;
    return read->kind == AST_ASSIGN && ast_equal(read->assign.value, statement->first_child);
}

/* `x = conv(x)`, and then `x = f(x)`, perhaps by way of temporaries. Dataflow alone would miss it
 * where the target is an item, or `f` may give back `x` itself. */
static bool rebinds_target(const NodeSite *site, const GraphNode *node, AstVec *parts)
{
    const AstNode *target =
        node->ast->kind == AST_AUG_ASSIGN ? node->ast->first_child : node_variable(node);
    if (node->mutates && node->ast->parent->kind == AST_EXPR)
        target = node->inputs.items[0].expression;
    const AstNode *next = target ? node->statement->next_sibling : NULL;
    if (node->kind == NODE_INPUT && (target = first_use(site, node->ast)))
        next = ast_statement_of(target)->parent == site->graph->function ? ast_statement_of(target)
                                                                         : NULL;
    if (node->ast->kind == AST_AUG_ASSIGN && stores_back(site, target, next)) {
        target = next->first_child;
        next = next->next_sibling;
    }
    const Template *template = call_template_of(site, site->pass->rule);
    uint32_t last_read = 0;
    const AstNode *read;
    for (uint32_t i = 0;
         next && i < template->tree->node_count && (read = read_of_temporary(site, next)); i++) {
        last_read = read->span.end > last_read ? read->span.end : last_read;
        next = next->next_sibling;
    }
    TemplateForm form;
    if (!next || last_read > next->span.end || next->kind != AST_ASSIGN ||
        !ast_equal(next->first_child, target) ||
        !find_form(site, site->pass->rule, template, next->assign.value, &form))
        return false;
    for (size_t i = 0; i < template->placeholders.count; i++) {
        if (template->placeholders.items[i].kind != PLACEHOLDER_INPUT)
            continue;
        if (!ast_equal(form.found[i], target))
            return false;
        VEC_PUSH(site->pass->arena, &form.parts, form.found[i]);
    }
    return accept(site, &form, parts);
}

/* A later rule's insert lands between the node and this rule's, and is looked past. */
bool insert_after_is_done(const NodeSite *site, AstVec *parts)
{
    const Rule *rule = site->pass->rule;
    const GraphNode *node = site_last(site);
    if (rebinds_target(site, node, parts))
        return true;
    TemplateForm form;
    for (int depth = 0; node && depth < MOST_STACKED_INSERTS; depth++) {
        if (insert_around(site, rule, node, &form))
            return accept(site, &form, parts);
        const AstNode *inserted = NULL;
        for (const Rule *later = rule + 1; later < end_of_rules(site) && !inserted; later++) {
            if (later->action == ACTION_INSERT_AFTER)
                inserted = insert_around(site, later, node, &form);
        }
        node = inserted ? graph_node_at(site->graph, inserted) : NULL;
    }
    return false;
}

/* What flows into a rule's insert, if `expression` is one; else NULL. */
static const AstNode *inserted_on(const NodeSite *site, const Rule *rule, const AstNode *expression,
                                  TemplateForm *form)
{
    const Template *template = call_template_of(site, rule);
    if (!find_form(site, rule, template, expression, form))
        return NULL;
    for (size_t i = 0; i < template->placeholders.count; i++) {
        if (template->placeholders.items[i].kind == PLACEHOLDER_INPUT)
            return form->found[i];
    }
    return expression;
}

/* The input, or what a statement before the node's has rebound its variable to. That is how an
 * insert is written on the target of `+=`, or on a value that the template needs twice. */
static const AstNode *written_value(const NodeSite *site, const GraphInput *input)
{
    const AstNode *expression = input->expression;
    if (expression->parent->kind == AST_AUG_ASSIGN && expression->context != CONTEXT_LOAD) {
        const AstList *block = ast_block_of(expression->parent);
        size_t at = ast_index_in(*block, expression->parent);
        const AstNode *previous = at > 0 ? block->items[at - 1] : NULL;
        if (previous && previous->kind == AST_ASSIGN &&
            ast_equal(previous->first_child, expression))
            return previous->assign.value;
        return input->source ? input->source->ast : expression;
    }
    if (expression->kind != AST_NAME)
        return expression;
    const AstVec *definitions =
        &scopes_variable(site->unit->parsed->scopes, expression)->definitions;
    const AstNode *second = definitions->count == 2 ? definitions->items[1]->parent : NULL;
    bool is_rebound =
        second && second->kind == AST_ASSIGN &&
        definitions->items[0]->parent->parent == second->parent &&
        second->span.end <= expression->span.start &&
        template_count(call_template_of(site, site->pass->rule), PLACEHOLDER_INPUT) > 1;
    return is_rebound ? second->assign.value : expression;
}

bool insert_before_is_done(const NodeSite *site, const GraphInput *input, AstVec *parts)
{
    const Rule *rule = site->pass->rule;
    const AstNode *expression = written_value(site, input);
    TemplateForm form;
    for (int depth = 0; expression && depth < MOST_STACKED_INSERTS; depth++) {
        if (inserted_on(site, rule, expression, &form))
            return accept(site, &form, parts);
        const AstNode *inner = NULL;
        for (const Rule *later = rule + 1; later < end_of_rules(site) && !inner; later++) {
            if (later->action == ACTION_INSERT_BEFORE)
                inner = inserted_on(site, later, expression, &form);
        }
        expression = inner;
    }
    return false;
}

bool site_is_own_insert(const NodeSite *site)
{
    const Rule *rule = site->pass->rule;
    TemplateForm form;
    return rule_inserts(rule) && rule->match.kinds.count && !rule->match.types.count &&
           site_first(site)->ast->kind == AST_CALL &&
           find_form(site, rule, call_template_of(site, rule), site_first(site)->ast, &form);
}
