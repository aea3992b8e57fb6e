/* The cache's file through its faults. One process at a time may write it; any other, and one that
 * lacks permission, only reads. A corrupt file is set aside for a new one. */
#ifndef STORAGE_CACHE_FILE_H
#define STORAGE_CACHE_FILE_H
#include "storage/database.h"

typedef struct CacheFile CacheFile;

/* Returns NULL, with a warning, only for a file that must not be touched: a newer release's or
 * another program's. After any other fault it does what it can, and cache_file_repair tries again.
 */
CacheFile *cache_file_open(const char *path, TierStats *stats, TierWarning *warn);
void cache_file_close(CacheFile *file);

/* Safe in any thread. Returns a new reference, or NULL. */
Entry *cache_file_find(CacheFile *file, Lookup lookup, const Digest *digest);

/* These are for the one thread that writes. */

/* Replaces a file that was found corrupt or has gone, and takes over one that has become free. */
void cache_file_repair(CacheFile *file);
/* Starts a transaction, or returns NULL if the file cannot be written. */
Database *cache_file_begin(CacheFile *file);
bool cache_file_commit(CacheFile *file);
#endif
