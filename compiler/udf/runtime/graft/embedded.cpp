/* The query's functions, exported to a host that loads the library. It imports the module first,
 * holds the interpreter lock during each call, and loads one copy of the library per fragment. */
#ifdef GRAFT_EMBEDDED
#include "embedded.h"

void PEval(python_grape::Fragment &, python_grape::Context<void, void> &);

#pragma GCC visibility push(default)
extern "C" {

void graft_start(const GraftHost *host)
{
    python_grape::Context<void, void> context;
    PEval(*host, context);
}

GraftState graft_round(const GraftBytes *received, GraftBytes *sent)
{
    return graft::run_round(received, sent);
}

const GraftActivity *graft_activity()
{
    return &graft::query_activity();
}

const GraftFailure *graft_failure()
{
    return &graft::query_failure();
}

const GraftResult *graft_result()
{
    return graft::query_result(false);
}

void graft_finish()
{
    graft::finish_query();
}
}
#pragma GCC visibility pop
#endif
