#include "tuner/offline/donor.h"

#include "probe/facts/family.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "support/driver/native.h"
#include "tuner/offline/targets.h"

#include <stdlib.h>
#include <string.h>

/* Each is more than any distance between two targets' numbers. */
enum { OTHER_LANES = 1 << 16, UNKNOWN_CHIP = 2 << 16, OTHER_VENDOR = 3 << 16, NO_GPU = 4 << 16 };

/* An NVIDIA card's name does not tell its architecture, but its PTX does. */
static long read_ptx(clr_store *store, const clr_record *record, clr_text *ptx)
{
    static const char mark[] = "\n.target sm_";
    for (size_t i = 0; i < record->binary_count; i++) {
        if (record->binaries[i].kind == CLR_BINARY_PORTABLE &&
            clr_store_get_binary(store, &record->binaries[i], ptx, NULL, NULL) == CLREC_OK &&
            clr_binary_is_ptx(ptx->data, ptx->size) && strstr(ptx->data, mark)) {
            ptx->size = strlen(ptx->data); /* the driver counts its NUL */
            return strtol(strstr(ptx->data, mark) + strlen(mark), NULL, 10);
        }
        clr_text_free(ptx);
    }
    return 0;
}

static bool has_32_lanes(long amd_number)
{
    return amd_number >= 0x1000;
}

static long distance_of(const json_t *device, long number, const clr_target *target)
{
    const char *vendor = clr_family_of(device).vendor;
    bool is_amd = target->vendor == CLR_TARGET_AMD;
    if (strcmp(vendor, is_amd ? "amd" : "nvidia") != 0)
        return strcmp(vendor, "other") == 0 ? NO_GPU : OTHER_VENDOR;
    if (!number)
        return UNKNOWN_CHIP;
    return labs(number - target->number) +
           (is_amd && has_32_lanes(number) != has_32_lanes(target->number) ? OTHER_LANES : 0);
}

/* A record keeps its device's type only if the spec reads it. A CPU's vendor is spelled apart. */
static bool is_cpu(const clr_record *record)
{
    const clr_identity *identity = &record->identity;
    return clr_json_has_string(json_object_get(record->hw, "device"), "type", "cpu") ||
           strstr(identity->vendor, "AuthenticAMD") || strstr(identity->vendor, "GenuineIntel") ||
           strstr(identity->name, "CPU") || strstr(identity->name, "Processor");
}

clr_donor clr_donor_of(clr_store *store, const clr_record *record, const clr_target *target)
{
    const clr_identity *identity = &record->identity;
    clr_donor donor = {.record = record};
    json_t *device =
        clr_must(json_pack("{ssssss}", "CL_DEVICE_NAME", identity->name, "CL_DEVICE_VENDOR",
                           identity->vendor, "CL_DEVICE_TYPE", is_cpu(record) ? "CPU" : "GPU"));
    long number = target->vendor == CLR_TARGET_AMD ? clr_amd_generation(device)
                                                   : read_ptx(store, record, &donor.ptx);
    donor.distance = distance_of(device, number, target);
    /* Mesa's device of the same chip has another compiler, and other lanes. */
    if (target->vendor == CLR_TARGET_AMD && !strstr(identity->driver_version, "HSA"))
        donor.distance++;
    if (number > target->number)
        clr_text_free(&donor.ptx);
    json_decref(device);
    return donor;
}

/* Among equals, the larger card, and then an order that is the same on every machine. */
int clr_donor_compare(const void *left, const void *right)
{
    const clr_donor *a = left, *b = right;
    const clr_identity *first = &a->record->identity, *second = &b->record->identity;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    if (first->compute_units != second->compute_units)
        return first->compute_units > second->compute_units ? -1 : 1;
    return strcmp(first->model_key.hex, second->model_key.hex);
}

json_t *clr_donor_hw(const clr_donor *donor, const clr_target *target)
{
    json_t *hw = clr_target_hw(target), *value;
    const char *key;
    json_object_foreach (donor->record->hw, key, value) {
        json_t *known = json_object_get(hw, key);
        if (!known || json_is_null(known))
            json_object_set(hw, key, value);
    }
    if (!donor->distance && donor->record->hw)
        json_object_update_recursive(hw, donor->record->hw);
    return hw;
}
