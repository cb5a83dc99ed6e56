#include "probe/facts/hw.h"

#include "probe/facts/answers.h"
#include "probe/facts/family.h"
#include "probe/facts/lanes.h"
#include "probe/facts/matrix.h"
#include "support/base/alloc.h"

#include <string.h>

typedef struct copied {
    const char *key, *from; /* NULL ends a table */
} copied;

static const copied PLATFORM[] = {{"name", "CL_PLATFORM_NAME"},
                                  {"vendor", "CL_PLATFORM_VENDOR"},
                                  {"version", "CL_PLATFORM_VERSION"},
                                  {0}};
static const copied DEVICE_FROM_ENTRY[] = {{"name", "name"},
                                           {"board_name", "board_name"},
                                           {"type", "type"},
                                           {"pci_address", "pci_address"},
                                           {0}};
static const copied DEVICE[] = {{"vendor", "CL_DEVICE_VENDOR"},
                                {"vendor_id", "CL_DEVICE_VENDOR_ID"},
                                {"version", "CL_DEVICE_VERSION"},
                                {"driver_version", "CL_DRIVER_VERSION"},
                                {"opencl_c_version", "CL_DEVICE_OPENCL_C_VERSION"},
                                {"profile", "CL_DEVICE_PROFILE"},
                                {0}};
static const copied PLACE[] = {{"index", "index"},
                               {"platform_index", "platform_index"},
                               {"device_index", "device_index"},
                               {"tvm_index", "tvm_index"},
                               {0}};

static json_t *copy(json_t *to, const json_t *from, const copied *rows)
{
    for (; rows->key; rows++)
        clr_put(clr_must(to), rows->key, clr_answer(from, rows->from));
    return to;
}

/* `value`, or null if the driver refused the query that it rests on. */
static json_t *flag_from(const json_t *device, const char *query, bool value)
{
    return json_object_get(device, query) ? json_boolean(value) : json_null();
}

static void put_plain_values(json_t *hw, const json_t *device)
{
    for (const clr_driver_query *query = clr_device_queries; query->name; query++)
        if (query->hw_key)
            clr_put(hw, query->hw_key,
                    query->kind == CLR_QUERY_BOOL
                        ? flag_from(device, query->name, clr_json_int(device, query->name, 0) != 0)
                        : clr_answer(device, query->name));
    /* Adreno's driver says 1 MHz whatever the clock is. */
    if (clr_json_int(hw, "max_clock_mhz", 0) <= 1 &&
        strstr(clr_json_string(device, "CL_DEVICE_VERSION", ""), "Adreno"))
        clr_put(hw, "max_clock_mhz", json_null());
}

static json_t *extensions_of(const json_t *device)
{
    static const char spaces[] = " \t\r\n";
    const char *at = clr_json_string(device, "CL_DEVICE_EXTENSIONS", NULL);
    if (!at)
        return json_null();
    json_t *words = clr_must(json_array());
    for (at += strspn(at, spaces); *at; at += strspn(at, spaces)) {
        size_t length = strcspn(at, spaces);
        clr_push(words, json_stringn(at, length));
        at += length;
    }
    return words;
}

/* NVIDIA's driver runs half arithmetic without listing it. The hardware has it from 5.3 on. */
static json_t *runs_half_arithmetic(const json_t *device)
{
    if (clr_has_extension(device, "cl_khr_fp16"))
        return json_true();
    if (!clr_has_extension(device, "cl_nv_device_attribute_query"))
        return flag_from(device, "CL_DEVICE_EXTENSIONS", false);
    int64_t capability = 10 * clr_json_int(device, "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", 0) +
                         clr_json_int(device, "CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV", 0);
    return flag_from(device, "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", capability >= 53);
}

static void put_features(json_t *hw, const json_t *device)
{
    const char *listed = "CL_DEVICE_EXTENSIONS";
    const char *memory = "CL_DEVICE_LOCAL_MEM_TYPE";
    clr_put(hw, "local_mem_dedicated",
            flag_from(device, memory, strcmp(clr_json_string(device, memory, ""), "Local") == 0));
    clr_put(hw, "fp16", flag_from(device, listed, clr_has_extension(device, "cl_khr_fp16")));
    clr_put(hw, "fp16_arithmetic", runs_half_arithmetic(device));
    clr_put(hw, "fp64",
            clr_json_int(device, "CL_DEVICE_DOUBLE_FP_CONFIG", 0)
                ? json_true()
                : flag_from(device, listed, clr_has_extension(device, "cl_khr_fp64")));
    clr_put(hw, "sub_groups", flag_from(device, listed, clr_has_sub_groups(device)));
    json_int_t hint = clr_lanes_hint(device);
    clr_put(hw, "preferred_work_group_size_multiple", hint ? json_integer(hint) : json_null());
    clr_put(hw, "extensions", extensions_of(device));
}

static void put_overrides(json_t *hw, const json_t *request)
{
    static const copied flags[] = {{"warp_size", "warp-size"},
                                   {"local_mem_bytes", "local-mem-bytes"},
                                   {"max_work_group_size", "max-work-group-size"}};
    json_t *overridden = clr_must(json_array());
    for (size_t i = 0; i < CLR_COUNT(flags); i++) {
        if (clr_json_int(request, flags[i].from, 0) > 0) {
            clr_put(hw, flags[i].key, clr_answer(request, flags[i].from));
            clr_push(overridden, json_string(flags[i].key));
        }
    }
    clr_put(hw, "overridden", overridden);
}

json_t *clr_hw_describe(const json_t *entry, const json_t *platform, const json_t *device,
                        const json_t *request)
{
    json_t *hw = copy(json_pack("{s:i}", "format", 1), entry, PLACE);
    clr_put(hw, "platform", copy(json_object(), platform, PLATFORM));
    clr_put(hw, "device", copy(copy(json_object(), entry, DEVICE_FROM_ENTRY), device, DEVICE));
    clr_family family = clr_family_of(device);
    clr_put(hw, "vendor_family", json_string(family.vendor));
    clr_put(hw, "architecture", clr_answer(entry, "architecture"));
    json_int_t given = clr_json_int(request, "warp-size", 0);
    clr_lanes_put(hw, device, given > 0 ? given : 0);
    bool unplaced_amd = strcmp(family.vendor, "amd") == 0 && !family.widest;
    clr_put(hw, "compute_units_are_wgps",
            unplaced_amd ? json_null() : json_boolean(family.counts_wgps));
    put_plain_values(hw, device);
    put_features(hw, device);
    put_overrides(hw, request);
    clr_matrix_complete(hw);
    return hw;
}
