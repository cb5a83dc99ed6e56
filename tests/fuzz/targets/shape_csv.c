/* The file of --shapes, for the gemm template. */
#include "tuner/range/shapes/shape_csv.h"
#include "records/base/json.h"
#include "tests/fuzz/fuzz.h"
#include "tuner/spec/spec.h"

bool fuzz_one(clr_text *input, clrec_error *error)
{
    static clr_spec spec;
    FUZZ_REQUIRE(spec.op || clr_spec_load("gemm", &spec, error) == CLREC_OK);
    json_t *rows = json_array(), *row;
    bool accepted =
        clr_shape_csv_parse(spec.op, clr_text_string(input), input->size, rows, error) == CLREC_OK;
    for (size_t i = 0; accepted && (row = json_array_get(rows, i)); i++)
        FUZZ_REQUIRE(json_object_size(json_object_get(row, "shape")) &&
                     clr_json_number(row, "weight", -1) >= 0);
    json_decref(rows);
    return accepted;
}
