#include "probe/facts/family.h"

#include "probe/facts/answers.h"
#include "records/device/model_name.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void set(clr_family *family, const char *architecture, unsigned narrowest, unsigned widest)
{
    snprintf(family->architecture, sizeof family->architecture, "%s", architecture);
    family->narrowest = narrowest;
    family->widest = widest;
}

static void of_nvidia(const json_t *device, clr_family *family)
{
    static const struct {
        int from, to; /* compute capability, times ten */
        const char *name;
    } generations[] = {{10, 19, "Tesla"},   {20, 29, "Fermi"},      {30, 39, "Kepler"},
                       {50, 59, "Maxwell"}, {60, 69, "Pascal"},     {70, 74, "Volta"},
                       {75, 79, "Turing"},  {80, 88, "Ampere"},     {89, 89, "Ada"},
                       {90, 99, "Hopper"},  {100, 129, "Blackwell"}};
    int64_t capability = 10 * clr_json_int(device, "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", 0) +
                         clr_json_int(device, "CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV", 0);
    set(family, "", 32, 32);
    for (size_t i = 0; i < CLR_COUNT(generations); i++)
        if (capability >= generations[i].from && capability <= generations[i].to)
            set(family, generations[i].name, 32, 32);
}

static void of_intel(const json_t *device, clr_family *family)
{
    int generation = (int)(clr_json_int(device, "CL_DEVICE_IP_VERSION_INTEL", 0) >> 22);
    set(family, generation == 12 ? "Xe" : "", generation >= 20 ? 16 : 8, 32);
    if (generation >= 20)
        snprintf(family->architecture, sizeof family->architecture, "Xe%d", generation / 10);
    else if (generation >= 8 && generation < 12)
        snprintf(family->architecture, sizeof family->architecture, "Gen%d", generation);
}

static void of_adreno(const json_t *device, clr_family *family)
{
    const char *name = clr_json_string(device, "CL_DEVICE_NAME", "");
    const char *version = clr_json_string(device, "CL_DEVICE_VERSION", "");
    unsigned model = clr_adreno_model(version);
    if (!model) /* Mesa says "FD630" */
        model = strncmp(name, "FD", 2) == 0 ? (unsigned)strtoul(name + 2, NULL, 10)
                                            : clr_adreno_model(name);
    if (model >= 300) {
        unsigned narrowest = model < 400 ? 16 : model < 600 ? 32 : 64;
        set(family, "", narrowest, 2 * narrowest);
        snprintf(family->architecture, sizeof family->architecture, "Adreno %u", model);
    } else if (strstr(name, ") X") || strstr(version, ") X")) {
        set(family, "Adreno X", 64, 128);
    }
}

/* Arm's architecture number: 4 and 5 are Midgard, 6 and 7 Bifrost, 9 to 11 Valhall. 0 if unknown.
 */
static int mali_generation(const json_t *device, long *model)
{
    const char *name = clr_json_string(device, "CL_DEVICE_NAME", "");
    for (const char *at = name; *at; at++) {
        if (!strchr("- ", at[0]) || (at[1] != 'T' && at[1] != 'G') ||
            !isdigit((unsigned char)at[2]))
            continue;
        *model = strtol(at + 2, NULL, 10);
        if (at[1] == 'T')
            return 5;
        if (*model == 31 || *model == 51 || *model == 52 || *model == 71 || *model == 72 ||
            *model == 76)
            return 7;
        return *model < 10 || (*model >= 100 && *model % 100 >= 20) ? 12 : 9;
    }
    /* A code name such as Mali-LODX. Arm's drivers give the GPU_ID register as the vendor id. */
    int from_id = (int)(clr_json_int(device, "CL_DEVICE_VENDOR_ID", 0) >> 28);
    return from_id >= 9 ? from_id : strstr(name, "LODX") ? 10 : 0;
}

static void of_mali(const json_t *device, clr_family *family)
{
    long model = 0;
    int generation = mali_generation(device, &model);
    unsigned bifrost_width = model == 52 || model == 76 ? 8 : 4;
    if (generation >= 9)
        set(family, generation >= 12 ? "5th Gen" : "Valhall", 16, 16);
    else if (generation >= 6)
        set(family, "Bifrost", bifrost_width, bifrost_width);
    else if (generation)
        set(family, "Midgard", 1, 1);
}

static void of_apple(const json_t *device, clr_family *family)
{
    (void)device;
    set(family, "Apple silicon", 32, 32);
}

static const struct {
    const char *vendor;
    int64_t pci_vendor_id;
    const char *words[3]; /* in the device's name or its vendor's */
    void (*describe)(const json_t *device, clr_family *family);
} VENDORS[] = {
    {"nvidia", 0x10DE, {"NVIDIA"}, of_nvidia},
    {"amd", 0x1002, {"AMD", "Advanced Micro Devices", "Radeon"}, clr_family_of_amd},
    {"intel", 0x8086, {"Intel"}, of_intel},
    {"adreno", 0x5143, {"Adreno", "QUALCOMM", "freedreno"}, of_adreno},
    {"mali", 0x13B5, {"Mali", "Immortalis"}, of_mali},
    {"apple", 0x106B, {"Apple"}, of_apple},
};

static bool made_by(const json_t *device, size_t vendor)
{
    for (size_t i = 0; i < CLR_COUNT(VENDORS[vendor].words); i++) {
        const char *word = VENDORS[vendor].words[i];
        if (word && (strcasestr(clr_json_string(device, "CL_DEVICE_NAME", ""), word) ||
                     strcasestr(clr_json_string(device, "CL_DEVICE_VENDOR", ""), word)))
            return true;
    }
    return clr_json_int(device, "CL_DEVICE_VENDOR_ID", 0) == VENDORS[vendor].pci_vendor_id;
}

clr_family clr_family_of(const json_t *device)
{
    clr_family family = {.vendor = "other"};
    if (clr_kind_of(device)->bit != CL_DEVICE_TYPE_GPU)
        return family;
    for (size_t i = 0; i < CLR_COUNT(VENDORS); i++) {
        if (made_by(device, i)) {
            family.vendor = VENDORS[i].vendor;
            VENDORS[i].describe(device, &family);
            break;
        }
    }
    return family;
}
