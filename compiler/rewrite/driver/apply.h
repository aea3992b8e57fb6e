/* Applies the rules in order. Each sees the committed result of those before it.
 *
 * `nn.ReLU` means one thing in a file that imports PyTorch and another in one that imports
 * MindSpore, so where a request has both, each rule is decoded and applied once for each. */
#ifndef COMPILER_REWRITE_DRIVER_APPLY_H
#define COMPILER_REWRITE_DRIVER_APPLY_H
#include "compiler/rewrite/driver/findings.h"

/* Leaves the sites in the rewrite's rules. False if an error makes the text useless. */
bool rules_apply(Rewrite *rewrite, Findings *findings);
#endif
