/* POST /rewrite */
#include "handlers/compile.h"

static const Offer offers[] = {
    {.media_type = MEDIA_JSON},
    {.media_type = "text/x-diff", .emit = "diff"},
    {.media_type = "text/x-python", .emit = "code", .one_per_file = true},
    {.media_type = "text/vnd.graphviz", .emit = "dot"},
    {0},
};

static const CompileRoute route = {JOB_REWRITE, offers};

Response handle_rewrite(const Services *services, const Request *request)
{
    return compile_from_alias(&route, services, request);
}

Response handle_rewrite_slowly(const Services *services, const Request *request)
{
    return compile_in_full(&route, services, request);
}
