/* The option `schema`: the graph's labels and properties, against which getters are checked. */
#ifndef COMPILER_UDF_SCHEMA_H
#define COMPILER_UDF_SCHEMA_H
#include "compiler/base/options.h"
#include "compiler/udf/program.h"

OptionNormaliser schema_normalise;

/* `element` is "vertex" or "edge". These report what the program's schema contradicts; an element
 * that it leaves out is not checked. */
void schema_check_label(const Program *program, const char *element, const Expr *label);
/* `label` is NULL if it may be any. */
void schema_check_getter(const Program *program, const char *element, const char *label,
                         const ApiMethod *getter, const Expr *property);
#endif
