/* Copies CPython's tree into the arena. Private to this folder.
 *
 * CPython turns its own tree into objects by allocating each through its class and setting its
 * attributes in order. Those objects, with a dict each, would take a quarter of a parse. So during
 * a copy the classes allocate drafts, whose attributes go straight into our nodes. No Python code
 * runs in this interpreter, so nothing else can meet one. */
#ifndef COMPILER_PYTHON_COPY_H
#define COMPILER_PYTHON_COPY_H
#include <Python.h>

#include "compiler/python/ast.h"

typedef enum {
    COPY_TOO_DEEP,
    COPY_UNPACKING, /* in a comprehension */
    COPY_NOT_ONE_BLOCK,
} CopyFaultKind;

typedef struct {
    CopyFaultKind kind;
    Span span;
} CopyFault;

/* Fails if this CPython builds its objects in another way. */
bool copy_prepare(void);

/* The next parse to a tree is of this file. If `indented`, a line with an `if` was put before its
 * text, and that block becomes the module. */
void copy_begin(Compilation *comp, const SourceFile *file, bool indented);
/* Takes over what the parse returned. Returns NULL if that is NULL, and with a `fault` for a tree
 * that the passes cannot take. */
AstTree *copy_end(PyObject *top, CopyFault *fault);
#endif
