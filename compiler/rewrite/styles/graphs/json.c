/* Symbol trees as the reply's `graphs`. A call's children are the nodes of what it runs. */
#include "compiler/rewrite/analysis/callee.h"
#include "compiler/rewrite/styles/graphs/forms.h"
#include "compiler/rewrite/styles/messages.h"

enum {
    /* Entering multiplies: ten calls of a network that makes ten calls of another, and so on. */
    MAX_ENTERED_NODES = 200000,
    MAX_ENTERED_DEPTH = 40,
};

/* The children that every call of one def, or of one container, shares. */
typedef struct {
    json_t *nodes; /* NULL while they are being written, so recursion ends */
    size_t size;   /* all that they hold, at any depth */
} Contents;

typedef struct {
    Rewrite *rewrite;
    Map contents; /* by def or Construction */
    size_t written;
    size_t entered;
    size_t depth;
    bool is_cut;
} Writer;

static json_t *names_of(const NodeVec *nodes)
{
    json_t *names = json_array();
    VEC_EACH (GraphNode *const, node, nodes)
        json_array_append_new(names, json_string((*node)->name));
    return names;
}

static json_t *start_node(Writer *writer, const char *name, NodeKind kind, const char *type)
{
    writer->written++;
    writer->entered += writer->depth > 0;
    return json_pack("{s:s, s:s, s:s?}", "name", name, "kind", node_kind_names[kind], "type", type);
}

static void add_position(json_t *node, const SourceFile *file, uint32_t offset, Str code)
{
    json_object_set_new(node, "code", json_from_str(code));
    json_object_set_new(node, "file", json_string(file->path));
    json_object_set_new(node, "line", json_integer(source_line_at(file, offset)));
}

static json_t *write_contents(Writer *writer, const Callee *callee);

static json_t *write_nodes(Writer *writer, const Graph *graph, const NodeVec *nodes);

static json_t *write_children(Writer *writer, const Graph *graph, const GraphNode *node)
{
    if (node->ast->kind != AST_CALL)
        return write_nodes(writer, graph, &node->children);
    Callee callee = callee_of_call(writer->rewrite, graph->unit, node->ast);
    return write_contents(writer, &callee);
}

static json_t *write_nodes(Writer *writer, const Graph *graph, const NodeVec *nodes)
{
    json_t *array = json_array();
    VEC_EACH (GraphNode *const, item, nodes) {
        const GraphNode *node = *item;
        json_t *object = start_node(writer, node->name, node->kind, node->type);
        add_position(object, graph->unit->file, node->span.start,
                     graph_code_of(writer->rewrite->arena, graph, node));
        json_object_set_new(object, "inputs", names_of(&node->providers));
        json_object_set_new(object, "users", names_of(&node->users));
        json_object_set_new(object, "children", write_children(writer, graph, node));
        json_array_append_new(array, object);
    }
    return array;
}

/* By its key, or else by its class. */
static const char *name_element(Arena *arena, Map *taken, const Element *element,
                                const Callee *callee)
{
    const char *stem = element->named ? element->key : NULL;
    const Atom *first = callee->atoms.count > 0 ? callee->atoms.items[0] : NULL;
    if (!stem && first && first->kind == ATOM_INSTANCE)
        stem = first->construction->cls->short_name;
    return graph_number_name(arena, taken, stem ? stem : "layer");
}

static Origin origin_of_element(const Construction *container, const Element *element)
{
    if (element->written.node)
        return element->written;
    return container->call.node ? container->call : container->cls->definition;
}

static void link_in_sequence(json_t *provider, json_t *user)
{
    json_array_append(json_object_get(user, "inputs"), json_object_get(provider, "name"));
    json_array_append(json_object_get(provider, "users"), json_object_get(user, "name"));
}

/* A layer that no call in the source stands for. */
static json_t *write_layer(Writer *writer, Map *taken, const Element *element, Origin at)
{
    Arena *arena = writer->rewrite->arena;
    Callee callee = callee_of_value(writer->rewrite, element->value);
    const char *name = name_element(arena, taken, element, &callee);
    json_t *object = start_node(writer, name, callee.kind, callee.type);
    add_position(object, at.module->file, at.node->span.start,
                 graph_excerpt(arena, at.module->file, at.node->span));
    json_object_set_new(object, "inputs", json_array());
    json_object_set_new(object, "users", json_array());
    json_object_set_new(object, "children", write_contents(writer, &callee));
    return object;
}

static json_t *write_elements(Writer *writer, const Construction *container)
{
    json_t *array = json_array();
    json_t *previous = NULL;
    Map taken = {0};
    ElementVec elements = resolve_elements(container);
    VEC_EACH (const Element, element, &elements) {
        json_t *object =
            write_layer(writer, &taken, element, origin_of_element(container, element));
        if (previous && (container->cls->framework_base->traits & API_SEQUENTIAL))
            link_in_sequence(previous, object);
        json_array_append_new(array, object);
        previous = object;
    }
    return array;
}

/* A call that may be of several classes, as of a loop's variable, has a child for each. */
static json_t *write_alternatives(Writer *writer, const Callee *callee)
{
    json_t *array = json_array();
    Map classes = {0};
    Map taken = {0};
    writer->depth++;
    for (size_t i = 0; i < callee->atoms.count; i++) {
        const Construction *layer = callee->atoms.items[i]->construction;
        if (map_get_pointer(&classes, layer->cls))
            continue;
        map_put_pointer(writer->rewrite->arena, &classes, layer->cls, &classes);
        Element element = {.value = {&callee->atoms.items[i], 1}};
        Origin at = origin_of_element(layer, &element);
        json_array_append_new(array, write_layer(writer, &taken, &element, at));
    }
    writer->depth--;
    return array;
}

static bool is_of_several_classes(const Callee *callee)
{
    if (callee->body.node || !(callee->kind == NODE_CALL_CELL || callee->kind == NODE_TREE))
        return false;
    VALUE_EACH (atom, callee->atoms) {
        if (atom->construction->cls != callee->atoms.items[0]->construction->cls)
            return true;
    }
    return false;
}

/* Where instances differ, the one with the most children stands for all. */
static const Construction *fullest_container(const Callee *callee)
{
    const Construction *fullest = NULL;
    size_t most = 0;
    VALUE_EACH (atom, callee->atoms) {
        size_t count = resolve_elements(atom->construction).count;
        if (count > most) {
            fullest = atom->construction;
            most = count;
        }
    }
    return fullest;
}

static json_t *write_body(Writer *writer, Origin body)
{
    Unit *unit = rewrite_unit_of(writer->rewrite, body.module->file);
    const Graph *graph = graph_build(writer->rewrite, unit, body.node);
    return write_nodes(writer, graph, &graph->top);
}

static json_t *write_contents(Writer *writer, const Callee *callee)
{
    const Construction *container =
        callee->kind == NODE_CELL_CONTAINER ? fullest_container(callee) : NULL;
    const void *key = container ? (const void *)container : callee->body.node;
    Contents *contents = key ? map_get_pointer(&writer->contents, key) : NULL;
    bool has_alternatives = is_of_several_classes(callee);
    if ((!key && !has_alternatives) || (contents && !contents->nodes))
        return json_array();
    size_t size = contents ? contents->size : 0;
    if (writer->depth >= MAX_ENTERED_DEPTH || writer->entered + size > MAX_ENTERED_NODES) {
        writer->is_cut = true;
        return json_array();
    }
    if (has_alternatives)
        return write_alternatives(writer, callee);
    if (contents) {
        writer->written += size;
        writer->entered += size;
        return json_incref(contents->nodes);
    }

    contents = ARENA_NEW(writer->rewrite->arena, Contents);
    map_put_pointer(writer->rewrite->arena, &writer->contents, key, contents);
    size_t before = writer->written;
    writer->depth++;
    contents->nodes =
        container ? write_elements(writer, container) : write_body(writer, callee->body);
    writer->depth--;
    contents->size = writer->written - before;
    return contents->nodes;
}

json_t *graphs_to_json(Rewrite *rewrite, const GraphVec *graphs)
{
    Writer writer = {.rewrite = rewrite};
    json_t *array = json_array();
    VEC_EACH (const Graph *const, item, graphs) {
        const Graph *graph = *item;
        const AstNode *holder = graph->class_def;
        bool was_cut = writer.is_cut;
        json_t *nodes = write_nodes(&writer, graph, &graph->top);
        json_array_append_new(array,
                              json_pack("{s:s, s:s?, s:s, s:o}", "file", graph->unit->file->path,
                                        "class", holder ? holder->class_def.name : NULL, "function",
                                        graph->function->function.name, "nodes", nodes));
        if (writer.is_cut && !was_cut)
            diag_report(rewrite->comp, &graph_truncated, graph->unit->file, graph->function->span,
                        MAX_ENTERED_NODES, MAX_ENTERED_DEPTH);
    }
    return array;
}
