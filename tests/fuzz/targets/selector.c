/* A selector's members. One that is accepted must rank any shape, and name only its own variants.
 */
#include "records/select/selector.h"
#include "records/op/reader.h"
#include "records/select/shape_range.h"
#include "tests/fuzz/fuzz.h"

static bool grid_of(void *context, size_t variant, clr_grid *grid)
{
    FUZZ_REQUIRE(variant < ((const clr_selector *)context)->variant_count);
    *grid = (clr_grid){{3, 5, 1, 2}};
    return variant % 3 != 2;
}

static void rank(clr_selector *selector, int64_t size, bool all)
{
    clr_value slots[CLR_MAX_SHAPE_NAMES + CLR_GRID_FACT_COUNT];
    clr_arena scratch = {0};
    clr_ranked_variant ranked[CLR_MAX_SELECTOR_VARIANTS];
    for (size_t i = 0; i < selector->name_count; i++)
        slots[i] = clr_value_int(size);
    const clr_selector_query query = {slots, &scratch, grid_of, selector};
    size_t count = clr_selector_rank(selector, &query, all, ranked);
    for (size_t i = 1; i < count; i++)
        FUZZ_REQUIRE(ranked[i - 1].cost_ns <= ranked[i].cost_ns);
    clr_arena_free(&scratch);
}

bool fuzz_one(clr_text *input, clrec_error *error)
{
    json_t *body = json_loadb(clr_text_string(input), input->size, 0, NULL);
    clr_selector selector;
    bool accepted = clr_selector_parse(body, &selector, error) == CLREC_OK;
    if (accepted) {
        clr_text text = {0};
        clr_range_describe(&text, selector.range);
        FUZZ_REQUIRE(clr_range_distance(selector.range, selector.variants[0].shape) >= 1);
        clr_text_free(&text);
        rank(&selector, 0, false);
        rank(&selector, INT64_MAX, false);
        rank(&selector, 100, true);
    }
    clr_selector_clear(&selector);
    json_decref(body);
    return accepted;
}
