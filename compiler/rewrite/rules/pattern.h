/* A pattern: the code to find, written as code. Each `$hole` stands for a value, and `where` may
 * give a hole forms of its own, so that one pattern covers the variants of a computation. */
#ifndef COMPILER_REWRITE_RULES_PATTERN_H
#define COMPILER_REWRITE_RULES_PATTERN_H
#include "compiler/rewrite/rules/template.h"

/* An item of a form's `let`: a name for the rule's template, and the code that it stands for. */
typedef struct {
    const char *name;
    const Template *value;
} PatternLet;

typedef struct {
    const Template *code;
    VEC(PatternLet) lets;
    const Template *then; /* what the form makes of the rule's `call`, which is its `$0`; or NULL */
} PatternForm;

typedef VEC(PatternForm) PatternFormVec;

typedef enum {
    HOLE_ANY,
    HOLE_NUMBER,
    HOLE_TENSOR,
} HoleKind;

typedef struct {
    const char *name;
    HoleKind kind;
    PatternFormVec forms; /* the first that fits wins; none: any value */
} Hole;

typedef struct Pattern {
    PatternFormVec forms;
    Map holes;        /* by name */
    const Hole *like; /* whose type and device the inner values have, or NULL */
} Pattern;

/* Of a normalised match; NULL if it has no pattern. It reports what is wrong. */
const Pattern *pattern_decode(Rewrite *rewrite, const Rule *rule, const json_t *match);
/* The `call` of a rule that replaces a pattern. `text` is NULL if it has only a `layer`. */
const Template *pattern_decode_call(Rewrite *rewrite, const Rule *rule, const char *text);

/* Whether it has more than operators and methods, which any arithmetic may use. */
bool pattern_names_function(const Pattern *pattern);
bool pattern_uses_import(const Pattern *pattern, const Import *import);

/* What a site has behind a name of the rule's `call`. */
typedef struct {
    const char *name;
    const Template *value; /* from a `let`; NULL for a hole */
} Filling;

typedef VEC(Filling) FillingVec;

/* The rule's `call` for one site: each `let` is written out, and a keyword argument that needs
 * something which the site lacks is left out. `form` is that of the whole pattern. */
const Template *pattern_fill_call(Rewrite *rewrite, const Rule *rule, const PatternForm *form,
                                  const FillingVec *fillings);
#endif
