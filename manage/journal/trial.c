#include "manage/journal/trial.h"

#include "support/text/label.h"

#include <string.h>

static const struct {
    const char *name;
    clr_cause usual_cause;
} OUTCOMES[CLR_OUTCOME_COUNT] = {
    [CLR_TRIAL_OK] = {"ok", CLR_CAUSE_NONE},
    [CLR_TRIAL_REJECTED] = {"rejected", CLR_CAUSE_DEVICE_LIMIT},
    [CLR_TRIAL_BUILD_FAILED] = {"build_failed", CLR_CAUSE_COMPILE_ERROR},
    [CLR_TRIAL_LAUNCH_FAILED] = {"launch_failed", CLR_CAUSE_RUN_ERROR},
    [CLR_TRIAL_WRONG_RESULT] = {"wrong_result", CLR_CAUSE_WRONG_VALUES},
    [CLR_TRIAL_TIMED_OUT] = {"timed_out", CLR_CAUSE_TIME_LIMIT},
    [CLR_TRIAL_CRASHED] = {"crashed", CLR_CAUSE_CRASH},
    [CLR_TRIAL_TOO_SLOW] = {"too_slow", CLR_CAUSE_FAR_BEHIND},
};

static const struct {
    const char *name;
    clr_fault fault;
} CAUSES[CLR_CAUSE_COUNT] = {
    [CLR_CAUSE_NONE] = {NULL, CLR_FAULT_NONE},
    [CLR_CAUSE_DEVICE_LIMIT] = {"device_limit", CLR_FAULT_VARIANT},
    [CLR_CAUSE_BUILT_LIMIT] = {"built_limit", CLR_FAULT_VARIANT},
    [CLR_CAUSE_COMPILE_ERROR] = {"compile_error", CLR_FAULT_VARIANT},
    [CLR_CAUSE_BINARY_REFUSED] = {"binary_refused", CLR_FAULT_MACHINE},
    [CLR_CAUSE_DRIVER_ERROR] = {"driver_error", CLR_FAULT_MACHINE},
    [CLR_CAUSE_SIGNATURE_MISMATCH] = {"signature_mismatch", CLR_FAULT_SPEC},
    [CLR_CAUSE_LAUNCH_REFUSED] = {"launch_refused", CLR_FAULT_VARIANT},
    [CLR_CAUSE_RUN_ERROR] = {"run_error", CLR_FAULT_VARIANT},
    [CLR_CAUSE_WRONG_VALUES] = {"wrong_values", CLR_FAULT_VARIANT},
    [CLR_CAUSE_OUT_OF_BOUNDS] = {"out_of_bounds", CLR_FAULT_VARIANT},
    [CLR_CAUSE_TIME_LIMIT] = {"time_limit", CLR_FAULT_VARIANT},
    [CLR_CAUSE_FAR_BEHIND] = {"far_behind", CLR_FAULT_VARIANT},
    [CLR_CAUSE_CRASH] = {"crash", CLR_FAULT_VARIANT},
    [CLR_CAUSE_UNDECLARED_OUTPUT] = {"undeclared_output", CLR_FAULT_SPEC},
    [CLR_CAUSE_LAUNCH_TOO_LONG] = {"launch_too_long", CLR_FAULT_VARIANT},
    [CLR_CAUSE_KILLED] = {"killed", CLR_FAULT_MACHINE},
};

const char *clr_outcome_name(clr_outcome outcome)
{
    return OUTCOMES[outcome].name;
}

bool clr_outcome_parse(const char *name, clr_outcome *outcome)
{
    for (size_t i = 0; name && i < CLR_COUNT(OUTCOMES); i++) {
        if (strcmp(name, OUTCOMES[i].name) == 0) {
            *outcome = (clr_outcome)i;
            return true;
        }
    }
    return false;
}

clr_cause clr_usual_cause(clr_outcome outcome)
{
    return OUTCOMES[outcome].usual_cause;
}

void clr_describe_long_launch(double launch_ns, double limit_ns, clr_text *out)
{
    clr_text_printf(out, "a launch takes %s, and --max-launch-ms allows %s",
                    clr_label_time(launch_ns).text, clr_label_time(limit_ns).text);
}

clr_fault clr_fault_of(clr_cause cause)
{
    return CAUSES[cause].fault;
}

const char *clr_cause_name(clr_cause cause)
{
    return CAUSES[cause].name;
}

bool clr_cause_parse(const char *name, clr_cause *cause)
{
    for (size_t i = CLR_CAUSE_NONE + 1; name && i < CLR_COUNT(CAUSES); i++) {
        if (strcmp(name, CAUSES[i].name) == 0) {
            *cause = (clr_cause)i;
            return true;
        }
    }
    return false;
}

/* Release 1 blamed variants for the machine's crashes, and its lines have no kernel key. */
bool clr_trial_refutes(const clr_trial *trial)
{
    return trial->outcome == CLR_TRIAL_WRONG_RESULT ||
           (trial->outcome != CLR_TRIAL_OK && trial->kernel_key.hex[0]);
}
