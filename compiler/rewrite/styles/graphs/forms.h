/* The forms in which symbol trees are written out. */
#ifndef COMPILER_REWRITE_STYLES_GRAPHS_FORMS_H
#define COMPILER_REWRITE_STYLES_GRAPHS_FORMS_H
#include "compiler/rewrite/analysis/graph.h"

typedef VEC(const Graph *) GraphVec;

/* A new array. Only this form enters sub-networks, containers and submitted functions. */
json_t *graphs_to_json(Rewrite *rewrite, const GraphVec *graphs);
Str graphs_to_dot(Arena *arena, const GraphVec *graphs);
Str graphs_to_table(Arena *arena, const GraphVec *graphs);

/* A node's source: of a compound statement only the first line, and never very long. */
Str graph_code_of(Arena *arena, const Graph *graph, const GraphNode *node);
/* The same for a span of any file. */
Str graph_excerpt(Arena *arena, const SourceFile *file, Span span);
/* "resnet.py: ResNet.forward" */
const char *graph_title(Arena *arena, const Graph *graph);
/* Appends text with each run of white space or control characters as one space. */
void graph_append_one_line(Buffer *out, Str text);
#endif
