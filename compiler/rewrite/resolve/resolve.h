/* What the submitted code builds and calls, found without running it.
 *
 * The resolver is an abstract interpreter. It follows modules, constructors and helpers across
 * files, once per call site, with sets of possible values in place of values. Its roots are the
 * functions and classes that the focus reaches (see reach.h). Each is entered as if code that was
 * not submitted had called it, so every line of it is seen at least once. The result
 * over-approximates: what can happen to the focus is listed, and what is listed may not happen.
 *
 * The result is read-only and has a deterministic order. */
#ifndef COMPILER_REWRITE_RESOLVE_RESOLVE_H
#define COMPILER_REWRITE_RESOLVE_RESOLVE_H
#include "compiler/rewrite/resolve/focus.h"
#include "compiler/rewrite/resolve/program.h"

typedef struct Resolution Resolution;
typedef struct Module Module;
typedef struct Class Class;
typedef struct Atom Atom;
typedef struct Naming Naming;
typedef struct Partial Partial;
typedef struct Construction Construction;
typedef struct Activation Activation;
typedef struct Object Object;     /* private: the contents of an instance, list or dict */
typedef struct Function Function; /* private: a def with its defaults and closure */
typedef struct Library Library;   /* private: what is known of a library's name */
typedef struct Context Context;   /* private: the root or instance under which a thing happened */

typedef VEC(const Class *) ClassVec;
typedef VEC(const Naming *) NamingVec;
typedef VEC(const Construction *) ConstructionVec;

/* A node and its file. All zeros is nowhere. */
typedef struct {
    const Module *module;
    const AstNode *node;
} Origin;

/* ---- Values ---- */

/* All that an expression may be. Empty if it was never reached, or always raises. */
typedef struct {
    const Atom *const *items;
    size_t count;
} Value;

/* VALUE_EACH (atom, value) if (atom->kind == ATOM_INSTANCE) ... */
#define VALUE_EACH(atom, value)                                                                    \
    for (const Atom *atom = NULL, *const *atom##_at = (value).items;                               \
         atom##_at && atom##_at < (value).items + (value).count && ((atom) = *atom##_at, true);    \
         atom##_at++)

/* After each kind: the members of Atom that describe it. */
typedef enum {
    ATOM_UNKNOWN,  /* anything: what a library returned, or what the resolver lost track of.
                    * A `name` is that of the library's thing which gave it */
    ATOM_EXTERNAL, /* whatever a caller that was not submitted passes, or a part of that */
    ATOM_DATA,     /* some number, string, tensor or the like: never a class or a layer */
    ATOM_CONSTANT, /* constant */
    ATOM_MODULE,   /* module: a submitted one, or a folder of them */
    ATOM_FOREIGN,  /* name, symbol, naming: a module, function or other thing from a library */
    ATOM_BUILTIN,  /* name: `len` */
    ATOM_CLASS,    /* cls, naming */
    ATOM_PARTIAL,  /* partial */
    ATOM_INSTANCE, /* construction: a layer, container, primitive, network or plain object */
    ATOM_FUNCTION, /* name, definition, cls (of a method), receiver (once bound): submitted */
    ATOM_METHOD,   /* name, receiver: not submitted, as in `self.add_module` or `items.append` */
    ATOM_SEQUENCE, /* a list, tuple, set or iterator: see resolve_items */
    ATOM_DICT,     /* see resolve_items */
    ATOM_MEMBER,   /* receiver, cls: any layer inside the receiver, as `modules()` yields them.
                    * With `cls`, one that has passed a type test for that class */
    ATOM_SUPER,    /* cls, receiver */
} AtomKind;

/* More about an ATOM_DATA or an ATOM_SEQUENCE. */
typedef enum {
    FORM_ANY,
    FORM_NUMBER, /* or another result of arithmetic: never None */
    FORM_TEXT,   /* a string; the atom's `name` is its known start, or NULL */
    FORM_LIST,
    FORM_TUPLE,
} Form;

struct Atom {
    AtomKind kind : 8;
    Form form : 8;
    bool is_general;  /* private: see generalise.c */
    bool is_hint;     /* private: see lookups.c */
    uint32_t mark;    /* private */
    uint32_t serial;  /* private: the work done when it was made */
    const Atom *self; /* private */
    Name name;        /* of ATOM_FOREIGN, qualified and canonical */
    const Class *cls;
    Value receiver;
    union {
        const AstConstant *constant;
        const Module *module;
        const Partial *partial;
        const Construction *construction;
        Origin definition; /* a def or a lambda */
        struct {
            const ApiSymbol *symbol; /* NULL unless a framework's */
            const Naming *naming;    /* NULL until an expression has named it */
        };
    };
    union { /* private */
        Object *object;
        Function *function;
        Library *library;
    };
};

/* ---- Files and classes ---- */

struct Module {
    size_t index;           /* among the sources given */
    Name name;              /* `pkg.a.b` */
    bool is_package;        /* an `__init__.py`, or a folder without one */
    bool is_context;        /* only read, never edited */
    const SourceFile *file; /* NULL for such a folder */
    const AstTree *tree;    /* these two are also NULL until it has run */
    const Scopes *scopes;
    const Framework *framework; /* see ProgramFile */
    ClassVec classes;           /* nested ones too, in source order */
};

/* One per class statement, framework class, or capitalised name from another library. */
struct Class {
    Name name;               /* qualified and canonical: `torch.nn.ReLU`, `pkg.resnet.Block` */
    Name short_name;         /* `ReLU`, `Block` */
    Origin definition;       /* nowhere, unless submitted */
    const ApiSymbol *symbol; /* NULL unless a framework's */
    /* The nearest framework class in `mro`, or NULL. Its traits tell a container. */
    const ApiSymbol *framework_base;
    bool is_network;       /* a subclass of Module or Cell: submitted, or the framework's own */
    bool has_unknown_base; /* an ancestor is neither submitted nor a framework's */
    ClassVec bases;
    ClassVec mro;                  /* itself first */
    ClassVec subclasses;           /* direct and submitted */
    ConstructionVec constructions; /* of exactly this class */
    NamingVec namings;
};

/* ---- Consumers ---- */

typedef enum {
    USE_CONSTRUCT, /* of a class: `at` is the call */
    USE_CALL,      /* of an instance or a library's function: `at` is the call */
    USE_TYPE_TEST, /* `at` is an isinstance or issubclass call, or a class pattern; `other` is
                    * what is tested (for a class) or the classes (for an instance) */
    USE_BASE,      /* `at` is the class statement */
    USE_COMPARE,   /* `at` is an `is`, `==` or `in`, or a lookup by it as a key; `other` is the
                    * other side. `type(m) is nn.ReLU` is one */
    USE_READ,      /* `at` reads the attribute `name` */
    USE_WRITE,     /* `at` assigns or deletes the attribute `name` */
    USE_INDEX,     /* of a container: `at` is the subscript, `other` the index */
    USE_ITERATE,   /* of a container: `at` loops over it, unpacks it or takes its length */
    USE_COPY,      /* `at` is a copy.deepcopy call; the copy is the same Construction */
    USE_REBUILD,   /* of an instance: `at` builds another of its class, as `type(layer)(...)` */
    USE_ESCAPE,    /* `at` hands it to a library, or to something unknown; `other` is the callee */
    USE_EXTERNAL,  /* `at` hands it to a callee or caller that was not submitted */
} UseKind;

/* Repeats of one kind at one node are merged, but for reads, writes and escapes that different
 * statements of constructors, forward passes or roots lead to. What a class's own methods read and
 * write through `self` is no use of the instance. */
typedef struct {
    UseKind kind;
    bool speculative; /* see Activation */
    Origin at;
    Name name;
    Value other;
    const Activation *activation; /* of one of the repeats; NULL for USE_CONSTRUCT */
    const Context *context;       /* private */
} Use;

typedef VEC(Use) UseVec;

/* An expression that names a class or a library's function: `nn.ReLU`, or `ReLU` after an import.
 * A variable or parameter that merely holds it is not one. Annotations are never evaluated. */
struct Naming {
    Origin at;
    const Class *cls;        /* NULL for a function */
    Name name;               /* qualified and canonical */
    const ApiSymbol *symbol; /* NULL unless a framework's */
    /* `at` gives other things too, or is no name at all: `getattr(nn, kind)`, `type(self)`, or a
     * name that two imports bind. It cannot simply be respelled. */
    bool computed;
    UseVec uses; /* every consumer, through variables, arguments, tables and partials */
    ConstructionVec constructions;
    VEC(const Partial *) partials; /* that hold it, at any depth */
};

/* ---- Constructions ---- */

typedef enum {
    PASSED_BY_POSITION,
    PASSED_BY_KEYWORD,
    PASSED_BY_STAR,        /* an item of `*items` */
    PASSED_BY_DOUBLE_STAR, /* an entry of `**mapping` */
    PASSED_BY_DEFAULT,     /* submitted classes only: a framework's defaults are in its table */
} Passing;

/* One name may have several, if all but the first are optional: the last that is present wins. */
typedef struct {
    Name name; /* of the parameter; NULL for a positional one that fits none, or goes to *args */
    Value value;
    Passing passing;
    bool optional;          /* may be absent: `if inplace: params["inplace"] = True` */
    bool repeated;          /* stands for any number of positional arguments */
    bool unordered;         /* may stand anywhere among the positional ones */
    const Partial *partial; /* that supplied it, or NULL for the construction's own call */
    /* The argument in that call: an expression, AST_STARRED or AST_KEYWORD. NULL for a default. */
    const AstNode *slot;
    /* The expression that gives the value: in the call itself, or where it was put into the
     * unpacked list or dict. Nowhere if there is no single one. */
    Origin written;
} Argument;

typedef struct {
    Argument *items;
    size_t count;
    size_t capacity;
    /* A `*` or `**` of something unknown may pass more. With `open_external`, only a caller that
     * was not submitted can. */
    bool open_unknown;
    bool open_external;
} Arguments;

/* One evaluation of `functools.partial(callee, ...)`. */
struct Partial {
    Origin call;
    const Atom *callee;  /* may be another partial */
    Arguments arguments; /* as written: positional ones have no name */
};

/* One run of a function, module or class body. */
struct Activation {
    Origin function;
    Origin call;              /* nowhere for a root */
    const Activation *caller; /* NULL for a root */
    const Class *cls;         /* whose method it is, or NULL */
    Value receiver;           /* `self` */
    /* It happens only if unsubmitted code calls something that the submitted code calls too. Such
     * a root may well be a private helper, whose real callers are all known. */
    bool speculative;
};

/* A child of a container. */
typedef struct {
    Value value;
    Name key;       /* its name, if it was given one that is known */
    bool named;     /* it was given a name, known or not */
    bool optional;  /* may be absent */
    bool repeated;  /* stands for any number of children, as from a loop */
    bool unordered; /* may stand anywhere among the others */
    Origin written; /* the expression that was listed, appended or added; may be nowhere */
} Element;

typedef VEC(Element) ElementVec;

typedef enum {
    PLACED_IN_ATTRIBUTE,  /* `self.x = layer`, setattr or add_module on a network */
    PLACED_IN_CONTAINER,  /* a child of a Sequential, list or dict container, or of a subclass */
    PLACED_IN_COLLECTION, /* in a plain list, tuple or dict that the attribute `name` holds */
    PLACED_IN_LAYER,      /* the argument `name` of another framework layer */
} PlacementKind;

typedef struct {
    PlacementKind kind;
    const Construction *holder;
    Name name;      /* the attribute or key; NULL if there is none or it is computed */
    size_t element; /* in a container: the index among resolve_elements(holder) */
    Origin at;      /* the assignment's target, or the expression that was passed or listed */
    const Activation *activation; /* of the first of its repeats, or NULL */
} Placement;

/* One abstract evaluation of a call that builds an instance. Two of a submitted class with equal
 * arguments share their contents, so what is inside them is recorded once. */
struct Construction {
    const Class *cls;
    const Naming *naming;         /* NULL for a root */
    const Partial *partial;       /* the outermost that the class came through, or NULL */
    Origin call;                  /* nowhere for a root: a submitted class built from outside */
    Arguments arguments;          /* bound to names, the partials' first */
    const Activation *activation; /* in which the call was made */
    /* The instance whose constructor or method was running, however deep in helpers, or NULL. */
    const Construction *owner;
    /* Of a submitted subclass of a framework layer: what `super().__init__` got. That record is
     * in no list, and its `owner` is this one. NULL if the constructor never gets there. */
    const Construction *base;
    bool speculative; /* see Activation */
    bool repeated;    /* made in a loop or comprehension that was not unrolled */
    VEC(Placement) placements;
    UseVec uses;
    const Atom *atom;
};

/* One evaluation of a call of a framework's function. */
typedef struct {
    const ApiSymbol *symbol;
    Arguments arguments; /* bound to names */
    const Activation *activation;
} Invocation;

/* What one call expression does, over all its evaluations. Of the callees that are one method bound
 * to different receivers, only the first is listed. */
typedef struct {
    Origin call;
    Value callees;
    Value real_callees; /* without those seen only in speculative activations */
    ConstructionVec constructions;
    VEC(Invocation) invocations;
} CallSite;

/* ---- What was not followed ---- */

typedef enum {
    GAP_BUDGET,        /* `at` is a call that was not entered, because the work ran out */
    GAP_DEPTH,         /* `at` is a call nested too deeply */
    GAP_COMPUTED_NAME, /* `getattr(nn, kind)`, `globals()[kind]`, `eval(kind)` with a name that
                        * is not known; `name` is the library module searched, or NULL */
} GapKind;

typedef struct {
    GapKind kind;
    bool speculative;
    bool external; /* the name comes only from a caller that was not submitted */
    Origin at;
    Name name;
    const Context *context; /* private */
} Gap;

/* A class or function of a module that was not sent, whose result is run as a layer at `at`. */
typedef struct {
    Name name;
    Origin at;
} UnsentLayer;

/* ---- The result ---- */

struct Resolution {
    VEC(const Module *) modules; /* that have run, in the order of the files */
    ClassVec classes;            /* the submitted ones */
    NamingVec namings;
    ConstructionVec constructions;
    VEC(Gap) gaps;
    /* Reads, writes and calls of ATOM_MEMBER values, with the member in `other`: the
     * `m.weight` of `for m in self.modules(): if isinstance(m, nn.Conv2d): ...`. */
    UseVec member_uses;
    VEC(const Atom *) joins; /* the sequences that `+` and `*` make of containers */
    NameVec needs; /* names from modules that were not sent, on which the result may depend */
    VEC(UnsentLayer) unsent_layers; /* only in the files that are not context */
    size_t work;                    /* steps taken */
};

/* Reports no diagnostics: whether a gap matters depends on the rule. */
Resolution *resolve_program(Program *program, Arena *arena, const Focus *focus);

/* Whether the code around a node was run as a root. Other code cannot hold a match. */
bool resolve_reaches(const Resolution *resolution, const AstNode *node);

/* NULL if `file` is not among the sources. These two run the module if it has not run. */
const Module *resolve_module_of(const Resolution *resolution, const SourceFile *file);
/* By its dotted name, or NULL. */
const Module *resolve_module_named(const Resolution *resolution, const char *name);

/* The canonical name of what a name or a chain of attributes denotes through imports, re-exports,
 * definitions and module-level aliases: `torch.nn.functional.relu`, `pkg.resnet.Block`,
 * `builtins.len`. NULL for a local variable, or if it may be several things. */
Name resolve_name(const Resolution *resolution, const Module *module, const AstNode *expression);
/* The same for a dotted name as a rule spells it, following re-exports of submitted modules. */
Name resolve_dotted(const Resolution *resolution, const char *dotted);
/* A module's variable once all has run; also finds what a star import brings. */
Value resolve_global(const Resolution *resolution, const Module *module, Name name);

/* Never NULL: a call that was not reached has no callees. */
const CallSite *resolve_call(const Resolution *resolution, const Module *module,
                             const AstNode *call);

/* Of a class statement; NULL if it is never reached. */
const Class *resolve_class_at(const Resolution *resolution, const AstNode *class_def);
/* By canonical name; NULL if the code never mentions it. */
const Class *resolve_class_named(const Resolution *resolution, const char *name);
/* The def that `instance.name` finds among the submitted classes of the MRO, or nowhere.
 * `owner` may be NULL. */
Origin resolve_method(const Class *cls, Name name, const Class **owner);
/* Also true if they are the same class. */
bool class_derives_from(const Class *cls, const Class *base);

/* What `self.name` may be in a method of `cls`: over its instances and its subclasses'. */
Value resolve_attribute(const Resolution *resolution, const Class *cls, Name name);
/* What `instance.name` may be. */
Value resolve_instance_attribute(const Resolution *resolution, const Construction *instance,
                                 Name name);
/* A container's children, in order. Empty for any other instance. */
ElementVec resolve_elements(const Construction *container);
/* The items of an ATOM_SEQUENCE, or the values of an ATOM_DICT, in the same form. */
ElementVec resolve_items(const Atom *collection);

/* Looks through partials. */
const Atom *atom_unwrapped(const Atom *atom);
/* The qualified name of a class, function or module, or of an instance's class; else NULL. */
Name atom_qualified_name(const Resolution *resolution, const Atom *atom);
/* The constant, if the value is exactly one; else NULL. */
const AstConstant *value_constant(Value value);
#endif
