/* What a rule is about. The resolver runs the code that this reaches, and no other. */
#ifndef COMPILER_REWRITE_RESOLVE_FOCUS_H
#define COMPILER_REWRITE_RESOLVE_FOCUS_H
#include "compiler/base/compilation.h"
#include "compiler/rewrite/frameworks/framework.h"

typedef VEC(Name) NameVec;

typedef struct {
    bool is_everything;             /* all the code of the files that are not context */
    VEC(const ApiSymbol *) symbols; /* classes, with their subclasses, and functions */
    NameVec names;                  /* the same for any others, by their last name */
    NameVec helpers;                /* further definitions to run, such as a template's class */
    bool follows_calls;             /* every call of the layers is wanted, from whatever code */
    bool tests_arguments;           /* the values that reach a constructor are wanted */
} Focus;

/* Whether it is one of `symbols`, or derives from one. */
bool focus_has_symbol(const Focus *focus, const ApiSymbol *symbol);
/* Whether the framework builds one of `symbols` inside it. */
bool focus_is_built_by(const Focus *focus, const ApiSymbol *symbol);
bool focus_has_only_layers(const Focus *focus);
bool focus_has_only_functions(const Focus *focus);
bool focus_has_name(const Focus *focus, Name name);

/* The words by which code can get at the focus's symbols. */
typedef struct {
    NameVec members; /* their spellings, their ancestors', and those of what builds them inside */
    NameVec modules; /* that have such a member, for `getattr(nn, name)` */
} Spellings;

Spellings focus_spellings(const Focus *focus, Compilation *comp, Arena *arena);
#endif
