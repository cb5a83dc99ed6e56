#include "manage/journal/trial.h"

#include <string.h>

static const char *const names[CLR_OUTCOME_COUNT] = {
    [CLR_TRIAL_OK] = "ok",
    [CLR_TRIAL_REJECTED] = "rejected",
    [CLR_TRIAL_BUILD_FAILED] = "build_failed",
    [CLR_TRIAL_LAUNCH_FAILED] = "launch_failed",
    [CLR_TRIAL_WRONG_RESULT] = "wrong_result",
    [CLR_TRIAL_TIMED_OUT] = "timed_out",
    [CLR_TRIAL_CRASHED] = "crashed",
    [CLR_TRIAL_TOO_SLOW] = "too_slow",
};

const char *clr_outcome_name(clr_outcome outcome)
{
    return names[outcome];
}

bool clr_outcome_parse(const char *name, clr_outcome *outcome)
{
    for (size_t i = 0; name && i < CLR_COUNT(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            *outcome = (clr_outcome)i;
            return true;
        }
    }
    return false;
}
