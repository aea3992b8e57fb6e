#include "compiler/rewrite/styles/graphs/emit.h"
#include "compiler/base/options.h"
#include "compiler/rewrite/styles/graphs/forms.h"

enum {
    MAX_EXCERPT_BYTES = 400,
};

Str graph_excerpt(Arena *arena, const SourceFile *file, Span span)
{
    Str text = source_slice(file, span);
    if (text.length <= MAX_EXCERPT_BYTES)
        return text;
    size_t end = MAX_EXCERPT_BYTES;
    while ((text.data[end] & 0xC0) == 0x80)
        end--;
    return str_from(string_format(arena, "%.*s...", (int)end, text.data));
}

Str graph_code_of(Arena *arena, const Graph *graph, const GraphNode *node)
{
    const SourceFile *file = graph->unit->file;
    const AstNode *ast = node->ast;
    Span span = node->span;
    if (ast_is_function(ast) || ast->kind == AST_CLASS_DEF ||
        (node->kind == NODE_CONTROL_FLOW && !ast_is_expression(ast))) {
        uint32_t line_end = source_line_span(file, source_line_at(file, span.start)).end;
        span.end = line_end < span.end ? line_end : span.end;
    }
    return graph_excerpt(arena, file, span);
}

const char *graph_title(Arena *arena, const Graph *graph)
{
    const AstNode *holder = graph->class_def;
    return string_format(arena, "%s: %s%s%s", graph->unit->file->path,
                         holder ? holder->class_def.name : "", holder ? "." : "",
                         graph->function->function.name);
}

void graph_append_one_line(Buffer *out, Str text)
{
    bool in_space = false;
    for (size_t i = 0; i < text.length; i++) {
        bool is_space = (unsigned char)text.data[i] <= ' ' || text.data[i] == '\x7f';
        if (!is_space)
            buffer_putc(out, text.data[i]);
        else if (!in_space)
            buffer_putc(out, ' ');
        in_space = is_space;
    }
}

static void add_text(Compilation *comp, const char *field, const char *artifact,
                     const char *media_type, Str text)
{
    json_object_set_new(comp->fields, field, json_from_str(text));
    compilation_add_artifact(comp, artifact, media_type, text);
}

void graphs_emit(Rewrite *rewrite)
{
    Compilation *comp = rewrite->comp;
    bool wants_graph = option_has_string(comp->options, "emit", "graph");
    bool wants_dot = option_has_string(comp->options, "emit", "dot");
    bool wants_table = option_has_string(comp->options, "emit", "table");
    if (!wants_graph && !wants_dot && !wants_table)
        return;

    GraphVec graphs = {0};
    for (Unit *unit = rewrite->units; unit < rewrite->units + rewrite->unit_count; unit++) {
        AstVec entries = graph_entries(rewrite, unit);
        VEC_EACH (const AstNode *const, function, &entries)
            VEC_PUSH(comp->arena, &graphs, graph_build(rewrite, unit, *function));
    }
    if (wants_graph)
        json_object_set_new(comp->fields, "graphs", graphs_to_json(rewrite, &graphs));
    if (wants_dot)
        add_text(comp, "dot", "graphs.dot", "text/vnd.graphviz",
                 graphs_to_dot(comp->arena, &graphs));
    if (wants_table)
        add_text(comp, "table", "graphs.txt", "text/plain", graphs_to_table(comp->arena, &graphs));
}
