/* The store's own JSON parser, against Jansson's. */
#include "records/store/parse.h"
#include "tests/fuzz/fuzz.h"

bool fuzz_one(clr_text *input, clrec_error *error)
{
    (void)error;
    const char *text = clr_text_string(input);
    json_t *ours = NULL;
    bool accepted = clr_json_parse(text, input->size, &ours, NULL) == CLREC_OK;
    json_t *theirs = json_loadb(text, input->size, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL);
    FUZZ_REQUIRE(!accepted || json_equal(ours, theirs));
    json_decref(ours);
    json_decref(theirs);
    return accepted;
}
