/* Devices and records for tests of the store, which needs no driver. */
#ifndef CLR_TESTS_SUPPORT_STORE_TOOLS_MADE_UP_H
#define CLR_TESTS_SUPPORT_STORE_TOOLS_MADE_UP_H

#include "records/store/record.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Stops the program if the call, which fills `error`, fails. */
#define MUST(call)                                                    \
    do {                                                              \
        clrec_error error;                                            \
        if ((call) != CLREC_OK) {                                     \
            fprintf(stderr, "%s failed: %s\n", #call, error.message); \
            abort();                                                  \
        }                                                             \
    } while (0)

static inline clr_identity made_up_device(const char *name, const char *driver)
{
    json_t *json =
        json_pack("{s{ss ss si si} s{ss ss ss}}", "model", "vendor", "Example", "name", name,
                  "compute_units", 8, "adreno_model", 0, "driver", "platform_version", "OpenCL 3.0",
                  "device_version", "OpenCL 3.0", "driver_version", driver);
    clr_identity identity;
    MUST(clr_identity_from_json(json, &identity, &error));
    json_decref(json);
    return identity;
}

/* Takes the references to `shape` and `params`. It names no document or binary yet. */
static inline clr_record made_up_record(const char *name, const clr_op *op,
                                        const clr_identity *device, json_t *shape, json_t *params)
{
    clr_record record = {
        .op_key = op->key,
        .build_key = clr_digest_of_json(op->key.hex, params),
        .identity = *device,
        .shape = shape,
        .params = params,
        .steps = json_pack("[{ss s[i] s[i]}]", "kernel", "fill", "global", 64, "local", 8),
        .checked_against = "reference",
    };
    snprintf(record.name, sizeof record.name, "%s", name);
    return record;
}

#endif
