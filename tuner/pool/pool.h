/*
 * The pool: all workers, on this machine and behind links, as the session sees them. Jobs go in and
 * results come out through callbacks, all on the caller's thread.
 *
 * The pool replaces dead workers, reopens lost links, and decides whether a death is the variant's
 * fault: nothing is recorded until a fresh worker has passed a self-test (blame.c). One worker, the
 * finals worker, takes no part in the search: it times the finalists and checks their binaries.
 */
#ifndef CLR_TUNER_POOL_POOL_H
#define CLR_TUNER_POOL_POOL_H

#include "records/op/env.h"
#include "tuner/measure/check_review.h"
#include "tuner/pool/job.h"

typedef struct clr_pool clr_pool;
typedef void (*clr_pool_warn)(void *context, const char *message);

/*
 * Starts the hosts and probes their devices. `options` are the command line's: device, via,
 * worker-path, link-timeout, jobs, timeout, max-launch-ms, check, cold-cache and the probe's
 * overrides. `warn` is told of trouble that the pool recovers from.
 */
CLR_CHECKED clrec_status clr_pool_open(const json_t *options, clr_pool_warn warn,
                                       void *warn_context, clr_pool **pool, clrec_error *error);

/* Cancels what is left. No worker outlives this. */
void clr_pool_close(clr_pool *pool);

/* The pool serves one model of device at a time. Choosing one stops all workers. */
size_t clr_pool_model_count(const clr_pool *pool);
void clr_pool_choose_model(clr_pool *pool, size_t model);

/*
 * Begins another tuning, while no job is open. If `model` is the chosen one, the search workers and
 * the cases stay. The finals worker is always replaced, so that it has seen none of the programs.
 */
void clr_pool_begin_tuning(clr_pool *pool, size_t model);

/* The hw.json and the identity of the finals worker's device. */
const json_t *clr_pool_hw(const clr_pool *pool);
const clr_identity *clr_pool_identity(const clr_pool *pool);
size_t clr_pool_device_count(const clr_pool *pool);
bool clr_pool_has_driver(const clr_pool *pool, const clr_digest *driver_key);
bool clr_pool_has_one_driver(const clr_pool *pool);
int64_t clr_pool_timeout_ns(const clr_pool *pool);

/* The limit that the options put on each timed launch, or 0 for none. */
int64_t clr_max_launch_ns(const json_t *options);

/*
 * Multiplies a tile for each unproven entry of the "matrix" in `hw`, which describes the chosen
 * model. An entry that fails is removed, with a warning.
 * Up to `workers` search workers are started meanwhile, for the tuning that follows.
 */
CLR_CHECKED clrec_status clr_pool_prove_matrix(clr_pool *pool, size_t workers, json_t *hw,
                                               clrec_error *error);

/* The same for what clr_pool_hw gives, from now on. Other jobs may be under way. */
CLR_CHECKED clrec_status clr_pool_prove_own_matrix(clr_pool *pool, clrec_error *error);

/* What kind of device a hw.json describes. */
bool clr_hw_is_cpu(const json_t *hw);
bool clr_hw_is_nvidia(const json_t *hw);

/* What one worker holds, for sizing the pool. */
typedef struct clr_footprint {
    uint64_t buffer_bytes; /* what kernels are given */
    uint64_t data_bytes;   /* the initial and the expected content */
} clr_footprint;

/* How many workers the cores and the memory allow. */
size_t clr_pool_capacity(const clr_pool *pool, const clr_footprint *footprint);

/*
 * Plans for at most `limit` workers. They start together, since a context can take 1.5 s. Those of
 * an earlier plan stay, also beyond `limit`, as far as this footprint leaves room for them.
 */
void clr_pool_plan_workers(clr_pool *pool, const clr_footprint *footprint, size_t limit);
size_t clr_pool_worker_count(const clr_pool *pool);

/* Starts the finals worker now, so that its context is ready when the search ends. */
void clr_pool_start_finals_worker(clr_pool *pool);

/* An operation at one shape. All of it must outlive the pool's use of it. */
typedef struct clr_case_plan {
    clr_env *env;
    const clr_text *blobs;
    const char *reference_kind;      /* one of CLR_EXPECTED_* in protocol.h */
    const json_t *reference_variant; /* its outputs are the expected ones; or NULL */
    bool over_expect;        /* the reference variant's outputs override the spec's `expect` */
    const json_t *copy_from; /* {"case", "pairs"}: another case's inputs and results, or NULL */
    clr_review_level review; /* how its check is tested before any variant is */
} clr_case_plan;

/* Adds the case's needs to `footprint`, which may be NULL. */
CLR_CHECKED clrec_status clr_pool_add_case(clr_pool *pool, const clr_case_plan *plan, int *case_id,
                                           clr_footprint *footprint, clrec_error *error);

/* The number that the next case will get. */
int clr_pool_case_count(const clr_pool *pool);

/* Frees the cases from `first` up to `end`, here and in the workers. No job may be open. */
void clr_pool_forget_cases(clr_pool *pool, int first, int end);

/* The gaps that the review of the case's check has found (check_review.h), or NULL. */
json_t *clr_pool_case_gaps(const clr_pool *pool, int case_id);

/* Warns of a gap, unless some case already has it. */
void clr_pool_warn_of_gap(const clr_pool *pool, const json_t *gap);

/* Has the finals worker upload the case's data early, if it is idle and the data is ready. */
void clr_pool_preload_finals_worker(clr_pool *pool, int case_id);

/* Tells the workers what to race against, and under which time a binary is wanted. */
void clr_pool_set_best(clr_pool *pool, int case_id, double best_ns, double cutoff_ns);

/* The job stays the caller's, who must not touch it until it is done. */
void clr_pool_submit(clr_pool *pool, clr_job *job);

/* Whether another job would keep a worker from standing idle. */
bool clr_pool_wants_jobs(const clr_pool *pool);
size_t clr_pool_open_jobs(const clr_pool *pool);

/* Waits up to `limit_ms` and makes the callbacks. Fails only when no worker can be had any more. */
CLR_CHECKED clrec_status clr_pool_step(clr_pool *pool, int limit_ms, clrec_error *error);

/* Submits the job and steps until it is done. The job's own failure is left in it. */
CLR_CHECKED clrec_status clr_pool_run(clr_pool *pool, clr_job *job, clrec_error *error);

/*
 * Ends jobs as cancelled, and stops the workers that had them. Unless `everything`, it spares the
 * finals worker's jobs and those that have only their binary left to send.
 */
void clr_pool_cancel(clr_pool *pool, bool everything);

typedef struct clr_pool_totals {
    uint64_t builds;        /* compilations of variants from source */
    int64_t first_ready_ns; /* when the first worker had its context, or 0 */
    bool host_clock;        /* the driver has no timer, so the host timed the launches */
    /* Summed over the workers. */
    int64_t busy_ns, build_ns, wait_ns, device_ns, binary_ns;
} clr_pool_totals;

/* Since the model was chosen, or the tuning began. */
const clr_pool_totals *clr_pool_totals_of(const clr_pool *pool);

#endif
