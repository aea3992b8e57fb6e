/* The compiler behind POST /rewrite. */
#ifndef COMPILER_REWRITE_DRIVER_REWRITE_H
#define COMPILER_REWRITE_DRIVER_REWRITE_H
#include "compiler/base/compilation.h"
#include "compiler/base/options.h"

extern const OptionSpec rewrite_option_specs[];

/* Returns a new object, or refuses. Needs no interpreter. `options` may be NULL. */
json_t *rewrite_normalise_options(const json_t *options, Refusal *refusal);

/* Fills the compilation's fields, artifacts and diagnostics. */
void rewrite_run(Compilation *comp);
#endif
