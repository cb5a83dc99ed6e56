#include "tests/fuzz/fuzz.h"

bool fuzz_one(clr_text *input, clrec_error *error)
{
    return fuzz_spec(input, error);
}
