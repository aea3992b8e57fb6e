#include "storage/cache_file.h"
#include "storage/platform.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READER_COUNT = 8
};
#define RETRY_INTERVAL SECOND

typedef struct {
    pthread_mutex_t mutex;
    Database *database; /* opened on first use */
} Reader;

struct CacheFile {
    char *path;
    TierStats *stats;
    TierWarning *warn;
    int lock; /* closing it drops SQLite's locks too, so it is closed after every connection */
    Database *writer;
    Reader readers[READER_COUNT];
    bool readable; /* changed only while every reader is locked */
    atomic_bool corrupt;
    Micros next_retry;
    char trouble[256]; /* what was last reported */
};

static void report(CacheFile *file, const char *cause, const char *consequence)
{
    if (strcmp(file->trouble, cause) == 0)
        return;
    (void)snprintf(file->trouble, sizeof file->trouble, "%s", cause);
    file->warn("cache file %s: %s; %s", file->path, cause, consequence);
}

static void report_unwritable(CacheFile *file, const char *cause)
{
    report(file, cause, "new results are kept in memory only");
}

static void disconnect(CacheFile *file)
{
    for (size_t i = 0; i < READER_COUNT; i++) {
        database_close(file->readers[i].database);
        file->readers[i].database = NULL;
    }
    database_close(file->writer);
    file->writer = NULL;
    file->readable = false;
    file->stats->writable = 0;
}

static void unlock(CacheFile *file)
{
    if (file->lock >= 0)
        close(file->lock);
    file->lock = -1;
}

/* Returns NULL, or why this process may not write. The file holds users' code, so it is private. */
static const char *take_lock(CacheFile *file)
{
    struct stat status;
    file->lock = open(file->path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file->lock < 0 || fstat(file->lock, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "it is not a regular file";
    return flock(file->lock, LOCK_EX | LOCK_NB) == 0 ? NULL : "another process is writing it";
}

static void set_aside(CacheFile *file)
{
    static const char *const suffixes[] = {"-wal", "-shm", ""};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        char from[PATH_MAX];
        char to[PATH_MAX];
        (void)snprintf(from, sizeof from, "%s%s", file->path, suffixes[i]);
        (void)snprintf(to, sizeof to, "%s.corrupt%s", file->path, suffixes[i]);
        if (rename(from, to) != 0 && errno != ENOENT) {
            report_unwritable(file, "it is corrupt, and cannot be moved");
            return;
        }
    }
    file->stats->errors++;
    file->warn("cache file %s: it is corrupt; moved to %s.corrupt", file->path, file->path);
}

static void publish_totals(CacheFile *file)
{
    DatabaseTotals totals = database_totals(file->writer);
    file->stats->bytes = totals.bytes;
    file->stats->entries = totals.entries;
    file->stats->evictions += totals.evictions;
}

static void mark_writable(CacheFile *file)
{
    file->stats->writable = 1;
    file->trouble[0] = '\0';
}

static DatabaseFault connect_once(CacheFile *file)
{
    unlock(file);
    const char *obstacle = take_lock(file);
    Database *database = database_open(file->path, !obstacle);
    DatabaseFault fault = database_fault(database);
    file->readable = fault == DATABASE_OK || (fault == DATABASE_FAILED && !obstacle);
    if (!fault && !obstacle) {
        file->writer = database;
        publish_totals(file);
        mark_writable(file);
        return fault;
    }
    if (fault == DATABASE_NEWER || fault == DATABASE_FOREIGN)
        report(file, database_message(database), "it is left as it is: choose another with --db");
    else if (obstacle || fault == DATABASE_FAILED)
        report_unwritable(file, obstacle ? obstacle : database_message(database));
    database_close(database);
    return obstacle && fault == DATABASE_CORRUPT ? DATABASE_FAILED : fault;
}

static DatabaseFault connect_or_replace(CacheFile *file, bool known_corrupt)
{
    file->next_retry = clock_now() + RETRY_INTERVAL;
    DatabaseFault fault = known_corrupt ? DATABASE_CORRUPT : connect_once(file);
    if (fault != DATABASE_CORRUPT)
        return fault;
    set_aside(file);
    return connect_once(file);
}

CacheFile *cache_file_open(const char *path, TierStats *stats, TierWarning *warn)
{
    CacheFile *file = NEW(CacheFile);
    file->path = allocated(strdup(path));
    file->stats = stats;
    file->warn = warn;
    file->lock = -1;
    for (size_t i = 0; i < READER_COUNT; i++)
        pthread_mutex_init(&file->readers[i].mutex, NULL);
    DatabaseFault fault = connect_or_replace(file, false);
    if (fault != DATABASE_NEWER && fault != DATABASE_FOREIGN)
        return file;
    cache_file_close(file);
    return NULL;
}

void cache_file_close(CacheFile *file)
{
    disconnect(file);
    unlock(file);
    free(file->path);
    free(file);
}

void cache_file_repair(CacheFile *file)
{
    bool moved = file->writer && database_has_moved(file->writer);
    bool corrupt = file->writer && file->corrupt && !moved;
    if (file->writer ? !moved && !corrupt : clock_now() < file->next_retry)
        return;
    for (size_t i = 0; i < READER_COUNT; i++)
        pthread_mutex_lock(&file->readers[i].mutex);
    disconnect(file);
    file->corrupt = false;
    connect_or_replace(file, corrupt);
    for (size_t i = 0; i < READER_COUNT; i++)
        pthread_mutex_unlock(&file->readers[i].mutex);
}

static void note_fault(CacheFile *file, const Database *database)
{
    file->stats->errors++;
    if (database_fault(database) == DATABASE_CORRUPT)
        file->corrupt = true;
}

static Reader *lock_reader(CacheFile *file)
{
    for (size_t i = 0; i < READER_COUNT; i++)
        if (pthread_mutex_trylock(&file->readers[i].mutex) == 0)
            return &file->readers[i];
    Reader *last = &file->readers[READER_COUNT - 1];
    pthread_mutex_lock(&last->mutex);
    return last;
}

static Entry *read_entry(CacheFile *file, Reader *reader, Lookup lookup, const Digest *digest)
{
    if (!reader->database)
        reader->database = database_open(file->path, false);
    Entry *entry = NULL;
    if (!database_fault(reader->database))
        entry = database_find(reader->database, lookup, digest);
    if (database_fault(reader->database)) {
        note_fault(file, reader->database);
        database_close(reader->database);
        reader->database = NULL;
    }
    return entry;
}

Entry *cache_file_find(CacheFile *file, Lookup lookup, const Digest *digest)
{
    Reader *reader = lock_reader(file);
    Entry *entry = file->readable ? read_entry(file, reader, lookup, digest) : NULL;
    pthread_mutex_unlock(&reader->mutex);
    if (entry)
        file->stats->hits++;
    return entry;
}

Database *cache_file_begin(CacheFile *file)
{
    if (file->writer)
        database_begin(file->writer);
    return file->writer;
}

bool cache_file_commit(CacheFile *file)
{
    if (database_commit(file->writer)) {
        publish_totals(file);
        /* Noting a hit takes little room or none, so it can succeed on a full disk. */
        if (database_totals(file->writer).additions)
            mark_writable(file);
        return true;
    }
    note_fault(file, file->writer);
    file->stats->writable = 0;
    report_unwritable(file, database_message(file->writer));
    return false;
}
