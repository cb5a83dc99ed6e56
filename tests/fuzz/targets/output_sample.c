#include "records/op/output_sample.h"
#include "tests/fuzz/fuzz.h"

/* The input is the sample of an output of eight zeroed int3. */
bool fuzz_one(clr_text *input, clrec_error *error)
{
    static const unsigned char zeros[128];
    clr_arg arg = {.name = "dst"};
    FUZZ_REQUIRE(clr_type_parse("int3", &arg.type));
    const clr_output got = {&arg, zeros, sizeof zeros};
    json_t *sample = json_loadb(clr_text_string(input), input->size, 0, NULL);
    clrec_status in_order = clr_output_sample_compare(sample, 1, &got, error);
    arg.unordered = true;
    clrec_status in_any_order = clr_output_sample_compare(sample, 1, &got, error);
    FUZZ_REQUIRE((in_order == CLREC_DAMAGED) == (in_any_order == CLREC_DAMAGED));
    json_decref(sample);
    return in_order == CLREC_OK;
}
