#include "tuner/session/run.h"

#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/session/publish.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* This many in a row, and the spec is wrong, not the variants. */
enum { MAX_MISMATCHES = 4 };

static clrec_status add_shape_searches(clr_run *run, clrec_error *error)
{
    const json_t *shapes = run->options.shapes;
    size_t count = shapes ? json_array_size(shapes) : 1;
    run->shape_searches = clr_alloc(count, sizeof *run->shape_searches);
    for (size_t i = 0; i < count; i++) {
        clr_shape_search *shape_search = &run->shape_searches[run->shape_count++];
        CLR_TRY(clr_shape_search_init(shape_search, run->spec, json_array_get(shapes, i),
                                      run->session->hw, error));
        for (const clr_shape_search *earlier = run->shape_searches; earlier < shape_search;
             earlier++) {
            if (json_equal(earlier->problem.env->shape, shape_search->problem.env->shape)) {
                clr_shape_search_clear(&run->shape_searches[--run->shape_count]);
                break;
            }
        }
    }
    run->shares_programs =
        run->shape_count > 1 || run->spec->op->reference_kind == CLR_REFERENCE_EACH_OTHER;
    for (size_t i = 0; i < run->spec->op->param_count; i++)
        run->shares_programs |= !run->spec->op->params[i].in_source;
    return CLREC_OK;
}

/* A record's anchor stays the standard, or else the best of the trials that agreed with one. */
static clrec_status find_reference_variant(clr_run *run, clr_shape_search *shape_search,
                                           clrec_error *error)
{
    clr_record record;
    bool found;
    CLR_TRY(clr_read_record(run->session, &shape_search->problem, &record, &found, error));
    if (run->spec->op->reference_kind == CLR_REFERENCE_EACH_OTHER) {
        json_t *reference_variant = found && clr_digest_equal(&record.op_key, &run->spec->op->key)
                                        ? json_object_get(record.notes, "anchor")
                                        : NULL;
        if (!reference_variant && shape_search->final.count)
            reference_variant = shape_search->final.finalists[0].params;
        shape_search->problem.reference_variant = json_incref(reference_variant);
        shape_search->seeking_consensus = !reference_variant;
    }
    clr_record_clear(&record);
    return shape_search->problem.reference_variant
               ? clr_problem_enter(&shape_search->problem, run->session->pool, NULL, error)
               : CLREC_OK;
}

static clrec_status prepare(clr_run *run, clrec_error *error)
{
    clr_pool *pool = run->session->pool;
    clr_footprint footprint = {0};
    CLR_TRY(add_shape_searches(run, error));
    for (size_t i = 0; i < run->shape_count; i++)
        CLR_TRY(clr_problem_enter(&run->shape_searches[i].problem, pool, &footprint, error));
    clr_pool_plan_workers(pool, &footprint, SIZE_MAX);
    for (size_t i = 0; i < run->shape_count; i++) {
        clr_shape_search *shape_search = &run->shape_searches[i];
        clr_search_options options = run->options.search;
        options.parallel = (uint32_t)clr_pool_worker_count(pool);
        options.time_limited = run->options.deadline_ns != 0;
        if (!options.budget && run->options.budget_fraction > 0)
            options.budget = (uint64_t)fmin(
                ceil(run->options.budget_fraction * shape_search->domain->valid), 1e18);
        CLR_TRY(clr_search_create(shape_search->domain, &options, &shape_search->search, error));
    }
    CLR_TRY(clr_run_resume(run, error));
    for (size_t i = 0; i < run->shape_count; i++) {
        CLR_TRY(find_reference_variant(run, &run->shape_searches[i], error));
        clr_run_announce_best(run, &run->shape_searches[i]);
    }
    return clr_journal_open(run->session->store, run->spec->op->name, &run->journal, error);
}

static clrec_status check_spec_fits(const clr_run *run, bool at_end, clrec_error *error)
{
    for (size_t i = 0; i < run->shape_count; i++) {
        const clr_shape_search *shape_search = &run->shape_searches[i];
        const char *message = shape_search->first_failure[CLR_TRIAL_LAUNCH_FAILED].message;
        if (message && shape_search->mismatches >= (at_end ? 1 : MAX_MISMATCHES) &&
            shape_search->mismatches == clr_shape_search_tried(shape_search)) {
            clr_error_set(error, CLREC_BAD_INPUT, "%s", message);
            clr_spec_locate(run->spec, error);
            return CLREC_BAD_INPUT;
        }
    }
    return CLREC_OK;
}

/* Past the time limit a shape that has nothing to show yet may go on, up to its first result. */
static const char *reason_to_stop(clr_run *run)
{
    if (*run->options.interrupted)
        return "interrupted";
    bool late = run->options.deadline_ns && clr_now_ns() >= run->options.deadline_ns;
    bool all_stopped = true;
    for (size_t i = 0; i < run->shape_count; i++) {
        const clr_shape_search *shape_search = &run->shape_searches[i];
        all_stopped &= shape_search->stopped != NULL;
        late &=
            shape_search->stopped || shape_search->final.count ||
            clr_shape_search_tried(shape_search) >= 2 * clr_pool_worker_count(run->session->pool);
    }
    /* A job is open until its binary is in. */
    if (all_stopped && !clr_pool_open_jobs(run->session->pool))
        return "done";
    return late && !all_stopped ? "time_limit" : NULL;
}

/* A job whose results are in may be reading a leader's binary, which is worth the wait. */
static clrec_status wind_down(clr_run *run, clrec_error *error)
{
    clr_pool *pool = run->session->pool;
    clr_pool_cancel(pool, false);
    while (clr_pool_open_jobs(pool))
        CLR_TRY(clr_pool_step(pool, 100, error));
    return CLREC_OK;
}

static clrec_status search(clr_run *run, clrec_error *error)
{
    const char *reason;
    while (!(reason = reason_to_stop(run))) {
        bool more = false;
        CLR_TRY(clr_run_propose(run, &more, error));
        clr_run_background_jobs(run);
        more |= !clr_pool_open_jobs(run->session->pool);
        CLR_TRY(clr_pool_step(run->session->pool, more ? 0 : 50, error));
        if (run->failure.status != CLREC_OK)
            break;
        CLR_TRY(check_spec_fits(run, false, error));
        run->options.progress(run);
    }
    for (size_t i = 0; i < run->shape_count; i++)
        if (!run->shape_searches[i].stopped)
            run->shape_searches[i].stopped = reason;
    if (run->failure.status == CLREC_OK)
        CLR_TRY(wind_down(run, error));
    if (run->failure.status == CLREC_OK)
        return check_spec_fits(run, true, error);
    *error = run->failure;
    clr_spec_locate(run->spec, error);
    return clr_failure(error->status);
}

static clrec_status journal_demotions(clr_run *run, clr_shape_search *shape_search,
                                      clrec_error *error)
{
    for (size_t i = 0; i < shape_search->final.count; i++) {
        const clr_finalist *finalist = &shape_search->final.finalists[i];
        if (finalist->outcome == CLR_TRIAL_OK)
            continue;
        clr_job_result result = {.outcome = finalist->outcome,
                                 .message = finalist->message,
                                 .limit_ns = clr_pool_timeout_ns(run->session->pool)};
        clr_shape_search_demote(shape_search, finalist);
        CLR_TRY(clr_run_journal(run, shape_search, finalist->params, &result, error));
    }
    return CLREC_OK;
}

/* If every finalist fails after all, the next best of the journal get their turn. */
static clrec_status settle(clr_run *run, clr_shape_search *shape_search, clrec_error *error)
{
    for (;;) {
        uint64_t working = shape_search->counts[CLR_TRIAL_OK];
        CLR_TRY(clr_finalize(run->session, &shape_search->final, error));
        CLR_TRY(journal_demotions(run, shape_search, error));
        uint64_t left = shape_search->counts[CLR_TRIAL_OK];
        if (shape_search->final.has_record || !left || left == working)
            return CLREC_OK;
        CLR_TRY(clr_run_recall_leaders(run, shape_search, error));
    }
}

static clrec_status hold_finals(clr_run *run, clrec_error *error)
{
    int lock;
    CLR_TRY(clr_store_lock(run->session->store, run->spec->op->name, &lock, error));
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < run->shape_count && status == CLREC_OK; i++)
        status = settle(run, &run->shape_searches[i], error);
    if (status == CLREC_OK)
        status = clr_binary_cache_sweep(run->session, run->spec->op->name, error);
    clr_store_unlock(lock);
    return status;
}

clrec_status clr_run_tune(clr_run *run, clr_session *session, const clr_spec *spec,
                          const clr_run_options *options, clrec_error *error)
{
    *run = (clr_run){.session = session,
                     .spec = spec,
                     .options = *options,
                     .trial_key = spec->op->key,
                     .limits = clr_limits_from_hw(session->hw)};
    if (session->cold_cache) {
        clr_hasher hasher;
        clr_hash_begin(&hasher, "cold cache");
        clr_hash_string(&hasher, spec->op->key.hex);
        run->trial_key = clr_hash_end(&hasher);
    }
    clrec_status status = prepare(run, error);
    if (status == CLREC_OK)
        status = search(run, error);
    run->searched_ns = clr_now_ns();
    if (status == CLREC_OK)
        status = hold_finals(run, error);
    clr_pool_cancel(session->pool, true);
    run->ended_ns = clr_now_ns();
    return status;
}

void clr_run_clear(clr_run *run)
{
    for (size_t i = 0; i < run->shape_count; i++)
        clr_shape_search_clear(&run->shape_searches[i]);
    free(run->shape_searches);
    if (run->journal)
        clr_journal_close(run->journal);
    clr_digest_map_free(&run->failed_builds);
}
