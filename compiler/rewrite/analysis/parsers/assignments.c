/* Whatever binds a variable or changes a value in place. */
#include "compiler/rewrite/analysis/parsers/parser.h"

void parse_mutation(Builder *builder, GraphNode *node, const AstNode *expression, bool returns_it)
{
    node->mutates = true;
    /* Changing `outs[0].data` changes `outs`. */
    Slot *slot = builder_slot(builder, expression);
    while (!slot && (expression->kind == AST_ATTRIBUTE || expression->kind == AST_SUBSCRIPT)) {
        expression = expression->first_child;
        slot = builder_slot(builder, expression);
        returns_it = false;
    }
    Flow *result = builder_result(builder, node);
    if (slot)
        flow_mutate(&builder->data, slot,
                    returns_it ? result : flow_part_of(&builder->data, result));
}

static void store_item(Builder *builder, const AstNode *target, Operand value)
{
    Operand container = parse_operand(builder, target->subscript.value);
    Operand key = parse_operand(builder, target->subscript.slice);
    bool deletes = target->context == CONTEXT_DEL;
    GraphNode *node = builder_add(builder, NODE_PYTHON, target, deletes ? "delitem" : "setitem");
    builder_add_input(builder, node, container);
    builder_add_input(builder, node, key);
    if (value.expression)
        builder_add_input(builder, node, value);
    else
        builder_add_use(builder, node, value.value);
    parse_mutation(builder, node, container.expression, false);
}

static void store_attribute(Builder *builder, const AstNode *target, Operand value)
{
    Operand holder = parse_operand(builder, target->attribute.value);
    bool deletes = target->context == CONTEXT_DEL;
    GraphNode *node = builder_add(builder, NODE_PYTHON, target, deletes ? "delattr" : "setattr");
    builder_add_input(builder, node, holder);
    builder_add_use(builder, node, value.value);
    parse_mutation(builder, node, builder_slot(builder, target) ? target : holder.expression,
                   false);
}

static void unpack(Builder *builder, const AstNode *target, Flow *value)
{
    AstList items = target->sequence.items;
    bool pairs_up = value->is_display && value->parts.count == items.count;
    Flow *any_item = flow_part_of(&builder->data, value);
    for (size_t i = 0; i < items.count; i++)
        parse_target(builder, items.items[i],
                     (Operand){.value = pairs_up ? value->parts.items[i] : any_item});
}

void parse_target(Builder *builder, const AstNode *target, Operand value)
{
    if (target->kind == AST_NAME)
        flow_bind(&builder->data, builder_slot(builder, target), value.value);
    else if (target->kind == AST_SUBSCRIPT)
        store_item(builder, target, value);
    else if (target->kind == AST_ATTRIBUTE)
        store_attribute(builder, target, value);
    else if (target->kind == AST_STARRED)
        parse_target(builder, target->wrapper.value,
                     (Operand){.value = flow_part_of(&builder->data, value.value)});
    else
        unpack(builder, target, value.value);
}

Flow *parse_assign(Builder *builder, const AstNode *ast)
{
    Operand value = parse_operand(builder, ast->assign.value);
    AST_EACH (target, ast->assign.targets)
        parse_target(builder, target, value);
    return value.value;
}

Flow *parse_delete(Builder *builder, const AstNode *ast)
{
    AST_EACH (target, ast->assign.targets) {
        if (target->kind == AST_NAME)
            parse_name(builder, target);
        parse_target(builder, target, (Operand){.value = builder->data.nothing});
    }
    return builder->data.nothing;
}

Flow *parse_ann_assign(Builder *builder, const AstNode *ast)
{
    Operand value = parse_operand(builder, ast->ann_assign.value);
    if (value.expression)
        parse_target(builder, ast->ann_assign.target, value);
    return value.value;
}

Flow *parse_named_expr(Builder *builder, const AstNode *ast)
{
    Operand value = parse_operand(builder, ast->named_expr.value);
    parse_target(builder, ast->named_expr.target, value);
    return value.value;
}

/* The target's value before the operation; an item is read by the same node that writes it. */
static Flow *read_target(Builder *builder, const AstNode *target)
{
    if (target->kind == AST_SUBSCRIPT)
        return parse_container(builder, target);
    return parse_node(builder, target);
}

Flow *parse_aug_assign(Builder *builder, const AstNode *ast)
{
    const AstNode *target = ast->aug_assign.target;
    Operand before = {.expression = target, .value = read_target(builder, target)};
    Operand value = parse_operand(builder, ast->aug_assign.value);
    GraphNode *node = builder_add(builder, NODE_MATH_OPS, ast, NULL);
    node->type = string_format(builder->arena, "operator.%s", graph_stem_of(ast));
    builder_add_input(builder, node, before);
    builder_add_input(builder, node, value);

    Flow *result = builder_result(builder, node);
    /* MindSpore makes a new tensor on a CPU, but writes to the old one on Ascend. */
    parse_mutation(builder, node, target, true);
    return result;
}
