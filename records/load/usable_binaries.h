/*
 * Lists the stored binaries of a variant that a device can load, in the order to try them. Only
 * binaries of the same model and driver qualify, and then the unverified ones of its architecture.
 * It calls no driver, so `clrecords explain` shares it with the library.
 */
#ifndef CLR_RECORDS_LOAD_USABLE_BINARIES_H
#define CLR_RECORDS_LOAD_USABLE_BINARIES_H

#include "clrecords/clrecords.h"
#include "records/load/device_info.h"
#include "records/store/record.h"

typedef struct clr_usable_binaries {
    struct clr_usable_binary {
        clr_store *store;
        clr_binary binary;
        clrec_origin origin;
    } items[4 * CLR_MAX_BINARIES]; /* in the order to try them: native, portable, unverified */
    size_t count;
} clr_usable_binaries;

/*
 * Collects the binaries that the record lists, the store's others for the same variant, and those
 * in `cache`, which may be NULL. If there is none, or a list is damaged, a clause that ends in "; "
 * is appended to `explanation`.
 */
CLR_CHECKED clrec_status clr_usable_binaries_find(clr_store *store, clr_store *cache,
                                                  const clr_record *record,
                                                  const clr_device_info *device,
                                                  clr_usable_binaries *binaries,
                                                  clr_text *explanation, clrec_error *error);

#endif
