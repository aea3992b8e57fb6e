#include "compiler/rewrite/resolve/interpreter.h"

/* The budget grows with the source, so that time and memory are linear in it whatever it does. Real
 * zoos take a few steps for each node. */
enum {
    BASE_WORK = 3000000,
    WORK_PER_NODE = 16,
};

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

Resolution *resolve_program(Compilation *comp, const ResolveSource *sources, size_t count)
{
    Interpreter *in = ARENA_NEW(comp->arena, Interpreter);
    in->comp = comp;
    in->arena = comp->arena;
    in->key.arena = comp->arena;
    in->names = known_names(comp);
    in->total_limit = BASE_WORK;
    for (size_t i = 0; i < count; i++)
        in->total_limit += (size_t)WORK_PER_NODE * sources[i].tree->node_count;
    in->work_limit = in->hard_limit = SIZE_MAX; /* outside run_guarded */
    values_start(in);
    modules_register(in, sources, count);
    modules_run(in);
    roots_run(in);
    summarise(in);
    in->is_answering = true;
    return &in->result;
}
