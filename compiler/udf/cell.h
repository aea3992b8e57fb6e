/* A notebook cell is Python with IPython's magics among it. */
#ifndef COMPILER_UDF_CELL_H
#define COMPILER_UDF_CELL_H
#include "compiler/python/ast.h"

/* Parses a module or a cell, or reports why not and returns NULL. Magics, shell commands and help
 * requests are passed over, and spans refer to `file`. */
const AstTree *cell_parse(Compilation *comp, const SourceFile *file);
#endif
