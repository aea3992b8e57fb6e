/* The last line of defence for time and memory. Past `work_limit` the interpreter stops entering
 * calls and goes on with less precision. If even that takes more than the code's size can explain,
 * the root or module-level statement is abandoned, with a gap. All memory is the arena's, so there
 * is nothing to release on the way out. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <setjmp.h>

/* The total grows with the modules that run, so that time and memory are linear in them whatever
 * they do. Real zoos take a few steps for each node. */
enum {
    BASE_WORK = 3000000,
    WORK_PER_NODE = 16,
    ROOT_WORK = 4000000,
    METHODS_SHARE = 2,
    GRACE = 500,
    GRACE_PER_BYTE = 4,
};

struct Guard {
    jmp_buf exit;
    Guard *outer;
    Place at;
    size_t gathered, trail, undone;
    size_t work_limit, hard_limit;
    unsigned nesting;
};

/* Undoes what the interrupted calls and constructors would have undone on returning. */
static void leave_calls(Interpreter *in, const Guard *guard)
{
    for (const Run *run = in->at.run; run && run != guard->at.run;
         run = (const Run *)run->view.caller) {
        if (run->function) {
            run->function->definition->active--;
            run->function->definition->is_escaping = false;
        }
    }
    for (const Built *built = in->at.built; built != guard->at.built; built = built->outer) {
        class_info(built->first->cls)->nested--;
        class_info(built->first->cls)->being_built = built->outer_of_class;
    }
}

_Noreturn void abandon(Interpreter *in)
{
    Guard *guard = in->guard;
    leave_calls(in, guard);
    in->at = guard->at;
    in->gathered.count = guard->gathered;
    in->trail.count = guard->trail;
    in->undone.count = guard->undone;
    in->nesting = guard->nesting;
    if (in->at.frame)
        in->at.frame->jump_target = NULL;
    longjmp(guard->exit, 1);
}

void budget_start(Interpreter *in)
{
    in->total_limit = BASE_WORK;
    in->work_limit = in->hard_limit = SIZE_MAX / 2; /* outside run_guarded */
}

void budget_add_module(Interpreter *in, const AstTree *tree)
{
    in->total_limit += (size_t)WORK_PER_NODE * tree->node_count;
}

void reserve_work_for_methods(Interpreter *in)
{
    size_t wanted = in->result.work + (in->total_limit / METHODS_SHARE);
    if (in->total_limit < wanted)
        in->total_limit = wanted;
}

static void set_limits(Interpreter *in, Origin code)
{
    size_t work = in->result.work;
    size_t size = code.node->span.end - code.node->span.start;
    size_t wanted = work + ROOT_WORK;
    in->work_limit = wanted < in->total_limit ? wanted : in->total_limit;
    in->hard_limit =
        (work > in->work_limit ? work : in->work_limit) + GRACE + (GRACE_PER_BYTE * size);
    idle_reset(in);
}

void run_guarded(Interpreter *in, Origin code, Task *task, void *subject)
{
    Guard guard = {.outer = in->guard,
                   .at = in->at,
                   .gathered = in->gathered.count,
                   .trail = in->trail.count,
                   .undone = in->undone.count,
                   .work_limit = in->work_limit,
                   .hard_limit = in->hard_limit,
                   .nesting = in->nesting};
    size_t start = in->result.work;
    in->guard = &guard;
    set_limits(in, code);
    if (setjmp(guard.exit) == 0)
        task(in, subject);
    else
        note_gap(in, (Gap){.kind = GAP_BUDGET, .at = code});
    /* An import has a budget of its own, and takes nothing from the code that it interrupted. */
    size_t spent = guard.outer ? in->result.work - start : 0;
    in->work_limit = guard.work_limit + spent;
    in->hard_limit = guard.hard_limit + spent;
    in->guard = guard.outer;
}
