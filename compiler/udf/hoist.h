/* Computes once per query what cannot change in one: parsed config values, labels and properties
 * by name, texts, and the ids that vertices are compared with. */
#ifndef COMPILER_UDF_HOIST_H
#define COMPILER_UDF_HOIST_H
#include "compiler/udf/tree.h"

/* The unit's functions and globals must have their names. */
void hoist_unit(Arena *arena, Unit *unit);
#endif
