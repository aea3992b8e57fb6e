#include "storage/disk_writer.h"
#include "storage/platform.h"
#include <stdlib.h>
#include <sys/queue.h>

#define MAX_QUEUED_BYTES (64 * MIB)
#define MAX_ENTRY_SIZE (512 * MIB) /* SQLite refuses a row of 10^9 bytes */
#define MAX_QUEUED_CHANGES 65536
/* Results that arrive together share a commit. */
#define BATCH_DELAY (10 * MILLISECOND)
#define IDLE_INTERVAL SECOND

/* All that is to be written about one key. */
typedef struct Change {
    Digest key;
    Micros used;
    Entry *entry; /* NULL if it is stored already */
    Digest alias;
    bool has_alias;
    STAILQ_ENTRY(Change) link;
} Change;

typedef STAILQ_HEAD(, Change) Changes;

struct DiskWriter {
    CacheFile *file;
    MemoryTier *memory;
    size_t capacity;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    Changes queue;
    DigestIndex queued;
    size_t queued_count;
    size_t queued_bytes;
    bool stopping;
};

static bool write_batch(DiskWriter *writer, const Changes *batch)
{
    Database *database = cache_file_begin(writer->file);
    if (!database)
        return false;
    for (const Change *change = STAILQ_FIRST(batch); change; change = STAILQ_NEXT(change, link)) {
        if (change->entry)
            database_put(database, change->entry, change->used);
        else
            database_mark_used(database, &change->key, change->used);
        if (change->has_alias)
            database_add_alias(database, &change->key, &change->alias);
    }
    database_evict(database, writer->capacity);
    return cache_file_commit(writer->file);
}

static void finish_batch(DiskWriter *writer, const Changes *batch, bool stored)
{
    for (Change *change = STAILQ_FIRST(batch), *next; change; change = next) {
        next = STAILQ_NEXT(change, link);
        if (change->entry)
            memory_tier_unpin(writer->memory, &change->key, stored);
        entry_release(change->entry);
        free(change);
    }
}

/* Waits for a batch, which may be empty. Returns false if it is the last. */
static bool take_batch(DiskWriter *writer, Changes *batch)
{
    pthread_mutex_lock(&writer->mutex);
    if (!writer->stopping && !writer->queued_bytes)
        condition_wait_until(&writer->wake, &writer->mutex, clock_now() + IDLE_INTERVAL);
    if (!writer->stopping)
        condition_wait_until(&writer->wake, &writer->mutex, clock_now() + BATCH_DELAY);
    STAILQ_INIT(batch);
    STAILQ_CONCAT(batch, &writer->queue);
    for (const Change *change = STAILQ_FIRST(batch); change; change = STAILQ_NEXT(change, link))
        digest_index_remove(&writer->queued, &change->key);
    writer->queued_count = writer->queued_bytes = 0;
    bool more = !writer->stopping;
    pthread_mutex_unlock(&writer->mutex);
    return more;
}

static void *write_until_stopped(void *argument)
{
    DiskWriter *writer = argument;
    for (bool more = true; more;) {
        Changes batch;
        more = take_batch(writer, &batch);
        cache_file_repair(writer->file);
        if (!STAILQ_EMPTY(&batch))
            finish_batch(writer, &batch, write_batch(writer, &batch));
    }
    return NULL;
}

DiskWriter *disk_writer_start(CacheFile *file, size_t capacity, MemoryTier *memory)
{
    DiskWriter *writer = NEW(DiskWriter);
    writer->file = file;
    writer->memory = memory;
    writer->capacity = capacity;
    pthread_mutex_init(&writer->mutex, NULL);
    pthread_cond_init(&writer->wake, NULL);
    STAILQ_INIT(&writer->queue);
    write_batch(writer, &writer->queue); /* the capacity may be less than it was */
    thread_start_or_abort(&writer->thread, write_until_stopped, writer);
    return writer;
}

void disk_writer_stop(DiskWriter *writer)
{
    pthread_mutex_lock(&writer->mutex);
    writer->stopping = true;
    pthread_cond_signal(&writer->wake);
    pthread_mutex_unlock(&writer->mutex);
    pthread_join(writer->thread, NULL);
    free(writer);
}

/* NULL if the queue is full. */
static Change *note_use(DiskWriter *writer, const Digest *key, const Digest *alias)
{
    Change *change = digest_index_find(&writer->queued, key);
    if (!change) {
        if (writer->queued_count == MAX_QUEUED_CHANGES)
            return NULL;
        change = NEW(Change);
        change->key = *key;
        digest_index_add(&writer->queued, &change->key);
        STAILQ_INSERT_TAIL(&writer->queue, change, link);
        writer->queued_count++;
    }
    change->used = clock_wall();
    if (alias && !change->has_alias) {
        change->alias = *alias;
        change->has_alias = true;
    }
    return change;
}

bool disk_writer_put(DiskWriter *writer, Entry *entry, const Digest *alias)
{
    if (entry->size > MAX_ENTRY_SIZE || entry->size + ENTRY_OVERHEAD > writer->capacity)
        return false;
    pthread_mutex_lock(&writer->mutex);
    Change *change = note_use(writer, &entry->content.key, alias);
    bool accepted = change && !change->entry && writer->queued_bytes < MAX_QUEUED_BYTES;
    if (accepted) {
        change->entry = entry_retain(entry);
        if (!writer->queued_bytes)
            pthread_cond_signal(&writer->wake);
        writer->queued_bytes += entry->size;
    }
    pthread_mutex_unlock(&writer->mutex);
    return accepted;
}

void disk_writer_touch(DiskWriter *writer, const Digest *key, const Digest *alias)
{
    pthread_mutex_lock(&writer->mutex);
    note_use(writer, key, alias);
    pthread_mutex_unlock(&writer->mutex);
}
