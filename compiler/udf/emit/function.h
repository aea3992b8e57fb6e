/* The text of functions and statements, and which line of the source each line came from. */
#ifndef COMPILER_UDF_EMIT_FUNCTION_H
#define COMPILER_UDF_EMIT_FUNCTION_H
#include "compiler/udf/emit/expression.h"

typedef struct {
    uint32_t written; /* from 1, in the writer's own text */
    uint32_t source;
} LinePair;

typedef struct {
    Printer printer;
    const Function *function; /* that is being written */
    uint32_t line_count;
    VEC(LinePair) lines;
    uint32_t too_deep_at; /* the source line of a statement that Cython could not take, or 0 */
} Writer;

/* The function's locals must have their names. */
void write_function(Writer *writer, const Function *function);
#endif
