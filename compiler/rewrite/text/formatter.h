/* What the files behind format.h share. */
#ifndef COMPILER_REWRITE_TEXT_FORMATTER_H
#define COMPILER_REWRITE_TEXT_FORMATTER_H
#include "compiler/rewrite/text/format.h"
#include "compiler/rewrite/text/page.h"

typedef struct {
    Page page;
    const SourceFile *file;
    FormatStyle style;
    size_t comments; /* written so far */
    bool is_declined;
} Formatter;

typedef enum {
    LIST_FILLS_LINE = 1 << 0,  /* the items may share one line of their own, as arguments do */
    LIST_IS_TUPLE = 1 << 1,    /* a lone item keeps its comma, which then forces nothing */
    LIST_COMMA_ON_ONE = 1 << 2 /* a lone item gets a trailing comma too */
} ListFlag;

/* An item is a node, with what stands before it: the `**` of a dict, or its key. */
typedef struct {
    Span span;
    const char *prefix;
    const AstNode *key;
    const AstNode *node;  /* NULL for the bare `*` or `/` among parameters */
    const AstNode *value; /* a parameter's default */
} ListItem;

typedef VEC(ListItem) ListItems;

static inline void format_puts(Formatter *formatter, const char *text)
{
    page_text(&formatter->page, str_from(text));
}

/* format_expressions.c */
void format_expression(Formatter *formatter, const AstNode *node);
/* On one line, however long. */
void format_unbroken(Formatter *formatter, const AstNode *node);
/* Without the parentheses that the source has around it. */
void format_bare(Formatter *formatter, const AstNode *node);
bool format_has_parentheses(const SourceFile *file, const AstNode *node);
bool format_is_bare_tuple(const SourceFile *file, const AstNode *node);
/* Whether it is a chain of calls long enough to break before its dots. */
bool format_is_fluent(const SourceFile *file, const AstNode *node);

/* format_lists.c */
void format_open(Formatter *formatter, const char *bracket);
void format_close(Formatter *formatter, const char *bracket);
ListItems format_items_of(Formatter *formatter, AstList nodes);
ListItems format_parameters_of(Formatter *formatter, const AstNode *list);
/* `inside` is the source between the brackets, which has the comments and any trailing comma. */
void format_items(Formatter *formatter, ListItems items, Span inside, unsigned flags);
void format_list(Formatter *formatter, const char *brackets, ListItems items, Span inside,
                 unsigned flags);
/* The comment that follows `offset` on its line, or an empty text. */
Str format_comment_after(const SourceFile *file, uint32_t offset);
/* As it counts towards the line's width: not at all if it is for a tool, as `# noqa` is. */
Str format_measured_comment(Arena *arena, Str comment);

/* format_literals.c */
void format_literal(Formatter *formatter, const AstNode *node);
bool format_is_concatenation(const SourceFile *file, const AstNode *node);
#endif
