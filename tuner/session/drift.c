#include "tuner/session/drift.h"

#include "tuner/measure/samples.h"

#include <math.h>
#include <string.h>

static const double NOISE = 0.02;

clr_drift clr_drift_none(void)
{
    return (clr_drift){.factor = 1, .readings = {1, 1, 1}};
}

void clr_drift_read(clr_drift *drift, double time_ns)
{
    /*
     * The baseline's time in the search is not used: it was chosen for that time, which is
     * therefore likely to be too low.
     */
    if (drift->baseline_ns <= 0)
        drift->baseline_ns = time_ns / drift->factor;
    double readings[] = {drift->readings[1], drift->readings[2], time_ns / drift->baseline_ns};
    memcpy(drift->readings, readings, sizeof readings);
    double factor = clr_estimate_of(readings, sizeof readings / sizeof *readings).median;
    drift->factor = fabs(factor - 1) > NOISE ? factor : 1;
}

void clr_drift_clear(clr_drift *drift)
{
    json_decref(drift->baseline_variant);
    drift->baseline_variant = NULL;
    drift->baseline_ns = 0;
    drift->worker = 0;
}
