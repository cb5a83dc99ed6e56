#include "tests/fuzz/fuzz.h"
#include "tuner/spec/draft/draft.h"

bool fuzz_one(clr_text *input, clrec_error *error)
{
    json_t *spec = json_pack("{s:s}", "source", "input.cl");
    clr_text notes = {0};
    bool accepted = clr_draft_spec(clr_text_string(input), spec, &notes, error) == CLREC_OK;
    clr_text_free(&notes);
    json_decref(spec);
    return accepted;
}
