/* The CPython that parses. The program starts one of its own; the wheel is loaded by one. */
#ifndef COMPILER_PYTHON_INTERPRETER_H
#define COMPILER_PYTHON_INTERPRETER_H
#include <stdbool.h>

bool interpreter_start(void);
#endif
