#include "records/device/matrix.h"

#include <limits.h>
#include <string.h>

static const struct {
    const char *via;
    clr_target_vendor vendor;
    long first, last;
} VIAS[] = {
    {"ptx_mma", CLR_TARGET_NVIDIA, 80, LONG_MAX},
    {"ptx_wgmma", CLR_TARGET_NVIDIA, 90, 90}, /* Blackwell dropped it */
    {"amd_mfma", CLR_TARGET_AMD, 0x908, 0x908},
    {"amd_mfma", CLR_TARGET_AMD, 0x90A, 0x90A},
    {"amd_mfma", CLR_TARGET_AMD, 0x940, 0xFFF},
    {"amd_wmma", CLR_TARGET_AMD, 0x1100, 0x11FF}, /* RDNA 4's has another layout */
};

bool clr_target_has_matrix_via(const clr_target *target, const char *via)
{
    for (size_t i = 0; i < CLR_COUNT(VIAS); i++)
        if (strcmp(via, VIAS[i].via) == 0 && target->vendor == VIAS[i].vendor &&
            target->number >= VIAS[i].first && target->number <= VIAS[i].last)
            return true;
    return false;
}

/* NVIDIA's driver states 48 KiB for every card. Only on Hopper has it been seen to give more. */
uint64_t clr_target_local_limit_bytes(const clr_target *target, uint64_t stated_bytes)
{
    const uint64_t hopper_bytes = (uint64_t)227 * 1024;
    bool is_hopper = target->vendor == CLR_TARGET_NVIDIA && target->number == 90;
    return is_hopper && stated_bytes < hopper_bytes ? hopper_bytes : stated_bytes;
}

/* An array of the whole limit does not build there: the driver adds a few bytes, and alignment. */
uint64_t clr_target_usable_local_bytes(const clr_target *target, uint64_t stated_bytes)
{
    const uint64_t driver_bytes = 128;
    uint64_t usable_bytes = clr_target_local_limit_bytes(target, 0);
    return usable_bytes > stated_bytes + driver_bytes ? usable_bytes - driver_bytes : stated_bytes;
}
