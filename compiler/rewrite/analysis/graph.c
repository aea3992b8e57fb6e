#include "compiler/rewrite/analysis/builder.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/analysis/parsers/parser.h"

GraphNode *builder_add(Builder *builder, NodeKind kind, const AstNode *ast, const char *stem)
{
    Graph *graph = builder->graph;
    GraphNode *node = ARENA_NEW(builder->arena, GraphNode);
    *node = (GraphNode){
        .name =
            graph_number_name(builder->arena, &builder->taken, stem ? stem : graph_stem_of(ast)),
        .kind = kind,
        .ast = ast,
        .statement = builder->statement,
        .span = ast->span,
        .index = (uint32_t)graph->nodes.count,
        .parent = builder->parent,
    };
    VEC_PUSH(builder->arena, &graph->nodes, node);
    VEC_PUSH(builder->arena, node->parent ? &node->parent->children : &graph->top, node);
    map_put(builder->arena, &graph->by_name, str_from(node->name), node);
    if (!graph_node_at(graph, ast))
        map_put_pointer(builder->arena, &graph->by_ast, ast, node);
    flow_result(&builder->data, node);
    return node;
}

Flow *builder_result(const Builder *builder, const GraphNode *node)
{
    return builder->data.results.items[node->index];
}

void builder_add_input(Builder *builder, GraphNode *node, Operand operand)
{
    VEC_PUSH(builder->arena, &builder->demands, (Demand){node, operand.value, node->inputs.count});
    VEC_PUSH(builder->arena, &node->inputs,
             (GraphInput){.expression = operand.expression, .parameter = operand.parameter});
}

void builder_add_use(Builder *builder, GraphNode *node, Flow *value)
{
    if (value != builder->data.nothing)
        VEC_PUSH(builder->arena, &builder->demands, (Demand){node, value, SIZE_MAX});
}

void builder_note_read(Builder *builder, const AstNode *name, Flow *value)
{
    if (value != builder->data.nothing)
        VEC_PUSH(builder->arena, &builder->reads, (Operand){.expression = name, .value = value});
}

Slot *builder_slot(Builder *builder, const AstNode *ast)
{
    const void *key = NULL;
    if (ast->kind != AST_ATTRIBUTE)
        key = scopes_variable(builder->scopes, ast);
    else if (order_is_self(builder->scopes, ast->attribute.value))
        key = ast->attribute.attr;
    return key ? flow_slot(&builder->data, key) : NULL;
}

static void meet_demand(Arena *arena, const Demand *demand)
{
    const NodeVec *providers = &demand->value->providers;
    VEC_EACH (GraphNode *const, provider, providers)
        VEC_PUSH(arena, &demand->user->providers, *provider);
    if (demand->input == SIZE_MAX)
        return;
    GraphInput *input = &demand->user->inputs.items[demand->input];
    input->providers = *providers;
    if (providers->count == 1 && !demand->value->is_derived)
        input->source = providers->items[0];
}

/* Users are added in order, so a repeated provider is one whose last user is this node. */
static void link_users(Arena *arena, GraphNode *node)
{
    size_t kept = 0;
    VEC_EACH (GraphNode *const, provider, &node->providers) {
        NodeVec *users = &(*provider)->users;
        if (users->count > 0 && users->items[users->count - 1] == node)
            continue;
        VEC_PUSH(arena, users, node);
        node->providers.items[kept++] = *provider;
    }
    node->providers.count = kept;
}

static void connect(Builder *builder)
{
    flow_solve(&builder->data, &builder->graph->nodes);
    VEC_EACH (const Demand, demand, &builder->demands)
        meet_demand(builder->arena, demand);
    VEC_EACH (GraphNode *const, node, &builder->graph->nodes)
        link_users(builder->arena, *node);
    VEC_EACH (const Operand, read, &builder->reads) {
        VEC_EACH (GraphNode *const, provider, &read->value->providers)
            VEC_PUSH(builder->arena, &(*provider)->reads, read->expression);
    }
}

const Graph *graph_build(Rewrite *rewrite, Unit *unit, const AstNode *function)
{
    Graph *graph = ARENA_NEW(rewrite->arena, Graph);
    *graph = (Graph){.unit = unit, .function = function, .class_def = graph_class_of(function)};
    Builder builder = {
        .rewrite = rewrite,
        .arena = rewrite->arena,
        .scopes = unit_scopes(rewrite, unit),
        .graph = graph,
        .statement = function,
    };
    flow_start(&builder.data, rewrite->arena);
    parse_entry(&builder, function);
    connect(&builder);
    return graph;
}

GraphNode *graph_node_named(const Graph *graph, const char *name)
{
    return map_get(&graph->by_name, str_from(name));
}

GraphNode *graph_node_at(const Graph *graph, const AstNode *ast)
{
    return map_get_pointer(&graph->by_ast, ast);
}

const AstNode *graph_class_of(const AstNode *function)
{
    const AstNode *holder = function->parent;
    while (holder && holder->kind != AST_CLASS_DEF && !ast_is_function(holder))
        holder = holder->parent;
    return holder && holder->kind == AST_CLASS_DEF ? holder : NULL;
}

AstVec graph_entries(Rewrite *rewrite, Unit *unit)
{
    AstVec entries = {0};
    if (unit->is_context)
        return entries;
    const AstNode *root = unit_tree(rewrite, unit)->root;
    for (const AstNode *node = root; node;
         node = ast_is_expression(node) ? ast_skip(node, root) : ast_next(node, root)) {
        if (!ast_is_function(node) || !rewrite_is_entry(rewrite, node->function.name))
            continue;
        const AstNode *class_def = ast_ancestor(node, AST_CLASS_DEF);
        if (rewrite_admits_class(rewrite, class_def ? class_def->class_def.name : NULL))
            VEC_PUSH(rewrite->arena, &entries, node);
    }
    return entries;
}
