/* Data classes and named tuples that are plain enough to be C++ structs. */
#ifndef COMPILER_UDF_RECORD_CLASS_H
#define COMPILER_UDF_RECORD_CLASS_H
#include "compiler/udf/program.h"

typedef struct {
    Name name;
    const AstNode *annotation;
    const AstNode *fallback; /* its default, or NULL */
    const AstNode *factory;  /* the name of list, dict, set or deque, if that makes its default */
} RecordField;

struct RecordClass {
    const AstNode *node;
    bool is_tuple;
    bool is_frozen;
    bool is_ordered; /* a data class with order=True */
    VEC(RecordField) fields;
};

/* NULL unless the class is one, with no base, no special method and no option that we lack. */
const RecordClass *record_class_of(const Program *program, const AstNode *class_def);
/* The count of the fields if there is no such field. */
size_t record_field_index(const RecordClass *record, const char *name);
/* Whether the annotation mentions that name, as in `typing.ClassVar[int]`. */
bool annotation_mentions(const AstNode *annotation, const char *word);
#endif
