#include "compiler/rewrite/analysis/scalars.h"
#include "compiler/rewrite/analysis/callee.h"
#include "compiler/rewrite/analysis/expressions.h"
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/analysis/rebinding.h"
#include <math.h>
#include <string.h>

enum {
    MOST_STEPS = 256, /* through variables and attributes, for one question */
};

typedef struct {
    Analysis *analysis;
    Map assumed;           /* the variables and attributes that are being looked at, or have been */
    bool needs_annotation; /* a parameter with none may be a tensor, whatever its default */
} Question;

static bool is_number(Question *question, const Module *module, const AstNode *expression);

static bool is_member(const AstNode *node, const char *name)
{
    return node->kind == AST_ATTRIBUTE && string_equal(node->attribute.attr, name);
}

static bool is_shape(const AstNode *node)
{
    if (node->kind == AST_SUBSCRIPT && node->subscript.slice->kind == AST_SLICE)
        node = node->subscript.value;
    return is_member(node, "shape") ||
           (node->kind == AST_CALL && !node->call.args.count && is_member(node->call.func, "size"));
}

static bool mentions(const AstNode *root, const char *word)
{
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        if (ast_is_name(node, word) || is_member(node, word))
            return true;
    }
    return false;
}

static bool parameter_is_number(const Question *question, const AstNode *parameter)
{
    const AstNode *annotation = parameter->arg.annotation;
    const AstNode *function = parameter->parent->parent;
    if (mentions(annotation, "Tensor") || mentions(annotation, "Parameter") ||
        !ast_is_function(function) || parameter == order_self_parameter(function))
        return false;
    if (mentions(annotation, "int") || mentions(annotation, "float"))
        return true;
    if (question->needs_annotation)
        return mentions(annotation, "str");
    const AstNode *fallback = ast_default_of(parameter);
    return ast_is_constant(fallback, CONSTANT_FLOAT) || ast_is_constant(fallback, CONSTANT_INT) ||
           string_equal(function->function.name, "__init__");
}

static bool is_made_by_framework(const Resolution *resolution, Origin value)
{
    Name callee = value.node && value.node->kind == AST_CALL
                      ? resolve_name(resolution, value.module, value.node->call.func)
                      : NULL;
    return callee && framework_owning(str_from(callee));
}

/* Whether some call of the constructor passes it `torch.tensor(...)` or the like. */
static bool is_passed_tensor(const Resolution *resolution, const AstNode *parameter)
{
    const AstNode *owner = parameter->parent->parent->parent;
    const Class *cls = owner->kind == AST_CLASS_DEF ? resolve_class_at(resolution, owner) : NULL;
    for (size_t i = 0; cls && i < cls->constructions.count; i++) {
        VEC_EACH (const Argument, argument, &cls->constructions.items[i]->arguments) {
            if (argument->name == parameter->arg.name &&
                is_made_by_framework(resolution, argument->written))
                return true;
        }
    }
    return false;
}

static bool target_gets_number(Question *question, const Module *module, const AstNode *target)
{
    const AstNode *parent = target->parent;
    if (target->kind == AST_ARG)
        return map_get_pointer(&question->assumed, target->parent) ||
               (parameter_is_number(question, target) &&
                !is_passed_tensor(question->analysis->resolution, target));
    if (parent->kind == AST_ASSIGN)
        return is_number(question, module, parent->assign.value);
    if (parent->kind == AST_FOR)
        return parent->for_loop.iter->kind == AST_CALL &&
               ast_is_name(parent->for_loop.iter->call.func, "range");
    if (parent->kind == AST_AUG_ASSIGN)
        return is_number(question, module, parent->aug_assign.value);
    if (parent->kind == AST_ANN_ASSIGN)
        return parent->ann_assign.value && is_number(question, module, parent->ann_assign.value);
    const AstNode *statement = parent->kind == AST_TUPLE ? parent->parent : NULL;
    return statement && statement->kind == AST_ASSIGN &&
           (is_shape(statement->assign.value) ||
            is_number(question, module, statement->assign.value));
}

/* True the first time. What is asked again, as in `n = n * 2`, is decided by its other values. */
static bool is_new(Question *question, const void *key)
{
    bool was_asked = map_get_pointer(&question->assumed, key);
    map_put_pointer(question->analysis->arena, &question->assumed, key, question);
    return !was_asked;
}

static bool variable_is_number(Question *question, const Module *module, const Variable *variable)
{
    if (!variable || variable->definitions.count == 0)
        return false;
    if (!is_new(question, variable))
        return true;
    VEC_EACH (const AstNode *const, definition, &variable->definitions) {
        if (!target_gets_number(question, module, *definition))
            return false;
    }
    return true;
}

/* Counts the class's assignments of the attribute. False if one may store a tensor. */
static bool class_stores_numbers(Question *question, const Class *cls, Name name, size_t *count)
{
    const AstNode *root = cls->definition.node;
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        /* `register_buffer("scale", ...)` */
        if (ast_is_constant(node, CONSTANT_STR) && str_is(node->constant.text, name) &&
            node->parent->kind == AST_CALL)
            return false;
        bool is_field = ast_is_name(node, name) && node->parent->parent == root;
        bool is_declared = node->parent->kind == AST_ANN_ASSIGN && !node->parent->ann_assign.value;
        if (node->context != CONTEXT_STORE || is_declared || !(is_field || is_member(node, name)))
            continue;
        if (!target_gets_number(question, cls->definition.module, node))
            return false;
        ++*count;
    }
    return true;
}

static bool subclasses_store_numbers(Question *question, const Class *cls, Name name, size_t *count)
{
    VEC_EACH (const Class *const, subclass, &cls->subclasses) {
        if (!class_stores_numbers(question, *subclass, name, count) ||
            !subclasses_store_numbers(question, *subclass, name, count))
            return false;
    }
    return true;
}

static bool own_attribute_is_number(Question *question, const AstNode *read)
{
    const AstNode *class_def = ast_ancestor(read, AST_CLASS_DEF);
    const Class *cls =
        class_def ? resolve_class_at(question->analysis->resolution, class_def) : NULL;
    Name name = read->attribute.attr;
    if (!cls || !is_new(question, name))
        return cls != NULL;
    size_t count = 0;
    VEC_EACH (const Class *const, ancestor, &cls->mro) {
        if (!class_stores_numbers(question, *ancestor, name, &count))
            return false;
    }
    return subclasses_store_numbers(question, cls, name, &count) && count > 0;
}

static bool all_are_numbers(Question *question, const Module *module, AstList expressions)
{
    AST_EACH (expression, expressions) {
        if (!is_number(question, module, expression))
            return false;
    }
    return true;
}

/* A function of the source that is given only numbers, as `make_divisible(width)` is. */
static bool helper_gives_number(Question *question, const Module *module, const AstNode *call)
{
    const AstNode *callee = call->call.func;
    bool is_global = callee->kind == AST_NAME &&
                     scopes_variable(module->scopes, callee)->scope->kind == SCOPE_MODULE;
    Value value = is_global
                      ? resolve_global(question->analysis->resolution, module, callee->name.id)
                      : (Value){0};
    Origin def = value.count == 1 && value.items[0]->kind == ATOM_FUNCTION
                     ? value.items[0]->definition
                     : (Origin){0};
    if (!def.node || def.node->kind != AST_FUNCTION_DEF ||
        def.node->function.decorators.count > 0 ||
        !all_are_numbers(question, module, call->call.args))
        return false;
    AST_EACH (keyword, call->call.keywords) {
        if (!is_number(question, module, keyword->keyword.value))
            return false;
    }
    if (!is_new(question, def.node->function.args))
        return true;
    for (const AstNode *node = def.node; node; node = ast_next(node, def.node)) {
        if (node->kind == AST_RETURN &&
            !(node->wrapper.value && is_number(question, def.module, node->wrapper.value)))
            return false;
    }
    return true;
}

static bool call_gives_number(Question *question, const Module *module, const AstNode *call)
{
    static const char *const converters[] = {"builtins.float", "builtins.int", "builtins.len",
                                             NULL};
    static const char *const combiners[] = {"builtins.abs",
                                            "builtins.max",
                                            "builtins.min",
                                            "builtins.pow",
                                            "numpy.sqrt",
                                            "builtins.round",
                                            NULL};
    const AstNode *callee = call->call.func;
    Name name = resolve_name(question->analysis->resolution, module, callee);
    if (helper_gives_number(question, module, call))
        return true;
    if (!name)
        return (is_member(callee, "size") && call->call.args.count == 1) ||
               is_member(callee, "item") || is_member(callee, "numel") || is_member(callee, "dim");
    if (question->needs_annotation && string_equal(name, "math.prod")) /* it takes tensors too */
        return call->call.args.count == 1 && (is_shape(call->call.args.items[0]) ||
                                              all_are_numbers(question, module, call->call.args));
    return string_is_one_of(name, converters) || dotted_starts_with(name, "math") ||
           (string_is_one_of(name, combiners) &&
            all_are_numbers(question, module, call->call.args));
}

/* A part of a setting, such as `config.heads` or `dims[0]`, is a setting too. */
static bool is_number(Question *question, const Module *module, const AstNode *expression)
{
    if (question->assumed.count > MOST_STEPS)
        return false;
    switch (expression->kind) {
    case AST_CONSTANT:
        return true;
    case AST_UNARY_OP:
        return is_number(question, module, expression->unary_op.operand);
    case AST_BIN_OP:
        return is_number(question, module, expression->bin_op.left) &&
               is_number(question, module, expression->bin_op.right);
    case AST_IF_EXP:
        return is_number(question, module, expression->if_exp.body) &&
               is_number(question, module, expression->if_exp.orelse);
    case AST_BOOL_OP:
        return all_are_numbers(question, module, expression->bool_op.values);
    case AST_TUPLE:
        return all_are_numbers(question, module, expression->sequence.items);
    case AST_CALL:
        return call_gives_number(question, module, expression);
    case AST_SUBSCRIPT:
        return is_shape(expression->subscript.value) ||
               is_number(question, module, expression->subscript.value);
    case AST_ATTRIBUTE:
        if (order_is_self(module->scopes, expression->attribute.value))
            return own_attribute_is_number(question, expression);
        return ast_is_name(expression->attribute.value, "math") || is_member(expression, "ndim") ||
               is_number(question, module, expression->attribute.value);
    case AST_NAME:
        return variable_is_number(question, module, scopes_variable(module->scopes, expression));
    default:
        return false;
    }
}

bool expression_is_number(Analysis *analysis, Origin expression)
{
    return is_number(&(Question){analysis}, expression.module, expression.node);
}

static bool is_sure_number(Analysis *analysis, const Module *module, const AstNode *expression)
{
    return is_number(&(Question){analysis, .needs_annotation = true}, module, expression);
}

/* A method of a list, a set, a dict or a string. */
static bool calls_python_method(const Resolution *resolution, Origin call)
{
    Value callees = resolve_call(resolution, call.module, call.node)->callees;
    VALUE_EACH (callee, callees) {
        if (callee->kind != ATOM_METHOD || !callee->receiver.count)
            return false;
        VALUE_EACH (owner, callee->receiver) {
            if (owner->kind != ATOM_SEQUENCE && owner->kind != ATOM_DICT &&
                owner->kind != ATOM_CONSTANT && owner->form != FORM_TEXT)
                return false;
        }
    }
    return callees.count > 0;
}

bool operation_takes_no_tensor(Analysis *analysis, Origin operation)
{
    const AstNode *node = operation.node;
    const AstNode *callee = node->kind == AST_CALL ? node->call.func : NULL;
    if (callee && callee->kind == AST_ATTRIBUTE &&
        !ast_is_name(callee->attribute.value, "operator"))
        return calls_python_method(analysis->resolution, operation) ||
               is_sure_number(analysis, operation.module, callee->attribute.value);
    bool is_arithmetic = node->kind == AST_BIN_OP || node->kind == AST_AUG_ASSIGN;
    if (!callee && !is_arithmetic && node->kind != AST_UNARY_OP && node->kind != AST_COMPARE)
        return false;
    size_t numbers = 0;
    size_t operands = 0;
    AST_EACH_CHILD (operand, node) {
        if (is_arithmetic && (operand->kind == AST_TUPLE || operand->kind == AST_LIST))
            return true;
        operands += operand != callee;
        numbers += operand != callee && is_sure_number(analysis, operation.module, operand);
    }
    return operands > 0 && numbers == operands;
}

bool call_is_pure(Rewrite *rewrite, Unit *unit, const AstNode *call)
{
    static const char *const builtins[] = {"builtins.abs", "builtins.float", "builtins.int",
                                           "builtins.len", "builtins.max",   "builtins.min",
                                           "builtins.pow", "builtins.round", NULL};
    static const char *const effects[] = {
        "rand",   "dropout", "bernoulli", "multinomial", "normal",     "poisson",
        "gumbel", "rrelu",   "backward",  "hook",        "batch_norm", "instance_norm",
        "seed",   "save",    "load",      "set_",        "assign",
    };
    Callee callee = callee_of_call(rewrite, unit, call);
    if (!callee.symbol)
        return callee.type &&
               (string_is_one_of(callee.type, builtins) || dotted_starts_with(callee.type, "math"));
    for (size_t i = 0; i < COUNT_OF(effects); i++) {
        if (strstr(api_last_name(callee.symbol), effects[i]))
            return false;
    }
    return (callee.symbol->kind == API_FUNCTION || callee.symbol->kind == API_METHOD) &&
           !(callee.symbol->traits & API_MUTATES_INPUT) && !ast_keyword_value(call, "out") &&
           !(api_param(&callee.symbol->params, "inplace") &&
             call->call.args.count + call->call.keywords.count > 1);
}

/* `self.name` in a class with no submitted relatives, of which only the constructor assigns it. */
static bool is_fixed_setting(Rewrite *rewrite, Unit *unit, const AstNode *read)
{
    const AstNode *class_def = ast_ancestor(read, AST_CLASS_DEF);
    const Class *cls = class_def ? resolve_class_at(rewrite_resolution(rewrite), class_def) : NULL;
    if (!cls || cls->subclasses.count > 0 ||
        !order_is_self(unit_scopes(rewrite, unit), read->attribute.value))
        return false;
    VEC_EACH (const Class *const, ancestor, &cls->mro) {
        if (*ancestor != cls && (*ancestor)->definition.node)
            return false;
    }
    size_t stores = 0;
    for (const AstNode *node = class_def; node; node = ast_next(node, class_def)) {
        if (node->context == CONTEXT_LOAD || !is_member(node, read->attribute.attr))
            continue;
        const AstNode *function = function_around(node);
        if (!function || !ast_is_function(function) ||
            !string_equal(function->function.name, "__init__"))
            return false;
        stores++;
    }
    return stores > 0;
}

bool expression_is_pure(Rewrite *rewrite, Unit *unit, const AstNode *expression)
{
    for (const AstNode *node = expression; node; node = ast_next(node, expression)) {
        if ((node->kind == AST_CALL && !call_is_pure(rewrite, unit, node)) ||
            (node->kind == AST_ATTRIBUTE &&
             rebinding_reaches_attribute(rewrite, unit, node->attribute.attr) &&
             !is_fixed_setting(rewrite, unit, node)))
            return false;
    }
    return !expression_consumes(expression);
}

bool expression_as_double(const AstNode *expression, double *value)
{
    if (expression->kind == AST_UNARY_OP && expression->unary_op.op == OP_USUB) {
        bool is_known = expression_as_double(expression->unary_op.operand, value);
        *value = -*value;
        return is_known;
    }
    *value = INFINITY;
    if (expression->kind == AST_CALL && ast_is_name(expression->call.func, "float") &&
        expression->call.args.count == 1 &&
        ast_is_constant(expression->call.args.items[0], CONSTANT_STR)) {
        Str text = expression->call.args.items[0]->constant.text;
        *value = str_is(text, "-inf") ? -INFINITY : INFINITY;
        return str_is(text, "-inf") || str_is(text, "inf");
    }
    if (ast_is_constant(expression, CONSTANT_FLOAT))
        *value = expression->constant.real;
    else if (ast_is_constant(expression, CONSTANT_INT))
        *value = (double)expression->constant.integer;
    else
        return is_member(expression, "inf") && expression->attribute.value->kind == AST_NAME &&
               !ast_is_name(expression->attribute.value, "self");
    return true;
}

bool expression_is_sequence(const AstNode *expression)
{
    static const char *const makers[] = {"chunk", "list", "split", "tuple", "unbind", NULL};
    if (expression->kind == AST_CALL)
        return string_is_one_of(graph_last_name(expression->call.func), makers);
    return expression->kind == AST_TUPLE || expression->kind == AST_LIST ||
           expression->kind == AST_LIST_COMP;
}
