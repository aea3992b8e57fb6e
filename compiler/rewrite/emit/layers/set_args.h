/* The action `set_args` on layers. */
#ifndef COMPILER_REWRITE_EMIT_LAYERS_SET_ARGS_H
#define COMPILER_REWRITE_EMIT_LAYERS_SET_ARGS_H
#include "compiler/rewrite/emit/layers/edit_target.h"

bool set_args_is_applied(RulePass *pass, const Construction *built);
/* Whether the target's own argument list can say all that the rule asks for. */
bool set_args_fits(RulePass *pass, const EditTarget *target);
/* These two need a target that fits. The first edits one of depth 0 argument by argument; the
 * second writes the building call anew, or gives NULL. */
void set_args_in_place(RulePass *pass, const EditTarget *target);
Code *set_args_call(RulePass *pass, const EditTarget *target);
/* Edits the call of a helper that hands its `**kwargs` on to the class. False if it is none. */
bool set_args_through_helpers(RulePass *pass, const EditTarget *target);
/* Binds the arguments with a `partial` where the class is named, if no call would override them.
 * `partial` is the call that the name already stands in, or NULL. */
bool set_args_at_naming(RulePass *pass, const LayerVec *layers, const AstNode *partial);
#endif
