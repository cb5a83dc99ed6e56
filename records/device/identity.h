/* What a device is, as far as times and binaries care. Never its index or its address. */
#ifndef CLR_RECORDS_DEVICE_IDENTITY_H
#define CLR_RECORDS_DEVICE_IDENTITY_H

#include "records/base/error.h"
#include "records/base/hash.h"

#include <CL/cl.h>

enum { CLR_IDENTITY_TEXT = 512 };

/* Strings are valid UTF-8, without trailing spaces. */
typedef struct clr_identity {
    /* The model: times belong to it. */
    char vendor[CLR_IDENTITY_TEXT];
    char name[CLR_IDENTITY_TEXT]; /* without version text */
    uint32_t compute_units;
    uint32_t adreno_model; /* 0 for other devices */
    /* The driver: binaries belong to the model and to it. */
    char platform_version[CLR_IDENTITY_TEXT];
    char device_version[CLR_IDENTITY_TEXT];
    char driver_version[CLR_IDENTITY_TEXT];

    clr_digest model_key;
    clr_digest driver_key;
} clr_identity;

CLR_CHECKED clrec_status clr_identity_of(cl_device_id device, clr_identity *identity,
                                         clrec_error *error);

/*
 * {"model": {"vendor", "name", "compute_units", "adreno_model"},
 *  "driver": {"platform_version", "device_version", "driver_version"}}, or NULL without memory.
 */
json_t *clr_identity_to_json(const clr_identity *identity);
CLR_CHECKED clrec_status clr_identity_from_json(const json_t *json, clr_identity *identity,
                                                clrec_error *error);

#endif
