/* The outer statements that a rule reaches, found by following names forward through the index.
 *
 * A statement that names what the rule is about is *visited*: the interpreter runs it as a root. If
 * that shows that it passes something on (see concerns.c), it is *concerned*, and the users of the
 * globals that it binds are visited in turn. Names are followed without asking which module they
 * come from, which may reach too much and never too little. */
#ifndef COMPILER_REWRITE_RESOLVE_REACH_H
#define COMPILER_REWRITE_RESOLVE_REACH_H
#include "compiler/rewrite/resolve/focus.h"
#include "compiler/rewrite/resolve/program.h"

typedef struct Reach Reach;

typedef struct {
    size_t file;
    const AstNode *code; /* an outer statement, or one method of it */
    bool is_new; /* else it uses one more name that is concerned, and may now be so itself */
} Reached;

Reach *reach_create(Program *program, Arena *arena, const Focus *focus);

/* These take any node of the statement. Of a class, a visit takes only the method around it. */
void reach_concern(Reach *reach, size_t file, const AstNode *node);
void reach_visit(Reach *reach, size_t file, const AstNode *node);
void reach_visit_file(Reach *reach, size_t file);
/* Concerns the users of a file's global. */
void reach_global(Reach *reach, size_t file, const Variable *variable);
/* Visits whatever reads an attribute of this name from anything but `self`. */
void reach_attribute(Reach *reach, Name name);

/* Gives each statement as it is reached. False when there is no more for now. */
bool reach_next(Reach *reach, Reached *next);
bool reach_has(const Reach *reach, const AstNode *node);
bool reach_concerns(const Reach *reach, const AstNode *node);
/* Concerns all code that reads an attribute of that name, other than on `self`. */
void reach_outside_reads(Reach *reach, Name attribute);
bool reach_has_global(const Reach *reach, size_t file);
/* Whether any concerned global, in any file, has this name. */
bool reach_has_name(const Reach *reach, Name name);
#endif
