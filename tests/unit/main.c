#include "tests/unit/unit.h"
#include <stdbool.h>
#include <stdlib.h>

enum {
    /* Only there to end a hang, so it is far beyond any test on a busy machine. */
    TIMEOUT_SECONDS = 120,
};

int main(int argc, char **argv)
{
    (void)argc;
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    add_tests(tests);
    Suite *suite = suite_create(argv[0]);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    /* Check itself calls a run of no tests a success. */
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
