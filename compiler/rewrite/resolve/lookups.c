/* Classes that code finds by text, with no expression that names them:
 *
 *     pydoc.locate("torch.nn.ReLU")               the class itself
 *     eval("nn.ReLU")                             the same; any other text is a gap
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

static Str first_part(const char *dotted)
{
    return (Str){dotted, strcspn(dotted, ".")};
}

/* `start` is what the first part of `dotted` means. */
static Value follow_path(Interpreter *in, Value start, const char *dotted, Origin at)
{
    for (const char *dot = strchr(dotted, '.'); dot; dot = strchr(dot + 1, '.'))
        start = attribute_load(in, start, intern(in->comp, first_part(dot + 1)), at);
    return start;
}

static Value member_at_path(Interpreter *in, const char *dotted, Origin at)
{
    return follow_path(in, import_by_name(in, value_from_text(in, first_part(dotted))), dotted, at);
}

static Value variable_named(Interpreter *in, Name name)
{
    const Variable *variable = scope_lookup(in->at.frame->scope, name);
    Frame *holder = NULL;
    Cell *cell = variable && variable->scope->kind != SCOPE_MODULE
                     ? variable_cell(in, variable, &holder)
                     : module_cell(in, in->at.module, name);
    return cell && cell->value.count ? cell_read(in, cell)
                                     : module_fallback(in, in->at.module, name);
}

static bool is_dotted_name(const Atom *text)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
    return atom_is_constant(text, CONSTANT_STR) && text->constant->text.length &&
           strspn(text->constant->text.data, letters) == text->constant->text.length;
}

static Value evaluate_text(Interpreter *in, const Atom *text, const Call *call)
{
    if (is_dotted_name(text) && call->arguments.count == 1) {
        const char *dotted = text->constant->text.data;
        Value start = variable_named(in, intern(in->comp, first_part(dotted)));
        return follow_path(in, start, dotted, call->at);
    }
    bool is_external = text->kind == ATOM_EXTERNAL;
    note_gap(in, (Gap){.kind = GAP_COMPUTED_NAME, .external = is_external, .at = call->at});
    if (is_external && call->at.node) /* the callers say what it is */
        reach_concern(in->reach, call->at.module->index, call->at.node);
    return in->unknown;
}

Value builtin_eval(Interpreter *in, const Call *call)
{
    Value texts = call_value_at(call, 0);
    size_t start = gather_begin(in);
    VALUE_EACH (text, texts)
        gather(in, evaluate_text(in, text, call));
    return name_at(in, gather_end(in, start), call->at, true);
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
