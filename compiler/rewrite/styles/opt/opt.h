/* Style `opt`: the source stays, and each network gets a subclass that is made from a live
 * instance. The rules edit a working copy of the text, from which the subclasses take their
 * methods; what the rules do to layers becomes code that edits copies of the live ones. */
#ifndef COMPILER_REWRITE_STYLES_OPT_OPT_H
#define COMPILER_REWRITE_STYLES_OPT_OPT_H
#include "compiler/rewrite/state/units.h"

/* Takes out what an earlier rewrite in this style added, which is then written afresh. */
void opt_start(Rewrite *rewrite);
/* Puts the source back, with the additions at its end. */
void opt_finish(Rewrite *rewrite);
#endif
