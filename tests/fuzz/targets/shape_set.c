/* The values of --shape for a range of the gemm template, as a JSON array of objects. */
#include "tuner/range/shapes/shape_set.h"
#include "records/select/shape_range.h"
#include "tests/fuzz/fuzz.h"
#include "tuner/spec/spec.h"

static void check_bounds(json_t *range)
{
    const char *name;
    json_t *member;
    json_object_foreach (range, name, member) {
        int64_t low, high;
        FUZZ_REQUIRE(!clr_range_bounds(member, &low, &high) || low <= high);
    }
}

bool fuzz_one(clr_text *input, clrec_error *error)
{
    static clr_spec spec;
    FUZZ_REQUIRE(spec.op || clr_spec_load("gemm", &spec, error) == CLREC_OK);
    json_t *shapes = json_loads(clr_text_string(input), 0, NULL), *sets = NULL;
    bool accepted = clr_shape_sets_read(spec.op, shapes, NULL, &sets, error) == CLREC_OK;
    for (size_t i = 0; i < json_array_size(sets); i++)
        check_bounds(json_object_get(json_array_get(sets, i), "range"));
    json_decref(sets);
    json_decref(shapes);
    return accepted;
}
