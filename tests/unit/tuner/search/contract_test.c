/* What every strategy must do. */
#include "tests/unit/tuner/search/grid.h"

#include <criterion/criterion.h>
#include <string.h>

#define NAME_OF(name) #name,
static const char *const strategies[] = {CLR_EACH_STRATEGY(NAME_OF) "auto"};

#define EACH_STRATEGY(name)                                \
    static void name##_with(const char *strategy);         \
    Test(contract, name)                                   \
    {                                                      \
        for (size_t i = 0; i < CLR_COUNT(strategies); i++) \
            name##_with(strategies[i]);                    \
    }                                                      \
    static void name##_with(const char *strategy)

enum { MAX_PENDING = 256 };

/* Runs to the end with results out of order, and lists the numbers of the points asked for. */
static size_t drive(grid *space, clr_search *search, size_t parallel, uint64_t *numbers)
{
    uint32_t pending[MAX_PENDING][GRID_MAX_AXES];
    size_t count = 0, waiting = 0;
    clr_random random = {7};
    for (;;) {
        clr_proposal proposal = CLR_SEARCH_WAIT;
        if (waiting < parallel)
            proposal = clr_search_ask(search, pending[waiting]);
        if (proposal == CLR_SEARCH_TRY) {
            cr_assert(space->domain.contains(space, pending[waiting]));
            numbers[count++] = grid_number(space, pending[waiting++]);
            continue;
        }
        cr_assert_eq(proposal, waiting ? CLR_SEARCH_WAIT : CLR_SEARCH_DONE);
        if (!waiting)
            break;
        uint32_t *point = pending[clr_random_below(&random, waiting)];
        bool fails = grid_number(space, point) % 11 == 3;
        clr_search_tell(search, point, fails ? CLR_SEARCH_FAILED : grid_time_ns(space, point, 2));
        memmove(point, pending[--waiting], sizeof pending[0]);
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            if (numbers[i] == numbers[j])
                cr_assert_fail("%s repeats a point", clr_search_strategy(search));
    return count;
}

static size_t run(grid *space, clr_search_options options, const char *reason, uint64_t *numbers)
{
    clr_search *search = grid_search(space, options);
    size_t count = drive(space, search, options.parallel ? options.parallel : 1, numbers);
    cr_assert_str_eq(clr_search_stop_reason(search), reason, "%s", options.strategy);
    cr_assert_eq(clr_search_planned(search), count);
    clr_search_destroy(search);
    return count;
}

EACH_STRATEGY(visits_a_small_space_once)
{
    static const struct {
        size_t axes;
        uint32_t values;
        bool even_only, indexable;
        uint32_t parallel;
    } cases[] = {{0, 1, false, true, 1}, {0, 1, false, false, 4}, {3, 1, false, true, 1},
                 {1, 2, true, true, 1},  {3, 6, true, true, 16},  {3, 6, true, false, 256}};
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        grid space;
        uint64_t numbers[108];
        grid_init(&space, cases[i].axes, cases[i].values, cases[i].even_only, cases[i].indexable);
        clr_search_options options = {
            .strategy = strategy, .time_limited = true, .parallel = cases[i].parallel};
        cr_assert_eq(run(&space, options, "exhausted", numbers), (size_t)space.domain.valid);
    }
}

EACH_STRATEGY(an_empty_space_is_exhausted)
{
    grid space;
    grid_init(&space, 2, 0, false, true);
    uint64_t numbers[1];
    cr_assert_eq(run(&space, (clr_search_options){.strategy = strategy}, "exhausted", numbers), 0);
}

EACH_STRATEGY(spends_its_budget_in_a_huge_space_and_follows_its_seed)
{
    for (int indexable = 0; indexable < 2; indexable++) {
        grid space;
        uint64_t first[40], again[40];
        grid_init(&space, indexable ? 18 : 24, 10, true, indexable);
        clr_search_options options = {.strategy = strategy, .budget = 40, .parallel = 8};
        cr_assert_eq(run(&space, options, "budget", first), 40);
        run(&space, options, "budget", again);
        cr_assert_arr_eq(first, again, sizeof first);
        options.seed++;
        run(&space, options, "budget", again);
        cr_assert_neq(first[0], again[0]);
    }
}

EACH_STRATEGY(shards_divide_the_space)
{
    grid space;
    grid_init(&space, 3, 6, true, true);
    int visits[216] = {0};
    size_t total = 0;
    for (uint32_t shard = 0; shard < 3; shard++) {
        uint64_t numbers[108];
        clr_search_options options = {.strategy = strategy, .seed = shard, .time_limited = true};
        options.shard_index = shard;
        options.shard_count = 3;
        size_t count = run(&space, options, "exhausted", numbers);
        cr_assert_eq(count, 108 / 3);
        for (size_t i = 0; i < count; i++)
            cr_assert_eq(visits[numbers[i]]++, 0);
        total += count;
    }
    cr_assert_eq(total, 108);
}

EACH_STRATEGY(resumed_points_cost_budget_and_are_not_repeated)
{
    grid space;
    grid_init(&space, 4, 10, false, true);
    clr_search *search =
        grid_search(&space, (clr_search_options){.strategy = strategy, .budget = 9020});
    uint32_t point[4];
    for (uint64_t i = 0; i < 18000; i++) {
        space.domain.at(&space, i % 9000, point);
        clr_search_tell(search, point, grid_time_ns(&space, point, 2));
    }
    uint64_t numbers[20];
    cr_assert_eq(drive(&space, search, 4, numbers), 20);
    for (size_t i = 0; i < 20; i++)
        cr_assert_geq(numbers[i], 9000);
    clr_search_destroy(search);
}

EACH_STRATEGY(rejected_points_cost_no_budget)
{
    grid space;
    grid_init(&space, 4, 10, false, true);
    clr_search *search =
        grid_search(&space, (clr_search_options){.strategy = strategy, .budget = 20});
    uint32_t point[4];
    int asked = 0;
    while (clr_search_ask(search, point) == CLR_SEARCH_TRY)
        clr_search_tell(search, point, ++asked % 3 ? CLR_SEARCH_REJECTED : asked);
    cr_assert_eq(asked, 60);
    clr_search_destroy(search);
}

EACH_STRATEGY(gives_up_when_everything_is_rejected)
{
    grid space;
    grid_init(&space, 18, 10, false, true);
    clr_search *search =
        grid_search(&space, (clr_search_options){.strategy = strategy, .budget = 5});
    uint32_t point[18];
    while (clr_search_ask(search, point) == CLR_SEARCH_TRY)
        clr_search_tell(search, point, CLR_SEARCH_REJECTED);
    cr_assert_str_eq(clr_search_stop_reason(search), "rejected");
    clr_search_destroy(search);
}

EACH_STRATEGY(a_claimed_point_is_pending)
{
    grid space;
    grid_init(&space, 2, 4, true, true);
    clr_search *search =
        grid_search(&space, (clr_search_options){.strategy = strategy, .budget = 2});
    uint32_t valid[] = {1, 1}, invalid[] = {1, 2}, outside[] = {4, 0}, asked[2];
    cr_assert_not(clr_search_claim(search, invalid));
    cr_assert_not(clr_search_claim(search, outside));
    cr_assert(clr_search_claim(search, valid));
    cr_assert_not(clr_search_claim(search, valid));
    cr_assert_eq(clr_search_ask(search, asked), CLR_SEARCH_TRY);
    cr_assert_arr_neq(asked, valid, sizeof asked);
    cr_assert_eq(clr_search_ask(search, asked), CLR_SEARCH_WAIT);
    clr_search_destroy(search);
}

Test(random, continues_its_sequence_after_a_resume_whatever_the_timing)
{
    for (int indexable = 0; indexable < 2; indexable++) {
        grid space, numbering;
        grid_init(&space, 9, 10, true, indexable);
        grid_init(&numbering, 9, 10, false, true);
        uint64_t whole[60], rest[35];
        clr_search_options options = {.strategy = "random", .seed = 5, .budget = 60};
        run(&space, options, "budget", whole);
        clr_search *search = grid_search(&space, options);
        for (size_t i = 25; i--;) {
            uint32_t point[9];
            numbering.domain.at(&numbering, whole[i], point);
            clr_search_tell(search, point, 1);
            point[0] = (point[0] + 2) % 10;
            clr_search_hint(search, 0, point, 1);
        }
        cr_assert_eq(drive(&space, search, 16, rest), 35);
        cr_assert_arr_eq(rest, whole + 25, sizeof rest);
        clr_search_destroy(search);
    }
}

Test(automatic, is_exhaustive_when_the_space_fits)
{
    static const struct {
        uint32_t values;
        clr_search_options options;
        const char *chosen;
    } cases[] = {
        {10, {0}, "exhaustive"},
        {11, {0}, "model"},
        {11, {.budget = 121}, "exhaustive"},
        {10, {.budget = 99}, "model"},
        {20, {.parallel = 16}, "exhaustive"},
        {21, {.parallel = 256}, "model"},
        {20, {.shard_count = 4}, "exhaustive"},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        grid space;
        grid_init(&space, 2, cases[i].values, false, true);
        clr_search *search = grid_search(&space, cases[i].options);
        cr_assert_str_eq(clr_search_strategy(search), cases[i].chosen, "case %zu", i);
        clr_search_destroy(search);
    }
}

Test(options, bad_ones_are_refused)
{
    grid space;
    grid_init(&space, 1, 2, false, true);
    clr_search_options bad[] = {{.strategy = "genetic"}, {.shard_index = 2, .shard_count = 2}};
    for (size_t i = 0; i < CLR_COUNT(bad); i++) {
        clr_search *search;
        clrec_error error;
        cr_assert_eq(clr_search_create(&space.domain, &bad[i], &search, &error), CLREC_BAD_INPUT);
    }
}

Test(model, stops_by_itself_unless_the_caller_will)
{
    grid space;
    grid_init(&space, 5, 8, true, true);
    static uint64_t numbers[16384];
    size_t count = run(&space, (clr_search_options){.strategy = "model"}, "converged", numbers);
    cr_assert(count > 70 && count < 250, "%zu", count);

    /* Far more than the model has rows for, and more pending than it keeps. */
    clr_search_options options = {.strategy = "model", .budget = 800, .parallel = 256};
    cr_assert_eq(run(&space, options, "budget", numbers), 800);
}
