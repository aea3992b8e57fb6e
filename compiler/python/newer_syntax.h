/* Tells a typing mistake from syntax that a later Python has. Private to this folder. */
#ifndef COMPILER_PYTHON_NEWER_SYNTAX_H
#define COMPILER_PYTHON_NEWER_SYNTAX_H
#include "compiler/python/parser.h"

/* A hint if the fault looks like syntax that came after Python 3.`minor`, else NULL. */
const char *newer_syntax_hint(Arena *arena, const SourceFile *file, const SyntaxFault *fault,
                              int minor);
#endif
