/* The one thread that writes the cache's file, in batches, so that no request waits for the disk.
 */
#ifndef STORAGE_DISK_WRITER_H
#define STORAGE_DISK_WRITER_H
#include "storage/cache_file.h"
#include "storage/memory_tier.h"

typedef struct DiskWriter DiskWriter;

DiskWriter *disk_writer_start(CacheFile *file, size_t capacity, MemoryTier *memory);
/* Writes what is queued first. */
void disk_writer_stop(DiskWriter *writer);

/* Queues an entry that is pinned in memory, and unpins it once it is committed. Returns false if
 * it is too large or the disk has fallen behind. `alias` may be NULL. */
bool disk_writer_put(DiskWriter *writer, Entry *entry, const Digest *alias);
/* Notes that a stored entry was used just now, perhaps under a new alias. */
void disk_writer_touch(DiskWriter *writer, const Digest *key, const Digest *alias);
#endif
