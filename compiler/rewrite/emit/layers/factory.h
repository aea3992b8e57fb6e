/* A function that takes a class's arguments and builds what the rule asks for. It can stand
 * wherever the class is named, however the arguments reach it:
 *
 *     def group_norm_for_batch_norm2d(num_features, *args, **kwargs):
 *         return nn.GroupNorm(8, num_features) */
#ifndef COMPILER_REWRITE_EMIT_LAYERS_FACTORY_H
#define COMPILER_REWRITE_EMIT_LAYERS_FACTORY_H
#include "compiler/rewrite/emit/layers/replacement.h"

/* These give NULL if a template needs a local name, or a default that no literal spells. */
Adapter *factory_for_replacement(RulePass *pass, const Replacement *replacement);
Adapter *factory_for_set_args(RulePass *pass, const Module *module, const Class *cls);
#endif
