#include "compiler/rewrite/match/node_site.h"
#include "compiler/rewrite/analysis/order.h"

const Graph *pass_graph(RulePass *pass, Unit *unit, const AstNode *function)
{
    const Graph *graph = map_get_pointer(&pass->graphs, function);
    if (!graph) {
        graph = graph_build(pass->rewrite, unit, function);
        map_put_pointer(pass->arena, &pass->graphs, function, (void *)graph);
    }
    return graph;
}

GraphNode *site_first(const NodeSite *site)
{
    return site->links.items[0];
}

GraphNode *site_last(const NodeSite *site)
{
    return site->links.items[site->links.count - 1];
}

const Capture *site_capture(const NodeSite *site, const char *label)
{
    VEC_EACH (const Capture, capture, &site->captures) {
        if (string_equal(capture->label, label))
            return capture;
    }
    Capture *first = ARENA_NEW(site->pass->arena, Capture);
    first->node = site_first(site);
    return first;
}

const char *pass_location(const RulePass *pass, Origin at, const Unit *from)
{
    const Unit *unit = pass_unit(pass, at.module);
    Span span = rewrite_span_as_sent(pass->rewrite, unit->file, at.node->span);
    unsigned line = source_line_at(unit->sent, span.start);
    return unit == from ? string_format(pass->arena, "line %u", line)
                        : string_format(pass->arena, "%s:%u", unit->sent->path, line);
}

bool site_decline(const NodeSite *site, const GraphNode *node, const char *reason)
{
    call_hazard_report(site->pass->rewrite, HAZARD_CALL_NOT_EDITED, site->unit, node->ast->span,
                       site->pass->rule->where, reason);
    return false;
}

bool site_refuse(const NodeSite *site, const GraphNode *node, const char *reason)
{
    rule_report(site->pass->rewrite, RULE_IMPOSSIBLE_ACTION, site->unit, node->ast->span,
                site->pass->rule->where, node->name, reason);
    return false;
}

const GraphInput *site_input(const NodeSite *site, const GraphNode *node, size_t index)
{
    if (node->ast->kind == AST_CALL && call_binds_by_position(site->pass, site->unit, node->ast)) {
        site_decline(site, node, "a `partial` passes its first arguments");
        return NULL;
    }
    for (size_t i = 0; i <= index && i < node->inputs.count; i++) {
        const AstNode *expression = node->inputs.items[i].expression;
        bool is_unpacked =
            expression->kind == AST_STARRED ||
            (expression->parent->kind == AST_KEYWORD && !expression->parent->keyword.name);
        if (is_unpacked) {
            site_decline(site, node, "its arguments are unpacked, so they cannot be counted");
            return NULL;
        }
    }
    if (index < node->inputs.count)
        return &node->inputs.items[index];
    /* One such call among a thousand that match does not make the rule wrong. */
    if (index == 0 && site->pass->rule->match.nodes.count == 0) {
        site_decline(site, node, "it has no input");
        return NULL;
    }
    rule_report(site->pass->rewrite, RULE_NO_SUCH_INPUT, site->unit, node->ast->span,
                site->pass->rule->where, node->name, index, node->inputs.count);
    return NULL;
}

bool node_calls_layer(const GraphNode *node)
{
    return node->kind == NODE_CALL_CELL || node->kind == NODE_CALL_PRIMITIVE ||
           node->kind == NODE_TREE || node->kind == NODE_CELL_CONTAINER;
}

bool node_calls_held_layer(const GraphNode *node)
{
    return node_calls_layer(node) && node->ast->call.func->kind != AST_CALL;
}

bool node_is_expression(const GraphNode *node)
{
    return ast_is_expression(node->ast) && node->ast->context == CONTEXT_LOAD;
}

const AstNode *node_variable(const GraphNode *node)
{
    const AstNode *statement = node->statement;
    const AstNode *target = NULL;
    if (node->ast->kind == AST_AUG_ASSIGN)
        target = statement->aug_assign.target;
    else if (statement->kind == AST_ANN_ASSIGN && statement->ann_assign.value == node->ast)
        target = statement->ann_assign.target;
    else if (statement->kind == AST_ASSIGN && statement->assign.value == node->ast &&
             statement->assign.targets.count == 1)
        target = statement->assign.targets.items[0];
    return target && target->kind == AST_NAME ? target : NULL;
}

Callee callee_in_any_instance(RulePass *pass, Unit *unit, const AstNode *call)
{
    const Resolution *resolution = pass->resolution;
    const AstNode *function = call->call.func;
    const AstNode *class_def = ast_ancestor(call, AST_CLASS_DEF);
    const Class *cls = class_def ? resolve_class_at(resolution, class_def) : NULL;
    Callee callee = {0};
    if (cls && cls->subclasses.count > 0 && function->kind == AST_ATTRIBUTE &&
        order_is_self(unit_scopes(pass->rewrite, unit), function->attribute.value))
        callee = callee_of_value(
            pass->rewrite,
            resolve_call(resolution, resolve_module_of(resolution, unit->file), call)->callees);
    return callee.atoms.count > 0 ? callee : callee_of_call(pass->rewrite, unit, call);
}

ConstructionVec node_instances(RulePass *pass, Unit *unit, const GraphNode *node)
{
    ConstructionVec instances = {0};
    if (node->ast->kind != AST_CALL)
        return instances;
    Value atoms = callee_in_any_instance(pass, unit, node->ast).atoms;
    VALUE_EACH (atom, atoms) {
        if (atom->kind == ATOM_INSTANCE)
            VEC_PUSH(pass->arena, &instances, atom->construction);
    }
    return instances;
}

bool call_is_partial(RulePass *pass, Unit *unit, const AstNode *call)
{
    Value atoms = callee_of_call(pass->rewrite, unit, call).atoms;
    VALUE_EACH (atom, atoms) {
        if (atom->kind == ATOM_PARTIAL)
            return true;
    }
    return false;
}

bool call_binds_by_position(RulePass *pass, Unit *unit, const AstNode *call)
{
    Value atoms = callee_of_call(pass->rewrite, unit, call).atoms;
    VALUE_EACH (atom, atoms) {
        for (const Atom *at = atom; at->kind == ATOM_PARTIAL; at = at->partial->callee) {
            if (at->partial->call.node->call.args.count > 1)
                return true;
        }
    }
    return false;
}

const GraphInput *node_input_named(const GraphNode *node, const char *parameter)
{
    VEC_EACH (const GraphInput, input, &node->inputs) {
        if (string_equal(input->parameter, parameter))
            return input;
    }
    return NULL;
}

const AstNode *body_around(const AstNode *node)
{
    for (; node->parent; node = node->parent) {
        if (ast_is_statement(node) &&
            (ast_is_function(node->parent) || node->parent->kind == AST_CLASS_DEF))
            return node->parent;
    }
    return node;
}

bool expression_is_literal(const AstNode *expression)
{
    if (expression->kind != AST_TUPLE && expression->kind != AST_LIST &&
        expression->kind != AST_UNARY_OP)
        return expression->kind == AST_CONSTANT;
    AST_EACH_CHILD (child, expression) {
        if (!expression_is_literal(child))
            return false;
    }
    return true;
}

bool expression_holds_slice(const AstNode *expression)
{
    bool holds = expression->kind == AST_SLICE;
    for (size_t i = 0; expression->kind == AST_TUPLE && i < expression->sequence.items.count; i++)
        holds |= expression->sequence.items.items[i]->kind == AST_SLICE;
    return holds;
}

bool arguments_are_repeatable(const AstNode *call)
{
    AST_EACH_CHILD (child, call) {
        bool is_wrapped = child->kind == AST_KEYWORD || child->kind == AST_STARRED;
        if (!expression_is_repeatable(is_wrapped ? child->first_child : child))
            return false;
    }
    return true;
}

Code *code_literal(Arena *arena, const char *text)
{
    Code *code = code_format(arena, "%s", text);
    if (*text == '-' || *text == '+' || *text == '~')
        code->precedence = PRECEDENCE_UNARY;
    else if (*text >= '0' && *text <= '9')
        code->precedence = PRECEDENCE_NUMBER;
    return code;
}
