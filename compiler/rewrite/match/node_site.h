/* A match among the nodes of a function, and what can be asked of its nodes. */
#ifndef COMPILER_REWRITE_MATCH_NODE_SITE_H
#define COMPILER_REWRITE_MATCH_NODE_SITE_H
#include "compiler/rewrite/analysis/callee.h"
#include "compiler/rewrite/match/rule_pass.h"
#include "compiler/rewrite/state/messages.h"

/* What a match that has an `as` found. */
typedef struct {
    const char *label;
    GraphNode *node;      /* NULL if the match asks nothing of the value */
    const AstNode *value; /* the input that it matched; NULL for a root or a link */
    const char *text;     /* in its place, for a hole that a default or a layer's setting fills */
} Capture;

/* One place where a rule's match holds. */
typedef struct {
    RulePass *pass;
    Unit *unit;
    const Graph *graph;
    NodeVec links;        /* one, unless the match is a chain */
    NodeVec inner;        /* what `inputs` or a pattern matched, each before its own inputs */
    AstVec statements;    /* that a pattern followed: assignments, and the `if`s around them */
    const Template *call; /* what replaces a pattern here */
    AstVec borrowers;     /* other reads of its inner values, which need only a type or a device */
    const AstNode *stand_in; /* the variable that those read instead */
    VEC(Capture) captures;
    const char *new_attribute; /* that holds $new */
    bool is_delegated;         /* layers/ matched it, and gives the warnings */
    bool has_other_classes;    /* of a fusion: a link is of its class only in some instances */
    bool keeps_calls;          /* of a fusion: only the constructor changes */
} NodeSite;

typedef VEC(NodeSite *) NodeSiteVec;

const Graph *pass_graph(RulePass *pass, Unit *unit, const AstNode *function);

GraphNode *site_first(const NodeSite *site);
GraphNode *site_last(const NodeSite *site);
/* The node that a placeholder's label names, or the first link if it has none. */
const Capture *site_capture(const NodeSite *site, const char *label);
/* "line 12", with the path if it is not in `from`. In the source as it was sent. */
const char *pass_location(const RulePass *pass, Origin at, const Unit *from);
/* Warns that the site is left as it is, and returns false. */
bool site_decline(const NodeSite *site, const GraphNode *node, const char *reason);
/* Reports that the node cannot take the action at all, and returns false. */
bool site_refuse(const NodeSite *site, const GraphNode *node, const char *reason);
/* The node's input, or NULL after an error. */
const GraphInput *site_input(const NodeSite *site, const GraphNode *node, size_t index);

/* Whether the node calls a layer, network, container or primitive. */
bool node_calls_layer(const GraphNode *node);
/* The same, unless the call builds it too, as `ops.Concat(1)(items)` does. */
bool node_calls_held_layer(const GraphNode *node);
/* Whether its syntax is an expression that another can replace. */
bool node_is_expression(const GraphNode *node);
/* The variable in `variable = <node>` or `variable += ...`, or NULL. */
const AstNode *node_variable(const GraphNode *node);
/* A base class may also be built on its own, and then `self.act` is not what its subclasses make
 * of it. */
Callee callee_in_any_instance(RulePass *pass, Unit *unit, const AstNode *call);
/* The instances that a call may call. */
ConstructionVec node_instances(RulePass *pass, Unit *unit, const GraphNode *node);
/* Whether the callee may be a `partial`, and one that passes arguments ahead of the call's own. */
bool call_is_partial(RulePass *pass, Unit *unit, const AstNode *call);
bool call_binds_by_position(RulePass *pass, Unit *unit, const AstNode *call);
/* The input that is passed for a parameter, or NULL. */
const GraphInput *node_input_named(const GraphNode *node, const char *parameter);
/* The innermost def, class or module whose body holds `node`. */
const AstNode *body_around(const AstNode *node);

/* A constant, a signed one, or a tuple or list of such. */
bool expression_is_literal(const AstNode *expression);
/* A slice is no value outside its brackets. */
bool expression_holds_slice(const AstNode *expression);
/* Whether a call could be written a second time, for all that its callee and arguments do. */
bool arguments_are_repeatable(const AstNode *call);
/* The text of a literal or a name, with the precedence that it has. */
Code *code_literal(Arena *arena, const char *text);
#endif
