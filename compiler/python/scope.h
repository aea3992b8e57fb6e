/* Python's scopes: which variable each name means, and where each is defined and used. */
#ifndef COMPILER_PYTHON_SCOPE_H
#define COMPILER_PYTHON_SCOPE_H
#include "compiler/python/ast.h"

typedef enum {
    SCOPE_MODULE,
    SCOPE_CLASS,
    SCOPE_FUNCTION, /* also a lambda */
    SCOPE_COMPREHENSION,
} ScopeKind;

typedef struct Scope Scope;

/* A builtin, or a name from a star import, is a variable of the module with no definition. */
typedef struct {
    Name name;
    Scope *scope;
    uint32_t index; /* among its scope's variables */
    bool captured;  /* named in another scope than its own */
    /* The nodes that bind or delete it, in preorder: names, parameters, defs, classes, import
     * aliases, handlers and patterns. The target of an augmented assignment is in both lists. */
    AstVec definitions;
    AstVec uses; /* the names that read it */
} Variable;

struct Scope {
    ScopeKind kind;
    const AstNode *node;
    Scope *parent;
    Map variables;    /* Name (as a pointer) to its own Variable */
    Map declarations; /* Name to the `global` or `nonlocal` statement that lists it */
    bool has_star_import;
    bool is_generator;
};

typedef struct Scopes Scopes;

const Scopes *scopes_analyse(Compilation *comp, Arena *arena, const AstTree *tree);

const Scope *scopes_module(const Scopes *scopes);
/* Where `node` is evaluated: defaults, decorators, bases and a comprehension's first iterable
 * belong to the scope outside. */
const Scope *scope_around(const Scopes *scopes, const AstNode *node);
/* The scope that a module, class, def, lambda or comprehension opens. */
const Scope *scope_opened_by(const Scopes *scopes, const AstNode *node);
/* What a name, or any node listed under `definitions`, reads or binds; NULL for other nodes. */
const Variable *scopes_variable(const Scopes *scopes, const AstNode *node);
/* What `name` would mean if it were read in `scope`; NULL if the module never mentions it. */
const Variable *scope_lookup(const Scope *scope, Name name);
/* Whether nothing in the module binds what `name_node` reads. */
bool scopes_is_builtin(const Scopes *scopes, const AstNode *name_node);
#endif
