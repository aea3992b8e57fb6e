#include "compiler/rewrite/rules/action.h"

bool rule_inserts(const Rule *rule)
{
    return rule->action == ACTION_INSERT_BEFORE || rule->action == ACTION_INSERT_AFTER;
}

bool rule_acts_at_calls(const Rule *rule)
{
    return rule_inserts(rule) || rule->action == ACTION_ERASE || rule->call || rule->name;
}

bool rule_calls_old_layer(const Rule *rule)
{
    for (size_t i = 0; rule->call && i < rule->call->placeholders.count; i++) {
        const Placeholder *placeholder = &rule->call->placeholders.items[i];
        if (placeholder->kind == PLACEHOLDER_CALLEE ||
            (placeholder->kind == PLACEHOLDER_LAYER && !placeholder->member))
            return true;
    }
    return false;
}
