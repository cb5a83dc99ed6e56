#include "tuner/worker/launch_limit.h"

#include "records/base/json.h"
#include "tuner/measure/timer.h"

#include <math.h>

/* A device that wakes up, or loads the kernel, can make one launch this many times longer. */
static const double FAR_OVER = 3;

static double limit_ns_of(const clr_case *test_case)
{
    return clr_json_number(test_case->head, "max_launch_ns", INFINITY);
}

static void refuse(clr_attempt *attempt, double launch_ns, double limit_ns)
{
    attempt->outcome = CLR_TRIAL_TOO_SLOW;
    attempt->cause = CLR_CAUSE_LAUNCH_TOO_LONG;
    attempt->samples = (clr_samples){.launches = attempt->samples.launches};
    clr_samples_add(&attempt->samples, launch_ns);
    clr_describe_long_launch(launch_ns, limit_ns, &attempt->message);
}

clrec_status clr_limit_before_timing(clr_attempt *attempt, const clr_case *test_case,
                                     clr_test_buffers *buffers, clr_variant *variant,
                                     clrec_error *error)
{
    double limit_ns = limit_ns_of(test_case), run_ns = (double)variant->estimate_ns;
    if (isinf(limit_ns) || (run_ns > 0 && run_ns <= limit_ns))
        return CLREC_OK;
    /* The host's clock may have counted a compilation, and a whole run says little of its steps. */
    bool has_reading = variant->clock == CLR_CLOCK_DEVICE && variant->launch->step_count == 1;
    double least_ns = has_reading ? run_ns : INFINITY;
    for (int readings = has_reading; readings < 2 && least_ns > limit_ns; readings++) {
        if (has_reading && least_ns > FAR_OVER * limit_ns)
            break;
        int64_t longest_ns;
        clr_worker_phase(attempt->worker, CLR_PHASE_LAUNCH, attempt->worker->timeout_ns);
        CLR_TRY(clr_time_longest_step(buffers, variant, &longest_ns, &has_reading, error));
        least_ns = fmin(least_ns, (double)longest_ns);
    }
    if (least_ns > limit_ns)
        refuse(attempt, least_ns, limit_ns);
    return CLREC_OK;
}

void clr_limit_after_timing(clr_attempt *attempt, const clr_case *test_case)
{
    double mean_step_ns =
        clr_samples_estimate(&attempt->samples).median / (double)attempt->launch->step_count;
    if (attempt->outcome == CLR_TRIAL_OK && mean_step_ns > limit_ns_of(test_case))
        refuse(attempt, mean_step_ns, limit_ns_of(test_case));
}
