#include "compiler/rewrite/styles/style.h"
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/emit/commit.h"
#include "compiler/rewrite/styles/flat.h"
#include "compiler/rewrite/styles/fold.h"
#include "compiler/rewrite/styles/graphs/emit.h"
#include "compiler/rewrite/styles/opt/opt.h"

typedef void FunctionPass(Rewrite *rewrite, Unit *unit, const AstNode *function);

static void edit_entries(Rewrite *rewrite, FunctionPass *pass)
{
    for (Unit *unit = rewrite->units; unit < rewrite->units + rewrite->unit_count; unit++) {
        AstVec entries = graph_entries(rewrite, unit);
        VEC_EACH (const AstNode *const, function, &entries)
            pass(rewrite, unit, *function);
    }
    rewrite_commit(rewrite);
}

void style_prepare(Rewrite *rewrite)
{
    if (rewrite->options.style == STYLE_OPT)
        opt_start(rewrite);
}

void style_apply(Rewrite *rewrite)
{
    if (rewrite->options.fold)
        edit_entries(rewrite, fold_function);
    if (rewrite->options.style == STYLE_FLAT)
        edit_entries(rewrite, flatten_function);
    graphs_emit(rewrite);
    if (rewrite->options.style == STYLE_OPT)
        opt_finish(rewrite);
}
