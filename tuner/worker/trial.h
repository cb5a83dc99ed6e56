/*
 * One trial inside a worker: a built variant is launched once and checked, then timed, then checked
 * again. trials.c runs one for each item of a request. A failure gets an outcome and a cause. If
 * the variant may have corrupted the process, the worker exits after reporting it.
 */
#ifndef CLR_TUNER_WORKER_TRIAL_H
#define CLR_TUNER_WORKER_TRIAL_H

#include "manage/journal/trial.h"
#include "tuner/measure/samples.h"
#include "tuner/worker/case.h"

typedef struct clr_attempt {
    clr_worker *worker;
    clr_case *test_case;
    const clr_launch *launch;
    const clr_compilation *build;
    const char *suffix; /* of its kernels' names in a shared program, or NULL */
    bool was_wrong;     /* in a shared program, so it is checked many times */
    bool has_next;      /* the same program's next item follows at once */
    bool untimed;
    bool race;         /* a variant that is behind the best gets less of the device */
    bool read_twice;   /* but two readings at least, even while other workers queue for it */
    double sibling_ns; /* the time of the item before, if that was the same code and case; or 0 */

    clr_outcome outcome;
    clr_cause cause;
    clr_text message;
    clr_samples samples;
    double first_ns;     /* its first, cold launch, or 0 if that was no fair reading */
    bool host_clock;     /* the host took the samples */
    json_t *fingerprint; /* of the outputs, if the case has no expected ones */
    json_t *resources;   /* see manage/journal/resources.h */
    bool retire;         /* the process may be corrupted, so the worker must exit */
} clr_attempt;

void clr_attempt_run(clr_attempt *attempt);

/*
 * Its time, as the `sibling_ns` of the next item. 0 unless its first launch took as long as its
 * later ones, which shows that a first launch of this code can be believed.
 */
double clr_attempt_time_for_sibling_ns(const clr_attempt *attempt);

/* Sends the `result`, frees what the attempt holds, and ends the worker if it must retire. */
void clr_attempt_report(clr_attempt *attempt);

#endif
