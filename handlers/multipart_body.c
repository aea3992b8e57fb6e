/* multipart/form-data (RFC 7578). libmicrohttpd's reader needs a live connection and does not tell
 * where one part ends and the next begins; here the whole body is in memory, and parts are slices.
 */
#include "handlers/submission.h"
#include <string.h>

enum {
    MAX_BOUNDARY_LENGTH = 200
};

static const char *const part_names[] = {"source", "files", "options", NULL};

typedef struct {
    Submission *submission;
    bool has_options;
    bool wants_files; /* a part is named `files`, so even one file is answered as several are */
} Form;

/* Takes the text before `delimiter`, and the delimiter, off the front of `rest`. */
static bool cut(Str *rest, Str delimiter, Str *before)
{
    const char *found = memmem(rest->data, rest->length, delimiter.data, delimiter.length);
    if (!found)
        return false;
    *before = str_slice(*rest, 0, (size_t)(found - rest->data));
    *rest = str_slice(*rest, before->length + delimiter.length, rest->length);
    return true;
}

static bool malformed(const Form *form, const char *fault)
{
    return problem_set(&form->submission->problem, PROBLEM_MALFORMED, "the multipart body %s",
                       fault);
}

static bool add_options(Form *form, Str content)
{
    if (form->has_options)
        return malformed(form, "has two \"options\" parts");
    form->has_options = true;
    json_t *options = submission_parse_json(form->submission, content, "the \"options\" part");
    bool added = options && submission_add_options(form->submission, options);
    json_decref(options);
    return added;
}

static bool refuse_name(const Form *form, Str name)
{
    const char *typed = string_format(form->submission->arena, "%.*s",
                                      name.length < 80 ? (int)name.length : 80, name.data);
    if (options_find(job_option_specs(form->submission->kind), typed))
        return problem_set(&form->submission->problem, PROBLEM_MALFORMED,
                           "\"%s\" is an option: put it in the \"options\" part, as JSON", typed);
    return problem_set(&form->submission->problem, PROBLEM_MALFORMED,
                       "the multipart body has the unknown part \"%s\"; did you mean \"%s\"?",
                       typed, nearest_of(typed, part_names));
}

static bool is_unencoded(Str encoding)
{
    return header_token_is(encoding, "binary") || header_token_is(encoding, "8bit") ||
           header_token_is(encoding, "7bit");
}

/* Browsers and curl write a double quote as %22, and other clients as \". */
static Str filename_of(const Form *form, Str disposition)
{
    Str rest = header_parameter(disposition, "filename");
    if (!rest.length)
        return rest;
    Buffer name = {.arena = form->submission->arena};
    for (size_t taken; rest.length; rest = str_slice(rest, taken, rest.length)) {
        taken = str_starts_with(rest, "%22") ? 3 : 1 + str_starts_with(rest, "\\\"");
        buffer_append(&name, taken > 1 ? STR("\"") : str_slice(rest, 0, 1));
    }
    return buffer_text(&name);
}

/* `part` starts with the rest of its boundary's line. */
static bool add_part(Form *form, Str part)
{
    Str line;
    Str disposition = STR("");
    bool more = cut(&part, STR("\r\n"), &line);
    while (more && (more = cut(&part, STR("\r\n"), &line)) && line.length) {
        Str field = header_next(&line, ':');
        if (header_token_is(field, "Content-Disposition"))
            disposition = line;
        else if (header_token_is(field, "Content-Transfer-Encoding") &&
                 !is_unencoded(header_main_value(line)))
            return malformed(form, "has a Content-Transfer-Encoding, which is not supported");
    }
    Str name = header_parameter(disposition, "name");
    if (!more || !name.data)
        return malformed(form, "has a part with no name in its Content-Disposition");
    if (str_is(name, "options"))
        return add_options(form, part);
    if (!str_is(name, "source") && !str_is(name, "files"))
        return refuse_name(form, name);
    form->wants_files |= str_is(name, "files");
    return submission_add_file(form->submission, filename_of(form, disposition), part);
}

bool decode_multipart_body(Submission *submission, Str content_type, Str body)
{
    Form form = {.submission = submission};
    Str boundary = header_parameter(content_type, "boundary");
    if (!boundary.length || boundary.length > MAX_BOUNDARY_LENGTH)
        return malformed(&form, "has no usable boundary in its Content-Type");
    Str delimiter = str_from(string_format(submission->arena, "\r\n--%.*s", STR_ARG(boundary)));
    Str part;
    if (!cut(&body, str_slice(delimiter, 2, delimiter.length), &part))
        return malformed(&form, "does not hold its boundary");
    while (!str_starts_with(body, "--")) {
        if (!cut(&body, delimiter, &part))
            return malformed(&form, "ends before its closing boundary");
        if (!add_part(&form, part))
            return false;
    }
    submission->single_source = submission->files.count == 1 && !form.wants_files;
    return submission->files.count || malformed(&form, "has no \"source\" part");
}
