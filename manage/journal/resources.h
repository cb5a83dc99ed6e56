/*
 * What a built variant needs of the device, as a JSON object with these keys. It goes from the
 * compiler into the trial, the journal and the record's notes. A key is left out if the build does
 * not tell it, and a variant of several kernels has the largest of each.
 */
#ifndef CLR_MANAGE_JOURNAL_RESOURCES_H
#define CLR_MANAGE_JOURNAL_RESOURCES_H

#include "records/base/json.h"
#include "records/base/text.h"

#define CLR_REGISTERS "registers"         /* of a work-item; on AMD, the vector registers */
#define CLR_SCRATCH_BYTES "scratch_bytes" /* of a work-item: private data in global memory */
#define CLR_LOCAL_BYTES "local_bytes" /* declared in the kernel; `local` arguments come on top */

/* The keys above, and then NULL. */
extern const char *const clr_resource_keys[];

/* Raises each number of `total` to that of `kernel`, which may be NULL. */
void clr_resources_add(json_t *total, const json_t *kernel);

/* Whether it has more scratch than the few bytes that drivers use for any kernel. */
bool clr_resources_spill(const json_t *resources);

/* Whether there is anything to tell a person: a CPU's kernel often has only a local memory of 0. */
bool clr_resources_are_notable(const json_t *resources);

/* Appends "96 registers, 0 B of scratch memory", or nothing if none is known. */
void clr_resources_describe(const json_t *resources, clr_text *out);

#endif
