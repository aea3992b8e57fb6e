/* Definite assignment. A C variable has no unbound state, so each read that may come before any
 * assignment is found here, and checked at run time. */
#ifndef COMPILER_UDF_ASSIGNED_H
#define COMPILER_UDF_ASSIGNED_H
#include "compiler/udf/program.h"

typedef enum {
    FLOW_ANALYSED = 1,       /* on the root */
    FLOW_MAY_BE_UNBOUND = 2, /* on a name that is read or deleted */
    FLOW_UNREACHABLE = 4,    /* on a statement */
    FLOW_FALLS_OFF_END = 8,  /* on a def */
} FlowMark;

/* Marks the nodes of `root`, a def or an expression, in `marks`, which is indexed by node. A second
 * call costs nothing. */
void assigned_analyse(const Program *program, const AstNode *root, uint8_t *marks);
#endif
