/* What kind of edit a rule's action is. */
#ifndef COMPILER_REWRITE_RULES_ACTION_H
#define COMPILER_REWRITE_RULES_ACTION_H
#include "compiler/rewrite/rules/rule.h"

bool rule_inserts(const Rule *rule);
/* Whether it is best done where a layer is called: all but a plain swap or a change of arguments.
 */
bool rule_acts_at_calls(const Rule *rule);
/* Whether the rule's `call` runs the matched layer itself. */
bool rule_calls_old_layer(const Rule *rule);
#endif
