#include "compiler/udf/bundle.h"
#include "compiler/udf/archive.h"
#include "compiler/udf/emit/names.h"
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

extern const EmbeddedFile udf_runtime_root_files[], udf_runtime_files[];

enum {
    NAME_DIGEST_BYTES = 8,
};

/* It lasts as long as the process. */
static struct {
    Arena *arena;
    VEC(EmbeddedFile) files;
    ArchiveStart archive;
    EVP_MD_CTX *digest; /* of all the files */
} runtime;

/* With its NUL, so that no two lists of texts give the same bytes. */
static bool digest_text(EVP_MD_CTX *digest, const char *text)
{
    return EVP_DigestUpdate(digest, text, strlen(text) + 1);
}

static bool add_files(const char *folder, const EmbeddedFile *files)
{
    for (const EmbeddedFile *file = files; file->name; file++) {
        const char *path = string_format(runtime.arena, "%s%s", folder, file->name);
        if (!digest_text(runtime.digest, path) || !digest_text(runtime.digest, file->bytes.data))
            return false;
        VEC_PUSH(runtime.arena, &runtime.files, (EmbeddedFile){path, file->bytes});
    }
    return true;
}

bool bundle_prepare(void)
{
    runtime.arena = arena_create();
    runtime.digest = EVP_MD_CTX_new();
    if (!runtime.digest || !EVP_DigestInit_ex(runtime.digest, EVP_sha256(), NULL) ||
        !add_files("", udf_runtime_root_files) || !add_files("graft/", udf_runtime_files))
        return false;
    runtime.archive = archive_start(runtime.arena, runtime.files.items, runtime.files.count);
    return true;
}

Str bundle_start(void)
{
    return runtime.archive.members;
}

/* Every bundle is a PIE application to GraphScope, whose frame starts the runtime. That frame
 * builds only if both of its types are the same. */
static const char *configuration(Arena *arena, const Storage *value, const char *module)
{
    const char *result = value->plain                       ? value->plain->c_name
                         : value->type->kind == TYPE_NUMBER ? "double"
                                                            : "std::string";
    return string_format(arena,
                         "app:\n"
                         "- algo: \"%s\"\n"
                         "  type: cython_pie\n"
                         "  context_type: labeled_vertex_data\n"
                         "  compatible_graph:\n"
                         "  - vineyard::ArrowFragment\n"
                         "  vd_type: %s\n"
                         "  md_type: %s\n"
                         "  pregel_combine: false\n",
                         module, result, result);
}

/* One process can never load two libraries of one name, so different code needs another. */
static const char *module_name(const Program *program, const Storage *value, Str code)
{
    Arena *arena = program->comp->arena;
    const char *stem = names_claim(arena, &(Map){0}, NULL, program->class_def->class_def.name);
    unsigned char hash[SHA256_DIGEST_LENGTH] = {0};
    EVP_MD_CTX *digest = EVP_MD_CTX_new();
    if (!digest || !EVP_MD_CTX_copy_ex(digest, runtime.digest) ||
        !digest_text(digest, configuration(arena, value, stem)) ||
        !digest_text(digest, code.data) || !EVP_DigestFinal_ex(digest, hash, NULL))
        arena_exhausted();
    EVP_MD_CTX_free(digest);
    Buffer name = {.arena = arena};
    buffer_printf(&name, "%s_", stem);
    for (size_t i = 0; i < NAME_DIGEST_BYTES; i++)
        buffer_printf(&name, "%02x", hash[i]);
    return buffer_text(&name).data;
}

static Str json_text(Arena *arena, const json_t *json)
{
    char *dumped = json_dumps(json, 0);
    if (!dumped)
        arena_exhausted();
    Str text = str_from(str_copy(arena, str_from(dumped)));
    free(dumped);
    return text;
}

Bundle bundle_create(const Program *program, const Storage *value, const json_t *interface,
                     Str code)
{
    Arena *arena = program->comp->arena;
    const char *module = module_name(program, value, code);
    const EmbeddedFile own[] = {
        {string_format(arena, "%s.pyx", module), code},
        {".gs_conf.yaml", str_from(configuration(arena, value, module))},
        {"program.json", json_text(arena, interface)},
    };
    return (Bundle){module, archive_finish(arena, &runtime.archive, own, COUNT_OF(own))};
}
