#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/analysis/rebinding.h"

static bool is_first_of(AstList list, const AstNode *node)
{
    return list.count > 0 && list.items[0] == node;
}

static bool is_item_or_attribute(const AstNode *target)
{
    return target->kind == AST_SUBSCRIPT || target->kind == AST_ATTRIBUTE;
}

/* A child that only wraps the operand. */
static const AstNode *wrapped_operand(const AstNode *child)
{
    switch (child->kind) {
    case AST_KEYWORD:
        return child->keyword.value;
    case AST_STARRED:
        return child->wrapper.value;
    case AST_WITH_ITEM:
        return child->with_item.context_expr;
    case AST_COMPREHENSION:
        return child->generator.iter;
    default:
        return NULL;
    }
}

/* An assert is missing on purpose: `python -O` drops it. */
static bool always_runs(const AstNode *parent, const AstNode *child)
{
    switch (parent->kind) {
    case AST_ASSIGN:
    case AST_DELETE:
        return child == parent->assign.value ||
               (is_first_of(parent->assign.targets, child) && is_item_or_attribute(child));
    case AST_ANN_ASSIGN:
        return child == parent->ann_assign.value ||
               (child == parent->ann_assign.target && is_item_or_attribute(child));
    case AST_FOR:
    case AST_ASYNC_FOR:
        return child == parent->for_loop.iter;
    case AST_IF:
        return child == parent->branch.test;
    case AST_WITH:
    case AST_ASYNC_WITH:
        return is_first_of(parent->with.items, child);
    case AST_MATCH:
        return child == parent->match.subject;
    case AST_BOOL_OP:
        return is_first_of(parent->bool_op.values, child);
    case AST_NAMED_EXPR:
        return child == parent->named_expr.value;
    case AST_IF_EXP:
        return child == parent->if_exp.test;
    case AST_COMPARE:
        return child == parent->compare.left || is_first_of(parent->compare.comparators, child);
    case AST_LIST_COMP:
    case AST_SET_COMP:
    case AST_DICT_COMP:
    case AST_GENERATOR_EXP:
        return is_first_of(parent->comp.generators, child);
    case AST_AUG_ASSIGN:
    case AST_RETURN:
    case AST_RAISE:
    case AST_EXPR:
    case AST_BIN_OP:
    case AST_UNARY_OP:
    case AST_DICT:
    case AST_SET:
    case AST_LIST:
    case AST_TUPLE:
    case AST_AWAIT:
    case AST_YIELD:
    case AST_YIELD_FROM:
    case AST_CALL:
    case AST_ATTRIBUTE:
    case AST_SUBSCRIPT:
    case AST_SLICE:
        return true;
    default:
        return false;
    }
}

static void add_operand(Arena *arena, AstVec *operands, const AstNode *parent, const AstNode *child)
{
    if (!child || !always_runs(parent, child))
        return;
    const AstNode *inner = wrapped_operand(child);
    VEC_PUSH(arena, operands, inner ? inner : child);
}

AstVec order_operands(Arena *arena, const AstNode *node)
{
    AstVec operands = {0};
    if (node->kind == AST_ASSIGN) {
        add_operand(arena, &operands, node, node->assign.value);
        add_operand(arena, &operands, node, node->assign.targets.items[0]);
    } else if (node->kind == AST_ANN_ASSIGN) {
        add_operand(arena, &operands, node, node->ann_assign.value);
        add_operand(arena, &operands, node, node->ann_assign.target);
    } else if (node->kind == AST_DICT) {
        for (size_t i = 0; i < node->dict.values.count; i++) {
            add_operand(arena, &operands, node, node->dict.keys.items[i]);
            add_operand(arena, &operands, node, node->dict.values.items[i]);
        }
    } else {
        AST_EACH_CHILD (child, node)
            add_operand(arena, &operands, node, child);
    }
    return operands;
}

const AstNode *order_consumer(const AstNode *expression)
{
    const AstNode *child = expression;
    if (!child->parent || wrapped_operand(child))
        return NULL;
    if (wrapped_operand(child->parent) == child)
        child = child->parent;
    return child->parent && always_runs(child->parent, child) ? child->parent : NULL;
}

bool order_is_elif(const SourceFile *file, const AstNode *statement)
{
    return statement->kind == AST_IF && file->text.data[statement->span.start] == 'e';
}

const AstNode *order_self_parameter(const AstNode *function)
{
    if (!ast_is_function(function) || !graph_class_of(function))
        return NULL;
    AST_EACH (decorator, function->function.decorators) {
        if (ast_is_name(decorator, "staticmethod"))
            return NULL;
    }
    const AstNode *parameters = function->function.args;
    if (parameters->arguments.posonlyargs.count > 0)
        return parameters->arguments.posonlyargs.items[0];
    return parameters->arguments.args.count > 0 ? parameters->arguments.args.items[0] : NULL;
}

/* The node that alone binds what `node` reads, if it is a name. */
static const AstNode *sole_definition(const Scopes *scopes, const AstNode *node)
{
    const Variable *variable = node->kind == AST_NAME ? scopes_variable(scopes, node) : NULL;
    return variable && variable->definitions.count == 1 ? variable->definitions.items[0] : NULL;
}

bool order_is_self(const Scopes *scopes, const AstNode *node)
{
    const AstNode *definition = sole_definition(scopes, node);
    return definition && definition->kind == AST_ARG &&
           definition == order_self_parameter(definition->parent->parent);
}

static bool is_callee(const AstNode *expression)
{
    return expression->parent->kind == AST_CALL && expression->parent->call.func == expression;
}

static bool is_imported(const Scopes *scopes, const AstNode *node)
{
    const AstNode *definition = sole_definition(scopes, node);
    return definition && definition->kind == AST_ALIAS;
}

static bool is_global(const Scopes *scopes, const AstNode *node)
{
    return node->kind == AST_NAME && scopes_variable(scopes, node)->scope->kind == SCOPE_MODULE;
}

/* In a model, looking up a method, a layer or a setting does nothing, while a tensor's `shape` can
 * change. In plain Python any lookup may run code, but for those of functions known by name. */
static bool attribute_commutes(Rewrite *rewrite, Unit *unit, const AstNode *attribute)
{
    if (attribute->attribute.value->kind == AST_CONSTANT)
        return true;
    if (rebinding_reaches_attribute(rewrite, unit, attribute->attribute.attr))
        return false;
    const Scopes *scopes = unit_scopes(rewrite, unit);
    const AstNode *root = attribute;
    while (root->kind == AST_ATTRIBUTE)
        root = root->attribute.value;
    if (unit->framework != &framework_python)
        return is_callee(attribute) || order_is_self(scopes, root) || is_global(scopes, root);

    const AstNode *whole = attribute;
    while (whole->parent->kind == AST_ATTRIBUTE)
        whole = whole->parent;
    if (is_imported(scopes, root))
        return is_callee(whole);
    return order_is_self(scopes, attribute->attribute.value) &&
           rebinding_knows_method(rewrite, attribute->attribute.attr);
}

static bool is_unhashed(AstList keys)
{
    AST_EACH (key, keys) {
        if (key && key->kind != AST_CONSTANT)
            return false;
    }
    return true;
}

static bool has_defaults(const AstNode *parameters)
{
    AST_EACH_CHILD (child, parameters) {
        if (child->kind != AST_ARG)
            return true;
    }
    return false;
}

/* `super()` stays where the frameworks' compilers look for it. */
static bool is_super(const Scopes *scopes, const AstNode *call)
{
    return ast_is_name(call->call.func, "super") && scopes_is_builtin(scopes, call->call.func);
}

bool order_commutes(Rewrite *rewrite, Unit *unit, const AstNode *expression)
{
    switch (expression->kind) {
    case AST_CONSTANT:
    case AST_LIST:
    case AST_TUPLE:
    case AST_SLICE:
        return true;
    case AST_SET:
        return is_unhashed(expression->sequence.items);
    case AST_DICT:
        return is_unhashed(expression->dict.keys);
    case AST_LAMBDA:
        return !has_defaults(expression->lambda.args);
    case AST_UNARY_OP:
        return expression->unary_op.operand->kind == AST_CONSTANT;
    case AST_NAME:
        return !rebinding_reaches_variable(rewrite, unit, expression);
    case AST_ATTRIBUTE:
        return attribute_commutes(rewrite, unit, expression);
    case AST_CALL:
        return is_super(unit_scopes(rewrite, unit), expression);
    default:
        return false;
    }
}

static bool is_varargs(const Scopes *scopes, const AstNode *operand)
{
    const AstNode *definition = sole_definition(scopes, operand);
    return definition && definition->kind == AST_ARG &&
           definition->parent->arguments.vararg == definition;
}

static bool is_unpacked_in(const AstNode *dict, const AstNode *operand)
{
    size_t at = ast_index_in(dict->dict.values, operand);
    return at < dict->dict.values.count && !dict->dict.keys.items[at];
}

Spread order_spread_of(const Scopes *scopes, const AstNode *operand)
{
    const AstNode *parent = operand->parent;
    if (parent->kind == AST_KEYWORD)
        return parent->keyword.name ? SPREAD_NONE : SPREAD_ENTRIES;
    if (parent->kind == AST_DICT)
        return is_unpacked_in(parent, operand) ? SPREAD_ENTRIES : SPREAD_NONE;
    if (parent->kind != AST_STARRED || is_varargs(scopes, operand))
        return SPREAD_NONE;
    /* A call unpacks its only positional argument last, after the keywords. */
    bool is_sole = parent->parent->kind == AST_CALL && parent->parent->call.args.count == 1;
    return is_sole ? SPREAD_NONE : SPREAD_ITEMS;
}
