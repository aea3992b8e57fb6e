/* An aggregator's values have the type of the kind that it is registered with. Where the name
 * does not tell which, the runtime is asked. */
#include "compiler/udf/lower/lowering.h"

static const unsigned any_type =
    1U << TYPE_BOOL | 1U << TYPE_INT | 1U << TYPE_FLOAT | 1U << TYPE_TEXT;

static const struct {
    const Type *type;
    const char *value_type;
    const char *add;
    const char *read;
} accessors[] = {
    {&type_bool, "bool", "graft.aggregate_bool($0, $1)", "graft.aggregated_bool($0)"},
    {&type_int, "int64", "graft.aggregate_int($0, $1)", "graft.aggregated_int($0)"},
    {&type_float, "double", "graft.aggregate_double($0, $1)", "graft.aggregated_double($0)"},
    {&type_text, "string", "graft.aggregate_text($0, $1)", "graft.aggregated_text($0)"},
};

void aggregator_register(Lowering *low, const Expr *name, const Expr *kind)
{
    if (low->inference.blocked)
        return;
    unsigned *types = &low->unnamed_aggregators;
    if (expr_is_constant(name, TYPE_TEXT)) {
        types = map_get(&low->aggregators, name->constant->text);
        if (!types) {
            types = ARENA_NEW(low->arena, unsigned);
            map_put(low->arena, &low->aggregators, name->constant->text, types);
        }
    }
    int position = enum_position(&api_aggregator_kinds, kind);
    const Type *type = position < 0 ? NULL : api_aggregated_type((size_t)position);
    unsigned added = position < 0 ? any_type : type ? 1U << type->kind : 0;
    low->inference.changed = low->inference.changed || added & ~*types;
    *types |= added;
}

/* Reports a name that nothing registers, and then gives the empty set. */
static unsigned possible_types(Lowering *low, const Expr *name)
{
    unsigned types = low->unnamed_aggregators;
    bool is_known = expr_is_constant(name, TYPE_TEXT);
    const unsigned *own = is_known ? map_get(&low->aggregators, name->constant->text) : NULL;
    if (own && *own)
        return *own; /* the runtime refuses a second registration with another kind */
    Nearest nearest = {.wanted = is_known ? name->constant->text.data : ""};
    MAP_EACH (entry, &low->aggregators) {
        if (!is_known)
            types |= *(const unsigned *)entry->value;
        else if (!types && entry->value != own)
            nearest_offer(&nearest, entry->key);
    }
    if (types)
        return types;
    const char *quoted = is_known ? string_format(low->arena, "'%s'", nearest.wanted) : "this name";
    Diagnostic *error = program_report(low->program, UDF_UNREGISTERED_AGGREGATOR,
                                       name->node ? name->node : low->frame.node, quoted);
    program_suggest(low->program, error, nearest.best);
    low->inference.blocked = true; /* a later statement may yet register it */
    return 0;
}

Expr *aggregator_add(Lowering *low, const Expr *name, Expr *slot, Expr *value)
{
    unsigned types = possible_types(low, name);
    for (size_t i = 0; i < COUNT_OF(accessors); i++) {
        if (types != 1U << accessors[i].type->kind)
            continue;
        if (accessors[i].type == &type_bool && value->type->kind != TYPE_TEXT)
            value = to_truth(low, value);
        else
            value = to_engine_value(low, value, api_value_type(accessors[i].value_type),
                                    "the aggregator's type");
        return emit_pattern(low, ANY_EFFECT, accessors[i].add, slot, value);
    }
    return emit_pattern(low, ANY_EFFECT, "py_aggregate($0, $1)", slot, box(low, value));
}

Expr *aggregator_read(Lowering *low, const Expr *name, Expr *slot)
{
    unsigned types = possible_types(low, name);
    for (size_t i = 0; i < COUNT_OF(accessors); i++)
        if (types == 1U << accessors[i].type->kind)
            return make_pattern(low, accessors[i].type, READS | RAISES, accessors[i].read, slot);
    return make_pattern(low, &type_object, READS | RAISES, "py_aggregated($0)", slot);
}
