/* The reply's fields and artifacts, but for the graphs. */
#ifndef COMPILER_REWRITE_DRIVER_REPLY_H
#define COMPILER_REWRITE_DRIVER_REPLY_H
#include "compiler/rewrite/state/units.h"

/* Adds `changed`, `rules`, and whichever of the code and the diff the `emit` option names. */
void reply_write(Rewrite *rewrite);
/* `complete` and `needs`, once all diagnostics are settled. */
void reply_write_state(const Rewrite *rewrite);
#endif
