/* A layer's constructor, and what was passed to it. */
#ifndef COMPILER_REWRITE_ANALYSIS_LAYER_ARGUMENTS_H
#define COMPILER_REWRITE_ANALYSIS_LAYER_ARGUMENTS_H
#include "compiler/rewrite/analysis/analysis.h"

/* A constructor that only forwards `*args` has the signature of its base. Empty if not known. */
const ApiSignature *constructor_signature(Analysis *analysis, const Class *cls);
/* Of a def; with `binds_self`, without its first parameter. */
ApiSignature def_signature(Arena *arena, Origin method, bool binds_self);
/* What calling an instance takes. */
ApiSignature entry_signature(Analysis *analysis, const Class *cls);
/* Of a submitted class, its `forward` or `construct`; else nowhere. */
Origin entry_method(Analysis *analysis, const Class *cls);
/* The constructor's parameter, or else that of the framework class behind it, or NULL. */
const ApiParam *constructor_param(Analysis *analysis, const Class *cls, const char *name);
/* What a subclass's constructor calls the argument that it passes on for its base's `name`. That is
 * `name` if it has one so called, or only forwards it; NULL if it computes the value. */
const char *constructor_own_name(Analysis *analysis, const Class *cls, const char *name);
/* Whether the class takes that keyword, for all that is known of it. */
bool constructor_accepts(Analysis *analysis, const Class *cls, const char *name);
/* NULL if it has no named parameter. */
const char *constructor_nearest(Analysis *analysis, const Class *cls, const char *name);
/* How one parameter got its value. */
typedef struct {
    const Argument *last; /* that was passed for it, or NULL */
    bool is_certain;      /* `last` always gives the value; if NULL, the default always does */
} Supply;

Supply argument_supply(Analysis *analysis, const Construction *built, const char *name);
/* The value as a literal, if it is always the same constant; else NULL. */
const char *argument_literal(Analysis *analysis, const Construction *built, const char *name);
/* The expression in the construction's own call that gives the value, or NULL. */
const AstNode *argument_in_call(Analysis *analysis, const Construction *built, const char *name);
/* Whether the value equals one of a match's `args`. */
Verdict argument_verdict(Analysis *analysis, const Construction *built, const char *name,
                         const json_t *wanted);
/* The same as `argument_literal`, unless some code assigns the layer's attribute of that name. */
const char *setting_literal(Analysis *analysis, const Construction *built, const char *name);
/* Whether submitted code gives the class a `__call__`, which runs outside any hooks. */
bool has_own_call(const Class *cls);

#endif
