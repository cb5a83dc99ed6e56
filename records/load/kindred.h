/*
 * The other model keys whose records a device takes as its own: those of the same card under
 * another name (records/device/same_card.h). choose.c asks here when the device's own key has no
 * record of the very shape. The store is searched once for each plan.
 */
#ifndef CLR_RECORDS_LOAD_KINDRED_H
#define CLR_RECORDS_LOAD_KINDRED_H

#include "records/load/device_info.h"
#include "records/store/record.h"

enum { CLR_MAX_KINDRED = 8 };

/* A zeroed struct has not looked yet. */
typedef struct clr_kindred {
    bool found;
    size_t count;
    struct clr_kindred_model {
        clr_digest key;
        double distance;
    } models[CLR_MAX_KINDRED]; /* the nearest in compute units first */
} clr_kindred;

/* Whether the records of `tuned_on` are the device's own, or its architecture's. */
bool clr_is_kindred(const clr_identity *tuned_on, const clr_device_info *device);

/* Reads one record of each other model. Only a lack of memory fails it. */
CLR_CHECKED clrec_status clr_kindred_find(clr_kindred *kindred, clr_store *store, const char *name,
                                          const clr_device_info *device, clrec_error *error);

#endif
