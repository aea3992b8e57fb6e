#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    compile_input(JOB_UDF, (Str){(const char *)data, size});
    return 0;
}
