#include "tuner/session/drift.h"

#include "records/base/error.h"

#include <criterion/criterion.h>

enum { NEW_BASELINE = -1 };

Test(drift, the_factor_follows_lasting_changes_alone)
{
    static const struct {
        const char *name;
        double readings_ns[8];
        double factor;
    } cases[] = {
        {"noise", {100, 101, 101.5, 101}, 1},
        {"a stray reading", {100, 100, 300}, 1},
        {"throttling", {100, 100, 120, 120}, 1.2},
        {"a recovery", {100, 120, 120, 100, 100}, 1},
        {"another baseline", {100, 120, 120, NEW_BASELINE, 60, 60, 60}, 1.2},
        {"and its changes", {100, 120, 120, NEW_BASELINE, 60, 75, 75}, 1.5},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        clr_drift drift = clr_drift_none();
        for (const double *reading = cases[i].readings_ns; *reading != 0; reading++) {
            if (*reading == NEW_BASELINE)
                clr_drift_set_baseline(&drift, NULL, NULL, 0);
            else
                cr_expect_null(clr_drift_read(&drift, *reading));
        }
        cr_expect_float_eq(drift.factor, cases[i].factor, 1e-9, "%s gave %g", cases[i].name,
                           drift.factor);
    }
}

Test(drift, only_a_steady_jump_puts_recent_trials_in_doubt)
{
    static const struct {
        const char *name;
        double readings_ms[2];
        size_t doubtful;
        double factor;
    } cases[] = {
        {"throttling", {2, 2}, 2, 2},
        {"a faster clock", {0.5, 0.5}, 1, 0.5},
        {"a stray reading", {2, 1}, 0, 1},
        {"a busy host", {3, 2}, 0, 2},
    };
    static const double trials_ms[] = {1, 0.6, 1.5, 5};
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        clr_drift drift = clr_drift_none();
        for (size_t k = 0; k < CLR_COUNT(trials_ms); k++) {
            json_t *params = json_pack("{si}", "V", (int)k);
            clr_drift_note_trial(&drift, params, 1e6 * trials_ms[k]);
            if (k == 0)
                clr_drift_set_baseline(&drift, params, &(clr_digest){0}, 1e6);
            json_decref(params);
        }
        cr_expect_null(clr_drift_read(&drift, 1e6 * cases[i].readings_ms[0]));
        cr_expect(drift.is_unconfirmed, "%s", cases[i].name);
        json_t *doubtful = clr_drift_read(&drift, 1e6 * cases[i].readings_ms[1]);
        cr_expect_eq(json_array_size(doubtful), cases[i].doubtful, "%s", cases[i].name);
        cr_expect_float_eq(drift.factor, cases[i].factor, 1e-9, "%s", cases[i].name);
        cr_expect_not(drift.is_unconfirmed);
        json_decref(doubtful);
        clr_drift_clear(&drift);
    }
}

Test(drift, a_reading_that_no_clock_rate_explains_is_not_plausible)
{
    clr_drift drift = clr_drift_none();
    json_t *params = json_object();
    clr_drift_set_baseline(&drift, params, &(clr_digest){0}, 80e3);
    cr_assert(clr_drift_is_plausible(&drift, 320e3));
    cr_assert(clr_drift_is_plausible(&drift, 20e3));
    cr_assert_not(clr_drift_is_plausible(&drift, 7.9e6));
    cr_assert_not(clr_drift_is_plausible(&drift, 800));
    cr_assert_not(clr_drift_is_plausible(&drift, 0));
    json_decref(params);
    clr_drift_clear(&drift);
}
