#include "probe/device/find.h"

#include "probe/device/jobs.h"
#include "probe/device/record.h"
#include "probe/facts/listing.h"
#include "probe/facts/select.h"

static bool can_build(void *unused, json_t *entry)
{
    (void)unused;
    json_t *answers = NULL;
    if (clr_job_test_kernel(entry, &answers, NULL) != CLREC_OK)
        return false;
    json_decref(answers);
    return true;
}

clrec_status clr_device_find(const char *selector, clr_device *device, clrec_error *error)
{
    json_t *recording = NULL;
    json_t *listing = NULL;
    json_t *entry = NULL;
    clrec_status status = clr_record_machine(&recording, error);
    if (status == CLREC_OK)
        status = clr_listing(recording, &listing, error);
    if (status == CLREC_OK && !selector)
        entry = clr_select_default(listing, can_build, NULL);
    else if (status == CLREC_OK)
        status = clr_select_one(listing, selector, &entry, error);
    if (status == CLREC_OK)
        status = clr_device_at(entry, device, error);
    json_decref(listing);
    json_decref(recording);
    return status;
}
