/* The routes that tell of the service itself. */
#include "compiler/base/embedded.h"
#include "handlers/result.h"
#include "handlers/routes.h"
#include "storage/database.h"

extern const EmbeddedFile openapi_files[];

Response handle_health(const Services *services, const Request *request)
{
    (void)services, (void)request;
    return response_constant(MEDIA_JSON, STR("{\"status\":\"ok\"}\n"));
}

Response handle_readiness(const Services *services, const Request *request)
{
    const char *reason = services->why_not_ready(services->context);
    return reason ? response_problem(PROBLEM_NOT_READY, "%s", reason)
                  : handle_health(services, request);
}

Response handle_version(const Services *services, const Request *request)
{
    (void)request;
    const Limits *limits = &services->limits;
    json_t *version =
        json_pack("{ss ss ss ss s{si si si}}", "product", "graft", "version", GRAFT_VERSION,
                  "compiler", job_compiler_build(), "parser", job_parser_version(), "formats",
                  "reply", REPLY_FORMAT, "entry", ENTRY_FORMAT, "database", DATABASE_SCHEMA);
    json_object_set_new(version, "limits",
                        json_pack("{sI sI sI sf}", "body_size", (json_int_t)limits->max_body_size,
                                  "file_size", (json_int_t)limits->max_file_size, "files",
                                  (json_int_t)limits->max_files, "answer_seconds",
                                  services->answer_seconds));
    Response response = response_owning(MEDIA_JSON, json_dumps(version, JSON_COMPACT));
    json_decref(version);
    return response;
}

Response handle_metrics(const Services *services, const Request *request)
{
    (void)request;
    return response_owning("text/plain; version=0.0.4",
                           services->render_metrics(services->context));
}

Response handle_spec(const Services *services, const Request *request)
{
    (void)services, (void)request;
    return response_constant("application/yaml", openapi_files[0].bytes);
}
