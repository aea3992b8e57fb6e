/* One result: a reply and its artifacts, in one block of bytes that a worker writes and that every
 * tier stores as it is. The block holds its key and a checksum, so wherever it is read from, it is
 * either what was computed for that key or is not used. */
#ifndef STORAGE_ENTRY_H
#define STORAGE_ENTRY_H
#include "storage/digest.h"
#include <stdatomic.h>

enum {
    ENTRY_FORMAT = 1
};

typedef struct {
    const char *name;
    const char *media_type;
    Digest sha256;
    const char *data;
    size_t size;
} EntryArtifact;

typedef struct {
    Digest key;
    unsigned status;
    const char *reply;
    size_t reply_size;
    EntryArtifact *artifacts;
    size_t artifact_count;
} EntryContent;

/* Immutable, and shared between threads. */
typedef struct {
    EntryContent content; /* points into `block` */
    char *block;
    size_t size;
    atomic_size_t references;
} Entry;

/* Returns a block to free, or NULL if memory has run out. */
char *entry_encode(const EntryContent *content, size_t *size);
/* Takes over `block`, which came from malloc. Returns NULL unless it is intact. */
Entry *entry_adopt(char *block, size_t size);
/* The same, from a copy. */
Entry *entry_copy(const void *block, size_t size);
/* Takes over `entry`, and returns one in which that artifact has these bytes before its own, and
 * the same digest. NULL if memory has run out. */
Entry *entry_prefix_artifact(Entry *entry, size_t index, const char *prefix, size_t size);

Entry *entry_retain(Entry *entry);
void entry_release(Entry *entry);
/* Passes on an entry that has this key, and releases any other. `entry` may be NULL. */
Entry *entry_if_keyed(Entry *entry, const Digest *key);

const EntryArtifact *entry_find_artifact(const Entry *entry, const char *name);
#endif
