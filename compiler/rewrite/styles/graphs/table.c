/* Symbol trees as aligned text: a row for each node, indented under its branch or loop. */
#include "compiler/rewrite/styles/graphs/forms.h"

enum {
    COLUMN_COUNT = 7,
    MAX_COLUMN_WIDTH = 60, /* a longer cell pushes the rest of its own row along */
};

typedef struct {
    Str cells[COLUMN_COUNT];
} Row;

typedef VEC(Row) RowVec;

static Str join_names(Arena *arena, const NodeVec *nodes)
{
    Buffer out = {.arena = arena};
    VEC_EACH (GraphNode *const, node, nodes)
        buffer_printf(&out, "%s%s", out.length > 0 ? ", " : "", (*node)->name);
    return out.length > 0 ? buffer_text(&out) : STR("-");
}

static void add_rows(Arena *arena, RowVec *rows, const Graph *graph, const NodeVec *nodes,
                     int indent)
{
    VEC_EACH (GraphNode *const, item, nodes) {
        const GraphNode *node = *item;
        Buffer code = {.arena = arena};
        graph_append_one_line(&code, graph_code_of(arena, graph, node));
        uint32_t line = source_line_at(graph->unit->file, node->span.start);
        Row row = {{
            str_from(string_format(arena, "%*s%s", indent, "", node->name)),
            str_from(node_kind_names[node->kind]),
            str_from(node->type ? node->type : "-"),
            str_from(string_format(arena, "%u", line)),
            buffer_text(&code),
            join_names(arena, &node->providers),
            join_names(arena, &node->users),
        }};
        VEC_PUSH(arena, rows, row);
        add_rows(arena, rows, graph, &node->children, indent + 2);
    }
}

static void write_rows(Buffer *out, const RowVec *rows)
{
    size_t widths[COLUMN_COUNT] = {0};
    VEC_EACH (const Row, row, rows) {
        for (size_t i = 0; i < COLUMN_COUNT; i++) {
            size_t width = str_count_characters(row->cells[i]);
            if (width > widths[i] && width <= MAX_COLUMN_WIDTH)
                widths[i] = width;
        }
    }
    VEC_EACH (const Row, row, rows) {
        for (size_t i = 0; i + 1 < COLUMN_COUNT; i++) {
            size_t width = str_count_characters(row->cells[i]);
            buffer_append(out, row->cells[i]);
            buffer_repeat(out, ' ', 2 + (width < widths[i] ? widths[i] - width : 0));
        }
        buffer_append(out, row->cells[COLUMN_COUNT - 1]);
        buffer_putc(out, '\n');
    }
}

Str graphs_to_table(Arena *arena, const GraphVec *graphs)
{
    Buffer out = {.arena = arena};
    Row heading = {{STR("name"), STR("kind"), STR("type"), STR("line"), STR("code"), STR("inputs"),
                    STR("users")}};
    VEC_EACH (const Graph *const, graph, graphs) {
        RowVec rows = {0};
        VEC_PUSH(arena, &rows, heading);
        add_rows(arena, &rows, *graph, &(*graph)->top, 0);
        if (out.length > 0)
            buffer_putc(&out, '\n');
        graph_append_one_line(&out, str_from(graph_title(arena, *graph)));
        buffer_putc(&out, '\n');
        write_rows(&out, &rows);
    }
    return buffer_text(&out);
}
