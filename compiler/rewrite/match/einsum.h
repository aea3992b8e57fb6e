#ifndef COMPILER_REWRITE_MATCH_EINSUM_H
#define COMPILER_REWRITE_MATCH_EINSUM_H
#include "compiler/base/text.h"

/* Whether an einsum's equation is the wanted one, whatever letters it uses. A `...` that starts the
 * wanted one also stands for letters that start every term: "bhid,bhjd->bhij" is a
 * "...ik,...jk->...ij". */
bool einsum_fits(Arena *arena, const char *equation, const char *wanted);
#endif
