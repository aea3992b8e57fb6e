#include "handlers/result.h"
#include "handlers/problem.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static int append_chunk(const char *chunk, size_t size, void *buffer)
{
    buffer_append(buffer, (Str){chunk, size});
    return 0;
}

/* Takes over the reference to `value`. */
static Str line_of(json_t *value, Arena *arena)
{
    Buffer text = {.arena = arena};
    if (json_dump_callback(value, append_chunk, &text, JSON_COMPACT) != 0)
        abort(); /* a compiler wrote text that is not UTF-8: half a reply must not be cached */
    json_decref(value);
    buffer_putc(&text, '\n');
    return buffer_text(&text);
}

static const char *artifact_url(Arena *arena, const DigestHex *key, const char *name)
{
    Buffer url = {.arena = arena};
    buffer_printf(&url, "/artifacts/%s/", key->text);
    for (const char *next = name; *next; next++) {
        unsigned char byte = (unsigned char)*next;
        if (isalnum(byte) || strchr("-._~/", byte))
            buffer_putc(&url, *next);
        else
            buffer_printf(&url, "%%%02X", byte);
    }
    return buffer_text(&url).data;
}

static bool is_bundle(const char *media_type)
{
    return string_equal(media_type, MEDIA_BUNDLE);
}

static json_t *describe_artifacts(const EntryContent *content, const DigestHex *key, Arena *arena)
{
    json_t *list = json_array();
    for (size_t i = 0; i < content->artifact_count; i++) {
        const EntryArtifact *artifact = &content->artifacts[i];
        DigestHex sha256 = digest_to_hex(&artifact->sha256);
        size_t size = artifact->size;
        if (is_bundle(artifact->media_type))
            size += job_bundle_start().length;
        json_array_append_new(list, json_pack("{ss ss ss sI ss}", "name", artifact->name, "url",
                                              artifact_url(arena, key, artifact->name),
                                              "media_type", artifact->media_type, "size",
                                              (json_int_t)size, "sha256", sha256.text));
    }
    return list;
}

static Digest artifact_digest(const Artifact *artifact)
{
    static Hasher start; /* a worker has one thread */
    Str bytes = artifact->bytes;
    if (!is_bundle(artifact->media_type))
        return digest_of(bytes.data, bytes.length);
    if (!start.context)
        start = hasher_of_prefix(job_bundle_start().data, job_bundle_start().length);
    return digest_after_prefix(start, bytes.data, bytes.length);
}

static json_t *success_reply(const JobResult *result, EntryContent *content, Arena *arena)
{
    content->status = HTTP_OK;
    content->artifacts = ARENA_ARRAY(arena, EntryArtifact, result->artifacts.count + 1);
    VEC_EACH (const Artifact, artifact, &result->artifacts) {
        Str bytes = artifact->bytes;
        content->artifacts[content->artifact_count++] =
            (EntryArtifact){artifact->name, artifact->media_type, artifact_digest(artifact),
                            bytes.data, bytes.length};
    }
    DigestHex key = digest_to_hex(&content->key);
    json_t *reply = json_pack("{ss}", "key", key.text);
    json_object_update(reply, result->fields);
    json_object_set(reply, "diagnostics", result->diagnostics);
    json_object_set_new(reply, "artifacts", describe_artifacts(content, &key, arena));
    return reply;
}

static const json_t *first_of_severity(const json_t *diagnostics, const char *severity,
                                       size_t *count)
{
    const json_t *first = NULL;
    size_t index;
    const json_t *diagnostic;
    json_array_foreach (diagnostics, index, diagnostic)
        if (string_equal(option_string(diagnostic, "severity"), severity) && !(*count)++)
            first = diagnostic;
    return first;
}

/* One line for clients that read no further: "a.py:3:1: invalid syntax (and 2 more)". If there is
 * no error, it is `excuse` and the first warning. */
static const char *summarise(const json_t *diagnostics, const char *excuse, Arena *arena)
{
    Buffer line = {.arena = arena};
    size_t count = 0;
    const json_t *first = first_of_severity(diagnostics, "error", &count);
    if (!first) {
        first = first_of_severity(diagnostics, "warning", &count);
        if (!first)
            return excuse;
        buffer_printf(&line, "%s: ", excuse);
    }
    if (option_string(first, "file"))
        buffer_printf(&line, "%s:%lld:%lld: ", option_string(first, "file"),
                      json_integer_value(json_object_get(first, "line")),
                      json_integer_value(json_object_get(first, "column")));
    buffer_puts(&line, option_string(first, "message"));
    if (count > 1)
        buffer_printf(&line, " (and %zu more)", count - 1);
    return buffer_text(&line).data;
}

static json_t *problem_of(const JobResult *result, ProblemKind kind, const char *excuse,
                          Arena *arena)
{
    Problem problem;
    problem_set(&problem, kind, "%s", summarise(result->diagnostics, excuse, arena));
    json_t *document = problem_to_json(&problem);
    json_object_set(document, "diagnostics", result->diagnostics);
    json_t *needs = json_object_get(result->fields, "needs");
    if (needs)
        json_object_set(document, "needs", needs);
    return document;
}

static json_t *problem_reply(const JobResult *result, EntryContent *content, Arena *arena)
{
    ProblemKind kind =
        result->outcome == JOB_BAD_OPTIONS ? PROBLEM_BAD_OPTION : PROBLEM_UNCOMPILABLE;
    content->status = problem_status(kind);
    return problem_of(result, kind, "a warning fails a strict request", arena);
}

static void add_refusal(const JobResult *result, EntryContent *content, Arena *arena)
{
    const char *excuse = "the result is incomplete, and the option \"partial\" is not set";
    Str text = line_of(problem_of(result, PROBLEM_INCOMPLETE, excuse, arena), arena);
    content->artifacts[content->artifact_count++] = (EntryArtifact){
        RESULT_REFUSAL, MEDIA_PROBLEM, digest_of(text.data, text.length), text.data, text.length};
}

char *result_encode(const Job *job, const JobResult *result, const Digest *key, Arena *arena,
                    size_t *size)
{
    EntryContent content = {.key = *key};
    Str reply = line_of(result->outcome == JOB_DONE ? success_reply(result, &content, arena)
                                                    : problem_reply(result, &content, arena),
                        arena);
    if (result->outcome == JOB_DONE && json_is_false(json_object_get(result->fields, "complete")) &&
        !option_flag(job->options, "partial"))
        add_refusal(result, &content, arena);
    content.reply = reply.data;
    content.reply_size = reply.length;
    char *block = entry_encode(&content, size);
    if (!block)
        arena_exhausted();
    return block;
}
