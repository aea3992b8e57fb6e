/* The arguments of a call, and how they meet parameters. What `*` or `**` takes from something
 * unknown is an optional argument without a name, which may land on any parameter that is left. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <string.h>

enum {
    FEW_PARAMETERS = 64,
};

bool argument_is_positional(const Argument *argument)
{
    return argument->passing == PASSED_BY_POSITION || argument->passing == PASSED_BY_STAR;
}

static void spread_items(Interpreter *in, const AstNode *slot, Arguments *arguments)
{
    Origin at = origin_of(in, slot);
    ElementVec items = iterate(in, evaluate(in, slot->wrapper.value), at);
    Element all = {.optional = true, .repeated = true};
    in->result.work += items.count;
    if (out_of_work(in) && items.count > FEW_PARAMETERS) {
        all.value = elements_join(in, items);
        items = (ElementVec){&all, 1, 1};
    }
    VEC_EACH (Element, item, &items)
        VEC_PUSH(in->arena, arguments,
                 (Argument){.value = item->value,
                            .passing = PASSED_BY_STAR,
                            .optional = item->optional || item->repeated || item->unordered,
                            .repeated = item->repeated,
                            .unordered = item->unordered,
                            .slot = slot,
                            .written = item->written});
}

static void spread_entries(Interpreter *in, const AstNode *slot, Arguments *arguments)
{
    Value mapping = evaluate(in, slot->keyword.value);
    VALUE_EACH (atom, mapping) {
        Argument argument = {.passing = PASSED_BY_DOUBLE_STAR, .optional = true, .slot = slot};
        const Atom *dict = atom->kind == ATOM_INSTANCE ? atom->object->payload : atom;
        if (!dict || dict->kind != ATOM_DICT) {
            argument.value = part_of_opaque(in, atom);
            if (atom->kind != ATOM_CONSTANT)
                VEC_PUSH(in->arena, arguments, argument);
            continue;
        }
        dict->object->surveyed = in->clock;
        const Table *table = dict->object->table;
        for (size_t i = 0; table && i < table->entries.count; i++) {
            Entry *entry = table->entries.items[i];
            argument.name = entry->key;
            argument.value = cell_read(in, &entry->cell);
            argument.optional = entry->optional || !entry->key || mapping.count > 1;
            argument.written = entry->written;
            spend(in, 1);
            if (argument.value.count)
                VEC_PUSH(in->arena, arguments, argument);
        }
    }
}

void arguments_evaluate(Interpreter *in, const AstNode *call, Arguments *arguments)
{
    AST_EACH (slot, call->call.args) {
        if (slot->kind == AST_STARRED)
            spread_items(in, slot, arguments);
        else
            VEC_PUSH(in->arena, arguments,
                     (Argument){.value = evaluate(in, slot),
                                .slot = slot,
                                .written = origin_of(in, slot)});
    }
    AST_EACH (slot, call->call.keywords) {
        if (!slot->keyword.name)
            spread_entries(in, slot, arguments);
        else
            VEC_PUSH(in->arena, arguments,
                     (Argument){.name = slot->keyword.name,
                                .value = evaluate(in, slot->keyword.value),
                                .passing = PASSED_BY_KEYWORD,
                                .slot = slot,
                                .written = origin_of(in, slot->keyword.value)});
    }
}

const Argument *call_argument(const Call *call, size_t position, const char *keyword)
{
    size_t seen = 0;
    VEC_EACH (Argument, argument, &call->arguments) {
        if (!argument_is_positional(argument)) {
            if (keyword && string_equal(argument->name, keyword))
                return argument;
        } else if (seen++ == position || (argument->repeated && position != SIZE_MAX)) {
            return argument;
        }
    }
    return NULL;
}

Value call_value_at(const Call *call, size_t position)
{
    const Argument *argument = call_argument(call, position, NULL);
    return argument ? argument->value : NO_VALUE;
}

static Element element_of(const Argument *argument)
{
    return (Element){.value = argument->value,
                     .optional = argument->optional,
                     .repeated = argument->repeated,
                     .unordered = argument->unordered,
                     .written = argument->written};
}

ElementVec call_positionals(Interpreter *in, const Call *call)
{
    size_t most = call->arguments.count;
    ElementVec elements = {ARENA_ARRAY(in->arena, Element, most), 0, most};
    VEC_EACH (Argument, argument, &call->arguments)
        if (argument_is_positional(argument))
            elements.items[elements.count++] = element_of(argument);
    return elements;
}

Call call_without_first(const Call *call)
{
    Call rest = *call;
    const Argument *first = rest.arguments.count ? rest.arguments.items : NULL;
    if (first && argument_is_positional(first) && !first->repeated) {
        rest.arguments.items++;
        rest.arguments.capacity = --rest.arguments.count;
    }
    return rest;
}

bool arguments_are_tracked(const Arguments *arguments)
{
    VEC_EACH (Argument, argument, arguments)
        if (value_is_tracked(argument->value))
            return true;
    return false;
}

const Signature *signature_of_symbol(Interpreter *in, const ApiSymbol *symbol)
{
    Signature *signature = map_get_pointer(&in->signatures, symbol);
    if (signature)
        return signature;
    signature = ARENA_NEW(in->arena, Signature);
    signature->items = ARENA_ARRAY(in->arena, Parameter, symbol->params.count);
    for (size_t i = 0; i < symbol->params.count; i++) {
        const ApiParam *param = &symbol->params.items[i];
        signature->items[signature->count++] =
            (Parameter){.name = intern_string(in->comp, param->name), .kind = param->kind};
        signature->positional_count += param->kind <= API_PARAM_ORDINARY;
    }
    map_put_pointer(in->arena, &in->signatures, symbol, signature);
    return signature;
}

Arguments arguments_copy(Interpreter *in, const Arguments *given)
{
    Arguments copy = {.count = given->count, .capacity = given->count};
    if (given->count) {
        copy.items = ARENA_ARRAY(in->arena, Argument, given->count);
        memcpy(copy.items, given->items, given->count * sizeof(Argument));
    }
    return copy;
}

void arguments_name_in_place(Arguments *arguments, const Signature *signature, size_t skipped)
{
    size_t position = skipped;
    VEC_EACH (Argument, argument, arguments) {
        if (!argument_is_positional(argument))
            continue;
        if (argument->optional)
            position = SIZE_MAX;
        if (position < signature->positional_count)
            argument->name = signature->items[position++].name;
    }
}

Arguments arguments_name(Interpreter *in, const Arguments *given, const Signature *signature,
                         size_t skipped)
{
    Arguments named = arguments_copy(in, given);
    arguments_name_in_place(&named, signature, skipped);
    return named;
}

static bool is_overridden(const Arguments *arguments, size_t index)
{
    const Argument *argument = &arguments->items[index];
    for (size_t i = index + 1; argument->partial && argument->name && i < arguments->count; i++)
        if (arguments->items[i].name == argument->name && !arguments->items[i].optional)
            return true;
    return false;
}

static bool is_guess(const Argument *argument)
{
    if (argument->name || !argument->optional)
        return false;
    VALUE_EACH (atom, argument->value)
        if (!atom_is_opaque(atom))
            return false;
    return true;
}

Arguments arguments_settle(Arguments named)
{
    size_t kept = 0;
    for (size_t i = 0; i < named.count; i++) {
        const Argument *argument = &named.items[i];
        if (!argument->name && (argument->optional || argument->passing == PASSED_BY_DOUBLE_STAR)) {
            bool is_external =
                argument->value.count == 1 && argument->value.items[0]->kind == ATOM_EXTERNAL;
            named.open_external |= is_external;
            named.open_unknown |=
                !is_external && (is_guess(argument) || !argument_is_positional(argument));
        }
        if (!is_guess(argument) && !is_overridden(&named, i))
            named.items[kept++] = *argument;
    }
    named.count = kept;
    return named;
}

bool arguments_suffice(const Signature *signature, bool has_receiver, const Arguments *given)
{
    size_t positional = has_receiver;
    VEC_EACH (Argument, argument, given) {
        if (!argument->name && argument->optional && argument_is_positional(argument))
            return true;
        positional += argument_is_positional(argument);
    }
    for (size_t i = positional; i < signature->positional_count && i < FEW_PARAMETERS; i++) {
        bool is_passed = signature->items[i].fallback;
        VEC_EACH (Argument, argument, given)
            is_passed |= !argument_is_positional(argument) &&
                         (!argument->name || argument->name == signature->items[i].name);
        if (!is_passed)
            return false;
    }
    return true;
}

typedef struct {
    const Signature *signature;
    Cell *cells;
    bool *given; /* by parameter: certainly passed */
    Object *extra_items;
    Object *extra_entries;
    size_t position;
    bool is_loose;     /* positions are no longer known */
    Value loose_items; /* that may land on any positional parameter from `position` on */
    Value loose_entries;
} Binder;

static Value *value_of_parameter(const Binder *binder, size_t index)
{
    return &binder->cells[binder->signature->items[index].variable].value;
}

static void bind_positional(Interpreter *in, Binder *binder, const Argument *argument)
{
    bool has_room = binder->position < binder->signature->positional_count;
    binder->is_loose |= argument->optional;
    if (has_room && !binder->is_loose) {
        binder->given[binder->position] = true;
        *value_of_parameter(binder, binder->position++) = argument->value;
        return;
    }
    if (has_room)
        binder->loose_items = value_join(in, binder->loose_items, argument->value);
    if (binder->extra_items) {
        Element element = element_of(argument);
        element.optional |= has_room;
        VEC_PUSH(in->arena, &binder->extra_items->elements, element);
    }
}

static void bind_keyword(Interpreter *in, Binder *binder, const Argument *argument)
{
    in->result.work += binder->signature->count / FEW_PARAMETERS;
    for (size_t i = 0; argument->name && i < binder->signature->count; i++) {
        const Parameter *parameter = &binder->signature->items[i];
        if (parameter->name != argument->name ||
            (parameter->kind != API_PARAM_ORDINARY && parameter->kind != API_PARAM_KEYWORD_ONLY))
            continue;
        Value *value = value_of_parameter(binder, i);
        *value = argument->optional ? value_join(in, *value, argument->value) : argument->value;
        binder->given[i] |= !argument->optional;
        return;
    }
    if (!argument->name)
        binder->loose_entries = value_join(in, binder->loose_entries, argument->value);
    if (binder->extra_entries) {
        Entry entry = {
            .key = argument->name, .cell.value = argument->value, .written = argument->written};
        entry_store(in, binder->extra_entries, entry, !argument->optional);
    }
}

static void open_collectors(Interpreter *in, Binder *binder)
{
    for (size_t i = binder->signature->positional_count; i < binder->signature->count; i++) {
        ApiParamKind kind = binder->signature->items[i].kind;
        if (kind == API_PARAM_KEYWORD_ONLY)
            continue;
        const Atom *collector =
            kind == API_PARAM_VAR_KEYWORD ? dict_new(in) : sequence_new(in, FORM_TUPLE, 0);
        *(kind == API_PARAM_VAR_KEYWORD ? &binder->extra_entries : &binder->extra_items) =
            collector->object;
        *value_of_parameter(binder, i) = value_of(collector);
        binder->given[i] = true;
    }
}

void arguments_bind(Interpreter *in, const Signature *signature, const Value *defaults,
                    Value receiver, const Arguments *given, Cell *cells)
{
    bool few[FEW_PARAMETERS] = {0};
    Binder binder = {.signature = signature, .cells = cells, .given = few};
    if (signature->count > FEW_PARAMETERS)
        binder.given = ARENA_ARRAY(in->arena, bool, signature->count);
    open_collectors(in, &binder);
    if (receiver.count)
        bind_positional(in, &binder, &(Argument){.value = receiver});
    VEC_EACH (Argument, argument, given) {
        if (argument_is_positional(argument))
            bind_positional(in, &binder, argument);
        else
            bind_keyword(in, &binder, argument);
    }
    for (size_t i = 0; i < signature->count; i++) {
        Value *value = value_of_parameter(&binder, i);

        if (binder.given[i])
            continue;
        *value = value_join(in, *value, defaults[i]);
        if (i < signature->positional_count)
            *value = value_join(in, *value, binder.loose_items);
        *value = value_join(in, *value, binder.loose_entries);
    }
}
