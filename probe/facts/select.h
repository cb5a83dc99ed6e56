/*
 * Applies a --device selector (an index, PLATFORM:DEVICE, a PCI address or a part of a name) to the
 * array from clr_listing. clr_probe and clr_device_find both choose this way. An ambiguous selector
 * is an error, and errors include the list of devices.
 */
#ifndef CLR_PROBE_FACTS_SELECT_H
#define CLR_PROBE_FACTS_SELECT_H

#include "records/base/error.h"

#include <jansson.h>
#include <stdbool.h>

/* Borrows the one entry named. CLREC_NOT_FOUND, or CLREC_BAD_INPUT if ambiguous. */
CLR_CHECKED clrec_status clr_select_one(const json_t *listing, const char *selector, json_t **entry,
                                        clrec_error *error);

/* Whether a test kernel builds on the entry's device. */
typedef bool (*clr_build_test)(void *context, json_t *entry);

/*
 * The device to use when none is named: entry 0, unless that cannot build and another entry of the
 * same card can. Nothing is built for a card with one entry. The listing must not be empty.
 */
json_t *clr_select_default(const json_t *listing, clr_build_test can_build, void *context);

/* Appends to `entries`, each once: "all", one selector, or selectors between commas. */
CLR_CHECKED clrec_status clr_select_many(const json_t *listing, const char *selectors,
                                         json_t *entries, clrec_error *error);

#endif
