/* `set_args` on the call of a function or method, or on the call that builds a layer. */
#ifndef COMPILER_REWRITE_EMIT_CALLS_SET_ARGS_H
#define COMPILER_REWRITE_EMIT_CALLS_SET_ARGS_H
#include "compiler/rewrite/match/node_site.h"

/* A call whose arguments are to change, and the parameters of what it calls. */
typedef struct {
    const NodeSite *site;
    const AstNode *call;
    const ApiSignature *signature; /* empty if it is not known */
} ArgumentList;

/* These two return false after a diagnostic. */
bool arguments_check(const ArgumentList *list);
/* Lets one change's template read other arguments, which stay in the call or change too. */
bool arguments_share(const ArgumentList *list, const ArgumentChange *change, TemplateValue *values);
/* `values` has an item for each of the rule's changes. */
void arguments_set(const ArgumentList *list, TemplateValue *const *values);
bool arguments_are_set(const ArgumentList *list);

bool set_args_is_done(const NodeSite *site);
/* The arguments of a layer are set by new_layer_build; this then only calls the new one. */
bool set_args_site(const NodeSite *site);
#endif
