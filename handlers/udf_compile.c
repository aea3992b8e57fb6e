/* POST /udf/compile */
#include "handlers/compile.h"

static const Offer offers[] = {
    {.media_type = MEDIA_JSON},
    {.media_type = "text/x-cython"},
    {.media_type = MEDIA_BUNDLE},
    {0},
};

static const CompileRoute route = {JOB_UDF, offers};

Response handle_udf_compile(const Services *services, const Request *request)
{
    return compile_from_alias(&route, services, request);
}

Response handle_udf_compile_slowly(const Services *services, const Request *request)
{
    return compile_in_full(&route, services, request);
}
