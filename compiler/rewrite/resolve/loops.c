/* Loops and comprehensions. A short, known sequence is unrolled, which keeps the fields of each row
 * of a table together. Any other loop is run as one turn that stands for all, and again while a
 * turn leaves something new for the next. */
#include "compiler/rewrite/resolve/interpreter.h"

enum {
    MAX_UNROLLED = 32,
    MAX_UNROLLED_NESTED = 256,
    MAX_TURNS = 6,
};

typedef struct Iteration Iteration;

struct Iteration {
    const AstNode *node;
    const AstNode *target; /* NULL for a `while` */
    Flow (*body)(Interpreter *in, const Iteration *iteration);
    const AstNode *skipped; /* the code that an empty loop leaves unvisited */
    size_t generator;       /* of a comprehension */
    const Atom *result;
};

void loop_begin(Interpreter *in, Loop *loop, const AstNode *node)
{
    *loop = (Loop){.outer = in->at.loop,
                   .node = node,
                   .start = ++in->clock,
                   .events = in->effects.layer_events};
    loop->frame = node ? in->at.frame : NULL;
    in->at.loop = loop;
}

static bool has_network_class(Value value)
{
    VALUE_EACH (atom, value)
        if (atom_unwrapped(atom)->kind == ATOM_CLASS && atom_unwrapped(atom)->cls->is_network)
            return true;
    return false;
}

/* A trainer that keeps a whole network has no bearing on how that is built. */
static bool takes_parts(Interpreter *in, const Object *object, Value stored)
{
    if (object->maker)
        return in->at.maker ? !value_is_mere_data(stored)
                            : value_holds_layers(stored) || value_shows_focus(stored);
    if (object->is_plain_layer || (object->sealed && object->context) ||
        (object->home && object->home->sealed))
        return false; /* a finished network escapes to a call that is summarised */
    bool is_network_or_collection = !object->context || object == in->at.home;
    return is_network_or_collection ? value_holds_layers(stored)
                                    : value_shows_focus(stored) || has_network_class(stored);
}

void object_note_change(Interpreter *in, const Object *object, Value stored)
{
    concern_holder(in, object, stored);
    if (object->born < in->effects.oldest_given_parts && takes_parts(in, object, stored))
        in->effects.oldest_given_parts = object->born;
    if (in->at.loop && object->born < in->at.loop->start && value_holds_layers(stored))
        note_layer_event(in);
    if (object->born < in->effects.oldest_written)
        in->effects.oldest_written = object->born;
}

void loops_note_growth(Interpreter *in, const Object *object)
{
    object_note_change(in, object, NO_VALUE);
    for (Loop *loop = in->at.loop; loop && object->born < loop->start; loop = loop->outer)
        if (object->surveyed >= loop->start)
            loop->stale = true;
}

static bool is_covered(const Atom *atom, Value old)
{
    bool is_plain = !value_is_tracked(value_of(atom));
    VALUE_EACH (known, old) {
        if (known == atom)
            return true;
        if (known->kind == ATOM_CONSTANT && atom->kind == ATOM_CONSTANT &&
            constants_are_same(known->constant, atom->constant))
            return true;
        if (is_plain && atom_is_opaque(known) &&
            (known->form == FORM_ANY || !atom_is_constant(atom, CONSTANT_NONE)))
            return true;
    }
    return false;
}

/* What a turn allocates is new on every turn, so only the first turn's counts. So do constants,
 * unless layers may depend on them. */
static bool brings_news(Interpreter *in, const Loop *loop, const Change *carried)
{
    Value now = carried->cell->value;
    if (value_is_same(now, carried->value))
        return false;
    if (!must_economise(in))
        in->result.work += now.count * carried->value.count / 8;
    if (must_economise(in))
        return loop->turn < MAX_TURNS / 2 && value_holds_layers(now);
    VALUE_EACH (atom, now) {
        bool lasts = atom->kind == ATOM_CLASS || atom->kind == ATOM_FOREIGN ||
                     (atom->kind == ATOM_CONSTANT && loop->events != in->effects.layer_events &&
                      loop->turn < MAX_TURNS / 2);
        if ((lasts || loop->turn == 0) && !is_covered(atom, carried->value))
            return true;
    }
    return false;
}

/* A counter or a growing string would bring a new constant on every turn. */
static Value widen(Interpreter *in, const Loop *loop, Value value)
{
    value = value_widen_numbers(in, value);
    VALUE_EACH (atom, value)
        if (loop->turn > 1 && atom_is_constant(atom, CONSTANT_STR))
            return value_join(in, value, in->text);
    return value;
}

bool loop_again(Interpreter *in, Loop *loop)
{
    bool again = loop->stale && loop->events != in->effects.layer_events && loop->turn == 0 &&
                 !must_economise(in);
    VEC_EACH (Change, carried, &loop->carried) {
        if (brings_news(in, loop, carried)) {
            carried->cell->value = widen(in, loop, carried->cell->value);
            again = true;
        }
    }
    if (again && (++loop->turn == MAX_TURNS || out_of_work(in))) {
        if (loop->node)
            note_gap(in, (Gap){.kind = GAP_BUDGET, .at = origin_of(in, loop->node)});
        again = false;
    }
    if (!again) {
        in->at.loop = loop->outer;
        return false;
    }
    loop->carried.count = 0;
    loop->stale = false;
    loop->start = ++in->clock;
    return true;
}

static Flow run_turn(Interpreter *in, const Iteration *iteration, const Element *element,
                     JumpTarget *jumps)
{
    jumps->trail_mark = in->trail.count;
    if (iteration->target)
        assign_target(in, iteration->target, element->value, element->written);
    Flow flow = iteration->body(in, iteration);
    jumps_land(in, jumps);
    return flow;
}

static void run_summarised(Interpreter *in, const Iteration *iteration, ElementVec elements,
                           JumpTarget *jumps)
{
    Loop loop;
    loop_begin(in, &loop, iteration->node);
    do {
        VEC_EACH (Element, element, &elements) {
            Fork fork = fork_begin(in);
            run_turn(in, iteration, element, jumps);
            fork_merge(in, &fork);
        }
    } while (loop_again(in, &loop));
}

/* Gives FLOW_BREAK if the `else` cannot run. */
static Flow run_unrolled(Interpreter *in, const Iteration *iteration, ElementVec elements,
                         JumpTarget *jumps)
{
    VEC_EACH (Element, element, &elements) {
        bool skippable = element->optional || jumps->taken;
        Fork fork = skippable ? fork_begin(in) : (Fork){0};
        Flow flow = run_turn(in, iteration, element, jumps);
        if (skippable)
            fork_merge(in, &fork);
        else if (flow == FLOW_BREAK || (flow >= FLOW_RETURN && !jumps->taken))
            return flow;
    }
    return FLOW_NEXT;
}

static bool has_fixed_order(ElementVec elements)
{
    VEC_EACH (Element, element, &elements)
        if (element->repeated || element->unordered)
            return false;
    return true;
}

static Flow run_loop(Interpreter *in, const Iteration *iteration, ElementVec elements)
{
    Frame *frame = in->at.frame;
    Element all = {.repeated = true};
    if (!elements.count && !frame->function->exhaustive) {
        note_pruned(in, iteration->skipped);
        return FLOW_NEXT;
    }
    if (!elements.count || elements.count > MAX_UNROLLED ||
        elements.count * in->at.unrolled > MAX_UNROLLED_NESTED || must_economise(in)) {
        all.value = elements_join(in, elements);
        elements = (ElementVec){&all, 1, 1};
    }
    Place outer = in->at;
    unsigned jumps_before = frame->jumps;
    unsigned returns_before = frame->returns;
    JumpTarget *outer_target = frame->jump_target;
    JumpTarget jumps = {0};
    frame->jump_target = &jumps;
    in->at.unrolled *= (unsigned)elements.count;
    Flow flow = FLOW_NEXT;
    if (has_fixed_order(elements))
        flow = run_unrolled(in, iteration, elements, &jumps);
    else
        run_summarised(in, iteration, elements, &jumps);
    in->at.unrolled = outer.unrolled;
    frame->jump_target = outer_target;
    if (frame->returns == returns_before) {
        frame->jumps = jumps_before;
        in->at.region = outer.region;
    }
    return flow;
}

static Flow finish_loop(Interpreter *in, Flow flow, AstList orelse)
{
    if (orelse.count && (flow == FLOW_NEXT || in->at.frame->exhaustive)) {
        Fork fork = fork_begin(in);
        execute_block(in, orelse);
        fork_merge(in, &fork);
    } else if (orelse.count) {
        note_pruned(in, orelse.items[0]);
    }
    return flow == FLOW_BREAK || in->at.frame->exhaustive ? FLOW_NEXT : flow;
}

static Flow for_body(Interpreter *in, const Iteration *iteration)
{
    return execute_block(in, iteration->node->for_loop.body);
}

Flow execute_for(Interpreter *in, const AstNode *node)
{
    const AstNode *iterable = node->for_loop.iter;
    Iteration iteration = {.node = node,
                           .target = node->for_loop.target,
                           .body = for_body,
                           .skipped = node->for_loop.body.items[0]};
    ElementVec elements = iterate(in, evaluate(in, iterable), origin_of(in, iterable));
    return finish_loop(in, run_loop(in, &iteration, elements), node->for_loop.orelse);
}

static Flow while_body(Interpreter *in, const Iteration *iteration)
{
    const AstNode *node = iteration->node;
    if (!(evaluate_test(in, node->branch.test) & TRUTH_TRUE)) {
        note_pruned(in, node->branch.body.items[0]);
        return FLOW_NEXT;
    }
    assume(in, node->branch.test, true);
    return execute_block(in, node->branch.body);
}

Flow execute_while(Interpreter *in, const AstNode *node)
{
    Iteration iteration = {.node = node, .body = while_body};
    Element forever = {.repeated = true};
    Flow flow = run_loop(in, &iteration, (ElementVec){&forever, 1, 1});
    return finish_loop(in, flow, node->branch.orelse);
}

static void run_generator(Interpreter *in, Iteration iteration, Value iterable);

static void produce(Interpreter *in, const Iteration *iteration)
{
    const AstNode *node = iteration->node;
    if (iteration->generator + 1 < node->comp.generators.count) {
        Iteration inner = *iteration;
        const AstNode *generator = node->comp.generators.items[++inner.generator];
        run_generator(in, inner, evaluate(in, generator->generator.iter));
        return;
    }
    Value key = node->comp.key ? evaluate(in, node->comp.key) : NO_VALUE;
    Element element = {.value = evaluate_branch(in, node->comp.value),
                       .unordered = node->kind == AST_SET_COMP,
                       .written = origin_of(in, node->comp.value)};
    if (node->comp.key)
        entries_store(in, iteration->result->object, key, element.value, element.written, true);
    else
        object_append(in, iteration->result->object, element, true);
}

static Flow comprehension_body(Interpreter *in, const Iteration *iteration)
{
    const AstNode *generator = iteration->node->comp.generators.items[iteration->generator];
    Fork fork = {0};
    bool forked = false;
    bool passes = true;
    AST_EACH (test, generator->generator.ifs) {
        Truth truth = evaluate_test(in, test);
        passes = truth & TRUTH_TRUE;
        if (!passes)
            break;
        if (truth == TRUTH_EITHER && !forked) {
            fork = fork_begin(in);
            forked = true;
        }
        assume(in, test, true);
    }
    if (passes)
        produce(in, iteration);
    else
        note_pruned(in, iteration->skipped);
    if (forked)
        fork_merge(in, &fork);
    return FLOW_NEXT;
}

static void run_generator(Interpreter *in, Iteration iteration, Value iterable)
{
    const AstNode *generator = iteration.node->comp.generators.items[iteration.generator];
    Origin at = origin_of(in, generator->generator.iter);
    /* Generators nest here though the tree lists them side by side, so its depth is no bound. */
    if (iteration.generator >= MAX_UNROLLED) {
        note_gap(in, (Gap){.kind = GAP_DEPTH, .at = at});
        return;
    }
    iteration.target = generator->generator.target;
    in->nesting++;
    run_loop(in, &iteration, iterate(in, iterable, at));
    in->nesting--;
}

Value evaluate_comprehension(Interpreter *in, const AstNode *node)
{
    Value iterable = evaluate(in, node->comp.generators.items[0]->generator.iter);
    Iteration iteration = {.node = node, .body = comprehension_body, .skipped = node->comp.value};
    iteration.result =
        node->comp.key ? dict_new(in)
                       : sequence_new(in, node->kind == AST_LIST_COMP ? FORM_LIST : FORM_ANY, 0);
    Frame *outer = in->at.frame;
    in->at.frame = frame_new(in, scope_opened_by(in->at.module->view.scopes, node), outer, NULL);
    run_generator(in, iteration, iterable);
    in->at.frame = outer;
    return value_of(iteration.result);
}
