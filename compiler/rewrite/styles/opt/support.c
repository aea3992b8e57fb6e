/* The Python helpers that generated classes call. A file gets only those that it needs. */
#include "compiler/base/embedded.h"
#include "compiler/rewrite/styles/opt/plan.h"
#include "compiler/rewrite/text/layout.h"
#include <string.h>

extern const EmbeddedFile opt_support[];

typedef struct {
    const char *text;
    bool is_needed;
} Helper;

static Str word_at(const char *start)
{
    size_t length = 0;
    while (text_is_word_byte(start[length]))
        length++;
    return (Str){start, length};
}

/* Two blank lines part the defs. */
static void read_helpers(Arena *arena, Map *helpers, const char *text)
{
    while (*text) {
        const char *gap = strstr(text, "\n\n\n");
        size_t length = gap ? (size_t)(gap - text) + 1 : strlen(text);
        Helper *helper = ARENA_NEW(arena, Helper);
        helper->text = str_copy(arena, (Str){text, length});
        map_put(arena, helpers, word_at(text + strlen("def ")), helper);
        text += length + (gap ? 2 : 0);
    }
}

static void need_helpers(const Map *helpers, const char *text)
{
    while ((text = strstr(text, OPT_PREFIX))) {
        Str name = word_at(text);
        Helper *helper = map_get(helpers, name);
        text += name.length;
        if (helper && !helper->is_needed) {
            helper->is_needed = true;
            need_helpers(helpers, helper->text);
        }
    }
}

StringVec opt_support_for(Arena *arena, const Framework *framework, Str text)
{
    const char *own = string_format(arena, "support_%s.py.in", framework->name);
    Map helpers = {0};
    for (const EmbeddedFile *file = opt_support; file->name; file++) {
        if (string_equal(file->name, "support.py.in") || string_equal(file->name, own))
            read_helpers(arena, &helpers, file->bytes.data);
    }
    need_helpers(&helpers, str_copy(arena, text));
    StringVec needed = {0};
    MAP_EACH (entry, &helpers) {
        const Helper *helper = entry->value;
        if (helper->is_needed)
            VEC_PUSH(arena, &needed, helper->text);
    }
    return needed;
}

const char *opt_reindent(Arena *arena, const AstTree *tree, Str first_level, const char *text)
{
    Str step = indent_step(tree);
    Buffer out = {.arena = arena};
    while (*text) {
        size_t levels = strspn(text, " ") / 4;
        text += levels * 4;
        if (*text != '\n')
            buffer_append(&out, first_level);
        for (size_t i = 0; i < levels; i++)
            buffer_append(&out, step);
        /* A line break inside a string starts no line. */
        Str rest = {text, strcspn(text, "\n\"'#")};
        while (text[rest.length] == '"' || text[rest.length] == '\'') {
            rest.length = text_skip_string(str_from(text), rest.length);
            rest.length += strcspn(text + rest.length, "\n\"'#");
        }
        rest.length += strcspn(text + rest.length, "\n");
        rest.length += text[rest.length] == '\n';
        buffer_append(&out, rest);
        text += rest.length;
    }
    return buffer_text(&out).data;
}
