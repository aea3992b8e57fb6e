/* The typed tree: a program as Cython will see it. Every conversion, check and temporary is
 * explicit, so Cython has nothing to infer and no order of evaluation to choose. */
#ifndef COMPILER_UDF_TREE_H
#define COMPILER_UDF_TREE_H
#include "compiler/python/scope.h"
#include "compiler/udf/types.h"

/* Wide enough to fold `2**64 - 1` and `-2**63`, and aligned no more than an arena's memory is. */
__extension__ typedef __int128 WideInt __attribute__((aligned(8)));

typedef struct {
    TypeKind kind;
    WideInt integer;
    double real;
    Str text; /* followed by a NUL */
} Constant;

typedef enum {
    PURE = 0,
    READS = 1,  /* depends on state that a call can change */
    WRITES = 2, /* changes such state */
    RAISES = 4,
    COSTLY = 8,    /* worth computing once per query */
    UNSTABLE = 16, /* reads a variable that a later statement may assign */
    ANY_EFFECT = READS | WRITES | RAISES,
} Effect;

/* The operations that a pass must recognise. Each is a pattern, which tree.c gives. */
typedef enum {
    INTRINSIC_NONE,
    INTRINSIC_RANGE,      /* stop */
    INTRINSIC_RANGE_FROM, /* start, stop */
    INTRINSIC_SIZE,       /* of a handle */
    INTRINSIC_EDGE_AT,    /* edges, position */
    INTRINSIC_LAST_EDGE,
    INTRINSIC_EDGE_END,
    INTRINSIC_ID, /* of its last operand */
    INTRINSIC_LABEL_COUNT,
    INTRINSIC_SEND,        /* sender, target, message */
    INTRINSIC_SEND_TO_ALL, /* edges, message */
    INTRINSIC_SLICE,
    INTRINSIC_RAISE, /* of a new exception */
    INTRINSIC_COUNT,
} Intrinsic;

typedef struct ValueType ValueType;
typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Function Function;
typedef struct Var Var;

typedef VEC(Stmt *) Block;
typedef VEC(Var *) VarVec;
typedef VEC(Function *) FunctionVec;

/* A local, a temporary, or a variable of the module. */
struct Var {
    const char *name;         /* the user's, or a hint */
    const char *spelled;      /* unique in the Cython */
    const AstNode *site;      /* where the user defines it; NULL for a temporary */
    const Variable *variable; /* of the user's, of which it may be one version among several */
    Slot slot;
    Function *owner; /* NULL for a variable of the module */
    unsigned read_effects;
    const Constant *constant; /* its only value, if that is known */
    Var *bound;               /* says whether it has a value, where that is not certain */
    bool is_declared;         /* by graphscope.declare, for a lookup to fill */
    bool is_parameter;
    bool needs_no_declaration; /* a nested def, or a version that shares another's C variable */
    bool is_hot;
    bool holds_new; /* a temporary with a container that is still being made */
    unsigned pass;  /* the last that met it */
    unsigned assignments;
    unsigned reads;
    Expr *per_query; /* its value, if that is the same all through a query */
};

typedef enum {
    EXPR_LITERAL,     /* constant */
    EXPR_VARIABLE,    /* var */
    EXPR_PATTERN,     /* pattern, with $0, $1 ... for the operands */
    EXPR_CALL,        /* callee */
    EXPR_BINARY,      /* op */
    EXPR_UNARY,       /* op */
    EXPR_CAST,        /* to its own type */
    EXPR_CONDITIONAL, /* test, then, else */
    EXPR_TUPLE,
    EXPR_OPTIONAL, /* its operand, or None with none */
    EXPR_NEW,      /* an empty container, or a record of the operands */
} ExprKind;

struct Expr {
    ExprKind kind;
    const Type *type;
    unsigned own_effects;
    unsigned effects; /* the operands' too */
    unsigned depth;
    /* Cython can see which Python type it has, and would apply rules of its own to it. */
    bool is_display;
    const Constant *constant; /* its value, if that is known */
    const AstNode *node;      /* for diagnostics; may be NULL */
    Var *var;
    const char *pattern;
    Intrinsic intrinsic; /* of a pattern */
    Function *callee;
    AstOperator op;
    Expr **operands;
    size_t count;
};

typedef enum {
    STMT_SIMPLE, /* value: an expression, or a pattern that is a whole statement */
    STMT_ASSIGN, /* target, value */
    STMT_RETURN, /* value */
    STMT_IF,     /* value, body, orelse */
    STMT_WHILE,  /* value, body, orelse */
    STMT_FOR,    /* target, value, body, orelse */
    STMT_CLAUSE, /* value: the pattern of a header such as `try`; target: its `as`; body */
    STMT_DEF,    /* value: the pattern of the signature; function */
} StmtKind;

struct Stmt {
    StmtKind kind;
    uint32_t line; /* in the source; 0 blames the caller */
    Var *target;
    Expr *value;
    Block body;
    Block orelse;
    Function *function;
};

/* How a function stands to the interpreter's lock. */
typedef enum {
    LOCK_HELD,  /* by its caller */
    LOCK_FREE,  /* it needs none */
    LOCK_TAKEN, /* by itself */
} Lock;

/* A `cdef` function or, with a parent, a nested `def` that takes and returns objects. */
struct Function {
    const char *name;
    const char *spelled;
    const AstNode *node;
    Function *parent;
    VarVec parameters;
    VarVec locals;
    VarVec nonlocals; /* of other functions or the module, and assigned here */
    Slot result;
    Block body;
    unsigned effects;
    bool may_recurse;
    bool is_inline;
    bool returns_address; /* of its result, which callers read at once */
    bool fills_result;    /* that address is its last argument */
    Lock lock;
};

/* What a program can tell from its messages. */
typedef enum {
    FOLD_NONE,
    FOLD_SUM,
    FOLD_MIN,
    FOLD_MAX,
    FOLD_MIN_NAN, /* one NaN among the messages is the result */
    FOLD_MAX_NAN,
    FOLD_COUNT,
} Fold;

/* How the runtime holds the vertices' values, or the messages. */
typedef struct {
    const Type *type;
    const ValueType *plain; /* if it is one of GraphScope's */
} Storage;

/* A whole program. */
typedef struct {
    FunctionVec functions; /* callees first */
    Function *entries[3];  /* what the runtime calls, in the order of the model's methods */
    Function *constants;   /* gives the module's constants their values */
    Function *preparation; /* computes what else is fixed for a query, before the constants */
    Function *closing;     /* runs after the last superstep; may be NULL */
    VarVec globals;
    Storage value, message;
    Fold fold;
    bool has_parameters, has_aggregators, draws;
    bool needs_all_vertices; /* it may meet a vertex that its fragment has no edge to */
    bool touches_neighbours; /* it may use another vertex's value or vote */
    bool uses_threads, lends_messages;
    Map names; /* spelled at the level of the module */
} Unit;

/* Copies the array of operands. */
Expr *expr_create(Arena *arena, ExprKind kind, const Type *type, unsigned effects,
                  Expr *const *operands, size_t count);
Expr *expr_literal(Arena *arena, const Type *type, Constant constant);
Expr *expr_variable(Arena *arena, Var *var, const Type *type);
Expr *expr_pattern(Arena *arena, const Type *type, unsigned effects, const char *pattern,
                   Expr *const *operands, size_t count);
Expr *expr_intrinsic(Arena *arena, Intrinsic intrinsic, const Type *type, Expr *const *operands,
                     size_t count);
/* How often the pattern names that operand. */
size_t pattern_uses(const char *pattern, size_t operand);
bool expr_is_constant(const Expr *expr, TypeKind kind);
bool expr_is_leaf(const Expr *expr);

Stmt *block_append(Arena *arena, Block *block, StmtKind kind, Var *target, Expr *value);
Var *var_create(Arena *arena, const char *name, const Type *type);
const Type *var_type(const Var *var);
const Type *function_result(const Function *function);
#endif
