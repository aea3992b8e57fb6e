#include "compiler/job/upload_mistakes.h"
#include <ctype.h>
#include <string.h>

static const DiagnosticKind missent = {SEVERITY_WARNING, "missent-source",
                                       "the source looks like %s", NULL, false};

static const char *const request_keys[] = {"\"source\"", "\"files\"", "\"filename\"",
                                           "\"options\""};

static bool holds(Str text, const char *part)
{
    return memmem(text.data, text.length, part, strlen(part)) != NULL;
}

static bool is_file_name(Str text)
{
    if (!str_ends_with(text, ".py"))
        return false;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (isascii(byte) && !isalnum(byte) && !strchr("_-./~", byte))
            return false;
    }
    return true;
}

/* Without its line breaks, a file that opens with a comment is all comment, and any other fails. */
static bool has_lost_line_breaks(const Compilation *comp, const SourceFile *file)
{
    return file->line_count == 1 && holds(file->text, "import ") &&
           (comp->error_count || str_starts_with(str_without_bom(file->text), "#"));
}

static bool is_json_request(Str text)
{
    text = str_skip_space(str_without_bom(text));
    if (!str_starts_with(text, "{"))
        return false;
    text = str_skip_space(str_slice(text, 1, text.length));
    for (size_t i = 0; i < COUNT_OF(request_keys); i++)
        if (str_starts_with(text, request_keys[i]))
            return true;
    return false;
}

void upload_mistakes_report(Compilation *comp, const SourceFile *file)
{
    Span start = {file->line_starts[0], file->line_starts[0]};
    if (is_file_name(file->text))
        diag_report(comp, &missent, file, start, "a file's name, not its text")->hint =
            "with curl, write @ before the name";
    else if (is_json_request(file->text))
        diag_report(comp, &missent, file, start, "a JSON request")->hint =
            "send it as the body, with Content-Type: application/json";
    else if (has_lost_line_breaks(comp, file))
        diag_report(comp, &missent, file, start, "a file that has lost its line breaks")->hint =
            "curl -d drops them: use --data-binary";
}
