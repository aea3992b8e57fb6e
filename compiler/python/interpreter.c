#include <Python.h>

#include "compiler/python/interpreter.h"

#ifdef GRAFT_PYTHON_HOME
static void *take_pool(void *context, size_t size)
{
    (void)context;
    return malloc(size);
}

static void return_pool(void *context, void *pool, size_t size)
{
    (void)context;
    (void)size;
    free(pool);
}

bool interpreter_start(void)
{
    /* CPython would unmap its pools after each parse, and fault them in again for the next. */
    PyObject_SetArenaAllocator(&(PyObjectArenaAllocator){NULL, take_pool, return_pool});
    PyConfig config;
    PyConfig_InitIsolatedConfig(&config);
    config.site_import = 0;
    config.write_bytecode = 0;
    /* Without a home, the library takes that of whichever python3 is first on PATH. */
    bool started =
        !PyStatus_Exception(PyConfig_SetBytesString(&config, &config.home, GRAFT_PYTHON_HOME)) &&
        !PyStatus_Exception(PyWideStringList_Append(&config.warnoptions, L"ignore")) &&
        !PyStatus_Exception(Py_InitializeFromConfig(&config));
    PyConfig_Clear(&config);
    return started;
}
#else
bool interpreter_start(void)
{
    return Py_IsInitialized();
}
#endif
