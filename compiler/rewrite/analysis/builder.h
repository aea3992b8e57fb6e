/* A symbol tree under construction, as the parsers see it. */
#ifndef COMPILER_REWRITE_ANALYSIS_BUILDER_H
#define COMPILER_REWRITE_ANALYSIS_BUILDER_H
#include "compiler/rewrite/analysis/flow.h"

typedef struct {
    const AstNode *expression;
    Flow *value;
    const char *parameter;
} Operand;

typedef VEC(Operand) OperandVec;

typedef struct {
    Junction *head; /* where `continue` goes */
    Junction *exit;
} Loop;

/* An edge that waits for the dataflow to be solved. */
typedef struct {
    GraphNode *user;
    Flow *value;
    size_t input; /* SIZE_MAX if the value is not among the user's inputs */
} Demand;

typedef struct {
    Rewrite *rewrite;
    Arena *arena;
    const Scopes *scopes;
    Graph *graph;
    Dataflow data;
    const AstNode *statement;
    GraphNode *parent; /* of the next node */
    Loop loop;         /* the innermost; all zeros outside one */
    VEC(Demand) demands;
    OperandVec reads;
    Map taken; /* see graph_number_name */
} Builder;

/* `stem` may be NULL, for the one that `ast` suggests. */
GraphNode *builder_add(Builder *builder, NodeKind kind, const AstNode *ast, const char *stem);
Flow *builder_result(const Builder *builder, const GraphNode *node);
void builder_add_input(Builder *builder, GraphNode *node, Operand operand);
/* A provider that is not an input, such as that of the callee. */
void builder_add_use(Builder *builder, GraphNode *node, Flow *value);
/* `value` is what the name gives. */
void builder_note_read(Builder *builder, const AstNode *name, Flow *value);

/* The slot that a name, a binding node or `self.NAME` stands for; else NULL. */
Slot *builder_slot(Builder *builder, const AstNode *ast);
#endif
