/* POST /udf/compile: from a Python Pregel or PIE class to typed Cython, and to a bundle that
 * GraphScope runs. */
#ifndef COMPILER_UDF_UDF_H
#define COMPILER_UDF_UDF_H
#include "compiler/base/compilation.h"
#include "compiler/base/options.h"

extern const OptionSpec udf_option_specs[];

json_t *udf_normalise_options(const json_t *options, Refusal *refusal);
/* Prepares what is the same in every bundle. Call it once, before the sandbox closes. */
bool udf_prepare(void);
void udf_run(Compilation *comp);
#endif
