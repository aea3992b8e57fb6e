/* The class that is compiled, and what its decorator and the options say of it. */
#ifndef COMPILER_UDF_PROGRAM_H
#define COMPILER_UDF_PROGRAM_H
#include "compiler/python/scope.h"
#include "compiler/udf/api.h"
#include "compiler/udf/messages.h"

typedef struct Symbol Symbol;
typedef struct Declared Declared;

/* An annotated attribute of the program's class. */
typedef struct {
    Name name;
    const AstNode *statement;
    const Declared *type; /* NULL until the program is found to use its parameters */
} Parameter;

typedef struct {
    Compilation *comp;
    const SourceFile *file;
    const AstTree *tree;
    const Scopes *scopes;
    const Symbol **symbols; /* by node index, filled as they are asked for */
    Map star_imports;       /* a module to the statement that imports all its names */
    Map *records;           /* a class to its RecordClass, filled as they are asked for */
    const AstNode *class_def;
    Model model;
    const Declared *vd_type, *md_type; /* NULL for one that is to be inferred */
    VEC(Parameter) parameters;
    const AstNode *methods[ENTRY_COUNT]; /* NULL for one that is missing or unusable */
    const json_t *schema;                /* or NULL */
} Program;

/* Returns false if there is no class whose methods could be checked. Errors may have been
 * reported either way. */
bool program_find(Program *program, Compilation *comp, const SourceFile *file);

/* Reports at `node`, or at the header of a compound statement. */
Diagnostic *program_report(const Program *program, UdfMessage message, const AstNode *node, ...);
/* Adds "did you mean ...?" if `nearest` is not NULL. */
void program_suggest(const Program *program, Diagnostic *diagnostic, const char *nearest);

/* Whether a def has no decorator but @staticmethod, or none at all. */
bool function_is_undecorated(const AstNode *function);
#endif
