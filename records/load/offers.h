/* The stored binaries that one device may be given for one variant. Needs no driver. */
#ifndef CLR_RECORDS_LOAD_OFFERS_H
#define CLR_RECORDS_LOAD_OFFERS_H

#include "records/store/record.h"

typedef struct clr_offers {
    struct clr_offer {
        clr_store *store;
        clr_binary binary;
    } items[3 * CLR_MAX_BINARIES]; /* in the order to try them: native ones first */
    size_t count;
} clr_offers;

/*
 * Those of the record's variant that were made by this very model and driver: the ones that the
 * record lists, the store's others, and those in `cache`, which may be NULL. If there is none, or a
 * list is damaged, a clause that ends in "; " is appended to `explanation`.
 */
CLR_CHECKED clrec_status clr_offers_find(clr_store *store, clr_store *cache,
                                         const clr_record *record, const clr_identity *identity,
                                         clr_offers *offers, clr_text *explanation,
                                         clrec_error *error);

#endif
