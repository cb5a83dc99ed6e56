/* One trial: a built variant is proved right, and then timed. */
#ifndef CLR_TUNER_WORKER_TRIAL_H
#define CLR_TUNER_WORKER_TRIAL_H

#include "manage/journal/trial.h"
#include "tuner/measure/samples.h"
#include "tuner/worker/case.h"

typedef struct clr_attempt {
    clr_worker *worker;
    clr_case *subject;
    const clr_launch *launch;
    const clr_build *build;
    bool untimed;
    bool race; /* a variant that is behind the best gets less of the device */

    clr_outcome outcome;
    clr_cause cause;
    clr_text message;
    clr_samples samples;
    json_t *fingerprint; /* for a blind case */
    bool retire;         /* the worker can no longer be trusted */
} clr_attempt;

void clr_attempt_run(clr_attempt *attempt);

/* Sends the `result`, frees what the attempt holds, and ends the worker if it must retire. */
void clr_attempt_report(clr_attempt *attempt);

#endif
