#include "tuner/session/propose.h"

#include "support/base/alloc.h"
#include "tuner/measure/variant.h"
#include "tuner/session/collect.h"
#include "tuner/session/drift_jobs.h"

#include <stdlib.h>
#include <string.h>

/* Rejected variants need no worker, so without a cap they could starve the workers' messages. */
enum { MAX_PROPOSALS_AT_ONCE = 256, MAX_SIBLINGS = 4096 };

typedef struct batch {
    clr_tuning *tuning;
    clr_job *job; /* NULL until a trial needs a worker */
    json_t *code_keys;
} batch;

/* Adds a variant that the strategy has marked as pending to the batch, or records why it fails. */
static clrec_status add_trial(batch *self, clr_shape_search *shape_search, const json_t *params,
                              const clr_launch *launch, clrec_error *error)
{
    clr_tuning *tuning = self->tuning;
    clr_text why = {0};
    uint64_t earlier_failure =
        clr_map_get(&tuning->failed_builds, clr_digest_prefix(&launch->build_key));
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
        if (!self->job) {
            self->job = clr_tuning_create_job(tuning, &launch->build_key);
            self->code_keys = clr_must(json_array());
            clr_job_flag(self->job, "untimed", shape_search->seeking_consensus);
            if (!shape_search->seeking_consensus)
                json_object_set_new(
                    self->job->request, "binary",
                    json_string(tuning->session->options.keep_all ? "always" : "contender"));
        }
        clr_job_add_item(self->job, shape_search->problem.case_id, params);
        json_array_append_new(self->code_keys, json_string(clr_launch_code_key(launch).hex));
        shape_search->consensus.running += shape_search->seeking_consensus;
    }
    clr_text_free(&why);
    return status;
}

static void submit(batch *self)
{
    if (!self->job)
        return;
    clr_session *session = self->tuning->session;
    clr_binaries stored;
    clr_binary_cache_find(session, &self->job->program, self->code_keys, &stored);
    clr_binary_cache_attach(session, clr_binaries_best(&stored), self->job);
    clr_binaries_clear(&stored);
    json_decref(self->code_keys);
    clr_pool_submit(session->pool, self->job);
}

/* Adds the variant at this shape too, if it is the same program and still untried there. */
static clrec_status offer(batch *self, clr_shape_search *shape_search, const json_t *params,
                          const clr_digest *program, clrec_error *error)
{
    const clr_domain *domain = shape_search->domain;
    if (shape_search->stopped || !clr_domain_point(domain, params, shape_search->point) ||
        !domain->contains(domain->context, shape_search->point))
        return CLREC_OK;
    clr_launch *launch = NULL;
    CLR_TRY(clr_problem_launch(&shape_search->problem, params, &launch, error));
    clrec_status status = CLREC_OK;
    if (clr_digest_equal(&launch->build_key, program) &&
        clr_search_claim(shape_search->search, shape_search->point))
        status = add_trial(self, shape_search, params, launch, error);
    clr_launch_destroy(launch);
    return status;
}

static clrec_status offer_to_all(batch *self, const clr_shape_search *proposer,
                                 const json_t *params, const clr_digest *program,
                                 clrec_error *error)
{
    for (size_t i = 0; i < self->tuning->shape_count; i++) {
        clr_shape_search *shape_search = &self->tuning->shape_searches[i];
        if (shape_search->seeking_consensus == proposer->seeking_consensus)
            CLR_TRY(offer(self, shape_search, params, program, error));
    }
    return CLREC_OK;
}

/* Steps through the values of the launch-only parameters. False after the last. */
static bool next_sibling(const clr_op *op, const clr_domain *domain, uint32_t *point)
{
    for (size_t i = 0; i < domain->axis_count; i++) {
        if (op->params[i].in_source)
            continue;
        if (++point[i] < domain->axes[i].count)
            return true;
        point[i] = 0;
    }
    return false;
}

static clrec_status offer_siblings(batch *self, clr_shape_search *shape_search,
                                   const json_t *params, const clr_digest *program,
                                   clrec_error *error)
{
    const clr_op *op = self->tuning->spec->op;
    const clr_domain *domain = shape_search->domain;
    uint32_t *point = clr_alloc(domain->axis_count, sizeof *point);
    bool more = clr_domain_point(domain, params, point);
    for (size_t i = 0; i < domain->axis_count; i++)
        point[i] = op->params[i].in_source ? point[i] : 0;
    clrec_status status = CLREC_OK;
    for (size_t i = 0; more && i < MAX_SIBLINGS && status == CLREC_OK; i++) {
        json_t *sibling = clr_must(clr_domain_params(domain, point));
        status = offer_to_all(self, shape_search, sibling, program, error);
        json_decref(sibling);
        more = next_sibling(op, domain, point);
    }
    free(point);
    return status;
}

static clrec_status start_trial(clr_tuning *tuning, clr_shape_search *shape_search,
                                const json_t *params, clrec_error *error)
{
    clr_launch *launch = NULL;
    CLR_TRY(clr_problem_launch(&shape_search->problem, params, &launch, error));
    batch self = {.tuning = tuning};
    /* Only the winner's amounts are used, but a mistake in them should show before the search. */
    double flops, bytes;
    clrec_status status = clr_problem_amounts(&shape_search->problem, &flops, &bytes, error);
    if (status == CLREC_OK)
        status = add_trial(&self, shape_search, params, launch, error);
    bool is_exhaustive = !shape_search->seeking_consensus &&
                         strcmp(clr_search_strategy(shape_search->search), "exhaustive") == 0;
    if (status == CLREC_OK && self.job && tuning->shares_programs)
        status = is_exhaustive
                     ? offer_siblings(&self, shape_search, params, &launch->build_key, error)
                     : offer_to_all(&self, shape_search, params, &launch->build_key, error);
    submit(&self);
    clr_launch_destroy(launch);
    return status;
}

/* Claims the next variant of the list that is valid and untried, if there is one. */
static bool claim_next(clr_shape_search *shape_search, const json_t *list, size_t *next)
{
    while (*next < json_array_size(list))
        if (clr_domain_point(shape_search->domain, json_array_get(list, (*next)++),
                             shape_search->point) &&
            clr_search_claim(shape_search->search, shape_search->point))
            return true;
    return false;
}

/*
 * Earlier failures that get another try go first. Then come the spec's `start` variants, except in
 * a random search, which must be a fair sample.
 */
static clr_proposal ask(const clr_tuning *tuning, clr_shape_search *shape_search)
{
    bool is_random = strcmp(clr_search_strategy(shape_search->search), "random") == 0;
    if (claim_next(shape_search, shape_search->retries, &shape_search->next_retry) ||
        (!is_random &&
         claim_next(shape_search, tuning->spec->op->start, &shape_search->next_start)))
        return CLR_SEARCH_TRY;
    return clr_search_ask(shape_search->search, shape_search->point);
}

/*
 * Makes the winner of the vote the reference variant. The voters ran unchecked and untimed, so they
 * are tried again, by the workers that still hold their programs.
 */
static clrec_status end_consensus(clr_tuning *tuning, clr_shape_search *shape_search,
                                  clrec_error *error)
{
    const clr_consensus *consensus = &shape_search->consensus;
    size_t count = clr_consensus_voters(consensus);
    size_t winner = clr_consensus_winner(consensus);
    shape_search->seeking_consensus = false;
    shape_search->problem.reference_variant = json_incref(clr_consensus_voter(consensus, winner));
    CLR_TRY(clr_problem_register(&shape_search->problem, tuning->session->pool, NULL, error));
    for (size_t i = 0; i < count; i++)
        CLR_TRY(start_trial(tuning, shape_search,
                            clr_consensus_voter(consensus, (winner + i) % count), error));
    return CLREC_OK;
}

static clrec_status propose_one(clr_tuning *tuning, clr_shape_search *shape_search, bool *proposed,
                                clrec_error *error)
{
    const clr_consensus *consensus = &shape_search->consensus;
    *proposed = false;
    if (shape_search->stopped)
        return CLREC_OK;
    clr_proposal proposal =
        shape_search->seeking_consensus && !clr_consensus_wants_voters(consensus)
            ? CLR_SEARCH_WAIT
            : ask(tuning, shape_search);
    if (proposal == CLR_SEARCH_DONE)
        shape_search->stopped = clr_search_stop_reason(shape_search->search);
    if (proposal != CLR_SEARCH_TRY)
        return shape_search->seeking_consensus && !consensus->running &&
                       clr_consensus_voters(consensus)
                   ? end_consensus(tuning, shape_search, error)
                   : CLREC_OK;
    *proposed = true;
    json_t *params = clr_must(clr_domain_params(shape_search->domain, shape_search->point));
    clrec_status status = start_trial(tuning, shape_search, params, error);
    json_decref(params);
    return status;
}

clrec_status clr_tuning_propose(clr_tuning *tuning, bool *more, clrec_error *error)
{
    size_t idle_shapes = 0;
    for (size_t i = 0;
         idle_shapes < tuning->shape_count && clr_pool_wants_jobs(tuning->session->pool); i++) {
        if (i == MAX_PROPOSALS_AT_ONCE) {
            *more = true;
            break;
        }
        bool proposed;
        CLR_TRY(propose_one(tuning,
                            &tuning->shape_searches[tuning->next_shape++ % tuning->shape_count],
                            &proposed, error));
        idle_shapes = proposed ? 0 : idle_shapes + 1;
    }
    return CLREC_OK;
}
