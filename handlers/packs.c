/* GET /packs and GET /packs/{name} */
#include "handlers/routes.h"
#include <string.h>

Response handle_packs(const Services *services, const Request *request)
{
    (void)services, (void)request;
    json_t *packs = json_pack("{so}", "packs", job_packs());
    Response response = response_owning(MEDIA_JSON, json_dumps(packs, JSON_SORT_KEYS));
    json_decref(packs);
    return response;
}

Response handle_pack(const Services *services, const Request *request)
{
    (void)services;
    Refusal refusal;
    Str text = job_pack(request->path + strlen(PACKS_PREFIX), &refusal);
    return text.data ? response_constant(MEDIA_JSON, text)
                     : response_problem(PROBLEM_NOT_FOUND, "%s", refusal.message);
}
