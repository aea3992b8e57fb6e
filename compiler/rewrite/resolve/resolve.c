#include "compiler/rewrite/resolve/interpreter.h"

static KnownNames known_names(Compilation *comp)
{
    return (KnownNames){
        .init = intern_string(comp, "__init__"),
        .post_init = intern_string(comp, "__post_init__"),
        .init_subclass = intern_string(comp, "__init_subclass__"),
        .lambda = intern_string(comp, "<lambda>"),
        .call = intern_string(comp, "__call__"),
        .getattr = intern_string(comp, "__getattr__"),
        .getitem = intern_string(comp, "__getitem__"),
        .setitem = intern_string(comp, "__setitem__"),
        .iter = intern_string(comp, "__iter__"),
        .len = intern_string(comp, "__len__"),
        .truth = intern_string(comp, "__bool__"),
        .all = intern_string(comp, "__all__"),
        .dunder_class = intern_string(comp, "__class__"),
        .dunder_dict = intern_string(comp, "__dict__"),
        .dunder_name = intern_string(comp, "__name__"),
        .value = intern_string(comp, "value"),
        .name = intern_string(comp, "name"),
        .get = intern_string(comp, "get"),
        .items = intern_string(comp, "items"),
        .values = intern_string(comp, "values"),
    };
}

Resolution *resolve_program(Program *program, Arena *arena, const Focus *focus)
{
    Interpreter *in = ARENA_NEW(arena, Interpreter);
    in->program = program;
    in->focus = focus;
    in->reach = reach_create(program, arena, focus);
    in->comp = program->comp;
    in->arena = arena;
    in->key.arena = arena;
    in->names = known_names(in->comp);
    budget_start(in);
    values_start(in);
    modules_register(in);
    visit_users_of_unseen_code(in);
    roots_run(in);
    result_finish(in);
    in->is_answering = true;
    return &in->result;
}
