/* Where the reach may stop. A network is *settled* if its layers of the focus are the same whoever
 * builds it. The network around it is then the last to be run: code further out can only read
 * their attributes, and is found by those names. */
#include "compiler/rewrite/resolve/interpreter.h"

/* What reads those attributes may be among the files that were not sent. */
static bool can_settle(const Interpreter *in)
{
    return !in->focus->is_everything && !in->lacks_own_modules;
}

/* A layer that overwrites its input may change what any caller goes on to read. */
bool layer_is_settled(Interpreter *in, const Atom *atom)
{
    if (atom->kind != ATOM_INSTANCE || !class_of(atom)->symbol || in->focus->follows_calls ||
        !can_settle(in))
        return false;
    const Construction *built = atom->construction;
    if (built->arguments.open_external || built->arguments.open_unknown ||
        call_record(in, built->call)->has_open_callee)
        return false;
    VEC_EACH (const Argument, argument, &built->arguments)
        if (!value_constant(argument->value) ||
            (string_equal(argument->name, framework_torch.inplace_param) &&
             value_truth(in, argument->value) != TRUTH_FALSE))
            return false;
    return built->cls->symbol->attributes && !container_traits(atom);
}

/* `F.relu(x)`: no option for a caller to choose, and nothing that overwrites its tensor. */
bool call_is_settled(const Atom *callee, const AstNode *call)
{
    return callee->kind == ATOM_FOREIGN && call->kind == AST_CALL && call->call.args.count == 1 &&
           !call->call.keywords.count && call->call.args.items[0]->kind != AST_STARRED &&
           !str_ends_with(str_from(callee->name), "_");
}

bool class_is_settled(const ClassInfo *cls)
{
    return cls->settling == SETTLING_SETTLED;
}

void class_settle(ClassInfo *cls)
{
    if (cls->settling == SETTLING_UNJUDGED)
        cls->settling = SETTLING_SETTLED;
}

void class_unsettle(Interpreter *in, ClassInfo *cls)
{
    in->has_unsettled |= class_is_settled(cls);
    cls->settling = SETTLING_OPEN;
}
