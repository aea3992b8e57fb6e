/* The binary encoding of stored results and of messages to workers: a series of numbers (64 bits,
 * little-endian), digests and texts (a length, the bytes and a NUL). */
#ifndef STORAGE_RECORD_H
#define STORAGE_RECORD_H
#include "storage/digest.h"

/* With no `data` it only measures, so an encoder runs twice: to size a buffer, then to fill it. */
typedef struct {
    char *data;
    size_t size;
} RecordWriter;

void record_put_number(RecordWriter *writer, uint64_t number);
void record_put_digest(RecordWriter *writer, const Digest *digest);
void record_put_text(RecordWriter *writer, const char *text, size_t length);
void record_put_string(RecordWriter *writer, const char *string);

/* Reading past the end sets `failed` and gives empty values, so one check at the end suffices. */
typedef struct {
    const char *data;
    size_t left;
    bool failed;
} RecordReader;

uint64_t record_get_number(RecordReader *reader);
/* A number of items that follow, each of which takes at least `item_size` bytes. */
size_t record_get_count(RecordReader *reader, size_t item_size);
Digest record_get_digest(RecordReader *reader);
/* These point into the record. */
const char *record_get_text(RecordReader *reader, size_t *length);
const char *record_get_string(RecordReader *reader);
/* Whether all was read, and nothing is left. */
bool record_finished(const RecordReader *reader);
#endif
