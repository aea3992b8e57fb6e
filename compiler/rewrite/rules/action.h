/* What kind of edit a rule's action is. */
#ifndef COMPILER_REWRITE_RULES_ACTION_H
#define COMPILER_REWRITE_RULES_ACTION_H
#include "compiler/rewrite/rules/rule.h"

/* `forbid` and `find`, which change nothing. */
bool rule_only_looks(const Rule *rule);
bool rule_inserts(const Rule *rule);
/* Whether it is best done where a layer is called: all but a plain swap or a change of arguments.
 */
bool rule_acts_at_calls(const Rule *rule);
/* Whether the rule's `call` runs the matched layer itself. */
bool rule_calls_old_layer(const Rule *rule);

/* Whether it makes one layer of a chain's, under the first link's key. */
bool rule_fuses(const Rule *rule);
/* Whether the matched layer no longer runs. */
bool rule_drops_old_layer(const Rule *rule);
/* What `set_args` does to an argument, or NULL. */
const ArgumentChange *rule_change_of(const Rule *rule, const char *name);
/* Whether a template holds a matched layer itself, as `LowRank($layer)` does. */
bool template_wraps(const Template *template);

/* Whether the backward pass may read the result of what the rule writes, as that of a sigmoid. */
bool rule_may_need_result(const Rule *rule);

/* The `self` of `self.training`. A layer is switched with the network that holds it, so its own
 * flag will do. */
bool name_reads_mode(const AstNode *name);
bool template_reads_mode(const Template *template);
#endif
