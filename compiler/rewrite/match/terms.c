#include "compiler/rewrite/match/terms.h"
#include "compiler/python/parser.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/frameworks/operations.h"
#include <string.h>

Term term_part(Term whole, const AstNode *part)
{
    whole.expression = part;
    whole.text = NULL;
    return whole;
}

Term term_of_text(RulePass *pass, const char *text)
{
    const AstTree *tree = map_get(&pass->defaults, str_from(text));
    if (!tree) {
        SyntaxFault fault;
        const SourceFile *file = source_create(pass->arena, "", str_from(text));
        tree = try_parse_expression(pass->rewrite->comp, pass->arena, file, &fault);
        map_put(pass->arena, &pass->defaults, file->text, (void *)tree);
    }
    return (Term){.expression = tree ? tree->root : NULL, .text = text};
}

static void add_value(RulePass *pass, Operation *operation, const char *name, Term value)
{
    VEC_PUSH(pass->arena, &operation->arguments,
             (OperationArgument){name, .is_required = true, .is_given = true, .value = value});
}

static OperationArgument *argument_named(const Operation *operation, const char *name)
{
    VEC_EACH (OperationArgument, argument, &operation->arguments) {
        if (string_equal(argument->name, name))
            return argument;
    }
    return NULL;
}

/* Returns how many of them can be passed by position. */
static size_t add_parameters(RulePass *pass, Operation *operation, ApiSignature signature)
{
    size_t positional = 0;
    VEC_EACH (const ApiParam, parameter, &signature) {
        if (parameter->kind == API_PARAM_VAR_POSITIONAL || parameter->kind == API_PARAM_VAR_KEYWORD)
            continue;
        VEC_PUSH(pass->arena, &operation->arguments,
                 (OperationArgument){operation_parameter(parameter->name), parameter->required,
                                     .default_text = parameter->default_text});
        positional += parameter->kind != API_PARAM_KEYWORD_ONLY;
    }
    return positional;
}

/* `x.permute(0, 2, 1)` is `torch.permute(x, (0, 2, 1))`. */
static bool takes_items(RulePass *pass, const char *type)
{
    static const char *const names[] = {"einsum",  "expand", "permute", "repeat",
                                        "reshape", "view",   NULL};
    const char *name = operation_name(pass->arena, pass->rewrite->framework, type);
    return name && string_is_one_of(name, names);
}

static bool add_arguments(RulePass *pass, Operation *operation, Term call, ApiSignature signature)
{
    if (call_unpacks(call.expression))
        return false;
    bool spreads = takes_items(pass, operation->type);
    size_t next = operation->arguments.count;
    if (spreads && signature.count > 0)
        signature.count = next == 0;
    size_t end = next + add_parameters(pass, operation, signature);
    AST_EACH (argument, call.expression->call.args) {
        bool is_display = argument->kind == AST_TUPLE || argument->kind == AST_LIST;
        if (!call.unit && ast_is_constant(argument, CONSTANT_ELLIPSIS)) {
            operation->is_open = true;
        } else if (next < end) {
            operation->arguments.items[next].is_given = true;
            operation->arguments.items[next++].value = term_part(call, argument);
        } else if (spreads && is_display) {
            AST_EACH (item, argument->sequence.items)
                add_value(pass, operation, NULL, term_part(call, item));
        } else {
            add_value(pass, operation, NULL, term_part(call, argument));
        }
    }
    AST_EACH (keyword, call.expression->call.keywords) {
        const char *name = operation_parameter(keyword->keyword.name);
        OperationArgument *argument = argument_named(operation, name);
        Term value = term_part(call, keyword->keyword.value);
        if (argument)
            *argument = (OperationArgument){name, argument->is_required, true,
                                            argument->default_text, value};
        else
            VEC_PUSH(pass->arena, &operation->arguments,
                     (OperationArgument){name, .is_given = true, .value = value});
    }
    return true;
}

bool operation_as_written(RulePass *pass, Term call, Operation *operation)
{
    *operation = (Operation){0};
    return call.expression->kind == AST_CALL &&
           add_arguments(pass, operation, call, (ApiSignature){0});
}

static bool read_method(RulePass *pass, Term call, Operation *operation)
{
    const AstNode *method = call.expression->call.func;
    const ApiSymbol *symbol =
        api_tensor_method(pass->rewrite->framework, str_from(method->attribute.attr));
    operation->type = string_format(pass->arena, ".%s", method->attribute.attr);
    add_value(pass, operation, "input", term_part(call, method->attribute.value));
    return add_arguments(pass, operation, call, symbol ? symbol->params : (ApiSignature){0});
}

static bool read_operator(RulePass *pass, Term term, Operation *operation)
{
    const AstNode *node = term.expression;
    const char *function = NULL;
    if (node->kind == AST_ATTRIBUTE && string_equal(node->attribute.attr, "mT")) {
        operation->type = ".swapaxes";
        add_value(pass, operation, "input", term_part(term, node->attribute.value));
        add_value(pass, operation, "dim0", term_of_text(pass, "-2"));
        add_value(pass, operation, "dim1", term_of_text(pass, "-1"));
        return true;
    }
    if (node->kind == AST_BIN_OP)
        function = operator_info(node->bin_op.op)->function;
    else if (node->kind == AST_AUG_ASSIGN)
        function = operator_info(node->aug_assign.op)->in_place;
    else if (node->kind == AST_UNARY_OP)
        function = operator_info(node->unary_op.op)->function;
    else if (node->kind == AST_COMPARE && node->compare.ops.count == 1)
        function = operator_info(node->compare.ops.items[0])->function;
    if (!function)
        return false;
    operation->type = string_format(pass->arena, "operator.%s", function);
    AST_EACH_CHILD (operand, node)
        add_value(pass, operation, operand == node->first_child ? "input" : "other",
                  term_part(term, operand));
    return true;
}

bool operation_type_fits(RulePass *pass, const char *type, const char *wanted)
{
    if (!type || !wanted)
        return false;
    if (operation_spells(pass->arena, pass->rewrite->framework, type, wanted))
        return true;
    return *wanted != '.' && !framework_owning(str_from(wanted)) &&
           !framework_owning(str_from(type)) && dotted_ends_with(type, wanted);
}

/* `self.drop.p`, which follows later changes of the layer as its own call does. */
static const char *attribute_text(RulePass *pass, Term call, const char *name)
{
    const AstNode *layer = call.expression->call.func;
    bool is_held = layer->kind == AST_ATTRIBUTE && !call.caller &&
                   order_is_self(unit_scopes(pass->rewrite, call.unit), layer->attribute.value);
    return is_held ? string_format(pass->arena, "%s.%s", ast_dotted_name(pass->arena, layer), name)
                   : NULL;
}

static Term layer_setting(RulePass *pass, Term call, const Callee *callee, const char *name)
{
    const char *literal = NULL;
    bool is_literal = true;
    VALUE_EACH (atom, callee->atoms) {
        const char *one = setting_literal(pass->analysis, atom->construction, name);
        is_literal &= one && (!literal || string_equal(one, literal));
        literal = one;
    }
    Term setting = is_literal && literal ? term_of_text(pass, literal) : (Term){0};
    const char *kept =
        api_keeps_argument(callee->symbol, name) ? attribute_text(pass, call, name) : NULL;
    setting.text = kept ? kept : setting.text;
    return setting;
}

static bool is_dropout(RulePass *pass, const char *type)
{
    const char *name = operation_name(pass->arena, pass->rewrite->framework, type);
    return name && strstr(name, "dropout");
}

static bool read_layer(RulePass *pass, Term call, const Callee *callee, Operation *operation)
{
    if (!add_arguments(pass, operation, call, callee->symbol->inputs))
        return false;
    size_t first = operation->arguments.count;
    add_parameters(pass, operation, callee->symbol->params);
    VEC_EACH (const ApiParam, parameter, &callee->symbol->params) {
        OperationArgument *argument =
            argument_named(operation, operation_parameter(parameter->name));
        if (!argument || argument < operation->arguments.items + first)
            continue;
        argument->is_given = true;
        argument->value = layer_setting(pass, call, callee, parameter->name);
    }
    if (is_dropout(pass, operation->type)) {
        Term mode = term_of_text(pass, "self.training");
        mode.text = attribute_text(pass, call, "training");
        add_value(pass, operation, "training", mode);
    }
    return true;
}

/* Of a callee that may be several things, the part that spells `wanted`. */
static Callee narrow_callee(RulePass *pass, Callee callee, const char *wanted, Operation *operation)
{
    for (size_t i = 0; !callee.type && i < callee.atoms.count; i++) {
        Callee one = callee_of_value(pass->rewrite, (Value){callee.atoms.items + i, 1});
        if (operation_type_fits(pass, one.type, wanted)) {
            operation->doubt = "what is called here matches only sometimes";
            return one;
        }
    }
    return callee;
}

bool operation_of_term(RulePass *pass, Term term, const char *wanted, Operation *operation)
{
    *operation = (Operation){0};
    if (term.expression->kind != AST_CALL)
        return read_operator(pass, term, operation);
    if (!term.unit)
        return false;
    Callee callee = narrow_callee(pass, callee_in_any_instance(pass, term.unit, term.expression),
                                  wanted, operation);
    if (callee.kind == NODE_CALL_METHOD)
        return read_method(pass, term, operation);
    operation->type = callee.type;
    if (call_is_partial(pass, term.unit, term.expression))
        operation->doubt = "a `partial` passes some of its arguments";
    if (callee.symbol && callee.kind != NODE_CALL_FUNCTION)
        return read_layer(pass, term, &callee, operation);
    if (callee.symbol && callee.symbol->kind == API_LAYER)
        return false;
    if (callee.body.node)
        operation->signature = def_signature(pass->arena, callee.body, callee.binds_self);
    return add_arguments(pass, operation, term,
                         callee.symbol ? callee.symbol->params : operation->signature);
}

/* The framework's symbol, or else the dotted name, that a pattern calls. */
static const char *name_in_pattern(RulePass *pass, const Template *code, const AstNode *callee)
{
    const AstNode *first = callee;
    while (!template_name_at(code, first) && first->kind == AST_ATTRIBUTE)
        first = first->attribute.value;
    const TemplateName *name = template_name_at(code, first);
    if (!name || ast_is_name(first, "self"))
        return NULL;
    const char *dotted = ast_dotted_name(pass->arena, callee);
    if (!name->qualified)
        return dotted;
    Str rest = str_from(dotted + str_from(ast_dotted_name(pass->arena, first)).length);
    return names_canonical(pass->rewrite,
                           string_format(pass->arena, "%s%.*s", name->qualified, STR_ARG(rest)));
}

bool operation_of_pattern(RulePass *pass, const Template *code, const AstNode *node,
                          ApiSignature signature, Operation *operation)
{
    *operation = (Operation){0};
    Term term = {.expression = node};
    if (node->kind != AST_CALL)
        return read_operator(pass, term, operation);
    const AstNode *callee = node->call.func;
    if (template_placeholder_at(code, callee))
        return operation_as_written(pass, term, operation);
    bool is_layer = callee->kind == AST_CALL;
    operation->type = name_in_pattern(pass, code, is_layer ? callee->call.func : callee);
    if (!operation->type)
        return callee->kind == AST_ATTRIBUTE && !ast_is_name(callee->attribute.value, "self") &&
               read_method(pass, term, operation);
    const ApiSymbol *symbol = api_lookup(str_from(operation->type));
    if (!is_layer)
        return add_arguments(pass, operation, term, symbol ? symbol->params : signature);
    if (!symbol || !add_arguments(pass, operation, term, symbol->inputs) ||
        !add_arguments(pass, operation, term_part(term, callee), symbol->params))
        return false;
    if (is_dropout(pass, operation->type))
        add_value(pass, operation, "training", term_of_text(pass, "self.training"));
    return true;
}

static size_t count_unnamed(const Operation *operation, size_t end)
{
    size_t count = 0;
    for (size_t i = 0; i < end; i++)
        count += !operation->arguments.items[i].name;
    return count;
}

const OperationArgument *operation_counterpart(const Operation *operation, size_t index,
                                               const Operation *other)
{
    const OperationArgument *argument = &operation->arguments.items[index];
    for (size_t i = 0; !argument->name && i < other->arguments.count; i++) {
        if (!other->arguments.items[i].name &&
            count_unnamed(other, i) == count_unnamed(operation, index))
            return &other->arguments.items[i];
    }
    const OperationArgument *namesake = argument_named(other, argument->name);
    if (namesake || index > 1 || index >= other->arguments.count || !argument->name)
        return namesake;
    /* The operands have many names: `other`, `tensor2`, `mat2`. */
    const OperationArgument *peer = &other->arguments.items[index];
    bool is_free = peer->name && !argument_named(operation, peer->name);
    return is_free && peer->is_required && argument->is_required ? peer : NULL;
}
