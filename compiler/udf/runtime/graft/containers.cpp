/* What list.h, dict.h, tuples.h and shared.h need not have inline. */
#include "copies.h"

#include <numeric>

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

template <class K> [[noreturn]] void fail_with_key(const K &key)
{
    Gil gil;
    PyErr_SetObject(PyExc_KeyError, to_object(key).get());
    throw Raised{};
}

/* The length of the white space that starts there, as str.isspace() knows it. */
size_t space_at(const std::string &text, size_t at)
{
    auto byte = [&](size_t i) { return at + i < text.size() ? uint8_t(text[at + i]) : 0U; };
    if (byte(0) < 0x80)
        return Py_UNICODE_ISSPACE(byte(0)) ? 1 : 0;
    if (byte(0) == 0xC2)
        return byte(1) == 0x85 || byte(1) == 0xA0 ? 2 : 0;
    bool has_three = byte(0) >> 4 == 0xE && byte(1) >> 6 == 2 && byte(2) >> 6 == 2;
    Py_UCS4 code = (byte(0) & 0xF) << 12 | (byte(1) & 0x3F) << 6 | (byte(2) & 0x3F);
    return has_three && code >= 0x800 && Py_UNICODE_ISSPACE(code) ? 3 : 0;
}

} // namespace

void AnyBox::will_change()
{
    if (state == kept && fnum() > 1)
        fail_limit(PyExc_RuntimeError,
                   "this changes a constant or a parameter, of which each fragment has its own "
                   "copy; keep the state in vertex values or an aggregator");
    state = plain;
}

Keeper constant_keeper;

List<std::string> split(const std::string &text, const std::string &separator)
{
    if (separator.empty())
        fail(PyExc_ValueError, "empty separator");
    auto parts = List<std::string>::create();
    size_t start = 0;
    for (size_t end = 0; (end = text.find(separator, start)) != std::string::npos;
         start = end + separator.size())
        parts.append(text.substr(start, end - start));
    parts.append(text.substr(start));
    return parts;
}

List<std::string> split_words(const std::string &text)
{
    auto words = List<std::string>::create();
    for (size_t start = 0, end = 0; start < text.size(); start = end + space_at(text, end)) {
        for (end = start; end < text.size() && space_at(text, end) == 0;)
            end++;
        if (end > start)
            words.append(text.substr(start, end - start));
    }
    return words;
}

std::string join(const std::string &separator, const List<std::string> &parts)
{
    std::string text;
    for (int64_t i = 0; i < parts.size(); i++)
        text.append(separator, 0, i == 0 ? 0 : separator.size()).append((*parts.shared)[i]);
    return text;
}

std::vector<int64_t> stable_order(int64_t count, const IsLess &is_less)
{
    std::vector<int64_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](int64_t a, int64_t b) { return is_less(a, b); });
    return order;
}

std::vector<int64_t> cpython_order(int64_t count, const IsLess &is_less)
{
    Gil gil;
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

void fail_none(bool for_attribute)
{
    if (for_attribute)
        fail(PyExc_AttributeError, "the value is None, which has no such attribute");
    fail(PyExc_TypeError, "the value is None, which does not support this operation");
}

void fail_key(int64_t key)
{
    fail_with_key(key);
}

void fail_key(const std::string &key)
{
    fail_with_key(key);
}

void fail_key(Vertex key)
{
    fail_key("vertex " + key.id());
}

} // namespace graft
