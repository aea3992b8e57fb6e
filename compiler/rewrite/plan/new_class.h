/* What stands in a matched layer's place after the edit, as far as the rule tells. */
#ifndef COMPILER_REWRITE_PLAN_NEW_CLASS_H
#define COMPILER_REWRITE_PLAN_NEW_CLASS_H
#include "compiler/rewrite/match/rule_pass.h"

/* With neither `symbol` nor `cls`, it is not known. */
typedef struct {
    const ApiSymbol *symbol; /* the class, or the framework class that it derives from */
    const Class *cls;        /* if submitted */
    const char *name;
    bool is_same;           /* the layer keeps its class, or gets a generated subclass */
    bool has_stateful_part; /* the template names a framework layer that has keys */
    bool wraps;             /* it holds the old layer */
} NewClass;

NewClass new_class_of(RulePass *pass, const Layer *layer);
/* What the rule's `layer` template builds when it is written in that module. */
NewClass new_class_of_template(RulePass *pass, const Module *module);

typedef enum {
    ANSWER_NO,
    ANSWER_UNKNOWN,
    ANSWER_YES,
} Answer;

Answer new_class_has_attribute(RulePass *pass, const NewClass *new_class, Name name);
/* Whether it is known to pass `isinstance` for the class. */
bool new_class_is_instance(const NewClass *new_class, const Class *cls);

/* Whether a submitted class's own code builds a layer of that class. */
bool new_class_builds(RulePass *pass, const NewClass *new_class, const Class *cls);
/* The attribute under which a submitted wrapper keeps the layer, or NULL. */
Name new_class_inner_attribute(RulePass *pass, const NewClass *new_class);
#endif
