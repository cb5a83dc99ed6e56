/* One run of `cltuner tune` on one model of device: the search for each shape, then the finals. */
#ifndef CLR_TUNER_SESSION_RUN_H
#define CLR_TUNER_SESSION_RUN_H

#include "manage/journal/journal.h"
#include "tuner/pool/digest_map.h"
#include "tuner/session/shape_search.h"

#include <signal.h>

typedef struct clr_run clr_run;

typedef struct clr_run_options {
    const json_t *shapes; /* an array of objects, or NULL for the spec's own */
    clr_search_options search;
    double budget_fraction; /* of the space, where search.budget is 0 */
    bool race;
    int64_t began_ns;
    int64_t deadline_ns; /* for the search; 0 for none */
    const volatile sig_atomic_t *interrupted;
    void (*progress)(const clr_run *run); /* called often during the search */
} clr_run_options;

struct clr_run {
    clr_session *session;
    const clr_spec *spec;
    clr_run_options options;
    clr_shape_search *shape_searches;
    size_t shape_count;
    clr_digest trial_key; /* the operation's key; another for times with a cold cache */
    clr_journal *journal;
    clr_limits limits;
    bool shares_programs;         /* one build can serve several trials */
    clr_digest_map failed_builds; /* program to 1 + the outcome of its failed build */
    size_t turn;                  /* the contest that proposes next */
    clrec_error failure;          /* the first from inside a callback */
    bool assembling;              /* the judge is making a cubin */
    uint64_t new_trials;          /* without rejected ones */
    int64_t searched_ns, ended_ns;
};

/* Clear the run afterwards, whatever comes of it. */
CLR_CHECKED clrec_status clr_run_tune(clr_run *run, clr_session *session, const clr_spec *spec,
                                      const clr_run_options *options, clrec_error *error);
void clr_run_clear(clr_run *run);

/* resume.c: scores the store's trials that still hold, and gives the others as hints. */
CLR_CHECKED clrec_status clr_run_resume(clr_run *run, clrec_error *error);

/* Makes the contest's standings anew from the journals. */
CLR_CHECKED clrec_status clr_run_recall_leaders(clr_run *run, clr_shape_search *shape_search,
                                                clrec_error *error);

/* propose.c: submits what the strategies want tried next. Sets *more if it stopped short. */
CLR_CHECKED clrec_status clr_run_propose(clr_run *run, bool *more, clrec_error *error);

/* collect.c: a job for this program whose results reach the journal and the standings. */
clr_job *clr_run_job(clr_run *run, const clr_digest *program);
CLR_CHECKED clrec_status clr_run_conclude(clr_run *run, clr_shape_search *shape_search,
                                          const json_t *params, const clr_job_result *result,
                                          clrec_error *error);
CLR_CHECKED clrec_status clr_run_journal(clr_run *run, const clr_shape_search *shape_search,
                                         const json_t *params, const clr_job_result *result,
                                         clrec_error *error);
void clr_run_announce_best(clr_run *run, const clr_shape_search *shape_search);

/* chores.c: between trials, reads the drift and has the idle judge get ready for the finals. */
void clr_run_background_jobs(clr_run *run);

#endif
