#include "storage/record.h"
#include <endian.h>
#include <string.h>

static void put(RecordWriter *writer, const void *data, size_t size)
{
    if (writer->data && size)
        memcpy(writer->data + writer->size, data, size);
    writer->size += size;
}

void record_put_number(RecordWriter *writer, uint64_t number)
{
    number = htole64(number);
    put(writer, &number, sizeof number);
}

void record_put_digest(RecordWriter *writer, const Digest *digest)
{
    put(writer, digest, sizeof *digest);
}

void record_put_text(RecordWriter *writer, const char *text, size_t length)
{
    record_put_number(writer, length);
    put(writer, text, length);
    put(writer, "", 1);
}

void record_put_string(RecordWriter *writer, const char *string)
{
    record_put_text(writer, string, strlen(string));
}

static const char *take(RecordReader *reader, size_t size)
{
    reader->failed |= size > reader->left;
    if (reader->failed)
        return NULL;
    const char *taken = reader->data;
    reader->data += size;
    reader->left -= size;
    return taken;
}

static void get(RecordReader *reader, void *value, size_t size)
{
    const char *taken = take(reader, size);
    if (taken)
        memcpy(value, taken, size);
}

uint64_t record_get_number(RecordReader *reader)
{
    uint64_t number = 0;
    get(reader, &number, sizeof number);
    return le64toh(number);
}

size_t record_get_count(RecordReader *reader, size_t item_size)
{
    uint64_t count = record_get_number(reader);
    reader->failed |= count > reader->left / item_size;
    return reader->failed ? 0 : count;
}

Digest record_get_digest(RecordReader *reader)
{
    Digest digest = {{0}};
    get(reader, &digest, sizeof digest);
    return digest;
}

const char *record_get_text(RecordReader *reader, size_t *length)
{
    *length = record_get_count(reader, 1);
    const char *text = take(reader, *length + 1);
    if (text && text[*length] == '\0')
        return text;
    reader->failed = true;
    *length = 0;
    return "";
}

const char *record_get_string(RecordReader *reader)
{
    size_t length;
    const char *string = record_get_text(reader, &length);
    reader->failed |= strlen(string) != length;
    return string;
}

bool record_finished(const RecordReader *reader)
{
    return !reader->failed && reader->left == 0;
}
