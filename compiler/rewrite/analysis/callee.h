/* What a call calls, in the terms of the symbol tree. */
#ifndef COMPILER_REWRITE_ANALYSIS_CALLEE_H
#define COMPILER_REWRITE_ANALYSIS_CALLEE_H
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/resolve/resolve.h"

typedef struct {
    NodeKind kind;
    const char *type;
    const ApiSymbol *symbol;
    Value atoms;      /* all that it may be, of which anything is known */
    Origin body;      /* the submitted def that runs, if there is just one */
    bool binds_self;  /* that def's first parameter is not among the arguments */
    bool is_in_place; /* a layer that is built to overwrite its input */
} Callee;

Callee callee_of_call(Rewrite *rewrite, Unit *unit, const AstNode *call);
/* For a value that is called where no source shows it, as a Sequential calls its children. */
Callee callee_of_value(Rewrite *rewrite, Value value);
#endif
