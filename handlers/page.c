/* The page for browsers, and its files. */
#include "compiler/base/embedded.h"
#include "handlers/accept.h"
#include "handlers/routes.h"
#include <string.h>

extern const EmbeddedFile page_files[];

static const char *media_type_of(Str name)
{
    static const char *const types[][2] = {{".html", "text/html"},
                                           {".css", "text/css"},
                                           {".js", "text/javascript"},
                                           {".svg", "image/svg+xml"}};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (str_ends_with(name, types[i][0]))
            return types[i][1];
    return "text/plain";
}

static Response respond_with_file(const char *name)
{
    for (const EmbeddedFile *file = page_files; file->name; file++) {
        if (!string_equal(file->name, name))
            continue;
        Response response = response_constant(media_type_of(str_from(name)), file->bytes);
        response.is_page = true;
        return response;
    }
    return response_problem(PROBLEM_NOT_FOUND, "the page has no file %.80s", name);
}

Response handle_index(const Services *services, const Request *request)
{
    (void)services;
    if (accept_preference(request->accept, "text/html") >
        accept_preference(request->accept, "text/plain"))
        return respond_with_file("index.html");
    Response response = response_constant(
        "text/plain",
        STR("Graft " GRAFT_VERSION ": compilation as a service\n\n"
            "POST /rewrite                 edit MindSpore and PyTorch source by rule\n"
            "POST /udf/compile             compile a Pregel or PIE class\n"
            "GET  /artifacts/{key}/{name}  a file that either has made\n"
            "GET  /packs /packs/{name}     the packs of rules that a request can use\n"
            "GET  /openapi.yaml            the reference for every route\n"
            "GET  /healthz /readyz /version /metrics\n\n"
            "In a browser, this address is a page to try it on.\n"));
    response.is_page = true;
    return response;
}

Response handle_page_file(const Services *services, const Request *request)
{
    (void)services;
    return respond_with_file(request->path + strlen(PAGE_PREFIX));
}
