/* Edits of statements and argument lists that follow the layout around them, and keep comments. */
#ifndef COMPILER_REWRITE_TEXT_SYNTAX_H
#define COMPILER_REWRITE_TEXT_SYNTAX_H
#include "compiler/rewrite/text/edit.h"
#include "compiler/rewrite/text/layout.h"

/* `code` is one simple statement, with no indentation or line break. These cope with `a; b` and
 * `if a: b`. Nothing can go before an `elif`. */
void edit_statement_before(EditSet *edits, const AstNode *statement, const Code *code);
void edit_statement_after(EditSet *edits, const AstNode *statement, const Code *code);
/* Ahead of the others that follow the statement. */
void edit_statement_directly_after(EditSet *edits, const AstNode *statement, const Code *code);
/* Of several before one statement, those of lower rank come first; the above has the highest. */
void edit_statement_before_ranked(EditSet *edits, const AstNode *statement, const Code *code,
                                  int64_t rank);
/* Leaves `pass` if the block would be empty. */
void edit_remove_statement(EditSet *edits, const AstNode *statement);

/* `argument` is one of the call's `args` or `keywords`. Any number of each may be made to a call.
 */
void edit_remove_argument(EditSet *edits, const AstNode *call, const AstNode *argument);
/* `code` is the whole argument, as in `eps=1e-3`. It goes last. */
void edit_append_argument(EditSet *edits, const AstNode *call, const Code *code);
#endif
