#include "manage/journal/resources.h"

#include "support/base/alloc.h"

enum { HARMLESS_SCRATCH_BYTES = 64 };

const char *const clr_resource_keys[] = {CLR_REGISTERS, CLR_SCRATCH_BYTES, CLR_LOCAL_BYTES, NULL};

void clr_resources_add(json_t *total, const json_t *kernel)
{
    for (const char *const *key = clr_resource_keys; *key; key++)
        if (clr_json_int(kernel, *key, -1) > clr_json_int(total, *key, -1))
            json_object_set_new(total, *key, clr_must(json_integer(clr_json_int(kernel, *key, 0))));
}

bool clr_resources_spill(const json_t *resources)
{
    return clr_json_int(resources, CLR_SCRATCH_BYTES, 0) > HARMLESS_SCRATCH_BYTES;
}

bool clr_resources_are_notable(const json_t *resources)
{
    bool any = false;
    for (const char *const *key = clr_resource_keys; *key; key++)
        any |= clr_json_int(resources, *key, 0) > 0;
    return any;
}

void clr_resources_describe(const json_t *resources, clr_text *out)
{
    static const char *const units[] = {"registers", "B of scratch memory", "B of local memory"};
    const char *comma = "";
    for (size_t i = 0; i < CLR_COUNT(units); i++) {
        long long amount = clr_json_int(resources, clr_resource_keys[i], -1);
        if (amount < 0)
            continue;
        clr_text_printf(out, "%s%lld %s", comma, amount, units[i]);
        comma = ", ";
    }
    if (clr_resources_spill(resources))
        clr_text_add(out, ": it spills to global memory, which is slow");
}
