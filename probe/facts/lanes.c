#include "probe/facts/lanes.h"

#include "probe/facts/answers.h"
#include "probe/facts/family.h"
#include "support/base/alloc.h"

typedef struct lanes {
    json_int_t width; /* 0 if unknown */
    json_t *widths;   /* ascending */
    const char *source;
    bool is_final; /* a test kernel cannot change it */
} lanes;

static void add_width(json_t *widths, json_int_t width)
{
    size_t at = 0;
    while (at < json_array_size(widths) && json_integer_value(json_array_get(widths, at)) < width)
        at++;
    if (width > 0 && json_integer_value(json_array_get(widths, at)) != width)
        json_array_insert_new(widths, at, clr_must(json_integer(width)));
}

static lanes only(json_int_t width, const char *source, bool is_final)
{
    lanes found = {width, clr_must(json_array()), width > 0 ? source : NULL, is_final};
    add_width(found.widths, width);
    return found;
}

/* The widths known without a test kernel. The widest is reported as the width. */
static lanes possible_widths(const json_t *device)
{
    lanes found = only(0, NULL, false);
    const json_t *listed = json_object_get(device, "CL_DEVICE_SUB_GROUP_SIZES_INTEL");
    for (size_t i = 0; i < json_array_size(listed); i++)
        add_width(found.widths, json_integer_value(json_array_get(listed, i)));
    found.source = "vendor_query";
    if (!json_array_size(found.widths)) {
        clr_family family = clr_family_of(device);
        for (unsigned width = family.narrowest; width && width <= family.widest; width *= 2)
            add_width(found.widths, width);
        found.source = "gpu_family";
    }
    found.width =
        json_integer_value(json_array_get(found.widths, json_array_size(found.widths) - 1));
    return found;
}

json_int_t clr_lanes_hint(const json_t *device)
{
    return clr_json_int(device, "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE",
                        clr_json_int(device, "CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", 0));
}

static lanes decide(const json_t *device)
{
    /* A CPU's sub-groups and hints describe its compiler's loops, not work-items in lockstep. */
    if (clr_kind_of(device)->bit == CL_DEVICE_TYPE_CPU)
        return only(1, "cpu", true);
    json_int_t stated = clr_json_int(device, "CL_DEVICE_WAVEFRONT_WIDTH_AMD",
                                     clr_json_int(device, "CL_DEVICE_WARP_SIZE_NV", 0));
    if (stated > 0)
        return only(stated, "vendor_query", true);

    lanes found = possible_widths(device);
    json_int_t wave = clr_json_int(device, "CL_KERNEL_WAVE_SIZE_QCOM", 0);
    json_int_t sub_group = clr_json_int(device, "CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE", 0);
    /* A driver without real sub-groups may make each work-group a single one. */
    if (sub_group > 128 && sub_group >= clr_json_int(device, "CL_KERNEL_WORK_GROUP_SIZE", 0))
        sub_group = 0;
    if (wave > 0 || sub_group > 0) {
        found.width = wave > 0 ? wave : sub_group;
        found.source = wave > 0 ? "vendor_query" : "sub_group_query";
        if (json_array_size(found.widths) == 1)
            json_array_clear(found.widths);
        add_width(found.widths, found.width);
    }
    if (found.width)
        return found;
    json_decref(found.widths);
    return only(clr_lanes_hint(device), "hint", false);
}

bool clr_lanes_want_kernel(const json_t *device)
{
    lanes best = decide(device);
    lanes possible = possible_widths(device);
    bool one_width = json_array_size(possible.widths) == 1;
    json_decref(best.widths);
    json_decref(possible.widths);
    return !best.is_final && (!one_width || clr_has_sub_groups(device));
}

void clr_lanes_put(json_t *hw, const json_t *device, json_int_t given)
{
    lanes found = given ? only(given, "override", true) : decide(device);
    bool known = found.width > 0;
    clr_put(hw, "warp_size", known ? json_integer(found.width) : json_null());
    clr_put(hw, "warp_sizes", known ? json_incref(found.widths) : json_null());
    clr_put(hw, "warp_size_source", clr_json_text(found.source));
    json_decref(found.widths);
}
