/* Things from libraries: the frameworks' by their tables, any other's by its name alone. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <string.h>

enum {
    MAX_NAME_LENGTH = 256, /* `x = x.next` in a loop must not grow a name forever */
};

static const Atom *foreign_new(Interpreter *in, Name name, const ApiSymbol *symbol)
{
    Atom *atom = atom_new(in, ATOM_FOREIGN);
    atom->name = name;
    atom->symbol = symbol;
    atom->library = ARENA_NEW(in->arena, Library);
    atom->library->model = symbol ? NULL : library_model(name);
    note_library_focus(in, atom);
    return atom;
}

const Atom *foreign_symbol(Interpreter *in, const ApiSymbol *symbol)
{
    const Atom *atom = map_get_pointer(&in->symbols, symbol);
    if (atom)
        return atom;
    Name name = intern_string(in->comp, symbol->name);
    if (symbol->kind == API_LAYER || symbol->kind == API_PRIMITIVE || symbol->kind == API_CLASS) {
        ClassInfo *cls = class_new(in, name);
        map_put_pointer(in->arena, &in->symbols, symbol, (void *)cls->atom);
        class_describe_symbol(in, cls, symbol);
        return cls->atom;
    }
    atom = foreign_new(in, name, symbol);
    map_put_pointer(in->arena, &in->symbols, symbol, (void *)atom);
    return atom;
}

/* `DropPath` and `MLP` are taken for classes, `DEFAULT_MEAN` is not. */
static bool looks_like_class(Name qualified)
{
    const char *dot = strrchr(qualified, '.');
    const char *last = dot ? dot + 1 : qualified;
    return last[0] >= 'A' && last[0] <= 'Z' &&
           (!strchr(last, '_') || strpbrk(last, "abcdefghijklmnopqrstuvwxyz"));
}

const Atom *foreign_named(Interpreter *in, Name qualified)
{
    const Atom *atom = map_get_pointer(&in->foreign, qualified);
    if (atom)
        return atom;
    const ApiSymbol *symbol = api_lookup(str_from(qualified));
    if (symbol) {
        atom = foreign_symbol(in, symbol);
    } else if (looks_like_class(qualified) && !library_model(qualified)) {
        ClassInfo *cls = class_new(in, qualified);
        cls->view.has_unknown_base = true;
        VEC_PUSH(in->arena, &cls->view.mro, &cls->view);
        note_class_focus(in, cls);
        atom = cls->atom;
    } else {
        atom = foreign_new(in, qualified, NULL);
    }
    map_put_pointer(in->arena, &in->foreign, qualified, (void *)atom);
    return atom;
}

const Atom *foreign_member(Interpreter *in, const Atom *parent, Name name)
{
    if (parent->kind != ATOM_FOREIGN && parent->kind != ATOM_CLASS)
        return in->unknown.items[0];
    Map *members = parent->kind == ATOM_CLASS ? &class_info(parent->cls)->library_members
                                              : &parent->library->members;
    const Atom *member = map_get_pointer(members, name);
    if (member)
        return member;
    Name outer = parent->kind == ATOM_CLASS ? parent->cls->name : parent->name;
    const ApiSymbol *symbol = parent->symbol ? api_member(parent->symbol, str_from(name)) : NULL;
    if (symbol) {
        member = foreign_symbol(in, symbol);
    } else if (strlen(outer) > MAX_NAME_LENGTH) {
        member = in->unknown.items[0];
    } else {
        const char *dot = str_ends_with(str_from(outer), ".") ? "" : ".";
        member = foreign_named(
            in, intern_string(in->comp, string_format(in->arena, "%s%s%s", outer, dot, name)));
    }
    map_put_pointer(in->arena, members, name, (void *)member);
    return member;
}

static bool repeats_last_invocation(const CallSite *site, const ApiSymbol *symbol, const Call *call,
                                    const Run *run)
{
    if (!site->invocations.count)
        return false;
    const Invocation *last = &site->invocations.items[site->invocations.count - 1];
    if (last->symbol != symbol || last->arguments.count != call->arguments.count ||
        ((const Run *)last->activation)->context != run->context)
        return false;
    for (size_t i = 0; i < last->arguments.count; i++)
        if (!value_is_same(last->arguments.items[i].value, call->arguments.items[i].value))
            return false;
    return true;
}

static void note_invocation(Interpreter *in, const ApiSymbol *symbol, const Call *call)
{
    if (!call->record || repeats_last_invocation(&call->record->view, symbol, call, in->at.run))
        return;
    Arguments named = arguments_name(in, &call->arguments, signature_of_symbol(in, symbol), 0);
    CallSite *site = &call->record->view;
    if (!site->invocations.capacity) { /* most calls have one */
        site->invocations.items = ARENA_NEW(in->arena, Invocation);
        site->invocations.capacity = 1;
    }
    VEC_PUSH(in->arena, &site->invocations,
             (Invocation){symbol, arguments_settle(named), &in->at.run->view});
}

Value call_foreign(Interpreter *in, const Atom *callee, const Call *call)
{
    if (callee->kind == ATOM_FOREIGN && callee->library->model)
        return callee->library->model(in, call);
    note_use(in, callee, (Use){.kind = call->record ? USE_CALL : USE_ESCAPE, .at = call->at});
    const ApiSymbol *symbol = callee->symbol;
    if (!symbol && callee->name &&
        reach_has_name(in->reach, intern_string(in->comp, dotted_last(callee->name))))
        need_source_of(in, callee); /* it may be the focus, exported again */
    if (symbol)
        note_invocation(in, symbol, call);
    Value result = call_unfollowed(in, value_of(callee), call);
    if (symbol && api_returns_layer(symbol) && call_value_at(call, 0).count)
        return call_value_at(call, 0);
    bool gives_data =
        symbol && !symbol->inner_layer_count && !arguments_are_tracked(&call->arguments);
    return gives_data ? in->data : result;
}
