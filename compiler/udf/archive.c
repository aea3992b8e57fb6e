#include "compiler/udf/archive.h"
#include <minizip/zip.h>
#include <string.h>

enum {
    HEADER_ROOM = 128,  /* for a member's two headers without their names, or the archive's end */
    SEARCH_STEP = 2048, /* covers the first look that minizip takes for the archive's end */
};

typedef struct {
    char *data;
    size_t capacity;
    size_t size;
    size_t position;
    size_t readable_from;
} Stream;

static voidpf stream_open(voidpf stream, const void *name, int mode)
{
    (void)name;
    (void)mode;
    return stream;
}

static uLong stream_read(voidpf opaque, voidpf handle, void *bytes, uLong size)
{
    (void)handle;
    Stream *stream = opaque;
    if (stream->position < stream->readable_from || size > stream->size - stream->position)
        return 0;
    memcpy(bytes, stream->data + stream->position, size);
    stream->position += size;
    return size;
}

static uLong stream_write(voidpf opaque, voidpf handle, const void *bytes, uLong size)
{
    (void)handle;
    Stream *stream = opaque;
    if (size > stream->capacity - stream->position)
        return 0;
    memcpy(stream->data + stream->position, bytes, size);
    stream->position += size;
    stream->size = stream->position > stream->size ? stream->position : stream->size;
    return size;
}

static ZPOS64_T stream_tell(voidpf stream, voidpf handle)
{
    (void)handle;
    return ((Stream *)stream)->position;
}

static long stream_seek(voidpf opaque, voidpf handle, ZPOS64_T offset, int origin)
{
    (void)handle;
    Stream *stream = opaque;
    if (origin != ZLIB_FILEFUNC_SEEK_SET)
        offset += origin == ZLIB_FILEFUNC_SEEK_END ? stream->size : stream->position;
    if (offset > stream->size)
        return -1;
    stream->position = offset;
    return 0;
}

static int stream_status(voidpf stream, voidpf handle)
{
    (void)stream;
    (void)handle;
    return 0;
}

static bool add_file(zipFile zip, const EmbeddedFile *file, int level)
{
    static const zip_fileinfo undated = {.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
    int method = level == Z_NO_COMPRESSION ? 0 : Z_DEFLATED;
    return zipOpenNewFileInZip(zip, file->name, &undated, NULL, 0, NULL, 0, NULL, method, level) ==
               ZIP_OK &&
           zipWriteInFileInZip(zip, file->bytes.data, (unsigned)file->bytes.length) == ZIP_OK &&
           zipCloseFileInZip(zip) == ZIP_OK;
}

/* `base` is NULL for a new archive. */
static Archive write_archive(Arena *arena, const Archive *base, const EmbeddedFile *files,
                             size_t count, int level)
{
    Stream stream = {.size = base ? base->bytes.length : 0};
    stream.capacity = stream.size + HEADER_ROOM;
    for (size_t i = 0; i < count; i++)
        stream.capacity +=
            compressBound(files[i].bytes.length) + 2 * strlen(files[i].name) + HEADER_ROOM;
    stream.data = arena_alloc(arena, stream.capacity);
    if (base) {
        memcpy(stream.data, base->bytes.data, stream.size);
        /* minizip would search all the old members for a Zip64 record, a byte at a time. */
        stream.readable_from = base->directory > SEARCH_STEP ? base->directory - SEARCH_STEP : 0;
    }
    zlib_filefunc64_def functions = {.zopen64_file = stream_open,
                                     .zread_file = stream_read,
                                     .zwrite_file = stream_write,
                                     .ztell64_file = stream_tell,
                                     .zseek64_file = stream_seek,
                                     .zclose_file = stream_status,
                                     .zerror_file = stream_status,
                                     .opaque = &stream};
    zipFile zip =
        zipOpen2_64("", base ? APPEND_STATUS_ADDINZIP : APPEND_STATUS_CREATE, NULL, &functions);
    bool is_written = zip != NULL;
    for (size_t i = 0; i < count; i++)
        is_written = is_written && add_file(zip, &files[i], level);
    size_t directory = stream.position;
    /* Writing to memory fails only for want of it. */
    if (!is_written || zipClose(zip, NULL) != ZIP_OK)
        arena_exhausted();
    return (Archive){{stream.data, stream.size}, directory};
}

Archive archive_create(Arena *arena, const EmbeddedFile *files, size_t count)
{
    return write_archive(arena, NULL, files, count, Z_BEST_COMPRESSION);
}

Archive archive_extend(Arena *arena, const Archive *base, const EmbeddedFile *files, size_t count)
{
    return write_archive(arena, base, files, count, Z_NO_COMPRESSION);
}
