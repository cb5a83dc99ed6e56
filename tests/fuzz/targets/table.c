#include "tuner/replay/table.h"
#include "tests/fuzz/fuzz.h"

bool fuzz_one(clr_text *input, clrec_error *error)
{
    clr_time_table table = {0};
    bool accepted =
        clr_time_table_parse(clr_text_string(input), input->size, &table, error) == CLREC_OK;
    for (size_t r = 0; accepted && r < table.row_count; r++) {
        FUZZ_REQUIRE(clr_time_table_find(&table, table.rows[r].point) == &table.rows[r]);
        json_t *params = clr_domain_params(&table.domain, table.rows[r].point);
        FUZZ_REQUIRE(params);
        json_decref(params);
    }
    clr_time_table_clear(&table);
    return accepted;
}
