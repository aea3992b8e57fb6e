/* Python's syntax tree, in the arena, and the same whichever CPython parsed it. Kinds and fields
 * follow the `ast` module; an optional child that is absent is NULL.
 *
 * Spans are CPython's, so they leave out the parentheses around an expression and the decorators
 * above a definition. Before Python 3.12 the parts of an f-string may have no true span: see
 * rewrite/text/fields.h. Nodes that CPython gives no position (arguments, comprehension, with
 * item, match case) span their children. The depth of a tree is at most AST_MAX_DEPTH, so passes
 * may recurse over it. */
#ifndef COMPILER_PYTHON_AST_H
#define COMPILER_PYTHON_AST_H
#include "compiler/base/compilation.h"

enum {
    AST_MAX_DEPTH = 1000,
};

/* After each kind: the member of AstNode that holds its fields. */
typedef enum {
    AST_MODULE, /* module */

    AST_FUNCTION_DEF,       /* function */
    AST_ASYNC_FUNCTION_DEF, /* function */
    AST_CLASS_DEF,          /* class_def */
    AST_RETURN,             /* wrapper */
    AST_DELETE,             /* assign: targets */
    AST_ASSIGN,             /* assign */
    AST_AUG_ASSIGN,         /* aug_assign */
    AST_ANN_ASSIGN,         /* ann_assign */
    AST_TYPE_ALIAS,         /* type_alias */
    AST_FOR,                /* for_loop */
    AST_ASYNC_FOR,          /* for_loop */
    AST_WHILE,              /* branch */
    AST_IF,                 /* branch */
    AST_WITH,               /* with */
    AST_ASYNC_WITH,         /* with */
    AST_MATCH,              /* match */
    AST_RAISE,              /* raise */
    AST_TRY,                /* try_block */
    AST_TRY_STAR,           /* try_block */
    AST_ASSERT,             /* assertion */
    AST_IMPORT,             /* import */
    AST_IMPORT_FROM,        /* import */
    AST_GLOBAL,             /* declaration */
    AST_NONLOCAL,           /* declaration */
    AST_EXPR,               /* wrapper */
    AST_PASS,
    AST_BREAK,
    AST_CONTINUE,

    AST_BOOL_OP,         /* bool_op */
    AST_NAMED_EXPR,      /* named_expr */
    AST_BIN_OP,          /* bin_op */
    AST_UNARY_OP,        /* unary_op */
    AST_LAMBDA,          /* lambda */
    AST_IF_EXP,          /* if_exp */
    AST_DICT,            /* dict */
    AST_SET,             /* sequence */
    AST_LIST_COMP,       /* comp */
    AST_SET_COMP,        /* comp */
    AST_DICT_COMP,       /* comp */
    AST_GENERATOR_EXP,   /* comp */
    AST_AWAIT,           /* wrapper */
    AST_YIELD,           /* wrapper */
    AST_YIELD_FROM,      /* wrapper */
    AST_COMPARE,         /* compare */
    AST_CALL,            /* call */
    AST_FORMATTED_VALUE, /* formatted */
    AST_INTERPOLATION,   /* formatted */
    AST_JOINED_STR,      /* sequence */
    AST_TEMPLATE_STR,    /* sequence */
    AST_CONSTANT,        /* constant */
    AST_ATTRIBUTE,       /* attribute */
    AST_SUBSCRIPT,       /* subscript */
    AST_STARRED,         /* wrapper */
    AST_NAME,            /* name */
    AST_LIST,            /* sequence */
    AST_TUPLE,           /* sequence */
    AST_SLICE,           /* slice */

    AST_COMPREHENSION,  /* generator */
    AST_EXCEPT_HANDLER, /* handler */
    AST_ARGUMENTS,      /* arguments */
    AST_ARG,            /* arg */
    AST_KEYWORD,        /* keyword */
    AST_ALIAS,          /* alias */
    AST_WITH_ITEM,      /* with_item */
    AST_MATCH_CASE,     /* match_case */

    AST_MATCH_VALUE,     /* wrapper */
    AST_MATCH_SINGLETON, /* constant */
    AST_MATCH_SEQUENCE,  /* pattern: patterns */
    AST_MATCH_MAPPING,   /* pattern: keys, patterns, name (of the rest) */
    AST_MATCH_CLASS,     /* match_class */
    AST_MATCH_STAR,      /* pattern: name */
    AST_MATCH_AS,        /* pattern: pattern, name */
    AST_MATCH_OR,        /* pattern: patterns */

    AST_TYPE_VAR,       /* type_param */
    AST_PARAM_SPEC,     /* type_param */
    AST_TYPE_VAR_TUPLE, /* type_param */

    AST_UNKNOWN, /* sequence: the children of syntax that is newer than this list */
    AST_KIND_COUNT,
} AstKind;

typedef enum {
    OP_ADD,
    OP_SUB,
    OP_MULT,
    OP_MAT_MULT,
    OP_DIV,
    OP_MOD,
    OP_POW,
    OP_LSHIFT,
    OP_RSHIFT,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_BIT_AND,
    OP_FLOOR_DIV,
    OP_AND,
    OP_OR,
    OP_INVERT,
    OP_NOT,
    OP_UADD,
    OP_USUB,
    OP_EQ,
    OP_NOT_EQ,
    OP_LT,
    OP_LT_E,
    OP_GT,
    OP_GT_E,
    OP_IS,
    OP_IS_NOT,
    OP_IN,
    OP_NOT_IN,
    OP_COUNT,
} AstOperator;

typedef enum {
    CONTEXT_LOAD,
    CONTEXT_STORE,
    CONTEXT_DEL,
} AstContext;

typedef enum {
    CONSTANT_NONE,
    CONSTANT_ELLIPSIS,
    CONSTANT_BOOL,      /* integer */
    CONSTANT_INT,       /* integer */
    CONSTANT_BIG_INT,   /* text: "0x...", past 63 bits */
    CONSTANT_FLOAT,     /* real */
    CONSTANT_IMAGINARY, /* real */
    CONSTANT_STR,       /* text: UTF-8, with any lone surrogate as its three bytes */
    CONSTANT_BYTES,     /* text */
} ConstantKind;

typedef struct {
    ConstantKind kind;
    int64_t integer;
    double real;
    Str text; /* followed by a NUL, and may hold some */
} AstConstant;

typedef struct AstNode AstNode;

typedef struct {
    AstNode **items;
    size_t count;
} AstList;

typedef struct {
    Name *items;
    size_t count;
} AstNames;

typedef struct {
    AstOperator *items;
    size_t count;
} AstOperators;

typedef VEC(const AstNode *) AstVec;

struct AstNode {
    AstKind kind;
    AstContext context; /* of a name, attribute, subscript, starred, list or tuple */
    uint32_t index;     /* in preorder, from 0 in each tree: a key for side tables */
    uint32_t line;
    Span span;
    AstNode *parent;
    AstNode *first_child; /* all children, whatever their field, in the order of the fields */
    AstNode *next_sibling;
    // clang-format off
    union {
        struct { AstList body; } module;
        struct { Name name; AstNode *args; AstList body, decorators; AstNode *returns;
                 AstList type_params; } function;
        struct { Name name; AstList bases, keywords, body, decorators, type_params; } class_def;
        struct { AstNode *value; } wrapper;
        struct { AstList targets; AstNode *value; } assign;
        struct { AstNode *target; AstOperator op; AstNode *value; } aug_assign;
        struct { AstNode *target, *annotation, *value; int simple; } ann_assign;
        struct { AstNode *name; AstList type_params; AstNode *value; } type_alias;
        struct { AstNode *target, *iter; AstList body, orelse; } for_loop;
        struct { AstNode *test; AstList body, orelse; } branch;
        struct { AstList items, body; } with;
        struct { AstNode *subject; AstList cases; } match;
        struct { AstNode *exc, *cause; } raise;
        struct { AstList body, handlers, orelse, finalbody; } try_block;
        struct { AstNode *test, *msg; } assertion;
        struct { Name module; AstList names; int level; } import;
        struct { AstNames names; } declaration;
        struct { AstOperator op; AstList values; } bool_op;
        struct { AstNode *target, *value; } named_expr;
        struct { AstNode *left; AstOperator op; AstNode *right; } bin_op;
        struct { AstOperator op; AstNode *operand; } unary_op;
        struct { AstNode *args, *body; } lambda;
        struct { AstNode *test, *body, *orelse; } if_exp;
        struct { AstList keys, values; } dict; /* the key of a `**mapping` is NULL */
        struct { AstList items; } sequence;
        struct { AstNode *key, *value; AstList generators; } comp; /* only a dict's has a key */
        struct { AstNode *left; AstOperators ops; AstList comparators; } compare;
        struct { AstNode *func; AstList args, keywords; } call;
        struct { AstNode *value; int conversion; AstNode *format_spec; } formatted;
        AstConstant constant;
        struct { AstNode *value; Name attr; } attribute;
        struct { AstNode *value, *slice; } subscript;
        struct { Name id; } name;
        struct { AstNode *lower, *upper, *step; } slice;
        struct { AstNode *target, *iter; AstList ifs; int is_async; } generator;
        struct { AstNode *type; Name name; AstList body; } handler;
        struct { AstList posonlyargs, args; AstNode *vararg; AstList kwonlyargs;
                 AstList kw_defaults; /* NULL where there is none */
                 AstNode *kwarg; AstList defaults; } arguments;
        struct { Name name; AstNode *annotation; } arg;
        struct { Name name; AstNode *value; } keyword; /* the name of a `**mapping` is NULL */
        struct { Name name, asname; } alias;
        struct { AstNode *context_expr, *optional_vars; } with_item;
        struct { AstNode *pattern, *guard; AstList body; } match_case;
        struct { AstList keys, patterns; AstNode *pattern; Name name; } pattern;
        struct { AstNode *cls; AstList patterns; AstNames kwd_attrs;
                 AstList kwd_patterns; } match_class;
        struct { Name name; AstNode *bound, *default_value; } type_param;
    };
    // clang-format on
};

/* A parsed text. */
typedef struct {
    const SourceFile *file;
    AstNode *root; /* a module, or the expression of parse_expression */
    uint32_t node_count;
} AstTree;

/* AST_EACH (statement, node->module.body) visit(statement); */
#define AST_EACH(node, list)                                                                       \
    for (const AstNode *node = NULL, *const *node##_at = (const AstNode *const *)(list).items;     \
         node##_at && node##_at < (const AstNode *const *)(list).items + (list).count &&           \
         ((node) = *node##_at, true);                                                              \
         node##_at++)

#define AST_EACH_CHILD(child, node)                                                                \
    for (const AstNode *child = (node)->first_child; (child); (child) = (child)->next_sibling)

/* The node after `node` in a preorder walk of `root`, or NULL at its end:
 *     for (const AstNode *n = root; n; n = ast_next(n, root)) */
const AstNode *ast_next(const AstNode *node, const AstNode *root);
/* The same, but passes over the children of `node`. */
const AstNode *ast_skip(const AstNode *node, const AstNode *root);

/* As in the `ast` module: "FunctionDef". */
const char *ast_kind_name(AstKind kind);
bool ast_is_statement(const AstNode *node);
bool ast_is_expression(const AstNode *node);
/* A def or an async def. */
bool ast_is_function(const AstNode *node);
bool ast_is_comprehension(const AstNode *node);
/* These take NULL too. */
bool ast_is_name(const AstNode *node, const char *id);
bool ast_is_constant(const AstNode *node, ConstantKind kind);
/* A statement that is only a string. */
bool ast_is_docstring(const AstNode *statement);

/* The innermost statement that is or holds `node`. */
const AstNode *ast_statement_of(const AstNode *node);
/* The nearest proper ancestor of that kind, or NULL. */
const AstNode *ast_ancestor(const AstNode *node, AstKind kind);
/* Where `node` is in a list without NULLs, or the list's count. Takes logarithmic time. */
size_t ast_index_in(AstList list, const AstNode *node);
/* The list of statements that `statement` stands in. */
const AstList *ast_block_of(const AstNode *statement);
/* "a.b.c" for a name or a chain of attributes on one, else NULL. */
const char *ast_dotted_name(Arena *arena, const AstNode *node);
/* The value of a call's keyword argument, or NULL. */
const AstNode *ast_keyword_value(const AstNode *call, const char *name);
/* Of a def or a class; none for any other node. */
AstList ast_decorators_of(const AstNode *node);
bool ast_is_decorator(const AstNode *node);
/* The default of an AST_ARG, or NULL. */
const AstNode *ast_default_of(const AstNode *parameter);
/* Whether two trees of one compilation are the same but for layout and load or store. */
bool ast_equal(const AstNode *left, const AstNode *right);
#endif
