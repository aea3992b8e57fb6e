/* The short names that people give the frameworks' modules. Rules use them, and so does a class
 * that is sent without its file's imports. */
#ifndef COMPILER_REWRITE_FRAMEWORKS_DEFAULT_IMPORTS_H
#define COMPILER_REWRITE_FRAMEWORKS_DEFAULT_IMPORTS_H
#include "compiler/rewrite/frameworks/framework.h"

/* `torch.nn.functional` for "F" and PyTorch. NULL for any other name, or with no framework. */
const ApiSymbol *customary_module(const Framework *framework, const char *name);
#endif
