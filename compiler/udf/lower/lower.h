/* Lowering: from Python's tree to the typed tree, checking and inferring types on the way. */
#ifndef COMPILER_UDF_LOWER_LOWER_H
#define COMPILER_UDF_LOWER_LOWER_H
#include "compiler/udf/program.h"

/* Lowers the program's methods and all that they use, and reports what is wrong with them. */
Unit *lower_program(const Program *program);
#endif
