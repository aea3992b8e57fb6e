/* Which reads of a local variable see the value that it has at some point. */
#ifndef COMPILER_REWRITE_ANALYSIS_READS_H
#define COMPILER_REWRITE_ANALYSIS_READS_H
#include "compiler/python/scope.h"

/* The reads in later statements that may see the value it has when `statement` ends. Reads of only
 * a tensor's shape or type are left out. */
AstVec reads_after(Arena *arena, const Variable *variable, const AstNode *statement);
bool reads_only_metadata(const AstNode *value);
/* Its place in its block. */
size_t statement_index(const AstNode *statement);

/* The index of the first node that starts at or after `offset`, among nodes in source order. */
size_t nodes_first_from(const AstVec *nodes, uint32_t offset);
/* The index of its first definition from `offset` on. */
size_t variable_first_definition(const Variable *variable, uint32_t offset);

/* Whether a variable is bound in a stretch of text, by a `:=` of the statement, or by a closure. */
bool variable_is_bound_in(const Scopes *scopes, const Variable *variable, Span stretch,
                          const AstNode *statement);
#endif
