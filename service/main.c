/* graftd as a program with a CPython of its own. wheel/ has the form that pip installs. */
#include "service/program.h"
#include <stddef.h>

int main(int argc, char **argv)
{
    return program_run((char *[]){"graftd", NULL}, argv + (argc > 0));
}
