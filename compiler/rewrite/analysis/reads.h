/* Which reads of a local variable see the value that it has at some point. */
#ifndef COMPILER_REWRITE_LAYERS_READS_H
#define COMPILER_REWRITE_LAYERS_READS_H
#include "compiler/python/scope.h"

/* The reads in later statements that may see the value it has when `statement` ends. Reads of only
 * a tensor's shape or type are left out. */
AstVec reads_after(Arena *arena, const Variable *variable, const AstNode *statement);
bool reads_only_metadata(const AstNode *value);
/* Its place in its block. */
size_t statement_index(const AstNode *statement);
#endif
