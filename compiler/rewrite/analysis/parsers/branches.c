/* Statements that choose among blocks. Each clause is a ControlFlow node with its block as
 * children, and the variables that the clauses bind are merged where they meet. */
#include "compiler/rewrite/analysis/clause.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/analysis/parsers/parser.h"

static void parse_children_of(Builder *builder, GraphNode *node, AstList block)
{
    builder->parent = node;
    parse_block(builder, block);
    builder->parent = node->parent;
}

void parse_clause(Builder *builder, const AstNode *statement, const char *name, AstList block)
{
    if (block.count == 0)
        return;
    GraphNode *node = builder_add(builder, NODE_CONTROL_FLOW, statement, name);
    node->span = clause_header(builder->graph->unit->file, block.items[0]);
    parse_children_of(builder, node, block);
}

static GraphNode *add_tested(Builder *builder, const AstNode *ast, const AstNode *test)
{
    Operand operand = parse_operand(builder, test);
    GraphNode *node = builder_add(builder, NODE_CONTROL_FLOW, ast, NULL);
    builder_add_input(builder, node, operand);
    return node;
}

/* Its test runs only if the earlier ones fail, so it is among the clause's children. */
static GraphNode *add_elif(Builder *builder, const AstNode *ast)
{
    builder->statement = ast;
    GraphNode *node = builder_add(builder, NODE_CONTROL_FLOW, ast, "elif");
    builder->parent = node;
    builder_add_input(builder, node, parse_operand(builder, ast->branch.test));
    return node;
}

Flow *parse_if(Builder *builder, const AstNode *ast)
{
    Dataflow *data = &builder->data;
    GraphNode *node = add_tested(builder, ast, ast->branch.test);
    Junction *end = junction_open(data, node);
    for (;;) {
        Fork tested = flow_fork(data);
        parse_children_of(builder, node, ast->branch.body);
        junction_arrive(data, end);
        flow_rewind(data, tested);
        AstList rest = ast->branch.orelse;
        if (rest.count != 1 || !order_is_elif(builder->graph->unit->file, rest.items[0]))
            break;
        ast = rest.items[0];
        node = add_elif(builder, ast);
    }
    parse_clause(builder, ast, "else", ast->branch.orelse);
    junction_arrive(data, end);
    junction_leave(data, end);
    return data->nothing;
}

Flow *parse_if_exp(Builder *builder, const AstNode *ast)
{
    Dataflow *data = &builder->data;
    GraphNode *node = add_tested(builder, ast, ast->if_exp.test);
    Junction *end = junction_open(data, node);
    Flow *value = flow_merge(data, node);
    Fork tested = flow_fork(data);
    builder->parent = node;
    flow_add_part(data, value, parse_node(builder, ast->if_exp.body));
    junction_arrive(data, end);
    flow_rewind(data, tested);
    flow_add_part(data, value, parse_node(builder, ast->if_exp.orelse));
    junction_arrive(data, end);
    junction_leave(data, end);
    builder->parent = node->parent;
    return value;
}

static bool always_matches(const AstNode *clause)
{
    const AstNode *pattern = clause->match_case.pattern;
    return pattern->kind == AST_MATCH_AS && !pattern->pattern.pattern && !clause->match_case.guard;
}

Flow *parse_match(Builder *builder, const AstNode *ast)
{
    Dataflow *data = &builder->data;
    GraphNode *match = add_tested(builder, ast, ast->match.subject);
    Junction *end = junction_open(data, match);
    Fork tested = flow_fork(data);
    builder->parent = match;
    const AstNode *previous = ast->match.subject;
    AST_EACH (clause, ast->match.cases) {
        GraphNode *node = builder_add(builder, NODE_CONTROL_FLOW, clause, NULL);
        node->span.start = clause_case_start(builder->graph->unit->file, previous);
        previous = clause;
        builder_add_use(builder, node, builder_result(builder, match));
        parse_names_in(builder, node, clause->match_case.pattern);
        builder->parent = node;
        builder_add_use(builder, node, parse_node(builder, clause->match_case.guard));
        parse_children_of(builder, node, clause->match_case.body);
        junction_arrive(data, end);
        flow_rewind(data, tested);
        data->is_dead |= always_matches(clause);
    }
    builder->parent = match->parent;
    junction_arrive(data, end);
    junction_leave(data, end);
    return data->nothing;
}

Flow *parse_with(Builder *builder, const AstNode *ast)
{
    GraphNode *node = NULL;
    AST_EACH (item, ast->with.items) {
        const AstNode *manager = item->with_item.context_expr;
        if (node)
            builder_add_input(builder, node, parse_operand(builder, manager));
        else
            node = add_tested(builder, ast, manager);
        builder->parent = node;
        Flow *entered = flow_part_of(&builder->data, builder_result(builder, node));
        if (item->with_item.optional_vars)
            parse_target(builder, item->with_item.optional_vars, (Operand){.value = entered});
    }
    if (node)
        parse_children_of(builder, node, ast->with.body);
    return builder->data.nothing;
}

/* Until the junction is popped, an exception may take any state of the variables to it. */
static Junction *push_catcher(Dataflow *data, GraphNode *owner)
{
    Junction *catcher = junction_open(data, owner);
    junction_arrive(data, catcher);
    VEC_PUSH(data->arena, &data->catchers, catcher);
    return catcher;
}

static void parse_handler(Builder *builder, const AstNode *handler)
{
    GraphNode *node = builder_add(builder, NODE_CONTROL_FLOW, handler, NULL);
    builder->parent = node;
    builder_add_use(builder, node, parse_node(builder, handler->handler.type));
    if (handler->handler.name)
        flow_bind(&builder->data, builder_slot(builder, handler), builder_result(builder, node));
    parse_children_of(builder, node, handler->handler.body);
}

Flow *parse_try(Builder *builder, const AstNode *ast)
{
    Dataflow *data = &builder->data;
    GraphNode *node = builder_add(builder, NODE_CONTROL_FLOW, ast, NULL);
    Junction *end = junction_open(data, node);
    Junction *cleanup = push_catcher(data, node);
    Junction *raised = push_catcher(data, node);
    parse_children_of(builder, node, ast->try_block.body);
    data->catchers.count--;
    parse_clause(builder, ast, "else", ast->try_block.orelse);
    junction_arrive(data, end);

    junction_leave(data, raised);
    Fork caught = flow_fork(data);
    AST_EACH (handler, ast->try_block.handlers) {
        parse_handler(builder, handler);
        junction_arrive(data, end);
        flow_rewind(data, caught);
    }
    data->catchers.count--;
    junction_leave(data, ast->try_block.finalbody.count > 0 ? cleanup : end);
    parse_clause(builder, ast, "finally", ast->try_block.finalbody);
    data->is_dead |= !end->is_reached;
    return data->nothing;
}
