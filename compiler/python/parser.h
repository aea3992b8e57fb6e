/* CPython as a parser. Nothing is imported or run, and callers see no Python object. */
#ifndef COMPILER_PYTHON_PARSER_H
#define COMPILER_PYTHON_PARSER_H
#include "compiler/python/ast.h"

/* Starts the interpreter, which reads files; nothing else here does. */
bool parser_start(void);
/* Such as "3.11.2". Needs no parser_start. */
const char *parser_version(void);

/* Parses a module, or reports why not and returns NULL. A BOM, any line ends and a text that is
 * indented as a whole are ordinary input, and spans refer to the text as it stands. */
const AstTree *parse_module(Compilation *comp, const SourceFile *file);

/* Why a text is not Python, for callers that word their own diagnostic. */
typedef struct {
    const DiagnosticKind *kind;
    const char *message;
    Span span;
} SyntaxFault;

/* These report nothing: on failure they fill `fault` and return NULL or false. The tree and the
 * message go to `arena`. */
const AstTree *try_parse_module(Compilation *comp, Arena *arena, const SourceFile *file,
                                SyntaxFault *fault);
const AstTree *try_parse_expression(Compilation *comp, Arena *arena, const SourceFile *file,
                                    SyntaxFault *fault);
/* Whether it parses, at about half the cost of a tree. */
bool try_check_module(Compilation *comp, Arena *arena, const SourceFile *file, SyntaxFault *fault);
/* Compiles to bytecode, which is dropped. It finds what parsing alone lets through, such as a
 * `break` outside a loop or a repeated keyword, and costs about as much as a parse. */
bool try_compile_module(Compilation *comp, Arena *arena, const SourceFile *file,
                        SyntaxFault *fault);

Diagnostic *syntax_fault_report(Compilation *comp, const SourceFile *file,
                                const SyntaxFault *fault);

bool python_is_standard_module(const char *name);

/* repr() of a float: the shortest text that reads back as `value`, or "inf" or "nan". */
const char *python_float_repr(Arena *arena, double value);
#endif
