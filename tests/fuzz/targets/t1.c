/* The same entry as for a spec. It has its own target so that T1 gets its own seeds and time. */
#include "tests/fuzz/fuzz.h"

bool fuzz_one(clr_text *input, clrec_error *error)
{
    return fuzz_spec(input, error);
}
