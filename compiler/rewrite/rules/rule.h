/* A decoded rule: a match and one action. */
#ifndef COMPILER_REWRITE_RULES_RULE_H
#define COMPILER_REWRITE_RULES_RULE_H
#include "compiler/rewrite/rules/packs.h"
#include "compiler/rewrite/rules/pattern.h"

typedef struct Match Match;
typedef VEC(Match *) MatchVec;

/* A key that was not given is empty or NULL, and holds for everything. */
struct Match {
    StringVec written_types;
    StringVec types;     /* canonical qualified names; "operator.add"; ".view" */
    StringVec spellings; /* of a ban: the methods and operators that spell `types` */
    bool subclasses;
    StringVec attrs; /* these four are globs: see globs_admit */
    StringVec classes;
    StringVec functions;
    StringVec files;
    const json_t *args; /* parameter name to constant; a list stands for a tuple too */
    StringVec nodes;
    StringVec kinds;
    bool is_outermost;
    bool is_reused;
    MatchVec inputs; /* NULL for any */
    MatchVec chain;
    MatchVec exceptions; /* `not` */
    const Pattern *pattern;
    const char *label; /* `as` */
};

typedef enum {
    ACTION_REPLACE,
    ACTION_INSERT_BEFORE,
    ACTION_INSERT_AFTER,
    ACTION_ERASE,
    ACTION_SET_ARGS,
    ACTION_SET_INPUT,
    ACTION_FORBID,
    ACTION_FIND,
} Action;

typedef struct {
    const char *name;
    const Template *value; /* NULL removes the argument */
} ArgumentChange;

typedef struct {
    const Unit *unit;
    uint32_t offset;     /* in the source as sent */
    const char *details; /* for `find`: a JSON object, as text; or NULL */
} Site;

struct Rule {
    const char *where;          /* "rules[0]", for messages */
    size_t entry;               /* its index in the request's `rules`, or that of its pack */
    bool needs_mention;         /* `if_named` */
    const Framework *framework; /* of the only files that it is for, or NULL */
    Match match;
    Action action;

    /* To replace or insert: either template, or both. */
    const Template *layer;
    const Template *call;
    const char *name; /* of the new layer's attribute, or NULL */
    bool has_weights; /* the new layer's parameters are made from the matched layers' */

    size_t index; /* the input that insert_before or set_input acts on */
    bool all_inputs;
    const char *node;            /* set_input */
    VEC(ArgumentChange) changes; /* set_args, by name */
    const char *message;         /* forbid */

    ImportVec imports;
    Map derived; /* see template_derive */
    size_t expect_min;
    size_t expect_max;
    VEC(Site) sites;
};

/* Decodes one normalised rule for the rewrite's framework, or reports why not. */
bool rule_decode(Rewrite *rewrite, const ListedRule *listed, Rule *rule);
/* Reports a `$label` that names nothing in the rule's match. */
void rule_report_unknown_label(Rewrite *rewrite, const Rule *rule, const Template *template,
                               const char *label);
/* The list of strings under a key of normalised options; empty if it is absent. */
StringVec strings_decode(Arena *arena, const json_t *object, const char *key);
/* Whether a template names what one of the rule's own imports binds. */
bool rule_uses_import(const Rule *rule, const Import *import);
/* Reports each `type` that claims to be the framework's and is not. */
void match_check_types(Rewrite *rewrite, const Match *match, const char *where);
/* Fills `types` at every depth, for the current texts. */
void match_bind_types(Rewrite *rewrite, Match *match, const char *where);

/* Whether a match picks calls (as `node`, `kind`, `inputs`, `pattern` and `function` do) rather
 * than layers wherever they are built. For a chain: whether it or any link does. */
bool match_picks_calls(const Match *match);
/* Whether it has `type`, perhaps `subclasses`, and nothing else. */
bool match_is_only_types(const Match *match);
/* Adds the other spellings of the functions, methods and operators among its types. */
void match_add_spellings(Rewrite *rewrite, Match *match);
/* A method, an operator or a builtin, which any code may use with no import. */
bool type_is_generic(const char *type);
/* The link of a chain, or the match at any depth, that `as` gave this name; else NULL. */
const Match *match_labelled(const Match *match, const char *label);
/* Whether `types` is empty or holds this canonical name. It does not look at subclasses. */
bool match_has_type(const Match *match, const char *qualified);
#endif
