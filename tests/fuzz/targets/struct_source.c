#include "support/source/type_probe.h"
#include "tests/fuzz/fuzz.h"

/* A compiler to which every member is a char, and every layout the usual one. */
static bool agree(void *context, const char *questions, size_t count, int *answers)
{
    (void)context;
    (void)questions;
    for (size_t i = 0; i < count; i++)
        answers[i] = 1;
    return true;
}

bool fuzz_one(clr_text *input, clrec_error *error)
{
    json_t *types = json_pack("{sn}", "item");
    clr_probe_struct_types(clr_text_string(input), types, agree, NULL);
    bool found = json_is_object(json_object_get(types, "item"));
    json_decref(types);
    if (!found)
        clr_error_set(error, CLREC_NOT_FOUND, "the source defines no struct called item");
    return found;
}
