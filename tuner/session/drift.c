#include "tuner/session/drift.h"

#include "records/base/error.h"
#include "support/base/alloc.h"
#include "tuner/measure/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double NOISE = 0.02, CLOSE_BEHIND = 1.1;
/* A smaller change is left to the factor. A few microseconds are the scheduler's doing. */
static const double JUMP = 1.25, MIN_JUMP_NS = 50e3;
/* A new clock rate gives the same reading twice. A busy host does not. */
static const double STEADY = 0.03;
/* A GPU's highest clock rate is about ten times its lowest. */
static const double MAX_CHANGE = 16;
enum { MAX_RECENT = 4096, MAX_DOUBTFUL = 32 };

clr_drift clr_drift_none(void)
{
    return (clr_drift){.factor = 1, .readings = {1, 1, 1}};
}

void clr_drift_clear(clr_drift *drift)
{
    json_decref(drift->baseline_variant);
    json_decref(drift->recent);
    *drift = clr_drift_none();
}

void clr_drift_set_baseline(clr_drift *drift, json_t *params, const clr_digest *program,
                            double search_ns)
{
    json_decref(drift->baseline_variant);
    drift->baseline_variant = json_incref(params);
    drift->program = params ? *program : (clr_digest){0};
    drift->search_ns = search_ns;
    drift->baseline_ns = 0;
    drift->worker = 0;
    drift->is_unconfirmed = false;
}

bool clr_drift_is_plausible(const clr_drift *drift, double time_ns)
{
    double first_ns = drift->baseline_ns > 0 ? drift->baseline_ns : drift->search_ns;
    return time_ns < MAX_CHANGE * first_ns && first_ns < MAX_CHANGE * time_ns;
}

static void set_factor(clr_drift *drift)
{
    double readings[CLR_COUNT(drift->readings)];
    memcpy(readings, drift->readings, sizeof readings);
    double factor = clr_estimate_of(readings, CLR_COUNT(readings)).median;
    drift->factor = fabs(factor - 1) > NOISE ? factor : 1;
}

void clr_drift_calibrate(clr_drift *drift, double time_ns)
{
    drift->baseline_ns = drift->search_ns;
    for (size_t i = 0; i < CLR_COUNT(drift->readings); i++)
        drift->readings[i] = time_ns / drift->baseline_ns;
    set_factor(drift);
}

void clr_drift_note_trial(clr_drift *drift, const json_t *params, double measured_ns)
{
    if (!drift->recent)
        drift->recent = clr_must(json_array());
    if (json_array_size(drift->recent) == MAX_RECENT)
        json_array_remove(drift->recent, 0);
    json_array_append_new(drift->recent, json_pack("[Of]", params, measured_ns));
}

static bool is_jump(double a_ns, double b_ns)
{
    return fmax(a_ns, b_ns) > JUMP * fmin(a_ns, b_ns) && fabs(a_ns - b_ns) > MIN_JUMP_NS;
}

static double measured_ns_of(const json_t *trial)
{
    return json_number_value(json_array_get(trial, 1));
}

/* The fastest recent trials that were measured under `limit_ns`. */
static json_t *doubtful_trials(const clr_drift *drift, double limit_ns)
{
    size_t count = json_array_size(drift->recent);
    json_t *found = clr_must(json_array());
    while (json_array_size(found) < MAX_DOUBTFUL && count) {
        size_t fastest = 0;
        for (size_t i = 1; i < count; i++)
            if (measured_ns_of(json_array_get(drift->recent, i)) <
                measured_ns_of(json_array_get(drift->recent, fastest)))
                fastest = i;
        const json_t *trial = json_array_get(drift->recent, fastest);
        if (measured_ns_of(trial) >= limit_ns)
            break;
        if (!json_equal(json_array_get(trial, 0), drift->baseline_variant))
            json_array_append(found, json_array_get(trial, 0));
        json_array_remove(drift->recent, fastest);
        count--;
    }
    return found;
}

json_t *clr_drift_read(clr_drift *drift, double time_ns)
{
    /*
     * The baseline was chosen for its time in the search, which is therefore likely to be too low.
     * That time is used only if the speed has jumped since.
     */
    if (drift->baseline_ns <= 0)
        drift->baseline_ns = is_jump(time_ns, drift->factor * drift->search_ns)
                                 ? drift->search_ns
                                 : time_ns / drift->factor;
    double before_ns = drift->factor * drift->baseline_ns;
    memmove(drift->readings, drift->readings + 1, 2 * sizeof *drift->readings);
    drift->readings[2] = time_ns / drift->baseline_ns;
    set_factor(drift);
    double now_ns = drift->factor * drift->baseline_ns;
    bool is_steady = fabs(drift->readings[2] / drift->readings[1] - 1) < STEADY;
    json_t *doubtful = is_steady && is_jump(before_ns, now_ns)
                           ? doubtful_trials(drift, CLOSE_BEHIND * fmax(before_ns, now_ns))
                           : NULL;
    drift->is_unconfirmed = !drift->is_unconfirmed && is_jump(time_ns, now_ns);
    if (!drift->is_unconfirmed)
        json_array_clear(drift->recent);
    return doubtful;
}
