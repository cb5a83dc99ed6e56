/* From the strategies' points to jobs. A job has all the trials that one build can serve. */
#include "probe/sys/alloc.h"
#include "tuner/measure/variant.h"
#include "tuner/tune/run.h"

#include <stdlib.h>
#include <string.h>

/* Rejected points take no worker. This many, and the workers' messages get a turn. */
enum { MOST_PROPOSALS_AT_ONCE = 256, MOST_SIBLINGS = 4096 };

typedef struct batch {
    clr_run *run;
    clr_job *job; /* NULL until a trial needs a worker */
    json_t *code_keys;
} batch;

static clrec_status conclude_here(clr_run *run, clr_contest *contest, const json_t *params,
                                  clr_outcome outcome, const char *message, clrec_error *error)
{
    clr_result result = {.outcome = outcome, .message = message};
    return clr_run_conclude(run, contest, params, &result, error);
}

/* The point is pending. */
static clrec_status add_trial(batch *self, clr_contest *contest, const json_t *params,
                              const clr_launch *launch, clrec_error *error)
{
    clr_run *run = self->run;
    clr_text why = {0};
    uint64_t doom = clr_table_get(&run->doomed, &launch->build_key);
    clrec_status status = CLREC_OK;
    if (clr_launch_check(launch, &run->limits, &why) != CLR_LIMIT_NONE) {
        status =
            conclude_here(run, contest, params, CLR_TRIAL_REJECTED, clr_text_string(&why), error);
    } else if (doom) {
        status = conclude_here(run, contest, params, (clr_outcome)(doom - 1),
                               "the same build failed in an earlier trial", error);
    } else {
        if (!self->job) {
            self->job = clr_run_job(run, &launch->build_key);
            self->code_keys = clr_must(json_array());
            clr_job_flag(self->job, "untimed", contest->electing);
            if (!contest->electing)
                json_object_set_new(self->job->request, "binary",
                                    json_string(run->session->keep_all ? "always" : "contender"));
        }
        clr_job_add_item(self->job, contest->target.case_id, params);
        json_array_append_new(self->code_keys, json_string(clr_launch_code_key(launch).hex));
        contest->election.running += contest->electing;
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
    clr_stock_find(session, &self->job->program, self->code_keys, &stored);
    clr_stock_lend(session, clr_binaries_best(&stored), self->job);
    clr_binaries_clear(&stored);
    json_decref(self->code_keys);
    clr_pool_submit(session->pool, self->job);
}

/* Adds the variant at that contest's shape, if it is the same program and still untried there. */
static clrec_status offer(batch *self, clr_contest *contest, const json_t *params,
                          const clr_digest *program, clrec_error *error)
{
    const clr_domain *domain = contest->domain;
    if (contest->stopped || !clr_domain_point(domain, params, contest->point) ||
        !domain->contains(domain->context, contest->point))
        return CLREC_OK;
    clr_launch *launch = NULL;
    CLR_TRY(clr_target_launch(&contest->target, params, &launch, error));
    clrec_status status = CLREC_OK;
    if (clr_digest_equal(&launch->build_key, program) &&
        clr_search_claim(contest->search, contest->point))
        status = add_trial(self, contest, params, launch, error);
    clr_launch_destroy(launch);
    return status;
}

static clrec_status offer_to_all(batch *self, const clr_contest *proposer, const json_t *params,
                                 const clr_digest *program, clrec_error *error)
{
    for (size_t i = 0; i < self->run->contest_count; i++) {
        clr_contest *contest = &self->run->contests[i];
        if (contest->electing == proposer->electing)
            CLR_TRY(offer(self, contest, params, program, error));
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

static clrec_status offer_siblings(batch *self, clr_contest *contest, const json_t *params,
                                   const clr_digest *program, clrec_error *error)
{
    const clr_op *op = self->run->spec->op;
    const clr_domain *domain = contest->domain;
    uint32_t *point = clr_alloc(domain->axis_count, sizeof *point);
    bool more = clr_domain_point(domain, params, point);
    for (size_t i = 0; i < domain->axis_count; i++)
        point[i] = op->params[i].in_source ? point[i] : 0;
    clrec_status status = CLREC_OK;
    for (size_t i = 0; more && i < MOST_SIBLINGS && status == CLREC_OK; i++) {
        json_t *sibling = clr_must(clr_domain_params(domain, point));
        status = offer_to_all(self, contest, sibling, program, error);
        json_decref(sibling);
        more = next_sibling(op, domain, point);
    }
    free(point);
    return status;
}

static clrec_status start_trial(clr_run *run, clr_contest *contest, const json_t *params,
                                clrec_error *error)
{
    clr_launch *launch = NULL;
    CLR_TRY(clr_target_launch(&contest->target, params, &launch, error));
    batch self = {.run = run};
    /* Only the winner's are needed, but a mistake in them should not wait for the search's end. */
    double flops, bytes;
    clrec_status status = clr_target_amounts(&contest->target, &flops, &bytes, error);
    if (status == CLREC_OK)
        status = add_trial(&self, contest, params, launch, error);
    bool all_are_due =
        !contest->electing && strcmp(clr_search_strategy(contest->search), "exhaustive") == 0;
    if (status == CLREC_OK && self.job && run->shares_programs)
        status = all_are_due ? offer_siblings(&self, contest, params, &launch->build_key, error)
                             : offer_to_all(&self, contest, params, &launch->build_key, error);
    submit(&self);
    clr_launch_destroy(launch);
    return status;
}

/* The spec's own openers go first, except in a random search, which is then a fair sample. */
static clr_proposal ask(const clr_run *run, clr_contest *contest)
{
    const json_t *start = run->spec->op->start;
    while (contest->next_start < json_array_size(start) &&
           strcmp(clr_search_strategy(contest->search), "random") != 0) {
        const json_t *params = json_array_get(start, contest->next_start++);
        if (clr_domain_point(contest->domain, params, contest->point) &&
            clr_search_claim(contest->search, contest->point))
            return CLR_SEARCH_TRY;
    }
    return clr_search_ask(contest->search, contest->point);
}

/* The voters are tried again, for real, by the workers that keep their programs. */
static clrec_status end_election(clr_run *run, clr_contest *contest, clrec_error *error)
{
    const clr_election *election = &contest->election;
    size_t count = clr_election_voters(election);
    size_t winner = clr_election_winner(election);
    contest->electing = false;
    contest->target.anchor = json_incref(clr_election_voter(election, winner));
    CLR_TRY(clr_target_enter(&contest->target, run->session->pool, NULL, error));
    for (size_t i = 0; i < count; i++)
        CLR_TRY(
            start_trial(run, contest, clr_election_voter(election, (winner + i) % count), error));
    return CLREC_OK;
}

static clrec_status propose_one(clr_run *run, clr_contest *contest, bool *proposed,
                                clrec_error *error)
{
    const clr_election *election = &contest->election;
    *proposed = false;
    if (contest->stopped)
        return CLREC_OK;
    clr_proposal proposal = contest->electing && !clr_election_wants_voters(election)
                                ? CLR_SEARCH_WAIT
                                : ask(run, contest);
    if (proposal == CLR_SEARCH_DONE)
        contest->stopped = clr_search_stop_reason(contest->search);
    if (proposal != CLR_SEARCH_TRY)
        return contest->electing && !election->running && clr_election_voters(election)
                   ? end_election(run, contest, error)
                   : CLREC_OK;
    *proposed = true;
    json_t *params = clr_must(clr_domain_params(contest->domain, contest->point));
    clrec_status status = start_trial(run, contest, params, error);
    json_decref(params);
    return status;
}

clrec_status clr_run_propose(clr_run *run, bool *more, clrec_error *error)
{
    size_t silent = 0;
    for (size_t i = 0; silent < run->contest_count && clr_pool_is_hungry(run->session->pool); i++) {
        if (i == MOST_PROPOSALS_AT_ONCE) {
            *more = true;
            break;
        }
        bool proposed;
        CLR_TRY(
            propose_one(run, &run->contests[run->turn++ % run->contest_count], &proposed, error));
        silent = proposed ? 0 : silent + 1;
    }
    return CLREC_OK;
}
