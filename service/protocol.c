#include "service/protocol.h"
#include "storage/record.h"
#include <stdlib.h>
#include <string.h>

static void put_order(RecordWriter *writer, const Order *order)
{
    const Job *job = &order->job;
    record_put_digest(writer, &order->key);
    record_put_number(writer, job->kind);
    record_put_number(writer, job->single_source);
    record_put_string(writer, order->options);
    record_put_number(writer, job->file_count);
    for (size_t i = 0; i < job->file_count; i++) {
        record_put_string(writer, job->files[i].path);
        record_put_text(writer, job->files[i].text.data, job->files[i].text.length);
    }
}

Message protocol_encode_order(const Order *order)
{
    RecordWriter measure = {0};
    put_order(&measure, order);
    RecordWriter writer = {.data = malloc(measure.size)};
    put_order(&writer, order);
    return (Message){writer.data, writer.size};
}

bool protocol_decode_order(Message message, Arena *arena, Order *order)
{
    RecordReader reader = {.data = message.data, .left = message.size};
    order->key = record_get_digest(&reader);
    uint64_t kind = record_get_number(&reader);
    bool single_source = record_get_number(&reader);
    order->options = record_get_string(&reader);
    size_t count = record_get_count(&reader, 2 * sizeof(uint64_t));
    JobFile *files = ARENA_ARRAY(arena, JobFile, count);
    for (size_t i = 0; i < count; i++) {
        files[i].path = record_get_string(&reader);
        files[i].text.data = record_get_text(&reader, &files[i].text.length);
    }
    if (!record_finished(&reader) || kind >= JOB_KIND_COUNT || !count)
        return false;
    order->job = (Job){(JobKind)kind, single_source, files, count};
    return true;
}

static bool is_media_type(const char *text)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789/.+-");
    return length && length < 64 && !text[length];
}

static Entry *with_whole_bundle(Entry *entry, Message start)
{
    for (size_t i = 0; entry && i < entry->content.artifact_count; i++)
        if (string_equal(entry->content.artifacts[i].media_type, MEDIA_BUNDLE))
            return entry_prefix_artifact(entry, i, start.data, start.size);
    return entry;
}

Entry *protocol_decode_answer(Message message, const Digest *key, Message bundle_start)
{
    Entry *entry = entry_if_keyed(entry_adopt(message.data, message.size), key);
    for (size_t i = 0; entry && i < entry->content.artifact_count; i++) {
        if (!is_media_type(entry->content.artifacts[i].media_type)) {
            entry_release(entry);
            return NULL;
        }
    }
    return with_whole_bundle(entry, bundle_start);
}
