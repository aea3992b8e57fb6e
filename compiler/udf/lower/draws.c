/* The module `random`, which draws from the runtime's stream for the vertex. The commonest
 * functions stay in C++, and the rest are those of a random.Random over the same stream. */
#include "compiler/udf/lower/lowering.h"
#include <string.h>

bool is_draw(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_PATH && str_starts_with(str_from(symbol->path), "random.") &&
           !strchr(symbol->path + strlen("random."), '.') && symbol->name[0] >= 'a';
}

void note_draws(Lowering *low)
{
    low->inference.changed = low->inference.changed || !low->draws;
    low->draws = true;
}

static Expr *draw_float(Lowering *low)
{
    return make_pattern(low, &type_float, ANY_EFFECT, "graft.random_float()");
}

static Expr *draw_in_range(Lowering *low, Expr *start, Expr *stop)
{
    return make_pattern(low, &type_int, ANY_EFFECT, "graft.random_range($0, $1)",
                        to_int(low, start), to_int(low, stop));
}

/* a + (b - a) * random() */
static Expr *draw_uniform(Lowering *low, Expr **bounds)
{
    pin_all(low, bounds, 2);
    Expr *width = pin(low, apply_binary(low, OP_SUB, bounds[1], bounds[0]));
    return apply_binary(low, OP_ADD, bounds[0], apply_binary(low, OP_MULT, width, draw_float(low)));
}

static Expr *draw_item(Lowering *low, Expr *sequence)
{
    sequence = pin(low, sequence);
    Expr *position = make_pattern(low, &type_int, ANY_EFFECT, "graft.random_position($0)",
                                  make_length(low, sequence));
    return sequence_item(low, sequence, pin(low, position));
}

static Expr *draw_with_one(Lowering *low, const char *name, Expr *value)
{
    TypeKind kind = value->type->kind;
    if (strcmp(name, "randrange") == 0 && kind == TYPE_INT)
        return draw_in_range(low, make_int(low, 0), value);
    if (strcmp(name, "getrandbits") == 0 && expr_is_constant(value, TYPE_INT) &&
        value->constant->integer > 0 && value->constant->integer < 64)
        return make_pattern(low, &type_int, ANY_EFFECT, "(<int64_t>graft.random_bits($0))", value);
    if (strcmp(name, "shuffle") == 0 && kind == TYPE_LIST)
        return emit_pattern(low, ANY_EFFECT, "graft.shuffle($0)", value);
    if (strcmp(name, "choice") == 0 && (kind == TYPE_LIST || kind == TYPE_DEQUE || is_view(value)))
        return draw_item(low, value);
    return NULL;
}

Expr *call_random(Lowering *low, const char *name, Arguments *args)
{
    Expr **values = args->values;
    note_draws(low);
    if (arguments_are(args, 0) && strcmp(name, "random") == 0)
        return draw_float(low);
    if (arguments_are(args, 1))
        return draw_with_one(low, name, values[0]);
    if (!arguments_are(args, 2) || !type_is_numeric(values[0]->type) ||
        !type_is_numeric(values[1]->type))
        return NULL;
    if (strcmp(name, "uniform") == 0)
        return draw_uniform(low, values);
    if (values[0]->type->kind != TYPE_INT || values[1]->type->kind != TYPE_INT ||
        !words_contain("randrange randint", name))
        return NULL;
    bool includes_stop = strcmp(name, "randint") == 0;
    return draw_in_range(low, values[0],
                         includes_stop ? apply_binary(low, OP_ADD, values[1], make_int(low, 1))
                                       : values[1]);
}
