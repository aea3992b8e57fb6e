/* The fields of f-strings, as places to edit. What is written there must be valid before Python
 * 3.12 too, whichever version the server parses with. */
#ifndef COMPILER_REWRITE_TEXT_FIELDS_H
#define COMPILER_REWRITE_TEXT_FIELDS_H
#include "compiler/python/ast.h"

/* Whether the expression of an AST_FORMATTED_VALUE can be edited as any other. It cannot if its
 * text is printed, as in `{x=}`, or if it is nested in another field or takes several lines. */
bool field_is_open(const SourceFile *file, const AstNode *field);
/* Whether the node is inside a field that is not open. */
bool field_seals(const SourceFile *file, const AstNode *node);
/* Whether the text can be written at the node. Outside an f-string, any can. */
bool field_admits(const SourceFile *file, const AstNode *node, const char *text);
#endif
