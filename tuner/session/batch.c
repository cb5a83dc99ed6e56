#include "tuner/session/batch.h"

#include "support/base/alloc.h"
#include "tuner/measure/variant.h"
#include "tuner/session/collect.h"
#include "tuner/session/drift_jobs.h"
#include "tuner/session/shared_builds.h"
#include "tuner/session/siblings.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SIBLINGS = 4096, MAX_JOBS = 32 };
/* A guided search tries the siblings that are up to this many values away along one axis. */
enum { SIBLING_REACH = 8 };

/* Trials of one code, in a job for each of its build keys. */
typedef struct batch {
    clr_tuning *tuning;
    clr_digest code;
    clr_job *jobs[MAX_JOBS];
    json_t *code_keys[MAX_JOBS];
    size_t job_count, trial_count;
} batch;

/* job_count if there is none yet. */
static size_t find_job(const batch *self, const clr_launch *launch)
{
    size_t at = 0;
    while (at < self->job_count && !clr_digest_equal(&self->jobs[at]->program, &launch->build_key))
        at++;
    return at;
}

static void add_item(batch *self, clr_shape_search *shape_search, const json_t *params,
                     const clr_launch *launch)
{
    clr_tuning *tuning = self->tuning;
    size_t at = find_job(self, launch);
    if (at == self->job_count) {
        clr_job *job = self->jobs[self->job_count++] =
            clr_tuning_create_job(tuning, &launch->build_key);
        job->code = self->code;
        self->code_keys[at] = clr_must(json_array());
        clr_job_flag(job, "untimed", shape_search->seeking_consensus);
        if (!shape_search->seeking_consensus)
            json_object_set_new(
                job->request, "binary",
                json_string(tuning->session->options.keep_all ? "always" : "contender"));
    }
    clr_job_add_item(self->jobs[at], shape_search->problem.case_id, params);
    json_array_append_new(self->code_keys[at], json_string(clr_launch_code_key(launch).hex));
    shape_search->consensus.running += shape_search->seeking_consensus;
    self->trial_count++;
}

/* Adds a variant that the strategy has marked as pending to the batch, or records why it fails. */
static clrec_status add_trial(batch *self, clr_shape_search *shape_search, const json_t *params,
                              const clr_launch *launch, clrec_error *error)
{
    clr_tuning *tuning = self->tuning;
    clr_text why = {0};
    uint64_t earlier_failure = clr_map_get(&tuning->failed_builds, clr_digest_prefix(&self->code));
    clrec_status status = CLREC_OK;
    if (clr_launch_check(launch, &tuning->limits, &why) != CLR_LIMIT_NONE) {
        clr_job_result result = {.outcome = CLR_TRIAL_REJECTED,
                                 .cause = CLR_CAUSE_DEVICE_LIMIT,
                                 .message = clr_text_string(&why)};
        status = clr_tuning_record_result(tuning, shape_search, params, &result, error);
    } else if (earlier_failure) {
        clr_job_result result = {.outcome = (clr_outcome)(earlier_failure % CLR_OUTCOME_COUNT),
                                 .cause = (clr_cause)(earlier_failure / CLR_OUTCOME_COUNT),
                                 .message = "the same build failed in an earlier trial"};
        status = clr_tuning_record_result(tuning, shape_search, params, &result, error);
    } else {
        clr_tuning_calibrate(tuning, shape_search);
        add_item(self, shape_search, params, launch);
    }
    clr_text_free(&why);
    return status;
}

/* Submits every job, also after a failure. Returns `status`, or else the first failure here. */
static clrec_status submit(batch *self, clrec_status status, clrec_error *error)
{
    clr_session *session = self->tuning->session;
    for (size_t i = 0; i < self->job_count; i++) {
        clr_binaries stored;
        clr_binary_cache_find(session, &self->jobs[i]->program, self->code_keys[i], &stored);
        clr_binary_cache_attach(session, clr_binaries_best(&stored), self->jobs[i]);
        clr_binaries_clear(&stored);
        json_decref(self->code_keys[i]);
        if (status == CLREC_OK)
            status = clr_shared_builds_add(self->tuning, self->jobs[i], error);
        else
            clr_pool_submit(session->pool, self->jobs[i]);
    }
    clr_shared_builds_flush(self->tuning, false);
    return status;
}

/* Adds the variant at this shape too, if it is the same code and still untried there. */
static clrec_status offer(batch *self, clr_shape_search *shape_search, const json_t *params,
                          clrec_error *error)
{
    const clr_domain *domain = shape_search->domain;
    if (shape_search->stopped || !clr_domain_point(domain, params, shape_search->point) ||
        !domain->contains(domain->context, shape_search->point))
        return CLREC_OK;
    clr_launch *launch = NULL;
    CLR_TRY(clr_problem_launch(&shape_search->problem, params, &launch, error));
    clr_digest code;
    clrec_status status = clr_code_table_id(&self->tuning->codes, launch, &code, error);
    /* Results may have come in meanwhile, and used the point as scratch. */
    if (status == CLREC_OK && clr_digest_equal(&code, &self->code) &&
        find_job(self, launch) < MAX_JOBS &&
        clr_domain_point(domain, params, shape_search->point) &&
        clr_search_claim(shape_search->search, shape_search->point))
        status = add_trial(self, shape_search, params, launch, error);
    clr_launch_destroy(launch);
    return status;
}

static clrec_status offer_to_others(batch *self, const clr_shape_search *proposer,
                                    const json_t *params, clrec_error *error)
{
    for (size_t i = 0; i < self->tuning->shape_count; i++) {
        clr_shape_search *shape_search = &self->tuning->shape_searches[i];
        if (shape_search != proposer &&
            shape_search->seeking_consensus == proposer->seeking_consensus)
            CLR_TRY(offer(self, shape_search, params, error));
    }
    return CLREC_OK;
}

/* Steps through the values of the free axes. False after the last. */
static bool next_sibling(const clr_domain *domain, const bool *is_free, uint32_t *point)
{
    for (size_t i = 0; i < domain->axis_count; i++) {
        if (!is_free[i])
            continue;
        if (++point[i] < domain->axes[i].count)
            return true;
        point[i] = 0;
    }
    return false;
}

static clrec_status offer_every_sibling(batch *self, clr_shape_search *shape_search,
                                        uint32_t *point, const bool *is_free, clrec_error *error)
{
    const clr_domain *domain = shape_search->domain;
    for (size_t i = 0; i < domain->axis_count; i++)
        point[i] = is_free[i] ? 0 : point[i];
    clrec_status status = CLREC_OK;
    bool more = true;
    for (size_t i = 0; more && i < MAX_SIBLINGS && status == CLREC_OK; i++) {
        json_t *sibling = clr_must(clr_domain_params(domain, point));
        status = offer(self, shape_search, sibling, error);
        if (status == CLREC_OK)
            status = offer_to_others(self, shape_search, sibling, error);
        json_decref(sibling);
        more = next_sibling(domain, is_free, point);
    }
    return status;
}

/* A budget counts every trial alike, so siblings get no more than a third of it. */
static bool may_try_sibling(const batch *self, const clr_shape_search *shape_search)
{
    return !self->tuning->options.search.budget ||
           3 * (shape_search->siblings_tried + self->trial_count) <
               clr_shape_search_tried(shape_search);
}

static clrec_status offer_near_siblings(batch *self, clr_shape_search *shape_search,
                                        uint32_t *point, const bool *is_free, clrec_error *error)
{
    const clr_domain *domain = shape_search->domain;
    clrec_status status = CLREC_OK;
    for (size_t axis = 0; axis < domain->axis_count; axis++) {
        uint32_t own = point[axis];
        for (point[axis] = own > SIBLING_REACH ? own - SIBLING_REACH : 0;
             is_free[axis] && point[axis] < domain->axes[axis].count &&
             point[axis] <= own + SIBLING_REACH && status == CLREC_OK &&
             may_try_sibling(self, shape_search);
             point[axis]++) {
            json_t *sibling = clr_must(clr_domain_params(domain, point));
            status = offer(self, shape_search, sibling, error);
            json_decref(sibling);
        }
        point[axis] = own;
    }
    return status;
}

typedef clrec_status (*sibling_choice)(batch *self, clr_shape_search *shape_search, uint32_t *point,
                                       const bool *is_free, clrec_error *error);

static clrec_status offer_siblings(batch *self, clr_shape_search *shape_search,
                                   const json_t *params, sibling_choice choose, clrec_error *error)
{
    const clr_domain *domain = shape_search->domain;
    uint32_t *point = clr_alloc(domain->axis_count, sizeof *point);
    bool *is_free = clr_alloc(domain->axis_count, sizeof *is_free);
    clrec_status status = CLREC_OK;
    if (clr_domain_point(domain, params, point)) {
        status = clr_find_free_axes(self->tuning, shape_search, point, &self->code, is_free, error);
        if (status == CLREC_OK)
            status = choose(self, shape_search, point, is_free, error);
    }
    free(is_free);
    free(point);
    return status;
}

clrec_status clr_tuning_start_trial(clr_tuning *tuning, clr_shape_search *shape_search,
                                    const json_t *params, clrec_error *error)
{
    clr_launch *launch = NULL;
    CLR_TRY(clr_problem_launch(&shape_search->problem, params, &launch, error));
    batch self = {.tuning = tuning};
    /* Only the winner's amounts are used, but a mistake in them should show before the search. */
    double flops, bytes;
    clrec_status status = clr_problem_amounts(&shape_search->problem, &flops, &bytes, error);
    if (status == CLREC_OK && clr_launch_check(launch, &tuning->limits, NULL) == CLR_LIMIT_NONE)
        status = clr_code_table_id(&tuning->codes, launch, &self.code, error);
    if (status == CLREC_OK)
        status = add_trial(&self, shape_search, params, launch, error);
    bool is_exhaustive = !shape_search->seeking_consensus &&
                         strcmp(clr_search_strategy(shape_search->search), "exhaustive") == 0;
    if (status == CLREC_OK && self.job_count)
        status = is_exhaustive
                     ? offer_siblings(&self, shape_search, params, offer_every_sibling, error)
                     : offer_to_others(&self, shape_search, params, error);
    clr_launch_destroy(launch);
    return submit(&self, status, error);
}

clrec_status clr_tuning_start_siblings(clr_tuning *tuning, clr_shape_search *shape_search,
                                       const json_t *parent, clrec_error *error)
{
    clr_launch *launch = NULL;
    CLR_TRY(clr_problem_launch(&shape_search->problem, parent, &launch, error));
    batch self = {.tuning = tuning};
    clrec_status status = clr_code_table_id(&tuning->codes, launch, &self.code, error);
    clr_launch_destroy(launch);
    if (status == CLREC_OK)
        status = offer_siblings(&self, shape_search, parent, offer_near_siblings, error);
    shape_search->siblings_tried += self.trial_count;
    clr_search_allow_more(shape_search->search, self.trial_count);
    return submit(&self, status, error);
}
