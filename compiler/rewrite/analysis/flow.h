/* Dataflow for a walk over one function: what each variable holds at the current point, and in
 * the end which nodes provide each value. A loop's values depend on later ones, so providers are
 * only worked out once the walk is over. */
#ifndef COMPILER_REWRITE_ANALYSIS_FLOW_H
#define COMPILER_REWRITE_ANALYSIS_FLOW_H
#include "compiler/rewrite/analysis/graph.h"

typedef struct Flow Flow;
typedef struct Slot Slot;
typedef struct Junction Junction;
typedef VEC(Flow *) FlowVec;

/* A value: a node's result, a merge of paths, or something made of other values. */
struct Flow {
    FlowVec parts;
    FlowVec dependents;
    uint32_t nesting; /* how many displays deep its parts go */
    bool is_display;  /* `parts` are its items, in order */
    bool is_derived;  /* on some path it is not a node's whole result */
    /* Where paths merge, the branch or loop that stands in for providers past a limit. */
    GraphNode *owner;
    NodeVec providers;
    const GraphNode *last_visitor;
    VEC(Slot *) holders;
};

/* A variable, or an attribute of `self`. */
struct Slot {
    Flow *value;
    Flow *closed_over; /* takes each later value, for the defs that read the variable */
};

typedef struct {
    Slot *slot;
    Flow *before;
} Change;

typedef VEC(Change) ChangeVec;

typedef struct {
    Arena *arena;
    Flow *nothing; /* has no provider: a constant, a global */
    Map slots;
    FlowVec results; /* by node index */
    FlowVec derived;
    ChangeVec trail;          /* the changes on the current path, to undo */
    ChangeVec history;        /* all changes, undoing included */
    bool is_dead;             /* after a return, raise, break or continue */
    VEC(Junction *) catchers; /* any change may be the last before control goes to one of these */
} Dataflow;

/* A point where paths meet. The cost of an arrival is that of the changes since the last. */
struct Junction {
    GraphNode *owner;
    size_t cursor; /* in the history */
    bool is_reached;
    Map merges; /* Slot to Flow */
};

void flow_start(Dataflow *data, Arena *arena);
/* Call it once for each node, in order. */
Flow *flow_result(Dataflow *data, GraphNode *node);
/* Empty until parts are added. */
Flow *flow_merge(Dataflow *data, GraphNode *owner);
Flow *flow_composite(Dataflow *data);
void flow_add_part(Dataflow *data, Flow *whole, Flow *part);
/* An attribute or an item of `value`. */
Flow *flow_part_of(Dataflow *data, Flow *value);

Slot *flow_slot(Dataflow *data, const void *key);
void flow_bind(Dataflow *data, Slot *slot, Flow *value);
/* Gives a changed value to the slot and to those that were assigned the same one. */
void flow_mutate(Dataflow *data, Slot *slot, Flow *value);
/* What a def that is made here may find in the slot when it is called. */
Flow *flow_close_over(Dataflow *data, Slot *slot);

/* A point of the current path, from which to start another. */
typedef struct {
    size_t depth;
    bool is_dead;
} Fork;

Fork flow_fork(const Dataflow *data);
void flow_rewind(Dataflow *data, Fork fork);

Junction *junction_open(Dataflow *data, GraphNode *owner);
/* For the head of a loop: from here on the slot holds whatever later arrivals bring as well. */
void junction_anticipate(Dataflow *data, Junction *junction, Slot *slot);
void junction_arrive(Dataflow *data, Junction *junction);
/* Goes on from the junction, with the merge of all that arrived. */
void junction_leave(Dataflow *data, Junction *junction);

/* Fills each flow's providers, in order of evaluation, and each owner's. */
void flow_solve(Dataflow *data, const NodeVec *nodes);
#endif
