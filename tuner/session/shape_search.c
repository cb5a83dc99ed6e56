#include "tuner/session/shape_search.h"

#include "manage/journal/resources.h"
#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A variant further behind than this will not catch up when it is timed again. */
static const double FINALIST_MARGIN = 1.1;

clrec_status clr_shape_search_init(clr_shape_search *shape_search, const clr_spec *spec,
                                   const json_t *shape, const json_t *hw, clrec_error *error)
{
    *shape_search =
        (clr_shape_search){.final.problem = &shape_search->problem, .drift = clr_drift_none()};
    CLR_TRY(clr_problem_init(&shape_search->problem, spec, shape, hw, error));
    clrec_status status = clr_space_create(spec->op, shape, hw, NULL, &shape_search->space, error);
    if (status != CLREC_OK) {
        clr_spec_locate(spec, error);
        return status;
    }
    shape_search->domain = clr_space_domain(shape_search->space);
    shape_search->point = clr_alloc(shape_search->domain->axis_count, sizeof *shape_search->point);
    shape_search->axis_was_free = clr_alloc(shape_search->domain->axis_count, sizeof(bool));
    return CLREC_OK;
}

void clr_shape_search_clear(clr_shape_search *shape_search)
{
    clr_final_round_clear(&shape_search->final);
    clr_consensus_clear(&shape_search->consensus);
    clr_drift_clear(&shape_search->drift);
    if (shape_search->search)
        clr_search_destroy(shape_search->search);
    if (shape_search->space)
        clr_space_destroy(shape_search->space);
    clr_problem_clear(&shape_search->problem);
    for (size_t i = 0; i < CLR_OUTCOME_COUNT; i++) {
        json_decref(shape_search->first_failure[i].params);
        free(shape_search->first_failure[i].message);
    }
    json_decref(shape_search->retries);
    json_decref(shape_search->favourite);
    json_decref(shape_search->parents);
    clr_map_clear(&shape_search->code_best_ns);
    free(shape_search->axis_was_free);
    free(shape_search->times_ns);
    free(shape_search->point);
}

uint64_t clr_shape_search_tried(const clr_shape_search *shape_search)
{
    uint64_t tried = 0;
    for (size_t i = 0; i < CLR_OUTCOME_COUNT; i++)
        tried += i == CLR_TRIAL_REJECTED ? 0 : shape_search->counts[i];
    return tried;
}

double clr_shape_search_best_ns(const clr_shape_search *shape_search)
{
    return shape_search->final.count ? shape_search->final.finalists[0].search_ns : 0;
}

double clr_shape_search_cutoff_ns(const clr_shape_search *shape_search)
{
    const clr_final_round *final = &shape_search->final;
    double cutoff_ns = FINALIST_MARGIN * clr_shape_search_best_ns(shape_search);
    return final->count < CLR_MAX_FINALISTS
               ? cutoff_ns
               : fmin(cutoff_ns, final->finalists[final->count - 1].search_ns);
}

static clrec_status rank(clr_shape_search *shape_search, const json_t *params, double time_ns,
                         bool resumed, clrec_error *error)
{
    clr_final_round *final = &shape_search->final;
    if (final->count && time_ns >= clr_shape_search_cutoff_ns(shape_search))
        return CLREC_OK;
    clr_finalist finalist;
    CLR_TRY(clr_finalist_init(&finalist, &shape_search->problem, params, error));
    finalist.search_ns = time_ns;
    finalist.resumed = resumed;
    size_t place = final->count++;
    for (; place && final->finalists[place - 1].search_ns > time_ns; place--)
        final->finalists[place] = final->finalists[place - 1];
    final->finalists[place] = finalist;
    while (final->count > CLR_MAX_FINALISTS ||
           final->finalists[final->count - 1].search_ns >
               FINALIST_MARGIN * clr_shape_search_best_ns(shape_search))
        clr_finalist_clear(&final->finalists[--final->count]);
    return CLREC_OK;
}

static void count_failure(clr_shape_search *shape_search, const json_t *params, clr_outcome outcome,
                          clr_cause cause, const char *message)
{
    shape_search->counts[outcome]++;
    shape_search->problem.variants_disagree |=
        cause == CLR_CAUSE_WRONG_VALUES && !shape_search->seeking_consensus &&
        shape_search->problem.spec->op->reference_kind == CLR_REFERENCE_EACH_OTHER;
    shape_search->mismatches += clr_fault_of(cause) == CLR_FAULT_SPEC;
    if (message && !shape_search->first_failure[outcome].params) {
        shape_search->first_failure[outcome].params = json_incref((json_t *)params);
        shape_search->first_failure[outcome].message = clr_must(strdup(message));
    }
}

void clr_shape_search_avoid_spill(clr_shape_search *shape_search, const json_t *params,
                                  const json_t *resources, double time_ns)
{
    /* Mild enough that a search still goes where spilling variants are clearly the fastest. */
    const double penalty = 1.5;
    if (clr_resources_spill(resources) &&
        clr_domain_point(shape_search->domain, params, shape_search->point))
        clr_search_tell(shape_search->search, shape_search->point, penalty * time_ns);
}

/*
 * The strategy ranks it behind every variant that works, but in order among its like. So a search
 * that has found only long launches can still move towards shorter ones.
 */
static void note_long_launch(clr_shape_search *shape_search, const json_t *params, double time_ns)
{
    const double penalty = 1e6;
    if (shape_search->shortest_long_ns <= 0 || time_ns < shape_search->shortest_long_ns)
        shape_search->shortest_long_ns = time_ns;
    if (clr_domain_point(shape_search->domain, params, shape_search->point))
        clr_search_tell(shape_search->search, shape_search->point, penalty * time_ns);
}

clrec_status clr_shape_search_score(clr_shape_search *shape_search, const json_t *params,
                                    clr_outcome outcome, clr_cause cause, double time_ns,
                                    const char *message, bool resumed, clrec_error *error)
{
    shape_search->resumed += resumed;
    if (json_equal(params, shape_search->favourite)) {
        json_decref(shape_search->favourite);
        shape_search->favourite = NULL;
    }
    if (cause == CLR_CAUSE_LAUNCH_TOO_LONG && time_ns > 0)
        note_long_launch(shape_search, params, time_ns);
    if (clr_domain_point(shape_search->domain, params, shape_search->point))
        clr_search_tell(shape_search->search, shape_search->point,
                        outcome == CLR_TRIAL_OK         ? time_ns
                        : outcome == CLR_TRIAL_REJECTED ? CLR_SEARCH_REJECTED
                                                        : CLR_SEARCH_FAILED);
    if (outcome != CLR_TRIAL_OK) {
        count_failure(shape_search, params, outcome, cause, message);
        return CLREC_OK;
    }
    size_t count = (size_t)shape_search->counts[CLR_TRIAL_OK]++;
    shape_search->times_ns = clr_grow(shape_search->times_ns, count, sizeof time_ns);
    shape_search->times_ns[count] = time_ns;
    return rank(shape_search, params, time_ns, resumed, error);
}

void clr_shape_search_forget_scores(clr_shape_search *shape_search)
{
    clr_final_round_clear(&shape_search->final);
    shape_search->final.problem = &shape_search->problem;
    memset(shape_search->counts, 0, sizeof shape_search->counts);
    shape_search->mismatches = 0;
}

void clr_shape_search_demote(clr_shape_search *shape_search, const clr_finalist *finalist)
{
    uint64_t *working = &shape_search->counts[CLR_TRIAL_OK];
    for (size_t i = 0; i < *working; i++) {
        if (shape_search->times_ns[i] == finalist->search_ns) {
            shape_search->times_ns[i] = shape_search->times_ns[--*working];
            count_failure(shape_search, finalist->params, finalist->outcome, finalist->cause,
                          finalist->message);
            return;
        }
    }
}
