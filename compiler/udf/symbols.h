/* What a name means when it is not a local: an import, a helper, a class or a constant. The module
 * is never run, so each must be plain from the text. */
#ifndef COMPILER_UDF_SYMBOLS_H
#define COMPILER_UDF_SYMBOLS_H
#include "compiler/udf/program.h"

typedef enum {
    SYMBOL_VALUE,     /* a local, or anything that is computed where it stands */
    SYMBOL_PATH,      /* a builtin or something imported */
    SYMBOL_FUNCTION,  /* node: the def */
    SYMBOL_CLASS,     /* node: the class */
    SYMBOL_CONSTANT,  /* node: the value that is assigned */
    SYMBOL_UNDEFINED, /* node: the star import that may define it, or NULL */
    SYMBOL_VARYING,   /* node: the definition that only running the module would explain */
} SymbolKind;

struct Symbol {
    SymbolKind kind;
    const char *name;
    const AstNode *node;
    const AstNode *target; /* of a constant that is unpacked from `node`, else NULL */
    const char *module;    /* what must be imported for `path` */
    /* "builtins.len", "math.sqrt". GraphScope's own names are "graphscope.NAME" wherever they were
     * imported from. */
    const char *path;
};

/* What an expression names. Variables of the scopes within `root` are locals. */
const Symbol *symbol_of(const Program *program, const AstNode *root, const AstNode *node);
/* An import in a function is resolved like the module's, unless the function handles its failure.
 * Any other local is a SYMBOL_VALUE. */
const Symbol *symbol_of_local(const Program *program, const Variable *variable);
/* What an alias of an import statement binds. */
const Symbol *symbol_imported(const Program *program, const AstNode *alias);
/* A class's own or inherited member, or NULL. */
const Symbol *symbol_member(const Program *program, const AstNode *class_def, Name name);
/* A class within the program's, or what the module has under that name; or NULL. */
const Symbol *symbol_named(const Program *program, Name name);
/* The first base that is a class of this source, or NULL. */
const AstNode *symbol_own_base(const Program *program, const AstNode *class_def);
/* What an import's alias, an assignment's target, a def or a class binds. */
const Symbol *symbol_defined_by(const Program *program, const AstNode *definition);
/* Whether Python must make the class, and be asked for its members. Those of any other class are
 * resolved like the module's names. */
bool symbol_class_is_object(const Program *program, const AstNode *class_def);
/* The first base whose members cannot be known, or NULL. */
const AstNode *symbol_foreign_base(const Program *program, const AstNode *class_def);
/* Whether it is a class that is no object. */
bool symbol_is_namespace(const Program *program, const Symbol *symbol);
bool symbol_is_path(const Symbol *symbol, const char *path);
/* The likeliest meaning of an undefined name, or NULL if none is close. */
const char *symbol_nearest(const Program *program, const AstNode *name);

/* Whether `node` is `root` or lies under it. */
bool node_is_within(const AstNode *node, const AstNode *root);
/* Whether `word` is one of the space-separated `words`. */
bool words_contain(const char *words, const char *word);
/* The nearest of the space-separated `words`. */
const char *words_nearest(Arena *arena, const char *words, const char *word);

/* The public names of Python's `math`. */
extern const char symbol_math_names[];
#endif
