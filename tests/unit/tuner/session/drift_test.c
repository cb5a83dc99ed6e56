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
                clr_drift_clear(&drift);
            else
                clr_drift_read(&drift, *reading);
        }
        cr_expect_float_eq(drift.factor, cases[i].factor, 1e-9, "%s gave %g", cases[i].name,
                           drift.factor);
    }
}
