/* Text with places where a line may break, and the choice among them. The model and its choices
 * are those of Black and `ruff format`: a group is written on one line if it fits there up to the
 * next place that may break, and otherwise breaks at each of its own places. */
#ifndef COMPILER_REWRITE_TEXT_PAGE_H
#define COMPILER_REWRITE_TEXT_PAGE_H
#include "compiler/base/text.h"

typedef enum {
    GROUP_PLAIN,
    GROUP_BRACKETS,
    GROUP_UNBROKEN,  /* nothing inside it breaks */
    GROUP_OPERATORS, /* breaks only inside brackets, or inside parentheses that have appeared */
    /* Parentheses that appear only if the group breaks. */
    GROUP_IF_LONG,
    GROUP_IF_NEEDED,   /* stays flat if breaking the brackets inside it will do */
    GROUP_IF_IT_HELPS, /* the same, and also if the parentheses would not make it fit */
} GroupKind;

typedef struct Group Group;
typedef struct Mark Mark;

/* Start one as `Page page = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    VEC(Mark) marks;
    Group *open;
} Page;

typedef struct {
    size_t width;
    Str indent; /* that precedes the text on its first line */
    Str step;
} Margins;

void page_text(Page *page, Str text);
/* It takes no room, for the choice of breaks. */
void page_unmeasured_text(Page *page, Str text);
/* Only if the innermost open group breaks. */
void page_text_if_broken(Page *page, Str text);
/* A place for the innermost open group to break, which is `flat` if it does not. */
void page_break(Page *page, const char *flat);
/* Further lines are one level deeper or shallower, if the innermost open group breaks. */
void page_indent(Page *page, int levels);
void page_open(Page *page, GroupKind kind);
void page_close(Page *page);
/* Breaks the open groups, as a comment or a trailing comma does. False if they cannot break. */
bool page_force(Page *page);

/* With "\n" for each line break. */
Str page_print(Page *page, Margins margins);
/* In columns; a tab has four. */
size_t text_width(Str text);
#endif
