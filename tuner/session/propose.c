#include "tuner/session/propose.h"

#include "support/base/alloc.h"
#include "tuner/session/batch.h"
#include "tuner/session/shared_builds.h"
#include "tuner/session/siblings.h"

#include <string.h>

/* Rejected variants need no worker, so without a cap they could starve the workers' messages. */
enum { MAX_PROPOSALS_AT_ONCE = 256 };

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
 * a random search, which must be a fair sample. *is_known is set for one of those, and for a hint.
 */
static clr_proposal ask(const clr_tuning *tuning, clr_shape_search *shape_search, bool *is_known)
{
    bool is_random = strcmp(clr_search_strategy(shape_search->search), "random") == 0;
    if (claim_next(shape_search, shape_search->retries, &shape_search->next_retry))
        return CLR_SEARCH_TRY;
    *is_known =
        !is_random && claim_next(shape_search, tuning->spec->op->start, &shape_search->next_start);
    if (*is_known)
        return CLR_SEARCH_TRY;
    clr_proposal proposal = clr_search_ask(shape_search->search, shape_search->point);
    *is_known = clr_search_follows_hints(shape_search->search);
    return proposal;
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
        CLR_TRY(clr_tuning_start_trial(
            tuning, shape_search, clr_consensus_voter(consensus, (winner + i) % count), error));
    return CLREC_OK;
}

static clrec_status propose_one(clr_tuning *tuning, clr_shape_search *shape_search, bool *proposed,
                                clrec_error *error)
{
    const clr_consensus *consensus = &shape_search->consensus;
    *proposed = false;
    if (shape_search->stopped)
        return CLREC_OK;
    json_t *parent = clr_siblings_take_parent(shape_search);
    if (parent) {
        *proposed = true;
        clrec_status status = clr_tuning_start_siblings(tuning, shape_search, parent, error);
        json_decref(parent);
        return status;
    }
    bool is_known = false;
    clr_proposal proposal =
        shape_search->seeking_consensus && !clr_consensus_wants_voters(consensus)
            ? CLR_SEARCH_WAIT
            : ask(tuning, shape_search, &is_known);
    if (proposal == CLR_SEARCH_DONE)
        shape_search->stopped = clr_search_stop_reason(shape_search->search);
    if (proposal != CLR_SEARCH_TRY)
        return shape_search->seeking_consensus && !consensus->running &&
                       clr_consensus_voters(consensus)
                   ? end_consensus(tuning, shape_search, error)
                   : CLREC_OK;
    *proposed = true;
    json_t *params = clr_must(clr_domain_params(shape_search->domain, shape_search->point));
    if (is_known && !shape_search->favourite && !clr_shape_search_tried(shape_search))
        shape_search->favourite = json_incref(params);
    clrec_status status = clr_tuning_start_trial(tuning, shape_search, params, error);
    json_decref(params);
    return status;
}

static clrec_status propose_while_wanted(clr_tuning *tuning, bool *more, clrec_error *error)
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

clrec_status clr_tuning_propose(clr_tuning *tuning, bool *more, clrec_error *error)
{
    clrec_status status = propose_while_wanted(tuning, more, error);
    clr_shared_builds_flush(tuning, true);
    return status;
}
