/* Symbol trees for Graphviz: a cluster for each function, and one inside it for each branch or
 * loop. */
#include "compiler/rewrite/styles/graphs/forms.h"

static const char *const looks[NODE_KIND_COUNT] = {
    [NODE_INPUT] = "shape=ellipse, fillcolor=palegreen",
    [NODE_OUTPUT] = "shape=ellipse, fillcolor=lightpink",
    [NODE_CALL_CELL] = "fillcolor=lightblue",
    [NODE_CALL_PRIMITIVE] = "fillcolor=lightyellow",
    [NODE_CALL_FUNCTION] = "fillcolor=lightyellow",
    [NODE_CALL_METHOD] = "fillcolor=lightyellow",
    [NODE_TREE] = "shape=box3d, fillcolor=lightblue",
    [NODE_CELL_CONTAINER] = "shape=box3d, fillcolor=lightblue",
    [NODE_MATH_OPS] = "fillcolor=white",
    [NODE_CONTROL_FLOW] = "shape=hexagon, fillcolor=wheat",
    [NODE_PYTHON] = "fillcolor=lightgray",
};

/* Graphviz reads backslashes and character entities in a label. */
static void write_escaped(Buffer *out, Str text)
{
    Buffer line = {.arena = out->arena};
    graph_append_one_line(&line, text);
    for (size_t i = 0; i < line.length; i++) {
        if (line.data[i] == '"' || line.data[i] == '\\')
            buffer_putc(out, '\\');
        buffer_putc(out, line.data[i]);
        if (line.data[i] == '&')
            buffer_puts(out, "amp;");
    }
}

static void write_node(Buffer *out, const Graph *graph, size_t id, const GraphNode *node)
{
    if (node->children.count > 0)
        buffer_printf(out, "    subgraph cluster_%zu_%u { label=\"\"; style=dashed;\n", id,
                      node->index);
    buffer_printf(out, "    \"%zu.%s\" [label=\"%s\\n", id, node->name, node->name);
    write_escaped(out, str_from(node->type ? node->type : node_kind_names[node->kind]));
    buffer_puts(out, "\", tooltip=\"");
    write_escaped(out, graph_code_of(out->arena, graph, node));
    buffer_printf(out, "\", %s];\n", looks[node->kind]);
    VEC_EACH (GraphNode *const, child, &node->children)
        write_node(out, graph, id, *child);
    if (node->children.count > 0)
        buffer_puts(out, "    }\n");
}

static void write_graph(Buffer *out, const Graph *graph, size_t id)
{
    buffer_printf(out, "  subgraph cluster_%zu {\n    label=\"", id);
    write_escaped(out, str_from(graph_title(out->arena, graph)));
    buffer_puts(out, "\";\n");
    VEC_EACH (GraphNode *const, node, &graph->top)
        write_node(out, graph, id, *node);
    VEC_EACH (GraphNode *const, node, &graph->nodes) {
        VEC_EACH (GraphNode *const, provider, &(*node)->providers)
            buffer_printf(out, "    \"%zu.%s\" -> \"%zu.%s\";\n", id, (*provider)->name, id,
                          (*node)->name);
    }
    buffer_puts(out, "  }\n");
}

Str graphs_to_dot(Arena *arena, const GraphVec *graphs)
{
    Buffer out = {.arena = arena};
    buffer_puts(&out, "digraph graft {\n  node [shape=box, style=filled];\n");
    for (size_t i = 0; i < graphs->count; i++)
        write_graph(&out, graphs->items[i], i);
    buffer_puts(&out, "}\n");
    return buffer_text(&out);
}
