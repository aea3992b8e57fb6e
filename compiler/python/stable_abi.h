/* CPython's stable ABI, so that one build of the wheel runs in every Python since 3.10, and parses
 * that Python's syntax. Private to this folder, and the first include of a file that uses it. */
#ifndef COMPILER_PYTHON_STABLE_ABI_H
#define COMPILER_PYTHON_STABLE_ABI_H
#define Py_LIMITED_API 0x030A0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#endif
