/* graftd as an extension module. The Python that loads it is the one that parses. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "service/program.h"
#include "storage/platform.h"
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>

/* Borrows from a list of bytes. Returns NULL, with an exception, for any other object. */
static char **borrow_words(PyObject *list)
{
    Py_ssize_t count = PyList_Size(list);
    if (count < 0)
        return NULL;
    char **words = allocated(calloc((size_t)count + 1, sizeof *words));
    for (Py_ssize_t i = 0; i < count; i++) {
        words[i] = PyBytes_AsString(PyList_GetItem(list, i));
        if (!words[i]) {
            free(words);
            return NULL;
        }
    }
    return words;
}

/* What Python has set differently from a C program. */
static void restore_process_defaults(void)
{
    (void)setlocale(LC_ALL, "C");
    (void)signal(SIGINT, SIG_DFL);
    prctl(PR_SET_NAME, "graftd");
}

static PyObject *run(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *command_list;
    PyObject *word_list;
    if (!PyArg_ParseTuple(arguments, "OO", &command_list, &word_list))
        return NULL;
    char **command = borrow_words(command_list);
    char **words = command ? borrow_words(word_list) : NULL;
    PyObject *status = NULL;
    if (words) {
        restore_process_defaults();
        status = PyLong_FromLong(program_run(command, words));
    }
    free(command);
    free(words);
    return status;
}

static PyMethodDef functions[] = {
    {"run", run, METH_VARARGS, "run(command, words): graftd's exit status."},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_graftd", .m_methods = functions};

PyMODINIT_FUNC PyInit__graftd(void)
{
    return PyModule_Create(&definition);
}
