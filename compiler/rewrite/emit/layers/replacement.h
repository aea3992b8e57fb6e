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
#ifndef COMPILER_REWRITE_LAYERS_RECIPE_H
#define COMPILER_REWRITE_LAYERS_RECIPE_H
#include "compiler/rewrite/layers/adapters.h"

typedef struct {
    const Module *module; /* where it is written */
    const Class *cls;     /* of the layers */
    bool nests;           /* an insert may put the layer in a Sequential of its own */
    size_t serial;        /* tells apart the attributes of several inserts on one layer */
} RecipeKey;

typedef struct {
    RecipeKey key;
    const Template *template; /* NULL if there is an obstacle */
    const char *obstacle;
    Adapter *adapter;         /* that the template names, or NULL */
    const char *factory_name; /* for a function that does the same */
    bool takes_anything;      /* the new class accepts the old one's arguments, and ignores them */
    bool subclasses;
    const char *script_obstacle; /* why TorchScript may refuse the adapter, or NULL */
} Recipe;

const Recipe *recipe_for(LayerPass *pass, RecipeKey key);
/* The recipe that suits all of the layers, which are of one class. */
const Recipe *recipe_for_layers(LayerPass *pass, const Module *module, const LayerVec *layers);
/* What the later links of a replaced chain become. */
const Recipe *recipe_for_gap(LayerPass *pass, RecipeKey key);

bool rule_inserts(const Rule *rule);
/* Whether it is best done where a layer is called: all but a plain swap or a change of arguments.
 */
bool rule_acts_at_calls(const Rule *rule);
/* Whether the rule's `call` runs the matched layer itself. */
bool rule_calls_old_layer(const Rule *rule);
/* What the rule adds, as a name: `tanh`, `batch_norm2d`. */
const char *rule_operation_name(LayerPass *pass);
/* The attribute under which an insert with that serial keeps its layer on the matched one. */
const char *recipe_attribute(LayerPass *pass, size_t serial);
/* Whether the instance may already have an attribute of that name. */
bool layer_has_attribute(LayerPass *pass, const Construction *built, const char *name);

/* Each fills in a recipe; see recipe_adapters.c. */
void recipe_by_hook(LayerPass *pass, Recipe *recipe);
void recipe_by_subclass(LayerPass *pass, Recipe *recipe);
void recipe_by_appending(LayerPass *pass, Recipe *recipe);
void recipe_by_new_class(LayerPass *pass, Recipe *recipe);
#endif
