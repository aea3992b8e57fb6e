/* Each Check suite is a program: main.c runs the tests that the suite's file adds. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H
#include <check.h>

void add_tests(TCase *tests);
#endif
