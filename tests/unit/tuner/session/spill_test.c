#include "manage/journal/resources.h"
#include "tuner/session/shape_search.h"

#include <criterion/criterion.h>

enum { BUDGET = 60 };

/* Times are noise, and variants with T over 8 spill. Returns how many of those were tried. */
static int spilling_trials(const clr_domain *domain, uint64_t seed, bool tell_resources)
{
    uint32_t point[3];
    clr_shape_search own = {.domain = domain, .point = point};
    const clr_search_options options = {.strategy = "model", .seed = seed, .budget = BUDGET};
    cr_assert_eq(clr_search_create(domain, &options, &own.search, NULL), CLREC_OK);
    int spilling = 0;
    while (clr_search_ask(own.search, point) == CLR_SEARCH_TRY) {
        json_t *params = clr_domain_params(domain, point);
        bool spills = clr_json_int(params, "T", 0) > 8;
        json_t *resources =
            json_pack("{si}", CLR_SCRATCH_BYTES, spills && tell_resources ? 512 : 0);
        double time_ns = 1000 + (double)((point[0] * 31 + point[1] * 17 + point[2] * 7) % 13);
        clr_shape_search_avoid_spill(&own, params, resources, time_ns);
        clr_search_tell(own.search, point, time_ns);
        spilling += spills;
        json_decref(resources);
        json_decref(params);
    }
    clr_search_destroy(own.search);
    return spilling;
}

Test(spill, a_search_turns_away_from_variants_that_spill)
{
    json_t *document =
        json_pack("{si ss s{ss} s{ss ss ss} s[{ss s[i] s[]}] s[]}", "format", 1, "name", "k",
                  "source", "text", "k", "params", "T", "range(1, 17)", "A", "range(16)", "B",
                  "range(16)", "steps", "kernel", "k", "global", 1, "args", "args");
    clr_op *op;
    clr_space *space;
    clrec_error error;
    cr_assert_eq(clr_op_parse(document, &op, &error), CLREC_OK, "%s", error.message);
    cr_assert_eq(clr_space_create(op, NULL, NULL, NULL, &space, &error), CLREC_OK);
    int told = 0, untold = 0;
    for (uint64_t seed = 0; seed < 4; seed++) {
        told += spilling_trials(clr_space_domain(space), seed, true);
        untold += spilling_trials(clr_space_domain(space), seed, false);
    }
    cr_expect_lt(2 * told, untold, "%d of %d spill, against %d", told, 4 * BUDGET, untold);
    clr_space_destroy(space);
    clr_op_destroy(op);
    json_decref(document);
}
