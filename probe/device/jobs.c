#include "probe/device/jobs.h"

#include "probe/device/record.h"
#include "probe/device/test_kernel.h"
#include "records/device/identity.h"
#include "support/base/alloc.h"

clrec_status clr_job_record_machine(json_t *unused, json_t **recording, clrec_error *error)
{
    (void)unused;
    return clr_record_machine(recording, error);
}

clrec_status clr_job_answers(json_t *entry, json_t **answers, clrec_error *error)
{
    clr_device device;
    CLR_TRY(clr_device_at(entry, &device, error));
    *answers = clr_record_device(device.id);
    return CLREC_OK;
}

clrec_status clr_job_test_kernel(json_t *entry, json_t **answers, clrec_error *error)
{
    clr_device device;
    CLR_TRY(clr_device_at(entry, &device, error));
    *answers = clr_record_device(device.id);
    clrec_status status = clr_record_test_kernel(&device, *answers, error);
    if (status != CLREC_OK)
        json_decref(*answers);
    return status;
}

clrec_status clr_job_identity(json_t *entry, json_t **json, clrec_error *error)
{
    clr_device device;
    clr_identity identity;
    CLR_TRY(clr_device_at(entry, &device, error));
    CLR_TRY(clr_identity_of(device.id, &identity, error));
    *json = clr_must(clr_identity_to_json(&identity));
    return CLREC_OK;
}
