#include "compiler/rewrite/frameworks/framework.h"
#include "tests/unit/unit.h"

static const ApiSymbol *symbol(const char *name)
{
    const ApiSymbol *found = api_lookup(str_from(name));
    ck_assert_msg(found, "no %s", name);
    return found;
}

START_TEST(views_and_conversions_share_memory)
{
    static const char *const sharing[] = {"unfold",  "contiguous",      "to",
                                          "half",    "as_tensor",       "view_as_real",
                                          "dropout", "split_with_sizes"};
    for (size_t i = 0; i < COUNT_OF(sharing); i++)
        ck_assert_msg(api_may_share_input(&framework_torch, sharing[i]), "%s", sharing[i]);
    ck_assert(!api_may_share_input(&framework_torch, "clone"));
    ck_assert(!api_may_share_input(&framework_mindspore, "relu"));
    ck_assert(api_may_share_input(&framework_mindspore, "expand_dims"));
    ck_assert(api_attribute_is_view(&framework_torch, "mT"));
    ck_assert(!api_attribute_is_view(&framework_torch, "shape"));
    ck_assert(symbol("torch.nn.Flatten")->traits & API_GIVES_VIEW);
    ck_assert(symbol("mindspore.ops.assign_add")->traits & API_MUTATES_INPUT);
}
END_TEST

START_TEST(some_derivatives_need_the_result)
{
    ck_assert(api_needs_result(symbol("torch.nn.Sigmoid")));
    ck_assert(api_needs_result(symbol("mindspore.ops.softmax")));
    ck_assert(!api_needs_result(symbol("torch.nn.GELU")));
}
END_TEST

START_TEST(layers_build_and_read_children)
{
    const ApiChild *projection = api_child(symbol("torch.nn.MultiheadAttention"), "out_proj");
    ck_assert(!projection->is_called && api_child_is_read(projection, "weight"));
    const ApiSymbol *layer = symbol("torch.nn.TransformerEncoderLayer");
    const ApiChild *linear = api_child(layer, "linear1");
    ck_assert(linear->symbol == symbol("torch.nn.Linear") && !linear->param);
    ck_assert(linear->is_called && linear->is_bypassed && api_child_is_read(linear, "weight"));
    const ApiChild *activation = api_child_for(layer, "activation");
    ck_assert(activation->symbol == symbol("torch.nn.functional.relu"));
    ck_assert_str_eq(activation->derived, " activation_relu_or_gelu ");
    ck_assert(api_child_is_read(
        api_child_for(symbol("torch.nn.TransformerEncoder"), "encoder_layer"), "self_attn"));
    ck_assert(api_child_is_read(
        api_child_for(symbol("mindspore.nn.TransformerEncoder"), "encoder_layer"), "d_model"));
    ck_assert(symbol("torch.nn.LazyLinear")->becomes == symbol("torch.nn.Linear"));
}
END_TEST

static const struct {
    const char *layer;
    const char *param;
    const char *value;
    const char *keys;
} keyed[] = {
    {"torch.nn.InstanceNorm2d", "", "", ""},
    {"torch.nn.InstanceNorm2d", "affine", "True", "bias weight "},
    {"torch.nn.Linear", "bias", "False", "weight "},
    {"torch.nn.Linear", "bias", "use_bias", "unknown"},
    {"torch.nn.LSTM", "num_layers", "2", "unknown"},
    {"torch.nn.MultiheadAttention", "bias", "False", "in_proj_weight out_proj.weight "},
    {"torch.nn.Sequential", "", "", "unknown"},
    {"mindspore.nn.Conv2d", "has_bias", "True", "bias weight "},
};

START_TEST(arguments_decide_keys)
{
    const ApiSymbol *layer = symbol(keyed[_i].layer);
    Arena *arena = arena_create();
    const char **values = ARENA_ARRAY(arena, const char *, layer->key_switch_count);
    for (size_t i = 0; i < layer->key_switch_count; i++)
        values[i] = string_equal(layer->key_switches[i], keyed[_i].param) ? keyed[_i].value : NULL;
    StringVec keys = {0};
    Buffer listed = {.arena = arena};
    if (!api_keys(arena, layer, values, &keys))
        buffer_puts(&listed, "unknown");
    VEC_EACH (const char *, key, &keys)
        buffer_printf(&listed, "%s ", *key);
    ck_assert_str_eq(buffer_text(&listed).data, keyed[_i].keys);
    arena_destroy(arena);
}
END_TEST

START_TEST(only_a_listed_module_surely_lacks_a_name)
{
    ck_assert(api_may_exist(STR("torch.cuda.amp.autocast")));
    ck_assert(api_may_exist(STR("torch.distributed.fsdp.FullyShardedDataParallel")));
    ck_assert(api_may_exist(STR("torch.ops.aten.relu")));
    ck_assert(!api_may_exist(STR("torch.cuda.amp.autocats")));
    ck_assert(!api_may_exist(STR("torch.nn.Relu")));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, views_and_conversions_share_memory);
    tcase_add_test(tests, some_derivatives_need_the_result);
    tcase_add_test(tests, layers_build_and_read_children);
    tcase_add_loop_test(tests, arguments_decide_keys, 0, COUNT_OF(keyed));
    tcase_add_test(tests, only_a_listed_module_surely_lacks_a_name);
}
