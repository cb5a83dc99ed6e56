/*
 * Identifies a device for the store, by two keys. Measured times belong to the *model* (the chip),
 * and survive a driver update. Binaries belong to the model and the *driver* together. The tuner
 * and the library must compute the same keys in every release, so nothing here may depend on a
 * device's index or bus address.
 */
#ifndef CLR_RECORDS_DEVICE_IDENTITY_H
#define CLR_RECORDS_DEVICE_IDENTITY_H

#include "records/base/error.h"
#include "records/base/hash.h"

#include <CL/cl.h>

enum { CLR_IDENTITY_TEXT = 512 };

/* Strings are valid UTF-8, without trailing spaces. */
typedef struct clr_identity {
    /* The model. */
    char vendor[CLR_IDENTITY_TEXT];
    char name[CLR_IDENTITY_TEXT]; /* without version text */
    uint32_t compute_units;
    uint32_t adreno_model; /* 0 for other devices */
    /* The driver. */
    char platform_version[CLR_IDENTITY_TEXT];
    char device_version[CLR_IDENTITY_TEXT];
    char driver_version[CLR_IDENTITY_TEXT];

    clr_digest model_key;
    clr_digest driver_key;
} clr_identity;

CLR_CHECKED clrec_status clr_identity_of(cl_device_id device, clr_identity *identity,
                                         clrec_error *error);

/* Sets the two keys from the other members. */
void clr_identity_derive_keys(clr_identity *identity);

/*
 * {"model": {"vendor", "name", "compute_units", "adreno_model"},
 *  "driver": {"platform_version", "device_version", "driver_version"}}, or NULL without memory.
 */
json_t *clr_identity_to_json(const clr_identity *identity);
CLR_CHECKED clrec_status clr_identity_from_json(const json_t *json, clr_identity *identity,
                                                clrec_error *error);

#endif
