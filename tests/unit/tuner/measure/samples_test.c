#include "records/base/error.h"
#include "tuner/measure/samples.h"

#include <criterion/criterion.h>

Test(samples, an_estimate_ignores_a_stray_value)
{
    double values[] = {104, 100, 9000, 102, 98};
    clr_estimate estimate = clr_estimate_of(values, CLR_COUNT(values));
    cr_expect_float_eq(estimate.median, 102, 1e-9);
    cr_expect_float_eq(estimate.spread, 2, 1e-9);
    cr_expect_float_eq(clr_estimate_of((double[]){1, 2}, 2).median, 1.5, 1e-9);
    cr_expect_float_eq(clr_estimate_of(NULL, 0).median, 0, 1e-9);
}

Test(samples, a_variant_gets_as_many_samples_as_its_place_in_the_race_needs)
{
    static const struct {
        const char *name;
        double best_ns, time_ns, noise;
        size_t samples;
    } cases[] = {
        {"far behind", 1000, 2000, 0, 2},         {"a little behind", 1000, 1200, 0, 3},
        {"close and steady", 1000, 1020, 0, 5},   {"the first", 0, 1000, 0, 5},
        {"close and noisy", 1000, 1000, 0.2, 25}, {"long", 0, 100e6, 0.2, 3},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        clr_samples samples = {0};
        size_t taken = 0;
        for (; !clr_samples_suffice(&samples, cases[i].best_ns) && taken < 1000; taken++)
            clr_samples_add(&samples,
                            cases[i].time_ns * (1 + cases[i].noise * (double)(taken % 3)));
        cr_expect_eq(taken, cases[i].samples, "%s took %zu", cases[i].name, taken);
    }
}

Test(samples, those_taken_while_the_clocks_ramp_up_are_dropped)
{
    static const double times_ns[] = {3000, 3000, 2000, 1500, 1000, 1001, 1002};
    clr_samples samples = {0};
    for (size_t i = 0; i < CLR_COUNT(times_ns); i++)
        clr_samples_add(&samples, times_ns[i]);
    cr_expect_eq(samples.count, 3);
    cr_expect_float_eq(clr_samples_estimate(&samples).median, 1001, 1e-9);
}

Test(samples, a_time_that_falls_for_ever_still_ends)
{
    clr_samples samples = {0};
    size_t taken = 0;
    for (double time_ns = 50e6; !clr_samples_suffice(&samples, 0) && taken < 1000; taken++)
        clr_samples_add(&samples, time_ns *= 0.9);
    cr_expect_lt(taken, 20);
}

Test(samples, only_a_long_first_launch_counts_as_a_sample)
{
    cr_expect(clr_first_launch_counts(4e6, 2e6, 0));
    cr_expect_not(clr_first_launch_counts(2.5e6, 2e6, 0));
    cr_expect(clr_first_launch_counts(2.5e6, 2e6, 2.2e6));
    cr_expect_not(clr_first_launch_counts(2.25e6, 2e6, 2.2e6));
    cr_expect_not(clr_first_launch_counts(40e3, 2e3, 2.2e3));
    cr_expect_not(clr_first_launch_counts(4e6, 0, 0));
}

Test(samples, two_readings_rule_a_variant_out_only_if_they_agree_and_both_miss_the_finals)
{
    cr_expect(clr_readings_rule_out(3e6, 3.05e6, 2e6, 2.2e6));
    cr_expect_not(clr_readings_rule_out(3e6, 3.2e6, 2e6, 2.2e6));
    cr_expect_not(clr_readings_rule_out(3.2e6, 3e6, 2e6, 2.2e6));
    cr_expect_not(clr_readings_rule_out(2.3e6, 2.25e6, 2e6, 2.2e6));
    cr_expect_not(clr_readings_rule_out(3e6, 0, 2e6, 2.2e6));
    cr_expect_not(clr_readings_rule_out(3e3, 3e3, 2e3, 2.2e3));
}

Test(samples, a_launch_that_was_only_interrupted_gets_a_second)
{
    cr_expect_not(clr_first_launch_suffices(4e6, 1e6));
    cr_expect_not(clr_first_launch_suffices(110e6, 100e6));
    cr_expect(clr_first_launch_suffices(9e6, 3e6));
}

Test(samples, a_ratio_of_samples_taken_in_turns_has_no_drift)
{
    clr_samples a = {.ns = {110, 220, 440}, .count = 3};
    clr_samples b = {.ns = {100, 200, 400, 1}, .count = 4};
    cr_expect_float_eq(clr_samples_ratio(&a, &b).median, 1.1, 1e-9);
    cr_expect_float_eq(clr_samples_ratio(&a, &b).error, 0, 1e-9);
}
