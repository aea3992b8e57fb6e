/* The parsers that turn a function's syntax into its symbol tree: one for each AST kind, found
 * through the registry. To support a construct, write its parser and add its row. A kind with no
 * row becomes an opaque node that keeps its uses and definitions. */
#ifndef COMPILER_REWRITE_ANALYSIS_PARSERS_PARSER_H
#define COMPILER_REWRITE_ANALYSIS_PARSERS_PARSER_H
#include "compiler/rewrite/analysis/builder.h"

/* Adds the nodes of a statement or an expression. Returns the expression's value. */
typedef Flow *NodeParser(Builder *builder, const AstNode *ast);

/* registry.c. `ast` may be NULL, which gives a value that has no provider. */
Flow *parse_node(Builder *builder, const AstNode *ast);
Operand parse_operand(Builder *builder, const AstNode *expression);
void parse_block(Builder *builder, AstList statements);

/* definitions.c */
void parse_entry(Builder *builder, const AstNode *function);
NodeParser parse_definition, parse_lambda, parse_comprehension;

/* assignments.c */
void parse_target(Builder *builder, const AstNode *target, Operand value);
/* The node changes the value of `expression` in place. */
void parse_mutation(Builder *builder, GraphNode *node, const AstNode *expression, bool returns_it);
NodeParser parse_assign, parse_aug_assign, parse_ann_assign, parse_named_expr, parse_delete;

/* values.c */
NodeParser parse_nothing, parse_wrapper, parse_name, parse_attribute, parse_container, parse_dict;

/* operators.c */
NodeParser parse_bin_op, parse_unary_op, parse_bool_op, parse_compare, parse_subscript;

/* calls.c */
NodeParser parse_call;

/* branches.c */
/* A block under a ControlFlow node of its own, such as `else`; nothing if it is empty. */
void parse_clause(Builder *builder, const AstNode *statement, const char *name, AstList block);
NodeParser parse_if, parse_if_exp, parse_match, parse_with, parse_try;

/* loops.c */
NodeParser parse_for, parse_while, parse_break, parse_continue, parse_return, parse_raise;

/* opaque.c */
/* Makes whatever `ast` reads a provider of the node, and the node the value of what it binds. */
void parse_names_in(Builder *builder, GraphNode *node, const AstNode *ast);
NodeParser parse_opaque, parse_sealed, parse_joined_str;
#endif
