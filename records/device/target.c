#include "records/device/target.h"

#include "records/base/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COMPUTE_CAPABILITY_MAJOR_NV = 0x4000, COMPUTE_CAPABILITY_MINOR_NV = 0x4001 };

/* Stores keep keys that are made of these texts: never change them. */
static const char ANY_DRIVER[] = "compiled without the device";
static const struct {
    const char *vendor, *prefix, *digits;
    int base;
    size_t min_digits, max_digits;
} NAMES[] = {
    [CLR_TARGET_AMD] = {"Advanced Micro Devices, Inc.", "gfx", "0123456789abcdef", 16, 3, 4},
    [CLR_TARGET_NVIDIA] = {"NVIDIA Corporation", "sm_", "0123456789", 10, 2, 3},
};

clr_target clr_target_parse(const char *name, size_t length)
{
    clr_target target = {0};
    if (length >= sizeof target.name)
        return target;
    memcpy(target.name, name, length);
    for (clr_target_vendor vendor = CLR_TARGET_AMD; vendor < CLR_COUNT(NAMES); vendor++) {
        size_t prefix = strlen(NAMES[vendor].prefix);
        size_t digits = strspn(target.name + prefix, NAMES[vendor].digits);
        if (strncmp(target.name, NAMES[vendor].prefix, prefix) == 0 && prefix + digits == length &&
            digits >= NAMES[vendor].min_digits && digits <= NAMES[vendor].max_digits) {
            target.vendor = vendor;
            target.number = strtol(target.name + prefix, NULL, NAMES[vendor].base);
            return target;
        }
    }
    return (clr_target){0};
}

/* PoCL lists CUDA among its back ends, but takes neither cubins nor NVIDIA's build options. */
static bool is_nvidia(const clr_identity *identity)
{
    const char *platform = identity->platform_version;
    return strstr(platform, "CUDA") && !strstr(platform, "PoCL") && !strstr(platform, "pocl");
}

/*
 * AMD's driver for Windows uses the same names, and says PAL where ROCm says HSA. Code that names
 * no xnack or sramecc setting runs under both, so that suffix is no part of a target.
 */
static clr_target target_of(const clr_identity *identity, unsigned major, unsigned minor)
{
    if (strstr(identity->driver_version, "HSA"))
        return clr_target_parse(identity->name, strcspn(identity->name, ":"));
    char name[32] = "";
    if (is_nvidia(identity) && major)
        snprintf(name, sizeof name, "sm_%u%u", major, minor);
    return clr_target_parse(name, strlen(name));
}

clr_target clr_target_of_device(cl_device_id device, const clr_identity *identity)
{
    cl_uint major = 0, minor = 0;
    if (is_nvidia(identity) &&
        (clGetDeviceInfo(device, COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major, NULL) ||
         clGetDeviceInfo(device, COMPUTE_CAPABILITY_MINOR_NV, sizeof minor, &minor, NULL)))
        return (clr_target){0};
    return target_of(identity, major, minor);
}

clr_target clr_target_of_hw(const json_t *hw)
{
    clr_identity identity;
    if (clr_identity_from_json(json_object_get(hw, "identity"), &identity, NULL) != CLREC_OK)
        return (clr_target){0};
    return target_of(&identity, (unsigned)clr_json_int(hw, "compute_capability_major", 0),
                     (unsigned)clr_json_int(hw, "compute_capability_minor", 0));
}

clr_identity clr_target_identity(const clr_target *target)
{
    clr_identity identity = {0};
    snprintf(identity.vendor, sizeof identity.vendor, "%s", NAMES[target->vendor].vendor);
    snprintf(identity.name, sizeof identity.name, "%s", target->name);
    snprintf(identity.driver_version, sizeof identity.driver_version, "%s", ANY_DRIVER);
    clr_identity_derive_keys(&identity);
    return identity;
}

bool clr_identity_is_target(const clr_identity *identity)
{
    return !identity->compute_units && strcmp(identity->driver_version, ANY_DRIVER) == 0;
}

bool clr_target_has_images(const clr_target *target)
{
    return target->vendor != CLR_TARGET_AMD || target->number < 0x940 || target->number >= 0x1000;
}
