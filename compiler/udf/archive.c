/* The records are those of PKWARE's APPNOTE.TXT, section 4.3. */
#include "compiler/udf/archive.h"
#include <endian.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    MEMBER_SIGNATURE = 0x04034b50,
    ROW_SIGNATURE = 0x02014b50,
    END_SIGNATURE = 0x06054b50,
    VERSION_NEEDED = 20,
    STORED = 0,
    FIRST_DAY = 0x21, /* 1 January 1980 */
};

typedef struct {
    Buffer members;
    Buffer directory;
    size_t offset; /* of `members` in the archive */
} Writer;

/* Takes `width` bytes. What does not fit them needs Zip64, and more memory than a job has. */
static void put_number(Buffer *out, size_t width, uint64_t number)
{
    if (number >> 8 * width)
        arena_exhausted();
    number = htole64(number);
    buffer_append(out, (Str){(const char *)&number, width});
}

static void put_zeros(Buffer *out, size_t width)
{
    buffer_repeat(out, 0, width);
}

/* The fields that a member's header and its row in the directory share. */
static Str describe(Arena *arena, const EmbeddedFile *file, int method, Str packed)
{
    Buffer out = {.arena = arena};
    put_number(&out, 2, VERSION_NEEDED);
    put_zeros(&out, 2); /* flags */
    put_number(&out, 2, (uint64_t)method);
    put_zeros(&out, 2); /* time of day */
    put_number(&out, 2, FIRST_DAY);
    put_number(&out, 4, crc32_z(0, (const Bytef *)file->bytes.data, file->bytes.length));
    put_number(&out, 4, packed.length);
    put_number(&out, 4, file->bytes.length);
    put_number(&out, 2, strlen(file->name));
    put_zeros(&out, 2); /* length of the extra field */
    return buffer_text(&out);
}

static void add_member(Writer *writer, const EmbeddedFile *file, int method, Str packed)
{
    Buffer *members = &writer->members;
    Buffer *directory = &writer->directory;
    Str description = describe(members->arena, file, method, packed);

    put_number(directory, 4, ROW_SIGNATURE);
    put_zeros(directory, 2); /* the system that made it */
    buffer_append(directory, description);
    put_zeros(directory, 10); /* length of the comment, disk and attributes */
    put_number(directory, 4, writer->offset + members->length);
    buffer_puts(directory, file->name);

    put_number(members, 4, MEMBER_SIGNATURE);
    buffer_append(members, description);
    buffer_puts(members, file->name);
    buffer_append(members, packed);
}

static Str deflated(Arena *arena, Str bytes)
{
    uLong room = compressBound(bytes.length);
    char *packed = arena_alloc(arena, room);
    z_stream stream = {.next_in = (const Bytef *)bytes.data,
                       .avail_in = (uInt)bytes.length,
                       .next_out = (Bytef *)packed,
                       .avail_out = (uInt)room};
    /* A negative window asks for no zlib header. These fail only for want of memory. */
    if (deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK ||
        deflate(&stream, Z_FINISH) != Z_STREAM_END)
        arena_exhausted();
    deflateEnd(&stream);
    return (Str){packed, stream.total_out};
}

ArchiveStart archive_start(Arena *arena, const EmbeddedFile *files, size_t count)
{
    Writer writer = {{.arena = arena}, {.arena = arena}};
    for (size_t i = 0; i < count; i++)
        add_member(&writer, &files[i], Z_DEFLATED, deflated(arena, files[i].bytes));
    return (ArchiveStart){buffer_text(&writer.members), buffer_text(&writer.directory), count};
}

static void put_end(Buffer *out, size_t count, size_t directory_size, size_t directory_offset)
{
    put_number(out, 4, END_SIGNATURE);
    put_zeros(out, 4);         /* two numbers of disks */
    put_number(out, 2, count); /* on this disk */
    put_number(out, 2, count);
    put_number(out, 4, directory_size);
    put_number(out, 4, directory_offset);
    put_zeros(out, 2); /* length of the comment */
}

Str archive_finish(Arena *arena, const ArchiveStart *start, const EmbeddedFile *files, size_t count)
{
    Writer writer = {{.arena = arena}, {.arena = arena}, start->members.length};
    for (size_t i = 0; i < count; i++)
        add_member(&writer, &files[i], STORED, files[i].bytes);
    Buffer *out = &writer.members;
    size_t directory_offset = writer.offset + out->length;
    buffer_append(out, start->directory);
    buffer_append(out, buffer_text(&writer.directory));
    put_end(out, start->count + count, start->directory.length + writer.directory.length,
            directory_offset);
    return buffer_text(out);
}
