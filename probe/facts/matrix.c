#include "probe/facts/matrix.h"

#include "probe/facts/answers.h"
#include "records/device/matrix.h"
#include "support/base/alloc.h"

#include <stdio.h>
#include <string.h>

/* wgmma also takes multiples of its n. An n of 0 is the device's smallest sub-group size. */
static const struct {
    const char *via, *extension; /* without an extension, the architecture decides */
    int m, n, k;
} TILES[] = {
    {"ptx_mma", NULL, 16, 8, 16},
    {"ptx_wgmma", NULL, 64, 8, 16},
    {"amd_mfma", NULL, 16, 16, 16},
    {"amd_wmma", NULL, 16, 16, 16},
    {"intel_xmx", "cl_intel_subgroup_matrix_multiply_accumulate", 8, 0, 16},
};

static bool is_word(const json_t *value, const char *word)
{
    return json_is_string(value) && strcmp(json_string_value(value), word) == 0;
}

static bool lists(const json_t *hw, const char *key, const char *word)
{
    const json_t *words = json_object_get(hw, key);
    for (size_t i = 0; i < json_array_size(words); i++)
        if (is_word(json_array_get(words, i), word))
            return true;
    return false;
}

/* Only the vendors' own compilers take these instructions; Mesa's and PoCL's do not. */
static clr_target architecture_of(const json_t *hw)
{
    const char *name = clr_json_string(json_object_get(hw, "device"), "name", "");
    if (lists(hw, "extensions", "cl_amd_device_attribute_query"))
        return clr_target_parse(name, strcspn(name, ":"));
    const char *platform = clr_json_string(json_object_get(hw, "platform"), "name", "");
    char target[48] = "";
    if (!strstr(platform, "Portable Computing Language"))
        snprintf(target, sizeof target, "sm_%d%d",
                 (int)clr_json_int(hw, "compute_capability_major", 0),
                 (int)clr_json_int(hw, "compute_capability_minor", 0));
    return clr_target_parse(target, strlen(target));
}

static json_int_t smallest_sub_group(const json_t *hw)
{
    return json_integer_value(json_array_get(json_object_get(hw, "warp_sizes"), 0)) == 8 ? 8 : 16;
}

static json_t *entries_of(const json_t *hw, const clr_target *target)
{
    json_t *entries = clr_must(json_array());
    for (size_t i = 0; i < CLR_COUNT(TILES); i++)
        if (TILES[i].extension ? lists(hw, "extensions", TILES[i].extension)
                               : clr_target_has_matrix_via(target, TILES[i].via))
            clr_push(entries,
                     json_pack("{ss si sI si ss ss sb}", "via", TILES[i].via, "m", TILES[i].m, "n",
                               TILES[i].n ? (json_int_t)TILES[i].n : smallest_sub_group(hw), "k",
                               TILES[i].k, "input", "half", "accumulator", "float", "proven", 0));
    return entries;
}

static json_t *vias_of(const json_t *hw)
{
    const json_t *entries = json_object_get(hw, "matrix");
    json_t *vias = clr_must(json_array());
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *via = json_object_get(json_array_get(entries, i), "via");
        if (via)
            clr_push(vias, json_incref(via));
    }
    return vias;
}

/* A limit that the user gave is meant for everything. */
static json_t *usable_local_bytes(const json_t *hw, const clr_target *target)
{
    json_int_t stated = clr_json_int(hw, "local_mem_bytes", 0);
    if (stated <= 0 || lists(hw, "overridden", "local_mem_bytes"))
        return clr_answer(hw, "local_mem_bytes");
    return json_integer((json_int_t)clr_target_usable_local_bytes(target, (uint64_t)stated));
}

void clr_matrix_complete(json_t *hw)
{
    clr_target target = architecture_of(hw);
    if (!json_object_get(hw, "usable_local_mem_bytes"))
        clr_put(hw, "usable_local_mem_bytes", usable_local_bytes(hw, &target));
    if (!json_object_get(hw, "matrix"))
        clr_put(hw, "matrix", entries_of(hw, &target));
    if (!json_object_get(hw, "matrix_vias"))
        clr_put(hw, "matrix_vias", vias_of(hw));
}

bool clr_matrix_offers(const json_t *hw, const char *via)
{
    return lists(hw, "matrix_vias", via);
}

void clr_matrix_set_proven(json_t *hw, const char *via, bool proven)
{
    json_t *entries = json_object_get(hw, "matrix"), *vias = json_object_get(hw, "matrix_vias");
    for (size_t i = json_array_size(entries); i--;) {
        if (!clr_json_has_string(json_array_get(entries, i), "via", via))
            continue;
        if (proven)
            clr_put(json_array_get(entries, i), "proven", json_true());
        else
            json_array_remove(entries, i);
    }
    for (size_t i = json_array_size(vias); !proven && i--;)
        if (is_word(json_array_get(vias, i), via))
            json_array_remove(vias, i);
}
