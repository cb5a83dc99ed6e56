/* The forms of --device, applied to clr_listing's array. An error includes that list. */
#ifndef CLR_PROBE_FACTS_SELECT_H
#define CLR_PROBE_FACTS_SELECT_H

#include "records/base/error.h"

#include <jansson.h>

/* Borrows the one entry named; NULL means 0. CLREC_NOT_FOUND, or CLREC_BAD_INPUT if ambiguous. */
CLR_CHECKED clrec_status clr_select_one(const json_t *listing, const char *selector, json_t **entry,
                                        clrec_error *error);

/* Appends to `entries`, each once: "all", one selector, or selectors between commas. */
CLR_CHECKED clrec_status clr_select_many(const json_t *listing, const char *selectors,
                                         json_t *entries, clrec_error *error);

#endif
