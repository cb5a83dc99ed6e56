#include "tuner/compile/kernel_table.h"
#include "tests/fuzz/fuzz.h"

bool fuzz_one(clr_text *input, clrec_error *error)
{
    json_t *of_object = clr_kernels_of_code_object(input->data, input->size);
    json_t *of_log = clr_kernels_of_ptxas_log(clr_text_string(input));
    bool accepted = of_object || of_log;
    json_decref(of_object);
    json_decref(of_log);
    if (!accepted)
        clr_error_set(error, CLREC_BAD_INPUT, "it tells of no kernel");
    return accepted;
}
