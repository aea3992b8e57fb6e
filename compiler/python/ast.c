#include "compiler/python/ast.h"
#include "compiler/python/schema.h"
#include <stdlib.h>
#include <string.h>

const AstNode *ast_skip(const AstNode *node, const AstNode *root)
{
    while (node != root && !node->next_sibling)
        node = node->parent;
    return node == root ? NULL : node->next_sibling;
}

const AstNode *ast_next(const AstNode *node, const AstNode *root)
{
    return node->first_child ? node->first_child : ast_skip(node, root);
}

const char *ast_kind_name(AstKind kind)
{
    return node_schemas[kind].name;
}

bool ast_is_statement(const AstNode *node)
{
    return node->kind >= AST_FUNCTION_DEF && node->kind <= AST_CONTINUE;
}

bool ast_is_expression(const AstNode *node)
{
    return node->kind >= AST_BOOL_OP && node->kind <= AST_SLICE;
}

bool ast_is_function(const AstNode *node)
{
    return node->kind == AST_FUNCTION_DEF || node->kind == AST_ASYNC_FUNCTION_DEF;
}

bool ast_is_comprehension(const AstNode *node)
{
    return node->kind >= AST_LIST_COMP && node->kind <= AST_GENERATOR_EXP;
}

bool ast_is_name(const AstNode *node, const char *id)
{
    return node && node->kind == AST_NAME && string_equal(node->name.id, id);
}

bool ast_is_constant(const AstNode *node, ConstantKind kind)
{
    return node && node->kind == AST_CONSTANT && node->constant.kind == kind;
}

bool ast_is_docstring(const AstNode *statement)
{
    return statement->kind == AST_EXPR && ast_is_constant(statement->wrapper.value, CONSTANT_STR);
}

const AstNode *ast_statement_of(const AstNode *node)
{
    while (node && !ast_is_statement(node))
        node = node->parent;
    return node;
}

const AstNode *ast_ancestor(const AstNode *node, AstKind kind)
{
    node = node->parent;
    while (node && node->kind != kind)
        node = node->parent;
    return node;
}

static const void *field_of(const AstNode *node, const FieldSchema *field)
{
    return (const char *)node + field->offset;
}

static int compare_indexes(const void *wanted, const void *item)
{
    uint32_t left = ((const AstNode *)wanted)->index;
    uint32_t right = (*(const AstNode *const *)item)->index;
    return (left > right) - (left < right);
}

size_t ast_index_in(AstList list, const AstNode *node)
{
    AstNode **found =
        list.count ? bsearch(node, list.items, list.count, sizeof(AstNode *), compare_indexes)
                   : NULL;
    return found ? (size_t)(found - list.items) : list.count;
}

const AstList *ast_block_of(const AstNode *statement)
{
    const AstNode *parent = statement->parent;
    for (const FieldSchema *field = node_schemas[parent->kind].fields; field->name; field++) {
        const AstList *list = field_of(parent, field);
        if (field->type == FIELD_NODES && ast_index_in(*list, statement) < list->count)
            return list;
    }
    return &parent->sequence.items;
}

static bool write_dotted_name(Buffer *out, const AstNode *node)
{
    if (node->kind == AST_NAME) {
        buffer_puts(out, node->name.id);
        return true;
    }
    if (node->kind != AST_ATTRIBUTE || !write_dotted_name(out, node->attribute.value))
        return false;
    buffer_putc(out, '.');
    buffer_puts(out, node->attribute.attr);
    return true;
}

const char *ast_dotted_name(Arena *arena, const AstNode *node)
{
    Buffer out = {.arena = arena};
    return write_dotted_name(&out, node) ? buffer_text(&out).data : NULL;
}

const AstNode *ast_keyword_value(const AstNode *call, const char *name)
{
    AST_EACH (keyword, call->call.keywords) {
        if (string_equal(keyword->keyword.name, name))
            return keyword->keyword.value;
    }
    return NULL;
}

AstList ast_decorators_of(const AstNode *node)
{
    if (node->kind == AST_CLASS_DEF)
        return node->class_def.decorators;
    return ast_is_function(node) ? node->function.decorators : (AstList){0};
}

bool ast_is_decorator(const AstNode *node)
{
    AST_EACH (decorator, node->parent ? ast_decorators_of(node->parent) : (AstList){0}) {
        if (decorator == node)
            return true;
    }
    return false;
}

const AstNode *ast_default_of(const AstNode *parameter)
{
    const AstNode *node = parameter->parent;
    size_t at = ast_index_in(node->arguments.kwonlyargs, parameter);
    if (at < node->arguments.kwonlyargs.count)
        return node->arguments.kw_defaults.items[at];

    /* Defaults belong to the last of the positional parameters. */
    size_t positional = node->arguments.posonlyargs.count + node->arguments.args.count;
    at = ast_index_in(node->arguments.posonlyargs, parameter);
    if (at == node->arguments.posonlyargs.count)
        at += ast_index_in(node->arguments.args, parameter);
    size_t required = positional - node->arguments.defaults.count;
    return at >= required && at < positional ? node->arguments.defaults.items[at - required] : NULL;
}

static bool lists_equal(const AstList *left, const AstList *right)
{
    if (left->count != right->count)
        return false;
    for (size_t i = 0; i < left->count; i++) {
        if (!ast_equal(left->items[i], right->items[i]))
            return false;
    }
    return true;
}

static bool constants_equal(const AstConstant *left, const AstConstant *right)
{
    return left->kind == right->kind && left->integer == right->integer &&
           left->real == right->real && str_equal(left->text, right->text);
}

static Str names_as_bytes(const AstNames *names)
{
    return (Str){(const char *)names->items, names->count * sizeof(Name)};
}

static Str operators_as_bytes(const AstOperators *operators)
{
    return (Str){(const char *)operators->items, operators->count * sizeof(AstOperator)};
}

static bool fields_equal(const FieldSchema *field, const void *left, const void *right)
{
    switch (field->type) {
    case FIELD_NODE:
        return ast_equal(*(const AstNode *const *)left, *(const AstNode *const *)right);
    case FIELD_NODES:
        return lists_equal(left, right);
    case FIELD_NAMES:
        return str_equal(names_as_bytes(left), names_as_bytes(right));
    case FIELD_OPERATORS:
        return str_equal(operators_as_bytes(left), operators_as_bytes(right));
    case FIELD_CONSTANT:
        return constants_equal(left, right);
    case FIELD_CONTEXT:
        return true;
    default:
        return memcmp(left, right, field->size) == 0;
    }
}

bool ast_equal(const AstNode *left, const AstNode *right)
{
    if (!left || !right || left == right)
        return left == right;
    if (left->kind != right->kind || left->kind == AST_UNKNOWN)
        return false;
    for (const FieldSchema *field = node_schemas[left->kind].fields; field->name; field++) {
        if (!fields_equal(field, field_of(left, field), field_of(right, field)))
            return false;
    }
    return true;
}
