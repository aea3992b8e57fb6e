#include "compiler/rewrite/frameworks/framework.h"
#include <string.h>

#include "compiler/rewrite/frameworks/framework_tables.inc"

const Framework framework_torch = {
    .name = "torch",
    .entry = "forward",
    .inplace_param = "inplace",
    .has_reliable_hooks = true,
    .compiles_by_annotation = true,
    TORCH_TABLES,
};

const Framework framework_mindspore = {
    .name = "mindspore",
    .entry = "construct",
    .inplace_param = "inplace",
    .dict_refuses_containers = true,
    .sequential_takes_list = true,
    .names_parameters = true,
    MINDSPORE_TABLES,
};

const Framework framework_python = {
    .name = "python",
};

const char *const framework_names[] = {"mindspore", "torch", "python", NULL};

static const Framework *const frameworks[] = {&framework_mindspore, &framework_torch,
                                              &framework_python};

const Framework *framework_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(frameworks); i++) {
        if (string_equal(frameworks[i]->name, name))
            return frameworks[i];
    }
    return NULL;
}

/* Removes the first part of a dotted name and returns it. `rest->data` is NULL after the last. */
static Str take_part(Str *rest)
{
    const char *dot = rest->length ? memchr(rest->data, '.', rest->length) : NULL;
    Str part = {rest->data, dot ? (size_t)(dot - rest->data) : rest->length};
    *rest = dot ? str_slice(*rest, part.length + 1, rest->length) : (Str){0};
    return part;
}

const Framework *framework_owning(Str qualified)
{
    Str package = take_part(&qualified);
    for (size_t i = 0; i < COUNT_OF(frameworks); i++) {
        if (frameworks[i]->root && str_is(package, frameworks[i]->name))
            return frameworks[i];
    }
    return NULL;
}

const ApiSymbol *api_member(const ApiSymbol *parent, Str name)
{
    size_t low = 0;
    size_t high = parent && name.length ? parent->member_count : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const ApiMember *member = &parent->members[middle];
        int order = strncmp(member->name, name.data, name.length);
        if (order == 0 && strlen(member->name) == name.length)
            return member->symbol;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static const ApiSymbol *follow(const ApiSymbol *symbol, Str path)
{
    while (symbol && path.data)
        symbol = api_member(symbol, take_part(&path));
    return symbol;
}

const ApiSymbol *api_lookup(Str qualified)
{
    const Framework *framework = framework_owning(qualified);
    take_part(&qualified);
    return framework ? follow(framework->root, qualified) : NULL;
}

bool api_may_exist(Str qualified)
{
    const Framework *framework = framework_owning(qualified);
    const ApiSymbol *symbol = framework ? framework->root : NULL;
    take_part(&qualified);
    while (symbol && qualified.data) {
        Str part = take_part(&qualified);
        const ApiSymbol *member = api_member(symbol, part);
        if (!member)
            return !(symbol->traits & API_LISTED) || str_starts_with(part, "_");
        symbol = member;
    }
    return true;
}

const ApiSymbol *api_lookup_relative(const Framework *framework, Str name)
{
    if (framework_owning(name))
        return api_lookup(name);
    return framework && name.length ? follow(framework->root, name) : NULL;
}

const ApiSymbol *api_tensor_method(const Framework *framework, Str name)
{
    return api_member(framework->tensor, name);
}

/* A member of that name in the modules where people look for it: `ReLU` for `nn.ReLU`. */
static const ApiSymbol *find_misplaced(const ApiSymbol *module, Str name, int depth)
{
    static const char *const homes[] = {"nn", "ops", "functional"};
    const ApiSymbol *found = api_member(module, name);
    for (size_t i = 0; module && depth && !found && i < COUNT_OF(homes); i++)
        found = find_misplaced(api_member(module, str_from(homes[i])), name, depth - 1);
    return found;
}

static const ApiSymbol *nearest_member(const ApiSymbol *parent, const char *wanted)
{
    Nearest nearest = {.wanted = wanted};
    for (size_t i = 0; i < parent->member_count; i++)
        nearest_offer(&nearest, parent->members[i].name);
    return api_member(parent, str_from(nearest.best));
}

const char *api_nearest(Arena *arena, const Framework *framework, const char *name)
{
    Str rest = str_from(name);
    const Framework *owner = framework_owning(rest);
    if (owner)
        take_part(&rest);
    const ApiSymbol *root = (owner ? owner : framework)->root;
    if (!root)
        return NULL;
    const ApiSymbol *symbol = root;
    while (rest.data && symbol->member_count) {
        Str part = take_part(&rest);
        const ApiSymbol *member = api_member(symbol, part);
        if (!member && !rest.data)
            member = find_misplaced(root, part, 2);
        symbol = member ? member : nearest_member(symbol, str_copy(arena, part));
    }
    return owner || symbol == root ? symbol->name : symbol->name + strlen(root->name) + 1;
}

const char *api_last_name(const ApiSymbol *symbol)
{
    const char *dot = strrchr(symbol->name, '.');
    return dot ? dot + 1 : symbol->name;
}

bool api_is_subclass(const ApiSymbol *symbol, const ApiSymbol *base)
{
    if (!symbol || !base)
        return false;
    for (const ApiSymbol *const *ancestor = symbol->bases; *ancestor; ancestor++) {
        if (*ancestor == base)
            return true;
    }
    return symbol == base;
}

static bool lists_word(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = words; at && length && (at = strstr(at, word)); at += length) {
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    }
    return false;
}

bool api_has_attribute(const ApiSymbol *layer, const char *name)
{
    return name && (lists_word(layer->attributes, name) ||
                    lists_word(layer->framework->layer_base->attributes, name));
}

bool api_switches_state(const ApiSymbol *layer, const char *param)
{
    for (size_t i = 0; i < layer->key_switch_count; i++) {
        if (string_equal(layer->key_switches[i], param))
            return true;
    }
    return !(layer->traits & API_KEYS_KNOWN) && lists_word(layer->state_switches, param);
}

bool api_keys(Arena *arena, const ApiSymbol *layer, const char *const *values, StringVec *keys)
{
    unsigned setting = 0;
    for (size_t i = 0; i < layer->key_switch_count; i++) {
        const char *usual = api_param(&layer->params, layer->key_switches[i])->default_text;
        if (!values[i] || string_equal(values[i], usual))
            continue;
        if (i >= layer->key_flag_count || !lists_word(" False True ", values[i]))
            return false;
        setting |= 1U << i;
    }
    for (size_t i = 0; i < layer->key_count; i++) {
        if (layer->keys[i].settings >> setting & 1)
            VEC_PUSH(arena, keys, layer->keys[i].name);
    }
    return layer->traits & API_KEYS_KNOWN;
}

const ApiChild *api_child(const ApiSymbol *layer, const char *path)
{
    for (size_t i = 0; i < layer->child_count; i++) {
        if (string_equal(layer->children[i].path, path))
            return &layer->children[i];
    }
    return NULL;
}

const ApiChild *api_child_for(const ApiSymbol *layer, const char *param)
{
    for (size_t i = 0; i < layer->child_count; i++) {
        if (string_equal(layer->children[i].param, param))
            return &layer->children[i];
    }
    return NULL;
}

bool api_child_is_read(const ApiChild *child, const char *attribute)
{
    return lists_word(child->reads, attribute);
}

/* MindSpore is observed on a CPU. On Ascend more of its operations are views, as in PyTorch. */
bool api_may_share_input(const Framework *framework, const char *name)
{
    /* These need another device or library than the tables are made with. */
    static const char unobserved[] = " cuda from_numpy getitem numpy rearrange xpu ";
    return lists_word(framework->sharing_operations, name) ||
           lists_word(framework_torch.sharing_operations, name) || lists_word(unobserved, name);
}

/* Only PyTorch can be made to tell, and the derivative is the same under the same name. */
bool api_needs_result(const ApiSymbol *symbol)
{
    static const char *const homes[] = {"torch.nn", "torch.nn.functional", "torch"};
    for (size_t i = 0; symbol->framework != &framework_torch && i < COUNT_OF(homes); i++) {
        const ApiSymbol *twin =
            api_member(api_lookup(str_from(homes[i])), str_from(api_last_name(symbol)));
        if (twin)
            return twin->traits & API_NEEDS_RESULT;
    }
    return symbol->traits & API_NEEDS_RESULT;
}

bool api_attribute_is_view(const Framework *framework, const char *name)
{
    return lists_word(framework->view_attributes, name) ||
           lists_word(framework_torch.view_attributes, name);
}

bool api_keeps_argument(const ApiSymbol *layer, const char *param)
{
    /* Constructors turn these into a tuple, a parameter or a layer. */
    static const char converted[] = " activation bias dilation kernel_size normalized_shape "
                                    "output_padding padding stride ";
    return lists_word(layer->attributes, param) && !lists_word(converted, param);
}

const ApiParam *api_param(const ApiSignature *signature, const char *name)
{
    for (size_t i = 0; i < signature->count; i++) {
        const ApiParam *param = &signature->items[i];
        if (param->kind != API_PARAM_VAR_POSITIONAL && param->kind != API_PARAM_VAR_KEYWORD &&
            string_equal(param->name, name))
            return param;
    }
    return NULL;
}

ApiAdder api_adder(const ApiSymbol *layer, const char *method)
{
    static const struct {
        const char *method;
        ApiAdder adder;
        unsigned needs; /* one of these traits, if any */
    } adders[] = {
        {"add_module", API_ADDS_NAMED, 0},        {"register_module", API_ADDS_NAMED, 0},
        {"set_submodule", API_ADDS_BY_PATH, 0},   {"insert_child_to_cell", API_ADDS_NAMED, 0},
        {"append", API_ADDS_LAST, API_CONTAINER}, {"insert", API_ADDS_AT, API_CONTAINER},
        {"extend", API_ADDS_ALL, API_CONTAINER},  {"update", API_ADDS_MAPPING, API_LAYER_DICT},
    };
    for (size_t i = 0; i < COUNT_OF(adders); i++) {
        if (string_equal(adders[i].method, method) && api_has_attribute(layer, method) &&
            (!adders[i].needs || layer->traits & adders[i].needs))
            return adders[i].adder;
    }
    return API_ADDS_NOTHING;
}

bool api_method_returns_self(const Framework *framework, const char *method)
{
    static const char methods[] = " add_flags add_flags_recursive apply bfloat16 cpu cuda double "
                                  "eval float half requires_grad_ set_grad set_train share_memory "
                                  "to to_empty to_float train type xpu ";
    return framework->layer_base && lists_word(methods, method) &&
           api_has_attribute(framework->layer_base, method);
}

bool api_returns_layer(const ApiSymbol *function)
{
    static const char *const names[] = {"orthogonal", "register_parametrization", "spectral_norm",
                                        "weight_norm", NULL};
    return str_starts_with(str_from(function->name), "torch.nn.utils.") &&
           string_is_one_of(api_last_name(function), names);
}
