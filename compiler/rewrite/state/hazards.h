/* The one table of what can stand in the way of an edit, or come of it. docs/zoos.md and
 * docs/rules.md explain each code. A message names a cause and no site, so that all its sites are
 * listed under it. */
#ifndef COMPILER_REWRITE_STATE_HAZARDS_H
#define COMPILER_REWRITE_STATE_HAZARDS_H

#include "compiler/rewrite/state/units.h"

typedef enum {
    /* No writer can tell, or reach, what matches. Live layers need no such proof. */
    HAZARD_UNDECIDED_ARGUMENTS,
    HAZARD_UNDECIDED_ATTRIBUTE,
    HAZARD_UNDECIDED_CHAIN,
    HAZARD_LAZY_LAYER,
    HAZARD_COMPUTED_CLASS,
    HAZARD_NOT_FOLLOWED,
    HAZARD_NEVER_BUILT,
    HAZARD_CLASS_NOT_FOLLOWED,
    HAZARD_CLASS_ESCAPES,
    HAZARD_CLASS_GOES_OUTSIDE,
    HAZARD_BUILT_INSIDE,
    HAZARD_BUILT_BY_NAME,
    HAZARD_BUILT_IN_CONTEXT,
    HAZARD_PERHAPS_IN_LIBRARY,

    /* No text says exactly the edit. */
    HAZARD_SHARED_SITE,
    HAZARD_SHARED_LINK,
    HAZARD_CANNOT_WRITE,
    HAZARD_USED_WHILE_BUILT,
    HAZARD_READ_WHILE_BUILT,
    HAZARD_ALREADY_THERE,

    /* The result would not run, or would lose what it relies on, whoever writes it. */
    HAZARD_CANNOT_EDIT,
    HAZARD_BREAKS_READ,
    HAZARD_LOSES_IN_PLACE,
    HAZARD_ARGUMENT_MISFITS,

    /* The edit is made. The same edit of the live network has these too. */
    HAZARD_KEYS_CHANGE,
    HAZARD_TYPE_TEST,
    HAZARD_FUSED_BY_NAME,
    HAZARD_LOST_READ,
    HAZARD_UNKNOWN_READ,
    HAZARD_WRITE_TO_WRAPPER,
    HAZARD_STALE_OWNER,
    HAZARD_OWN_FORWARD_LOST,
    HAZARD_RESULT_MUTATED,
    HAZARD_INPUT_MUTATED,
    HAZARD_MAY_LOSE_IN_PLACE,
    HAZARD_CALL_BYPASSED,

    /* The edit is made, with equal results under equal weights. These come of its text. */
    HAZARD_WRAPPER_INITIALISED,
    HAZARD_NOT_SCRIPTABLE,
    HAZARD_NOT_COMPILABLE,

    /* At a call. Each message starts with its rule. */
    HAZARD_UNDECIDED_CALL,
    HAZARD_CALL_NOT_EDITED,
    HAZARD_CALL_LOSES_IN_PLACE,
    HAZARD_CALL_RESULT_MUTATED,
    HAZARD_CALL_READS_MUTATED,
    HAZARD_CALL_INPUT_MUTATED,
    HAZARD_CALL_CHANGES_KEYS,
    HAZARD_TEST_IN_VARIABLE,
    HAZARD_NEEDS_LAMBDA,
    HAZARD_FUSED_LAYER_USED,
    HAZARD_STALE_ANNOTATION,
    HAZARD_COUNT,
} Hazard;

typedef struct {
    DiagnosticKind kind; /* `is_omission` says that the site is left */
    bool is_of_source;   /* style `opt`, which edits live layers, does not have it */
} HazardRow;

extern const HazardRow hazards[HAZARD_COUNT];

void call_hazard_report(Rewrite *rewrite, Hazard hazard, const Unit *unit, Span span, ...);
#endif
