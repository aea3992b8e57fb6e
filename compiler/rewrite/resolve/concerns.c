/* Which of the statements that run pass the focus on, so that their users have to run too. They are
 * those that handle it themselves, the networks around those, and the functions and tables that
 * give any of these. A trainer that merely builds such a network is run, and ends the chain.
 * So does the network around a settled one: see settling.c. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <string.h>

enum {
    MAX_SEARCH_DEPTH = 32,
};

void note_class_focus(Interpreter *in, ClassInfo *cls)
{
    VEC_EACH (const Class *, ancestor, &cls->view.mro) {
        const ApiSymbol *symbol = (*ancestor)->symbol;
        cls->is_in_focus |= symbol ? focus_has_symbol(in->focus, symbol)
                                   : focus_has_name(in->focus, (*ancestor)->short_name);
    }
}

void note_library_focus(Interpreter *in, const Atom *foreign)
{
    foreign->library->is_in_focus =
        foreign->symbol
            ? focus_has_symbol(in->focus, foreign->symbol)
            : focus_has_name(in->focus, intern_string(in->comp, dotted_last(foreign->name)));
}

bool atom_is_in_focus(const Atom *atom)
{
    atom = atom_unwrapped(atom);
    switch (atom->kind) {
    case ATOM_CLASS:
        return class_info(atom->cls)->is_in_focus;
    case ATOM_INSTANCE:
        return class_info(class_of(atom))->is_in_focus;
    case ATOM_FOREIGN:
        return atom->library->is_in_focus;
    case ATOM_FUNCTION:
        return atom->function->definition->is_in_focus;
    default:
        return false;
    }
}

static bool is_concerned_class(const Interpreter *in, const Class *cls)
{
    const ClassInfo *info = class_info(cls);
    return info->is_root && !class_is_settled(info) &&
           reach_concerns(in->reach, cls->definition.node);
}

/* `net.block.body[1].p` can stand anywhere, so the reach starts again from each such read. */
static void reach_readers(Interpreter *in, ClassInfo *cls)
{
    const ApiSymbol *symbol = cls->view.symbol;
    if (cls->has_readers_reached || !symbol || !symbol->attributes)
        return;
    cls->has_readers_reached = true;
    for (const char *rest = symbol->attributes; *rest;) {
        Str name = {rest, strcspn(rest, " ")};
        if (name.length)
            reach_outside_reads(in->reach, intern(in->comp, name));
        rest += name.length + (rest[name.length] == ' ');
    }
}

typedef struct {
    Interpreter *in;
    bool counts_networks; /* an instance of a concerned class counts, as the focus does */
    bool skips_settled;
    bool skips_classes; /* that are concerned but not the focus */
} Search;

static bool holds_focus(const Search *search, Value value, unsigned depth);

static bool object_holds_focus(const Search *search, Object *object, unsigned depth)
{
    if (object->mark == search->in->mark)
        return false;
    object->mark = search->in->mark;
    VEC_EACH (Element, element, &object->elements)
        if (holds_focus(search, element->value, depth))
            return true;
    for (size_t i = 0; object->table && i < object->table->entries.count; i++)
        if (holds_focus(search, object->table->entries.items[i]->cell.value, depth))
            return true;
    return object->payload && holds_focus(search, value_of(object->payload), depth);
}

static bool partial_holds_focus(const Search *search, const Partial *partial, unsigned depth)
{
    VEC_EACH (Argument, argument, &partial->arguments)
        if (holds_focus(search, argument->value, depth))
            return true;
    return holds_focus(search, value_of(partial->callee), depth);
}

/* `lambda: cls`, made where `cls` is the focus. */
bool closes_over_focus(const Function *function)
{
    const Frame *frame = function->closure;
    for (; frame && frame->scope->kind != SCOPE_MODULE; frame = frame->parent)
        for (size_t i = 0; frame->scope->kind != SCOPE_CLASS && i < frame->scope->variables.count;
             i++)
            VALUE_EACH (atom, frame->cells[i].value)
                if (atom_is_in_focus(atom))
                    return true;
    return false;
}

/* A function that the reach has found counts until its own run shows otherwise. */
static bool may_give_focus(const Interpreter *in, const Atom *function)
{
    const Definition *definition = function->function->definition;
    return definition->is_root && !function->cls &&
           (!definition->root_results.count || reach_concerns(in->reach, definition->at.node));
}

static bool atom_holds_focus(const Search *search, const Atom *atom, unsigned depth)
{
    if (atom_is_in_focus(atom))
        return !search->skips_settled || !layer_is_settled(search->in, atom);
    if (!depth)
        return true;
    switch (atom->kind) {
    case ATOM_CLASS:
        return !search->skips_classes && is_concerned_class(search->in, atom->cls);
    case ATOM_FUNCTION:
        return closes_over_focus(atom->function) || may_give_focus(search->in, atom);
    case ATOM_PARTIAL:
        return partial_holds_focus(search, atom->partial, depth - 1);
    case ATOM_INSTANCE:
        if (atom_is_submitted_network(atom))
            return search->counts_networks && is_concerned_class(search->in, class_of(atom));
        return object_holds_focus(search, atom->object, depth - 1);
    case ATOM_SEQUENCE:
    case ATOM_DICT:
        return object_holds_focus(search, atom->object, depth - 1);
    default:
        return false;
    }
}

static bool holds_focus(const Search *search, Value value, unsigned depth)
{
    VALUE_EACH (atom, value)
        if (atom->is_hint || (atom->kind >= ATOM_FOREIGN && atom_holds_focus(search, atom, depth)))
            return true;
    return false;
}

static Search search_begin(Interpreter *in, bool counts_networks)
{
    in->mark++;
    return (Search){in, counts_networks};
}

bool value_holds_focus(Interpreter *in, Value value)
{
    Search search = search_begin(in, false);
    return holds_focus(&search, value, MAX_SEARCH_DEPTH);
}

bool value_leads_to_focus(Interpreter *in, Value value)
{
    Search search = search_begin(in, true);
    return holds_focus(&search, value, MAX_SEARCH_DEPTH);
}

static void concern(Interpreter *in, Origin at)
{
    if (at.node)
        reach_concern(in->reach, at.module->index, at.node);
}

/* An edit there holds for all its callers, so they have to be seen. */
void concern_user(Interpreter *in, const Atom *atom, Origin at)
{
    if (!atom_is_in_focus(atom))
        return;
    if (atom->kind == ATOM_INSTANCE)
        reach_readers(in, class_info(class_of(atom)));
    if (at.node && in->root.cls && focus_has_only_functions(in->focus) &&
        !call_is_settled(atom, at.node))
        class_unsettle(in, class_info(&in->root.cls->view));
    concern(in, at);
}

static bool is_concerned_callee(const Interpreter *in, Origin callee)
{
    const AstNode *statement = outer_statement(callee.node);
    const ClassInfo *cls = statement->kind == AST_CLASS_DEF
                               ? module_info(callee.module)->notes[statement->index]
                               : NULL;
    return reach_concerns(in->reach, statement) && !(cls && class_is_settled(cls));
}

/* A function that is put in as the `__init__` of many classes speaks only for the one being run. */
static Origin place_of_root(const Interpreter *in, const Definition *root)
{
    bool is_borrowed = root == in->root.definition && in->root.cls && !root->cls;
    return is_borrowed ? in->root.cls->view.definition : root->at;
}

void concern_giver(Interpreter *in, const Definition *root)
{
    Search search = search_begin(in, !root->cls);
    /* What a network's constructor makes of its methods' results, its own run shows. */
    search.skips_settled = search.skips_classes = root->cls && root->cls->view.is_network;
    bool passes_on = false;
    VEC_EACH (const Value, result, &root->root_results) {
        passes_on = passes_on || holds_focus(&search, *result, MAX_SEARCH_DEPTH);
        VALUE_EACH (atom, *result)
            passes_on |= atom->kind == ATOM_FOREIGN && atom_is_namespace(atom);
    }
    VEC_EACH (const Origin, callee, &root->forwards_to)
        passes_on = passes_on || is_concerned_callee(in, *callee);
    if (passes_on)
        concern(in, place_of_root(in, root));
}

static bool class_holds_focus(Interpreter *in, const ClassInfo *cls, bool skips_settled)
{
    const Atom *instance = cls->root_instance;
    Search search = search_begin(in, instance && atom_is_layer(instance));
    search.skips_settled = skips_settled;
    VEC_EACH (const Class *const, base, &cls->view.bases)
        if (is_concerned_class(in, *base))
            return true;
    return cls->is_in_focus || object_holds_focus(&search, cls->members, MAX_SEARCH_DEPTH) ||
           (instance && object_holds_focus(&search, instance->object, MAX_SEARCH_DEPTH));
}

void concern_class(Interpreter *in, ClassInfo *cls)
{
    if (!class_holds_focus(in, cls, false)) {
        if (cls->view.is_network && focus_has_only_functions(in->focus))
            class_settle(cls);
        return;
    }
    if (cls->view.is_network && !class_holds_focus(in, cls, true))
        class_settle(cls);
    else
        class_unsettle(in, cls);
    concern(in, cls->view.definition);
}

void concern_again(Interpreter *in, const ModuleInfo *module, const AstNode *statement)
{
    void *note = is_def_or_class(statement) ? module->notes[statement->index] : NULL;
    if (!note || reach_concerns(in->reach, statement))
        return;
    if (statement->kind != AST_CLASS_DEF) {
        concern_giver(in, note);
        return;
    }
    concern_class(in, note);
    AST_EACH (member, statement->class_def.body)
        if (ast_is_function(member) && module->notes[member->index])
            concern_giver(in, module->notes[member->index]);
}

bool concern_after_unsettling(Interpreter *in)
{
    if (!in->has_unsettled)
        return false;
    in->has_unsettled = false;
    VEC_EACH (ClassInfo *const, cls, &in->root_classes)
        concern_class(in, *cls);
    VEC_EACH (Definition *const, definition, &in->root_definitions)
        concern_giver(in, *definition);
    return true;
}

/* A method that finds the focus inside some other network, as a walk over attributes does, is no
 * reason to run every subclass of its own class. The use is reported all the same. */
static bool merely_finds(const Interpreter *in, const Atom *focus)
{
    const Definition *root = in->root.definition;
    const Naming *naming = focus->kind == ATOM_FOREIGN ? focus->naming : NULL;
    const AstNode *namer = naming ? outer_statement(naming->at.node) : NULL;
    return namer && namer->kind == AST_CLASS_DEF && root && root->cls && !in->at.home &&
           !in->root.is_entry && namer != outer_statement(root->at.node);
}

/* Its callers say what that is: the block that the focus is handed to, or an argument of the focus.
 */
void concern_root(Interpreter *in, const Atom *focus)
{
    if (merely_finds(in, focus))
        return;
    if (in->root.cls)
        class_unsettle(in, class_info(&in->root.cls->view));
    if (in->root.definition)
        concern(in, place_of_root(in, in->root.definition));
}

/* The callers say which name it is. */
void concern_computed_name(Interpreter *in, const ApiSymbol *module, Origin at)
{
    for (size_t i = 0; i < module->member_count; i++)
        if (focus_has_symbol(in->focus, module->members[i].symbol))
            concern(in, at);
}

void concern_holder(Interpreter *in, const Object *object, Value stored)
{
    const Maker *maker = object->maker;
    if (maker && maker != in->at.maker && value_holds_focus(in, stored))
        concern(in, maker->statement);
}

void note_held_name(Interpreter *in, const Atom *layer, Name name)
{
    if (!name || !(in->focus->is_everything || atom_is_in_focus(layer)))
        return;
    map_put_pointer(in->arena, &in->held_names, name, in);
    if (in->focus->follows_calls)
        reach_attribute(in->reach, name);
}

/* `def small(**options): return Net(**options)` is as much a way into Net as its own parameters. */
void note_forwarding(Interpreter *in, Origin callee, const Call *call)
{
    Definition *root = in->root.definition;
    if (!root || !callee.node || in->at.depth != 1 ||
        (root->cls && root->first->name != in->names.init))
        return;
    bool forwards = false;
    VEC_EACH (const Argument, argument, &call->arguments)
        forwards |= value_has(argument->value, ATOM_EXTERNAL);
    if (forwards)
        VEC_PUSH(in->arena, &root->forwards_to, callee);
}
