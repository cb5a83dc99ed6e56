/*
 * The state of one tuning: one spec, at one or more shapes, on one model of device.
 *
 * tune_model.c owns it and runs the loop. Its steps share this state and never call back into the
 * loop: resume.c reads earlier trials, propose.c makes jobs of the strategies' choices, collect.c
 * takes in the results, and background_jobs.c fills the gaps. All run in one thread; the pool's
 * callbacks come from inside clr_pool_step.
 */
#ifndef CLR_TUNER_SESSION_TUNING_H
#define CLR_TUNER_SESSION_TUNING_H

#include "manage/journal/journal.h"
#include "records/base/map.h"
#include "tuner/session/build_costs.h"
#include "tuner/session/code_table.h"
#include "tuner/session/shape_search.h"

typedef struct clr_tuning_options {
    const json_t *shapes; /* an array of objects, or NULL for the spec's own */
    clr_search_options search;
    bool race; /* stop timing a variant once it is clearly slower than the best */
    /*
     * For one of the many short searches of a range tuning, which plans the workers itself: the
     * journal that they share. Workers then keep its programs, but not its buffers.
     */
    clr_journal *shared_journal;
    int64_t began_ns;
    int64_t deadline_ns; /* for the search; 0 for none */
} clr_tuning_options;

typedef struct clr_tuning {
    clr_session *session;
    const clr_spec *spec;
    clr_tuning_options options;
    clr_shape_search *shape_searches;
    size_t shape_count;
    clr_digest kernel_key; /* for the journal's refutations */
    clr_digest trial_key;  /* the operation's key; another for times with a cold cache */
    clr_journal *journal;
    clr_limits limits;
    bool shares_programs; /* one build key can serve several trials */
    clr_code_table codes;
    clr_build_costs build_costs;
    struct clr_job_group *gathered; /* jobs for the next shared program; NULL between rounds */
    clr_map built_alone;            /* the ids of codes that have a program of their own */
    clr_map failed_builds;          /* a code's id to outcome + cause * CLR_OUTCOME_COUNT */
    size_t next_shape;              /* shapes take turns to propose */
    clrec_error failure;            /* the first error in a callback, which cannot return one */
    bool assembling;                /* the finals worker is making a cubin */
    bool may_have_new_binary;       /* of a finalist; looking for one reads the store */
    bool trials_ended;   /* the search waits only for drift readings and the cubin under way */
    uint64_t new_trials; /* without resumed and rejected ones */
    int64_t searched_ns, ended_ns;
} clr_tuning;

#endif
