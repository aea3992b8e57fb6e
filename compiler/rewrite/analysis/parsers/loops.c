/* Loops, and the statements that jump. A loop is not unrolled: its nodes appear once, with edges
 * from the end of the body back to the start. */
#include "compiler/rewrite/analysis/parsers/parser.h"

/* Returns the loop around this one. */
static Loop enter_loop(Builder *builder, GraphNode *node)
{
    Dataflow *data = &builder->data;
    Loop outer = builder->loop;
    builder->loop.head = junction_open(data, node);
    for (const AstNode *ast = node->ast; ast; ast = ast_next(ast, node->ast)) {
        Slot *slot = builder_slot(builder, ast);
        if (slot)
            junction_anticipate(data, builder->loop.head, slot);
    }
    builder->loop.exit = junction_open(data, node);
    builder->parent = node;
    return outer;
}

/* `exhausted` is where the loop ends by itself. */
static Flow *leave_loop(Builder *builder, GraphNode *node, Loop outer, Fork exhausted,
                        AstList orelse)
{
    Dataflow *data = &builder->data;
    Loop loop = builder->loop;
    junction_arrive(data, loop.head);
    builder->loop = outer;
    builder->parent = node->parent;
    flow_rewind(data, exhausted);
    parse_clause(builder, node->ast, "else", orelse);
    junction_arrive(data, loop.exit);
    junction_leave(data, loop.exit);
    return data->nothing;
}

Flow *parse_for(Builder *builder, const AstNode *ast)
{
    Operand iterable = parse_operand(builder, ast->for_loop.iter);
    GraphNode *node = builder_add(builder, NODE_CONTROL_FLOW, ast, NULL);
    builder_add_input(builder, node, iterable);
    Loop outer = enter_loop(builder, node);
    Fork exhausted = flow_fork(&builder->data);
    Flow *item = flow_part_of(&builder->data, builder_result(builder, node));
    parse_target(builder, ast->for_loop.target, (Operand){.value = item});
    parse_block(builder, ast->for_loop.body);
    return leave_loop(builder, node, outer, exhausted, ast->for_loop.orelse);
}

Flow *parse_while(Builder *builder, const AstNode *ast)
{
    const AstNode *test = ast->branch.test;
    GraphNode *node = builder_add(builder, NODE_CONTROL_FLOW, ast, NULL);
    Loop outer = enter_loop(builder, node);
    builder_add_input(builder, node, parse_operand(builder, test));
    Fork exhausted = flow_fork(&builder->data);
    exhausted.is_dead |= ast_is_constant(test, CONSTANT_BOOL) && test->constant.integer;
    parse_block(builder, ast->branch.body);
    return leave_loop(builder, node, outer, exhausted, ast->branch.orelse);
}

/* `target` is NULL if control leaves the function, or for a stray `break`, which parses. */
static Flow *jump(Builder *builder, Junction *target)
{
    if (target)
        junction_arrive(&builder->data, target);
    builder->data.is_dead = true;
    return builder->data.nothing;
}

Flow *parse_break(Builder *builder, const AstNode *ast)
{
    (void)ast;
    return jump(builder, builder->loop.exit);
}

Flow *parse_continue(Builder *builder, const AstNode *ast)
{
    (void)ast;
    return jump(builder, builder->loop.head);
}

Flow *parse_return(Builder *builder, const AstNode *ast)
{
    Operand value = parse_operand(builder, ast->wrapper.value);
    GraphNode *node = builder_add(builder, NODE_OUTPUT, ast, NULL);
    if (value.expression)
        builder_add_input(builder, node, value);
    return jump(builder, NULL);
}

Flow *parse_raise(Builder *builder, const AstNode *ast)
{
    parse_opaque(builder, ast);
    return jump(builder, NULL);
}
