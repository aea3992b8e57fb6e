/* The diagnostics of the styles and of the graphs. */
#ifndef COMPILER_REWRITE_STYLES_MESSAGES_H
#define COMPILER_REWRITE_STYLES_MESSAGES_H
#include "compiler/base/diagnostic.h"

/* After each: the arguments of its format. */
extern const DiagnosticKind style_not_flattened; /* the function, the builtin that it calls */
extern const DiagnosticKind graph_truncated;     /* the limits of nodes and of depth */
extern const DiagnosticKind opt_no_class;
extern const DiagnosticKind opt_unsupported; /* the rule, what it asks for */
extern const DiagnosticKind opt_edit_not_kept;
extern const DiagnosticKind opt_layer_not_held;
extern const DiagnosticKind opt_name_taken; /* the name */
extern const DiagnosticKind opt_type_test;  /* the class */
#endif
