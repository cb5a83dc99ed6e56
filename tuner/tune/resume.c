/* What earlier runs left in the journals. */
#include "probe/sys/alloc.h"
#include "tuner/tune/run.h"
#include "tuner/worker/protocol.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SOURCES = 16, MOST_HINTS = 20000, MOST_EARLY_TRIALS = 256 };
static const double LATE_NEWS = 1.25;

/*
 * A variant can be in the journals several times, and its latest trial counts. The first reading
 * finds those, and the second takes them, so memory holds 16 bytes a variant and no more.
 */
typedef struct reading {
    clr_run *run;
    clr_contest *only; /* or NULL for all */
    clr_table latest;  /* variant to 1 + ended_ns */
    clr_table sources; /* another shape, device or source text to 1 + its number */
    size_t hints;
} reading;

static clr_contest *contest_of(const reading *self, const clr_trial *trial)
{
    const clr_run *run = self->run;
    if (!clr_digest_equal(&trial->op_key, &run->trial_key) ||
        !clr_digest_equal(&trial->identity->model_key,
                          &clr_pool_identity(run->session->pool)->model_key))
        return NULL;
    for (size_t i = 0; i < run->contest_count; i++)
        if (json_equal(trial->shape, run->contests[i].target.env->shape))
            return &run->contests[i];
    return NULL;
}

static clr_digest key_of(const clr_trial *trial, bool with_params)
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
    return clr_hash_end(&hasher);
}

/* The limits can be overridden, so they need not be those of the earlier run. */
static bool fits_by_now(const clr_run *run, const clr_contest *contest, const clr_trial *trial)
{
    if (trial->message && strstr(trial->message, CLR_REJECTED_ONCE_BUILT) == trial->message)
        return false;
    clr_launch *launch = NULL;
    bool fits = clr_target_valid_launch(&contest->target, trial->params, run->session->hw, &launch,
                                        NULL) == CLREC_OK;
    clr_launch_destroy(launch);
    return fits;
}

/* A failure may be the driver's, and a launch that was ended may not have had long enough. */
static bool deserves_another_try(const clr_run *run, const clr_contest *contest,
                                 const clr_trial *trial)
{
    const clr_pool *pool = run->session->pool;
    if (trial->outcome == CLR_TRIAL_OK)
        return false;
    return !clr_pool_has_driver(pool, &trial->identity->driver_key) ||
           (trial->outcome == CLR_TRIAL_TIMED_OUT && trial->limit_ns < clr_pool_timeout_ns(pool)) ||
           (trial->outcome == CLR_TRIAL_TOO_SLOW && !run->options.race) ||
           (trial->outcome == CLR_TRIAL_REJECTED && fits_by_now(run, contest, trial));
}

static void hint(reading *self, const clr_contest *own, const clr_trial *trial)
{
    if (self->only || trial->outcome != CLR_TRIAL_OK || self->hints == MOST_HINTS ||
        (own && self->run->contest_count == 1))
        return;
    clr_digest key = key_of(trial, false);
    if (!clr_table_get(&self->sources, &key) && self->sources.count < MOST_SOURCES)
        clr_table_put(&self->sources, &key, self->sources.count + 1);
    uint64_t source = clr_table_get(&self->sources, &key);
    self->hints += source != 0;
    for (size_t i = 0; source && i < self->run->contest_count; i++) {
        clr_contest *contest = &self->run->contests[i];
        if (contest != own && clr_domain_point(contest->domain, trial->params, contest->point))
            clr_search_hint(contest->search, (uint32_t)source - 1, contest->point,
                            (double)trial->time_ns);
    }
}

static clrec_status find_latest(void *context, const char *name, const clr_trial *trial,
                                clrec_error *error)
{
    (void)name;
    (void)error;
    reading *self = context;
    const clr_contest *contest = contest_of(self, trial);
    hint(self, contest, trial);
    if (contest && !deserves_another_try(self->run, contest, trial)) {
        clr_digest key = key_of(trial, true);
        if (1 + (uint64_t)trial->ended_ns > clr_table_get(&self->latest, &key))
            clr_table_put(&self->latest, &key, 1 + (uint64_t)trial->ended_ns);
    }
    return CLREC_OK;
}

/*
 * A run that was killed has left the binaries of all who were contenders in their time. Workers
 * hear of a new best a little late, hence the margin.
 */
static void doubt_binaries(clr_run *run, const clr_contest *contest, const json_t *params,
                           double time_ns)
{
    clr_launch *launch = NULL;
    bool early = clr_contest_tried(contest) < MOST_EARLY_TRIALS;
    if ((early || time_ns <= LATE_NEWS * clr_contest_best_ns(contest) || !contest->final.count) &&
        clr_target_launch(&contest->target, params, &launch, NULL) == CLREC_OK)
        clr_stock_doubt_all(run->session, &launch->build_key);
    clr_launch_destroy(launch);
}

static clrec_status take_latest(void *context, const char *name, const clr_trial *trial,
                                clrec_error *error)
{
    (void)name;
    reading *self = context;
    clr_contest *contest = contest_of(self, trial);
    if (!contest || (self->only && contest != self->only) ||
        deserves_another_try(self->run, contest, trial))
        return CLREC_OK;
    clr_digest key = key_of(trial, true);
    if (clr_table_get(&self->latest, &key) != 1 + (uint64_t)trial->ended_ns)
        return CLREC_OK;
    clr_table_put(&self->latest, &key, 0);
    const clr_domain *domain = contest->domain;
    if (!clr_domain_point(domain, trial->params, contest->point) ||
        !domain->contains(domain->context, contest->point))
        return CLREC_OK;
    /* In the spec's own order and spelling. */
    json_t *params = clr_must(clr_domain_params(domain, contest->point));
    if (trial->outcome == CLR_TRIAL_OK)
        doubt_binaries(self->run, contest, params, (double)trial->time_ns);
    clrec_status status = clr_contest_score(contest, params, trial->outcome, (double)trial->time_ns,
                                            trial->message, true, error);
    json_decref(params);
    return status;
}

static void report_damage(void *context, const clrec_error *damage)
{
    const clr_session *session = context;
    session->warn(damage->message);
}

static clrec_status read_journals(clr_run *run, clr_contest *only, clrec_error *error)
{
    reading self = {.run = run, .only = only};
    clr_damage_sink sink = {report_damage, run->session};
    clr_store *store = run->session->store;
    const char *name = run->spec->op->name;
    clrec_status status = clr_journal_read(store, name, find_latest, &self, &sink, error);
    if (status == CLREC_OK && self.latest.count)
        status = clr_journal_read(store, name, take_latest, &self, NULL, error);
    clr_table_free(&self.latest);
    clr_table_free(&self.sources);
    return status;
}

clrec_status clr_run_resume(clr_run *run, clrec_error *error)
{
    return read_journals(run, NULL, error);
}

clrec_status clr_run_recall_leaders(clr_run *run, clr_contest *contest, clrec_error *error)
{
    uint64_t resumed = contest->resumed;
    clr_contest_forget_scores(contest);
    clrec_status status = read_journals(run, contest, error);
    contest->resumed = resumed;
    return status;
}
