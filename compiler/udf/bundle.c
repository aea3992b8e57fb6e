#include "compiler/udf/bundle.h"
#include "compiler/embedded.h"
#include "compiler/udf/emit/names.h"
#include <minizip/zip.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

extern const EmbeddedFile udf_runtime_root_files[], udf_runtime_files[];

enum {
    NAME_DIGEST_BYTES = 8,
    ZLIB_MEMORY_LEVEL = 8,
    MEMBER_OVERHEAD = 256, /* two headers, each with the name */
};

/* A member as the zip stores it. */
typedef struct {
    const char *name;
    Str stored;
    int method;
    size_t size;
    uLong checksum;
} Member;

/* It lasts as long as the process. */
static struct {
    Arena *arena;
    VEC(Member) members;
    size_t stored_size;
    EVP_MD_CTX *digest; /* of all the members */
} runtime;

static Member stored_member(const char *name, Str bytes)
{
    return (Member){name, bytes, 0, bytes.length,
                    crc32_z(0, (const Bytef *)bytes.data, bytes.length)};
}

static bool deflate_member(Arena *arena, Member *member)
{
    z_stream stream = {0};
    if (deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, -MAX_WBITS, ZLIB_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    stream.next_in = (Bytef *)member->stored.data;
    stream.avail_in = (uInt)member->size;
    stream.avail_out = (uInt)deflateBound(&stream, member->size);
    char *packed = arena_alloc(arena, stream.avail_out);
    stream.next_out = (Bytef *)packed;
    bool is_done = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    member->stored = (Str){packed, stream.total_out};
    member->method = Z_DEFLATED;
    deflateEnd(&stream);
    return is_done;
}

/* With its NUL, so that no two lists of texts give the same bytes. */
static bool digest_text(EVP_MD_CTX *digest, const char *text)
{
    return EVP_DigestUpdate(digest, text, strlen(text) + 1);
}

static bool prepare_files(const char *folder, const EmbeddedFile *files)
{
    for (const EmbeddedFile *file = files; file->name; file++) {
        Member member =
            stored_member(string_format(runtime.arena, "%s%s", folder, file->name), file->bytes);
        if (!digest_text(runtime.digest, member.name) ||
            !digest_text(runtime.digest, file->bytes.data) ||
            !deflate_member(runtime.arena, &member))
            return false;
        runtime.stored_size += member.stored.length + MEMBER_OVERHEAD;
        VEC_PUSH(runtime.arena, &runtime.members, member);
    }
    return true;
}

bool bundle_prepare(void)
{
    runtime.arena = arena_create();
    runtime.digest = EVP_MD_CTX_new();
    return runtime.digest && EVP_DigestInit_ex(runtime.digest, EVP_sha256(), NULL) &&
           prepare_files("", udf_runtime_root_files) && prepare_files("graft/", udf_runtime_files);
}

/* Every bundle is a PIE application to GraphScope, whose frame starts the runtime. That frame
 * builds only if both of its types are the same. */
static const char *configuration(const Program *program, const char *module)
{
    return string_format(program->comp->arena,
                         "app:\n"
                         "- algo: \"%s\"\n"
                         "  type: cython_pie\n"
                         "  context_type: labeled_vertex_data\n"
                         "  compatible_graph:\n"
                         "  - vineyard::ArrowFragment\n"
                         "  vd_type: %s\n"
                         "  md_type: %s\n"
                         "  pregel_combine: false\n",
                         module, program->vd_type->c_name, program->vd_type->c_name);
}

/* One process can never load two libraries of one name, so different code needs another. */
static const char *module_name(const Program *program, Str code)
{
    Arena *arena = program->comp->arena;
    const char *stem = names_claim(arena, &(Map){0}, NULL, program->class_def->class_def.name);
    unsigned char hash[SHA256_DIGEST_LENGTH] = {0};
    EVP_MD_CTX *digest = EVP_MD_CTX_new();
    if (!digest || !EVP_MD_CTX_copy_ex(digest, runtime.digest) ||
        !digest_text(digest, configuration(program, stem)) || !digest_text(digest, code.data) ||
        !EVP_DigestFinal_ex(digest, hash, NULL))
        arena_exhausted();
    EVP_MD_CTX_free(digest);
    Buffer name = {.arena = arena};
    buffer_printf(&name, "%s_", stem);
    for (size_t i = 0; i < NAME_DIGEST_BYTES; i++)
        buffer_printf(&name, "%02x", hash[i]);
    return buffer_text(&name).data;
}

/* The file in memory that minizip writes. It seeks back to complete each member's header. */
typedef struct {
    char *data;
    size_t capacity;
    size_t size;
    size_t position;
} Archive;

static voidpf archive_open(voidpf archive, const void *name, int mode)
{
    (void)name;
    (void)mode;
    return archive;
}

static uLong archive_write(voidpf opaque, voidpf stream, const void *bytes, uLong size)
{
    (void)stream;
    Archive *archive = opaque;
    if (size > archive->capacity - archive->position)
        return 0;
    memcpy(archive->data + archive->position, bytes, size);
    archive->position += size;
    archive->size = archive->position > archive->size ? archive->position : archive->size;
    return size;
}

static ZPOS64_T archive_tell(voidpf archive, voidpf stream)
{
    (void)stream;
    return ((Archive *)archive)->position;
}

static long archive_seek(voidpf archive, voidpf stream, ZPOS64_T offset, int origin)
{
    (void)stream;
    ((Archive *)archive)->position = offset;
    return origin == ZLIB_FILEFUNC_SEEK_SET ? 0 : -1;
}

static int archive_status(voidpf archive, voidpf stream)
{
    (void)archive;
    (void)stream;
    return 0;
}

static bool add_member(zipFile zip, const Member *member)
{
    static const zip_fileinfo undated = {.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
    return zipOpenNewFileInZip2(zip, member->name, &undated, NULL, 0, NULL, 0, NULL, member->method,
                                0, true) == ZIP_OK &&
           zipWriteInFileInZip(zip, member->stored.data, (unsigned)member->stored.length) ==
               ZIP_OK &&
           zipCloseFileInZipRaw(zip, member->size, member->checksum) == ZIP_OK;
}

Bundle bundle_create(const Program *program, Str code)
{
    Arena *arena = program->comp->arena;
    const char *module = module_name(program, code);
    const Member own[] = {
        stored_member(string_format(arena, "%s.pyx", module), code),
        stored_member(".gs_conf.yaml", str_from(configuration(program, module))),
    };
    Archive archive = {.capacity = runtime.stored_size + own[0].size + own[1].size +
                                   (size_t)4 * MEMBER_OVERHEAD};
    archive.data = arena_alloc(arena, archive.capacity);
    zlib_filefunc64_def file = {.zopen64_file = archive_open,
                                .zwrite_file = archive_write,
                                .ztell64_file = archive_tell,
                                .zseek64_file = archive_seek,
                                .zclose_file = archive_status,
                                .zerror_file = archive_status,
                                .opaque = &archive};
    zipFile zip = zipOpen2_64("", APPEND_STATUS_CREATE, NULL, &file);
    bool is_written = zip && add_member(zip, &own[0]) && add_member(zip, &own[1]);
    VEC_EACH (Member, member, &runtime.members)
        is_written = is_written && add_member(zip, member);
    /* Writing to memory fails only for want of it. */
    if (!is_written || zipClose(zip, NULL) != ZIP_OK)
        arena_exhausted();
    return (Bundle){module, {archive.data, archive.size}};
}
