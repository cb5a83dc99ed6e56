/* How soon the model finds the bottom of a bowl that random search never would. */
#include "tests/unit/tuner/search/grid.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

enum { CENTRE = 2, NO_HINTS = -1, SEEDS = 3 };

/* The mean over seeds of the best time found. Hints come from a bowl round `hinted_centre`. */
static double mean_best_ns(grid *space, uint64_t budget, int hinted_centre)
{
    double sum_ns = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        clr_search *search = grid_search(
            space, (clr_search_options){.strategy = "model", .seed = seed, .budget = budget});
        clr_random random = {~seed};
        uint32_t point[GRID_MAX_AXES];
        for (int i = 0; hinted_centre != NO_HINTS && i < 500; i++) {
            space->domain.sample(space, &random, point);
            double time_ns = 50 * grid_time_ns(space, point, (uint32_t)hinted_centre);
            clr_search_hint(search, 3, point, time_ns);
        }
        double best_ns = INFINITY;
        while (clr_search_ask(search, point) == CLR_SEARCH_TRY) {
            double time_ns = grid_time_ns(space, point, CENTRE);
            best_ns = fmin(best_ns, time_ns);
            clr_search_tell(search, point, time_ns * (1 + clr_random_unit(&random) / 100));
        }
        sum_ns += best_ns;
        clr_search_destroy(search);
    }
    return sum_ns / SEEDS;
}

Test(model, finds_the_best_of_a_billion_noisy_points)
{
    grid space;
    grid_init(&space, 15, 4, true, false);
    cr_assert_leq(mean_best_ns(&space, 250, NO_HINTS), 1010);
}

Test(model, starts_warm)
{
    grid space;
    grid_init(&space, 10, 6, false, true);
    cr_assert_lt(mean_best_ns(&space, 25, CENTRE), 0.85 * mean_best_ns(&space, 25, NO_HINTS));
}

Test(model, recovers_from_misleading_hints)
{
    grid space;
    grid_init(&space, 8, 6, false, true);
    cr_assert_leq(mean_best_ns(&space, 130, 5), 1010);
}

Test(model, follows_the_one_source_that_agrees_with_its_times)
{
    const uint32_t centres[] = {0, 5, CENTRE, 4, 5};
    grid space;
    grid_init(&space, 8, 6, false, true);
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        clr_search *search = grid_search(
            &space, (clr_search_options){.strategy = "model", .seed = seed, .budget = 20});
        clr_random random = {~seed};
        uint32_t point[GRID_MAX_AXES];
        for (uint32_t i = 0; i < 2500; i++) {
            uint32_t source = i % CLR_COUNT(centres);
            space.domain.sample(&space, &random, point);
            clr_search_hint(search, source, point, grid_time_ns(&space, point, centres[source]));
        }
        double best_ns = INFINITY;
        while (clr_search_ask(search, point) == CLR_SEARCH_TRY) {
            best_ns = fmin(best_ns, grid_time_ns(&space, point, CENTRE));
            clr_search_tell(search, point, grid_time_ns(&space, point, CENTRE));
        }
        cr_assert_leq(best_ns, 1100);
        clr_search_destroy(search);
    }
}

/* Whether the first ten proposals are the same whatever the times, as no model's would be. */
static bool begins_at_random(bool copies_are_cheap)
{
    uint32_t asked[2][10][GRID_MAX_AXES] = {0};
    grid space;
    grid_init(&space, 8, 6, false, false);
    for (uint32_t run = 0; run < 2; run++) {
        clr_search *search = grid_search(&space, (clr_search_options){.strategy = "model"});
        for (size_t i = 0; i < CLR_COUNT(asked[run]); i++) {
            cr_assert_eq(clr_search_ask(search, asked[run][i]), CLR_SEARCH_TRY);
            uint32_t copy[GRID_MAX_AXES];
            memcpy(copy, asked[run][i], sizeof copy);
            double time_ns = grid_time_ns(&space, copy, run ? 0 : 5);
            clr_search_tell(search, copy, time_ns);
            for (copy[0] = 0; copy[0] < 6; copy[0]++) {
                if (!clr_search_claim(search, copy))
                    continue;
                clr_search_allow_more(search, copies_are_cheap);
                clr_search_tell(search, copy, time_ns);
            }
        }
        clr_search_destroy(search);
    }
    return memcmp(asked[0], asked[1], sizeof asked[0]) == 0;
}

Test(model, spends_no_first_point_on_cheap_copies)
{
    cr_assert(begins_at_random(true));
    cr_assert_not(begins_at_random(false));
}

Test(model, does_not_wait_for_cheap_copies)
{
    uint32_t asked[2][GRID_MAX_AXES] = {0};
    grid space;
    grid_init(&space, 8, 6, false, false);
    for (uint32_t run = 0; run < 2; run++) {
        clr_search *search = grid_search(&space, (clr_search_options){.strategy = "model"});
        for (size_t i = 0; i <= 10; i++) {
            cr_assert_eq(clr_search_ask(search, asked[run]), CLR_SEARCH_TRY);
            uint32_t copy[GRID_MAX_AXES];
            memcpy(copy, asked[run], sizeof copy);
            clr_search_tell(search, copy, grid_time_ns(&space, copy, run ? 0 : 5));
            for (copy[0] = 0; copy[0] < 6; copy[0]++)
                clr_search_allow_more(search, clr_search_claim(search, copy));
        }
        clr_search_destroy(search);
    }
    cr_assert_neq(memcmp(asked[0], asked[1], sizeof asked[0]), 0, "the times changed nothing");
}

Test(exhaustive, begins_with_the_fastest_hint_that_is_valid_here)
{
    grid space;
    grid_init(&space, 2, 8, true, true);
    clr_search *search = grid_search(&space, (clr_search_options){.strategy = "exhaustive"});
    uint32_t slow[] = {0, 0}, invalid[] = {1, 2}, fast[] = {3, 5}, failed[] = {4, 4}, asked[2];
    clr_search_hint(search, 0, slow, 30);
    clr_search_hint(search, 0, invalid, 10);
    clr_search_hint(search, 0, fast, 20);
    clr_search_hint(search, 0, failed, CLR_SEARCH_FAILED);
    cr_assert_eq(clr_search_ask(search, asked), CLR_SEARCH_TRY);
    cr_assert_arr_eq(asked, fast, sizeof asked);
    clr_search_destroy(search);
}
