/* Every action but `set_args` and `forbid`, as the replacement of a layer by one template:
 *
 *     erase                           nn.Identity()
 *     insert_after, PyTorch           with_tanh_after($layer)    a forward hook
 *     insert_after, MindSpore         Conv2dThenTanh($args)      a subclass
 *     insert_after, a bare ReLU       nn.Sequential($layer, nn.Dropout())
 *     replace with a call             GeluLayer()
 *     the same, around $callee        BlockViaCheckpoint($args)  a subclass
 *
 * Hooks and subclasses keep the layer's checkpoint keys, attributes and place in its container. */
#ifndef COMPILER_REWRITE_EMIT_LAYERS_REPLACEMENT_H
#define COMPILER_REWRITE_EMIT_LAYERS_REPLACEMENT_H
#include "compiler/rewrite/emit/layers/adapters.h"

typedef struct {
    const Module *module; /* where it is written */
    const Class *cls;     /* of the layers */
    bool nests;           /* an insert may put the layer in a Sequential of its own */
    bool is_in_call;      /* the operation goes into `__call__` of a subclass, outside any hooks */
    size_t serial;        /* tells apart the attributes of several inserts on one layer */
} ReplacementKey;

typedef struct {
    ReplacementKey key;
    const Template *template; /* NULL if there is an obstacle */
    const char *obstacle;
    Adapter *adapter;         /* that the template names, or NULL */
    const char *factory_name; /* for a function that does the same */
    bool takes_anything;      /* the new class accepts the old one's arguments, and ignores them */
    bool subclasses;
    const char *script_obstacle; /* why TorchScript may refuse the adapter, or NULL */
} Replacement;

const Replacement *replacement_for(RulePass *pass, ReplacementKey key);
/* The replacement that suits all of the layers, which are of one class. */
const Replacement *replacement_for_layers(RulePass *pass, const Module *module,
                                          const LayerVec *layers);
/* What the later links of a replaced chain become. */
const Replacement *replacement_for_gap(RulePass *pass, ReplacementKey key);

/* What the rule adds, as a name: `tanh`, `batch_norm2d`. */
const char *rule_operation_name(RulePass *pass);
/* The attribute under which an insert with that serial keeps its layer on the matched one. */
const char *replacement_attribute(RulePass *pass, size_t serial);
/* Whether the instance may already have an attribute of that name. */
bool layer_has_attribute(RulePass *pass, const Construction *built, const char *name);

/* Each fills in a replacement; see replacement_adapters.c. */
void replacement_by_hook(RulePass *pass, Replacement *replacement);
void replacement_by_subclass(RulePass *pass, Replacement *replacement);
void replacement_by_appending(RulePass *pass, Replacement *replacement);
void replacement_by_new_class(RulePass *pass, Replacement *replacement);
#endif
