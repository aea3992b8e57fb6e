/* The submitted files as they now stand. Each is indexed at once, and parsed on first use into an
 * arena of its own, which goes when its text is replaced. */
#ifndef COMPILER_REWRITE_RESOLVE_PROGRAM_H
#define COMPILER_REWRITE_RESOLVE_PROGRAM_H
#include "compiler/python/parser.h"
#include "compiler/rewrite/resolve/index.h"
#include "compiler/rewrite/resolve/mentions.h"

typedef struct {
    const SourceFile *file;
    Outline outline;
    bool is_context;
    const Framework *framework; /* whose `nn` it means if it never imports one; or NULL */
    Arena *arena;
    /* These are set by program_parse. A text that is not Python has a fault and an empty tree. */
    const AstTree *tree;
    const Scopes *scopes;
    const Mentions *mentions;
    const SyntaxFault *fault;
} ProgramFile;

typedef struct {
    Compilation *comp;
    ProgramFile *files;
    size_t count;
    Index index;
} Program;

/* Of the compilation's files. */
Program *program_create(Compilation *comp);
void program_destroy(Program *program);

/* The program takes over `arena`, in which the new text may live. Returns the old text's arena, for
 * the caller to destroy once nothing points into it. */
Arena *program_replace(Program *program, size_t index, const SourceFile *file, Arena *arena);
const ProgramFile *program_parse(Program *program, size_t index);
#endif
