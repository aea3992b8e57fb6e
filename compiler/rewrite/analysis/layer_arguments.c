#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/python/parser.h"
#include "compiler/rewrite/analysis/walks.h"

typedef VEC(ApiParam) ParamVec;

static bool is_literal(const AstNode *expression)
{
    for (const AstNode *node = expression; node; node = ast_next(node, expression)) {
        if (node->kind != AST_CONSTANT && node->kind != AST_TUPLE && node->kind != AST_UNARY_OP)
            return false;
    }
    return true;
}

static void add_param(Arena *arena, ParamVec *params, Origin arg, ApiParamKind kind)
{
    if (!arg.node)
        return;
    bool is_named = kind != API_PARAM_VAR_POSITIONAL && kind != API_PARAM_VAR_KEYWORD;
    const AstNode *fallback = is_named ? ast_default_of(arg.node) : NULL;
    ApiParam param = {arg.node->arg.name, kind, .required = is_named && !fallback};
    if (fallback && is_literal(fallback))
        param.default_text = str_copy(arena, source_slice(arg.module->file, fallback->span));
    if (param.default_text && fallback->kind == AST_TUPLE && param.default_text[0] != '(')
        param.default_text = NULL;
    VEC_PUSH(arena, params, param);
}

ApiSignature def_signature(Arena *arena, Origin method, bool binds_self)
{
    const AstNode *args = method.node->function.args;
    const Module *module = method.module;
    ParamVec params = {0};
    AST_EACH (arg, args->arguments.posonlyargs)
        add_param(arena, &params, (Origin){module, arg}, API_PARAM_POSITIONAL_ONLY);
    AST_EACH (arg, args->arguments.args)
        add_param(arena, &params, (Origin){module, arg}, API_PARAM_ORDINARY);
    size_t skipped = binds_self && params.count > 0;
    add_param(arena, &params, (Origin){module, args->arguments.vararg}, API_PARAM_VAR_POSITIONAL);
    AST_EACH (arg, args->arguments.kwonlyargs)
        add_param(arena, &params, (Origin){module, arg}, API_PARAM_KEYWORD_ONLY);
    add_param(arena, &params, (Origin){module, args->arguments.kwarg}, API_PARAM_VAR_KEYWORD);
    return (ApiSignature){params.count ? params.items + skipped : NULL, params.count - skipped};
}

static Origin find_def(Analysis *analysis, const Class *cls, const char *name, const Class **owner)
{
    Origin method = resolve_method(cls, intern_string(analysis->rewrite->comp, name), owner);
    return method.node && ast_is_function(method.node) ? method : (Origin){0};
}

static bool only_forwards(const ApiSignature *signature)
{
    return signature->count >= 2 && signature->items[0].kind == API_PARAM_VAR_POSITIONAL &&
           signature->items[signature->count - 1].kind == API_PARAM_VAR_KEYWORD;
}

const ApiSignature *constructor_signature(Analysis *analysis, const Class *cls)
{
    if (cls->symbol)
        return &cls->symbol->params;
    ApiSignature *signature = map_get_pointer(&analysis->signatures, cls);
    if (signature)
        return signature;
    signature = ARENA_NEW(analysis->arena, ApiSignature);
    map_put_pointer(analysis->arena, &analysis->signatures, cls, signature);
    const Class *owner = NULL;
    Origin constructor = find_def(analysis, cls, "__init__", &owner);
    if (constructor.node) {
        *signature = def_signature(analysis->arena, constructor, true);
        if (only_forwards(signature) && owner->bases.count == 1)
            *signature = *constructor_signature(analysis, owner->bases.items[0]);
    } else if (cls->framework_base && !cls->has_unknown_base) {
        *signature = cls->framework_base->params;
    }
    return signature;
}

Origin entry_method(Analysis *analysis, const Class *cls)
{
    const Framework *framework =
        cls->framework_base ? cls->framework_base->framework : analysis->rewrite->framework;
    bool may_be_layer = cls->definition.node && (cls->framework_base || cls->has_unknown_base);
    return may_be_layer && framework->entry ? find_def(analysis, cls, framework->entry, NULL)
                                            : (Origin){0};
}

ApiSignature entry_signature(Analysis *analysis, const Class *cls)
{
    Origin method = entry_method(analysis, cls);
    if (method.node)
        return def_signature(analysis->arena, method, true);
    return cls->framework_base ? cls->framework_base->inputs : (ApiSignature){0};
}

const ApiParam *constructor_param(Analysis *analysis, const Class *cls, const char *name)
{
    const ApiParam *own = api_param(constructor_signature(analysis, cls), name);
    return own || !cls->framework_base ? own : api_param(&cls->framework_base->params, name);
}

const char *constructor_own_name(Analysis *analysis, const Class *cls, const char *name)
{
    const ApiSignature *signature = constructor_signature(analysis, cls);
    const Construction *base = cls->constructions.count ? cls->constructions.items[0]->base : NULL;
    if (api_param(signature, name) || !base)
        return name;
    const AstNode *constructor = find_def(analysis, cls, "__init__", NULL).node;
    VEC_EACH (Argument, argument, &base->arguments) {
        const AstNode *written = argument->written.node;
        if (!string_equal(argument->name, name) || argument->passing == PASSED_BY_DOUBLE_STAR ||
            argument->passing == PASSED_BY_STAR)
            continue;
        const Variable *variable = written && written->kind == AST_NAME
                                       ? scopes_variable(argument->written.module->scopes, written)
                                       : NULL;
        bool is_parameter = variable && variable->scope->node == constructor &&
                            variable->definitions.count == 1 &&
                            api_param(signature, variable->name);
        return is_parameter ? variable->name : NULL;
    }
    return name;
}

bool constructor_accepts(Analysis *analysis, const Class *cls, const char *name)
{
    const ApiSignature *signature = constructor_signature(analysis, cls);
    if (signature->count == 0) {
        return cls->symbol ? cls->symbol->traits & API_OPAQUE_ARGUMENTS
                           : !cls->definition.node || cls->has_unknown_base;
    }
    return api_param(signature, name) ||
           signature->items[signature->count - 1].kind == API_PARAM_VAR_KEYWORD;
}

const char *constructor_nearest(Analysis *analysis, const Class *cls, const char *name)
{
    const ApiSignature *signature = constructor_signature(analysis, cls);
    Nearest nearest = {.wanted = name};
    for (size_t i = 0; i < signature->count; i++) {
        if (api_param(signature, signature->items[i].name))
            nearest_offer(&nearest, signature->items[i].name);
    }
    return nearest.best;
}

/* The record that binds the name: for a subclass that does not name it, that of its base. */
static const Construction *binder_of(Analysis *analysis, const Construction *built,
                                     const char *name)
{
    VEC_EACH (Argument, argument, &built->arguments) {
        if (string_equal(argument->name, name))
            return built;
    }
    const Construction *base = built->base;
    return base && constructor_param(analysis, base->cls, name) ? base : built;
}

static bool is_open(const Construction *built)
{
    return built->arguments.open_unknown || built->arguments.open_external;
}

Supply argument_supply(Analysis *analysis, const Construction *built, const char *name)
{
    const Construction *binder = binder_of(analysis, built, name);
    const Argument *last = NULL;
    VEC_EACH (Argument, argument, &binder->arguments) {
        if (string_equal(argument->name, name) && argument->passing != PASSED_BY_DEFAULT)
            last = argument;
    }
    /* What is unpacked in the call may override a partial, but not the call's own arguments. */
    bool is_own = last && !last->partial && is_argument_of(last->written.node, built->call.node);
    return (Supply){last, (!last || !last->optional) && (is_own || !is_open(binder))};
}

const char *argument_literal(Analysis *analysis, const Construction *built, const char *name)
{
    Supply supply = argument_supply(analysis, built, name);
    if (!supply.is_certain)
        return NULL;
    if (!supply.last) {
        const ApiParam *param = constructor_param(analysis, built->cls, name);
        return param ? param->default_text : NULL;
    }
    Origin written = supply.last->written;
    if (written.node && written.node->kind == AST_CONSTANT &&
        written.node->constant.kind != CONSTANT_STR)
        return str_copy(analysis->arena, source_slice(written.module->file, written.node->span));
    const AstConstant *constant = value_constant(supply.last->value);
    return constant ? constant_text(analysis->arena, constant) : NULL;
}

const AstNode *argument_in_call(Analysis *analysis, const Construction *built, const char *name)
{
    const char *own = built->base ? constructor_own_name(analysis, built->cls, name) : name;
    const Argument *last = argument_supply(analysis, built, own ? own : name).last;
    return last && is_argument_of(last->written.node, built->call.node) ? last->written.node : NULL;
}

typedef struct {
    bool equal;
    bool different;
    bool unknown;
} Outcomes;

static void compare_value(Outcomes *outcomes, Value value, const json_t *wanted);

static void compare_sequence(Outcomes *outcomes, const Atom *sequence, const json_t *wanted)
{
    ElementVec items = resolve_items(sequence);
    bool has_fixed_length = true;
    VEC_EACH (Element, item, &items)
        has_fixed_length &= !item->optional && !item->repeated && !item->unordered;
    if (json_is_array(wanted) && !has_fixed_length) {
        outcomes->unknown = true;
        return;
    }
    Outcomes whole = {.equal = json_is_array(wanted) && json_array_size(wanted) == items.count};
    whole.different = !whole.equal;
    bool may_equal = whole.equal;
    for (size_t i = 0; may_equal && i < items.count; i++) {
        Outcomes item = {0};
        compare_value(&item, items.items[i].value, json_array_get(wanted, i));
        may_equal = item.equal || item.unknown;
        whole = (Outcomes){whole.equal && item.equal, whole.different || item.different,
                           whole.unknown || item.unknown};
    }
    outcomes->equal |= whole.equal;
    outcomes->different |= whole.different;
    outcomes->unknown |= whole.unknown && may_equal;
}

static void compare_value(Outcomes *outcomes, Value value, const json_t *wanted)
{
    VALUE_EACH (atom, value) {
        if (atom->kind == ATOM_SEQUENCE)
            compare_sequence(outcomes, atom, wanted);
        else if (atom->kind == ATOM_CONSTANT && match_constant_equals(atom->constant, wanted))
            outcomes->equal = true;
        else if (atom->kind == ATOM_UNKNOWN || atom->kind == ATOM_EXTERNAL ||
                 atom->kind == ATOM_DATA)
            outcomes->unknown = true;
        else
            outcomes->different = true;
    }
}

static bool default_equals(Analysis *analysis, const ApiParam *param, const json_t *wanted)
{
    if (!param || !param->default_text)
        return false;
    Str text = str_from(param->default_text);
    const AstTree *tree = map_get(&analysis->literals, text);
    if (!tree) {
        SyntaxFault fault;
        const SourceFile *file = source_create(analysis->arena, "<default>", text);
        tree =
            try_parse_expression(analysis->rewrite->comp, analysis->rewrite->arena, file, &fault);
        map_put(analysis->arena, &analysis->literals, text, (void *)tree);
    }
    return tree && literal_equals(tree->root, wanted);
}

Verdict argument_verdict(Analysis *analysis, const Construction *built, const char *name,
                         const json_t *wanted)
{
    const Construction *binder = binder_of(analysis, built, name);
    Outcomes outcomes = {0};
    bool is_passed = false;
    VEC_EACH (Argument, argument, &binder->arguments) {
        if (!string_equal(argument->name, name))
            continue;
        if (!argument->optional)
            outcomes = (Outcomes){0};
        is_passed |= !argument->optional;
        compare_value(&outcomes, argument->value, wanted);
    }
    const ApiParam *param = constructor_param(analysis, binder->cls, name);
    bool has_unknown_default = !param && !binder->cls->symbol && !binder->cls->definition.node;
    if (!is_passed && has_unknown_default)
        outcomes.unknown = true;
    else if (!is_passed)
        *(default_equals(analysis, param, wanted) ? &outcomes.equal : &outcomes.different) = true;
    if (early_write_of(analysis, built, name))
        return VERDICT_UNDECIDED;
    if (param && is_open(binder) && !argument_in_call(analysis, built, name))
        outcomes.unknown = true;
    if (outcomes.equal)
        return outcomes.different || outcomes.unknown ? VERDICT_SOMETIMES : VERDICT_YES;
    return outcomes.unknown ? VERDICT_UNDECIDED : VERDICT_NO;
}

const char *setting_literal(Analysis *analysis, const Construction *built, const char *name)
{
    return writes_of(analysis, built, name).count ? NULL : argument_literal(analysis, built, name);
}

bool has_own_call(const Class *cls)
{
    static const char *const callers[] = {"__call__", "_call_impl", "_wrapped_call_impl", NULL};
    VEC_EACH (const Class *const, ancestor, &cls->mro) {
        const AstNode *class_def = (*ancestor)->definition.node;
        AST_EACH (member, class_def ? class_def->class_def.body : (AstList){0}) {
            const AstNode *target = member->kind == AST_ASSIGN ? member->first_child : NULL;
            Name name = ast_is_function(member)              ? member->function.name
                        : target && target->kind == AST_NAME ? target->name.id
                                                             : NULL;
            if (name && string_is_one_of(name, callers))
                return true;
        }
    }
    return false;
}
