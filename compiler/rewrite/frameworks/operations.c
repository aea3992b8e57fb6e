#include "compiler/rewrite/frameworks/operations.h"
#include "compiler/python/precedence.h"
#include <ctype.h>
#include <string.h>

typedef struct {
    const char *word;
    const char *meaning;
} Synonym;

/* Under a framework's package. Elsewhere a name may mean something else, as `linalg.norm` does. */
static const char *const modules[] = {
    "", ".nn", ".nn.functional", ".special", ".ops", ".mint", ".mint.nn", ".mint.nn.functional",
};

static const Synonym operations[] = {
    {"absolute", "abs"},    {"and", "bitwiseand"},       {"clip", "clamp"},
    {"concat", "cat"},      {"concatenate", "cat"},      {"divide", "div"},
    {"expit", "sigmoid"},   {"floordiv", "floordivide"}, {"greater", "gt"},
    {"greaterequal", "ge"}, {"invert", "bitwisenot"},    {"less", "lt"},
    {"lessequal", "le"},    {"mod", "remainder"},        {"multiply", "mul"},
    {"negative", "neg"},    {"notequal", "ne"},          {"or", "bitwiseor"},
    {"subtract", "sub"},    {"swapaxes", "transpose"},   {"swapdims", "transpose"},
    {"truediv", "div"},     {"truedivide", "div"},       {"xor", "bitwisexor"},
    {"batchmatmul", "bmm"},
};

/* Outside those modules, and documented as another name of the second. */
static const Synonym aliases[] = {
    {"torch.linalg.det", "torch.det"},
    {"torch.linalg.inv", "torch.inverse"},
    {"torch.linalg.matmul", "torch.matmul"},
    {"torch.linalg.matrix_exp", "torch.matrix_exp"},
    {"torch.linalg.matrix_power", "torch.matrix_power"},
    {"torch.linalg.slogdet", "torch.slogdet"},
};

static const Synonym parameters[] = {
    {"axis", "dim"},          {"axis0", "dim0"},       {"axis1", "dim1"},
    {"keep_dims", "keepdim"}, {"keepdims", "keepdim"}, {"train", "training"},
};

static const char *meaning_of(const char *word, const Synonym *synonyms, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (string_equal(word, synonyms[i].word))
            return synonyms[i].meaning;
    }
    return word;
}

const char *operation_parameter(const char *name)
{
    return meaning_of(name, parameters, COUNT_OF(parameters));
}

/* `add` for "operator.iadd"; else NULL. */
static const char *operator_behind(const char *type)
{
    for (AstOperator op = 0; dotted_starts_with(type, "operator") && op < OP_COUNT; op++) {
        if (string_equal(operator_info(op)->in_place, dotted_last(type)))
            return operator_info(op)->function;
    }
    return NULL;
}

static bool is_in_place(const char *type)
{
    return dotted_starts_with(type, "operator") ? operator_behind(type) != NULL
                                                : str_ends_with(str_from(type), "_");
}

static bool is_in_listed_module(const Framework *framework, const char *type)
{
    Str module = {type, (size_t)(dotted_last(type) - type) - 1};
    module = str_slice(module, strlen(framework->name), module.length);
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        if (str_is(module, modules[i]))
            return true;
    }
    return false;
}

static bool is_operation(const Framework *framework, const ApiSymbol *symbol)
{
    bool is_callable = symbol->kind == API_FUNCTION || symbol->kind == API_PRIMITIVE ||
                       (symbol->kind == API_LAYER && !(symbol->traits & API_HAS_STATE));
    return is_callable && symbol->framework == framework &&
           is_in_listed_module(framework, symbol->name);
}

/* These share a name with something that takes other arguments, or gives other results. */
static bool is_namesake(const Framework *framework, const char *type, const char *word)
{
    static const char *const of_torch[] = {
        "batchnorm", "embedding", "embeddingbag", "instancenorm", "kldiv", "unfold", NULL};
    static const char *const of_mindspore[] = {"equal", "gather", "max",    "min",    "scatter",
                                               "sort",  "split",  "unfold", "unique", NULL};
    if (framework != &framework_torch)
        return string_is_one_of(word, of_mindspore);
    return !dotted_starts_with(type, "torch.nn") &&
           (string_is_one_of(word, of_torch) || str_ends_with(str_from(word), "loss"));
}

const char *operation_name(Arena *arena, const Framework *framework, const char *type)
{
    if (!type || !framework->tensor)
        return NULL;
    type = meaning_of(type, aliases, COUNT_OF(aliases));
    const char *last = operator_behind(type) ? operator_behind(type) : dotted_last(type);
    const ApiSymbol *symbol = *type == '.' ? NULL : api_lookup(str_from(type));
    bool is_known = *type == '.' ? api_tensor_method(framework, str_from(last)) != NULL
                    : symbol     ? is_operation(framework, symbol)
                                 : dotted_starts_with(type, "operator");
    if (!is_known || *last == '_')
        return NULL;
    Buffer letters = {.arena = arena};
    for (; *last; last++) {
        if (*last != '_')
            buffer_putc(&letters, (char)tolower((unsigned char)*last));
    }
    const char *word = buffer_text(&letters).data;
    return is_namesake(framework, type, word) ? NULL
                                              : meaning_of(word, operations, COUNT_OF(operations));
}

bool operation_spells(Arena *arena, const Framework *framework, const char *type,
                      const char *wanted)
{
    if (string_equal(type, wanted))
        return true;
    const char *name = operation_name(arena, framework, type);
    const char *wanted_name = name ? operation_name(arena, framework, wanted) : NULL;
    if (!wanted_name || (is_in_place(wanted) && !is_in_place(type)))
        return false;
    return string_equal(name, wanted_name) ||
           (string_equal(wanted_name, "matmul") &&
            (string_equal(name, "bmm") || string_equal(name, "mm")));
}

static StringVec all_operations(Arena *arena, const Framework *framework)
{
    StringVec types = {0};
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        const ApiSymbol *module =
            api_lookup(str_from(string_format(arena, "%s%s", framework->name, modules[i])));
        for (size_t j = 0; module && j < module->member_count; j++)
            VEC_PUSH(arena, &types, module->members[j].symbol->name);
    }
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        VEC_PUSH(arena, &types, aliases[i].word);
    for (size_t i = 0; i < framework->tensor->member_count; i++)
        VEC_PUSH(arena, &types, string_format(arena, ".%s", framework->tensor->members[i].name));
    for (AstOperator op = 0; op < OP_COUNT; op++) {
        const OperatorInfo *info = operator_info(op);
        if (info->function)
            VEC_PUSH(arena, &types, string_format(arena, "operator.%s", info->function));
        if (info->in_place)
            VEC_PUSH(arena, &types, string_format(arena, "operator.%s", info->in_place));
    }
    return types;
}

/* What Python turns into the same call: `x.__pow__(2)`, `y.__rpow__(x)` and `pow(x, 2)`. */
static void add_python_spellings(Arena *arena, const char *type, StringVec *spellings)
{
    static const char *const builtins[] = {"abs", "pow", "round", NULL};
    if (*type == '.' && string_is_one_of(type + 1, builtins)) {
        VEC_PUSH(arena, spellings, string_format(arena, "builtins%s", type));
        VEC_PUSH(arena, spellings, string_format(arena, "operator%s", type));
        VEC_PUSH(arena, spellings, string_format(arena, ".__%s__", type + 1));
    } else if (dotted_starts_with(type, "operator")) {
        const char *name = dotted_last(type);
        int length = (int)strcspn(name, "_");
        VEC_PUSH(arena, spellings, string_format(arena, ".__%.*s__", length, name));
        VEC_PUSH(arena, spellings, string_format(arena, ".__r%.*s__", length, name));
    }
}

StringVec operation_spellings(Arena *arena, const Framework *framework, const char *wanted)
{
    StringVec spellings = {0};
    if (!operation_name(arena, framework, wanted))
        return spellings;
    StringVec types = all_operations(arena, framework);
    VEC_EACH (const char *const, type, &types) {
        if (!operation_spells(arena, framework, *type, wanted))
            continue;
        if (!string_equal(*type, wanted))
            VEC_PUSH(arena, &spellings, *type);
        add_python_spellings(arena, *type, &spellings);
    }
    return spellings;
}
