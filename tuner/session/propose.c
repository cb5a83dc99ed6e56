/* From the strategies' points to jobs. A job has all the trials that one build can serve. */
#include "support/base/alloc.h"
#include "tuner/measure/variant.h"
#include "tuner/session/run.h"

#include <stdlib.h>
#include <string.h>

/* Rejected points take no worker. This many, and the workers' messages get a turn. */
enum { MAX_PROPOSALS_AT_ONCE = 256, MAX_SIBLINGS = 4096 };

typedef struct batch {
    clr_run *run;
    clr_job *job; /* NULL until a trial needs a worker */
    json_t *code_keys;
} batch;

static clrec_status conclude_here(clr_run *run, clr_shape_search *shape_search,
                                  const json_t *params, clr_outcome outcome, const char *message,
                                  clrec_error *error)
{
    clr_job_result result = {.outcome = outcome, .message = message};
    return clr_run_conclude(run, shape_search, params, &result, error);
}

/* The point is pending. */
static clrec_status add_trial(batch *self, clr_shape_search *shape_search, const json_t *params,
                              const clr_launch *launch, clrec_error *error)
{
    clr_run *run = self->run;
    clr_text why = {0};
    uint64_t doom = clr_digest_map_get(&run->failed_builds, &launch->build_key);
    clrec_status status = CLREC_OK;
    if (clr_launch_check(launch, &run->limits, &why) != CLR_LIMIT_NONE) {
        status = conclude_here(run, shape_search, params, CLR_TRIAL_REJECTED, clr_text_string(&why),
                               error);
    } else if (doom) {
        status = conclude_here(run, shape_search, params, (clr_outcome)(doom - 1),
                               "the same build failed in an earlier trial", error);
    } else {
        if (!self->job) {
            self->job = clr_run_job(run, &launch->build_key);
            self->code_keys = clr_must(json_array());
            clr_job_flag(self->job, "untimed", shape_search->seeking_consensus);
            if (!shape_search->seeking_consensus)
                json_object_set_new(self->job->request, "binary",
                                    json_string(run->session->keep_all ? "always" : "contender"));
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
    clr_session *session = self->run->session;
    clr_binaries stored;
    clr_binary_cache_find(session, &self->job->program, self->code_keys, &stored);
    clr_binary_cache_attach(session, clr_binaries_best(&stored), self->job);
    clr_binaries_clear(&stored);
    json_decref(self->code_keys);
    clr_pool_submit(session->pool, self->job);
}

/* Adds the variant at that contest's shape, if it is the same program and still untried there. */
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
    for (size_t i = 0; i < self->run->shape_count; i++) {
        clr_shape_search *shape_search = &self->run->shape_searches[i];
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
    const clr_op *op = self->run->spec->op;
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

static clrec_status start_trial(clr_run *run, clr_shape_search *shape_search, const json_t *params,
                                clrec_error *error)
{
    clr_launch *launch = NULL;
    CLR_TRY(clr_problem_launch(&shape_search->problem, params, &launch, error));
    batch self = {.run = run};
    /* Only the winner's are needed, but a mistake in them should not wait for the search's end. */
    double flops, bytes;
    clrec_status status = clr_problem_amounts(&shape_search->problem, &flops, &bytes, error);
    if (status == CLREC_OK)
        status = add_trial(&self, shape_search, params, launch, error);
    bool all_are_due = !shape_search->seeking_consensus &&
                       strcmp(clr_search_strategy(shape_search->search), "exhaustive") == 0;
    if (status == CLREC_OK && self.job && run->shares_programs)
        status = all_are_due
                     ? offer_siblings(&self, shape_search, params, &launch->build_key, error)
                     : offer_to_all(&self, shape_search, params, &launch->build_key, error);
    submit(&self);
    clr_launch_destroy(launch);
    return status;
}

/* The spec's own openers go first, except in a random search, which is then a fair sample. */
static clr_proposal ask(const clr_run *run, clr_shape_search *shape_search)
{
    const json_t *start = run->spec->op->start;
    while (shape_search->next_start < json_array_size(start) &&
           strcmp(clr_search_strategy(shape_search->search), "random") != 0) {
        const json_t *params = json_array_get(start, shape_search->next_start++);
        if (clr_domain_point(shape_search->domain, params, shape_search->point) &&
            clr_search_claim(shape_search->search, shape_search->point))
            return CLR_SEARCH_TRY;
    }
    return clr_search_ask(shape_search->search, shape_search->point);
}

/* The voters are tried again, for real, by the workers that keep their programs. */
static clrec_status end_consensus(clr_run *run, clr_shape_search *shape_search, clrec_error *error)
{
    const clr_consensus *consensus = &shape_search->consensus;
    size_t count = clr_consensus_voters(consensus);
    size_t winner = clr_consensus_winner(consensus);
    shape_search->seeking_consensus = false;
    shape_search->problem.reference_variant = json_incref(clr_consensus_voter(consensus, winner));
    CLR_TRY(clr_problem_enter(&shape_search->problem, run->session->pool, NULL, error));
    for (size_t i = 0; i < count; i++)
        CLR_TRY(start_trial(run, shape_search, clr_consensus_voter(consensus, (winner + i) % count),
                            error));
    return CLREC_OK;
}

static clrec_status propose_one(clr_run *run, clr_shape_search *shape_search, bool *proposed,
                                clrec_error *error)
{
    const clr_consensus *consensus = &shape_search->consensus;
    *proposed = false;
    if (shape_search->stopped)
        return CLREC_OK;
    clr_proposal proposal =
        shape_search->seeking_consensus && !clr_consensus_wants_voters(consensus)
            ? CLR_SEARCH_WAIT
            : ask(run, shape_search);
    if (proposal == CLR_SEARCH_DONE)
        shape_search->stopped = clr_search_stop_reason(shape_search->search);
    if (proposal != CLR_SEARCH_TRY)
        return shape_search->seeking_consensus && !consensus->running &&
                       clr_consensus_voters(consensus)
                   ? end_consensus(run, shape_search, error)
                   : CLREC_OK;
    *proposed = true;
    json_t *params = clr_must(clr_domain_params(shape_search->domain, shape_search->point));
    clrec_status status = start_trial(run, shape_search, params, error);
    json_decref(params);
    return status;
}

clrec_status clr_run_propose(clr_run *run, bool *more, clrec_error *error)
{
    size_t silent = 0;
    for (size_t i = 0; silent < run->shape_count && clr_pool_wants_jobs(run->session->pool); i++) {
        if (i == MAX_PROPOSALS_AT_ONCE) {
            *more = true;
            break;
        }
        bool proposed;
        CLR_TRY(propose_one(run, &run->shape_searches[run->turn++ % run->shape_count], &proposed,
                            error));
        silent = proposed ? 0 : silent + 1;
    }
    return CLREC_OK;
}
