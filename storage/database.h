/* One connection to the cache's SQLite file, and all of the SQL. Not for two threads at once. */
#ifndef STORAGE_DATABASE_H
#define STORAGE_DATABASE_H
#include "storage/tier.h"

enum {
    DATABASE_SCHEMA = 1
};

typedef struct Database Database;

typedef enum {
    DATABASE_OK,
    DATABASE_FAILED,  /* for now: a full disk, a lock, no permission */
    DATABASE_CORRUPT, /* for good */
    DATABASE_NEWER,   /* written by a later release */
    DATABASE_FOREIGN, /* another program's */
} DatabaseFault;

typedef struct {
    size_t bytes;
    size_t entries;
    size_t additions; /* since database_begin */
    size_t evictions; /* since database_begin */
} DatabaseTotals;

/* Always returns a connection to close; see database_fault. One for writing creates the schema. */
Database *database_open(const char *path, bool for_writing);
void database_close(Database *database);

/* The first fault since the last database_open, database_find or database_begin. After a fault
 * the calls below do nothing, so a transaction needs one check, at its end. */
DatabaseFault database_fault(const Database *database);
const char *database_message(const Database *database);
/* Whether the file was deleted or renamed since it was opened. */
bool database_has_moved(Database *database);

/* Returns a new reference, or NULL. An entry that is not intact is a fault. */
Entry *database_find(Database *database, Lookup lookup, const Digest *digest);

void database_begin(Database *database);
/* `used` orders entries for eviction. */
void database_put(Database *database, const Entry *entry, int64_t used);
void database_add_alias(Database *database, const Digest *key, const Digest *alias);
void database_mark_used(Database *database, const Digest *key, int64_t used);
/* Deletes the least recently used entries until the rest fit. */
void database_evict(Database *database, size_t capacity);
/* Commits, or rolls back after a fault and returns false. */
bool database_commit(Database *database);
DatabaseTotals database_totals(const Database *database);
#endif
