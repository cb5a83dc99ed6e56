#include "tuner/session/tune_model.h"

#include "manage/review/kernel_key.h"
#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/hints/give.h"
#include "tuner/session/background_jobs.h"
#include "tuner/session/collect.h"
#include "tuner/session/conditions.h"
#include "tuner/session/drift_jobs.h"
#include "tuner/session/finalize.h"
#include "tuner/session/propose.h"
#include "tuner/session/resume.h"
#include "tuner/session/serving.h"
#include "tuner/session/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* When the first trials all fail to match the kernel's signature, the spec is at fault. */
enum { MAX_MISMATCHES = 4 };
static const int64_t PROGRESS_PERIOD_NS = 100 * CLR_NS_PER_MS;

static clrec_status add_shape_searches(clr_tuning *tuning, clrec_error *error)
{
    const json_t *shapes = tuning->options.shapes;
    size_t count = shapes ? json_array_size(shapes) : 1;
    tuning->shape_searches = clr_alloc(count, sizeof *tuning->shape_searches);
    for (size_t i = 0; i < count; i++) {
        clr_shape_search *shape_search = &tuning->shape_searches[tuning->shape_count++];
        CLR_TRY(clr_shape_search_init(shape_search, tuning->spec, json_array_get(shapes, i),
                                      tuning->session->hw, error));
        for (const clr_shape_search *earlier = tuning->shape_searches; earlier < shape_search;
             earlier++) {
            if (json_equal(earlier->problem.env->shape, shape_search->problem.env->shape)) {
                clr_shape_search_clear(&tuning->shape_searches[--tuning->shape_count]);
                break;
            }
        }
    }
    tuning->shares_programs = tuning->shape_count > 1 || tuning->options.shared_journal ||
                              tuning->spec->op->reference_kind == CLR_REFERENCE_EACH_OTHER;
    for (size_t i = 0; i < tuning->spec->op->param_count; i++)
        tuning->shares_programs |= !tuning->spec->op->params[i].in_source;
    return CLREC_OK;
}

/*
 * For a spec with no reference, keeps the record's reference variant, or else takes the best
 * resumed trial, which agreed with an earlier one. With neither, the first variants vote on one.
 */
static clrec_status find_reference_variant(clr_tuning *tuning, clr_shape_search *shape_search,
                                           clrec_error *error)
{
    clr_record record;
    bool found;
    CLR_TRY(clr_read_record(tuning->session, &shape_search->problem, &record, &found, error));
    if (tuning->spec->op->reference_kind == CLR_REFERENCE_EACH_OTHER) {
        json_t *reference_variant =
            found && clr_digest_equal(&record.op_key, &tuning->spec->op->key)
                ? json_object_get(record.notes, "anchor")
                : NULL;
        if (!reference_variant && shape_search->final.count)
            reference_variant = shape_search->final.finalists[0].params;
        shape_search->problem.reference_variant = json_incref(reference_variant);
        shape_search->seeking_consensus = !reference_variant;
    }
    clr_record_clear(&record);
    return shape_search->problem.reference_variant
               ? clr_problem_register(&shape_search->problem, tuning->session->pool, NULL, error)
               : CLREC_OK;
}

static void warn_if_no_added_hint_fits(const clr_tuning *tuning)
{
    const clr_spec *spec = tuning->spec;
    size_t end = json_array_size(spec->hints);
    for (size_t at = end - spec->added_hint_count; at < end; at++)
        for (size_t i = 0; i < tuning->shape_count; i++)
            if (clr_hints_entry_fits(json_array_get(spec->hints, at),
                                     tuning->shape_searches[i].domain))
                return;
    if (spec->added_hint_count)
        clr_session_warn(tuning->session, "none of the given hints is in the space: their values "
                                          "are not in its lists, or break its constraints");
}

static clrec_status prepare(clr_tuning *tuning, clrec_error *error)
{
    clr_pool *pool = tuning->session->pool;
    clr_footprint footprint = {0};
    CLR_TRY(add_shape_searches(tuning, error));
    for (size_t i = 0; i < tuning->shape_count; i++)
        CLR_TRY(clr_problem_register(&tuning->shape_searches[i].problem, pool, &footprint, error));
    if (!tuning->options.shared_journal) {
        clr_pool_plan_workers(pool, &footprint, SIZE_MAX);
        warn_if_no_added_hint_fits(tuning);
    }
    for (size_t i = 0; i < tuning->shape_count; i++) {
        clr_shape_search *shape_search = &tuning->shape_searches[i];
        clr_search_options options = tuning->options.search;
        options.parallel = (uint32_t)clr_pool_worker_count(pool);
        options.time_limited = tuning->options.deadline_ns != 0;
        if (!options.budget && tuning->spec->budget_fraction > 0)
            options.budget = (uint64_t)fmin(
                ceil(tuning->spec->budget_fraction * shape_search->domain->valid), 1e18);
        CLR_TRY(clr_search_create(shape_search->domain, &options, &shape_search->search, error));
        clr_hint_place here =
            clr_hint_place_on(tuning->session->hw, shape_search->problem.env->shape);
        clr_hints_give(tuning->spec->hints, &here, shape_search->domain, shape_search->search);
    }
    CLR_TRY(clr_tuning_resume(tuning, error));
    for (size_t i = 0; i < tuning->shape_count; i++) {
        CLR_TRY(find_reference_variant(tuning, &tuning->shape_searches[i], error));
        clr_tuning_announce_best(tuning, &tuning->shape_searches[i]);
    }
    tuning->journal = tuning->options.shared_journal;
    return tuning->journal ? CLREC_OK
                           : clr_journal_open(tuning->session->store, tuning->spec->op->name,
                                              &tuning->journal, error);
}

clrec_status clr_tuning_init(clr_tuning *tuning, clr_session *session, const clr_spec *spec,
                             const clr_tuning_options *options, clrec_error *error)
{
    *tuning = (clr_tuning){.session = session,
                           .spec = spec,
                           .options = *options,
                           .kernel_key = clr_kernel_key(spec->op),
                           .trial_key = spec->op->key,
                           .codes = {.session = session, .pipeline = &spec->op->pipeline},
                           .limits = clr_limits_from_hw(session->hw)};
    if (session->cold_cache) {
        clr_hasher hasher;
        clr_hash_begin(&hasher, "cold cache");
        clr_hash_string(&hasher, spec->op->key.hex);
        tuning->trial_key = clr_hash_end(&hasher);
    }
    return prepare(tuning, error);
}

clrec_status clr_tuning_check_spec(const clr_tuning *tuning, bool at_end, clrec_error *error)
{
    for (size_t i = 0; i < tuning->shape_count; i++) {
        const clr_shape_search *shape_search = &tuning->shape_searches[i];
        const char *message = shape_search->first_failure[CLR_TRIAL_LAUNCH_FAILED].message;
        if (message && shape_search->mismatches >= (at_end ? 1 : MAX_MISMATCHES) &&
            shape_search->mismatches == clr_shape_search_tried(shape_search)) {
            clr_error_set(error, CLREC_BAD_INPUT, "%s", message);
            clr_spec_locate(tuning->spec, error);
            return CLREC_BAD_INPUT;
        }
    }
    return CLREC_OK;
}

/*
 * Whether the time for new trials is over. Past the time limit, a shape with no working variant yet
 * gets up to two trials a worker, so that a short limit still gives a record.
 */
static bool is_late(const clr_tuning *tuning)
{
    bool late = tuning->options.deadline_ns && clr_now_ns() >= tuning->options.deadline_ns;
    for (size_t i = 0; i < tuning->shape_count; i++) {
        const clr_shape_search *shape_search = &tuning->shape_searches[i];
        late &= shape_search->stopped || shape_search->final.count ||
                clr_shape_search_tried(shape_search) >=
                    2 * clr_pool_worker_count(tuning->session->pool);
    }
    return late;
}

/*
 * Why the search should end now, or NULL. A late one waits for its favourites, since the variants
 * that build soonest are seldom the fastest.
 */
static const char *reason_to_stop(clr_tuning *tuning)
{
    if (atomic_load(&tuning->session->interrupted))
        return "interrupted";
    bool all_stopped = true, awaits_reading = false, awaits_favourite = false;
    for (size_t i = 0; i < tuning->shape_count; i++) {
        const clr_shape_search *shape_search = &tuning->shape_searches[i];
        all_stopped &= shape_search->stopped != NULL;
        awaits_reading |= clr_shape_search_awaits_reading(shape_search);
        awaits_favourite |= shape_search->favourite != NULL;
    }
    /* A job stays open until its binary has arrived. */
    bool is_busy = clr_pool_open_jobs(tuning->session->pool) > 0;
    if (all_stopped)
        return awaits_reading || is_busy ? NULL : "done";
    return is_late(tuning) && !(awaits_favourite && is_busy) ? "time_limit" : NULL;
}

/* Cancels the trials under way, but waits for jobs that are only sending a finalist's binary. */
static clrec_status wind_down(clr_tuning *tuning, clrec_error *error)
{
    clr_pool *pool = tuning->session->pool;
    clr_pool_cancel(pool, false);
    while (clr_pool_open_jobs(pool))
        CLR_TRY(clr_pool_step(pool, 100, error));
    return CLREC_OK;
}

static clrec_status search(clr_tuning *tuning, clrec_error *error)
{
    const char *reason;
    int64_t progress_due_ns = 0;
    while (!(reason = reason_to_stop(tuning))) {
        bool more = false;
        if (!is_late(tuning))
            CLR_TRY(clr_tuning_propose(tuning, &more, error));
        clr_tuning_run_background_jobs(tuning);
        more |= !clr_pool_open_jobs(tuning->session->pool);
        CLR_TRY(clr_pool_step(tuning->session->pool, more ? 0 : 50, error));
        if (tuning->failure.status != CLREC_OK)
            break;
        CLR_TRY(clr_tuning_check_spec(tuning, false, error));
        if (clr_now_ns() >= progress_due_ns) {
            clr_session_emit(tuning->session,
                             &(clr_session_event){.kind = CLR_SESSION_PROGRESS,
                                                  .progress = clr_tuning_progress(tuning)});
            progress_due_ns = clr_now_ns() + PROGRESS_PERIOD_NS;
        }
    }
    for (size_t i = 0; i < tuning->shape_count; i++)
        if (!tuning->shape_searches[i].stopped)
            tuning->shape_searches[i].stopped = reason;
    if (tuning->failure.status == CLREC_OK)
        CLR_TRY(wind_down(tuning, error));
    if (tuning->failure.status == CLREC_OK)
        return clr_tuning_check_spec(tuning, true, error);
    *error = tuning->failure;
    clr_spec_locate(tuning->spec, error);
    return clr_failure(error->status);
}

static clrec_status journal_demotions(clr_tuning *tuning, clr_shape_search *shape_search,
                                      clrec_error *error)
{
    for (size_t i = 0; i < shape_search->final.count; i++) {
        const clr_finalist *finalist = &shape_search->final.finalists[i];
        if (finalist->outcome == CLR_TRIAL_OK)
            continue;
        clr_job_result result = {.outcome = finalist->outcome,
                                 .cause = finalist->cause,
                                 .message = finalist->message,
                                 .limit_ns = clr_pool_timeout_ns(tuning->session->pool)};
        clr_shape_search_demote(shape_search, finalist);
        CLR_TRY(clr_tuning_journal(tuning, shape_search, finalist->params, &result, NULL, error));
    }
    return CLREC_OK;
}

/* If every finalist fails its check, the next fastest variants in the journal are tried. */
static clrec_status finalize_shape(clr_tuning *tuning, clr_shape_search *shape_search,
                                   clrec_error *error)
{
    if (shape_search->drift.has_remeasured)
        CLR_TRY(clr_tuning_reload_finalists(tuning, shape_search, error));
    for (;;) {
        uint64_t working = shape_search->counts[CLR_TRIAL_OK];
        CLR_TRY(clr_finalize(tuning->session, &shape_search->final, error));
        CLR_TRY(journal_demotions(tuning, shape_search, error));
        uint64_t left = shape_search->counts[CLR_TRIAL_OK];
        if (shape_search->final.has_record || !left || left == working)
            return CLREC_OK;
        CLR_TRY(clr_tuning_reload_finalists(tuning, shape_search, error));
    }
}

/* The earlier record stays, since a limit that nothing meets must not cost the user a kernel. */
static void warn_if_all_are_too_long(const clr_tuning *tuning, const clr_shape_search *shape_search)
{
    const clr_final_round *final = &shape_search->final;
    if (tuning->session->max_launch_ns && !final->has_record &&
        shape_search->counts[CLR_TRIAL_TOO_SLOW])
        clr_warn_of_long_launches(
            tuning->session, shape_search->problem.env->shape, shape_search->shortest_long_ns,
            final->record.params ? "; the earlier record is still stored" : "");
}

static clrec_status finalize_shapes(clr_tuning *tuning, clrec_error *error)
{
    int lock;
    CLR_TRY(clr_store_lock(tuning->session->store, tuning->spec->op->name, &lock, error));
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < tuning->shape_count && status == CLREC_OK; i++) {
        status = finalize_shape(tuning, &tuning->shape_searches[i], error);
        warn_if_all_are_too_long(tuning, &tuning->shape_searches[i]);
    }
    if (status == CLREC_OK)
        status = clr_binary_cache_sweep(tuning->session, tuning->spec->op->name, error);
    clr_store_unlock(lock);
    return status;
}

clrec_status clr_tune_model(clr_tuning *tuning, clr_session *session, const clr_spec *spec,
                            const clr_tuning_options *options, clrec_error *error)
{
    clrec_status status = clr_tuning_init(tuning, session, spec, options, error);
    if (status == CLREC_OK)
        status = search(tuning, error);
    tuning->searched_ns = clr_now_ns();
    if (status == CLREC_OK)
        status = finalize_shapes(tuning, error);
    clr_pool_cancel(session->pool, true);
    /* A tuning that failed half way may still have refuted a record. */
    if (tuning->journal) {
        clrec_status reviewed = clr_session_review(session, &tuning->shape_searches->problem, true,
                                                   status == CLREC_OK ? error : NULL);
        status = status == CLREC_OK ? reviewed : status;
    }
    tuning->ended_ns = clr_now_ns();
    return status;
}

void clr_tuning_clear(clr_tuning *tuning)
{
    for (size_t i = 0; i < tuning->shape_count; i++)
        clr_shape_search_clear(&tuning->shape_searches[i]);
    free(tuning->shape_searches);
    if (tuning->journal != tuning->options.shared_journal && tuning->journal)
        clr_journal_close(tuning->journal);
    clr_code_table_clear(&tuning->codes);
    clr_map_clear(&tuning->built_alone);
    clr_map_clear(&tuning->failed_builds);
}
