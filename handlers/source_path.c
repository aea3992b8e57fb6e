#include "handlers/source_path.h"
#include <ctype.h>
#include <string.h>

enum {
    MAX_PATH_LENGTH = 1024
};

static bool is_utf8(Str text)
{
    json_t *string = json_stringn(text.data, text.length);
    bool valid = string != NULL;
    json_decref(string);
    return valid;
}

static const char *fault_of(Str path)
{
    if (path.length > MAX_PATH_LENGTH)
        return "is longer than 1024 bytes";
    for (size_t i = 0; i < path.length; i++) {
        if (iscntrl((unsigned char)path.data[i]))
            return "holds a control character";
        if (path.data[i] == '\\')
            return "holds a backslash: separate folders with /";
    }
    if (str_starts_with(path, "/"))
        return "is absolute: give it relative to the root of its package";
    if (!path.length || str_is(path, ".") || str_ends_with(path, "/") || str_ends_with(path, "/."))
        return "names no file";
    return is_utf8(path) ? NULL : "is not UTF-8";
}

static const char *refuse_path(Str path, const char *fault, Problem *problem)
{
    Str shown = str_slice(path, 0, path.length < 200 ? path.length : 200);
    problem_set(problem, PROBLEM_BAD_PATH, "the path \"%.*s\" %s", STR_ARG(shown), fault);
    return NULL;
}

const char *source_path_normalise(Arena *arena, Str path, Problem *problem)
{
    const char *fault = fault_of(path);
    if (fault)
        return refuse_path(path, fault, problem);
    Buffer clean = {.arena = arena};
    for (char *rest = str_copy(arena, path), *part; (part = strsep(&rest, "/"));) {
        if (string_equal(part, ".."))
            return refuse_path(path, "holds \"..\": give it relative to the root of its package",
                               problem);
        if (*part && !string_equal(part, "."))
            buffer_printf(&clean, "%s%s", clean.length ? "/" : "", part);
    }
    return buffer_text(&clean).data;
}
