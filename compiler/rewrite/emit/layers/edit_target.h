/* The expression that an edit replaces. It is the call that builds the layers or, where a helper
 * builds them for several callers, one call of that helper:
 *
 *     def conv3x3(i, o): return nn.Conv2d(i, o, 3)    depth 0
 *     self.conv1 = conv3x3(64, width)                 depth 1 */
#ifndef COMPILER_REWRITE_EMIT_LAYERS_EDIT_TARGET_H
#define COMPILER_REWRITE_EMIT_LAYERS_EDIT_TARGET_H
#include "compiler/rewrite/match/rule_pass.h"

enum {
    MAX_HELPER_DEPTH = 4,
};

typedef struct EditTarget EditTarget;

struct EditTarget {
    LayerVec layers; /* all that it gives, which one call builds */
    size_t depth;
    const EditTarget *links; /* for a chain, the target of each link */
    bool can_go;             /* for the value of `self.NAME = ...`: the statement may be removed */
};

/* The call that gives the instance from `depth` helpers away, or nowhere. */
Origin target_origin(RulePass *pass, const Construction *built, size_t depth);
/* The same for a target. */
Origin target_at(RulePass *pass, const EditTarget *target);
const Construction *target_built(const EditTarget *target);

/* An expression of the building call, as it would be written at the target; NULL if it cannot be.
 */
Code *target_expression(RulePass *pass, const EditTarget *target, const AstNode *expression);
/* The same for one of that call's `args` or `keywords`. */
Code *target_argument(RulePass *pass, const EditTarget *target, const AstNode *argument);
/* Whether the building call could stand in place of the target: the helpers do nothing else. */
bool target_can_inline(RulePass *pass, const EditTarget *target);

/* The expression in the building call that gives all of the layers an argument, or NULL. */
const AstNode *target_written(RulePass *pass, const EditTarget *target, const char *name);
/* An argument's value, to be evaluated again beside the call; NULL if that might be noticed. */
Code *target_repeated_argument(RulePass *pass, const EditTarget *target, const char *name);
/* What an `$args` stands for; NULL if that cannot be written at the target. */
Code *target_all_arguments(RulePass *pass, const EditTarget *target,
                           const Placeholder *placeholder);
/* What a template's placeholders stand for at the target; NULL if one cannot be written there, or
 * if an argument would be evaluated other than once. */
TemplateValue *target_values(RulePass *pass, const EditTarget *target, const Template *template);
#endif
