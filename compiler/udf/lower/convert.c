/* Conversions. The py_ functions are those of emit/support.pxi. */
#include "compiler/udf/lower/lowering.h"

static const struct {
    const char *box;
    const char *unbox;
    const char *test;
} conversions[TYPE_KIND_COUNT] = {
    [TYPE_NONE] = {"py_none($0)", NULL, NULL},
    [TYPE_BOOL] = {"py_bool($0)", "py_true($0)", NULL},
    [TYPE_INT] = {"py_int($0)", "py_index($0)", NULL},
    [TYPE_FLOAT] = {"py_float($0)", "py_double($0)", NULL},
    [TYPE_NUMBER] = {"py_number($0)", "py_as_number($0)", NULL},
    [TYPE_WIDE] = {"py_wide($0)", NULL, NULL},
    [TYPE_TEXT] = {"py_str($0)", "py_text($0)", NULL},
    [TYPE_VERTEX] = {"py_vertex($0)", "py_as_vertex($0)", "isinstance($0, py_Vertex)"},
    [TYPE_EDGE] = {"py_edge($0)", "py_as_edge($0)", "isinstance($0, py_Edge)"},
    [TYPE_EDGES] = {"py_edges($0)", NULL, NULL},
    [TYPE_VERTICES] = {"py_vertices($0)", "py_as_vertices($0)", NULL},
    [TYPE_CONTEXT] = {"py_Context()", "0", "isinstance($0, py_Context)"},
    [TYPE_FRAGMENT] = {"py_Fragment()", "0", "isinstance($0, py_Fragment)"},
};

Expr *tuple_item(Lowering *low, Expr *tuple, size_t index)
{
    if (tuple->kind == EXPR_TUPLE)
        return tuple->operands[index];
    return make_pattern(low, tuple->type->items[index], PURE,
                        string_format(low->arena, "$0.item%zu()", index), tuple);
}

static Expr *box_tuple(Lowering *low, Expr *tuple)
{
    size_t count = tuple->type->count;
    tuple = tuple->kind == EXPR_TUPLE ? tuple : pin(low, tuple);
    Expr **items = ARENA_ARRAY(low->arena, Expr *, count);
    for (size_t i = 0; i < count; i++)
        items[i] = box(low, tuple_item(low, tuple, i));
    Buffer pattern = {.arena = low->arena};
    buffer_putc(&pattern, '(');
    for (size_t i = 0; i < count; i++)
        buffer_printf(&pattern, i ? ", $%zu" : "$%zu", i);
    buffer_puts(&pattern, count == 1 ? ",)" : ")");
    Expr *boxed =
        expr_pattern(low->arena, &type_object, PURE, buffer_text(&pattern).data, items, count);
    boxed->is_display = true;
    if (!tuple->type->record)
        return boxed;
    return make_pattern(low, &type_object, RAISES, "$0._make($1)",
                        record_class_object(low, tuple->type->record), boxed);
}

static void note_boxed(Lowering *low, TypeKind kind)
{
    unsigned kinds = 1U << kind;
    if (kind == TYPE_EDGES)
        kinds |= 1U << TYPE_EDGE;
    if (kind == TYPE_VERTICES)
        kinds |= 1U << TYPE_VERTEX;
    if (low->inference.blocked || (low->boxed & kinds) == kinds)
        return;
    low->boxed |= kinds;
    low->inference.changed = true;
}

static Expr *box_item(Lowering *low, Expr *item, const void *copies)
{
    return copies ? box_copy(low, item) : box(low, item);
}

static Expr *box_optional(Lowering *low, Expr *value, bool copies)
{
    return unless_none(low, value, box(low, make_none(low)), box_item, copies ? low : NULL);
}

static bool is_ascii(Str text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] & 0x80)
            return false;
    return true;
}

Expr *box(Lowering *low, Expr *value)
{
    const Type *type = value->type;
    if (type->kind == TYPE_OBJECT)
        return value;
    if (value->kind == EXPR_LITERAL && (type->kind == TYPE_NONE || type->kind == TYPE_WIDE))
        return expr_literal(low->arena, &type_object, *value->constant);
    if (type->kind == TYPE_OPTIONAL)
        return box_optional(low, value, false);
    if (type->kind == TYPE_PARAMETERS)
        return unsupported(low, low->frame.node, "using context.params as a Python object",
                           "read the parameters by name");
    if (type->kind == TYPE_TUPLE)
        return box_tuple(low, value);
    if (type->kind == TYPE_MESSAGES) /* a copy, since the runtime reuses their memory */
        return box(low, list_of(low, value));
    if (type->kind == TYPE_TEXT && value->kind == EXPR_LITERAL && is_ascii(value->constant->text))
        return expr_literal(low->arena, &type_object, *value->constant);
    if (type_is_reference(type)) {
        /* From the next pass on, it is an object from its creation. */
        container_escape(&low->inference, type,
                         string_format(low->arena, "line %u needs %s that is a Python object",
                                       low->frame.line, type_describe(type)));
        return retype(low, value, &type_object);
    }
    if (type_is_handle(type))
        note_boxed(low, type->kind);
    if (type->kind == TYPE_CONTEXT || type->kind == TYPE_FRAGMENT)
        discard(low, value);
    return make_pattern(low, &type_object, PURE, conversions[type->kind].box, value);
}

Expr *box_copy(Lowering *low, Expr *value)
{
    if (value->type->kind == TYPE_OPTIONAL)
        return box_optional(low, value, true);
    if (value->type->kind == TYPE_RECORD)
        return copy_record_to_object(low, value);
    return type_is_container(value->type) ? copy_to_object(low, value) : box(low, value);
}

Expr *box_bytes(Lowering *low, Expr *value)
{
    if (value->type->is_bytes)
        return make_pattern(low, &type_object, PURE, "py_bytes($0)", value);
    return box(low, value);
}

/* Text that was spelled as bytes is bytes beside an object that is. A method of the program's own
 * may keep or change a container, so a copy will not do for it. */
static Expr *box_beside(Lowering *low, Expr *value, Expr *other)
{
    if (other->type->kind != TYPE_OBJECT)
        return box_copy(low, value);
    if (value->type->is_bytes)
        return make_pattern(low, &type_object, PURE, "py_text_like($0, $1)", value, other);
    return low->makes_classes ? box(low, value) : box_copy(low, value);
}

void box_operands(Lowering *low, Expr **left, Expr **right)
{
    if ((*left)->type->is_bytes || (*right)->type->is_bytes) {
        *left = pin(low, *left);
        *right = pin(low, *right);
    }
    Expr *first = *left;
    *left = box_beside(low, first, *right);
    *right = box_beside(low, *right, first);
}

Expr *unbox(Lowering *low, Expr *object, const Type *type)
{
    if (type->kind == TYPE_OBJECT)
        return object;
    unsigned effects = type->kind == TYPE_BOOL && object->effects & READS ? READS | RAISES : RAISES;
    return make_pattern(low, type, effects, conversions[type->kind].unbox, object);
}

Expr *make_holds(Lowering *low, Expr *object, TypeKind handle)
{
    return make_pattern(low, &type_bool, READS, conversions[handle].test, object);
}

static Expr *convert_tuple(Lowering *low, Expr *tuple, const Type *type)
{
    tuple = tuple->kind == EXPR_TUPLE ? tuple : pin(low, tuple);
    Expr **items = ARENA_ARRAY(low->arena, Expr *, type->count);
    for (size_t i = 0; i < type->count; i++)
        items[i] = convert(low, tuple_item(low, tuple, i), type->items[i]);
    return make_named_tuple(low, type->record, items, type->count);
}

Expr *convert(Lowering *low, Expr *value, const Type *type)
{
    if (type->kind == TYPE_OBJECT)
        return box(low, value);
    if (type->kind == TYPE_OPTIONAL)
        return to_optional(low, value, type);
    if (type->kind == TYPE_WIDE && type_is_integral(value->type))
        return retype(low, to_wide(low, value), type);
    if (type->kind == TYPE_NUMBER && type_is_numeric(value->type))
        return to_number(low, value);
    if (type->kind == TYPE_TUPLE && value->type->kind == TYPE_TUPLE &&
        type->count == value->type->count && !type_equal(type, value->type))
        return convert_tuple(low, value, type);
    return value;
}

static Expr *known_truth(Lowering *low, Expr *value, bool truth)
{
    discard(low, value);
    return make_bool(low, truth);
}

static Expr *truth_of_item(Lowering *low, Expr *item, const void *nothing)
{
    (void)nothing;
    return to_truth(low, item);
}

Expr *to_truth(Lowering *low, Expr *value)
{
    switch (value->type->kind) {
    case TYPE_BOOL:
        return value;
    case TYPE_INT:
    case TYPE_FLOAT:
        if (value->kind == EXPR_LITERAL)
            return make_bool(low, value->constant->integer || value->constant->real != 0);
        return make_test(low, OP_NOT_EQ, value, make_int(low, 0));
    case TYPE_OPTIONAL:
        return unless_none(low, value, make_bool(low, false), truth_of_item, NULL);
    case TYPE_NUMBER:
    case TYPE_WIDE:
        return make_test(low, OP_NOT_EQ, to_float(low, value), make_int(low, 0));
    case TYPE_TEXT:
        return make_not(low, make_pattern(low, &type_bool, PURE, "$0.empty()", value));
    case TYPE_NONE:
    case TYPE_TUPLE:
        return known_truth(low, value, value->type->count > 0);
    case TYPE_MESSAGES: /* folding leaves some where there were some */
        return make_test(low, OP_NOT_EQ, make_pattern(low, &type_int, PURE, "$0.size()", value),
                         make_int(low, 0));
    case TYPE_LIST:
    case TYPE_DEQUE:
    case TYPE_DICT:
    case TYPE_SET:
    case TYPE_EDGES:
    case TYPE_VERTICES:
        return make_test(low, OP_NOT_EQ, make_length(low, value), make_int(low, 0));
    case TYPE_OBJECT:
        return make_pattern(low, &type_bool, READS | RAISES, "py_true($0)", value);
    default:
        return known_truth(low, value, true);
    }
}

/* A setting that was given as False is the text "false". */
Expr *to_tested(Lowering *low, Expr *value)
{
    if (value->type->origin == ORIGIN_CONFIG)
        return make_pattern(low, &type_bool, RAISES, "py_config_truth($0)", value);
    return to_truth(low, value);
}

Expr *to_int(Lowering *low, Expr *value)
{
    value = present(low, value, NONE_IS_NO_OPERAND);
    if (value->type->kind == TYPE_WIDE)
        return make_pattern(low, &type_int, RAISES, "$0.to_int()", value);
    if (value->type->kind == TYPE_INT)
        return value;
    if (value->type->kind == TYPE_BOOL)
        return value->kind == EXPR_LITERAL ? make_int(low, value->constant->integer)
                                           : make_cast(low, &type_int, value);
    if (value->type->kind == TYPE_NUMBER)
        return make_pattern(low, &type_int, RAISES, "$0.index()", value);
    return unbox(low, box(low, value), &type_int);
}

Expr *to_float(Lowering *low, Expr *value)
{
    value = present(low, value, NONE_IS_NO_OPERAND);
    if (value->type->kind == TYPE_FLOAT)
        return value;
    if (value->kind == EXPR_LITERAL &&
        (expr_is_constant(value, TYPE_INT) || value->type == &type_bool))
        return make_float(low, (double)value->constant->integer);
    if (type_is_integral(value->type))
        return make_cast(low, &type_float, value);
    if (value->type->kind == TYPE_NUMBER || value->type->kind == TYPE_WIDE)
        return make_pattern(low, &type_float, PURE, "$0.to_float()", value);
    return unbox(low, box(low, value), &type_float);
}

Expr *to_number(Lowering *low, Expr *value)
{
    if (value->type->kind == TYPE_NUMBER)
        return value;
    if (value->type->kind == TYPE_FLOAT)
        return make_pattern(low, &type_number, PURE, "graft.float_number($0)", value);
    return make_pattern(low, &type_number, PURE, "graft.int_number($0)", to_int(low, value));
}

Expr *to_text(Lowering *low, Expr *value)
{
    switch (value->type->kind) {
    case TYPE_TEXT:
        return value->type->is_bytes ? retype(low, value, &type_text) : value;
    case TYPE_BOOL:
        return choose_values(low, value, make_text(low, STR("True")), make_text(low, STR("False")));
    case TYPE_INT:
        return make_pattern(low, &type_text, COSTLY, "graft.int_text($0)", value);
    case TYPE_FLOAT:
        return make_pattern(low, &type_text, COSTLY, "graft.float_text($0)", value);
    case TYPE_NUMBER:
    case TYPE_WIDE:
        return make_pattern(low, &type_text, COSTLY, "$0.text()", value);
    default:
        return make_pattern(low, &type_text, READS | RAISES, "py_text(py_to_str($0))",
                            box_copy(low, value));
    }
}
