/* The symbol tree of one function: a node for each call, operator, input, output and compound
 * statement, in order of evaluation, with an edge from each result to whatever may read it.
 *
 * The graph is flat although the text need not be: `f(g(x))` and `t = g(x); f(t)` give the same
 * nodes. Names, constants, attributes and displays make no node; data flows through them. */
#ifndef COMPILER_REWRITE_ANALYSIS_GRAPH_H
#define COMPILER_REWRITE_ANALYSIS_GRAPH_H
#include "compiler/rewrite/frameworks/framework.h"
#include "compiler/rewrite/state/units.h"

/* After each kind: what `ast` is. */
typedef enum {
    NODE_INPUT,          /* a parameter, but for `self` */
    NODE_OUTPUT,         /* a return statement */
    NODE_CALL_CELL,      /* a call, as are the next five */
    NODE_CALL_PRIMITIVE, /* of a MindSpore operator object */
    NODE_CALL_FUNCTION,  /* also of an own method, and of whatever is not resolved */
    NODE_CALL_METHOD,    /* of a tensor or another value */
    NODE_TREE,           /* of a network whose class was submitted */
    NODE_CELL_CONTAINER,
    NODE_MATH_OPS,     /* an operator, a subscript or an augmented assignment */
    NODE_CONTROL_FLOW, /* if, for, while, with, try, match, or a conditional expression */
    NODE_PYTHON,       /* anything else */
    NODE_KIND_COUNT,
} NodeKind;

typedef struct GraphNode GraphNode;
typedef VEC(GraphNode *) NodeVec;

typedef struct {
    const AstNode *expression; /* a starred argument is the AST_STARRED */
    const char *parameter;     /* the callee's name for it, if that is known */
    NodeVec providers;         /* every node whose result may be, or be part of, this value */
    /* The node whose whole result this is on every path, directly or through variables. NULL for
     * a merge of paths, an unpacked item, an attribute, a display or a constant. */
    GraphNode *source;
} GraphInput;

struct GraphNode {
    const char *name;
    NodeKind kind;
    const char *type;        /* "torch.nn.ReLU", "operator.add", ".view"; NULL if not just one */
    const ApiSymbol *symbol; /* of `type`, if it is the framework's; for a method, the tensor's */
    const AstNode *ast;
    const AstNode *statement; /* the innermost that is or holds `ast`; the def for an input */
    Span span;                /* of `ast`; for a clause, from its keyword */
    uint32_t index;           /* in the graph's `nodes` */
    /* The operands as written, in the callee's parameter order where that is known, a method's
     * receiver first. A return has its value; a branch its test; a `for` its iterable. */
    VEC(GraphInput) inputs;
    NodeVec providers; /* of all inputs and of the callee, each once */
    NodeVec users;     /* in order of evaluation, each once */
    AstVec reads;      /* the names that may read its result from a variable */
    bool mutates;      /* it writes to its first input, and so provides that value from here on */
    GraphNode *parent; /* the branch, loop or comprehension around it, or NULL */
    NodeVec children;  /* the nodes of which it is the parent */
};

typedef struct {
    Unit *unit;
    const AstNode *function;
    const AstNode *class_def; /* of which the function is a method, or NULL */
    NodeVec nodes;            /* all, in order of evaluation; a parent precedes its children */
    NodeVec top;              /* those with no parent */
    Map by_name;
    Map by_ast;
} Graph;

/* Of a def, or the body of a class or module, in the unit's current text. Each call builds it anew.
 * A def inside it is one opaque node; the calls in its lambdas and comprehensions are children of
 * theirs. */
const Graph *graph_build(Rewrite *rewrite, Unit *unit, const AstNode *function);

/* These give NULL if there is no such node. */
GraphNode *graph_node_named(const Graph *graph, const char *name);
GraphNode *graph_node_at(const Graph *graph, const AstNode *ast);

/* As on the wire: "CallCell". Indexed by kind; ends with NULL. */
extern const char *const node_kind_names[];

/* The last name in `a.b`, `b`, `a.b[0]` or `b()`; else NULL. */
Name graph_last_name(const AstNode *expression);
/* What a node or a temporary for this syntax is called, before repeats are numbered. */
const char *graph_stem_of(const AstNode *ast);
/* `stem`, or `stem_1` and so on: the first that is not among the `taken`, to which it is added. */
const char *graph_number_name(Arena *arena, Map *taken, const char *stem);

/* The class of which a def is a method, or NULL. */
const AstNode *graph_class_of(const AstNode *function);
/* The unit's defs that the `class` and `entry` options name, in source order. */
AstVec graph_entries(Rewrite *rewrite, Unit *unit);
#endif
