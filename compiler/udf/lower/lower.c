/* Lowers the whole program, again and again, until its types have settled. */
#include "compiler/udf/lower/lower.h"
#include "compiler/udf/lower/lowering.h"

enum {
    /* Each pass settles a further link of any chain of dependencies. After these, everything
     * becomes an object, so that the time stays linear. */
    PATIENT_PASSES = 40,
};

static Expr *entry_argument(Lowering *low, const Type *type, Expr *vertex)
{
    if (type->kind == TYPE_MESSAGES)
        return make_pattern(low, type, PURE, "mailbox.inbox($0)", vertex);
    return type->kind == TYPE_VERTEX ? vertex : make_pattern(low, type, PURE, "0");
}

/* The function that the runtime calls, which calls the user's method. */
static Function *lower_entry(Lowering *low, size_t index)
{
    const Program *program = low->program;
    const EntryMethod *entry = &api_entry_methods(program->model)[index];
    const AstNode *method = program->methods[index];
    Function *function = ARENA_NEW(low->arena, Function);
    function->name = string_format(low->arena, "call_%s", entry->name);
    low->frame = (Frame){&low->module, function, method, method, &function->body, method->line};
    low->inference.blocked = false;
    low->inference.line = method->line;
    Expr *vertex = NULL;
    if (program->model == MODEL_PREGEL) {
        vertex = make_read(low, temporary(low, "v", &type_vertex));
        vertex->var->is_parameter = true;
        VEC_PUSH(low->arena, &function->parameters, vertex->var);
    }
    if (low->draws && vertex)
        emit_pattern(low, WRITES, "graft.draw_for_vertex($0, $1)", vertex,
                     make_int(low, (WideInt)index));
    else if (low->draws)
        emit_pattern(low, WRITES, "graft.draw_for_fragment()");
    if (vertex && index == ENTRY_INIT)
        start_object_value(low, vertex);
    Expr *values[COUNT_OF(entry->parameters)];
    for (size_t i = 0; i < entry->count; i++)
        values[i] = entry_argument(low, entry->parameters[i], vertex);
    Arguments args = plain_arguments(low, values, entry->count);
    Expr *result = call_helper(low, method, &args);
    if (vertex && index == ENTRY_COMBINE)
        emit_pattern(low, ANY_EFFECT, "mailbox.set_combined($0, $1)", vertex,
                     channel_write(low, &low->messages, result));
    else
        discard(low, result);
    emit(low, STMT_RETURN, NULL, make_int(low, 0));
    VEC_PUSH(low->arena, &low->unit->functions, function);
    return function;
}

/* Takes the least step that may let waiting statements go on. */
static void get_unstuck(Lowering *low)
{
    Inference *inference = &low->inference;
    if (guess_messages(low))
        inference->changed = true;
    else if (inference->waits_for_none)
        inference->changed = inference->none_is_final = true;
    else
        inference_force(inference);
}

static void run_pass(Lowering *low)
{
    low->pass++;
    low->unit = ARENA_NEW(low->arena, Unit);
    low->inference = (Inference){.arena = low->arena,
                                 .gives_up = low->pass > PATIENT_PASSES,
                                 .none_is_final = low->inference.none_is_final};
    low->shared_variable = NULL;
    low->module.function = (Function){.name = "load_constants"};
    low->folds = 0;
    low->sends.count = 0;
    for (size_t i = 0; i < API_ROLE_COUNT; i++)
        low->calls[i] = NULL;
    for (size_t i = 0; i < ENTRY_COUNT; i++)
        if (low->program->methods[i])
            low->unit->entries[i] = lower_entry(low, i);
    Channel *channels[] = {&low->values, &low->messages};
    for (size_t i = 0; i < COUNT_OF(channels); i++)
        if (channels[i]->slot.type)
            type_await(&low->inference, channels[i]->slot.type);
    if (!low->inference.changed)
        get_unstuck(low);
}

static bool is_vertex(const Type *type)
{
    return type->kind == TYPE_VERTEX;
}

static void settle_storage(Lowering *low)
{
    Unit *unit = low->unit;
    unit->value = channel_storage(low, &low->values);
    unit->message = channel_storage(low, &low->messages);
    const Type *sent = (low->program->model == MODEL_PREGEL ? unit->message : unit->value).type;
    unit->needs_all_vertices = unit->needs_all_vertices || type_holds(sent, is_vertex) ||
                               (sent->kind == TYPE_OBJECT && low->boxed & 1U << TYPE_VERTEX);
    if (unit->value.type->kind == TYPE_OBJECT || sent->kind == TYPE_OBJECT)
        block_append(low->arena, &low->module.function.body, STMT_SIMPLE, NULL,
                     make_pattern(low, &type_none, ANY_EFFECT, "py_use_objects()"));
}

Unit *lower_program(const Program *program)
{
    Compilation *comp = program->comp;
    Lowering *low = ARENA_NEW(comp->arena, Lowering);
    low->arena = comp->arena;
    low->program = program;
    low->flow = ARENA_ARRAY(comp->arena, uint8_t, program->tree->node_count);
    low->versions = ARENA_ARRAY(comp->arena, const AstNode *, program->tree->node_count);
    low->inference.arena = low->arena;
    channel_open(low, &low->values, "vd_type", program->vd_type);
    channel_open(low, &low->messages, "md_type",
                 program->model == MODEL_PREGEL ? program->md_type : NULL);
    size_t diagnostics = comp->diagnostics.count;
    size_t errors = comp->error_count;
    do {
        /* Only the last pass knows the types that it complains of. */
        comp->diagnostics.count = diagnostics;
        comp->error_count = errors;
        run_pass(low);
    } while (low->inference.changed);
    settle_storage(low);
    advise(low);
    guard_shared_state(low);
    low->unit->draws = low->draws;
    low->unit->constants = low->module.function.body.count ? &low->module.function : NULL;
    low->unit->fold = chosen_fold(low);
    return low->unit;
}
