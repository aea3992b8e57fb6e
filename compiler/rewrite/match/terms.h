/* What a pattern is compared with: values, and operations in one form for all their spellings. */
#ifndef COMPILER_REWRITE_MATCH_TERMS_H
#define COMPILER_REWRITE_MATCH_TERMS_H
#include "compiler/rewrite/analysis/assignments.h"
#include "compiler/rewrite/match/node_site.h"

/* A value at a site. */
typedef struct {
    const AstNode *expression; /* or an augmented assignment; NULL if only `text` is known */
    Unit *unit;                /* NULL if it stands in no file, as a default does */
    Moment moment;             /* at which its variables are read */
    const GraphNode *caller;   /* the call of the helper in which it stands, or NULL */
    const char *text;          /* how to write one that stands in no file, or NULL */
} Term;

typedef struct {
    const char *name; /* see operation_parameter; NULL for an item of `*args` */
    bool is_required;
    bool is_given;
    const char *default_text;
    Term value;
} OperationArgument;

typedef struct {
    const char *type;                 /* NULL if it is not known */
    bool is_open;                     /* of a pattern: it ends with `...` */
    const char *doubt;                /* why it may be another operation after all, or NULL */
    ApiSignature signature;           /* of a submitted function */
    VEC(OperationArgument) arguments; /* one for each parameter; a receiver is `input` */
} Operation;

/* An expression inside `whole`. */
Term term_part(Term whole, const AstNode *part);
/* For Python text that stands in no file. */
Term term_of_text(RulePass *pass, const char *text);

/* These two are false if it is no call, operator or `.mT`, or unpacks its arguments. */
/* Of a callee that may be several things, it takes one that spells `wanted`. */
bool operation_of_term(RulePass *pass, Term term, const char *wanted, Operation *operation);
/* It has no type if a hole is called. `signature` is for a function that no table has. */
bool operation_of_pattern(RulePass *pass, const Template *code, const AstNode *node,
                          ApiSignature signature, Operation *operation);
/* The arguments of any call, as they are written. */
bool operation_as_written(RulePass *pass, Term call, Operation *operation);
/* Whether a type is the one that a pattern names, in any spelling. */
bool operation_type_fits(RulePass *pass, const char *type, const char *wanted);
/* The argument of `other` that means the same as that of `operation` at `index`, or NULL. */
const OperationArgument *operation_counterpart(const Operation *operation, size_t index,
                                               const Operation *other);
#endif
