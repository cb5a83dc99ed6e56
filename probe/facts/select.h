/*
 * Applies a --device selector (an index, PLATFORM:DEVICE, a PCI address or a part of a name) to the
 * array from clr_listing. clr_probe and clr_device_find both choose this way. An ambiguous selector
 * is an error, and errors include the list of devices.
 */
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
