/* Copies CPython's tree of objects into the arena. Private to this folder. */
#ifndef COMPILER_PYTHON_COPY_H
#define COMPILER_PYTHON_COPY_H
#include <Python.h>

#include "compiler/python/ast.h"

typedef enum {
    COPY_TOO_DEEP,
    COPY_UNPACKING, /* in a comprehension */
} CopyFaultKind;

typedef struct {
    CopyFaultKind kind;
    Span span;
} CopyFault;

/* Learns the running interpreter's node classes. */
bool copy_prepare(void);

/* `root` is borrowed: a statement, an expression or, with `as_module`, any node whose `body`
 * becomes the module's. `line_shift` lines were put before the file's text for the parser.
 * Returns NULL, with a `fault`, for a tree that the passes cannot take. */
AstTree *copy_tree(Compilation *comp, const SourceFile *file, PyObject *root, bool as_module,
                   uint32_t line_shift, CopyFault *fault);
#endif
