#include "held.h"

namespace graft
{
namespace
{

struct {
    ObjectFunction pickle, unpickle, to_json;
} object_functions;

PyObject *objects_of_query = nullptr;

std::string bytes_from(ObjectFunction function, PyObject *object)
{
    Object bytes = owned(function(object));
    return {PyBytes_AS_STRING(bytes.get()), static_cast<size_t>(PyBytes_GET_SIZE(bytes.get()))};
}

} // namespace

void use_objects(ObjectFunction pickle, ObjectFunction unpickle, ObjectFunction to_json)
{
    object_functions = {pickle, unpickle, to_json};
}

PyObject *query_objects()
{
    if (objects_of_query == nullptr)
        objects_of_query = PyDict_New();
    Py_XINCREF(objects_of_query);
    return objects_of_query;
}

void drop_query_objects()
{
    Py_CLEAR(objects_of_query);
}

bool Held::compare(const Held &other, int operation) const
{
    int result = PyObject_RichCompareBool(borrowed(), other.borrowed(), operation);
    check(result);
    return result != 0;
}

Held Held::operator+(const Held &other) const
{
    return Held(owned(PyNumber_Add(borrowed(), other.borrowed())).get());
}

std::string Held::pickled() const
{
    return bytes_from(object_functions.pickle, borrowed());
}

Held Held::unpickled(const std::string &bytes)
{
    Object data = owned(PyBytes_FromStringAndSize(bytes.data(), Py_ssize_t(bytes.size())));
    return Held(owned(object_functions.unpickle(data.get())).get());
}

std::string Held::json() const
{
    return bytes_from(object_functions.to_json, borrowed());
}

} // namespace graft
