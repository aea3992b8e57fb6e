/* The definitions of the working copy, and which of them the generated code must carry. A method
 * is copied if it is an entry or was edited; a function if it was edited and a copy names it. A
 * definition that names an edited one counts as edited. */
#ifndef COMPILER_REWRITE_STYLES_OPT_COPIES_H
#define COMPILER_REWRITE_STYLES_OPT_COPIES_H
#include "compiler/rewrite/styles/opt/plan.h"

typedef struct Definition Definition;
typedef VEC(Definition *) DefinitionVec;

typedef struct {
    const AstNode *at; /* the name to respell; for `Base.forward`, the class's */
    Definition *target;
    const Class *cls; /* that `at` names, or NULL */
} Reference;

struct Definition {
    Unit *unit;
    const AstNode *node; /* a def, or a class or assignment that a rule added */
    Name name;
    const Class *cls; /* of a method */
    bool is_new;      /* it is not in the source */
    bool is_edited;
    bool is_copied;
    VEC(Reference) references;
    DefinitionVec referrers;
};

typedef struct {
    DefinitionVec *by_unit; /* in source order */
    Map by_node;
    Map by_name; /* the qualified names of the top-level ones */
} Copies;

/* Also warns of each edit that no copy carries. */
Copies copies_choose(Rewrite *rewrite);

/* What a top-level definition is called in the generated code. */
const char *copy_name(Arena *arena, const Definition *definition);
#endif
