/* What the files of this folder share. Every name that they generate, but for the classes, starts
 * with `_graft_`. */
#ifndef COMPILER_REWRITE_STYLES_OPT_PLAN_H
#define COMPILER_REWRITE_STYLES_OPT_PLAN_H
#include "compiler/rewrite/resolve/resolve.h"
#include "compiler/rewrite/styles/style.h"
#include "compiler/rewrite/text/layout.h"

#define OPT_PREFIX "_graft_"
/* The class variable that tells a generated class. */
#define OPT_MARK OPT_PREFIX "opt"

/* The code that gives a matched layer. */
typedef struct {
    const char *label;
    const char *code;
} LayerCode;

typedef VEC(LayerCode) LayerCodeVec;

/* A layer that a rule at a call site gives each instance of a class. */
typedef struct {
    Unit *unit;
    Name class_name;
    const char *attribute;
    LayerCodeVec layers;
} Addition;

/* The attribute of a class under which no layer is edited. */
typedef struct {
    Name holder;
    Name attribute;
} Spared;

/* An argument that a subclass only hands to its base class, which keeps it under another name. */
typedef struct {
    Name cls;
    Name parameter;
    const char *attribute;
} Relayed;

/* What one rule does to the live layers. */
typedef struct {
    Rule *rule;
    const Framework *framework;
    size_t number;
    bool edits_layers;
    bool takes_one_input; /* every layer that it matches does */
    VEC(Addition) additions;
    VEC(Spared) spared;
    VEC(Relayed) relayed;
} Step;

typedef VEC(const Construction *) Matched;

typedef struct OptPlan {
    SpanVec *earlier;     /* by unit: what an earlier rewrite added, in the text as sent */
    const AstTree **sent; /* by unit: the tree before any rule */
    VEC(Step *) steps;
    Map layer_sites; /* see opt_site_key */
} OptPlan;

/* classes.c: the top-level classes of a unit that get a subclass, in source order. */
ClassVec opt_classes_of(Rewrite *rewrite, Unit *unit);
bool opt_has_subclass(Rewrite *rewrite, const Class *cls);
/* Whether its instances may be among the layers of a network, which are all that is copied. */
bool opt_may_be_layer(const Class *cls);
/* Warns of each `type(x) is C` in a def that a generated subclass of C would fail. */
void opt_check_type_tests(Rewrite *rewrite, Unit *unit, const AstNode *function);

/* steps.c */
Str opt_site_key(Arena *arena, const Site *site);
/* The rule's links; a match that is no chain is its own only link. */
MatchVec opt_links_of(Arena *arena, Rule *rule);
/* What the current rule's sites build. */
Matched opt_matched_constructions(Rewrite *rewrite);

/* limits.c: these report `opt-unsupported` for the current rule. */
void opt_check_layer_rule(Rewrite *rewrite, const MatchVec *links);
/* Only the templates that are evaluated as the layers are copied. */
void opt_check_construction(Rewrite *rewrite);

/* live.c: these record edits that add the steps' code to the working copy. */
bool opt_needs_forward(const Step *step);
void opt_write_forward(Rewrite *rewrite, Unit *unit, const Step *step);
void opt_write_steps(Rewrite *rewrite, Unit *unit);
/* The arguments of the call that runs a unit's steps; NULL if it has none. */
const char *opt_step_names(Rewrite *rewrite, const Unit *unit);

/* match.c: a lambda that tells whether a live layer matches. */
void opt_write_test(Rewrite *rewrite, Unit *unit, Buffer *out, const Match *match);
/* A Python literal of text. */
void opt_write_string(Buffer *out, const char *text);

/* support.c */
/* The helpers that `text` names, and those that they do in turn. */
StringVec opt_support_for(Arena *arena, const Framework *framework, Str text);
/* Text that is indented by four spaces a level, as the tree's file would indent it. */
const char *opt_reindent(Arena *arena, const AstTree *tree, Str first_level, const char *text);
/* Leaves the layers of subclasses that cannot be built again from what they keep. */
void opt_leave_forgetful_subclasses(RulePass *pass, Step *step);
#endif
