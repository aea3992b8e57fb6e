/* How Python's operators are spelled and how tightly they bind: the one table behind every
 * parenthesis that either compiler writes. */
#ifndef COMPILER_PYTHON_PRECEDENCE_H
#define COMPILER_PYTHON_PRECEDENCE_H
#include "compiler/python/ast.h"

/* From the loosest to the tightest. */
typedef enum {
    PRECEDENCE_YIELD, /* also `:=`, a bare tuple and a starred item */
    PRECEDENCE_LAMBDA,
    PRECEDENCE_CONDITIONAL,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_NOT,
    PRECEDENCE_COMPARE,
    PRECEDENCE_BIT_OR,
    PRECEDENCE_BIT_XOR,
    PRECEDENCE_BIT_AND,
    PRECEDENCE_SHIFT,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_UNARY,
    PRECEDENCE_POWER,
    PRECEDENCE_AWAIT,
    PRECEDENCE_NUMBER, /* an integer literal, which needs parentheses before a dot */
    PRECEDENCE_ATOM,   /* also calls, attributes and subscripts */
} Precedence;

typedef struct {
    const char *symbol;   /* "//" */
    const char *function; /* in the `operator` module: "floordiv"; NULL if it has none */
    const char *in_place; /* "ifloordiv", or NULL */
    Precedence precedence;
} OperatorInfo;

const OperatorInfo *operator_info(AstOperator op);

/* How tightly the text in the expression's own span binds. */
Precedence precedence_of(const SourceFile *file, const AstNode *expression);
/* The least that text needs to stand where `expression` does with no parentheses. */
Precedence precedence_needed_at(const AstNode *expression);
#endif
