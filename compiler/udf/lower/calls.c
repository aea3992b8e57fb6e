/* Calls: what is called, with which arguments, and the general call of a Python object. */
#include "compiler/udf/emit/names.h"
#include "compiler/udf/lower/lowering.h"
#include <string.h>

/* These keep no reference to their arguments, so a copy of a container will do. */
static const char readers[] =
    "builtins.print builtins.repr builtins.ascii builtins.format builtins.tuple builtins.dict "
    "builtins.frozenset collections.deque collections.OrderedDict math.fsum math.prod math.dist "
    "heapq.nlargest heapq.nsmallest statistics.mean statistics.median random.choice "
    "random.choices random.sample";

/* These exhaust their only argument before anything else happens. */
static const char exhausters[] = "builtins.tuple builtins.frozenset math.fsum";

bool has_unpacking(const AstNode *call)
{
    AST_EACH (argument, call->call.args)
        if (argument->kind == AST_STARRED)
            return true;
    AST_EACH (keyword, call->call.keywords)
        if (!keyword->keyword.name)
            return true;
    return false;
}

Arguments plain_arguments(Lowering *low, Expr *const *values, size_t count)
{
    Expr **copy = ARENA_ARRAY(low->arena, Expr *, count + 1);
    for (size_t i = 0; i < count; i++)
        copy[i] = values[i];
    return (Arguments){
        .node = low->frame.node, .values = copy, .positional = count, .count = count};
}

bool arguments_are(const Arguments *args, size_t positional)
{
    return !args->is_unpacked && args->count == positional && args->positional == positional;
}

const char *argument_keyword(const Arguments *args, size_t index)
{
    return index < args->positional ? NULL : args->nodes[index]->keyword.name;
}

static void check_keywords(Lowering *low, const AstNode *call)
{
    Map seen = {0};
    AST_EACH (keyword, call->call.keywords) {
        Name name = keyword->keyword.name;
        if (name && map_get_pointer(&seen, name))
            program_report(low->program, UDF_SYNTAX, keyword,
                           string_format(low->arena, "keyword argument repeated: %s", name));
        if (name)
            map_put_pointer(low->arena, &seen, name, (void *)keyword);
    }
}

static bool exhausts_argument(const Callee *callee, const AstNode *call)
{
    if (call->call.args.count != 1 || call->call.keywords.count)
        return false;
    if (callee->method && callee->value->type->kind == TYPE_SET)
        return words_contain("union intersection difference", callee->method);
    if (callee->method)
        return callee->value->type->kind == TYPE_TEXT && strcmp(callee->method, "join") == 0;
    return callee->symbol->kind == SYMBOL_PATH && words_contain(exhausters, callee->symbol->path);
}

static Expr *lower_argument(Lowering *low, const Callee *callee, const AstNode *call,
                            const AstNode *node)
{
    if (node->kind == AST_GENERATOR_EXP && exhausts_argument(callee, call))
        return lower_comprehension(low, node);
    if (node->kind != AST_KEYWORD)
        return lower_expr(low, node);
    Expr *value = lower_expr(low, node->keyword.value);
    return node->keyword.name ? value : box_copy(low, value);
}

/* A tuple stands for its items. Returns whether something is left to unpack at run time. */
static bool add_starred(Lowering *low, Operands *operands, AstVec *nodes, const AstNode *node)
{
    Expr *items = present(low, lower_expr(low, node->wrapper.value), NONE_IS_NO_OPERAND);
    if (items->type->kind != TYPE_TUPLE) { /* a later argument may change it */
        VEC_PUSH(low->arena, nodes, node);
        operands_add(
            low, operands,
            make_pattern(low, &type_object, ANY_EFFECT, "py_tuple($0)", box_copy(low, items)));
        return true;
    }
    items = pin(low, items);
    for (size_t i = 0; i < items->type->count; i++) {
        VEC_PUSH(low->arena, nodes, node->wrapper.value);
        operands_add(low, operands, tuple_item(low, items, i));
    }
    return false;
}

static Arguments lower_arguments(Lowering *low, Callee *callee, const AstNode *call)
{
    AstVec nodes = {0};
    Operands operands = {0};
    bool is_unpacked = false;
    operands_add(low, &operands, callee->value ? callee->value : make_none(low));
    AST_EACH (argument, call->call.args) {
        if (argument->kind == AST_STARRED) {
            is_unpacked = add_starred(low, &operands, &nodes, argument) || is_unpacked;
            continue;
        }
        VEC_PUSH(low->arena, &nodes, argument);
        operands_add(low, &operands, lower_argument(low, callee, call, argument));
    }
    size_t positional = nodes.count;
    AST_EACH (keyword, call->call.keywords) {
        VEC_PUSH(low->arena, &nodes, keyword);
        operands_add(low, &operands, lower_argument(low, callee, call, keyword));
        is_unpacked = is_unpacked || !keyword->keyword.name;
    }
    Expr **values = operands_finish(low, &operands);
    if (callee->value)
        callee->value = values[0];
    return (Arguments){call, nodes.items, values + 1, positional, nodes.count, is_unpacked};
}

static void append_argument(Buffer *pattern, const Arguments *args, size_t index)
{
    const char *keyword = argument_keyword(args, index);
    size_t operand = index + 1;
    if (keyword && name_is_plain(keyword))
        buffer_printf(pattern, "%s=$%zu", keyword, operand);
    else if (keyword)
        buffer_printf(pattern, "**py_keyword(\"%s\", $%zu)", keyword, operand);
    else if (index >= args->positional)
        buffer_printf(pattern, "**$%zu", operand);
    else if (args->nodes && args->nodes[index]->kind == AST_STARRED)
        buffer_printf(pattern, "*$%zu", operand);
    else
        buffer_printf(pattern, "$%zu", operand);
}

Expr *call_object(Lowering *low, Expr *callee, const char *method, Arguments *args, Boxing *boxing)
{
    /* Cython does not keep the order of unpacked arguments. */
    if (args->is_unpacked) {
        callee = pin(low, callee);
        pin_all(low, args->values, args->count);
    }
    Expr **operands = ARENA_ARRAY(low->arena, Expr *, args->count + 1);
    operands[0] = method ? object_attribute(low, callee, method) : callee;
    Buffer pattern = {.arena = low->arena};
    buffer_puts(&pattern, "$0(");
    for (size_t i = 0; i < args->count; i++) {
        operands[i + 1] = (i < args->positional ? boxing : box)(low, args->values[i]);
        buffer_puts(&pattern, i ? ", " : "");
        append_argument(&pattern, args, i);
    }
    buffer_putc(&pattern, ')');
    low->frame.function->may_recurse =
        low->frame.function->may_recurse || low->frame.function->parent;
    return expr_pattern(low->arena, &type_object, ANY_EFFECT, buffer_text(&pattern).data, operands,
                        args->count + 1);
}

Expr *known_result(Lowering *low, Expr *call, const Arguments *args, const Type *type)
{
    for (size_t i = 0; i < args->count; i++)
        if (!type_has_equality(args->values[i]->type))
            return unbox(low, call, type);
    Expr *callee = call->operands[0];
    if (callee->kind == EXPR_PATTERN)
        call->operands[0] = expr_pattern(low->arena, callee->type, RAISES, callee->pattern,
                                         callee->operands, callee->count);
    return unbox(low,
                 expr_pattern(low->arena, call->type, RAISES | COSTLY, call->pattern,
                              call->operands, call->count),
                 type);
}

Callee lower_callee(Lowering *low, const AstNode *node)
{
    static const Symbol computed = {.kind = SYMBOL_VALUE};
    const Symbol *symbol = symbol_of(low->program, low->frame.root, node);
    if (symbol->kind == SYMBOL_PATH ||
        (symbol->kind == SYMBOL_CLASS && record_class_of(low->program, symbol->node)) ||
        (symbol->kind == SYMBOL_FUNCTION && helper_is_direct(low, symbol->node)))
        return (Callee){.node = node, .symbol = symbol};
    bool is_method = node->kind == AST_ATTRIBUTE && symbol->kind == SYMBOL_VALUE &&
                     !symbol_is_namespace(low->program, symbol_of(low->program, low->frame.root,
                                                                  node->attribute.value));
    if (!is_method)
        return (Callee){.node = node, .symbol = &computed, .value = lower_expr(low, node)};
    if (is_context_math(low, node->attribute.value))
        return (Callee){.node = node, .symbol = &computed};
    Expr *receiver = present(low, lower_expr(low, node->attribute.value), NONE_HAS_NO_ATTRIBUTE);
    if (receiver->type->kind == TYPE_PARAMETERS)
        return (Callee){node, &computed, .value = read_parameter(low, node, node->attribute.attr)};
    return (Callee){node, &computed, node->attribute.attr, receiver};
}

/* A library that asks for bytes, such as hashlib, gets them. */
static Boxing *boxing_for(const char *path)
{
    static const char takes_bytes[] = "builtins.bytes builtins.bytearray builtins.memoryview "
                                      "builtins.ord builtins.int.from_bytes";
    if (words_contain(readers, path))
        return box_copy;
    Str module = {path, strcspn(path, ".")};
    bool keeps_text = str_is(module, "builtins") || str_is(module, "collections") ||
                      str_is(module, "heapq") || str_is(module, "bisect") || str_is(module, "re");
    return keeps_text && !words_contain(takes_bytes, path) ? box : box_bytes;
}

static Expr *replace_fields(Lowering *low, const Arguments *args)
{
    if (args->positional != 1 || args->values[0]->type->kind != TYPE_RECORD)
        return NULL;
    Arguments fields = {args->node, args->nodes + 1, args->values + 1,
                        0,          args->count - 1, args->is_unpacked};
    return record_replace(low, args->values[0], &fields);
}

static Expr *call_class(Lowering *low, const Callee *callee, Arguments *args)
{
    Expr *made = call_record_class(low, record_class_of(low->program, callee->symbol->node), args);
    return made
               ? made
               : call_object(low, lower_symbol(low, callee->node, callee->symbol), NULL, args, box);
}

static Expr *call_path(Lowering *low, const Callee *callee, Arguments *args)
{
    const char *path = callee->symbol->path;
    const char *name = callee->symbol->name;
    Expr *result = NULL;
    if (str_starts_with(str_from(path), "math."))
        result = call_math(low, name, args);
    else if (str_starts_with(str_from(path), "heapq."))
        result = call_heapq(low, name, args);
    else if (str_starts_with(str_from(path), "bisect."))
        result = call_bisect(low, name, args);
    else if (is_draw(callee->symbol))
        result = call_random(low, name, args);
    else if (strcmp(path, "dataclasses.replace") == 0)
        result = replace_fields(low, args);
    else
        result = call_builtin(low, path, args);
    if (result)
        return result;
    return call_object(low, lower_symbol(low, callee->node, callee->symbol), NULL, args,
                       boxing_for(path));
}

static Expr *call_context_math(Lowering *low, const Callee *callee, Arguments *args)
{
    const char *name = callee->node->attribute.attr;
    Expr *result = call_c_math(low, name, args);
    const Symbol symbol = {SYMBOL_PATH, name, .module = "math",
                           .path = string_format(low->arena, "math.%s", name)};
    return result ? result
                  : call_path(low, &(Callee){.node = callee->node, .symbol = &symbol}, args);
}

Expr *apply_call(Lowering *low, const Callee *callee, Arguments *args)
{
    if (callee->method)
        return call_method(low, callee->value, callee->method, args);
    if (callee->value)
        return call_object(low, box(low, callee->value), NULL, args, box);
    if (callee->symbol->kind == SYMBOL_PATH)
        return call_path(low, callee, args);
    if (callee->symbol->kind == SYMBOL_CLASS)
        return call_class(low, callee, args);
    if (callee->symbol->kind != SYMBOL_FUNCTION)
        return call_context_math(low, callee, args);
    if (args->is_unpacked)
        return call_object(low, lower_symbol(low, callee->node, callee->symbol), NULL, args, box);
    return call_helper(low, callee->symbol->node, args);
}

static Expr *lower_declare(Lowering *low, const AstNode *call)
{
    const AstList *args = &call->call.args;
    if (args->count != 2 || call->call.keywords.count || args->items[1]->kind != AST_NAME) {
        program_report(low->program, UDF_WRONG_ARGUMENTS, call, "declare",
                       "takes graphscope.Vertex and the name of a variable");
        return make_none(low);
    }
    const Symbol *type = symbol_of(low->program, low->frame.root, args->items[0]);
    if (symbol_is_path(type, "graphscope.AdjList") ||
        symbol_is_path(type, "graphscope.VertexRange"))
        return make_none(low); /* only an assignment can give these a value */
    if (!symbol_is_path(type, "graphscope.Vertex"))
        unsupported(low, args->items[0], "declaring this type",
                    "only a graphscope.Vertex that a lookup fills needs a declaration");
    declare_vertex(low, args->items[1]);
    return make_none(low);
}

/* The generator may read the container as it grows. */
static bool extends_container(const Callee *callee, const AstNode *call)
{
    TypeKind kind = callee->method ? callee->value->type->kind : TYPE_OBJECT;
    const char *method = kind == TYPE_SET ? "update" : "extend";
    return (kind == TYPE_LIST || kind == TYPE_DEQUE || kind == TYPE_SET) &&
           strcmp(callee->method, method) == 0 && call->call.args.count == 1 &&
           !call->call.keywords.count && !has_unpacking(call);
}

Expr *lower_call(Lowering *low, const AstNode *node)
{
    check_keywords(low, node);
    Callee callee = lower_callee(low, node->call.func);
    if (symbol_is_path(callee.symbol, "graphscope.declare"))
        return lower_declare(low, node);
    if (symbol_is_path(callee.symbol, "builtins.super") && !node->call.args.count)
        return lower_super(low, node);
    if (extends_container(&callee, node)) {
        Expr *container = pin(low, callee.value);
        container_extend(low, container, container->type->kind,
                         lower_consumed(low, node->call.args.items[0]));
        return make_none(low);
    }
    if (string_equal(callee.method, "sort") && !node->call.args.count && !has_unpacking(node) &&
        lower_sort_by_key(low, callee.value, node))
        return make_none(low);
    Expr *reduced = callee.symbol->kind == SYMBOL_PATH && !has_unpacking(node)
                        ? lower_reduction(low, callee.symbol->path, node)
                        : NULL;
    if (reduced)
        return reduced;
    Arguments args = lower_arguments(low, &callee, node);
    return apply_call(low, &callee, &args);
}
