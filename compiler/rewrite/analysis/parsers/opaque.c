/* Syntax with no parser of its own: a Python node that keeps its uses and definitions. */
#include "compiler/rewrite/analysis/parsers/parser.h"
#include "compiler/rewrite/text/fields.h"

void parse_names_in(Builder *builder, GraphNode *node, const AstNode *ast)
{
    Flow *result = flow_part_of(&builder->data, builder_result(builder, node));
    for (const AstNode *inner = ast; inner; inner = ast_next(inner, ast)) {
        Slot *slot = builder_slot(builder, inner);
        if (slot && ast_is_expression(inner) && inner->context == CONTEXT_LOAD)
            builder_add_use(builder, node, parse_name(builder, inner));
        else if (slot)
            flow_bind(&builder->data, slot, result);
    }
}

/* The calls and operators inside it still get their nodes. */
Flow *parse_opaque(Builder *builder, const AstNode *ast)
{
    OperandVec operands = {0};
    AST_EACH_CHILD (child, ast) {
        if (ast_is_expression(child))
            VEC_PUSH(builder->arena, &operands, parse_operand(builder, child));
    }
    GraphNode *node = builder_add(builder, NODE_PYTHON, ast, NULL);
    VEC_EACH (const Operand, operand, &operands)
        builder_add_input(builder, node, *operand);
    AST_EACH_CHILD (child, ast) {
        if (!ast_is_expression(child))
            parse_names_in(builder, node, child);
    }
    return builder_result(builder, node);
}

/* Nothing inside it gets a node, since its parts have no position or no known order. */
Flow *parse_sealed(Builder *builder, const AstNode *ast)
{
    GraphNode *node = builder_add(builder, NODE_PYTHON, ast, NULL);
    parse_names_in(builder, node, ast);
    return builder_result(builder, node);
}

Flow *parse_joined_str(Builder *builder, const AstNode *ast)
{
    const SourceFile *file = builder->graph->unit->file;
    OperandVec operands = {0};
    AST_EACH_CHILD (part, ast) {
        if (field_is_open(file, part))
            VEC_PUSH(builder->arena, &operands, parse_operand(builder, part->formatted.value));
    }
    GraphNode *node = builder_add(builder, NODE_PYTHON, ast, NULL);
    /* They are no inputs, since a rule that edits an input may write what no field can hold. */
    VEC_EACH (const Operand, operand, &operands)
        builder_add_use(builder, node, operand->value);
    AST_EACH_CHILD (part, ast)
        parse_names_in(builder, node,
                       field_is_open(file, part) ? part->formatted.format_spec : part);
    return builder_result(builder, node);
}
