#include "probe/facts/listing.h"

#include "probe/facts/answers.h"
#include "probe/facts/family.h"
#include "support/base/alloc.h"
#include "support/driver/driver_folders.h"

#include <string.h>

json_t *clr_recorded_platform(const json_t *recording, const json_t *entry)
{
    return json_array_get(json_object_get(recording, "platforms"),
                          (size_t)clr_json_int(entry, "platform_index", 0));
}

json_t *clr_recorded_device(const json_t *recording, const json_t *entry)
{
    return json_array_get(json_object_get(clr_recorded_platform(recording, entry), "devices"),
                          (size_t)clr_json_int(entry, "device_index", 0));
}

static void add_entries(json_t *listing, const json_t *platform, size_t platform_index,
                        const clr_device_kind *kind)
{
    size_t device_index;
    const json_t *device;
    json_array_foreach (json_object_get(platform, "devices"), device_index, device) {
        if (clr_kind_of(device) != kind)
            continue;
        clr_family family = clr_family_of(device);
        const char *board = clr_json_string(device, "CL_DEVICE_BOARD_NAME_AMD", "");
        json_t *entry = clr_must(json_object());
        clr_put(entry, "index", json_integer((json_int_t)json_array_size(listing)));
        clr_put(entry, "platform_index", json_integer((json_int_t)platform_index));
        clr_put(entry, "device_index", json_integer((json_int_t)device_index));
        clr_put(entry, "type", json_string(kind->name));
        clr_put(entry, "name", clr_answer(device, "CL_DEVICE_NAME"));
        clr_put(entry, "board_name", clr_json_text(*board ? board : NULL));
        clr_put(entry, "architecture",
                clr_json_text(*family.architecture ? family.architecture : NULL));
        clr_put(entry, "compute_units", clr_answer(device, "CL_DEVICE_MAX_COMPUTE_UNITS"));
        clr_put(entry, "pci_address", clr_pci_address(device));
        clr_put(entry, "platform", clr_answer(platform, "CL_PLATFORM_NAME"));
        clr_put(entry, "tvm_index", json_null());
        clr_put(entry, "same_card_as", json_array());
        clr_put(entry, "default", json_false());
        clr_push(listing, entry);
    }
}

static bool same(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

/*
 * TVM counts the devices of one type that have OpenCL 1.2, but takes the platforms in no set
 * order. Returns whether there are any, and numbers them if one platform holds them all.
 */
static bool number_for_tvm(const json_t *recording, const json_t *listing, const char *type)
{
    json_t *counted = clr_must(json_array());
    bool promised = true;
    size_t i;
    json_t *entry;
    json_array_foreach (listing, i, entry) {
        const json_t *device = clr_recorded_device(recording, entry);
        if (strstr(clr_json_string(device, "CL_DEVICE_TYPE", ""), type) &&
            clr_opencl_version(device) >= 120) {
            clr_push(counted, json_incref(entry));
            promised = promised && same(entry, json_array_get(counted, 0), "platform_index");
        }
    }
    for (i = 0; promised && i < json_array_size(counted); i++)
        clr_put(json_array_get(counted, i), "tvm_index", json_integer((json_int_t)i));
    bool any = json_array_size(counted) > 0;
    json_decref(counted);
    return any;
}

static int64_t true_compute_units(const json_t *device)
{
    return clr_json_int(device, "CL_DEVICE_MAX_COMPUTE_UNITS", 0) *
           (clr_family_of(device).counts_wgps ? 2 : 1);
}

/*
 * Whether two entries seem to be one card under two drivers. PCI addresses decide. Mesa's Clover
 * gives none, and then the same chip at the same size counts as the same card.
 */
static bool seem_one_card(const json_t *recording, const json_t *a, const json_t *b)
{
    if (same(a, b, "platform_index") || !same(a, b, "type") ||
        strcmp(clr_json_string(a, "type", ""), "cpu") == 0)
        return false;
    if (clr_json_string(a, "pci_address", NULL) && clr_json_string(b, "pci_address", NULL))
        return same(a, b, "pci_address");
    bool same_chip = clr_json_string(a, "architecture", NULL) && same(a, b, "architecture");
    return (same_chip || same(a, b, "name")) &&
           true_compute_units(clr_recorded_device(recording, a)) ==
               true_compute_units(clr_recorded_device(recording, b));
}

static clrec_status fail_no_device(const json_t *platforms, clrec_error *error)
{
    clr_text names = {0};
    size_t i;
    const json_t *platform;
    json_array_foreach (platforms, i, platform) {
        const char *failure = clr_json_string(platform, "error", NULL);
        clr_text_printf(&names, "%s%s%s%s", i ? ", " : "",
                        clr_json_string(platform, "CL_PLATFORM_NAME", "unnamed"),
                        failure ? ": " : "", failure ? failure : "");
    }
    /* PoCL lists no device if it cannot make its cache. */
    clr_text advice = {0};
    bool in_trouble = clr_driver_folders_diagnose(&advice);
    clr_error_set(
        error, CLREC_NOT_FOUND,
        "no OpenCL device was found by the installed drivers (%s). Install the driver for "
        "your GPU and check that you may open its file in /dev (often the group 'render' "
        "or 'video'), or install PoCL to use the CPU%s%s",
        clr_text_string(&names), in_trouble ? ". Or it is because " : "",
        in_trouble ? clr_text_string(&advice) : "");
    clr_text_free(&advice);
    clr_text_free(&names);
    return CLREC_NOT_FOUND;
}

clrec_status clr_listing(const json_t *recording, json_t **listing, clrec_error *error)
{
    const json_t *platforms = json_object_get(recording, "platforms");
    json_t *entries = clr_must(json_array());
    for (size_t kind = 0; kind < CLR_DEVICE_KINDS; kind++)
        for (size_t i = 0; i < json_array_size(platforms); i++)
            add_entries(entries, json_array_get(platforms, i), i, &clr_device_kinds[kind]);
    if (!number_for_tvm(recording, entries, "GPU"))
        number_for_tvm(recording, entries, "CPU");
    size_t count = json_array_size(entries);
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < count; b++)
            if (seem_one_card(recording, json_array_get(entries, a), json_array_get(entries, b)))
                clr_push(json_object_get(json_array_get(entries, a), "same_card_as"),
                         json_integer((json_int_t)b));
    *listing = count ? entries : NULL;
    if (count)
        return CLREC_OK;
    json_decref(entries);
    return fail_no_device(platforms, error);
}
