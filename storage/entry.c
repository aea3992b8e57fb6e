#include "storage/entry.h"
#include "storage/platform.h"
#include "storage/record.h"
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    CHECKSUM_SIZE = sizeof(uint64_t),
    LOWEST_STATUS = 200,
    HIGHEST_STATUS = 499
};

static void put_content(RecordWriter *writer, const EntryContent *content)
{
    record_put_number(writer, ENTRY_FORMAT);
    record_put_digest(writer, &content->key);
    record_put_number(writer, content->status);
    record_put_text(writer, content->reply, content->reply_size);
    record_put_number(writer, content->artifact_count);
    for (size_t i = 0; i < content->artifact_count; i++) {
        const EntryArtifact *artifact = &content->artifacts[i];
        record_put_string(writer, artifact->name);
        record_put_string(writer, artifact->media_type);
        record_put_digest(writer, &artifact->sha256);
        record_put_text(writer, artifact->data, artifact->size);
    }
}

static uint64_t checksum_of(const char *block, size_t size)
{
    return XXH3_64bits(block + CHECKSUM_SIZE, size - CHECKSUM_SIZE);
}

static void seal(char *block, size_t size)
{
    record_put_number(&(RecordWriter){block, 0}, checksum_of(block, size));
}

static bool is_sealed(const char *block, size_t size)
{
    RecordReader reader = {.data = block, .left = size};
    uint64_t checksum = record_get_number(&reader);
    return !reader.failed && checksum == checksum_of(block, size);
}

char *entry_encode(const EntryContent *content, size_t *size)
{
    RecordWriter measure = {.size = CHECKSUM_SIZE};
    put_content(&measure, content);
    char *block = malloc(measure.size);
    if (!block)
        return NULL;
    put_content(&(RecordWriter){block, CHECKSUM_SIZE}, content);
    seal(block, measure.size);
    *size = measure.size;
    return block;
}

static bool get_artifacts(RecordReader *reader, EntryContent *content)
{
    content->artifact_count = record_get_count(reader, DIGEST_SIZE);
    content->artifacts = calloc(content->artifact_count + 1, sizeof(EntryArtifact));
    if (!content->artifacts)
        return false;
    for (size_t i = 0; i < content->artifact_count; i++) {
        EntryArtifact *artifact = &content->artifacts[i];
        artifact->name = record_get_string(reader);
        artifact->media_type = record_get_string(reader);
        artifact->sha256 = record_get_digest(reader);
        artifact->data = record_get_text(reader, &artifact->size);
    }
    return true;
}

static bool get_content(RecordReader *reader, EntryContent *content)
{
    if (record_get_number(reader) != ENTRY_FORMAT)
        return false;
    content->key = record_get_digest(reader);
    uint64_t status = record_get_number(reader);
    content->status = (unsigned)status;
    content->reply = record_get_text(reader, &content->reply_size);
    return status >= LOWEST_STATUS && status <= HIGHEST_STATUS && get_artifacts(reader, content) &&
           record_finished(reader);
}

static Entry *adopt_sealed(char *block, size_t size)
{
    Entry *entry = NEW(Entry);
    entry->block = block;
    entry->size = size;
    atomic_init(&entry->references, 1);
    if (get_content(&(RecordReader){block + CHECKSUM_SIZE, size - CHECKSUM_SIZE}, &entry->content))
        return entry;
    entry_release(entry);
    return NULL;
}

Entry *entry_adopt(char *block, size_t size)
{
    if (is_sealed(block, size))
        return adopt_sealed(block, size);
    free(block);
    return NULL;
}

Entry *entry_copy(const void *block, size_t size)
{
    char *copy = size ? malloc(size) : NULL;
    return copy ? entry_adopt(memcpy(copy, block, size), size) : NULL;
}

Entry *entry_prefix_artifact(Entry *entry, size_t index, const char *prefix, size_t size)
{
    const EntryArtifact *artifact = &entry->content.artifacts[index];
    size_t at = (size_t)(artifact->data - entry->block);
    size_t whole_size = entry->size + size;
    char *block = malloc(whole_size);
    if (block) {
        char *rest = mempcpy(mempcpy(block, entry->block, at), prefix, size);
        memcpy(rest, artifact->data, entry->size - at);
        /* A text's length stands just before it. */
        record_put_number(&(RecordWriter){block, at - sizeof(uint64_t)}, size + artifact->size);
        seal(block, whole_size);
    }
    entry_release(entry);
    return block ? adopt_sealed(block, whole_size) : NULL;
}

Entry *entry_retain(Entry *entry)
{
    atomic_fetch_add_explicit(&entry->references, 1, memory_order_relaxed);
    return entry;
}

void entry_release(Entry *entry)
{
    if (!entry || atomic_fetch_sub(&entry->references, 1) > 1)
        return;
    free(entry->content.artifacts);
    free(entry->block);
    free(entry);
}

Entry *entry_if_keyed(Entry *entry, const Digest *key)
{
    if (entry && digest_equal(&entry->content.key, key))
        return entry;
    entry_release(entry);
    return NULL;
}

const EntryArtifact *entry_find_artifact(const Entry *entry, const char *name)
{
    for (size_t i = 0; i < entry->content.artifact_count; i++)
        if (strcmp(entry->content.artifacts[i].name, name) == 0)
            return &entry->content.artifacts[i];
    return NULL;
}
