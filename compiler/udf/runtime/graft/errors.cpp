#include "errors.h"

#include <cstdarg>
#include <cstdlib>
#include <exception>
#include <new>

namespace graft
{
namespace
{

const char *source_filename = "";
const char *source_line_table = "";

int source_line(long pyx_line)
{
    for (const char *entry = source_line_table; *entry != '\0';) {
        char *end = nullptr;
        long from = std::strtol(entry, &end, 10);
        if (*end != ':')
            break;
        long to = std::strtol(end + 1, &end, 10);
        if (from == pyx_line)
            return static_cast<int>(to);
        entry = end;
    }
    return 0;
}

Object attribute(const Object &object, const char *name)
{
    return owned(PyObject_GetAttrString(object.get(), name));
}

std::string printable(const Object &object)
{
    Object text = owned(PyObject_Str(object.get()));
    Object bytes = owned(PyUnicode_AsEncodedString(text.get(), "utf-8", "backslashreplace"));
    return {PyBytes_AS_STRING(bytes.get()), static_cast<size_t>(PyBytes_GET_SIZE(bytes.get()))};
}

/* The innermost listed line of the program's own .pyx, where every traceback starts. Cython keeps
 * these entries anyway, so running code pays nothing for its line numbers. */
int innermost_line(Object entry)
{
    int line = 0;
    std::string program;
    for (; entry && entry.get() != Py_None; entry = attribute(entry, "tb_next")) {
        Object code = attribute(attribute(entry, "tb_frame"), "f_code");
        std::string file = printable(attribute(code, "co_filename"));
        if (program.empty())
            program = file;
        if (file != program)
            continue;
        if (int listed = source_line(PyLong_AsLong(attribute(entry, "tb_lineno").get())))
            line = listed;
    }
    return line;
}

Failure pending_failure()
{
    PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    Object kind(type), exception(value), entries(traceback);
    Failure failure{"SystemError", "", source_filename};
    try {
        if (kind) {
            failure.kind = printable(attribute(kind, "__name__"));
            failure.line = innermost_line(std::move(entries));
            failure.message = printable(exception);
        }
    } catch (const Raised &) {
        PyErr_Clear(); /* str() of the exception failed: its name and line still stand */
    }
    return failure;
}

} // namespace

void fail(PyObject *type, const char *format, ...)
{
    Gil gil;
    va_list arguments;
    va_start(arguments, format);
    PyErr_FormatV(type, format, arguments);
    va_end(arguments);
    throw Raised{};
}

bool past_limit = false;

void fail_limit(PyObject *like, const char *format, ...)
{
    Gil gil;
    std::string name = std::string("graft.") + PyExceptionClass_Name(like);
    Object type = owned(PyErr_NewException(name.c_str(), PyExc_BaseException, nullptr));
    past_limit = true;
    va_list arguments;
    va_start(arguments, format);
    PyErr_FormatV(type.get(), format, arguments);
    va_end(arguments);
    throw Raised{};
}

void fail_overflow()
{
    fail_limit(PyExc_OverflowError, "the integer does not fit in 64 bits");
}

Object owned(PyObject *result)
{
    if (result == nullptr)
        throw Raised{};
    return Object(result);
}

Object to_object(const std::string &text)
{
    return owned(
        PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape"));
}

Object to_object(int64_t number)
{
    return owned(PyLong_FromLongLong(number));
}

void source_lines(const char *filename, const char *lines)
{
    source_filename = filename;
    source_line_table = lines;
}

Failure current_failure()
{
    Gil gil;
    try {
        throw;
    } catch (const Failure &failure) {
        return failure;
    } catch (const Raised &) {
        return pending_failure();
    } catch (const RaisedAt &raised) {
        Failure failure = pending_failure();
        failure.line = raised.line;
        return failure;
    } catch (const std::bad_alloc &) {
        return {"MemoryError", "the query ran out of memory", source_filename};
    } catch (const std::exception &error) {
        return {"RuntimeError", error.what(), source_filename};
    }
}

} // namespace graft
