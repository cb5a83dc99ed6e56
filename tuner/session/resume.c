#include "tuner/session/resume.h"

#include "records/device/same_card.h"
#include "support/base/alloc.h"
#include "tuner/hints/give.h"
#include "tuner/session/conditions.h"

#include <stdlib.h>

enum { MAX_SOURCES = CLR_FIRST_ENTRY_SOURCE, MAX_HINTS = 20000, MAX_EARLY_TRIALS = 256 };
static const double STALE_CUTOFF_MARGIN = 1.25;

/*
 * A variant can be in the journals several times, and its latest trial counts. The first pass finds
 * those and the second scores them, so memory holds only one map slot a variant.
 */
typedef struct resume_state {
    clr_tuning *tuning;
    clr_shape_search *only; /* or NULL for all */
    clr_map latest;         /* variant to 1 + ended_ns */
    clr_map sources; /* a (shape, model, source text) to 1 + its number as a source of hints */
    size_t hints;
    clr_map marked; /* the build keys whose binaries have been marked */
} resume_state;

static clr_shape_search *shape_search_of(const resume_state *self, const clr_trial *trial)
{
    const clr_tuning *tuning = self->tuning;
    const clr_identity *here = clr_pool_identity(tuning->session->pool);
    /* Times outlive a card's name. They do not outlive a change in a CPU's cores. */
    if (!clr_digest_equal(&trial->op_key, &tuning->trial_key) ||
        !(clr_digest_equal(&trial->identity->model_key, &here->model_key) ||
          clr_same_card(trial->identity, here, false)))
        return NULL;
    for (size_t i = 0; i < tuning->shape_count; i++)
        if (json_equal(trial->shape, tuning->shape_searches[i].problem.env->shape))
            return &tuning->shape_searches[i];
    return NULL;
}

static uint64_t key_of(const clr_trial *trial, bool with_params)
{
    clr_hasher hasher;
    clr_hash_begin(&hasher, "trial");
    clr_hash_json(&hasher, trial->shape);
    if (with_params) {
        clr_hash_json(&hasher, trial->params);
    } else {
        clr_hash_string(&hasher, trial->op_key.hex);
        clr_hash_string(&hasher, trial->identity->model_key.hex);
    }
    clr_digest digest = clr_hash_end(&hasher);
    return clr_digest_prefix(&digest);
}

/* The limits can be overridden, so they need not be those of the earlier run. */
static bool fits_current_limits(const clr_tuning *tuning, const clr_shape_search *shape_search,
                                const clr_trial *trial)
{
    if (trial->cause == CLR_CAUSE_BUILT_LIMIT)
        return false;
    clr_launch *launch = NULL;
    bool fits = clr_problem_valid_launch(&shape_search->problem, trial->params, tuning->session->hw,
                                         &launch, NULL) == CLREC_OK;
    clr_launch_destroy(launch);
    return fits;
}

/*
 * A failure is tried again if it may have been due to a driver that is gone, or to a time-out, a
 * race or a limit that no longer applies.
 */
static bool deserves_another_try(const clr_tuning *tuning, const clr_shape_search *shape_search,
                                 const clr_trial *trial)
{
    const clr_pool *pool = tuning->session->pool;
    if (trial->outcome == CLR_TRIAL_OK)
        return false;
    if (!clr_pool_has_driver(pool, &trial->identity->driver_key))
        return true;
    int64_t max_launch_ns = tuning->session->max_launch_ns;
    if (trial->cause == CLR_CAUSE_LAUNCH_TOO_LONG)
        return !max_launch_ns ||
               (max_launch_ns > trial->limit_ns && max_launch_ns >= trial->measured_ns);
    return (trial->outcome == CLR_TRIAL_TIMED_OUT && trial->limit_ns < clr_pool_timeout_ns(pool)) ||
           (trial->outcome == CLR_TRIAL_TOO_SLOW && !tuning->options.race) ||
           (trial->outcome == CLR_TRIAL_REJECTED &&
            fits_current_limits(tuning, shape_search, trial));
}

/*
 * Whether a variant's latest trial is a failure that may have been the machine's. Where no variant
 * has ever worked, nothing shows that the machine did.
 */
static bool is_in_doubt(const clr_tuning *tuning, const clr_shape_search *shape_search,
                        const clr_trial *trial)
{
    if (trial->outcome == CLR_TRIAL_OK || trial->outcome == CLR_TRIAL_REJECTED)
        return false;
    bool is_error = trial->outcome == CLR_TRIAL_BUILD_FAILED ||
                    trial->outcome == CLR_TRIAL_LAUNCH_FAILED ||
                    trial->outcome == CLR_TRIAL_CRASHED;
    return tuning->session->retry_failed || clr_fault_of(trial->cause) == CLR_FAULT_MACHINE ||
           (is_error && !shape_search->has_worked);
}

static void hint(resume_state *self, const clr_shape_search *own, const clr_trial *trial)
{
    if (self->only || self->tuning->spec->starts_cold || trial->outcome != CLR_TRIAL_OK ||
        trial->time_ns <= 0 || self->hints == MAX_HINTS || (own && self->tuning->shape_count == 1))
        return;
    uint64_t key = key_of(trial, false);
    if (!clr_map_get(&self->sources, key) && self->sources.count < MAX_SOURCES)
        clr_must(clr_map_put(&self->sources, key, self->sources.count + 1));
    uint64_t source = clr_map_get(&self->sources, key);
    self->hints += source != 0;
    for (size_t i = 0; source && i < self->tuning->shape_count; i++) {
        clr_shape_search *shape_search = &self->tuning->shape_searches[i];
        if (shape_search == own ||
            !clr_domain_point(shape_search->domain, trial->params, shape_search->point))
            continue;
        clr_hint_place here =
            clr_hint_place_on(self->tuning->session->hw, shape_search->problem.env->shape);
        clr_hint_place there = {trial->identity->name, trial->identity->vendor, trial->shape};
        clr_search_hint(shape_search->search, (uint32_t)source - 1, shape_search->point,
                        (double)trial->time_ns);
        clr_search_set_distance(shape_search->search, (uint32_t)source - 1,
                                clr_hint_distance(&here, &there));
    }
}

static clrec_status find_latest(void *context, const char *name, const clr_trial *trial,
                                clrec_error *error)
{
    (void)name;
    (void)error;
    resume_state *self = context;
    clr_shape_search *shape_search = shape_search_of(self, trial);
    if (shape_search && trial->outcome == CLR_TRIAL_OK)
        shape_search->has_worked = true;
    hint(self, shape_search, trial);
    if (shape_search && !deserves_another_try(self->tuning, shape_search, trial)) {
        uint64_t key = key_of(trial, true);
        if (1 + (uint64_t)trial->ended_ns > clr_map_get(&self->latest, key))
            clr_must(clr_map_put(&self->latest, key, 1 + (uint64_t)trial->ended_ns));
    }
    return CLREC_OK;
}

/*
 * A run that was killed leaves the binary of every variant that was a finalist at some time. This
 * marks the likely ones for the sweep. Workers learn of a new best a little late, hence the margin.
 */
static void mark_binaries_unused(resume_state *self, const clr_shape_search *shape_search,
                                 const json_t *params, double time_ns)
{
    clr_launch *launch = NULL;
    bool early = clr_shape_search_tried(shape_search) < MAX_EARLY_TRIALS;
    if ((early || time_ns <= STALE_CUTOFF_MARGIN * clr_shape_search_best_ns(shape_search) ||
         !shape_search->final.count) &&
        clr_problem_launch(&shape_search->problem, params, &launch, NULL) == CLREC_OK &&
        !clr_map_get(&self->marked, clr_digest_prefix(&launch->build_key))) {
        clr_must(clr_map_put(&self->marked, clr_digest_prefix(&launch->build_key), 1));
        clr_binary_cache_mark_all_unused(self->tuning->session, &launch->build_key);
    }
    clr_launch_destroy(launch);
}

static clrec_status score(resume_state *self, clr_shape_search *shape_search, const json_t *params,
                          const clr_trial *trial, clrec_error *error)
{
    double time_ns = (double)trial->time_ns, launch_ns = (double)trial->measured_ns;
    bool is_too_long = trial->cause == CLR_CAUSE_LAUNCH_TOO_LONG;
    if (trial->outcome == CLR_TRIAL_OK) {
        mark_binaries_unused(self, shape_search, params, time_ns);
        /* One of several steps may still be too long, which the finals find out. */
        launch_ns =
            clr_long_launch_ns(self->tuning->session, &shape_search->problem, params, time_ns);
        is_too_long = launch_ns > 0;
        if (!is_too_long)
            clr_shape_search_avoid_spill(shape_search, params, trial->resources, time_ns);
    }
    if (!is_too_long)
        return clr_shape_search_score(shape_search, params, trial->outcome, trial->cause, time_ns,
                                      trial->message, true, error);
    clr_text why = {0};
    clr_describe_long_launch(launch_ns, (double)self->tuning->session->max_launch_ns, &why);
    clrec_status status = clr_shape_search_score(
        shape_search, params, CLR_TRIAL_TOO_SLOW, CLR_CAUSE_LAUNCH_TOO_LONG, launch_ns,
        launch_ns > 0 ? clr_text_string(&why) : trial->message, true, error);
    clr_text_free(&why);
    return status;
}

static clrec_status take_latest(void *context, const char *name, const clr_trial *trial,
                                clrec_error *error)
{
    (void)name;
    resume_state *self = context;
    clr_shape_search *shape_search = shape_search_of(self, trial);
    if (!shape_search || (self->only && shape_search != self->only) ||
        deserves_another_try(self->tuning, shape_search, trial))
        return CLREC_OK;
    uint64_t key = key_of(trial, true);
    if (clr_map_get(&self->latest, key) != 1 + (uint64_t)trial->ended_ns)
        return CLREC_OK;
    clr_map_remove(&self->latest, key);
    const clr_domain *domain = shape_search->domain;
    if (!clr_domain_point(domain, trial->params, shape_search->point) ||
        !domain->contains(domain->context, shape_search->point))
        return CLREC_OK;
    /* The parameters in the spec's order and spelling, which the journal's may not be. */
    json_t *params = clr_must(clr_domain_params(domain, shape_search->point));
    if (!self->only && is_in_doubt(self->tuning, shape_search, trial)) {
        if (!shape_search->retries)
            shape_search->retries = clr_must(json_array());
        json_array_append_new(shape_search->retries, params);
        return CLREC_OK;
    }
    clrec_status status = score(self, shape_search, params, trial, error);
    json_decref(params);
    return status;
}

static void report_damage(void *context, const clrec_error *damage)
{
    const clr_session *session = context;
    clr_session_warn(session, damage->message);
}

static clrec_status read_journals(clr_tuning *tuning, clr_shape_search *only, clrec_error *error)
{
    resume_state self = {.tuning = tuning, .only = only};
    clr_damage_sink sink = {report_damage, tuning->session};
    clr_store *store = tuning->session->store;
    const char *name = tuning->spec->op->name;
    clrec_status status = clr_journal_read(store, name, find_latest, &self, &sink, error);
    if (status == CLREC_OK && self.latest.count)
        status = clr_journal_read(store, name, take_latest, &self, NULL, error);
    clr_map_clear(&self.latest);
    clr_map_clear(&self.sources);
    clr_map_clear(&self.marked);
    return status;
}

clrec_status clr_tuning_resume(clr_tuning *tuning, clrec_error *error)
{
    CLR_TRY(read_journals(tuning, NULL, error));
    for (size_t i = 0; i < tuning->shape_count; i++)
        tuning->shape_searches[i].drift.needs_calibration =
            tuning->shape_searches[i].final.count > 0;
    return CLREC_OK;
}

clrec_status clr_tuning_reload_finalists(clr_tuning *tuning, clr_shape_search *shape_search,
                                         clrec_error *error)
{
    uint64_t resumed = shape_search->resumed;
    clr_shape_search_forget_scores(shape_search);
    clrec_status status = read_journals(tuning, shape_search, error);
    shape_search->resumed = resumed;
    return status;
}
