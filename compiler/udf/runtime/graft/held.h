/* A vertex's value or a message that stays a Python object. Such a program runs on one thread,
 * with the interpreter's lock. */
#ifndef GRAFT_HELD_H
#define GRAFT_HELD_H
#include "errors.h"

#include <utility>

namespace GRAFT_PRIVATE graft
{

/* Each takes an object and gives a new one: to bytes, from bytes, and to JSON. */
using ObjectFunction = PyObject *(*)(PyObject *);
void use_objects(ObjectFunction pickle, ObjectFunction unpickle, ObjectFunction to_json);

/* A dict for the objects that last as long as the query. Returns a new reference. */
PyObject *query_objects();
void drop_query_objects();

class Held
{
  public:
    Held() = default;
    explicit Held(PyObject *borrowed) : object(borrowed) { Py_XINCREF(object); }
    Held(const Held &other) : Held(other.object) {}
    Held(Held &&other) noexcept : object(std::exchange(other.object, nullptr)) {}
    Held &operator=(Held other) noexcept
    {
        std::swap(object, other.object);
        return *this;
    }
    ~Held() { Py_XDECREF(object); }

    /* A new reference. */
    PyObject *get() const
    {
        Py_INCREF(borrowed());
        return borrowed();
    }
    bool operator==(const Held &other) const { return compare(other, Py_EQ); }
    bool operator<(const Held &other) const { return compare(other, Py_LT); }
    Held operator+(const Held &other) const;

    std::string pickled() const;
    static Held unpickled(const std::string &bytes);
    std::string json() const;

  private:
    PyObject *borrowed() const { return object != nullptr ? object : Py_None; }
    bool compare(const Held &other, int operation) const;

    PyObject *object = nullptr;
};

inline Held hold(PyObject *object)
{
    return Held(object);
}

} // namespace graft
#endif
