#include "tuner/session/build_costs.h"

#include "records/base/error.h"

#include <criterion/criterion.h>

Test(build_costs, programs_are_shared_only_while_that_pays)
{
    static const struct {
        const char *name;
        clr_build_costs costs;
        double trials_left;
        size_t size;
    } cases[] = {
        {"too few builds to compare with", {7, 7 * 70e6, 0, 0, 0, 0, 0}, 1000, 1},
        {"an experiment", {8, 8 * 70e6, 0, 0, 0, 0, 0}, 1000, 4},
        {"too few trials to gain by", {8, 8 * 70e6, 0, 0, 0, 0, 0}, 20, 1},
        {"the experiment is under way", {8, 8 * 70e6, 1, 0, 0, 0, 0}, 1000, 1},
        {"small kernels", {8, 8 * 70e6, 1, 1, 0, 4, 4 * 28e6}, 1000, 32},
        {"a slow compiler", {8, 8 * 1e9, 1, 1, 0, 4, 4 * 250e6}, 1000, 8},
        {"large kernels", {8, 8 * 407e6, 1, 1, 0, 4, 4 * 370e6}, 1000, 1},
        {"one failure", {8, 8 * 70e6, 1, 1, 1, 0, 0}, 1000, 4},
        {"nothing but failures", {8, 8 * 70e6, 8, 8, 8, 0, 0}, 1000, 1},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++)
        cr_expect_eq(clr_build_costs_program_size(&cases[i].costs, 4, cases[i].trials_left),
                     cases[i].size, "%s", cases[i].name);
}

Test(build_costs, a_few_failed_programs_do_not_end_the_sharing_but_many_do)
{
    clr_build_costs costs = {8, 8 * 70e6, 1, 1, 0, 4, 4 * 28e6};
    for (int failures = 1; failures <= 12; failures++) {
        clr_build_costs_note_failure(&costs, 100e6);
        cr_expect_eq(clr_build_costs_program_size(&costs, 4, 1000) > 1, failures <= 8);
    }
}
