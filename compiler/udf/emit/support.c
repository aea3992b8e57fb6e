#include "compiler/udf/emit/support.h"
#include "compiler/base/embedded.h"
#include "compiler/base/map.h"
#include <ctype.h>
#include <string.h>

extern const EmbeddedFile udf_support_files[];

typedef struct {
    size_t index;
    Str text;
} Paragraph;

/* They last as long as the process. */
static Arena *library_arena;
static VEC(Paragraph *) paragraphs;
static Map definitions; /* a name to the Paragraph that mentions it first */

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

/* Takes the next py_ name from the front of `rest`; it is empty if there is none. */
static Str next_name(Str *rest)
{
    const char *end = rest->data + rest->length;
    const char *start = memmem(rest->data, rest->length, "py_", strlen("py_"));
    start = start ? start : end;
    const char *stop = start;
    while (stop < end && is_word_byte(*stop))
        stop++;
    *rest = (Str){stop, (size_t)(end - stop)};
    return (Str){start, (size_t)(stop - start)};
}

void support_prepare(void)
{
    static const char separator[] = "\n\n\n";
    library_arena = arena_create();
    /* The first paragraph describes the file. */
    const char *at = strstr(udf_support_files[0].bytes.data, separator);
    while (at) {
        const char *start = at + 1;
        at = strstr(start + strlen(separator), separator);
        Paragraph *paragraph = ARENA_NEW(library_arena, Paragraph);
        *paragraph =
            (Paragraph){paragraphs.count, {start, at ? (size_t)(at + 1 - start) : strlen(start)}};
        VEC_PUSH(library_arena, &paragraphs, paragraph);
        Str rest = paragraph->text;
        for (Str name = next_name(&rest); name.length; name = next_name(&rest))
            if (!map_get(&definitions, name))
                map_put(library_arena, &definitions, name, paragraph);
    }
}

static void mark_needed(bool *needed, Str code)
{
    for (Str name = next_name(&code); name.length; name = next_name(&code)) {
        const Paragraph *paragraph = map_get(&definitions, name);
        if (paragraph && !needed[paragraph->index]) {
            needed[paragraph->index] = true;
            mark_needed(needed, paragraph->text);
        }
    }
}

void support_write(Buffer *out, Str code)
{
    bool *needed = ARENA_ARRAY(out->arena, bool, paragraphs.count);
    mark_needed(needed, code);
    for (size_t i = 0; i < paragraphs.count; i++)
        if (needed[i])
            buffer_append(out, paragraphs.items[i]->text);
}
