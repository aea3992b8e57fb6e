/* GET /artifacts/{key}/{name} */
#include "handlers/routes.h"
#include "storage/percent.h"
#include "storage/platform.h"
#include <stdlib.h>
#include <string.h>

static Response not_found(void)
{
    return response_problem(PROBLEM_NOT_FOUND, "there is no such artifact; if it was evicted, "
                                               "send the request that made it again");
}

/* Returns the name, still percent-encoded, or NULL. */
static const char *split_path(const Request *request, Digest *key)
{
    const char *hex = request->path + strlen(ARTIFACTS_PREFIX);
    const char *slash = strchr(hex, '/');
    return slash && digest_from_hex(hex, (size_t)(slash - hex), key) ? slash + 1 : NULL;
}

static const EntryArtifact *find_artifact(const Entry *entry, const char *encoded_name)
{
    char *name = allocated(strdup(encoded_name));
    size_t length = percent_decode(name);
    const EntryArtifact *artifact =
        length == strlen(name) ? entry_find_artifact(entry, name) : NULL;
    free(name);
    return artifact;
}

/* The tag may be weak, or one of several. */
static bool client_has(const Request *request, const EntryArtifact *artifact)
{
    DigestHex hex = digest_to_hex(&artifact->sha256);
    return string_equal(request->if_none_match, "*") || strstr(request->if_none_match, hex.text);
}

static Response respond(Entry *entry, const char *name, const Request *request)
{
    const EntryArtifact *artifact = entry ? find_artifact(entry, name) : NULL;
    if (!artifact) {
        entry_release(entry);
        return not_found();
    }
    Response response = response_artifact(entry, artifact);
    response.etag = &artifact->sha256;
    response.immutable = true;
    if (client_has(request, artifact))
        response.status = HTTP_NOT_MODIFIED;
    return response;
}

Response handle_artifact(const Services *services, const Request *request)
{
    Digest key;
    const char *name = split_path(request, &key);
    if (!name)
        return not_found();
    Entry *entry = cache_find_local(services->cache, BY_KEY, &key);
    if (!entry && cache_stats(services->cache, TIER_SHARED))
        return (Response){0};
    return respond(entry, name, request);
}

Response handle_artifact_slowly(const Services *services, const Request *request)
{
    Digest key;
    const char *name = split_path(request, &key);
    return respond(cache_find(services->cache, &key, NULL), name, request);
}
