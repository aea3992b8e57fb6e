/* The inside of an EditSet, for the files of this folder. */
#ifndef COMPILER_REWRITE_TEXT_EDIT_SET_H
#define COMPILER_REWRITE_TEXT_EDIT_SET_H
#include "compiler/rewrite/text/edit.h"

/* Of the edits of one span, those of a higher level are further out. */
typedef enum {
    LEVEL_VALUE,      /* changes what is there, wherever that is quoted */
    LEVEL_EXTRACTION, /* puts a variable there */
    LEVEL_PLACE,      /* changes the place only: the expression that stood there can be quoted */
} EditLevel;

typedef struct {
    Span span;
    const Code *code;
    const AstNode *expression; /* that it replaces, or NULL */
    EditLevel level;
    int64_t rank; /* orders insertions at one offset, before `sequence` does */
    size_t sequence;
    bool revoked;
    bool active; /* it is being written */
} Edit;

typedef VEC(Edit *) EditVec;

struct EditSet {
    Arena *arena;
    const SourceFile *file;
    EditVec edits;
    bool sorted;
    Map argument_plans; /* by call */
    Map removals;       /* a block, to the set of its statements that are removed */
};

Edit *edits_add(EditSet *edits, Span span, const Code *code);
/* Puts the edits in the order of the text, outer before inner. */
void edits_sort(EditSet *edits);
#endif
