/* What stands in a matched layer's place after the edit, as far as the rule tells. */
#ifndef COMPILER_REWRITE_LAYERS_SUCCESSOR_H
#define COMPILER_REWRITE_LAYERS_SUCCESSOR_H
#include "compiler/rewrite/layers/layer_pass.h"

/* With neither `symbol` nor `cls`, it is not known. */
typedef struct {
    const ApiSymbol *symbol; /* the class, or the framework class that it derives from */
    const Class *cls;        /* if submitted */
    const char *name;
    bool is_same;           /* the layer keeps its class, or gets a generated subclass */
    bool has_stateful_part; /* the template names a framework layer that has keys */
    bool wraps;             /* it holds the old layer */
} Successor;

Successor successor_of(LayerPass *pass, const Layer *layer);
/* What the rule's `layer` template builds when it is written in that module. */
Successor successor_of_template(LayerPass *pass, const Module *module);

typedef enum {
    ANSWER_NO,
    ANSWER_UNKNOWN,
    ANSWER_YES,
} Answer;

Answer successor_has_attribute(LayerPass *pass, const Successor *successor, Name name);
/* Whether it is known to pass `isinstance` for the class. */
bool successor_is_instance(const Successor *successor, const Class *cls);
#endif
