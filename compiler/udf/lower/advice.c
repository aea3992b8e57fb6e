#include "compiler/udf/lower/lowering.h"

static bool mentions_messages(const AstNode *node, const AstNode *compute)
{
    Name messages = compute->function.args->first_child->arg.name;
    for (const AstNode *part = node; part; part = ast_next(part, node))
        if (part->kind == AST_NAME && part->name.id == messages)
            return true;
    return false;
}

static bool calls_method(const AstNode *node, const char *names)
{
    return node->kind == AST_CALL && node->call.func->kind == AST_ATTRIBUTE &&
           words_contain(names, node->call.func->attribute.attr);
}

/* Whether nothing but loops over edges stands between the start of Compute and the call. */
static bool is_unconditional(const AstNode *send, const AstNode *compute)
{
    if (send->parent->kind != AST_EXPR || !node_is_within(send, compute))
        return false;
    for (const AstNode *node = send->parent->parent; node != compute; node = node->parent) {
        if (node->kind != AST_FOR || mentions_messages(node->for_loop.iter, compute))
            return false;
        bool is_innermost = node == send->parent->parent;
        if (is_innermost && !calls_method(node->for_loop.iter, "outgoing_edges incoming_edges"))
            return false;
    }
    for (const AstNode *node = compute; node != send; node = ast_next(node, compute))
        if (node->kind == AST_RETURN || node->kind == AST_BREAK || node->kind == AST_CONTINUE)
            return false;
    return true;
}

static void check_halting(const Lowering *low)
{
    const AstNode *compute = low->program->methods[ENTRY_COMPUTE];
    if (!low->calls[API_VOTE]) {
        program_report(low->program, UDF_NEVER_VOTES, compute);
        return;
    }
    VEC_EACH (const AstNode *, send, &low->sends) {
        if (is_unconditional(*send, compute)) {
            program_report(low->program, UDF_ALWAYS_SENDS, *send);
            return;
        }
    }
}

static void check_buffers(const Lowering *low)
{
    const AstNode *use =
        low->calls[API_SET_VALUE] ? low->calls[API_SET_VALUE] : low->calls[API_GET_VALUE];
    if (use && !low->calls[API_INIT_VALUE])
        program_report(low->program, UDF_NO_INIT_VALUE, use);
    const AstNode *inceval = low->program->methods[ENTRY_INCEVAL];
    AST_EACH (statement, inceval->function.body) {
        if (!low->calls[API_REGISTER_BUFFER] && statement->kind != AST_PASS &&
            !(statement->kind == AST_EXPR && statement->wrapper.value->kind == AST_CONSTANT)) {
            program_report(low->program, UDF_NO_SYNC_BUFFER, inceval);
            return;
        }
    }
}

static const char *reason_of(const Slot *slot)
{
    return slot_reason(slot) ? slot_reason(slot) : "its type is declared so";
}

/* Pregel's methods run once for each vertex, so all their variables are hot. */
static void note_objects(const Lowering *low, const Function *function)
{
    VEC_EACH (Var *, item, &function->locals) {
        const Var *var = *item;
        bool is_hot = var->is_hot || low->program->model == MODEL_PREGEL;
        if (!var->site || var->site->kind != AST_NAME || !is_hot ||
            var_type(var)->kind != TYPE_OBJECT)
            continue;
        program_report(low->program, UDF_PYTHON_OBJECT, var->site, var->name,
                       reason_of(&var->slot));
    }
}

static void note_object_channel(const Lowering *low, const Channel *channel, const Storage *storage)
{
    if (channel->site && storage->type->kind == TYPE_OBJECT)
        program_report(low->program, UDF_PYTHON_OBJECT, channel->site, channel->role,
                       reason_of(&channel->slot));
}

void advise(Lowering *low)
{
    check_constants_unchanged(low);
    /* The rest reasons from what the program lacks, which an error may only have hidden. */
    if (low->program->comp->error_count)
        return;
    if (low->program->model == MODEL_PREGEL)
        check_halting(low);
    else
        check_buffers(low);
    VEC_EACH (Function *, function, &low->unit->functions)
        note_objects(low, *function);
    note_object_channel(low, &low->values, &low->unit->value);
    note_object_channel(low, &low->messages, &low->unit->message);
}
