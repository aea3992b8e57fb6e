/* A `type` with `*`, `?` or `[...]`, none of which matches a dot. */
#ifndef COMPILER_REWRITE_RULES_TYPE_GLOBS_H
#define COMPILER_REWRITE_RULES_TYPE_GLOBS_H
#include "compiler/rewrite/state/units.h"

bool type_is_glob(const char *written);
/* The layers, operators and functions of the framework, for a glob such as `nn.Conv*`. */
StringVec type_glob_in_framework(Rewrite *rewrite, const char *written);
/* The canonical names of all that it means. It goes by the end of a name that is not the
 * framework's, as a plain `type` does. */
StringVec type_glob_expand(Rewrite *rewrite, const char *written);
#endif
