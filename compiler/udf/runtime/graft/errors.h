/* Errors have one channel, Python's pending exception, so that a program can catch the runtime's.
 * The C++ exception only unwinds to Cython's `except +`, or to the query. */
#ifndef GRAFT_ERRORS_H
#define GRAFT_ERRORS_H
#include <Python.h>

#include <cstdint>
#include <memory>
#include <string>

/* Bundles of different versions share one engine process, and must share no symbol. */
#define GRAFT_PRIVATE [[gnu::visibility("hidden")]]
#define GRAFT_UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), 0)

namespace GRAFT_PRIVATE graft
{

struct Raised {
};

/* Holds the interpreter's lock, whether or not the thread had it. An Object needs one. */
class Gil
{
  public:
    Gil() : state(PyGILState_Ensure()) {}
    Gil(const Gil &) = delete;
    ~Gil() { PyGILState_Release(state); }

  private:
    PyGILState_STATE state;
};

/* The format is PyErr_Format's. */
[[noreturn, gnu::cold]] void fail(PyObject *type, const char *format, ...);

/* For a limit that CPython does not have. A handler that took this error would go on to an answer
 * that is not CPython's, so it has the name of `like` but is no Exception. A handler that takes
 * even those raises it again if `past_limit` is set. */
[[noreturn, gnu::cold]] void fail_limit(PyObject *like, const char *format, ...);
[[noreturn, gnu::cold]] void fail_overflow();
extern bool past_limit;

struct Release {
    void operator()(PyObject *object) const { Py_DECREF(object); }
};
using Object = std::unique_ptr<PyObject, Release>;

/* Takes the new reference that a CPython call returned, or its failure. */
Object owned(PyObject *result);
Object to_object(const std::string &text);
Object to_object(int64_t number);

/* Takes the status of a function of the program. */
inline void check(int status)
{
    if (GRAFT_UNLIKELY(status < 0))
        throw Raised{};
}

struct Failure {
    std::string kind, message, filename;
    int32_t line = 0;
};

void source_lines(const char *filename, const char *lines);

/* Describes and clears the exception that is being handled. Call it in a catch block. */
Failure current_failure();

/* Thrown, with an exception pending, where no line of the program is running. */
struct RaisedAt {
    int line;
};

} // namespace graft
#endif
