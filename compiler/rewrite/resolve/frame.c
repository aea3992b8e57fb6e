/* Variables, and how branches change them. Every assignment goes on a trail, so that a branch costs
 * what it assigns, however many variables its function has. */
#include "compiler/rewrite/resolve/interpreter.h"

Frame *frame_new(Interpreter *in, const Scope *scope, Frame *parent, Frame *spare)
{
    size_t count = scope->variables.count;
    Frame *frame = spare ? spare : arena_alloc(in->arena, sizeof(Frame) + (count * sizeof(Cell)));
    *frame = (Frame){.scope = scope, .parent = parent, .cells = (Cell *)(frame + 1)};
    frame->function = scope->kind == SCOPE_COMPREHENSION ? parent->function : frame;
    for (size_t i = 0; i < count; i++)
        frame->cells[i] = (Cell){.written = in->clock};
    in->result.work += count / 4;
    return frame;
}

/* A closure sees its variables as they were at any `return`, whose branch is then undone. */
void frame_note_exit(Interpreter *in)
{
    Frame *frame = in->at.frame;
    size_t count = frame->scope->variables.count;
    if (!frame->has_closure || (frame->at_exit && out_of_work(in)))
        return;
    if (!frame->at_exit)
        frame->at_exit = ARENA_ARRAY(in->arena, Value, count);
    in->result.work += count / 4;
    MAP_EACH (entry, &frame->scope->variables) {
        const Variable *variable = entry->value;
        if (variable->captured)
            frame->at_exit[variable->index] = value_join(in, frame->at_exit[variable->index],
                                                         frame->cells[variable->index].value);
    }
}

void frame_close(Interpreter *in, bool falls_off_end)
{
    Frame *frame = in->at.frame;
    if (!frame->at_exit)
        return;
    if (falls_off_end)
        frame_note_exit(in);
    for (size_t i = 0; i < frame->scope->variables.count; i++)
        if (frame->at_exit[i].count)
            frame->cells[i].value = frame->at_exit[i];
}

Value cell_read(Interpreter *in, Cell *cell)
{
    for (Loop *loop = in->at.loop; loop; loop = loop->outer) {
        if (cell->written >= loop->start || cell->read >= loop->start)
            break;
        VEC_PUSH(in->arena, &loop->carried, (Change){.cell = cell, .value = cell->value});
    }
    cell->read = in->clock;
    return cell->value;
}

static void cell_set(Interpreter *in, Cell *cell, Value value, Tick written)
{
    VEC_PUSH(in->arena, &in->trail, (Change){cell, cell->value, cell->written});
    cell->value = value;
    cell->written = written;
}

void cell_narrow(Interpreter *in, Cell *cell, Value value)
{
    if (!value_is_same(value, cell->value))
        cell_set(in, cell, value, cell->written);
}

Cell *variable_cell(Interpreter *in, const Variable *variable, Frame **holder)
{
    Frame *frame = in->at.frame;
    while (frame && frame->scope != variable->scope)
        frame = frame->parent;
    *holder = frame;
    return frame ? &frame->cells[variable->index] : NULL;
}

static bool is_assigned_within(const Variable *variable, const AstNode *node)
{
    size_t low = 0;
    size_t high = variable->definitions.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (variable->definitions.items[middle]->index < node->index)
            low = middle + 1;
        else
            high = middle;
    }
    return low < variable->definitions.count &&
           span_contains(node->span, variable->definitions.items[low]->span);
}

/* `width = 64` before a loop that assigns it is "some number" from the first turn on, which saves
 * nearly every loop of a constructor a second turn. */
static void widen_if_carried(Interpreter *in, const Variable *variable, Cell *cell,
                             const Frame *holder)
{
    const Loop *loop = in->at.loop;
    if (loop && loop->frame == holder && cell->written < loop->start && cell->read < loop->start &&
        is_assigned_within(variable, loop->node))
        cell_narrow(in, cell, value_widen_numbers(in, cell->value));
}

Value variable_load(Interpreter *in, const AstNode *name)
{
    ModuleInfo *module = in->at.module;
    const Variable *variable = scopes_variable(module->view.scopes, name);
    Frame *holder = NULL;
    Cell *cell = variable ? variable_cell(in, variable, &holder) : NULL;
    if (!cell)
        return in->unknown;
    if (cell->is_pending)
        import_pending(in, module, variable);
    if (holder == module->frame && holder != in->at.frame->function && cell->value.count)
        return cell->value;
    widen_if_carried(in, variable, cell, holder);
    Value value = cell_read(in, cell);
    if (value.count)
        return value;
    if (holder->scope->kind == SCOPE_CLASS) {
        const Cell *global = module_cell(in, module, name->name.id);
        if (global && global->value.count)
            return global->value;
    } else if (holder != module->frame) {
        return value;
    }
    value = module_fallback(in, module, name->name.id);
    if (holder == module->frame && !variable->definitions.count && module->finished) {
        cell->value = value;
        cell->is_fallback = true;
    }
    return value;
}

void variable_store(Interpreter *in, const AstNode *binder, Value value)
{
    const Variable *variable = scopes_variable(in->at.module->view.scopes, binder);
    Frame *holder = NULL;
    Cell *cell = variable ? variable_cell(in, variable, &holder) : NULL;
    if (!cell)
        return;
    if (holder->function == in->at.frame->function)
        cell_set(in, cell, value, in->clock);
    else /* `global` or `nonlocal`: other calls may come before or after this one */
        cell->value = value_join(in, cell->value, value);
}

Cell *variable_to_narrow(Interpreter *in, const AstNode *name)
{
    if (name->kind == AST_NAMED_EXPR)
        name = name->named_expr.target;
    if (name->kind != AST_NAME)
        return NULL;
    const Variable *variable = scopes_variable(in->at.module->view.scopes, name);
    Frame *holder = NULL;
    Cell *cell = variable ? variable_cell(in, variable, &holder) : NULL;
    return cell && holder->function == in->at.frame->function ? cell : NULL;
}

Fork fork_begin(Interpreter *in)
{
    Fork fork = {in->trail.count, in->undone.count, in->at.region, in->at.frame->function->jumps};
    in->at.region = ++in->clock;
    return fork;
}

/* Restores the variables, and keeps what the branch made of each on the `undone` stack. */
static void undo(Interpreter *in, const Fork *fork)
{
    uint32_t mark = ++in->mark;
    while (in->trail.count > fork->trail_mark) {
        Change old = in->trail.items[--in->trail.count];
        Cell *cell = old.cell;
        if (cell->mark != mark) {
            cell->mark = mark;
            cell->partner = (uint32_t)in->undone.count;
            VEC_PUSH(in->arena, &in->undone, (Change){cell, cell->value, cell->written});
        }
        cell->value = old.value;
        cell->written = old.written;
    }
}

void fork_switch(Interpreter *in, const Fork *fork)
{
    undo(in, fork);
    in->at.region = ++in->clock;
}

/* After a branch that may have left, all that follows is as uncertain as the branch was. */
static void fork_end(Interpreter *in, const Fork *fork)
{
    in->undone.count = fork->undone_mark;
    bool left = in->at.frame->function->jumps != fork->jumps;
    in->at.region = left ? ++in->clock : fork->outer_region;
}

static void set_to_either(Interpreter *in, Change first, Change second)
{
    Tick written = first.written < second.written ? first.written : second.written;
    Value value = value_join(in, first.value, second.value);
    if (written != first.cell->written || !value_is_same(value, first.cell->value))
        cell_set(in, first.cell, value, written);
}

static Change as_it_is(Cell *cell)
{
    return (Change){cell, cell->value, cell->written};
}

static void join_both(Interpreter *in, const Fork *fork)
{
    size_t first_end = in->undone.count;
    undo(in, fork);
    uint32_t changed_by_second = in->mark;
    for (size_t i = fork->undone_mark; i < first_end; i++) {
        Change first = in->undone.items[i];
        Change second = as_it_is(first.cell);
        if (first.cell->mark == changed_by_second) {
            second = in->undone.items[first.cell->partner];
            in->undone.items[first.cell->partner].cell = NULL;
        }
        set_to_either(in, first, second);
    }
    for (size_t i = first_end; i < in->undone.count; i++)
        if (in->undone.items[i].cell)
            set_to_either(in, as_it_is(in->undone.items[i].cell), in->undone.items[i]);
}

void fork_join(Interpreter *in, const Fork *fork, bool first_goes_on, bool second_goes_on)
{
    if (first_goes_on == second_goes_on) {
        join_both(in, fork);
    } else if (first_goes_on) {
        size_t first_end = in->undone.count;
        undo(in, fork);
        for (size_t i = fork->undone_mark; i < first_end; i++) {
            Change change = in->undone.items[i];
            cell_set(in, change.cell, change.value, change.written);
        }
    }
    fork_end(in, fork);
}

void fork_merge(Interpreter *in, const Fork *fork)
{
    join_both(in, fork);
    fork_end(in, fork);
}

/* Keeps each variable that this turn has changed, as it is at a `break` or `continue`. */
void jump_record(Interpreter *in)
{
    JumpTarget *target = in->at.frame->jump_target;
    in->at.frame->jumps++;
    if (!target)
        return;
    if (out_of_work(in) && target->pending.count > in->trail.count) {
        note_gap(in, (Gap){.kind = GAP_BUDGET, .at = in->at.run->view.function});
        return;
    }
    spend(in, in->trail.count - target->trail_mark);
    target->taken = true;
    for (size_t i = target->trail_mark; i < in->trail.count; i++)
        VEC_PUSH(in->arena, &target->pending, as_it_is(in->trail.items[i].cell));
}

/* A variable that changed only after the jump still has the value that the turn began with. */
void jumps_land(Interpreter *in, JumpTarget *target)
{
    if (!target->taken)
        return;
    size_t end = in->trail.count;
    for (size_t i = target->trail_mark; i < end; i++)
        set_to_either(in, as_it_is(in->trail.items[i].cell), in->trail.items[i]);
    VEC_EACH (Change, change, &target->pending)
        set_to_either(in, as_it_is(change->cell), *change);
}
