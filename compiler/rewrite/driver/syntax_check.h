/* Texts that are not Python. Among `files`, one that was sent so costs that file alone, and makes
 * the result incomplete. A lone `source`, or a text that an edit broke, fails the job. Each of
 * these returns false if the job has failed. */
#ifndef COMPILER_REWRITE_DRIVER_SYNTAX_CHECK_H
#define COMPILER_REWRITE_DRIVER_SYNTAX_CHECK_H
#include "compiler/rewrite/state/units.h"

bool syntax_check_lone_source(Rewrite *rewrite);
/* Of the texts that a pass has tried to parse. */
bool syntax_report_faults(Rewrite *rewrite);
/* Compiles every text that the reply holds, so none that Python would refuse is sent. The other
 * files that are not context only have to parse. */
bool syntax_check_result(Rewrite *rewrite);
#endif
