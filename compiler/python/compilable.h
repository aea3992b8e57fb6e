/* What CPython is sure to compile once it has parsed it. Its later stages refuse only a few kinds
 * of syntax, and looking for those costs a hundredth of asking it. The answer errs one way only:
 * what is rare, or newer than we know, is not sure. */
#ifndef COMPILER_PYTHON_COMPILABLE_H
#define COMPILER_PYTHON_COMPILABLE_H
#include "compiler/python/ast.h"

/* Whether each statement of the module, and of the classes in it, compiles or fails whatever the
 * others are. */
bool statements_compile_apart(const Compilation *comp, const AstTree *tree);
/* For a statement of a module or a class, of which the above holds. */
bool surely_compiles(const AstNode *statement);
#endif
