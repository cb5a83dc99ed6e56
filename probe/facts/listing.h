/*
 * Numbers a recording's devices as --device does: GPUs first, then accelerators, then CPUs.
 * `clprobe --list` prints the result, and select.h chooses from it. One row of the listing is
 * called an entry, and identifies a device across processes.
 *
 * Two drivers can list one card. "same_card_as" links entries of different platforms whose PCI
 * addresses are equal or, where one has none, whose architecture or name and whose compute units
 * are.
 */
#ifndef CLR_PROBE_FACTS_LISTING_H
#define CLR_PROBE_FACTS_LISTING_H

#include "records/base/text.h"

#include <jansson.h>

/*
 * A new array of {"index", "platform_index", "device_index", "type", "name", "board_name",
 * "architecture", "compute_units", "pci_address", "platform", "tvm_index", "same_card_as",
 * "default"}. The last is left false, since finding the default may take a build. CLREC_NOT_FOUND
 * if no platform has a device.
 */
CLR_CHECKED clrec_status clr_listing(const json_t *recording, json_t **listing, clrec_error *error);

/* An entry's platform and device in the recording. Borrowed. */
json_t *clr_recorded_platform(const json_t *recording, const json_t *entry);
json_t *clr_recorded_device(const json_t *recording, const json_t *entry);

/* Appends the listing as a table, without a final newline. */
void clr_listing_table(clr_text *out, const json_t *listing);

#endif
