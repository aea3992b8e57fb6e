/* The function itself with its parameters, and the scopes inside it. */
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/analysis/parsers/parser.h"

void parse_entry(Builder *builder, const AstNode *function)
{
    if (!ast_is_function(function)) {
        bool is_class = function->kind == AST_CLASS_DEF;
        parse_block(builder, is_class ? function->class_def.body : function->module.body);
        return;
    }
    const AstNode *self = order_self_parameter(function);
    AST_EACH_CHILD (parameter, function->function.args) {
        if (parameter->kind != AST_ARG || parameter == self)
            continue;
        const char *name = string_format(builder->arena, "input_%s", parameter->arg.name);
        GraphNode *node = builder_add(builder, NODE_INPUT, parameter, name);
        flow_bind(&builder->data, builder_slot(builder, parameter), builder_result(builder, node));
    }
    parse_block(builder, function->function.body);
}

/* A body that runs later reads what the variables hold then. */
static void capture_names_in(Builder *builder, GraphNode *node)
{
    Map captured = {0};
    for (const AstNode *inner = node->ast; inner; inner = ast_next(inner, node->ast)) {
        Slot *slot = ast_is_expression(inner) ? builder_slot(builder, inner) : NULL;
        if (!slot)
            continue;
        Flow *value = map_get_pointer(&captured, slot);
        if (!value) {
            value = flow_close_over(&builder->data, slot);
            map_put_pointer(builder->arena, &captured, slot, value);
            builder_add_use(builder, node, value);
        }
        builder_note_read(builder, inner, value);
    }
}

Flow *parse_definition(Builder *builder, const AstNode *ast)
{
    AST_EACH (decorator, ast_decorators_of(ast))
        parse_node(builder, decorator);
    GraphNode *node = builder_add(builder, NODE_PYTHON, ast, NULL);
    capture_names_in(builder, node);
    flow_bind(&builder->data, builder_slot(builder, ast), builder_result(builder, node));
    return builder->data.nothing;
}

Flow *parse_lambda(Builder *builder, const AstNode *ast)
{
    OperandVec defaults = {0};
    AST_EACH_CHILD (child, ast->lambda.args) {
        if (child->kind != AST_ARG)
            VEC_PUSH(builder->arena, &defaults, parse_operand(builder, child));
    }
    GraphNode *node = builder_add(builder, NODE_PYTHON, ast, NULL);
    VEC_EACH (const Operand, operand, &defaults)
        builder_add_use(builder, node, operand->value);

    Fork outside = flow_fork(&builder->data);
    builder->parent = node;
    builder_add_use(builder, node, parse_node(builder, ast->lambda.body));
    builder->parent = node->parent;
    flow_rewind(&builder->data, outside);
    if (ast->parent->kind == AST_ASSIGN)
        capture_names_in(builder, node);
    return builder_result(builder, node);
}

/* Its variables come straight from the iterables, and its result from the element. */
Flow *parse_comprehension(Builder *builder, const AstNode *ast)
{
    Dataflow *data = &builder->data;
    const AstNode *first = ast->comp.generators.items[0];
    Operand iterable = parse_operand(builder, first->generator.iter);
    GraphNode *node = builder_add(builder, NODE_PYTHON, ast, NULL);
    builder_add_input(builder, node, iterable);
    Junction *end = junction_open(data, node);
    junction_arrive(data, end);

    builder->parent = node;
    AST_EACH (generator, ast->comp.generators) {
        if (generator != first) {
            iterable = parse_operand(builder, generator->generator.iter);
            builder_add_use(builder, node, iterable.value);
        }
        parse_target(builder, generator->generator.target,
                     (Operand){.value = flow_part_of(data, iterable.value)});
        AST_EACH (test, generator->generator.ifs)
            builder_add_use(builder, node, parse_node(builder, test));
    }
    builder_add_use(builder, node, parse_node(builder, ast->comp.key));
    builder_add_use(builder, node, parse_node(builder, ast->comp.value));
    builder->parent = node->parent;
    junction_arrive(data, end);
    junction_leave(data, end);
    return builder_result(builder, node);
}
