#include "support/text/user_json.h"
#include "tests/fuzz/fuzz.h"

bool fuzz_one(clr_text *input, clrec_error *error)
{
    clr_user_json *file;
    if (clr_user_json_parse("input.json", input, &file, error) != CLREC_OK)
        return false;
    clr_error_set(error, CLREC_BAD_INPUT, "args[1].size: a mistake");
    clr_user_json_locate(file, error);
    clr_user_json_destroy(file);
    return true;
}
