/* What the rewriter knows of PyTorch and MindSpore. All of it is constant data: the symbols are
 * generated from the installed frameworks (see generate.py and observe.py), so nothing is set up
 * per request and two symbols are the same object exactly when their pointers are equal. */
#ifndef COMPILER_REWRITE_FRAMEWORKS_FRAMEWORK_H
#define COMPILER_REWRITE_FRAMEWORKS_FRAMEWORK_H
#include "compiler/base/text.h"

typedef struct Framework Framework;
typedef struct ApiSymbol ApiSymbol;

typedef enum {
    API_MODULE,
    API_LAYER,     /* a subclass of Module or Cell, or that class itself */
    API_PRIMITIVE, /* a MindSpore operator class: built first, then called */
    API_FUNCTION,
    API_METHOD, /* of a tensor */
    API_CLASS,  /* any other class */
    API_OTHER,
} ApiKind;

/* A layer class has the traits of its container and Identity bases. */
typedef enum {
    API_SEQUENTIAL = 1 << 0,       /* calls its children in order */
    API_LAYER_LIST = 1 << 1,       /* ModuleList, CellList */
    API_LAYER_DICT = 1 << 2,       /* ModuleDict, CellDict */
    API_IDENTITY = 1 << 3,         /* returns its input */
    API_HAS_STATE = 1 << 4,        /* may hold parameters or buffers, so it adds checkpoint keys */
    API_MUTATES_INPUT = 1 << 5,    /* always writes to its first input or receiver: `relu_` */
    API_OPAQUE_ARGUMENTS = 1 << 6, /* the signature is unknown: `params` is empty */
    API_GIVES_VIEW = 1 << 7,       /* the result may be a view of the first input: `unfold` */
    API_GIVES_INPUT = 1 << 8,      /* the result may be that very input: `contiguous`, Dropout */
    API_KEYS_KNOWN = 1 << 9,       /* the layer could be built, so `keys` is complete */
    API_LISTED = 1 << 10,          /* a module of which `members` has every public name */
    API_LOADED = 1 << 11,          /* a module that importing the framework's package loads */
    API_NEEDS_RESULT = 1 << 12,    /* ask `api_needs_result` */
    API_SHARES_INPUT = API_GIVES_VIEW | API_GIVES_INPUT,
    API_CONTAINER = API_SEQUENTIAL | API_LAYER_LIST | API_LAYER_DICT,
} ApiTrait;

typedef enum {
    API_PARAM_POSITIONAL_ONLY,
    API_PARAM_ORDINARY,
    API_PARAM_VAR_POSITIONAL,
    API_PARAM_KEYWORD_ONLY,
    API_PARAM_VAR_KEYWORD,
} ApiParamKind;

typedef struct {
    const char *name;
    ApiParamKind kind;
    bool required;
    /* The default as a Python literal (`1e-05`, `'zeros'`, `None`, `(1, 1)`); NULL if there is
     * none, or if no literal spells it. */
    const char *default_text;
} ApiParam;

typedef struct {
    const ApiParam *items;
    size_t count;
} ApiSignature;

/* A layer that the framework builds inside another: `nn.TransformerEncoderLayer` holds Dropouts.
 * With `param`, it does so only when that argument is the string `value`, in any case:
 * `nn.Dense(activation="relu")`. */
typedef struct {
    const ApiSymbol *layer;
    const char *param;
    const char *value;
} ApiInnerLayer;

/* What a framework layer holds, at any depth, and how its own code treats that. */
typedef struct {
    const char *path; /* `out_proj`, `layers.0.linear1`; one item stands for a stack of copies */
    /* The class that is built by default, or the function that stands in for a layer, as F.relu
     * does for `activation`. NULL if the child is only ever handed in. */
    const ApiSymbol *symbol;
    const char *param; /* the argument that chooses it, or NULL */
    bool is_called;    /* in some mode. Attention uses only the weights of `out_proj` */
    bool is_bypassed;  /* not called in some mode, as on a fused path for inference */
    /* Between spaces, or NULL: the child's attributes that the owner reads, but for those that
     * every layer has. Ask `api_child_is_read`. */
    const char *reads;
    /* Likewise, the owner's attributes that its constructor computes from the child. They go stale
     * if the child is swapped later. */
    const char *derived;
} ApiChild;

/* A checkpoint key. Ask `api_keys`. */
typedef struct {
    const char *name;
    uint64_t settings; /* bit N: it exists when the flags away from their defaults are N's bits */
} ApiKey;

typedef struct {
    const char *name;
    const ApiSymbol *symbol;
} ApiMember;

struct ApiSymbol {
    /* The canonical, public spelling: `torch.nn.ReLU`, `mindspore.ops.Add`, `torch.Tensor.view`. */
    const char *name;
    const Framework *framework;
    ApiKind kind;
    unsigned traits;
    /* Of a class, its constructor's; of a function or method, its own. Never with `self`. */
    ApiSignature params;
    /* Of a layer or primitive, what calling an instance takes. Empty if unknown. */
    ApiSignature inputs;
    /* Of a layer or primitive class, its ancestors in resolution order. Ends with NULL. */
    const ApiSymbol *const *bases;
    /* Of a module or the tensor class, sorted by name. */
    const ApiMember *members;
    size_t member_count;
    /* Of a layer, at any depth; of a function, what it returns (`nn.get_activation("relu")`). */
    const ApiInnerLayer *inner_layers;
    size_t inner_layer_count;
    /* Of a layer, the names that it adds to those of the base layer, between spaces, as in
     * " bias weight "; NULL if unknown. Ask `api_has_attribute`. */
    const char *attributes;
    /* Of a layer, the sorted names of its own parameters and buffers; NULL if none is known. */
    const char *state;
    const char *state_switches; /* ask `api_switches_state` */
    const ApiSymbol *becomes;   /* the class that a lazy layer turns into at its first call */
    const ApiChild *children;   /* sorted by path */
    size_t child_count;
    /* The arguments that decide a layer's keys. The first `key_flag_count` are true or false. */
    const char *const *key_switches;
    size_t key_switch_count;
    size_t key_flag_count;
    const ApiKey *keys;
    size_t key_count;
};

/* What a method of a layer or container does with its arguments. */
typedef enum {
    API_ADDS_NOTHING,
    API_ADDS_NAMED,   /* (name, layer): add_module, register_module, insert_child_to_cell */
    API_ADDS_BY_PATH, /* (dotted path, layer): set_submodule */
    API_ADDS_LAST,    /* (layer): append */
    API_ADDS_AT,      /* (index, layer): insert */
    API_ADDS_ALL,     /* (iterable): extend */
    API_ADDS_MAPPING  /* (dict or pairs): update */
} ApiAdder;

struct Framework {
    const char *name;    /* as the `framework` option spells it; also the top-level package */
    const char *version; /* of the release that the symbols were generated from */
    const char *entry;   /* `forward`, `construct`; NULL for plain Python, as are the symbols */
    const ApiSymbol *root;
    const ApiSymbol *layer_base; /* Module, Cell */
    const ApiSymbol *sequential;
    const ApiSymbol *identity;
    const ApiSymbol *tensor;
    /* The argument that makes a layer or function overwrite its input when true. */
    const char *inplace_param;
    const char *sharing_operations; /* ask `api_may_share_input` */
    const char *view_attributes;    /* ask `api_attribute_is_view` */
    bool dict_refuses_containers;   /* a CellDict takes no SequentialCell */
    bool sequential_takes_list;     /* `SequentialCell([a, b])` */
    /* Assigning a layer to an attribute prefixes its parameters' names, which are the checkpoint
     * keys; otherwise keys are paths. */
    bool names_parameters;
    /* Forward hooks run in every mode. MindSpore's graph mode passes over them without a word. */
    bool has_reliable_hooks;
    /* Its compiler needs declared types and has no `super()`, as TorchScript. */
    bool compiles_by_annotation;
};

extern const Framework framework_torch;
extern const Framework framework_mindspore;
extern const Framework framework_python;

/* "mindspore", "torch", "python", then NULL. */
extern const char *const framework_names[];
/* NULL for any other name. */
const Framework *framework_named(const char *name);
/* The framework whose package holds the dotted name `torch.nn.functional`, or NULL. */
const Framework *framework_owning(Str qualified);

/* The symbol for any spelling of a full name: `torch.nn.modules.activation.ReLU` gives
 * `torch.nn.ReLU`. NULL if the tables do not have it. */
const ApiSymbol *api_lookup(Str qualified);
/* As a rule spells it: in full, or relative to the framework (`nn.ReLU`, `ops.relu`). */
const ApiSymbol *api_lookup_relative(const Framework *framework, Str name);
/* False only if the framework surely lacks the full name. The tables do not list every module. */
bool api_may_exist(Str qualified);
/* One step of a lookup: `nn` and "ReLU". NULL if absent. */
const ApiSymbol *api_member(const ApiSymbol *parent, Str name);
/* NULL if tensors have no such method. */
const ApiSymbol *api_tensor_method(const Framework *framework, Str name);
/* For a name that `api_lookup_relative` misses, the nearest that it finds, spelled alike (in full
 * or relative). NULL for plain Python. */
const char *api_nearest(Arena *arena, const Framework *framework, const char *name);

/* `ReLU` for `torch.nn.ReLU`. */
const char *api_last_name(const ApiSymbol *symbol);
/* Also true if they are the same class. */
bool api_is_subclass(const ApiSymbol *symbol, const ApiSymbol *base);
/* Whether instances of a layer class have the attribute or method. NULL, a name that is not known,
 * is none of theirs. */
bool api_has_attribute(const ApiSymbol *layer, const char *name);
/* Whether an argument of a layer decides which checkpoint keys it has, as `bias` does. */
bool api_switches_state(const ApiSymbol *layer, const char *param);
/* Appends the layer's checkpoint keys, sorted, its children's among them. `values` has an item for
 * each of `key_switches`: the argument's text, or NULL for its default. False if that does not
 * tell the keys, as for `bias=use_bias` or `num_layers=2`. */
bool api_keys(Arena *arena, const ApiSymbol *layer, const char *const *values, StringVec *keys);
/* By its path; NULL if absent. */
const ApiChild *api_child(const ApiSymbol *layer, const char *path);
/* The child that an argument of the constructor becomes; NULL if none. */
const ApiChild *api_child_for(const ApiSymbol *layer, const char *param);
bool api_child_is_read(const ApiChild *child, const char *attribute);
/* By the last name of a function or method: whether its result may share memory with its first
 * input, on any device. */
bool api_may_share_input(const Framework *framework, const char *name);
/* Whether the backward pass of a layer, function or method reads its result, which nothing may
 * then overwrite: true of ReLU and softmax, false of GELU. */
bool api_needs_result(const ApiSymbol *symbol);
/* `T`, `data`, `real`. */
bool api_attribute_is_view(const Framework *framework, const char *name);
/* Whether `layer.NAME` is the constructor's argument NAME, just as it was passed. */
bool api_keeps_argument(const ApiSymbol *layer, const char *param);
/* The named parameter, never `*args` or `**kwargs`; NULL if absent. */
const ApiParam *api_param(const ApiSignature *signature, const char *name);
/* `layer` is the framework class that the receiver is or derives from. */
ApiAdder api_adder(const ApiSymbol *layer, const char *method);
/* Whether a method of the base layer returns the layer itself: `to`, `eval`, `set_train`. */
bool api_method_returns_self(const Framework *framework, const char *method);

/* Whether a function changes the weight of the layer that it is given, and returns that layer. */
bool api_returns_layer(const ApiSymbol *function);
/* The kernels behind PyTorch's functions and methods, under the same names. No table lists them. */
#define TORCH_OPERATORS "torch.ops.aten"

#endif
