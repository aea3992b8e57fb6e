/* Where a parsed file has the words of the index. Its variables are in its Scopes. */
#ifndef COMPILER_REWRITE_RESOLVE_MENTIONS_H
#define COMPILER_REWRITE_RESOLVE_MENTIONS_H
#include "compiler/python/scope.h"

typedef struct Mention Mention;

/* An attribute, an import's alias, a def, a class, or a string that is a dotted path. */
struct Mention {
    const AstNode *node;
    const Mention *next;
};

typedef struct {
    Map by_name;      /* to the first Mention; an alias is under the last name that it imports */
    Map by_statement; /* an outer statement to the VariableVec of the globals that it binds */
} Mentions;

typedef VEC(const Variable *) VariableVec;

const Mentions *mentions_find(Compilation *comp, Arena *arena, const AstTree *tree,
                              const Scopes *scopes);

/* The `a` of `a.b[0]().c`. */
const AstNode *chain_root(const AstNode *node);
/* Annotations are never evaluated. */
bool is_in_annotation(const AstNode *node);
bool is_def_or_class(const AstNode *node);
/* `if __name__ == "__main__":`, which no import runs. */
bool is_main_block(const AstNode *node);
/* The outermost def, class or main block that is or holds the node; else its innermost statement.
 * The resolver decides for each such *outer statement* whether a rule reaches it. */
const AstNode *outer_statement(const AstNode *node);
#endif
