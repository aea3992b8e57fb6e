/* A rule's `weights`. The server only checks them: the client evaluates them, on live layers. */
#ifndef COMPILER_REWRITE_RULES_WEIGHTS_H
#define COMPILER_REWRITE_RULES_WEIGHTS_H
#include "compiler/rewrite/rules/rule.h"

/* Reports what is wrong with them, in a rule that is otherwise decoded. */
void weights_check(Rewrite *rewrite, const Rule *rule, const json_t *weights);
#endif
