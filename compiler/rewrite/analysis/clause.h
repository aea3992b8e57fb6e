/* Where the headers of a compound statement's clauses are, which the tree does not record. */
#ifndef COMPILER_REWRITE_ANALYSIS_CLAUSE_H
#define COMPILER_REWRITE_ANALYSIS_CLAUSE_H
#include "compiler/python/ast.h"

/* `else:` or `finally:`, given the first statement of its block. */
Span clause_header(const SourceFile *file, const AstNode *first);
/* Where the `case` starts that follows `previous`, another case or the subject. */
uint32_t clause_case_start(const SourceFile *file, const AstNode *previous);
/* The offset after the colon that follows `offset`, past any closing parentheses. */
uint32_t clause_colon_end(const SourceFile *file, uint32_t offset);
#endif
