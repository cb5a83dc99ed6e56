/*
 * A target is a GPU architecture that code can be compiled for without the device: "gfx1100" under
 * ROCm, or "sm_90" under NVIDIA's driver. The offline compilers build for one, and the library asks
 * here which one a device has.
 *
 * What is built for a target is stored under an identity of its own, which no real device has. So
 * it can only be found by a look-up that asks for it, and by no device of another architecture.
 */
#ifndef CLR_RECORDS_DEVICE_TARGET_H
#define CLR_RECORDS_DEVICE_TARGET_H

#include "records/device/identity.h"

typedef enum clr_target_vendor {
    CLR_NO_TARGET,
    CLR_TARGET_AMD,
    CLR_TARGET_NVIDIA
} clr_target_vendor;

/* A zeroed struct means none. */
typedef struct clr_target {
    clr_target_vendor vendor;
    char name[12];
    long number; /* 0x1100 for gfx1100, and 90 for sm_90 */
} clr_target;

/* None if the first `length` characters are not exactly a target's name. */
clr_target clr_target_parse(const char *name, size_t length);

/* None if the device's driver loads neither ROCm's code objects nor cubins. */
clr_target clr_target_of_device(cl_device_id device, const clr_identity *identity);
clr_target clr_target_of_hw(const json_t *hw);

/* All but AMD's CDNA 3 and later. */
bool clr_target_has_images(const clr_target *target);

clr_identity clr_target_identity(const clr_target *target);

/* Whether clr_target_identity made it. */
bool clr_identity_is_target(const clr_identity *identity);

#endif
