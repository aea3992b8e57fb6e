/* Class statements, and the order in which their ancestors are searched. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <string.h>

enum {
    MAX_ANCESTORS = 128,
    MAX_BASES = 16,
};

ClassInfo *class_new(Interpreter *in, Name name)
{
    ClassInfo *cls = ARENA_NEW(in->arena, ClassInfo);
    const char *dot = strrchr(name, '.');
    cls->view.name = name;
    cls->view.short_name = dot ? intern_string(in->comp, dot + 1) : name;
    Atom *atom = atom_new(in, ATOM_CLASS);
    atom->cls = &cls->view;
    cls->atom = atom;
    map_put(in->arena, &in->classes_by_name, str_from(name), cls);
    return cls;
}

void class_describe_symbol(Interpreter *in, ClassInfo *cls, const ApiSymbol *symbol)
{
    cls->view.symbol = symbol;
    ((Atom *)cls->atom)->symbol = symbol;
    cls->view.framework_base = symbol->kind == API_CLASS ? NULL : symbol;
    cls->view.is_network = symbol->kind == API_LAYER;
    VEC_PUSH(in->arena, &cls->view.mro, &cls->view);
    for (const ApiSymbol *const *base = symbol->bases; base && *base; base++) {
        const Atom *ancestor = foreign_symbol(in, *base);
        if (ancestor->kind == ATOM_CLASS && *base != symbol)
            VEC_PUSH(in->arena, &cls->view.mro, ancestor->cls);
    }
    if (cls->view.mro.count > 1)
        VEC_PUSH(in->arena, &cls->view.bases, cls->view.mro.items[1]);
    note_class_focus(in, cls);
}

bool class_derives_from(const Class *cls, const Class *base)
{
    VEC_EACH (const Class *, ancestor, &cls->mro)
        if (*ancestor == base)
            return true;
    return false;
}

Entry *class_member(const Class *cls, Name name, const Class *after)
{
    const ApiSymbol *passed = NULL;
    if (!class_info(cls)->members)
        return NULL;
    VEC_EACH (const Class *, ancestor, &cls->mro) {
        const ClassInfo *info = class_info(*ancestor);
        Entry *member = !after && info->members ? entry_find(info->members, name) : NULL;
        if (member) { /* a mixin that is listed after the framework's class comes second to it */
            bool is_hidden =
                passed && (string_equal(name, "__init__") || api_has_attribute(passed, name));
            return is_hidden ? NULL : member;
        }
        if (!after && !passed && info->view.symbol && info->view.is_network)
            passed = info->view.symbol;
        if (*ancestor == after)
            after = NULL;
    }
    return NULL;
}

static bool is_in_a_tail(const ClassVec *lists, size_t count, const Class *cls)
{
    for (size_t i = 0; i < count; i++)
        for (size_t at = 1; at < lists[i].count; at++)
            if (lists[i].items[at] == cls)
                return true;
    return false;
}

/* Where no head is free, Python would refuse the class. The first will do. */
static const Class *next_ancestor(const ClassVec *lists, size_t count)
{
    const Class *first = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!lists[i].count)
            continue;
        if (count == 1 || !is_in_a_tail(lists, count, lists[i].items[0]))
            return lists[i].items[0];
        first = first ? first : lists[i].items[0];
    }
    return first;
}

/* C3, as in Python. */
static void linearise(Interpreter *in, Class *cls)
{
    ClassVec lists[MAX_BASES];
    size_t count = cls->bases.count;
    for (size_t i = 0; i < count; i++)
        lists[i] = cls->bases.items[i]->mro;
    VEC_PUSH(in->arena, &cls->mro, cls);
    for (const Class *next = next_ancestor(lists, count); next;
         next = next_ancestor(lists, count)) {
        if (cls->mro.count == MAX_ANCESTORS) {
            cls->has_unknown_base = true;
            note_gap(in, (Gap){.kind = GAP_DEPTH, .at = cls->definition});
            return;
        }
        if (count == 1 || !class_derives_from(cls, next))
            VEC_PUSH(in->arena, &cls->mro, next);
        for (size_t i = 0; i < count; i++) {
            if (lists[i].count && lists[i].items[0] == next) {
                lists[i].items++;
                lists[i].count--;
            }
        }
    }
}

/* A base from the standard library whose effect is known. */
static bool inherit_standard(ClassInfo *cls, const char *name)
{
    static const struct {
        const char *name;
        RecordKind record;
        AtomKind payload;
    } known[] = {
        {.name = "object"},
        {.name = "str"},
        {.name = "int"},
        {.name = "abc.ABC"},
        {.name = "typing.Generic"},
        {.name = "typing.Protocol"},
        {.name = "dict", .payload = ATOM_DICT},
        {.name = "typing.Dict", .payload = ATOM_DICT},
        {.name = "collections.OrderedDict", .payload = ATOM_DICT},
        {.name = "collections.UserDict", .payload = ATOM_DICT},
        {.name = "list", .payload = ATOM_SEQUENCE},
        {.name = "typing.List", .payload = ATOM_SEQUENCE},
        {.name = "typing.NamedTuple", .record = RECORD_NAMED_TUPLE, .payload = ATOM_SEQUENCE},
        {.name = "enum.Enum", .record = RECORD_ENUM},
        {.name = "enum.IntEnum", .record = RECORD_ENUM},
        {.name = "enum.StrEnum", .record = RECORD_ENUM},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (string_equal(known[i].name, name)) {
            cls->record = known[i].record ? known[i].record : cls->record;
            cls->payload = known[i].payload ? known[i].payload : cls->payload;
            return true;
        }
    }
    return false;
}

static void inherit(Interpreter *in, ClassInfo *cls, const Atom *base)
{
    bool is_class = base->kind == ATOM_CLASS;
    if ((is_class || base->kind == ATOM_BUILTIN || base->kind == ATOM_FOREIGN) &&
        inherit_standard(cls, is_class ? base->cls->name : base->name))
        return;
    if (!is_class || base->cls == &cls->view || cls->view.bases.count == MAX_BASES) {
        cls->view.has_unknown_base = true;
        return;
    }
    ClassInfo *parent = class_info(base->cls);
    VEC_PUSH(in->arena, &cls->view.bases, base->cls);
    if (!in->is_answering)
        VEC_PUSH(in->arena, &parent->view.subclasses, &cls->view);
    parent->called = true;
    cls->view.has_unknown_base |=
        parent->view.has_unknown_base || (parent->view.symbol && !parent->view.framework_base);
    cls->view.is_network |= parent->view.is_network;
    cls->record = parent->record ? parent->record : cls->record;
    cls->payload = parent->payload ? parent->payload : cls->payload;
}

static Name qualified_name(Interpreter *in, const AstNode *node, Name name)
{
    for (const AstNode *outer = node->parent; outer; outer = outer->parent) {
        if (outer->kind == AST_CLASS_DEF)
            name = string_format(in->arena, "%s.%s", outer->class_def.name, name);
        else if (ast_is_function(outer))
            name = string_format(in->arena, "%s.<locals>.%s", outer->function.name, name);
    }
    return name;
}

Name definition_name(Interpreter *in, Origin at, Name name)
{
    name = qualified_name(in, at.node, name);
    if (*at.module->name)
        name = string_format(in->arena, "%s.%s", at.module->name, name);
    return intern_string(in->comp, name);
}

static ClassInfo *class_declare(Interpreter *in, const AstNode *node, const Value *bases)
{
    Origin at = origin_of(in, node);
    ClassInfo *cls = class_new(in, definition_name(in, at, node->class_def.name));
    cls->view.definition = at;
    cls->members = object_new(in);
    cls->members->home = NULL;
    for (size_t i = 0; i < node->class_def.bases.count; i++)
        VALUE_EACH (base, bases[i])
            inherit(in, cls, base);
    linearise(in, &cls->view);
    for (size_t i = cls->view.mro.count - 1; i > 0; i--)
        if (cls->view.mro.items[i]->symbol && cls->view.mro.items[i]->framework_base)
            cls->view.framework_base = cls->view.mro.items[i]->symbol;
    in->at.module->notes[node->index] = cls;
    map_put_pointer(in->arena, &in->classes_by_node, node, cls);
    note_class_focus(in, cls);
    if (!in->is_answering)
        VEC_PUSH(in->arena, &in->result.classes, &cls->view);
    roots_offer(in, in->at.module, node);
    return cls;
}

static Value *evaluate_bases(Interpreter *in, const AstNode *node)
{
    Value *bases = ARENA_ARRAY(in->arena, Value, node->class_def.bases.count);
    for (size_t i = 0; i < node->class_def.bases.count; i++) {
        const AstNode *base = node->class_def.bases.items[i];
        bases[i] = evaluate(in, base->kind == AST_SUBSCRIPT ? base->subscript.value : base);
        note_uses(in, bases[i], (Use){.kind = USE_BASE, .at = origin_of(in, node)});
    }
    AST_EACH (keyword, node->class_def.keywords)
        evaluate(in, keyword->keyword.value);
    return bases;
}

/* A statement that runs again, inside a function, adds to the one class that stands for all. */
static void run_class_body(Interpreter *in, ClassInfo *cls, const AstNode *node, bool is_first)
{
    Frame *outer = in->at.frame;
    size_t trail_mark = in->trail.count;
    Frame *frame = frame_new(in, scope_opened_by(in->at.module->view.scopes, node), outer, NULL);
    frame->cls = cls;
    frame->exhaustive = true;
    in->at.frame = frame;
    execute_block(in, node->class_def.body);
    in->at.frame = outer;
    in->trail.count = trail_mark;
    MAP_EACH (entry, &frame->scope->variables) {
        const Variable *variable = entry->value;
        Entry member = {.key = variable->name, .cell.value = frame->cells[variable->index].value};
        if (member.cell.value.count)
            entry_store(in, cls->members, member, is_first);
    }
}

/* A registry keeps the class and gives it back. Whatever else a decorator makes of a class is taken
 * to build the same instances. */
static void decorate_class(Interpreter *in, const ClassInfo *cls, const AstNode *node,
                           const Value *decorators)
{
    for (size_t i = node->class_def.decorators.count; i > 0; i--) {
        Origin at = origin_of(in, node->class_def.decorators.items[i - 1]);
        Value named = name_at(in, value_of(cls->atom), cls->view.definition, true);
        VALUE_EACH (decorator, decorators[i - 1])
            if (is_followed_decorator(decorator))
                call_implied(in, value_of(decorator), at, &named, 1);
    }
}

static void announce_subclass(Interpreter *in, const ClassInfo *cls)
{
    Entry *hook = class_member(&cls->view, in->names.init_subclass, &cls->view);
    if (!hook)
        return;
    Call call = call_open(in, cls->view.definition, in->data);
    Value named = name_at(in, value_of(cls->atom), cls->view.definition, true);
    VALUE_EACH (atom, hook->cell.value)
        if (atom->kind == ATOM_FUNCTION)
            call_value(in, function_bind(in, atom, named), &call);
}

Flow execute_class_def(Interpreter *in, const AstNode *node)
{
    const Value *decorators = evaluate_decorators(in, node->class_def.decorators);
    const Value *bases = evaluate_bases(in, node);
    ClassInfo *cls = in->at.module->notes[node->index];
    bool is_first = !cls;
    if (is_first)
        cls = class_declare(in, node, bases);
    in->at.frame->function->has_closure = true;
    run_class_body(in, cls, node, is_first);
    if (is_first && cls->record == RECORD_ENUM)
        enum_wrap_members(in, cls);
    announce_subclass(in, cls);
    decorate_class(in, cls, node, decorators);
    variable_store(in, node, value_of(cls->atom));
    return FLOW_NEXT;
}
