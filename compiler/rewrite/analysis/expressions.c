#include "compiler/rewrite/analysis/expressions.h"
#include "compiler/python/parser.h"
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool always_has_effect(const AstNode *node)
{
    return node->kind == AST_NAMED_EXPR || node->kind == AST_AWAIT || node->kind == AST_YIELD ||
           node->kind == AST_YIELD_FROM;
}

static bool calls_pure_function(const AstNode *call)
{
    static const char *const builtins[] = {"abs", "bool", "float", "getattr", "int", "len",
                                           "max", "min",  "round", "type",    NULL};
    const AstNode *callee = call->call.func;
    if (callee->kind == AST_ATTRIBUTE)
        return string_equal(callee->attribute.attr, "get");
    return callee->kind == AST_NAME && string_is_one_of(callee->name.id, builtins);
}

bool expression_is_repeatable(const AstNode *expression)
{
    for (const AstNode *node = expression; node; node = ast_next(node, expression)) {
        if (always_has_effect(node) || (node->kind == AST_CALL && !calls_pure_function(node)))
            return false;
    }
    return true;
}

static bool node_consumes(const AstNode *node)
{
    static const char *const consumers[] = {"pop",        "popleft",  "popitem", "send",
                                            "setdefault", "__next__", NULL};
    const AstNode *callee = node->kind == AST_CALL ? node->call.func : NULL;
    return always_has_effect(node) || ast_is_name(callee, "next") ||
           (callee && callee->kind == AST_ATTRIBUTE &&
            string_is_one_of(callee->attribute.attr, consumers));
}

bool expression_consumes(const AstNode *expression)
{
    for (const AstNode *node = expression; node; node = ast_next(node, expression)) {
        if (node_consumes(node))
            return true;
    }
    return false;
}

static bool calls_submitted_code(const Resolution *resolution, Origin call)
{
    VALUE_EACH (atom, resolve_call(resolution, call.module, call.node)->callees) {
        if (atom->kind == ATOM_FUNCTION)
            return true;
    }
    return false;
}

bool expression_has_effect(const Resolution *resolution, Origin expression)
{
    const AstNode *root = expression.node;
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        if (node_consumes(node) ||
            (node->kind == AST_CALL &&
             calls_submitted_code(resolution, (Origin){expression.module, node})))
            return true;
    }
    return false;
}

bool match_constant_equals(const AstConstant *constant, const json_t *wanted)
{
    double number = json_is_boolean(wanted) ? json_is_true(wanted) : json_number_value(wanted);
    bool is_number = json_is_number(wanted) || json_is_boolean(wanted);
    switch (constant->kind) {
    case CONSTANT_NONE:
        return json_is_null(wanted);
    case CONSTANT_BOOL:
    case CONSTANT_INT:
        if (json_is_integer(wanted))
            return json_integer_value(wanted) == constant->integer;
        return is_number && number == (double)constant->integer;
    case CONSTANT_FLOAT:
        return is_number && number == constant->real;
    case CONSTANT_STR:
        return json_is_string(wanted) &&
               str_equal(constant->text,
                         (Str){json_string_value(wanted), json_string_length(wanted)});
    default:
        return false;
    }
}

bool literal_equals(const AstNode *literal, const json_t *wanted)
{
    if (literal->kind == AST_CONSTANT)
        return match_constant_equals(&literal->constant, wanted);
    if (literal->kind == AST_UNARY_OP && literal->unary_op.op == OP_USUB &&
        literal->unary_op.operand->kind == AST_CONSTANT) {
        AstConstant negated = literal->unary_op.operand->constant;
        negated.integer = -negated.integer;
        negated.real = -negated.real;
        return match_constant_equals(&negated, wanted);
    }
    if ((literal->kind != AST_TUPLE && literal->kind != AST_LIST) || !json_is_array(wanted) ||
        json_array_size(wanted) != literal->sequence.items.count)
        return false;
    size_t index = 0;
    AST_EACH (item, literal->sequence.items) {
        if (!literal_equals(item, json_array_get(wanted, index++)))
            return false;
    }
    return true;
}

static const char *string_literal(Arena *arena, Str text)
{
    Buffer out = {.arena = arena};
    buffer_putc(&out, '"');
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte == '"' || byte == '\\')
            buffer_printf(&out, "\\%c", byte);
        else if (byte < ' ')
            buffer_printf(&out, "\\x%02x", byte);
        else
            buffer_putc(&out, (char)byte);
    }
    buffer_putc(&out, '"');
    return buffer_text(&out).data;
}

const char *constant_text(Arena *arena, const AstConstant *constant)
{
    switch (constant->kind) {
    case CONSTANT_NONE:
        return "None";
    case CONSTANT_BOOL:
        return constant->integer ? "True" : "False";
    case CONSTANT_INT:
        return string_format(arena, "%" PRId64, constant->integer);
    case CONSTANT_FLOAT:
        return isfinite(constant->real) ? python_float_repr(arena, constant->real) : NULL;
    case CONSTANT_STR:
        /* 0xED starts every lone surrogate, which cannot be written as it is. */
        return memchr(constant->text.data, 0xED, constant->text.length)
                   ? NULL
                   : string_literal(arena, constant->text);
    default:
        return NULL;
    }
}

const char *json_as_python(Arena *arena, const json_t *value)
{
    if (json_is_string(value))
        return string_literal(arena, (Str){json_string_value(value), json_string_length(value)});
    if (json_is_integer(value))
        return string_format(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return python_float_repr(arena, json_real_value(value));
    if (json_is_boolean(value))
        return json_is_true(value) ? "True" : "False";
    if (!json_is_array(value))
        return "None";
    Buffer items = {.arena = arena};
    size_t count = json_array_size(value);
    for (size_t i = 0; i < count; i++)
        buffer_printf(&items, "%s%s", i ? ", " : "",
                      json_as_python(arena, json_array_get(value, i)));
    return string_format(arena, "(%s%s)", buffer_text(&items).data, count == 1 ? "," : "");
}

bool is_argument_of(const AstNode *expression, const AstNode *call)
{
    const AstNode *parent = expression ? expression->parent : NULL;
    if (parent && parent->kind == AST_KEYWORD)
        return parent->keyword.name && parent->parent == call;
    return parent == call && expression != call->call.func && expression->kind != AST_STARRED &&
           expression->kind != AST_KEYWORD;
}

bool call_unpacks(const AstNode *call)
{
    AST_EACH_CHILD (child, call) {
        if (child->kind == AST_STARRED || (child->kind == AST_KEYWORD && !child->keyword.name))
            return true;
    }
    return false;
}

const AstNode *function_around(const AstNode *node)
{
    do
        node = node->parent;
    while (node && !ast_is_function(node) && node->kind != AST_LAMBDA);
    return node;
}

const char *snake_case(Arena *arena, const char *name)
{
    Buffer out = {.arena = arena};
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        /* One capital is no word of its own: `prelu`, not `p_relu`. */
        if (out.length > 1 && isupper(*at) && islower(at[1]) && at[-1] != '_')
            buffer_putc(&out, '_');
        buffer_putc(&out, (char)tolower(*at));
    }
    return buffer_text(&out).data;
}

const char *camel_case(Arena *arena, const char *name)
{
    Buffer out = {.arena = arena};
    for (const char *at = name; *at; at++) {
        bool starts_word = at == name || at[-1] == '_';
        if (*at != '_')
            buffer_putc(&out, starts_word ? (char)toupper((unsigned char)*at) : *at);
    }
    return out.length ? buffer_text(&out).data : "Call";
}
