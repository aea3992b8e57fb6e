#include "handlers/http.h"
#include "storage/platform.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

Response response_constant(const char *media_type, Str body)
{
    return (Response){.status = HTTP_OK, .media_type = media_type, .body = body};
}

Response response_owning(const char *media_type, char *text)
{
    Response response = response_constant(media_type, str_from(allocated(text)));
    response.owned = text;
    return response;
}

Response response_reply(Entry *entry)
{
    const EntryContent *content = &entry->content;
    return (Response){.status = content->status,
                      .media_type = content->status == HTTP_OK ? MEDIA_JSON : MEDIA_PROBLEM,
                      .body = {content->reply, content->reply_size},
                      .entry = entry};
}

Response response_artifact(Entry *entry, const EntryArtifact *artifact)
{
    return (Response){.status = HTTP_OK,
                      .media_type = artifact->media_type,
                      .body = {artifact->data, artifact->size},
                      .entry = entry};
}

void response_release(Response *response)
{
    entry_release(response->entry);
    free(response->owned);
    *response = (Response){0};
}

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static Str strip(Str text)
{
    size_t start = 0;
    size_t end = text.length;
    while (start < end && is_blank(text.data[start]))
        start++;
    while (end > start && is_blank(text.data[end - 1]))
        end--;
    return str_slice(text, start, end);
}

Str header_next(Str *rest, char separator)
{
    size_t end = 0;
    for (bool quoted = false; end < rest->length && (quoted || rest->data[end] != separator); end++)
        quoted ^= rest->data[end] == '"' && !(quoted && rest->data[end - 1] == '\\');
    Str item = strip(str_slice(*rest, 0, end));
    *rest = str_slice(*rest, end < rest->length ? end + 1 : end, rest->length);
    return item;
}

bool header_token_is(Str token, const char *name)
{
    return token.length == strlen(name) && strncasecmp(token.data, name, token.length) == 0;
}

Str header_main_value(Str value)
{
    return header_next(&value, ';');
}

Str header_parameter(Str value, const char *name)
{
    header_next(&value, ';');
    while (value.length) {
        Str parameter = header_next(&value, ';');
        if (!header_token_is(header_next(&parameter, '='), name))
            continue;
        parameter = strip(parameter);
        bool quoted = parameter.length >= 2 && str_starts_with(parameter, "\"") &&
                      str_ends_with(parameter, "\"");
        return quoted ? str_slice(parameter, 1, parameter.length - 1) : parameter;
    }
    return (Str){0};
}
