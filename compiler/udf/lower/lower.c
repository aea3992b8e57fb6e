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
    Expr *vertex = NULL;
    if (program->model == MODEL_PREGEL) {
        vertex = make_read(low, temporary(low, "v", &type_vertex));
        vertex->var->is_parameter = true;
        VEC_PUSH(low->arena, &function->parameters, vertex->var);
    }
    Expr *values[COUNT_OF(entry->parameters)];
    for (size_t i = 0; i < entry->count; i++)
        values[i] = entry_argument(low, entry->parameters[i], vertex);
    Arguments args = plain_arguments(low, values, entry->count);
    Expr *result = call_helper(low, method, &args);
    if (vertex && index == ENTRY_COMBINE)
        emit_pattern(low, ANY_EFFECT, "mailbox.set_combined($0, $1)", vertex,
                     to_engine_value(low, result, program->md_type, "md_type"));
    else
        discard(low, result);
    emit(low, STMT_RETURN, NULL, make_int(low, 0));
    VEC_PUSH(low->arena, &low->unit->functions, function);
    return function;
}

static void run_pass(Lowering *low)
{
    low->pass++;
    low->unit = ARENA_NEW(low->arena, Unit);
    low->inference = (Inference){.arena = low->arena, .gives_up = low->pass > PATIENT_PASSES};
    low->module.function = (Function){.name = "load_constants"};
    low->folds = 0;
    low->sends.count = 0;
    for (size_t i = 0; i < API_ROLE_COUNT; i++)
        low->calls[i] = NULL;
    for (size_t i = 0; i < ENTRY_COUNT; i++)
        if (low->program->methods[i])
            low->unit->entries[i] = lower_entry(low, i);
    if (!low->inference.changed)
        inference_force(&low->inference);
}

Unit *lower_program(const Program *program)
{
    Compilation *comp = program->comp;
    Lowering *low = ARENA_NEW(comp->arena, Lowering);
    low->arena = comp->arena;
    low->program = program;
    low->flow = ARENA_ARRAY(comp->arena, uint8_t, program->tree->node_count);
    low->versions = ARENA_ARRAY(comp->arena, const AstNode *, program->tree->node_count);
    size_t diagnostics = comp->diagnostics.count;
    size_t errors = comp->error_count;
    do {
        /* Only the last pass knows the types that it complains of. */
        comp->diagnostics.count = diagnostics;
        comp->error_count = errors;
        run_pass(low);
    } while (low->inference.changed);
    advise(low);
    low->unit->constants = low->module.function.body.count ? &low->module.function : NULL;
    low->unit->fold = chosen_fold(low);
    return low->unit;
}
