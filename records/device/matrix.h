/*
 * What a GPU architecture has that its driver does not report: matrix instructions, and more local
 * memory than it states. The probe puts both in hw.json, and the library asks before it gives a
 * record to another chip. This is only what the vendors document; probe/matrix tries the device.
 */
#ifndef CLR_RECORDS_DEVICE_MATRIX_H
#define CLR_RECORDS_DEVICE_MATRIX_H

#include "records/device/target.h"

/* `via` is a name in hw.matrix_vias. Intel's devices have no target, so never "intel_xmx". */
bool clr_target_has_matrix_via(const clr_target *target, const char *via);

/* The most local memory that a built kernel may report, given CL_DEVICE_LOCAL_MEM_SIZE. */
uint64_t clr_target_local_limit_bytes(const clr_target *target, uint64_t stated_bytes);

/* The part of that which its own arrays may take. */
uint64_t clr_target_usable_local_bytes(const clr_target *target, uint64_t stated_bytes);

#endif
