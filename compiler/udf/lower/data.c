/* What a program reads as data at the start of a query, and so costs nothing to build: parameters,
 * and large tables among the constants. Python parses the text, and a loop for each container then
 * moves it into C++. */
#include "compiler/udf/lower/lowering.h"

enum {
    LARGE_TABLE_NODES = 200,
};

static Expr *load(Lowering *low, Expr *data, const void *form);

static Expr *load_part(Lowering *low, Expr *data, size_t index, const Declared *declared)
{
    Expr *part = load_item(low, data, make_int(low, (WideInt)index));
    return pin(low, load(low, pin(low, part), declared->items[index]));
}

static Expr *load_container(Lowering *low, Expr *data, const Declared *declared)
{
    TypeKind kind = declared->kind;
    Expr *container = new_container(low, declared, SITE_CONTAINER, kind, DICT_PLAIN);
    if (kind == TYPE_DICT)
        data = make_pattern(low, &type_object, ANY_EFFECT, "py_pairs($0)", data);
    Loop loop;
    Expr *item = loop_open(low, &loop, iterable_of_value(low, data));
    if (kind == TYPE_DICT) {
        Expr *key = load_part(low, item, 0, declared);
        dict_store(low, container, key, load_part(low, item, 1, declared));
    } else {
        container_insert(low, container, kind, load(low, item, declared->items[0]));
    }
    loop_close(low, &loop, NULL);
    return container;
}

static Expr *load_fields(Lowering *low, Expr *data, const Declared *declared)
{
    Expr **parts = ARENA_ARRAY(low->arena, Expr *, declared->count);
    for (size_t i = 0; i < declared->count; i++)
        parts[i] = load_part(low, data, i, declared);
    return declared->record ? make_record(low, declared->record, parts)
                            : make_tuple(low, parts, declared->count);
}

/* `data` is a variable, whose object is known to have that form. */
static Expr *load(Lowering *low, Expr *data, const void *form)
{
    const Declared *declared = form;
    if (declared->plain)
        return as_engine_type(low, to_engine_value(low, data, declared->plain, "its type"),
                              declared->plain);
    switch (declared->kind) {
    case TYPE_OBJECT:
        return data;
    case TYPE_NONE:
        return make_none(low);
    case TYPE_NUMBER:
        return unbox(low, data, &type_number);
    case TYPE_VERTEX:
        low->unit->needs_all_vertices = true;
        return make_pattern(low, &type_neighbour, RAISES, "graft.vertex_with_id(py_id_text($0))",
                            data);
    case TYPE_OPTIONAL:
        return unless_none(low, data, make_none(low), load, declared->items[0]);
    case TYPE_TUPLE:
    case TYPE_RECORD:
        return load_fields(low, data, declared);
    default:
        return load_container(low, data, declared);
    }
}

/* A tuple with its default, or an empty one. A derived class may have given it another. */
static Expr *default_of(Lowering *low, const Parameter *parameter)
{
    const Symbol *member = symbol_member(low->program, low->program->class_def, parameter->name);
    Expr *value =
        member ? pin(low, box_copy(low, lower_symbol(low, parameter->statement, member))) : NULL;
    return box(low, make_tuple(low, &value, member != NULL));
}

Expr *load_parameter(Lowering *low, Parameter *parameter)
{
    if (!parameter->type)
        parameter->type = declared_read(low->program, parameter->statement->ann_assign.annotation);
    if (!parameter->type)
        return make_invalid(low);
    Expr *data = make_pattern(low, &type_object, ANY_EFFECT, "py_parameter($0, $1, $2, $3)",
                              text_object(low, parameter->name),
                              text_object(low, declared_json_text(low->arena, parameter->type)),
                              text_object(low, declared_spelling(low->arena, parameter->type)),
                              default_of(low, parameter));
    return load(low, pin(low, data), parameter->type);
}

static bool is_number_form(const Declared *form)
{
    return form->kind >= TYPE_INT && form->kind <= TYPE_NUMBER;
}

/* Either may be NULL, for the items of a container that has none. */
static const Declared *common_form(Arena *arena, const Declared *left, const Declared *right)
{
    if (!left || !right)
        return left ? left : right;
    if (left->kind != right->kind || left->count != right->count)
        return is_number_form(left) && is_number_form(right) ? declared_of_type(arena, &type_number)
                                                             : &declared_anything;
    for (size_t i = 0; i < left->count; i++)
        left->items[i] = common_form(arena, left->items[i], right->items[i]);
    return left;
}

/* As the client writes what has no literal: float("inf"). */
static bool is_float_call(const Lowering *low, const AstNode *node)
{
    return node->kind == AST_CALL && ast_is_name(node->call.func, "float") &&
           symbol_is_path(symbol_of(low->program, node, node->call.func), "builtins.float") &&
           node->call.args.count == 1 && !node->call.keywords.count &&
           ast_is_constant(node->call.args.items[0], CONSTANT_STR);
}

static const Declared *literal_form(Lowering *low, const AstNode *node);

static const Declared *constant_form(Arena *arena, const AstConstant *constant)
{
    static const Type *const types[] = {
        [CONSTANT_NONE] = &type_none,      [CONSTANT_BOOL] = &type_bool,
        [CONSTANT_INT] = &type_int,        [CONSTANT_STR] = &type_text,
        [CONSTANT_BIG_INT] = &type_object, [CONSTANT_FLOAT] = &type_float,
        [CONSTANT_BYTES] = NULL,
    };
    return types[constant->kind] ? declared_of_type(arena, types[constant->kind]) : NULL;
}

/* Merges the forms of the nodes into one item of `form`. False if one is no literal. */
static bool add_forms(Lowering *low, Declared *form, size_t item, AstList nodes)
{
    form->items[item] = NULL;
    AST_EACH (node, nodes) {
        const Declared *own = node ? literal_form(low, node) : NULL;
        if (!own)
            return false;
        form->items[item] = common_form(low->arena, form->items[item], own);
    }
    return true;
}

static const Declared *display_form(Lowering *low, const AstNode *node)
{
    if (node->kind == AST_DICT) {
        Declared *form = declared_create(low->arena, TYPE_DICT, 2);
        return add_forms(low, form, 0, node->dict.keys) &&
                       add_forms(low, form, 1, node->dict.values)
                   ? form
                   : NULL;
    }
    AstList items = node->sequence.items;
    if (node->kind != AST_TUPLE) {
        Declared *form =
            declared_create(low->arena, node->kind == AST_SET ? TYPE_SET : TYPE_LIST, 1);
        return add_forms(low, form, 0, items) ? form : NULL;
    }
    Declared *form = declared_create(low->arena, TYPE_TUPLE, items.count);
    for (size_t i = 0; i < items.count; i++)
        if (!add_forms(low, form, i, (AstList){items.items + i, 1}))
            return NULL;
    return items.count && items.count <= MAX_TUPLE_ITEMS ? form : &declared_anything;
}

/* NULL unless the node is made of literals alone. */
static const Declared *literal_form(Lowering *low, const AstNode *node)
{
    if (node->kind == AST_UNARY_OP && node->unary_op.op == OP_USUB &&
        node->unary_op.operand->kind == AST_CONSTANT) {
        const Declared *form = literal_form(low, node->unary_op.operand);
        return form && (is_number_form(form) || form->kind == TYPE_OBJECT) ? form : NULL;
    }
    if (node->kind == AST_CONSTANT)
        return constant_form(low->arena, &node->constant);
    if (node->kind == AST_DICT || node->kind == AST_LIST || node->kind == AST_SET ||
        node->kind == AST_TUPLE)
        return display_form(low, node);
    return is_float_call(low, node) ? declared_of_type(low->arena, &type_float) : NULL;
}

static void fill_unknown_items(const Declared *form)
{
    for (size_t i = 0; i < form->count; i++) {
        form->items[i] = form->items[i] ? form->items[i] : &declared_anything;
        fill_unknown_items(form->items[i]);
    }
}

static bool is_large(const AstNode *display)
{
    size_t count = 0;
    for (const AstNode *node = display; node && count < LARGE_TABLE_NODES;
         node = ast_next(node, display))
        count++;
    return count == LARGE_TABLE_NODES;
}

Expr *load_table(Lowering *low, const AstNode *display)
{
    /* Inside an f-string, some versions of Python give a node no true span. */
    if (low->frame.function != &low->module.function || !is_large(display) ||
        ast_ancestor(display, AST_JOINED_STR))
        return NULL;
    const Declared *form = site_get(low, display, SITE_ITEMS);
    if (!form) {
        form = literal_form(low, display);
        if (!form)
            return NULL;
        fill_unknown_items(form);
        site_put(low, display, SITE_ITEMS, (void *)form);
    }
    const char *text = string_format(low->arena, "(%.*s)",
                                     STR_ARG(source_slice(low->program->file, display->span)));
    Expr *data =
        make_pattern(low, &type_object, ANY_EFFECT, "py_evaluate($0)", text_object(low, text));
    return load(low, pin(low, data), form);
}
