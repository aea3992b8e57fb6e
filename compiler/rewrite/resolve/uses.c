/* Where classes are named, and who consumes them and their instances. */
#include "compiler/rewrite/resolve/interpreter.h"

enum {
    MAX_ESCAPE_DEPTH = 64,
    DEPTH_OF_PARTIAL = 8, /* it has no mark, so one that is shared is searched again */
    FEW_ITEMS = 8,
};

/* A class or library function as one expression names it. */
struct Named {
    Naming naming;
    Atom atom;
    const Atom *unnamed;
    Map others; /* of the first: what else the expression has named */
};

static bool wants_naming(const Atom *atom, const AstNode *node)
{
    if (atom->kind == ATOM_CLASS)
        return !atom->naming;
    if (atom->kind != ATOM_FOREIGN || atom->naming)
        return false;
    if (atom->symbol)
        return atom->symbol->kind == API_FUNCTION || atom->symbol->kind == API_METHOD;
    return node->parent->kind != AST_ATTRIBUTE;
}

/* The notes of other kinds of node are taken. */
static Named **namings_of(Interpreter *in, Origin at)
{
    if (at.node->kind == AST_NAME || at.node->kind == AST_ATTRIBUTE)
        return (Named **)&module_info(at.module)->notes[at.node->index];
    Named **list = map_get_pointer(&in->computed_namings, at.node);
    if (!list) {
        list = ARENA_NEW(in->arena, Named *);
        map_put_pointer(in->arena, &in->computed_namings, at.node, (void *)list);
    }
    return list;
}

static Named *named_new(Interpreter *in, const Atom *atom, Origin at)
{
    Named *named = ARENA_NEW(in->arena, Named);
    named->unnamed = atom;
    named->atom = *atom;
    named->atom.self = &named->atom;
    named->atom.mark = 0;
    named->atom.serial = (uint32_t)++in->result.work;
    named->atom.naming = &named->naming;
    named->naming.at = at;
    named->naming.cls = atom->cls;
    named->naming.name = atom->cls ? atom->cls->name : atom->name;
    named->naming.symbol = atom->symbol;
    if (in->is_answering)
        return named;
    if (atom_is_in_focus(atom))
        reach_visit(in->reach, at.module->index, at.node);
    VEC_PUSH(in->arena, &in->result.namings, &named->naming);
    if (atom->cls)
        VEC_PUSH(in->arena, &class_info(atom->cls)->view.namings, &named->naming);
    return named;
}

static const Atom *atom_named_at(Interpreter *in, const Atom *atom, Origin at, bool computed)
{
    Named **list = namings_of(in, at);
    Named *first = *list;
    if (!first)
        first = *list = named_new(in, atom, at);
    Named *named = first->unnamed == atom ? first : map_get_pointer(&first->others, atom);
    if (!named) {
        named = named_new(in, atom, at);
        named->naming.computed = first->naming.computed = true;
        map_put_pointer(in->arena, &first->others, atom, named);
    }
    named->naming.computed |= computed;
    return &named->atom;
}

Value name_each_at(Interpreter *in, Value value, Origin at, bool computed)
{
    bool wanted = false;
    for (size_t i = 0; at.node && i < value.count && !wanted; i++)
        wanted = wants_naming(value.items[i], at.node);
    if (!wanted)
        return value;
    if (value.count == 1)
        return value_of(atom_named_at(in, value.items[0], at, computed));
    size_t start = gather_begin(in);
    VALUE_EACH (atom, value)
        gather(in,
               value_of(wants_naming(atom, at.node) ? atom_named_at(in, atom, at, true) : atom));
    return gather_end(in, start);
}

static UseVec *uses_of(Interpreter *in, const Atom *atom)
{
    switch (atom->kind) {
    case ATOM_INSTANCE:
        return &((Construction *)atom->construction)->uses;
    case ATOM_CLASS:
    case ATOM_FOREIGN:
        return atom->naming ? &((Naming *)atom->naming)->uses : NULL;
    case ATOM_PARTIAL:
        return uses_of(in, atom_unwrapped(atom));
    case ATOM_MEMBER:
        return &in->result.member_uses;
    default:
        return NULL;
    }
}

void add_use(Interpreter *in, UseVec *uses, Use use)
{
    spend(in, 1);
    if (!uses->capacity) { /* most have one use */
        uses->items = ARENA_NEW(in->arena, Use);
        uses->capacity = 1;
    }
    VEC_PUSH(in->arena, uses, use);
}

/* The node that leads to the use in the nearest constructor or forward pass, or else in the root.
 */
static const AstNode *occasion_of(const Use *use)
{
    static const char *const starts[] = {"__init__", "__call__", "construct", "forward", NULL};
    const AstNode *step = use->at.node;
    for (const Activation *run = use->activation; run && run->caller; run = run->caller) {
        const AstNode *function = run->function.node;
        if (ast_is_function(function) && string_is_one_of(function->function.name, starts))
            break;
        step = run->call.node;
    }
    return step;
}

bool uses_coincide(const Use *left, const Use *right)
{
    bool is_timed = left->kind == USE_READ || left->kind == USE_WRITE || left->kind == USE_ESCAPE;
    return !is_timed || left->activation == right->activation ||
           occasion_of(left) == occasion_of(right);
}

void note_use(Interpreter *in, const Atom *atom, Use use)
{
    UseVec *uses = use.at.node && !in->is_answering ? uses_of(in, atom) : NULL;
    if (!uses)
        return;
    use.context = in->at.context;
    use.activation = in->at.run ? &in->at.run->view : NULL;
    if (use.kind == USE_CALL)
        concern_user(in, atom, use.at);
    if (use.kind == USE_EXTERNAL && use.at.node->kind == AST_CALL && atom_is_in_focus(atom))
        concern_root(in, atom);
    if (use.kind == USE_ESCAPE && atom->kind != ATOM_INSTANCE && atom_is_in_focus(atom))
        need_receiver(in, use.other);
    if (use.kind == USE_ESCAPE && atom_is_submitted_network(atom))
        need_own_receiver(in, class_of(atom), use.other);
    if (use.kind == USE_CALL && (atom->kind == ATOM_MEMBER ||
                                 (atom->kind == ATOM_INSTANCE && class_of(atom)->framework_base)))
        note_layer_event(in);
    if (atom->kind == ATOM_MEMBER) {
        if (use.kind != USE_READ && use.kind != USE_WRITE && use.kind != USE_CALL)
            return;
        use.other = value_of(atom);
    }
    const Use *last = uses->count ? &uses->items[uses->count - 1] : NULL;
    if (last && last->at.node == use.at.node && last->kind == use.kind && last->name == use.name &&
        (last->context == use.context || context_is_surely_real(last->context)) &&
        value_is_same(last->other, use.other) && uses_coincide(last, &use))
        return;
    add_use(in, uses, use);
}

void note_uses(Interpreter *in, Value value, Use use)
{
    VALUE_EACH (atom, value)
        if (atom->kind >= ATOM_FOREIGN)
            note_use(in, atom, use);
}

typedef struct {
    Use use;
    uint32_t mark;
    AtomVec callbacks;
} Escape;

static void escape_value(Interpreter *in, Escape *escape, Value value, unsigned depth);

static void escape_contents(Interpreter *in, Escape *escape, Object *object, unsigned depth)
{
    if (object->mark == escape->mark)
        return;
    object->mark = escape->mark;
    size_t count = object->elements.count + (object->table ? object->table->entries.count : 0);
    in->result.work += count / 4;
    if (!depth || (count > FEW_ITEMS && out_of_work(in))) {
        note_gap(in, (Gap){.kind = depth ? GAP_BUDGET : GAP_DEPTH, .at = escape->use.at});
        return;
    }
    VEC_EACH (Element, element, &object->elements)
        escape_value(in, escape, element->value, depth - 1);
    for (size_t i = 0; object->table && i < object->table->entries.count; i++)
        escape_value(in, escape, object->table->entries.items[i]->cell.value, depth - 1);
}

static void escape_value(Interpreter *in, Escape *escape, Value value, unsigned depth)
{
    VALUE_EACH (atom, value) {
        if (atom->is_hint && atom->kind == ATOM_CONSTANT && escape->use.kind == USE_ESCAPE) {
            note_hint_used(in, atom, escape->use.at);
        } else if (atom->kind == ATOM_SEQUENCE || atom->kind == ATOM_DICT) {
            escape_contents(in, escape, atom->object, depth);
        } else if (atom->kind == ATOM_PARTIAL && depth) {
            unsigned left = depth > DEPTH_OF_PARTIAL ? depth - DEPTH_OF_PARTIAL : 0;
            VEC_EACH (Argument, argument, &atom->partial->arguments)
                escape_value(in, escape, argument->value, left);
            escape_value(in, escape, value_of(atom->partial->callee), left);
        } else if (atom->kind == ATOM_FOREIGN && atom_is_namespace(atom)) { /* getmembers(nn) */
            note_gap(in,
                     (Gap){.kind = GAP_COMPUTED_NAME, .at = escape->use.at, .name = atom->name});
        } else if (atom->kind == ATOM_FUNCTION) {
            if (atom->definition.node->parent->kind != AST_MODULE && !atom->cls)
                VEC_PUSH(in->arena, &escape->callbacks, atom);
        } else if (atom->kind >= ATOM_FOREIGN) {
            note_use(in, atom, escape->use);
        }
    }
}

/* A closure that a library is given may be called with anything, and what it returns escapes too.
 * Other functions are run as roots in any case. */
static void call_back(Interpreter *in, const Atom *function, Value callee, Origin at)
{
    Definition *definition = function->function->definition;
    if (definition->active || definition->is_escaping || out_of_work(in))
        return;
    Call call =
        call_open(in, at, callee.items[0]->kind == ATOM_EXTERNAL ? in->external : in->unknown);
    Tick region = in->at.region;
    in->at.region = ++in->clock;
    definition->is_escaping = true;
    note_escape(in, call_value(in, value_of(function), &call), callee, at);
    definition->is_escaping = false;
    in->at.region = region;
}

void note_escape(Interpreter *in, Value value, Value callee, Origin at)
{
    if (!value.count ||
        (value.count == 1 && value.items[0]->kind < ATOM_FOREIGN && !value.items[0]->is_hint))
        return;
    bool is_external = callee.count == 1 && callee.items[0]->kind == ATOM_EXTERNAL;
    Escape escape = {
        .use = {.kind = is_external ? USE_EXTERNAL : USE_ESCAPE, .at = at, .other = callee},
        .mark = ++in->mark};
    escape_value(in, &escape, value, MAX_ESCAPE_DEPTH);
    VEC_EACH (const Atom *, function, &escape.callbacks)
        call_back(in, *function, callee, at);
}

void note_gap(Interpreter *in, Gap gap)
{
    if (!gap.at.node || in->is_answering)
        return;
    uint8_t *flags = &module_info(gap.at.module)->flags[gap.at.node->index];
    if (gap.kind != GAP_COMPUTED_NAME && (*flags & NODE_HAS_GAP))
        return;
    *flags |= NODE_HAS_GAP;
    gap.context = gap.kind == GAP_COMPUTED_NAME ? in->at.context : NULL;
    VEC_PUSH(in->arena, &in->result.gaps, gap);
}
