/* Makes diagnostics final: at their place in the source as sent, and without those of context files
 * or of lines that say `# graft: ignore[CODE]`. */
#ifndef COMPILER_REWRITE_DRIVER_FINDINGS_H
#define COMPILER_REWRITE_DRIVER_FINDINGS_H
#include "compiler/rewrite/state/units.h"

typedef struct {
    Rewrite *rewrite;
    size_t settled; /* how many of the compilation's diagnostics are final */
} Findings;

/* For those that were reported since the last call, by `rule` if that is not NULL. */
void findings_settle(Findings *findings, const Rule *rule);
#endif
