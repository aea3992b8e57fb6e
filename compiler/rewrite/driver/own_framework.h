/* A framework's own source among the files. Code that imports the framework gets the classes of its
 * table, as any code does. Its own modules also reach them directly, where they define them or by a
 * relative import. An edit there would import the framework while it is still loading. */
#ifndef COMPILER_REWRITE_DRIVER_OWN_FRAMEWORK_H
#define COMPILER_REWRITE_DRIVER_OWN_FRAMEWORK_H
#include "compiler/rewrite/state/units.h"

/* Reports each such use of what the current rule is about. */
void own_framework_report(Rewrite *rewrite);
#endif
