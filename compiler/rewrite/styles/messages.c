#include "compiler/rewrite/styles/messages.h"

const DiagnosticKind style_not_flattened = {
    .severity = SEVERITY_WARNING,
    .code = "not-flattened",
    .format = "`%s` is left as it is, because `%s()` would list the temporaries",
    .hint = "name the variables that are needed",
    .is_omission = true,
};

const DiagnosticKind graph_truncated = {
    .severity = SEVERITY_NOTE,
    .code = "graph-truncated",
    .format = "from this function on, some calls are not entered: children are limited to %d nodes "
              "in all and %d calls deep",
    .hint = "ask for fewer graphs with the `class` option",
};

const DiagnosticKind opt_no_class = {
    .severity = SEVERITY_WARNING,
    .code = "opt-no-class",
    .format = "style `opt` found no network class at the top level of a file, so it added nothing",
    .hint = "check the `class`, `entry` and `framework` options",
};

const DiagnosticKind opt_unsupported = {
    .severity = SEVERITY_ERROR,
    .code = "opt-unsupported",
    .format = "%s: style `opt` edits layers that are already built, so it cannot use %s",
    .hint = "use style `patch` or `flat`, which edit the constructors",
};

const DiagnosticKind opt_edit_not_kept = {
    .severity = SEVERITY_WARNING,
    .code = "opt-edit-not-kept",
    .format = "this edit is not made: style `opt` only copies the methods of top-level "
              "networks, and the top-level functions that those name",
    .hint = "use style `patch` or `flat`, which edit it where it stands",
    .is_omission = true,
};

const DiagnosticKind opt_layer_not_held = {
    .severity = SEVERITY_WARNING,
    .code = "opt-edit-not-kept",
    .format = "this edit may not be made: style `opt` only copies the layers that a network holds",
    .hint = "use style `patch` or `flat`, which edit it where it stands",
    .is_omission = true,
};

const DiagnosticKind opt_name_taken = {
    .severity = SEVERITY_ERROR,
    .code = "opt-name-taken",
    .format = "style `opt` would define `%s`, which this file already does",
    .hint = "rename that definition, or leave its class out with the `class` option",
};

const DiagnosticKind opt_type_test = {
    .severity = SEVERITY_WARNING,
    .code = "type-test",
    .format = "in style `opt`, an instance of %s is of a generated subclass, so this test changes",
    .hint = "use isinstance",
};
