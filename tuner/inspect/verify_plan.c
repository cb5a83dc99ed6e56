#include "tuner/inspect/verify_plan.h"

#include "records/base/json.h"

#include <string.h>

/* A bundle has only the binaries that records list. A full list loses its oldest but the first. */
static clrec_status list_in_record(clr_store *store, const clr_record *served,
                                   const clr_binary *binary, clrec_error *error)
{
    clr_record record;
    CLR_TRY(clr_store_get_record(store, served->name, &served->identity.model_key, served->shape,
                                 &record, error));
    if (record.binary_count == CLR_MAX_BINARIES)
        memmove(&record.binaries[1], &record.binaries[2],
                (--record.binary_count - 1) * sizeof *record.binaries);
    record.binaries[record.binary_count++] = *binary;
    clrec_status status = clr_digest_equal(&record.build_key, &served->build_key)
                              ? clr_store_put_record(store, &record, error)
                              : clr_fail(error, CLREC_FAILED, "the record has changed meanwhile");
    clr_record_clear(&record);
    return status;
}

static clrec_status verify(const clrec_plan *plan, cl_device_id device,
                           const clr_binary *unverified, clrec_error *error)
{
    clr_store *store = clr_plan_store(plan);
    const clr_record *record = clr_plan_record(plan);
    clr_identity identity;
    CLR_TRY(clr_identity_of(device, &identity, error));
    int lock;
    CLR_TRY(clr_store_lock(store, record->name, &lock, error));
    clr_text bytes = {0};
    clr_binary verified;
    clrec_status status = clr_store_get_binary(store, unverified, &bytes, NULL, error);
    if (status == CLREC_OK)
        status = clr_store_put_binary(store, &record->build_key, &identity, unverified->kind,
                                      bytes.data, bytes.size, NULL, &verified, error);
    if (status == CLREC_OK)
        status = list_in_record(store, record, &verified, error);
    clr_store_unlock(lock);
    clr_text_free(&bytes);
    return status;
}

void clr_verify_plan(const clrec_plan *plan, cl_device_id device, json_t *report)
{
    const clr_binary *unverified = clr_plan_unverified_binary(plan);
    if (!unverified)
        return;
    clrec_error error;
    bool recorded = verify(plan, device, unverified, &error) == CLREC_OK;
    json_object_set_new(report, "verified", json_boolean(recorded));
    if (!recorded)
        json_object_set_new(report, "verify_error", clr_json_text(error.message));
}
