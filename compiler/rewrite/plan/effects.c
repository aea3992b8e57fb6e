#include "compiler/rewrite/plan/effects.h"
#include "compiler/rewrite/analysis/aliases/call_aliases.h"
#include "compiler/rewrite/analysis/aliases/fate.h"
#include "compiler/rewrite/analysis/aliases/in_place.h"
#include "compiler/rewrite/analysis/reads.h"

enum {
    MAX_SHARERS = 64, /* keeps the work at one site bounded */
};

static uint32_t line_as_sent(const NodeSite *site, const AstNode *node)
{
    Span span = rewrite_span_as_sent(site->pass->rewrite, site->unit->file, node->span);
    return source_line_at(site->unit->sent, span.start);
}

static bool is_in_block_around(const AstNode *statement, const AstNode *read)
{
    for (const AstNode *node = read; node; node = node->parent) {
        if (ast_is_statement(node) && ast_block_of(node) == ast_block_of(statement))
            return true;
    }
    return false;
}

/* Whether the variable is assigned on every path from the node to the read. */
static bool is_assigned_between(const Variable *variable, const GraphNode *node,
                                const AstNode *read)
{
    const AstNode *reader = ast_statement_of(read);
    for (size_t i = variable_first_definition(variable, node->statement->span.start);
         i < variable->definitions.count; i++) {
        const AstNode *definition = variable->definitions.items[i];
        const AstNode *statement = ast_statement_of(definition);
        if (definition->span.start >= read->span.start)
            break;
        if (definition->parent->kind == AST_NAMED_EXPR ||
            (statement != reader && statement->kind != AST_AUG_ASSIGN &&
             is_in_block_around(statement, read)))
            return true;
    }
    return false;
}

/* A read of the overwritten value by a variable that got it before the node ran. */
static const AstNode *later_reader(const NodeSite *site, const GraphNode *node)
{
    const Scopes *scopes = site->unit->parsed->scopes;
    const AstNode *target = node_variable(node);
    VEC_EACH (const AstNode *const, read, &node->reads) {
        const Variable *variable = scopes_variable(scopes, *read);
        if (!variable || (target && scopes_variable(scopes, target) == variable))
            continue;
        /* Any other variable may have been given the result itself, even in a branch. */
        bool is_operand = ast_equal(*read, node->inputs.items[0].expression);
        Span since = {node->statement->span.start, ast_statement_of(*read)->span.start};
        if (is_operand ? !is_assigned_between(variable, node, *read)
                       : !variable_is_bound_in(scopes, variable, since, node->statement))
            return *read;
    }
    return NULL;
}

/* `inplace=self.inplace`, which the graph does not count as a change. */
static bool may_mutate(const NodeSite *site, const GraphNode *node)
{
    const char *flag = site->unit->framework->inplace_param;
    const GraphInput *input = flag && node->symbol ? node_input_named(node, flag) : NULL;
    return input && input->expression->kind != AST_CONSTANT;
}

/* Whether the result may share memory with the first input. */
static bool gives_view(const RulePass *pass, const GraphNode *node)
{
    return node->type && node->inputs.count > 0 &&
           api_may_share_input(pass->rewrite->framework, dotted_last(node->type));
}

static void add_sharer(Arena *arena, NodeVec *sharers, GraphNode *node)
{
    VEC_EACH (GraphNode *const, known, sharers) {
        if (*known == node)
            return;
    }
    if (node && sharers->count < MAX_SHARERS)
        VEC_PUSH(arena, sharers, node);
}

/* The nodes before `limit` whose results share memory with the input. */
static NodeVec sharers_of(const RulePass *pass, const GraphInput *input, uint32_t limit)
{
    Arena *arena = pass->arena;
    NodeVec sharers = {0};
    VEC_EACH (GraphNode *const, provider, &input->providers)
        add_sharer(arena, &sharers, *provider);
    for (size_t i = 0; i < sharers.count && sharers.count < MAX_SHARERS; i++) {
        const GraphNode *sharer = sharers.items[i];
        if (gives_view(pass, sharer))
            add_sharer(arena, &sharers, sharer->inputs.items[0].source);
        VEC_EACH (GraphNode *const, user, &sharer->users) {
            if ((*user)->index >= limit)
                break;
            if (gives_view(pass, *user) && (*user)->inputs.items[0].source == sharer)
                add_sharer(arena, &sharers, *user);
        }
    }
    return sharers;
}

/* A place that would notice if the node overwrote its first input, in words; or NULL. */
static const char *observer_of(const NodeSite *site, const GraphNode *node)
{
    Rewrite *rewrite = site->pass->rewrite;
    if (!site->unit->framework->entry)
        return NULL;
    RulePass *layers = site->pass;
    Origin operand = {resolve_module_of(layers->resolution, site->unit->file),
                      node->inputs.items[0].expression};
    /* `items += [x]` changes a list, and none of the tensors that the list may hold. */
    bool extends =
        node->ast->kind == AST_AUG_ASSIGN && node->ast->aug_assign.value->kind == AST_LIST;
    Origin found =
        operand_observer(layers->analysis, operand, extends ? ALIAS_SURE : ALIAS_POSSIBLE);
    if (!found.node)
        return NULL;
    if (found.node == operand.node)
        return "other code";
    const Unit *unit = pass_unit(layers, found.module);
    Span span = rewrite_span_as_sent(rewrite, unit->file, found.node->span);
    unsigned line = source_line_at(unit->sent, span.start);
    return unit == site->unit ? string_format(rewrite->arena, "line %u", line)
                              : string_format(rewrite->arena, "%s:%u", unit->sent->path, line);
}

/* The node that changes an input of `reader` in place before `place` runs, or NULL. */
static const GraphNode *overwriter_of(const NodeSite *site, const GraphNode *reader,
                                      const GraphInput *input, const GraphNode *place)
{
    /* A loop that holds only the place brings its whole body round. */
    uint32_t end = place->ast->span.start;
    for (const GraphNode *outer = place->parent; outer; outer = outer->parent) {
        if ((outer->ast->kind == AST_FOR || outer->ast->kind == AST_WHILE) &&
            !span_contains(outer->ast->span, reader->ast->span))
            end = outer->ast->span.end;
    }
    NodeVec sharers = sharers_of(site->pass, input, place->index);
    VEC_EACH (GraphNode *const, sharer, &sharers) {
        VEC_EACH (GraphNode *const, item, &(*sharer)->users) {
            const GraphNode *user = *item;
            if (user->index >= place->index && user->ast->span.start >= end)
                break;
            if (!user->mutates || user->index <= reader->index ||
                (user == place && end == place->ast->span.start))
                continue;
            VEC_EACH (GraphNode *const, provider, &user->inputs.items[0].providers) {
                if (*provider == *sharer)
                    return user;
            }
        }
    }
    return NULL;
}

bool effects_allow_detaching(const NodeSite *site, const GraphNode *node)
{
    if (!(node->mutates || may_mutate(site, node)) || node->inputs.count == 0 || site->is_delegated)
        return true;
    const AstNode *operand = node->inputs.items[0].expression;
    const AstNode *reader = node->mutates ? later_reader(site, node) : NULL;
    const char *observer = reader ? NULL : observer_of(site, node);
    const char *reason = NULL;
    if (node->ast->parent->kind == AST_EXPR)
        reason = "its result is not used";
    else if (reader)
        reason = string_format(site->pass->arena, "line %u reads that", line_as_sent(site, reader));
    else if (observer)
        reason = string_format(site->pass->arena, "%s can see that input", observer);
    else if ((through_temporaries(site->unit->parsed->scopes, operand)->kind == AST_ATTRIBUTE ||
              operand->kind == AST_SUBSCRIPT) &&
             node->ast->kind != AST_AUG_ASSIGN)
        reason = "other code can see that input";
    if (reason)
        call_hazard_report(site->pass->rewrite, HAZARD_CALL_LOSES_IN_PLACE, site->unit,
                           node->ast->span, site->pass->rule->where, node->name, reason);
    return !reason;
}

static bool is_passed_on(const NodeSite *site, const GraphNode *node, size_t index,
                         const Template *template)
{
    const GraphInput *input = &node->inputs.items[index];
    if (node == site_first(site) ? !template && index == 0 : input->source != NULL)
        return true;
    for (size_t i = 0; template && i < template->placeholders.count; i++) {
        const Placeholder *placeholder = &template->placeholders.items[i];
        if (placeholder->kind == PLACEHOLDER_INPUT
                ? placeholder->input == index
                : placeholder->kind == PLACEHOLDER_LAYER &&
                      (!placeholder->member || string_equal(placeholder->member, input->parameter)))
            return true;
    }
    return false;
}

bool effects_allow_dropping(const NodeSite *site, const GraphNode *node, const Template *template)
{
    if (node->ast->kind != AST_CALL ||
        (template && node == site_first(site) && template_count(template, PLACEHOLDER_ARGS) > 0))
        return true;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const GraphInput *input = &node->inputs.items[i];
        if (is_passed_on(site, node, i, template))
            continue;
        if (node->symbol && string_equal(input->parameter, "out") &&
            input->expression->kind != AST_CONSTANT) {
            call_hazard_report(site->pass->rewrite, HAZARD_CALL_LOSES_IN_PLACE, site->unit,
                               node->ast->span, site->pass->rule->where, node->name,
                               "the rule would drop that `out`");
            return false;
        }
        if (expression_consumes(input->expression))
            return site_decline(
                site, node,
                "an argument that would be dropped has an effect, as `:=` and `pop()` do");
    }
    return true;
}

static const Fate *fate_of_node(const NodeSite *site, const GraphNode *node)
{
    RulePass *pass = site->pass;
    return fate_of(pass->analysis,
                   (Origin){resolve_module_of(pass->resolution, site->unit->file), node->ast});
}

static bool is_of_site(const NodeSite *site, const AstNode *operation)
{
    const NodeVec *lists[] = {&site->inner, &site->links};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        VEC_EACH (GraphNode *const, node, lists[i]) {
            if ((*node)->ast == operation)
                return true;
        }
    }
    return false;
}

/* Whether no other code, in this function or a helper, writes to a node's result between `from` and
 * the place. False after a warning. */
static bool result_lasts(const NodeSite *site, const GraphNode *node, const GraphNode *from,
                         const GraphNode *place)
{
    VEC_EACH (const Overwriter, writer, &fate_of_node(site, node)->overwriters) {
        Span span = writer->step->span;
        if (span.end > from->ast->span.end && span.end < place->ast->span.end &&
            !is_of_site(site, writer->step))
            return site_decline(
                site, place,
                string_format(
                    site->pass->arena,
                    "line %u changes the result of `%s` in place, which the replacement would miss",
                    line_as_sent(site, writer->step), node->name));
    }
    return true;
}

bool effects_allow_skipping(const NodeSite *site)
{
    VEC_EACH (GraphNode *const, node, &site->inner) {
        if (!result_lasts(site, *node, *node, site_last(site)))
            return false;
    }
    return true;
}

static bool node_keeps_operand(const NodeSite *site, const GraphNode *node, const AstNode *operand,
                               const GraphNode *place)
{
    VEC_EACH (const GraphInput, input, &node->inputs) {
        const GraphNode *writer = input->expression == operand && node != place
                                      ? overwriter_of(site, node, input, place)
                                      : NULL;
        if (writer)
            return site_decline(
                site, place,
                string_format(site->pass->arena,
                              "`%s` on line %u changes an operand of `%s` in place before the "
                              "replacement would read it",
                              writer->name, line_as_sent(site, writer->ast), node->name));
        if (input->expression == operand && node != place && input->source &&
            !result_lasts(site, input->source, node, place))
            return false;
    }
    return true;
}

bool effects_allow_reading_late(const NodeSite *site, const AstNode *operand,
                                const GraphNode *place)
{
    VEC_EACH (GraphNode *const, node, &site->inner) {
        if (!node_keeps_operand(site, *node, operand, place))
            return false;
    }
    VEC_EACH (GraphNode *const, node, &site->links) {
        if (!node_keeps_operand(site, *node, operand, place))
            return false;
    }
    return true;
}

bool template_overwrites(const Rewrite *rewrite, const Template *template)
{
    const AstNode *root = template->tree->root;
    if (root->kind != AST_CALL)
        return false;
    const char *flag = rewrite->framework->inplace_param;
    const AstNode *value = flag ? ast_keyword_value(root, flag) : NULL;
    if (value)
        return !ast_is_constant(value, CONSTANT_BOOL) || value->constant.integer;
    const Placeholder *callee = template_placeholder_at(template, root->call.func);
    const char *name = graph_last_name(root->call.func);
    return name && !callee && str_ends_with(str_from(name), "_");
}

bool template_mutates(const Rewrite *rewrite, const Template *template)
{
    const AstNode *root = template->tree->root;
    const char *flag = rewrite->framework->inplace_param;
    bool can_repeat = root->kind == AST_CALL && !(flag && ast_keyword_value(root, flag));
    const Placeholder *callee =
        can_repeat ? template_placeholder_at(template, root->call.func) : NULL;
    return (callee && callee->kind == PLACEHOLDER_CALLEE &&
            template_count(template, PLACEHOLDER_ARGS) > 0) ||
           template_overwrites(rewrite, template);
}

static bool warn_of_mutator(const NodeSite *site, const GraphNode *node, const GraphNode *after)
{
    if (site->is_delegated || !site->pass->rewrite->framework->entry)
        return false;
    VEC_EACH (const Overwriter, writer, &fate_of_node(site, node)->overwriters) {
        if (writer->step->span.end <= after->ast->span.end && after->kind != NODE_INPUT &&
            !(writer->step != after->ast && span_contains(writer->step->span, after->ast->span)))
            continue;
        call_hazard_report(site->pass->rewrite, HAZARD_CALL_RESULT_MUTATED, site->unit,
                           after->ast->span, site->pass->rule->where, graph_stem_of(writer->step),
                           line_as_sent(site, writer->step));
        return true;
    }
    return false;
}

bool effects_allow_new_result(const NodeSite *site)
{
    const GraphNode *node = site_last(site);
    const Fate *fate = fate_of_node(site, node);
    if (fate->overwriters.count == 0 || !site->pass->rewrite->framework->entry ||
        !rule_may_need_result(site->pass->rule))
        return true;
    return site_decline(site, node,
                        string_format(site->pass->arena,
                                      "line %u changes the result in place, and the backward pass "
                                      "of the replacement may need it",
                                      line_as_sent(site, fate->overwriters.items[0].step)));
}

void effects_warn_if_mutated(const NodeSite *site, const GraphNode *node)
{
    if (rule_may_need_result(site->pass->rule))
        warn_of_mutator(site, node, node);
}

void effects_warn_of_alias(const NodeSite *site)
{
    const GraphNode *first = site_first(site);
    const GraphNode *last = site_last(site);
    const GraphNode *source = first->inputs.items[0].source;
    bool is_shared = !source || source->users.count > 1 || source->kind == NODE_INPUT;
    bool was_view = first->symbol && (first->symbol->traits & API_SHARES_INPUT) == API_GIVES_VIEW;
    if (is_shared && !warn_of_mutator(site, last, last) && source && !was_view)
        warn_of_mutator(site, source, last);
}

void effects_warn_if_overwriting(const NodeSite *site, const GraphNode *node)
{
    if (node->mutates || may_mutate(site, node) || node->inputs.count == 0 || site->is_delegated)
        return;
    const char *observer = observer_of(site, node);
    if (observer)
        call_hazard_report(site->pass->rewrite, HAZARD_CALL_INPUT_MUTATED, site->unit,
                           node->ast->span, site->pass->rule->where, observer);
}
