#include "handlers/routes.h"

const Route routes[ROUTE_COUNT] = {
    {"/rewrite", handle_rewrite, handle_rewrite_slowly, .is_post = true},
    {"/udf/compile", handle_udf_compile, handle_udf_compile_slowly, .is_post = true},
    {ARTIFACTS_PREFIX, handle_artifact, handle_artifact_slowly, .is_prefix = true},
    {"/packs", .answer = handle_packs},
    {PACKS_PREFIX, handle_pack, .is_prefix = true},
    {"/healthz", handle_health, .is_public = true},
    {"/readyz", handle_readiness, .is_public = true},
    {"/version", .answer = handle_version},
    {"/metrics", .answer = handle_metrics},
    {"/openapi.yaml", handle_spec, .is_public = true},
    {PAGE_PREFIX, handle_page_file, .is_prefix = true, .is_public = true},
    {"/", handle_index, .is_public = true},
};

const Route *route_find(const char *path)
{
    Str text = str_from(path);
    for (const Route *route = routes; route < routes + ROUTE_COUNT; route++)
        if (route->is_prefix ? str_starts_with(text, route->path) : str_is(text, route->path))
            return route;
    return NULL;
}

static Response refuse_path(const char *path)
{
    Nearest nearest = {.wanted = path};
    for (size_t i = 0; i < ROUTE_COUNT; i++)
        nearest_offer(&nearest, routes[i].path);
    return response_problem(PROBLEM_NOT_FOUND, "there is no route %.80s; did you mean %s?", path,
                            nearest.best);
}

Response route_refusal(const Route *route, const Request *request)
{
    if (!route)
        return refuse_path(request->path);
    const char *method = request->method;
    if (route->is_post ? string_equal(method, "POST")
                       : string_equal(method, "GET") || string_equal(method, "HEAD"))
        return (Response){0};
    const char *allow = route->is_post ? "POST" : "GET, HEAD";
    Response response = response_problem(PROBLEM_WRONG_METHOD, "%s takes %s, not %.20s",
                                         route->path, allow, method);
    response.allow = allow;
    return response;
}
