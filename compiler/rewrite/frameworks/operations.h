/* One operation has several spellings: `torch.add`, `x.add`, `x.add_`, `x + y`; `F.relu` and
 * `nn.ReLU`. They are told by their names in the frameworks' tables. A `type` here is a canonical
 * name, an operator as in "operator.add", or a method as in ".add". */
#ifndef COMPILER_REWRITE_FRAMEWORKS_OPERATIONS_H
#define COMPILER_REWRITE_FRAMEWORKS_OPERATIONS_H
#include "compiler/rewrite/frameworks/framework.h"

/* The same word for all spellings; NULL if the type is no operation of the framework. A layer with
 * weights is none. */
const char *operation_name(Arena *arena, const Framework *framework, const char *type);
/* Whether `type` does what `wanted` does. `torch.bmm` spells `torch.matmul`, and `x.add_` spells
 * `torch.add`, but not the other way round. */
bool operation_spells(Arena *arena, const Framework *framework, const char *type,
                      const char *wanted);
/* All that spell it, but for itself. */
StringVec operation_spellings(Arena *arena, const Framework *framework, const char *wanted);
/* The same word for a parameter that spellings name differently, such as `axis` and `dim`. */
const char *operation_parameter(const char *name);
#endif
