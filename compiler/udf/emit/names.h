/* The names in the Cython: the user's own, unless Cython or the generated code needs them. */
#ifndef COMPILER_UDF_EMIT_NAMES_H
#define COMPILER_UDF_EMIT_NAMES_H
#include "compiler/udf/tree.h"

/* Whether Cython takes the identifier as an attribute or a keyword argument. */
bool name_is_plain(const char *name);

/* A name like `wanted`, which may be any text, that neither map has; it is added to `taken`.
 * `outer` is NULL for a name of the module. */
const char *names_claim(Arena *arena, Map *taken, const Map *outer, const char *wanted);

/* Names the functions and the globals. */
void names_give_to_module(Arena *arena, Unit *unit);
/* Names the locals that the function and its closures mention; the others keep none. */
void names_give_to_locals(Arena *arena, const Unit *unit, const Function *function);
#endif
