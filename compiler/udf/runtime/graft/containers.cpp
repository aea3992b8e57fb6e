#include "containers.h"

namespace graft
{
namespace
{

using IsLess = std::function<bool(int64_t, int64_t)>;

/* A comparison for functools.cmp_to_key. Sorting only asks whether it is negative. */
PyObject *compare_positions(PyObject *capsule, PyObject *arguments)
{
    long long a = 0, b = 0;
    if (PyArg_ParseTuple(arguments, "LL", &a, &b) == 0)
        return nullptr;
    const IsLess &is_less = *static_cast<const IsLess *>(PyCapsule_GetPointer(capsule, nullptr));
    try {
        return PyLong_FromLong(is_less(a, b) ? -1 : 0);
    } catch (const Raised &) {
        return nullptr;
    }
}

[[noreturn]] void fail_key(const Object &key)
{
    PyErr_SetObject(PyExc_KeyError, key.get());
    throw Raised{};
}

} // namespace

std::vector<int64_t> cpython_order(int64_t count, const IsLess &is_less)
{
    static PyMethodDef definition{"compare", compare_positions, METH_VARARGS, nullptr};
    Object capsule = owned(PyCapsule_New(const_cast<IsLess *>(&is_less), nullptr, nullptr));
    Object compare = owned(PyCFunction_New(&definition, capsule.get()));
    Object names = owned(
        Py_BuildValue("{sLsO}", "count", static_cast<long long>(count), "compare", compare.get()));
    Object sorted =
        owned(PyRun_String("sorted(range(count), key=__import__('functools').cmp_to_key(compare))",
                           Py_eval_input, names.get(), names.get()));
    std::vector<int64_t> order(count);
    for (int64_t i = 0; i < count; i++)
        order[i] = PyLong_AsLongLong(PyList_GetItem(sorted.get(), i));
    return order;
}

void fail_two_nans()
{
    fail_limit(PyExc_ValueError,
               "two NaNs are compared inside a list or tuple, where they are equal "
               "only if they are one object");
}

void fail_key(int64_t key)
{
    fail_key(to_object(key));
}

void fail_key(const std::string &key)
{
    fail_key(to_object(key));
}

void fail_key(Vertex key)
{
    fail_key("vertex " + key.id());
}

} // namespace graft
