/* The state of the abstract interpreter.
 *
 * Local variables are flow-sensitive: a branch is run, undone through a trail and joined with the
 * other. Objects are not undone. A write to one replaces the old value only if it is certain, that
 * is, if the object was born after the last undecided branch was entered; otherwise it adds a
 * possibility. One clock orders births, branches and loops for this purpose. */
#ifndef COMPILER_REWRITE_RESOLVE_STATE_H
#define COMPILER_REWRITE_RESOLVE_STATE_H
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
    MAX_IDLE_WORK = 5000,
    COSTLY_SHARE = 32,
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
    uint32_t partner : 31;    /* scratch: an index, for joining branches and grouping methods */
    uint32_t is_fallback : 1; /* a builtin or star import, not the module's own */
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
} Entry;

typedef struct {
    VEC(Entry *) entries;
    VEC(Entry *) computed;
    Map index; /* of the named entries, once they are many */
    Arena *arena;
} Table;

struct Object {
    Tick born;
    Tick surveyed; /* when its length, or the absence of a key, was last relied on */
    uint32_t mark;
    bool sealed; /* a built network, which may stand for several */
    bool holds_no_layers;
    const Context *context; /* of an instance of a submitted class */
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
    Tick last_entered;
    bool called;
    bool is_escaping;
    bool ran_in_constructor;
    /* What its runs have shown, with all that they called: see shortcuts.c. */
    size_t cost;
    size_t shortened;
    bool handles_layers;
    bool mutates;
    bool gives_data;
    bool gives_networks;
    bool gives_parts; /* a framework's layer, a class or a function */
    Map stand_ins;    /* see builders.c */
    Context *general_context;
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
    Value wrapper; /* what submitted decorators made of it */
};

typedef enum {
    RECORD_NONE,
    RECORD_DATACLASS,
    RECORD_NAMED_TUPLE,
    RECORD_ENUM,
} RecordKind;

struct ClassInfo {
    Class view;
    const Atom *atom; /* without a naming */
    Object *members;  /* NULL for a library's class */
    RecordKind record;
    AtomKind payload; /* ATOM_DICT or ATOM_SEQUENCE for a subclass of one */
    bool called;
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
    Loop *loop;
    Tick region; /* when the innermost undecided branch was entered */
    unsigned unrolled;
    unsigned depth;
} Place;

/* A name that a module lacked while it was still running. */
typedef struct {
    Cell *cell;
    ModuleInfo *module;
    Name name;
} LateImport;

typedef struct {
    Name init, post_init, init_subclass, lambda, call, getattr, getitem, setitem, iter, len, truth,
        all, dunder_class, dunder_dict, dunder_name, value, name, get, items, values;
} KnownNames;

struct Interpreter {
    Resolution result;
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
    uint32_t placing_mark;
    size_t layer_events; /* how often a layer has been built, called or stored */
    Tick entered;        /* when the running call began */
    Tick oldest_written; /* the birth of the oldest object that the running call has changed */
    bool in_methods;
    bool modules_ran;
    bool is_answering; /* a query must leave the result as it is */
    Definition *root;
    const ClassInfo *root_class;
    bool root_is_exhaustive;

    AtomVec gathered;
    ChangeVec trail;
    ChangeVec undone;
    Buffer key;

    Value small_integers[SMALL_INTEGERS];
    Value any_module; /* an ATOM_UNKNOWN of its own: imported by a name that is not known */
    Value unknown, external, data, number, text, none, yes, no, boolean;
    KnownNames names;
    ModuleInfo *top; /* the folder that holds all files */
    Map modules_by_file, modules_by_name, classes_by_name, classes_by_node;
    Map foreign, symbols, builtins, prefixes, signatures, networks, computed_namings;
    Map builder_runs;
    Map settings; /* see note_settings */
    VEC(LateImport) late_imports;
    VEC(Definition *) definitions;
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
    return cost > in->total_limit / COSTLY_SHARE;
}
static inline void idle_reset(Interpreter *in)
{
    in->idle_limit = in->result.work + MAX_IDLE_WORK;
}
static inline void note_layer_event(Interpreter *in)
{
    in->layer_events++;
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
