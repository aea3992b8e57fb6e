/* A layer's constructor, and what was passed to it. */
#ifndef COMPILER_REWRITE_LAYERS_ARGUMENTS_H
#define COMPILER_REWRITE_LAYERS_ARGUMENTS_H
#include "compiler/rewrite/layers/layer_pass.h"

/* A constructor that only forwards `*args` has the signature of its base. Empty if not known. */
const ApiSignature *constructor_signature(LayerPass *pass, const Class *cls);
/* What calling an instance takes. */
ApiSignature entry_signature(LayerPass *pass, const Class *cls);
/* Of a submitted class, its `forward` or `construct`; else nowhere. */
Origin entry_method(LayerPass *pass, const Class *cls);
/* The constructor's parameter, or else that of the framework class behind it, or NULL. */
const ApiParam *constructor_param(LayerPass *pass, const Class *cls, const char *name);
/* Whether the class takes that keyword, for all that is known of it. */
bool constructor_accepts(LayerPass *pass, const Class *cls, const char *name);
/* NULL if it has no named parameter. */
const char *constructor_nearest(LayerPass *pass, const Class *cls, const char *name);
/* Reports any argument that the rule names and the layers' one class lacks: by `label`, and if
 * they are the ones edited, also by `$layer` and in `set_args`. */
bool rule_fits_class(LayerPass *pass, const LayerVec *layers, const char *label, bool is_edited);

/* How one parameter got its value. */
typedef struct {
    const Argument *last; /* that was passed for it, or NULL */
    bool is_certain;      /* `last` always gives the value; if NULL, the default always does */
} Supply;

Supply argument_supply(LayerPass *pass, const Construction *built, const char *name);
/* The value as a literal, if it is always the same constant; else NULL. */
const char *argument_literal(LayerPass *pass, const Construction *built, const char *name);
/* The expression in the construction's own call that gives the value, or NULL. */
const AstNode *argument_in_call(LayerPass *pass, const Construction *built, const char *name);
/* Whether the value equals one of a match's `args`. */
Verdict argument_verdict(LayerPass *pass, const Construction *built, const char *name,
                         const json_t *wanted);
#endif
