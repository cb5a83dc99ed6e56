/* Putting a compiled program into the store. */
#include "records/device/program.h"
#include "tuner/layer/learn.h"
#include "tuner/layer/serve.h"

clrec_status clr_keep_binaries(cl_program program, cl_device_id device, const clr_digest *build_key,
                               const char *options, json_t *facts, clrec_error *error)
{
    (void)options;
    clr_store *store = NULL;
    clr_identity identity;
    CLR_TRY(clr_layer_store(&store, error));
    CLR_TRY(clr_identity_of(device, &identity, error));
    json_t *notes = json_pack("{sb sO?}", "learned", true, "program", facts);
    clr_text bytes = {0};
    clr_binary stored;
    clrec_status status =
        notes ? clr_program_binary(program, device, &bytes, error) : clr_fail_memory(error);
    if (status == CLREC_OK)
        status = clr_store_put_binary(store, build_key, &identity, CLR_BINARY_NATIVE, bytes.data,
                                      bytes.size, notes, &stored, error);
    clr_text_free(&bytes);
    json_decref(notes);
    return status;
}
