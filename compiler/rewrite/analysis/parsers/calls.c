/* Calls: of layers, networks, primitives, functions and methods. */
#include "compiler/rewrite/analysis/callee.h"
#include "compiler/rewrite/analysis/parsers/parser.h"
#include <stdlib.h>

typedef struct {
    StringVec names;
    size_t positional_count;
} Parameters;

typedef struct {
    Operand operand;
    size_t rank;
} Passed;

typedef VEC(Passed) PassedVec;

static Parameters parameters_of_signature(Arena *arena, const ApiSignature *signature)
{
    Parameters parameters = {0};
    VEC_EACH (const ApiParam, parameter, signature) {
        if (parameter->kind == API_PARAM_VAR_POSITIONAL || parameter->kind == API_PARAM_VAR_KEYWORD)
            continue;
        VEC_PUSH(arena, &parameters.names, parameter->name);
        parameters.positional_count += parameter->kind != API_PARAM_KEYWORD_ONLY;
    }
    return parameters;
}

static Parameters parameters_of_def(Arena *arena, const AstNode *function, bool binds_self)
{
    const AstNode *declared = function->function.args;
    Parameters parameters = {0};
    AST_EACH (parameter, declared->arguments.posonlyargs)
        VEC_PUSH(arena, &parameters.names, parameter->arg.name);
    AST_EACH (parameter, declared->arguments.args)
        VEC_PUSH(arena, &parameters.names, parameter->arg.name);
    parameters.positional_count = parameters.names.count;
    AST_EACH (parameter, declared->arguments.kwonlyargs)
        VEC_PUSH(arena, &parameters.names, parameter->arg.name);
    if (binds_self && parameters.positional_count > 0) {
        parameters.names.items++;
        parameters.names.count--;
        parameters.positional_count--;
    }
    return parameters;
}

static Parameters parameters_of(Arena *arena, const Callee *callee)
{
    if (callee->body.node)
        return parameters_of_def(arena, callee->body.node, callee->binds_self);
    if (!callee->symbol)
        return (Parameters){0};
    bool is_instance = callee->kind != NODE_CALL_FUNCTION && callee->kind != NODE_CALL_METHOD;
    return parameters_of_signature(arena,
                                   is_instance ? &callee->symbol->inputs : &callee->symbol->params);
}

static int compare_ranks(const void *left_item, const void *right_item)
{
    const Passed *left = left_item;
    const Passed *right = right_item;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    return left->operand.expression->index < right->operand.expression->index ? -1 : 1;
}

/* Evaluates the arguments as written, and returns them in parameter order. */
static PassedVec parse_arguments(Builder *builder, const AstNode *call, Parameters parameters)
{
    PassedVec passed = {0};
    AST_EACH (argument, call->call.args) {
        Operand operand = parse_operand(builder, argument);
        if (argument->kind == AST_STARRED)
            parameters.positional_count = 0;
        if (passed.count < parameters.positional_count)
            operand.parameter = parameters.names.items[passed.count];
        VEC_PUSH(builder->arena, &passed, (Passed){operand, 0});
    }
    AST_EACH (keyword, call->call.keywords) {
        Operand operand = parse_operand(builder, keyword->keyword.value);
        operand.parameter = keyword->keyword.name;
        size_t at = 0;
        while (at < parameters.names.count &&
               !string_equal(parameters.names.items[at], operand.parameter))
            at++;
        VEC_PUSH(builder->arena, &passed, (Passed){operand, at + 1});
    }
    if (call->call.keywords.count > 1 && passed.items)
        qsort(passed.items, passed.count, sizeof(Passed), compare_ranks);
    return passed;
}

static bool changes_collection(const char *method)
{
    static const char *const methods[] = {
        ".append", ".appendleft", ".extend",  ".insert", ".update",  ".setdefault",
        ".pop",    ".popleft",    ".popitem", ".remove", ".discard", ".clear",
    };
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        if (string_equal(method, methods[i]))
            return true;
    }
    return false;
}

static bool overwrites_input(const GraphNode *node, const Callee *callee)
{
    if (!callee->symbol || callee->is_in_place)
        return callee->is_in_place;
    if (callee->symbol->traits & API_MUTATES_INPUT)
        return true;
    VEC_EACH (const GraphInput, input, &node->inputs) {
        if (string_equal(input->parameter, callee->symbol->framework->inplace_param))
            return ast_is_constant(input->expression, CONSTANT_BOOL) &&
                   input->expression->constant.integer;
    }
    return false;
}

/* `items.sort()` and `seen.add(x)` are called for their effect; a tensor's are not. */
static bool is_called_for_effect(const GraphNode *node)
{
    return node->ast->parent->kind == AST_EXPR &&
           (string_equal(node->type, ".add") || string_equal(node->type, ".sort") ||
            string_equal(node->type, ".reverse"));
}

Flow *parse_call(Builder *builder, const AstNode *ast)
{
    Callee callee = callee_of_call(builder->rewrite, builder->graph->unit, ast);
    bool is_method = callee.kind == NODE_CALL_METHOD;
    const AstNode *function = ast->call.func;
    Operand head = parse_operand(builder, is_method ? function->attribute.value : function);
    PassedVec arguments = parse_arguments(builder, ast, parameters_of(builder->arena, &callee));

    GraphNode *node = builder_add(builder, callee.kind, ast, NULL);
    node->type = callee.type;
    node->symbol = callee.symbol;
    if (is_method)
        builder_add_input(builder, node, head);
    VEC_EACH (const Passed, argument, &arguments)
        builder_add_input(builder, node, argument->operand);
    if (!is_method)
        builder_add_use(builder, node, head.value);

    bool returns_it = node->inputs.count > 0 && overwrites_input(node, &callee);
    if (returns_it || (is_method && (changes_collection(node->type) || is_called_for_effect(node))))
        parse_mutation(builder, node, node->inputs.items[0].expression, returns_it);
    return builder_result(builder, node);
}
