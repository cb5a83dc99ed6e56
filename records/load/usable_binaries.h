/*
 * Lists the stored binaries of a variant that a device can load, in the order to try them. Only
 * binaries made by the same model and driver qualify. It calls no driver, so `clrecords explain`
 * shares it with the library.
 */
#ifndef CLR_RECORDS_LOAD_USABLE_BINARIES_H
#define CLR_RECORDS_LOAD_USABLE_BINARIES_H

#include "records/store/record.h"

typedef struct clr_usable_binaries {
    struct clr_usable_binary {
        clr_store *store;
        clr_binary binary;
    } items[3 * CLR_MAX_BINARIES]; /* in the order to try them: native ones first */
    size_t count;
} clr_usable_binaries;

/*
 * Collects the binaries that the record lists, the store's others for the same variant, and those
 * in `cache`, which may be NULL. If there is none, or a list is damaged, a clause that ends in "; "
 * is appended to `explanation`.
 */
CLR_CHECKED clrec_status clr_usable_binaries_find(clr_store *store, clr_store *cache,
                                                  const clr_record *record,
                                                  const clr_identity *identity,
                                                  clr_usable_binaries *binaries,
                                                  clr_text *explanation, clrec_error *error);

#endif
