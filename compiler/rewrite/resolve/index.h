/* Which files have a word, and in what role, from a lexical scan. It tells what need not be parsed,
 * so it may list a file needlessly, and never leaves one out. */
#ifndef COMPILER_REWRITE_RESOLVE_INDEX_H
#define COMPILER_REWRITE_RESOLVE_INDEX_H
#include "compiler/base/map.h"
#include "compiler/rewrite/frameworks/framework.h"

typedef enum {
    WORD_ANYWHERE = 1 << 0,
    WORD_IMPORTED = 1 << 1,  /* in an import statement, or anywhere in a file with a star import */
    WORD_MEMBER = 1 << 2,    /* after the dot of something imported: `nn.ReLU` */
    WORD_ATTRIBUTE = 1 << 3, /* after the dot of anything but `self` */
    WORD_VALUE = 1 << 4,     /* imported or a member, and neither called nor followed by a dot */
    WORD_AT_IMPORT = 1 << 5, /* outside functions and import statements */
    WORD_CALLED = 1 << 6,    /* called, and not after a dot */
    WORD_QUOTED = 1 << 7,    /* the end of a string that is a dotted path: "torch.nn.ReLU" */
    WORD_TAKEN = WORD_IMPORTED | WORD_MEMBER, /* in any way from another module */
} WordRole;

/* The module of an import statement. */
typedef struct {
    int level;
    const char *dotted; /* may be empty */
} ImportedModule;

/* What a scan tells of the file as a whole. */
typedef struct {
    VEC(ImportedModule) imports;
    const Framework *framework; /* the first that it imports, or NULL */
    bool has_star_import;
    bool uses_customary_name; /* as in `nn.Module`, with no import of `nn` */
    bool is_obscure;          /* the scan cannot be trusted, so it counts as having every word */
} Outline;

typedef VEC(uint32_t) FileVec;

/* Start one as `Index index = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    Map words;
    FileVec obscure;
} Index;

/* Adds the words of a file, or of a new revision of it. The outline lives in `arena`. */
Outline index_scan(Index *index, uint32_t file, Str text, Arena *arena);

/* The files that have the word in one of the roles. */
FileVec index_files(const Index *index, Arena *arena, const char *word, unsigned roles);
bool index_has(const Index *index, uint32_t file, const char *word, unsigned roles);

/* The `c` of `a.b.c` or `a.b:c`; empty if the text is no such path. */
Str dotted_path_end(Str text);

/* ---- For the scanner ---- */

typedef struct {
    uint32_t file : 24;
    uint32_t roles : 8;
} Posting;

typedef struct {
    VEC(Posting) postings; /* by file */
    unsigned roles;        /* in the file that is being scanned */
    bool is_customary;     /* it names a framework's module even with no import: `nn` */
} Word;

Word *index_word(Index *index, Str text);
/* Moves the word's `roles` to its postings. */
void index_post(Index *index, Word *word, uint32_t file);
void index_note_obscure(Index *index, uint32_t file);
#endif
