#include "compiler/python/copy.h"

#include "compiler/python/interpreter.h"
#include "compiler/python/newer_syntax.h"
#include "compiler/python/parser.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const DiagnosticKind syntax_error = {SEVERITY_ERROR, "syntax-error", "%s", NULL,
                                            .is_omission = true};
static const DiagnosticKind nul_byte = {SEVERITY_ERROR, "nul-byte", "%s",
                                        "if the file is saved as UTF-16, save it as UTF-8",
                                        .is_omission = true};
static const DiagnosticKind invalid_utf8 = {SEVERITY_ERROR, "invalid-utf8", "%s",
                                            "save the file as UTF-8", .is_omission = true};
static const DiagnosticKind too_deep = {SEVERITY_ERROR, "too-deep", "%s",
                                        "split it into several statements", .is_omission = true};
static const DiagnosticKind unpacking = {SEVERITY_ERROR, "unsupported-syntax", "%s",
                                         "write it with one more 'for'", .is_omission = true};

/* On a syntax error CPython opens the file of this name and quotes it, so no client chooses it. */
#define FILENAME "/dev/null/source"

/* Makes a text that is indented as a whole a block, with no change to its columns or strings. */
#define BLOCK_OPENER "if 1:\n"

/* One text on its way through CPython. */
typedef struct {
    Compilation *comp;
    Arena *arena;
    const SourceFile *file;
    const char *mode; /* "exec" or "eval" */
    bool indented;
    SyntaxFault *fault;
} Parse;

/* The flags of CPython's `compile`. */
typedef enum {
    STAGE_BYTECODE = 0,
    STAGE_TREE = 0x400, /* ast.PyCF_ONLY_AST */
} Stage;

static PyObject *compile;
static PyObject *symtable;

static PyObject *import_function(const char *module_name, const char *name)
{
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *function = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return function;
}

bool parser_start(void)
{
    if (compile)
        return true;
    if (!interpreter_start())
        return false;
    /* Trees hold no cycles, and collecting adds a sixth to a parse. */
    PyGC_Disable();
    /* The parser imports this when it meets \N{...} or a name that is not ASCII. */
    PyObject *unicodedata = PyImport_ImportModule("unicodedata");
    Py_XDECREF(unicodedata);
    symtable = unicodedata ? import_function("_symtable", "symtable") : NULL;
    compile = symtable ? import_function("builtins", "compile") : NULL;
    return compile && copy_prepare();
}

static char version[32];

/* Before main, since Py_GetVersion is not safe in threads. */
__attribute__((constructor)) static void note_version(void)
{
    const char *full = Py_GetVersion();
    snprintf(version, sizeof version, "%.*s", (int)strcspn(full, " "), full);
}

const char *parser_version(void)
{
    return version;
}

static int minor_version(void)
{
    return (int)strtol(version + strlen("3."), NULL, 10);
}

static bool fail(const Parse *parse, const DiagnosticKind *kind, const char *message, Span span)
{
    *parse->fault = (SyntaxFault){kind, message, span};
    return false;
}

/* A new reference to the pending exception, which is cleared. */
static PyObject *take_exception(void)
{
    PyObject *type;
    PyObject *value;
    PyObject *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return value;
}

/* 0 if it is missing or not a positive number. */
static uint32_t number_attribute(PyObject *error, const char *name)
{
    PyObject *value = PyObject_GetAttrString(error, name);
    long number = value && PyLong_Check(value) ? PyLong_AsLong(value) : 0;
    Py_XDECREF(value);
    PyErr_Clear();
    return number > 0 ? (uint32_t)number : 0;
}

/* Takes over the result of a call. NULL if that failed or is no string. */
static const char *take_string(Arena *arena, PyObject *object)
{
    const char *utf8 = object ? PyUnicode_AsUTF8AndSize(object, NULL) : NULL;
    const char *string = utf8 ? str_copy(arena, str_from(utf8)) : NULL;
    Py_XDECREF(object);
    PyErr_Clear();
    return string;
}

/* CPython stops silently at a NUL, and some versions let any bytes pass in a comment. */
static bool check_text(const Parse *parse)
{
    Str text = parse->file->text;
    uint32_t nul = (uint32_t)strlen(text.data);
    if (nul < text.length)
        return fail(parse, &nul_byte, "the source holds a NUL byte", (Span){nul, nul + 1});
    PyObject *decoded = PyUnicode_DecodeUTF8(text.data, (Py_ssize_t)text.length, NULL);
    Py_XDECREF(decoded);
    if (decoded)
        return true;
    if (!PyErr_ExceptionMatches(PyExc_UnicodeDecodeError))
        arena_exhausted();
    PyObject *error = take_exception();
    uint32_t at = number_attribute(error, "start");
    Py_DECREF(error);
    const char *message =
        string_format(parse->arena, "the source is not valid UTF-8: byte 0x%02x cannot stand here",
                      (unsigned char)text.data[at]);
    return fail(parse, &invalid_utf8, message, (Span){at, at + 1});
}

static bool is_indented(const SourceFile *file)
{
    for (uint32_t line = 1; line <= file->line_count; line++) {
        const char *text = file->text.data + file->line_starts[line - 1];
        size_t indent = strspn(text, " \t\f");
        if (!strchr("#\r\n", text[indent]))
            return indent > 0 && text[indent - 1] != '\f';
    }
    return false;
}

/* The parser counts columns in characters, and the later stages in bytes. */
static uint32_t error_offset(const Parse *parse, Position position, bool counts_bytes)
{
    if (position.line > parse->indented)
        position.line -= parse->indented;
    if (!counts_bytes || !position.column)
        return source_offset(parse->file, position);
    uint32_t start = source_offset(parse->file, (Position){position.line, 1});
    uint32_t end = source_offset(parse->file, (Position){position.line, UINT32_MAX});
    return position.column - 1 < end - start ? start + position.column - 1 : end;
}

/* Before 3.12 a field of an f-string is parsed alone, in parentheses. An error then quotes that
 * text, and counts bytes in it. Returns the field with its braces, or an empty span. */
static Span faulty_field(const Parse *parse, PyObject *error, uint32_t line)
{
    Arena *arena = parse->arena;
    const char *quoted = take_string(arena, PyObject_GetAttrString(error, "text"));
    const char *close = quoted && *quoted == '(' ? strrchr(quoted, ')') : NULL;
    if (!close || strspn(close + 1, "\n") != strlen(close + 1))
        return (Span){0};
    Str wanted = str_from(string_format(arena, "{%.*s", (int)(close - quoted - 1), quoted + 1));
    uint32_t start = error_offset(parse, (Position){line, 1}, true);
    uint32_t end = error_offset(parse, (Position){line, UINT32_MAX}, true);
    const char *text = parse->file->text.data;
    for (const char *at = text + start;
         (at = memmem(at, (size_t)(text + end - at), wanted.data, wanted.length)); at++)
        if (at[wanted.length] && strchr("}!:=", at[wanted.length]))
            return (Span){(uint32_t)(at - text), (uint32_t)(at - text + wanted.length + 1)};
    return (Span){0};
}

static Span error_span(const Parse *parse, PyObject *error, bool counts_bytes)
{
    Position start = {number_attribute(error, "lineno"), number_attribute(error, "offset")};
    Position end = {number_attribute(error, "end_lineno"), number_attribute(error, "end_offset")};
    Span field = faulty_field(parse, error, start.line);
    if (start.column && field.start + start.column <= field.end)
        return (Span){field.start + start.column - 1, field.start + start.column - 1};
    Span span = {error_offset(parse, start, counts_bytes), error_offset(parse, end, counts_bytes)};
    if (span.end < span.start)
        span.end = span.start;
    return span;
}

/* Messages such as "... on line 3" count the block opener's line too. */
static const char *without_opener_line(Arena *arena, const char *message)
{
    const char *mention = strstr(message, " line ");
    if (!mention)
        return message;
    const char *digits = mention + strlen(" line ");
    char *rest;
    long line = strtol(digits, &rest, 10);
    return line < 2 ? message
                    : string_format(arena, "%.*s%ld%s", (int)(digits - message), message, line - 1,
                                    rest);
}

static const char *error_message(const Parse *parse, PyObject *error)
{
    Arena *arena = parse->arena;
    const char *message = take_string(arena, PyErr_GivenExceptionMatches(error, PyExc_SyntaxError)
                                                 ? PyObject_GetAttrString(error, "msg")
                                                 : PyObject_Str(error));
    if (!message)
        return "invalid syntax";
    return parse->indented ? without_opener_line(arena, message) : message;
}

static void fail_from_exception(const Parse *parse, bool counts_bytes)
{
    /* The parser also raises MemoryError, with nothing more, when its own stack is full. */
    bool memory_error = PyErr_ExceptionMatches(PyExc_MemoryError);
    if (memory_error && errno == ENOMEM)
        arena_exhausted();
    bool overflowed = memory_error || PyErr_ExceptionMatches(PyExc_RecursionError);
    PyObject *error = take_exception();
    const char *message =
        overflowed ? "the source is nested too deeply to parse" : error_message(parse, error);
    bool nesting = overflowed || str_starts_with(str_from(message), "too many nested") ||
                   str_starts_with(str_from(message), "too many levels");
    fail(parse, nesting ? &too_deep : &syntax_error, message,
         error_span(parse, error, counts_bytes));
    Py_XDECREF(error);
}

/* Returns a new reference to a tree or to bytecode. */
static PyObject *run_cpython(const Parse *parse, Stage stage)
{
    const char *text = parse->file->text.data + parse->file->line_starts[0];
    if (parse->indented)
        text = string_format(parse->arena, BLOCK_OPENER "%s", text);
    errno = 0;
    /* It goes as a str, since it is UTF-8 by now, whatever its `coding:` line says. */
    PyObject *result =
        PyObject_CallFunction(compile, "sssiO", text, FILENAME, parse->mode, stage, Py_True);
    if (!result)
        fail_from_exception(parse, stage == STAGE_BYTECODE);
    return result;
}

static void fail_from_copy(const Parse *parse, CopyFault fault)
{
    if (fault.kind == COPY_UNPACKING)
        fail(parse, &unpacking, "unpacking in a comprehension is not supported", fault.span);
    else
        fail(parse, &too_deep,
             string_format(parse->arena, "the source is nested more than %d levels deep",
                           AST_MAX_DEPTH),
             fault.span);
}

static const AstTree *parse_tree(Parse parse)
{
    PyObject *top = run_cpython(&parse, STAGE_TREE);
    if (!top)
        return NULL;
    CopyFault fault = {0};
    const AstTree *tree =
        copy_tree((CopySource){parse.comp, parse.arena, parse.file, parse.indented}, top, &fault);
    Py_DECREF(top);
    if (tree)
        return tree;
    if (fault.kind == COPY_NOT_ONE_BLOCK) {
        parse.indented = false;
        return parse_tree(parse);
    }
    fail_from_copy(&parse, fault);
    return NULL;
}

const AstTree *try_parse_module(Compilation *comp, Arena *arena, const SourceFile *file,
                                SyntaxFault *fault)
{
    Parse parse = {comp, arena, file, "exec", is_indented(file), fault};
    return check_text(&parse) ? parse_tree(parse) : NULL;
}

const AstTree *try_parse_expression(Compilation *comp, Arena *arena, const SourceFile *file,
                                    SyntaxFault *fault)
{
    Parse parse = {comp, arena, file, "eval", false, fault};
    return check_text(&parse) ? parse_tree(parse) : NULL;
}

bool try_compile_module(Compilation *comp, Arena *arena, const SourceFile *file, SyntaxFault *fault)
{
    Parse parse = {comp, arena, file, "exec", is_indented(file), fault};
    if (!check_text(&parse))
        return false;
    PyObject *code = run_cpython(&parse, STAGE_BYTECODE);
    Py_XDECREF(code);
    /* If the fault is the parser's, this replaces it with one whose columns are read rightly. */
    if (!code)
        parse_tree(parse);
    return code != NULL;
}

/* The cheapest way through CPython's parser: a symbol table needs no object for each node. */
static bool has_symbol_table(const SourceFile *file)
{
    Str text = str_without_bom(file->text);
    PyObject *table = PyObject_CallFunction(symtable, "s#ss", text.data, (Py_ssize_t)text.length,
                                            FILENAME, "exec");
    Py_XDECREF(table);
    PyErr_Clear();
    return table != NULL;
}

bool try_check_module(Compilation *comp, Arena *arena, const SourceFile *file, SyntaxFault *fault)
{
    return has_symbol_table(file) || try_parse_module(comp, arena, file, fault);
}

Diagnostic *syntax_fault_report(Compilation *comp, const SourceFile *file, const SyntaxFault *fault)
{
    Diagnostic *diagnostic = diag_report(comp, fault->kind, file, fault->span, fault->message);
    if (fault->kind == &syntax_error)
        diagnostic->hint = newer_syntax_hint(comp->arena, file, fault, minor_version());
    return diagnostic;
}

const AstTree *parse_module(Compilation *comp, const SourceFile *file)
{
    SyntaxFault fault;
    const AstTree *tree = try_parse_module(comp, comp->arena, file, &fault);
    if (!tree)
        syntax_fault_report(comp, file, &fault);
    return tree;
}

bool python_is_standard_module(const char *name)
{
    PyObject *text = PyUnicode_FromString(name);
    bool is_standard = text && PySet_Contains(PySys_GetObject("stdlib_module_names"), text) == 1;
    Py_XDECREF(text);
    PyErr_Clear();
    return is_standard;
}

const char *python_float_repr(Arena *arena, double value)
{
    char *text = PyOS_double_to_string(value, 'r', 0, Py_DTSF_ADD_DOT_0, NULL);
    if (!text)
        arena_exhausted();
    const char *copy = str_copy(arena, str_from(text));
    PyMem_Free(text);
    return copy;
}
