/* The peer of a cold request: the same CPython library parses the files, and does nothing more.
 *     bare-parse REPEATS FILE...
 * Prints the median time of a round over all of them, in seconds. */
#include <Python.h>

#include "compiler/python/parser.h"
#include <limits.h>
#include <malloc.h>

static char *read_file(Arena *arena, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    Buffer text = {.arena = arena};
    char chunk[BUFSIZ];
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, file)) > 0;)
        buffer_append(&text, (Str){chunk, length});
    fclose(file);
    return str_copy(arena, buffer_text(&text));
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double parse_all(const StringVec *texts)
{
    double started = now();
    VEC_EACH (const char *, text, texts) {
        PyCompilerFlags flags = {PyCF_ONLY_AST | PyCF_IGNORE_COOKIE, PY_MINOR_VERSION};
        PyObject *tree = Py_CompileStringExFlags(*text, "source", Py_file_input, &flags, 0);
        if (!tree) {
            PyErr_Print();
            exit(EXIT_FAILURE);
        }
        Py_DECREF(tree);
    }
    return now() - started;
}

static int compare_times(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

int main(int argc, char **argv)
{
    /* Like a worker, it keeps freed memory, so that page faults do not slow the peer alone. */
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    size_t repeats = argc > 2 ? strtoul(argv[1], NULL, 10) : 0;
    if (!repeats || !parser_start()) {
        fputs("usage: bare-parse REPEATS FILE...\n", stderr);
        return EXIT_FAILURE;
    }
    Arena *arena = arena_create();
    StringVec texts = {0};
    for (int i = 2; i < argc; i++)
        VEC_PUSH(arena, &texts, read_file(arena, argv[i]));
    parse_all(&texts);
    double *times = ARENA_ARRAY(arena, double, repeats);
    for (size_t i = 0; i < repeats; i++)
        times[i] = parse_all(&texts);
    qsort(times, repeats, sizeof *times, compare_times);
    printf("%.9f\n", times[repeats / 2]);
    arena_destroy(arena);
    return EXIT_SUCCESS;
}
