#include "compiler/rewrite/frameworks/default_imports.h"

static const struct {
    const Framework *framework;
    const char *name;
    const char *module;
} customs[] = {
    {&framework_torch, "torch", "torch"},
    {&framework_torch, "nn", "torch.nn"},
    {&framework_torch, "F", "torch.nn.functional"},
    {&framework_mindspore, "mindspore", "mindspore"},
    {&framework_mindspore, "ms", "mindspore"},
    {&framework_mindspore, "nn", "mindspore.nn"},
    {&framework_mindspore, "ops", "mindspore.ops"},
    {&framework_mindspore, "mint", "mindspore.mint"},
    {&framework_mindspore, "P", "mindspore.ops.operations"},
};

const ApiSymbol *customary_module(const Framework *framework, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(customs); i++) {
        if (customs[i].framework == framework && string_equal(customs[i].name, name))
            return api_lookup(str_from(customs[i].module));
    }
    return NULL;
}
