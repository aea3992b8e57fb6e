/* A tar archive, as `git archive` writes it. Its Python files are the job's, and the rest is passed
 * over. Nothing of it reaches the disk. */
#include "handlers/submission.h"
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>

enum {
    MAGIC_OFFSET = 257,
    BLOCK_SIZE = 512
};

#define PYTHON_ONLY "send the Python files alone, as with git archive HEAD '*.py'"

typedef struct {
    Submission *submission;
    struct archive *reader;
    size_t unpacked; /* a sparse file is larger than the bytes that it takes */
} Tar;

bool is_tar(Str body)
{
    if (body.length < BLOCK_SIZE)
        return false;
    const char *magic = body.data + MAGIC_OFFSET;
    return memcmp(magic, "ustar", sizeof "ustar") == 0 ||
           memcmp(magic, "ustar  ", sizeof "ustar  ") == 0;
}

static bool refuse_damage(const Tar *tar)
{
    const char *reason = archive_error_string(tar->reader);
    return problem_set(&tar->submission->problem, PROBLEM_MALFORMED,
                       "the body is not a sound tar archive: %s", reason ? reason : "no header");
}

static bool refuse_entry(const Tar *tar, const char *path, const char *fault)
{
    return problem_set(&tar->submission->problem, PROBLEM_BAD_PATH, "\"%.200s\" in the archive %s",
                       path, fault);
}

static bool has_part(const char *path, bool (*test)(Str part))
{
    for (const char *end; *path; path = end + (*end == '/')) {
        end = strchrnul(path, '/');
        if (test((Str){path, (size_t)(end - path)}))
            return true;
    }
    return false;
}

static bool is_parent(Str part)
{
    return str_is(part, "..");
}

/* Such as `.venv`, or the `._net.py` that macOS adds beside `net.py`. */
static bool is_hidden(Str part)
{
    return part.length > 1 && str_starts_with(part, ".");
}

static bool add_source(Tar *tar, const char *path, size_t size)
{
    Submission *submission = tar->submission;
    if (!submission_check_file_size(submission, path, size))
        return false;
    tar->unpacked += size;
    if (tar->unpacked > submission->limits->max_body_size)
        return problem_set(&submission->problem, PROBLEM_TOO_LARGE,
                           "the archive unpacks past the limit of %zu bytes (--max-body-size)",
                           submission->limits->max_body_size);
    char *text = arena_alloc(submission->arena, size + 1);
    if (archive_read_data(tar->reader, text, size) < 0)
        return refuse_damage(tar);
    return submission_add_file(submission, str_from(path), (Str){text, size});
}

static bool add_entry(Tar *tar, struct archive_entry *entry)
{
    const char *path = archive_entry_pathname(entry);
    if (!path)
        return refuse_damage(tar);
    if (*path == '/' || has_part(path, is_parent))
        return refuse_entry(tar, path, "leads out of it: a path cannot be absolute or hold \"..\"");
    if (archive_entry_hardlink(entry) || archive_entry_filetype(entry) == AE_IFLNK)
        return refuse_entry(tar, path, "is a link: " PYTHON_ONLY);
    if (archive_entry_filetype(entry) == AE_IFDIR)
        return true;
    if (archive_entry_filetype(entry) != AE_IFREG)
        return refuse_entry(tar, path, "is neither a file nor a folder: " PYTHON_ONLY);
    if (!str_ends_with(str_from(path), ".py") || has_part(path, is_hidden))
        return true;
    return add_source(tar, path, (size_t)archive_entry_size(entry));
}

/* In the C locale libarchive warns of a name that is not ASCII, and gives its bytes as they are. */
static int read_header(const Tar *tar, struct archive_entry **entry)
{
    int status = archive_read_next_header(tar->reader, entry);
    return status == ARCHIVE_WARN && archive_errno(tar->reader) == EILSEQ ? ARCHIVE_OK : status;
}

/* libarchive would take an archive that is cut between two files, or the first of two, as whole. */
static bool check_end(const Tar *tar, Str body)
{
    size_t end = (size_t)archive_read_header_position(tar->reader);
    if (end + BLOCK_SIZE > body.length)
        return problem_set(&tar->submission->problem, PROBLEM_MALFORMED,
                           "the tar archive is cut short");
    for (size_t i = end; i < body.length; i++)
        if (body.data[i])
            return problem_set(&tar->submission->problem, PROBLEM_MALFORMED,
                               "the tar archive has other bytes after its end");
    return true;
}

static bool add_entries(Tar *tar, Str body)
{
    if (archive_read_support_format_tar(tar->reader) != ARCHIVE_OK ||
        archive_read_open_memory(tar->reader, body.data, body.length) != ARCHIVE_OK)
        return refuse_damage(tar);
    struct archive_entry *entry;
    int status;
    while ((status = read_header(tar, &entry)) == ARCHIVE_OK)
        if (!add_entry(tar, entry))
            return false;
    return status == ARCHIVE_EOF ? check_end(tar, body) : refuse_damage(tar);
}

bool decode_tar_body(Submission *submission, Str body)
{
    Tar tar = {submission, archive_read_new()};
    if (!tar.reader)
        arena_exhausted();
    bool added = add_entries(&tar, body);
    archive_read_free(tar.reader);
    return added && (submission->files.count || problem_set(&submission->problem, PROBLEM_MALFORMED,
                                                            "the archive holds no .py file"));
}
