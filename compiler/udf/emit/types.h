/* The names of types in the Cython. A type with parts is declared once, under a name that spells
 * them out, so two that are alike in C++ have one name. */
#ifndef COMPILER_UDF_EMIT_TYPES_H
#define COMPILER_UDF_EMIT_TYPES_H
#include "compiler/udf/emit/expression.h"

/* Adds to the printer's declarations. */
const char *printed_type(Printer *printer, const Type *type);
/* The type in which the runtime holds a value or a message. */
const char *printed_storage(Printer *printer, const Storage *storage);
#endif
