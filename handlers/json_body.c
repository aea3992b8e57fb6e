/* {"source": TEXT, "filename": NAME, "options": {...}} or {"files": {PATH: TEXT}, ...} */
#include "handlers/submission.h"

/* jansson spends up to 250 bytes on a value that takes 3 to send, and this is the front process. */
enum {
    MAX_OPTION_VALUES = 100000
};

static const char *const body_keys[] = {"source", "filename", "files", "options", NULL};

static bool has_too_many_values(Str text, size_t limit)
{
    if (text.length <= limit)
        return false;
    size_t values = 0;
    bool in_string = false;
    for (size_t i = 0; i < text.length && values <= limit; i++) {
        char byte = text.data[i];
        if (byte == '\\')
            i++;
        else if (byte == '"')
            in_string = !in_string;
        else if (!in_string)
            values += byte == ',' || byte == '[' || byte == '{';
    }
    return values > limit;
}

json_t *submission_parse_json(Submission *submission, Str text, const char *what)
{
    size_t max_files = submission->limits->max_files;
    if (has_too_many_values(text, MAX_OPTION_VALUES + max_files)) {
        problem_set(&submission->problem, PROBLEM_TOO_LARGE,
                    "%s holds more JSON values than %zu files (--max-files) and %d for options",
                    what, max_files, MAX_OPTION_VALUES);
        return NULL;
    }
    text = str_without_bom(text);
    json_error_t error;
    json_t *value = json_loadb(text.data, text.length,
                               JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    if (!value)
        problem_set(&submission->problem, PROBLEM_MALFORMED,
                    "%s is not valid JSON: %s, at line %d, column %d%s", what,
                    json_error_code(&error) == json_error_invalid_utf8 ? "invalid UTF-8"
                                                                       : error.text,
                    error.line, error.column,
                    str_starts_with(text, "\xFF\xFE") ? " (it is UTF-16: save it as UTF-8)" : "");
    return value;
}

static bool malformed(Submission *submission, const char *detail)
{
    return problem_set(&submission->problem, PROBLEM_MALFORMED, "%s", detail);
}

static Str text_of(const json_t *string)
{
    return (Str){json_string_value(string), json_string_length(string)};
}

/* A null counts as absent. */
static json_t *member(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static bool check_keys(Submission *submission, json_t *document)
{
    const char *key;
    json_t *value;
    json_object_foreach (document, key, value) {
        if (string_is_one_of(key, body_keys))
            continue;
        if (options_find(job_option_specs(submission->kind), key))
            return problem_set(&submission->problem, PROBLEM_MALFORMED,
                               "\"%s\" is an option: put it inside \"options\"", key);
        return problem_set(&submission->problem, PROBLEM_MALFORMED,
                           "the body has the unknown key \"%.80s\"; did you mean \"%s\"?", key,
                           nearest_of(key, body_keys));
    }
    return true;
}

static bool add_files(Submission *submission, json_t *files)
{
    if (!json_object_size(files))
        return malformed(submission, "\"files\" must be an object of at least one path and text");
    const char *path;
    json_t *text;
    json_object_foreach (files, path, text) {
        if (!json_is_string(text))
            return problem_set(&submission->problem, PROBLEM_MALFORMED,
                               "the text of \"%.200s\" in \"files\" must be a string", path);
        if (!submission_add_file(submission, str_from(path), text_of(text)))
            return false;
    }
    return true;
}

static bool add_sources(Submission *submission, const json_t *document)
{
    const json_t *source = member(document, "source");
    const json_t *filename = member(document, "filename");
    json_t *files = member(document, "files");
    if (files && (source || filename))
        return malformed(submission, "\"files\" cannot be given with \"source\" or \"filename\"");
    if (files)
        return add_files(submission, files);
    if (!source)
        return malformed(submission, "the body needs \"source\" or \"files\"");
    if (!json_is_string(source))
        return malformed(submission, "\"source\" must be a string");
    if (filename && !json_is_string(filename))
        return malformed(submission, "\"filename\" must be a string");
    submission->single_source = true;
    return submission_add_file(submission, text_of(filename), text_of(source));
}

bool decode_json_body(Submission *submission, Str body)
{
    bool opens_an_object = str_starts_with(str_skip_space(str_without_bom(body)), "{");
    if (!opens_an_object && !str_starts_with(body, "\xFF\xFE"))
        return malformed(submission, "the body is not a JSON object such as {\"source\": \"...\"}, "
                                     "nor a tar archive; "
                                     "to send the source itself, set Content-Type: text/x-python");
    json_t *document = submission->document = submission_parse_json(submission, body, "the body");
    return document && check_keys(submission, document) && add_sources(submission, document) &&
           submission_add_options(submission, member(document, "options"));
}
