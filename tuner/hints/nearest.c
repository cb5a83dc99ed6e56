#include "tuner/hints/nearest.h"

#include "records/base/json.h"
#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double SAME_VENDOR = 0.5, NOT_MEASURED = 6, OTHER_VENDOR = 9;
/* For an entry that names no shape, and for a variable that is no size and differs. */
static const double UNKNOWN_SHAPE = 1.5, OTHER_SETTING = 2;

clr_hint_place clr_hint_place_on(const json_t *hw, const json_t *shape)
{
    const json_t *model = json_object_get(json_object_get(hw, "identity"), "model");
    return (clr_hint_place){clr_json_string(model, "name", NULL),
                            clr_json_string(model, "vendor", NULL), shape};
}

static bool same_text(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

static double shape_distance(const json_t *shape, const json_t *hinted)
{
    if (json_object_size(shape) && !json_object_size(hinted))
        return UNKNOWN_SHAPE;
    const char *name;
    json_t *value;
    double squares = 0;
    json_object_foreach ((json_t *)shape, name, value) {
        const json_t *other = json_object_get(hinted, name);
        double a = json_number_value(value), b = json_number_value(other);
        double step = a > 0 && b > 0             ? log2(a) - log2(b)
                      : json_equal(value, other) ? 0
                                                 : OTHER_SETTING;
        squares += step * step;
    }
    return sqrt(squares);
}

double clr_hint_distance(const clr_hint_place *here, const clr_hint_place *hinted)
{
    double device = !hinted->device                           ? NOT_MEASURED
                    : same_text(here->device, hinted->device) ? 0
                    : same_text(here->vendor, hinted->vendor) ? SAME_VENDOR
                                                              : OTHER_VENDOR;
    return device + shape_distance(here->shape, hinted->shape);
}

static int compare_distances(const void *left, const void *right)
{
    const clr_near_entry *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

clr_near_entry *clr_hints_nearest(const json_t *entries, const clr_hint_place *here)
{
    size_t count = json_array_size(entries);
    clr_near_entry *near = clr_alloc(count + 1, sizeof *near);
    for (size_t i = 0; i < count; i++) {
        const json_t *entry = json_array_get(entries, i);
        clr_hint_place hinted = {clr_json_string(entry, "device", NULL),
                                 clr_json_string(entry, "vendor", NULL),
                                 json_object_get(entry, "shape")};
        near[i] = (clr_near_entry){entry, here ? clr_hint_distance(here, &hinted) : 0, i};
    }
    qsort(near, count, sizeof *near, compare_distances);
    return near;
}

json_t *clr_hint_entry_variants(const json_t *entry)
{
    const json_t *variants = json_object_get(entry, "variants");
    size_t count = json_array_size(variants);
    /* With its time as its distance, a variant is sorted as an entry is. */
    clr_near_entry *order = clr_alloc(count + 1, sizeof *order);
    for (size_t i = 0; i < count; i++) {
        const json_t *variant = json_array_get(variants, i);
        order[i] = (clr_near_entry){variant, clr_json_number(variant, "time_ns", 0), i};
    }
    qsort(order, count, sizeof *order, compare_distances);
    json_t *sorted = clr_must(json_array());
    for (size_t i = 0; i < count; i++)
        json_array_append(sorted, json_object_get(order[i].entry, "params"));
    free(order);
    return sorted;
}

json_t *clr_hinted_variants(const json_t *entries, const clr_hint_place *here)
{
    clr_near_entry *near = clr_hints_nearest(entries, here);
    json_t *all = clr_must(json_array());
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *variants = clr_hint_entry_variants(near[i].entry);
        json_array_extend(all, variants);
        json_decref(variants);
    }
    free(near);
    return all;
}
