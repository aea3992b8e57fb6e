/* The diagnostics of rules and their templates. docs/rules.md explains each. */
#ifndef COMPILER_REWRITE_STATE_MESSAGES_H
#define COMPILER_REWRITE_STATE_MESSAGES_H
#include "compiler/rewrite/state/units.h"

typedef enum {
    RULE_NOT_AN_EXPRESSION,
    RULE_TEMPLATE_MISUSE,
    RULE_INVALID_PATTERN,
    RULE_UNUSED_HOLE,
    RULE_UNKNOWN_PLACEHOLDER,
    RULE_MISPLACED_PLACEHOLDER,
    RULE_UNKNOWN_NAME,
    RULE_NOT_A_TYPE,
    RULE_INVALID_IMPORT,
    RULE_UNBOUND_PLACEHOLDER,
    RULE_UNKNOWN_NODE,
    RULE_NODE_NOT_AVAILABLE,
    RULE_UNKNOWN_ARGUMENT,
    RULE_NO_SUCH_INPUT,
    RULE_IMPOSSIBLE_ACTION,
    RULE_NAME_TAKEN,
    RULE_FORBIDDEN,
    RULE_UNEXPECTED_COUNT,
    RULE_INVALID_RESULT,
    RULE_UNKNOWN_CONTEXT,
    RULE_CONTEXT_SKIPPED,
    RULE_UNSEEN_TYPE,
    RULE_UNDEFINED_NAME,
    RULE_MISSING_NAME,
    RULE_OWN_CODE,
    RULE_GENERATED_FILE,
    RULE_MESSAGE_COUNT,
} RuleMessage;

/* Every message starts by naming a rule or a part of one; the arguments are the rest of its
 * format's. `unit` is NULL if there is no position. */
Diagnostic *rule_report(Rewrite *rewrite, RuleMessage message, const Unit *unit, Span span, ...);
/* "; the nearest is `name`", or "" for NULL. */
const char *rule_suggestion(Rewrite *rewrite, const char *nearest);
#endif
