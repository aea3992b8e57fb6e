/* Tells which framework each file is written for. */
#ifndef COMPILER_REWRITE_DRIVER_DETECT_H
#define COMPILER_REWRITE_DRIVER_DETECT_H
#include "compiler/rewrite/state/units.h"

/* Sets each unit's framework, and the rewrite's. */
void frameworks_detect(Rewrite *rewrite);
#endif
