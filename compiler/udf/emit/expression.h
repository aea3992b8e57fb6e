/* The text of expressions and types. Parentheses come from the one table of precedence. */
#ifndef COMPILER_UDF_EMIT_EXPRESSION_H
#define COMPILER_UDF_EMIT_EXPRESSION_H
#include "compiler/udf/tree.h"

typedef struct {
    Buffer out;
    Map declarations; /* the name of each type with parts that was printed, to what declares it */
    const char *message; /* the type in which the runtime holds a message */
} Printer;

void print_expr(Printer *printer, const Expr *expr);
/* The same, for a place where Cython would act on what it knows of a display's type. */
void print_opaque(Printer *printer, const Expr *expr);
/* A bytes literal. */
void print_bytes(Buffer *out, Str bytes);
#endif
