/* Types as a user writes them, for vd_type, md_type, a parameter or a field: `tuple[float,
 * Vertex]`. Unlike a Type, one never widens. It is read from the syntax, and nothing is evaluated.
 */
#ifndef COMPILER_UDF_DECLARED_H
#define COMPILER_UDF_DECLARED_H
#include "compiler/udf/record_class.h"

/* The items are a container's item, a dict's key and value, a tuple's items, a record's fields, or
 * what an optional value holds. TYPE_OBJECT stands for anything. */
struct Declared {
    TypeKind kind;
    const ValueType *plain;    /* of a number or a text */
    const RecordClass *record; /* of a record, or of a tuple that has names */
    size_t count;
    const Declared **items;
};

extern const Declared declared_anything;

/* With room for `count` items, which start as anything. */
Declared *declared_create(Arena *arena, TypeKind kind, size_t count);
/* These report what is no type, at `node` or `place`, and then return NULL. */
const Declared *declared_read(const Program *program, const AstNode *node);
const Declared *declared_parse(const Program *program, Str text, const AstNode *place);
/* A field's annotation need not be a type that we know. */
const Declared *declared_of_record(const Program *program, const RecordClass *record);
/* What has been inferred. */
const Declared *declared_of_type(Arena *arena, const Type *type);

bool declared_holds(const Declared *declared, TypeKind kind);
/* As Python spells it. */
const char *declared_spelling(Arena *arena, const Declared *declared);
/* As docs/bundles.md describes it. Returns a new reference. */
json_t *declared_json(const Declared *declared);
/* The same as text, in the arena. */
const char *declared_json_text(Arena *arena, const Declared *declared);
/* For the runtime's Shape. */
const char *declared_shape(Arena *arena, const Declared *declared);
#endif
