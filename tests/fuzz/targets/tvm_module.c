#include "tuner/spec/tvm_module.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

bool fuzz_one(clr_text *input, clrec_error *error)
{
    clr_spec *specs;
    size_t count;
    if (clr_tvm_module_load(fuzz_file(input), &specs, &count, error) != CLREC_OK)
        return false;
    for (size_t i = 0; i < count; i++)
        clr_spec_clear(&specs[i]);
    free(specs);
    return true;
}
