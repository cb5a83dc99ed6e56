/* A bundle with a mended index, read as the library reads it. Its files have their own targets. */
#include "records/store/record.h"
#include "tests/fuzz/fuzz.h"

static clrec_status visit_shape(void *context, const clr_stored_shape *shape, clrec_error *error)
{
    (void)error;
    for (size_t i = 0; i < shape->count; i++) {
        clr_text_add(context, shape->names[i]);
        clr_value_repr(context, &shape->values[i]);
    }
    return CLREC_OK;
}

static clrec_status follow(clr_store *store, const clr_record *record, clr_text *out,
                           clrec_error *error)
{
    CLR_TRY(clr_store_list_shapes(store, record->name, &record->identity.model_key, NULL,
                                  visit_shape, out, NULL, error));
    clr_op *op;
    CLR_TRY(clr_store_get_op(store, &record->document, &op, error));
    clr_op_destroy(op);
    for (size_t b = 0; b < record->binary_count; b++) {
        clr_binary found[CLR_MAX_BINARIES];
        size_t count;
        CLR_TRY(clr_store_find_binaries(store, &record->binaries[b].key, found, &count, error));
        CLR_TRY(clr_store_get_binary(store, &record->binaries[b], out, NULL, error));
    }
    return CLREC_OK;
}

bool fuzz_one(clr_text *input, clrec_error *error)
{
    fuzz_bundle_mend(input);
    clr_store *store;
    if (clr_store_open_bundle(input->data, input->size, &store, error) != CLREC_OK)
        return false;
    clr_record_list list = {0};
    clr_text out = {0};
    bool accepted =
        clr_store_list_records(store, NULL, NULL, NULL, &list, error) == CLREC_OK && list.count;
    for (size_t i = 0; i < list.count; i++)
        accepted &= follow(store, &list.items[i], &out, error) == CLREC_OK;
    clr_text_free(&out);
    clr_record_list_clear(&list);
    clr_store_close(store);
    return accepted;
}
