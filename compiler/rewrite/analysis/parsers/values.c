/* Syntax that makes no node: data flows through it. */
#include "compiler/rewrite/analysis/parsers/parser.h"

enum {
    MAX_DISPLAY_NESTING = 32,
};

Flow *parse_nothing(Builder *builder, const AstNode *ast)
{
    (void)ast;
    return builder->data.nothing;
}

Flow *parse_wrapper(Builder *builder, const AstNode *ast)
{
    return flow_part_of(&builder->data, parse_node(builder, ast->wrapper.value));
}

Flow *parse_name(Builder *builder, const AstNode *ast)
{
    Flow *value = builder_slot(builder, ast)->value;
    builder_note_read(builder, ast, value);
    return value;
}

Flow *parse_attribute(Builder *builder, const AstNode *ast)
{
    if (builder_slot(builder, ast))
        return parse_name(builder, ast);
    return flow_part_of(&builder->data, parse_node(builder, ast->attribute.value));
}

/* After n times `x = (x, f(x))`, each use of x would have n providers. A node cuts the run short.
 */
static Flow *close_display(Builder *builder, const AstNode *ast, Flow *whole)
{
    if (++whole->nesting <= MAX_DISPLAY_NESTING)
        return whole;
    GraphNode *node = builder_add(builder, NODE_PYTHON, ast, NULL);
    builder_add_use(builder, node, whole);
    return builder_result(builder, node);
}

Flow *parse_container(Builder *builder, const AstNode *ast)
{
    Flow *whole = flow_composite(&builder->data);
    whole->is_display = ast->kind == AST_LIST || ast->kind == AST_TUPLE;
    AST_EACH_CHILD (item, ast) {
        flow_add_part(&builder->data, whole, parse_node(builder, item));
        whole->is_display &= item->kind != AST_STARRED;
    }
    return close_display(builder, ast, whole);
}

Flow *parse_dict(Builder *builder, const AstNode *ast)
{
    Flow *whole = flow_composite(&builder->data);
    for (size_t i = 0; i < ast->dict.values.count; i++) {
        flow_add_part(&builder->data, whole, parse_node(builder, ast->dict.keys.items[i]));
        flow_add_part(&builder->data, whole, parse_node(builder, ast->dict.values.items[i]));
    }
    return close_display(builder, ast, whole);
}
