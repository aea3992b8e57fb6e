/* The state of the abstract interpreter.
 *
 * Local variables are flow-sensitive: a branch is run, undone through a trail and joined with the
 * other. Objects are not undone. A write to one replaces the old value only if it is certain, that
 * is, if the object was born after the last undecided branch was entered; otherwise it adds a
 * possibility. One clock orders births, branches and loops for this purpose. */
#ifndef COMPILER_REWRITE_RESOLVE_STATE_H
#define COMPILER_REWRITE_RESOLVE_STATE_H
#include "compiler/rewrite/resolve/reach.h"
#include "compiler/rewrite/resolve/resolve.h"

typedef struct Interpreter Interpreter;
typedef struct Frame Frame;
typedef struct Loop Loop;
typedef struct Run Run;
typedef struct Named Named;
typedef struct Built Built;
typedef struct Guard Guard;

typedef struct CallRecord CallRecord;
typedef struct ModuleInfo ModuleInfo;
typedef struct ClassInfo ClassInfo;
typedef VEC(const Atom *) AtomVec;
typedef uint32_t Tick;

enum {
    SMALL_INTEGERS = 1025,
    INLINE_ARGUMENTS = 16, /* room on the stack for those of one call */
    MAX_IDLE_WORK = 5000,
    COSTLY_WORK = 10000,
    COSTLY_WORK_FOR_ARGUMENTS = 50000,
    MAX_CALL_DEPTH = 48,
    MAX_CALL_NESTING = 1200, /* of the interpreter's own recursion; one tree may add its depth */
};

#define NO_VALUE ((Value){0})
#define NOWHERE ((Origin){0})

typedef enum {
    TRUTH_FALSE = 1,
    TRUTH_TRUE = 2,
    TRUTH_EITHER = TRUTH_FALSE | TRUTH_TRUE,
} Truth;

/* How a statement ends. Of two branches, the earlier in this list stands for both. */
typedef enum {
    FLOW_NEXT,
    FLOW_CONTINUE,
    FLOW_BREAK,
    FLOW_RETURN,
    FLOW_RAISE,
} Flow;

/* A variable, attribute or dict value. The ticks tell what a loop carries between its turns. */
typedef struct {
    Value value;
    Tick written;
    Tick read;
    uint32_t mark;
    uint32_t partner : 30;    /* scratch: an index, for joining branches and grouping methods */
    uint32_t is_fallback : 1; /* a builtin or star import, not the module's own */
    uint32_t is_pending : 1;  /* its import is made when it is first read */
} Cell;

typedef struct {
    Cell *cell;
    Value value;
    Tick written;
} Change;

typedef VEC(Change) ChangeVec;

/* An attribute, or an item of a dict. */
typedef struct {
    Name key;    /* NULL if it is computed */
    Name prefix; /* the known start of a computed key, or NULL */
    Value key_value;
    Cell cell;
    Origin written;
    Tick stored;
    bool optional;
    bool repeated;
    bool holds_focus; /* see receivers.c */
} Entry;

typedef struct {
    VEC(Entry *) entries;
    VEC(Entry *) computed;
    const Atom *other_key; /* see entry_key_value */
    Map index;             /* of the named entries, once they are many */
    Arena *arena;
} Table;

/* An outer statement, as its module is imported. What it allocates is global. */
typedef struct {
    Origin statement;
    bool is_filled; /* see registries.c */
} Maker;

struct Object {
    Tick born;
    Tick surveyed; /* when its length, or the absence of a key, was last relied on */
    uint32_t mark;
    bool sealed; /* a built network, which may stand for several */
    bool holds_no_layers;
    bool is_plain_layer; /* a library's, and no container */
    bool is_no_registry;
    bool is_surveyed; /* these two: see receivers.c */
    bool holds_focus;
    const Context *context; /* of an instance of a submitted class */
    Maker *maker;           /* NULL unless it is global */
    const Object *home;     /* the network that was being built when it was born */
    Table *table;
    ElementVec elements;
    const Atom *payload; /* the dict or list that an instance of a subclass of one is */
};

struct Context {
    const bool *called; /* of a root: whether submitted code calls it too */
    size_t index;
    bool real;
    VEC(Context *) built;
};

struct Run {
    Activation view;
    Context *context;
    const Function *function;
};

typedef struct {
    Name name;
    ApiParamKind kind;
    uint32_t variable;
    const AstNode *fallback;
} Parameter;

typedef struct {
    Parameter *items;
    size_t count;
    size_t positional_count;
} Signature;

/* What all evaluations of one def or lambda share. */
typedef struct {
    Origin at;
    Name name; /* qualified, once it has been asked for */
    const Scope *scope;
    Signature signature;
    ClassInfo *cls;    /* whose body it stands in */
    const Atom *first; /* its first evaluation, decorated */
    AstVec pruned;     /* code that some run has passed over */
    size_t runs;
    unsigned active;
    const Arguments *active_arguments;
    Value last_receiver;
    VEC(Value) root_results;
    VEC(Origin) forwards_to; /* see note_forwarding */
    Tick last_entered;
    bool is_root;
    bool is_in_focus;
    bool called;
    bool is_escaping;
    bool continues_entry; /* a forward pass was cut off at its call */
    bool ran_in_constructor;
    /* What its runs have shown, with all that they called: see summaries.c. */
    size_t cost;
    size_t shortened;
    bool handles_layers; /* it has built, called or stored one */
    bool gives_parts;    /* it has returned or stored for its caller what networks are made of */
    bool stores_parts;
    bool mutates;
    void *summaries[2]; /* for calls without classes, and with them */
    Frame *spare_frame;
} Definition;

typedef enum {
    BINDS_INSTANCE,
    BINDS_NOTHING,
    BINDS_CLASS,
    BINDS_PROPERTY,
} Binding;

struct Function {
    Definition *definition;
    Frame *closure;
    Value *defaults; /* by parameter */
    Binding binding;
    Value wrapper;       /* what submitted decorators made of it */
    const Atom *wrapped; /* the function before the last of them */
};

typedef enum {
    RECORD_NONE,
    RECORD_DATACLASS,
    RECORD_NAMED_TUPLE,
    RECORD_ENUM,
} RecordKind;

/* See settling.c. */
typedef enum {
    SETTLING_UNJUDGED,
    SETTLING_SETTLED, /* so far, no caller bears on what it holds of the focus */
    SETTLING_OPEN,    /* one does, which is final */
} Settling;

struct ClassInfo {
    Class view;
    const Atom *atom; /* without a naming */
    Object *members;  /* NULL for a library's class */
    RecordKind record;
    AtomKind payload; /* ATOM_DICT or ATOM_SEQUENCE for a subclass of one */
    bool has_readers_reached;
    Settling settling;
    bool is_root;
    bool is_in_focus;
    Truth is_leaf; /* 0 until it is asked */
    bool called;
    bool has_held_more;   /* than mere data */
    bool declares_fields; /* a dataclass itself, not merely a subclass of one */
    Signature fields;
    Map library_members;
    const Built *being_built;
    unsigned nested; /* its constructors that are running */
    const Atom *root_instance;
    unsigned rounds;
    AtomVec instances; /* with distinct contents, of it and its subclasses */
    size_t instances_run;
    size_t cost;      /* of its constructor's runs */
    Map numbers_seen; /* by parameter: see widen_argument */
};

typedef enum {
    NODE_VISITED = 1,
    NODE_PRUNED = 2,
    NODE_HAS_GAP = 4,
    NODE_ONLY_FAILS = 8, /* from this statement on, its block can only raise */
} NodeFlag;

struct ModuleInfo {
    Module view;
    const Atom *atom;
    ModuleInfo *parent;
    Map children; /* by Name */
    Frame *frame; /* NULL until it starts to run */
    bool started;
    bool finished;
    bool is_searching;
    bool is_deferring;
    bool exports_more; /* `__all__` also has names that are not known */
    size_t exports_seen;
    AtomVec stars;
    Map star_names;  /* what lookups through `stars` have found */
    Map exported;    /* the names in `__all__` */
    AstVec deferred; /* `if TYPE_CHECKING` statements */
    /* By node: a constant's Atom, a name's or attribute's Named, a call's CallRecord, a function's
     * Definition, a class's ClassInfo. */
    void **notes;
    uint8_t *flags;
};

/* Where `break` and `continue` go, with the values that they take along. */
typedef struct {
    size_t trail_mark;
    bool taken;
    ChangeVec pending;
} JumpTarget;

struct Frame {
    const Scope *scope;
    Frame *parent;
    Frame *function; /* itself, unless it is a comprehension's */
    Definition *definition;
    ClassInfo *cls; /* of a class body */
    Cell *cells;
    Value *at_exit; /* of captured variables */
    Value result;
    const Atom *yielded;
    JumpTarget *jump_target;
    unsigned jumps;
    unsigned returns;
    bool has_closure;
    bool exhaustive; /* takes every branch, whatever its test gives */
};

/* A loop whose body is run until nothing new is carried from one turn to the next. */
struct Loop {
    Loop *outer;
    const AstNode *node;
    const Frame *frame;
    Tick start;
    size_t events; /* of layers, before it began */
    unsigned turn;
    bool stale;
    ChangeVec carried;
};

typedef struct {
    Value value;
    const Context *context;
} Sighting;

struct CallRecord {
    CallSite view;
    VEC(Sighting) sightings; /* of its callees */
    bool has_open_callee;    /* one that a caller may choose */
    Value tested_classes;    /* of the latest isinstance, for narrowing */
};

typedef struct {
    Origin at;
    Arguments arguments;
    const Partial *partial;
    CallRecord *record; /* NULL if no call expression spells it, as for a decorator or a root */
    bool is_tracked;    /* see value_is_tracked; set where the callee may need it */
} Call;

typedef Value Builtin(Interpreter *in, const Call *call);

struct Library {
    Builtin *model; /* NULL if calls of it are not followed */
    Map members;
    bool is_in_focus;
};

/* A network whose contents later constructions may share. */
struct Built {
    const Construction *first;
    Context *context;
    /* While its constructor runs: */
    const Arguments *arguments;
    const Built *outer;
    const Built *outer_of_class;
};

/* What a function call saves and restores. */
typedef struct {
    ModuleInfo *module;
    Frame *frame;
    Run *run;
    Context *context;
    const Construction *owner;
    const Built *built;
    Object *home;
    Maker *maker; /* while a module is imported */
    Loop *loop;
    Tick region; /* when the innermost undecided branch was entered */
    unsigned unrolled;
    unsigned depth;
    unsigned detours;
} Place;

/* Where the running code was entered. All zeros is an import. */
typedef struct {
    Definition *definition;
    const ClassInfo *cls;
    bool is_exhaustive;
    bool is_entry;
    bool is_context;
} Root;

/* What tells whether a call or a loop has done anything that matters. */
typedef struct {
    size_t layer_events;     /* how often a layer has been built, called or stored */
    Tick oldest_written;     /* the birth of the oldest object that the running call has changed */
    Tick oldest_given_parts; /* the same, of those into which it has put a layer or a class */
} Effects;

typedef struct {
    Name init, post_init, init_subclass, lambda, call, getattr, getitem, setitem, iter, len, truth,
        all, dunder_class, dunder_dict, dunder_name, value, name, get, items, values;
} KnownNames;

struct Interpreter {
    Resolution result;
    Program *program;
    const Focus *focus;
    Reach *reach;
    Compilation *comp;
    Arena *arena;
    Place at;
    Tick clock;
    uint32_t mark;
    unsigned nesting;
    Guard *guard;
    size_t hard_limit;
    size_t work_limit;
    size_t idle_limit;
    size_t total_limit;
    size_t import_work; /* of the work so far, what imports took */
    uint32_t placing_mark;
    Effects effects;
    bool has_unsettled;     /* a class is no longer settled, so its users are to be judged again */
    bool lacks_own_modules; /* only a part of the project was sent */
    bool is_answering;      /* a query must leave the result as it is */
    Root root;

    AtomVec gathered;
    ChangeVec trail;
    ChangeVec undone;
    Buffer key;

    Value small_integers[SMALL_INTEGERS];
    /* Each an ATOM_UNKNOWN of its own, imported by a name that is not known. That of the second is
     * relative, or starts as no framework's does. */
    Value any_module, own_module;
    Value unknown, external, data, number, text, none, yes, no, boolean;
    KnownNames names;
    ModuleInfo *top; /* the folder that holds all files */
    Map modules_by_file, modules_by_name, classes_by_name, classes_by_node;
    Map foreign, symbols, builtins, prefixes, signatures, networks, computed_namings;
    Map summaries;
    Map unknown_members;            /* see lookups.c */
    Map types_taken;                /* by `type(layer)` or the like: to the Value of its layers */
    Map general_atoms, generalised; /* see generalise.c */
    Map settings;                   /* see note_settings */
    Map held_names;                 /* of the attributes that hold a layer of the focus */
    Map loose_imports, foreign_results, needs, unsent_layers; /* see needs.c */
    ModuleInfo **files;                                       /* by index */
    VEC(Definition *) root_definitions;
    VEC(ClassInfo *) root_classes;
    VEC(CallRecord *) calls;
    VEC(Run *) runs;
    VEC(Context *) contexts;
};

static inline Value value_of(const Atom *atom)
{
    return (Value){&atom->self, 1};
}
static inline Origin origin_of(const Interpreter *in, const AstNode *node)
{
    return (Origin){&in->at.module->view, node};
}
/* An import interrupts whatever code first needs it, and is no part of that code's cost. */
static inline size_t own_work(const Interpreter *in)
{
    return in->result.work - in->import_work;
}
static inline bool out_of_work(const Interpreter *in)
{
    return in->result.work > in->work_limit;
}
/* Long past the last thing that a rule could be about. */
static inline bool is_idling(const Interpreter *in)
{
    return in->result.work > in->idle_limit;
}
/* Then precision is not worth its price. */
static inline bool must_economise(const Interpreter *in)
{
    return is_idling(in) || out_of_work(in);
}
/* For one class or function, in all its runs. */
static inline bool is_costly(const Interpreter *in, size_t cost)
{
    return cost > (in->focus->tests_arguments ? COSTLY_WORK_FOR_ARGUMENTS : COSTLY_WORK);
}
static inline void idle_reset(Interpreter *in)
{
    in->idle_limit = in->result.work + MAX_IDLE_WORK;
}
static inline void note_layer_event(Interpreter *in)
{
    in->effects.layer_events++;
    idle_reset(in);
}
static inline ClassInfo *class_info(const Class *cls)
{
    return (ClassInfo *)cls;
}
static inline ModuleInfo *module_info(const Module *module)
{
    return (ModuleInfo *)module;
}
static inline const Class *class_of(const Atom *instance)
{
    return instance->construction->cls;
}
#endif
