/* A submitted file, and positions in it. Everything inside the compiler counts bytes from the
 * start of the text as it was sent, a BOM included; only what users read counts characters. */
#ifndef COMPILER_BASE_SOURCE_H
#define COMPILER_BASE_SOURCE_H
#include "compiler/base/text.h"

/* Bytes [start, end). */
typedef struct {
    uint32_t start;
    uint32_t end;
} Span;

/* Both start at 1. The column counts characters, and a BOM is not one. */
typedef struct {
    uint32_t line;
    uint32_t column;
} Position;

typedef struct {
    const char *path;
    Str text;              /* followed by a NUL */
    uint32_t *line_starts; /* line N starts at [N - 1]; the first starts after a BOM */
    uint32_t line_count;   /* a text that ends in a line break has an empty last line */
    const char *newline;   /* how the first line ends; "\n" if it does not */
    uint32_t *milestones;  /* private: running counts of characters, if some line is long */
} SourceFile;

/* Copies `text`. Lines end as in Python: at LF, CRLF or a lone CR. */
SourceFile *source_create(Arena *arena, const char *path, Str text);

Str source_slice(const SourceFile *file, Span span);
uint32_t source_line_at(const SourceFile *file, uint32_t offset);
Position source_position(const SourceFile *file, uint32_t offset);
/* The inverse of source_position. A position past its line's end gives that end. */
uint32_t source_offset(const SourceFile *file, Position position);
/* Without its line break. */
Span source_line_span(const SourceFile *file, uint32_t line);
/* The white space that starts the line which holds `offset`. */
Str source_indent_at(const SourceFile *file, uint32_t offset);

bool span_contains(Span outer, Span inner);
#endif
