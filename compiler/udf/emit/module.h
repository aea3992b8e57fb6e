/* The whole .pyx of a program, in the form that runtime/graft.pxd describes. */
#ifndef COMPILER_UDF_EMIT_MODULE_H
#define COMPILER_UDF_EMIT_MODULE_H
#include "compiler/udf/program.h"

/* The unit's functions and globals must have their names. May report an error. */
Str module_write(const Program *program, const Unit *unit);
#endif
