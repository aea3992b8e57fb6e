/* Copies CPython's tree into an arena. Private to this folder. */
#ifndef COMPILER_PYTHON_COPY_H
#define COMPILER_PYTHON_COPY_H
#include "compiler/python/stable_abi.h"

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

typedef struct {
    Compilation *comp;
    Arena *arena;
    const SourceFile *file;
    bool indented; /* a line with an `if` was put before the text: that block becomes the module */
} CopySource;

bool copy_prepare(void);
/* `top` is borrowed. Returns NULL, with a `fault`, for a tree that the passes cannot take. */
AstTree *copy_tree(CopySource source, PyObject *top, CopyFault *fault);
#endif
