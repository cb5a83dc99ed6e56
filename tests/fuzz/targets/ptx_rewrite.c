#include "support/driver/ptx_rewrite.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

bool fuzz_one(clr_text *input, clrec_error *error)
{
    clr_text live = {0};
    bool is_ptx = clr_ptx_rewrite(clr_text_string(input), &live, error) == CLREC_OK;
    FUZZ_REQUIRE(!is_ptx || strstr(clr_text_string(&live), "sm_90a"));
    clr_text_free(&live);
    return is_ptx;
}
