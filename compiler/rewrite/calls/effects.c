#include "compiler/rewrite/calls/effects.h"
#include "compiler/rewrite/calls/results.h"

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
    const Scopes *scopes = site->unit->scopes;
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
static bool gives_view(const GraphNode *node)
{
    static const char *const operations[] = {
        "chunk",     "contiguous", "detach",   "expand",  "expand_as", "flatten",
        "getitem",   "movedim",    "narrow",   "permute", "reshape",   "select",
        "split",     "squeeze",    "swapaxes", "t",       "transpose", "unbind",
        "unflatten", "unsqueeze",  "view",     "view_as",
    };
    for (size_t i = 0; node->type && node->inputs.count > 0 && i < COUNT_OF(operations); i++) {
        if (string_equal(dotted_last(node->type), operations[i]))
            return true;
    }
    return false;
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
static NodeVec sharers_of(Arena *arena, const GraphInput *input, uint32_t limit)
{
    NodeVec sharers = {0};
    VEC_EACH (GraphNode *const, provider, &input->providers)
        add_sharer(arena, &sharers, *provider);
    for (size_t i = 0; i < sharers.count && sharers.count < MAX_SHARERS; i++) {
        const GraphNode *sharer = sharers.items[i];
        if (gives_view(sharer))
            add_sharer(arena, &sharers, sharer->inputs.items[0].source);
        VEC_EACH (GraphNode *const, user, &sharer->users) {
            if ((*user)->index >= limit)
                break;
            if (gives_view(*user) && (*user)->inputs.items[0].source == sharer)
                add_sharer(arena, &sharers, *user);
        }
    }
    return sharers;
}

static bool reads_only_layout(const AstNode *read)
{
    static const char *const attributes[] = {"shape", "size", "dim", "ndim", "dtype", "device"};
    for (size_t i = 0; read->parent->kind == AST_ATTRIBUTE && i < COUNT_OF(attributes); i++) {
        if (string_equal(read->parent->attribute.attr, attributes[i]))
            return true;
    }
    return false;
}

/* Whether `read`, which stands after the node, can also run after it. */
static bool can_follow(const GraphNode *node, const AstNode *read)
{
    if (span_contains(node->statement->span, read->span))
        return true;
    const AstNode *own = node->statement;
    while (!span_contains(own->parent->span, read->span))
        own = own->parent;
    const AstNode *other = read;
    while (other->parent != own->parent)
        other = other->parent;
    return node->statement->kind != AST_RETURN &&
           (own->parent->kind != AST_IF || ast_block_of(own) == ast_block_of(other));
}

/* Whether the variable at `read` may still hold what it did when the node ran. If the graph counts
 * the change, it has already led the operand's own variable through the node. */
static bool holds_old_value(const NodeSite *site, const GraphNode *node, const AstNode *read)
{
    const Scopes *scopes = site->unit->scopes;
    const Variable *variable = scopes_variable(scopes, read);
    if (node->mutates && ast_equal(read, node->inputs.items[0].expression))
        return false;
    if (!variable || span_contains(node->statement->span, read->span))
        return true;
    const AstNode *target =
        node->statement->kind == AST_ASSIGN ? node->statement->first_child : NULL;
    return !target || scopes_variable(scopes, target) != variable;
}

/* A later read of the overwritten memory that the graph does not lead through the node. */
static const AstNode *indirect_reader(const NodeSite *site, const GraphNode *node)
{
    const AstNode *operand = node->inputs.items[0].expression;
    /* The providers of an attribute or a display give more than this one value. */
    if (!site->unit->framework->entry ||
        (operand->kind != AST_NAME && !node->inputs.items[0].source))
        return NULL;
    NodeVec sharers = sharers_of(site->pass->arena, &node->inputs.items[0], node->index);
    if (node->mutates && sharers.count <= node->inputs.items[0].providers.count)
        return NULL;
    VEC_EACH (GraphNode *const, sharer, &sharers) {
        for (size_t i = (*sharer)->reads.count; i-- > 0;) {
            const AstNode *read = (*sharer)->reads.items[i];
            if (read->span.start >= node->ast->span.end && !reads_only_layout(read) &&
                can_follow(node, read) && holds_old_value(site, node, read))
                return read;
        }
    }
    return NULL;
}

/* Whether the read puts the value where later code finds it: `outs.append(x)`, `outs = [x]`. */
static bool is_kept_by(const AstNode *read)
{
    const AstNode *value = read;
    while (value->parent->kind == AST_LIST || value->parent->kind == AST_TUPLE ||
           value->parent->kind == AST_DICT)
        value = value->parent;
    const AstNode *parent = value->parent;
    if (parent->kind == AST_CALL)
        return value != parent->call.func &&
               string_equal(graph_last_name(parent->call.func), "append");
    if (parent->kind != AST_ASSIGN || parent->assign.value != value)
        return false;
    AstKind target = parent->first_child->kind;
    return target == AST_ATTRIBUTE || target == AST_SUBSCRIPT ||
           (target == AST_NAME && value != read);
}

/* An earlier read that keeps the overwritten tensor in a list or an attribute. */
static const AstNode *earlier_keeper(const GraphNode *node)
{
    const GraphInput *input = &node->inputs.items[0];
    size_t visited = 0;
    for (size_t i = 0; input->expression->kind == AST_NAME && i < input->providers.count; i++) {
        VEC_EACH (const AstNode *const, read, &input->providers.items[i]->reads) {
            if (++visited > MAX_SHARERS)
                return NULL;
            if ((*read)->span.end <= node->ast->span.start && ast_equal(*read, input->expression) &&
                is_kept_by(*read))
                return *read;
        }
    }
    return NULL;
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
    NodeVec sharers = sharers_of(site->pass->arena, input, place->index);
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
    reader = reader ? reader : indirect_reader(site, node);
    const char *reason = NULL;
    if (node->ast->parent->kind == AST_EXPR)
        reason = "its result is not used";
    else if (reader)
        reason = string_format(site->pass->arena, "line %u reads that", line_as_sent(site, reader));
    else if (site->unit->framework->entry && (reader = earlier_keeper(node)))
        reason = string_format(site->pass->arena, "line %u keeps that", line_as_sent(site, reader));
    else if ((through_temporaries(site->unit->scopes, operand)->kind == AST_ATTRIBUTE ||
              operand->kind == AST_SUBSCRIPT) &&
             node->ast->kind != AST_AUG_ASSIGN)
        reason = "other code can see that input";
    if (reason)
        rule_report(site->pass->rewrite, RULE_LOSES_MUTATION, site->unit, node->ast->span,
                    site->pass->rule->where, node->name, reason);
    return !reason;
}

static bool binds_variable(const AstNode *expression)
{
    for (const AstNode *node = expression; node; node = ast_next(node, expression)) {
        if (node->kind == AST_NAMED_EXPR)
            return true;
    }
    return false;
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
            rule_report(site->pass->rewrite, RULE_LOSES_MUTATION, site->unit, node->ast->span,
                        site->pass->rule->where, node->name, "the rule would drop that `out`");
            return false;
        }
        if (binds_variable(input->expression))
            return site_decline(site, node, "an argument that would be dropped holds a `:=`");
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

/* Whether the user's first input is the node's whole result, on some path. */
static bool takes_first(const GraphNode *user, const GraphNode *node)
{
    const GraphInput *input = user->inputs.items;
    if (user->inputs.count == 0 || input->source)
        return user->inputs.count > 0 && input->source == node;
    const AstNode *variable = node_variable(node);
    for (size_t i = 0; variable && i < input->providers.count; i++) {
        if (input->providers.items[i] == node)
            return ast_equal(variable, input->expression);
    }
    return false;
}

/* The last node that overwrites the result of `node`, or a view of it; else `node` itself. */
static const GraphNode *last_mutator(CallPass *pass, const GraphNode *node)
{
    const GraphNode *last = map_get_pointer(&pass->mutators, node);
    if (last)
        return last;
    last = node;
    NodeVec views = {0};
    add_sharer(pass->arena, &views, (GraphNode *)node);
    for (size_t i = 0; i < views.count; i++) {
        VEC_EACH (GraphNode *const, item, &views.items[i]->users) {
            GraphNode *user = *item;
            bool is_on_collection = user->kind == NODE_CALL_METHOD && !user->symbol;
            if (!takes_first(user, views.items[i]))
                continue;
            if (user->mutates && !is_on_collection && user->index > last->index)
                last = user;
            if (gives_view(user))
                add_sharer(pass->arena, &views, user);
        }
    }
    map_put_pointer(pass->arena, &pass->mutators, node, (void *)last);
    return last;
}

static bool warn_of_mutator(const NodeSite *site, const GraphNode *node, const GraphNode *after)
{
    if (site->is_delegated || !site->pass->rewrite->framework->entry)
        return false;
    const GraphNode *user = last_mutator(site->pass, node);
    if (user->index > after->index)
        rule_report(site->pass->rewrite, RULE_RESULT_MUTATED, site->unit, after->ast->span,
                    site->pass->rule->where, user->name, line_as_sent(site, user->ast));
    return user->index > after->index;
}

void effects_warn_if_mutated(const NodeSite *site, const GraphNode *node)
{
    warn_of_mutator(site, node, node);
}

void effects_warn_of_alias(const NodeSite *site)
{
    const GraphNode *first = site_first(site);
    const GraphNode *last = site_last(site);
    const GraphNode *source = first->inputs.items[0].source;
    bool is_shared = !source || source->users.count > 1 || source->kind == NODE_INPUT;
    if (is_shared && !warn_of_mutator(site, last, last) && source && !gives_view(first))
        warn_of_mutator(site, source, last);
}

void effects_warn_if_overwriting(const NodeSite *site, const GraphNode *node)
{
    if (node->mutates || may_mutate(site, node) || node->inputs.count == 0 || site->is_delegated)
        return;
    const AstNode *reader = indirect_reader(site, node);
    reader = reader ? reader : earlier_keeper(node);
    if (reader)
        rule_report(site->pass->rewrite, RULE_NOW_MUTATES, site->unit, node->ast->span,
                    site->pass->rule->where, line_as_sent(site, reader));
}
