#include "tuner/share/preprocess.h"
#include "tests/fuzz/fuzz.h"
#include "tuner/share/shared_source.h"

#include <string.h>

static bool preprocess(const char *source, clr_text *out)
{
    json_t *questions = json_object();
    bool known = clr_preprocess(&(clr_preprocess_input){"", "", source, NULL}, out, questions);
    json_decref(questions);
    return known;
}

bool fuzz_one(clr_text *input, clrec_error *error)
{
    clr_text code = {0}, again = {0};
    clr_shared_source shared = {0};
    bool known = preprocess(clr_text_string(input), &code);
    if (known && clr_shared_source_add(&shared, clr_text_string(&code), "_clr0") &&
        preprocess(clr_text_string(&code), &again))
        FUZZ_REQUIRE(strcmp(clr_text_string(&code), clr_text_string(&again)) == 0);
    if (!known)
        clr_error_set(error, CLREC_BAD_INPUT, "the preprocessor gave up");
    clr_shared_source_clear(&shared);
    clr_text_free(&code);
    clr_text_free(&again);
    return known;
}
