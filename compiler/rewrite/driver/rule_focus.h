/* Tells the resolver what a rule is about. */
#ifndef COMPILER_REWRITE_DRIVER_RULE_FOCUS_H
#define COMPILER_REWRITE_DRIVER_RULE_FOCUS_H
#include "compiler/rewrite/rules/rule.h"

/* Sets the rewrite's focus, and binds the types of the rule's match. */
void focus_on_rule(Rewrite *rewrite, Rule *rule);
#endif
