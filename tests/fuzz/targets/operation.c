/* A document as it comes from a store or over a link, where nothing has checked it before. */
#include "tests/fuzz/fuzz.h"

bool fuzz_one(clr_text *input, clrec_error *error)
{
    json_t *document = json_loadb(clr_text_string(input), input->size, 0, NULL);
    clr_op *op = NULL;
    bool accepted = document && clr_op_parse(document, &op, error) == CLREC_OK;
    if (accepted)
        fuzz_use_op(op);
    clr_op_destroy(op);
    json_decref(document);
    return accepted;
}
