/* Classes that code finds by text, with no expression that names them:
 *
 *     pydoc.locate("torch.nn.ReLU")               the class itself
 *     instantiate({"type": "torch.nn.ReLU"})      a gap, if a library gets the string
 *     getattr(import_module(module), name)        a gap, if what it gives is used as a layer
 *
 * Most lookups of the last kind load an optimiser, a tokenizer or a whole model. So such a string
 * and such a result are *hints*: they are followed as the focus is, to where they are used. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <string.h>

/* `package.module:name` is another way to write it. */
static const char *dotted_text(Interpreter *in, Str text)
{
    char *dotted = str_copy(in->arena, text);
    char *colon = strchr(dotted, ':');
    if (colon)
        *colon = '.';
    return dotted;
}

bool text_spells_focus(Interpreter *in, Str text)
{
    Str last = dotted_path_end(text);
    if (!last.length)
        return false;
    if (!framework_owning(text))
        return in->focus->names.count && focus_has_name(in->focus, intern(in->comp, last));
    const ApiSymbol *symbol = api_lookup(str_from(dotted_text(in, text)));
    return symbol && focus_has_symbol(in->focus, symbol);
}

Value unknown_member(Interpreter *in, Origin at)
{
    if (in->focus->names.count || in->focus->is_everything) {
        note_gap(in, (Gap){.kind = GAP_COMPUTED_NAME, .at = at});
        return in->unknown;
    }
    Atom *member = at.node ? map_get_pointer(&in->unknown_members, at.node) : NULL;
    if (!member && at.node) {
        member = atom_new(in, ATOM_UNKNOWN);
        member->is_hint = true;
        member->definition = at;
        map_put_pointer(in->arena, &in->unknown_members, at.node, member);
    }
    return member ? value_of(member) : in->unknown;
}

void note_hint_used(Interpreter *in, const Atom *hint, Origin at)
{
    bool is_found_here = hint->kind == ATOM_UNKNOWN && !hint->definition.module->is_context;
    note_gap(in, (Gap){.kind = GAP_COMPUTED_NAME, .at = is_found_here ? hint->definition : at});
}

static Value member_at_path(Interpreter *in, const char *dotted, Origin at)
{
    Value value = NO_VALUE;
    for (bool is_first = true; *dotted; is_first = false) {
        Str part = {dotted, strcspn(dotted, ".")};
        value = is_first ? import_by_name(in, value_from_text(in, part))
                         : attribute_load(in, value, intern(in->comp, part), at);
        dotted += part.length + (dotted[part.length] == '.');
    }
    return value;
}

Value builtin_locate(Interpreter *in, const Call *call)
{
    Value paths = call->arguments.count ? call->arguments.items[0].value : NO_VALUE;
    size_t start = gather_begin(in);
    VALUE_EACH (path, paths) {
        if (atom_is_constant(path, CONSTANT_STR))
            gather(in, member_at_path(in, dotted_text(in, path->constant->text), call->at));
        else
            gather(in, unknown_member(in, call->at));
    }
    return name_at(in, gather_end(in, start), call->at, true);
}

/* `__import__("a.b")` gives `a`, and with a list of names, `a.b`. */
Value builtin_import(Interpreter *in, const Call *call)
{
    enum {
        FROMLIST = 3
    };
    Value names = call_value_at(call, 0);
    const AstConstant *name = value_constant(names);
    if (name && name->kind == CONSTANT_STR && !call_argument(call, FROMLIST, "fromlist"))
        names = value_from_text(in, str_slice(name->text, 0, strcspn(name->text.data, ".")));
    return import_by_name(in, names);
}
