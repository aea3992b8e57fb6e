#include "compiler/rewrite/state/messages.h"

static const DiagnosticKind kinds[RULE_MESSAGE_COUNT] = {
    [RULE_NOT_AN_EXPRESSION] = {SEVERITY_ERROR, "invalid-template",
                                "%s: `%.200s` is not one Python expression: %s", NULL, true},
    [RULE_TEMPLATE_MISUSE] = {SEVERITY_ERROR, "invalid-template", "%s: %s", NULL, true},
    [RULE_INVALID_PATTERN] = {SEVERITY_ERROR, "invalid-template", "%s: `%.200s` %s", NULL, true},
    [RULE_UNUSED_HOLE] =
        {SEVERITY_ERROR, "invalid-template",
         "%s: it never uses the pattern's `$%s`; to drop that value, call it `$_%s`", NULL, true},
    [RULE_UNKNOWN_PLACEHOLDER] = {SEVERITY_ERROR, "unknown-placeholder",
                                  "%s: there is no placeholder `%s`%s", NULL, true},
    [RULE_MISPLACED_PLACEHOLDER] = {SEVERITY_ERROR, "unknown-placeholder",
                                    "%s: nothing stands behind `%s`: %s", NULL, true},
    [RULE_UNKNOWN_NAME] = {SEVERITY_ERROR, "unknown-name", "%s: %s has no `%s`%s", NULL, true},
    [RULE_NOT_A_TYPE] = {SEVERITY_ERROR, "unknown-name",
                         "%s: `%.200s` names no class, function, operator or method",
                         "for all that a module has, write a glob such as `nn.*`", true},
    [RULE_INVALID_IMPORT] = {SEVERITY_ERROR, "invalid-import",
                             "%s.imports: `%.200s` is not one import statement",
                             "write it as in Python: `from quant import Quant`", true},
    [RULE_UNBOUND_PLACEHOLDER] = {SEVERITY_ERROR, "unbound-placeholder",
                                  "%s: nothing stands behind `%s` at this site%s", NULL, false},
    [RULE_UNKNOWN_NODE] = {SEVERITY_ERROR, "unknown-node", "%s: there is no node `%s`%s",
                           "`\"emit\": [\"table\"]` lists the nodes of the source as it is sent",
                           false},
    [RULE_NODE_NOT_AVAILABLE] = {SEVERITY_ERROR, "node-not-available",
                                 "%s: the result of `%s` cannot be used here: %s", NULL, false},
    [RULE_UNKNOWN_ARGUMENT] = {SEVERITY_ERROR, "unknown-argument",
                               "%s: `%s` has no parameter `%s`%s", NULL, false},
    [RULE_NO_SUCH_INPUT] = {SEVERITY_ERROR, "no-such-input",
                            "%s: `%s` has no input %zu; it has %zu, counted from 0", NULL, false},
    [RULE_IMPOSSIBLE_ACTION] = {SEVERITY_ERROR, "impossible-action", "%s: `%s` %s", NULL, false},
    [RULE_NAME_TAKEN] = {SEVERITY_ERROR, "name-taken",
                         "%s: the class `%s` already has an attribute `%s`",
                         "choose another `name`, or leave it out", false},
    [RULE_FORBIDDEN] = {SEVERITY_ERROR, "forbidden", "%s", NULL, false},
    [RULE_UNEXPECTED_COUNT] = {SEVERITY_ERROR, "unexpected-count",
                               "%s: expected %s %zu, and found %zu", NULL, false},
    [RULE_INVALID_RESULT] = {SEVERITY_ERROR, "invalid-result",
                             "%s: the edited text would not be valid Python: %s", NULL, false},
    [RULE_GENERATED_FILE] = {SEVERITY_NOTE, "generated-file",
                             "this file says that it is generated, so the edit may be overwritten",
                             "edit what it is generated from, or exclude it", false},
    [RULE_UNKNOWN_CONTEXT] = {SEVERITY_ERROR, "unknown-file",
                              "context: no file `%.200s` was sent%s", NULL, true},
    [RULE_CONTEXT_SKIPPED] = {SEVERITY_WARNING, "context-skipped",
                              "%s is not read, because of line %u: %s", NULL, .is_omission = true},
    [RULE_UNSEEN_TYPE] = {SEVERITY_WARNING, "unseen-type",
                          "%s: the source has nothing called `%s`%s", NULL, false},
    [RULE_UNDEFINED_NAME] = {SEVERITY_WARNING, "undefined-name",
                             "%s: `%s` is not defined in this file",
                             "add its import to the rule's `imports`", false},
    [RULE_MISSING_NAME] = {SEVERITY_WARNING, "undefined-name",
                           "%s: this file is left as it is: `%s` is not defined in it",
                           "add its import to the rule's `imports`", .is_omission = true},
    [RULE_OWN_CODE] =
        {SEVERITY_NOTE, "template-code",
         "%s: left as it is: the template runs this code, which would then call itself", NULL,
         false},
};

Diagnostic *rule_report(Rewrite *rewrite, RuleMessage message, const Unit *unit, Span span, ...)
{
    va_list arguments;
    va_start(arguments, span);
    Diagnostic *diagnostic =
        diag_vreport(rewrite->comp, &kinds[message], unit ? unit->file : NULL, span, arguments);
    va_end(arguments);
    return diagnostic;
}

const char *rule_suggestion(Rewrite *rewrite, const char *nearest)
{
    return nearest ? string_format(rewrite->arena, "; the nearest is `%s`", nearest) : "";
}
