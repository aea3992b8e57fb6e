/* Edits of statements and argument lists that follow the layout around them, and keep comments. */
#ifndef COMPILER_REWRITE_EDIT_SYNTAX_H
#define COMPILER_REWRITE_EDIT_SYNTAX_H
#include "compiler/rewrite/edit/edit.h"

/* `code` is one simple statement, with no indentation or line break. These cope with `a; b` and
 * `if a: b`. Nothing can go before an `elif`. */
void edit_statement_before(EditSet *edits, const AstNode *statement, const Code *code);
void edit_statement_after(EditSet *edits, const AstNode *statement, const Code *code);
/* Leaves `pass` if the block would be empty. */
void edit_remove_statement(EditSet *edits, const AstNode *statement);

/* `argument` is one of the call's `args` or `keywords`. Any number of each may be made to a call. */
void edit_remove_argument(EditSet *edits, const AstNode *call, const AstNode *argument);
/* `code` is the whole argument, as in `eps=1e-3`. It goes last. */
void edit_append_argument(EditSet *edits, const AstNode *call, const Code *code);

/* The span of an expression with the parentheses that group it alone. */
Span span_with_parentheses(const SourceFile *file, const AstNode *expression);
/* Between a call's parentheses. */
Span span_of_arguments(const SourceFile *file, const AstNode *call);
/* One level of indentation as the file writes it. */
Str indent_step(const AstTree *tree);
#endif
