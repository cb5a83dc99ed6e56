/* The part of a search that all strategies share: the budget, pending points, and when to stop. */
#include "tuner/search/search.h"

#include "support/base/alloc.h"
#include "tuner/search/strategy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ADDRESS_OF(name) &clr_strategy_##name,
static const clr_strategy *const strategies[] = {CLR_EACH_STRATEGY(ADDRESS_OF)};

/* Rejected points cost no budget, so something else must end a search that finds only those. */
enum { MAX_REJECTED_IN_A_ROW = 10000, FEW_ENOUGH_TO_FINISH = 100000 };

/* A gain is a time under this fraction of the time at the previous gain, so 1% faster. */
#define GAIN 0.99

struct clr_search {
    clr_visited_set visited;
    clr_hints hints;
    const clr_strategy *strategy;
    void *state;
    uint64_t pending, trials; /* this shard's; trials are told and not rejected */
    uint64_t rejected, rejected_in_a_row;
    double time_at_gain_ns;
    uint64_t trials_at_gain, cheap_since_gain;
    bool exhausted;
};

static const clr_strategy *find_strategy(const char *name)
{
    for (size_t i = 0; i < CLR_COUNT(strategies); i++)
        if (!strcmp(name, strategies[i]->name))
            return strategies[i];
    return NULL;
}

clrec_status clr_search_create(const clr_domain *domain, const clr_search_options *options,
                               clr_search **search, clrec_error *error)
{
    *search = NULL;
    const char *name = options->strategy ? options->strategy : "auto";
    const clr_strategy *strategy = find_strategy(name);
    if (!strategy && strcmp(name, "auto") != 0)
        return clr_fail(error, CLREC_BAD_INPUT, "there is no strategy \"%s\"; use one of %s", name,
                        CLR_SEARCH_STRATEGIES);
    if (options->shard_count && options->shard_index >= options->shard_count)
        return clr_fail(error, CLREC_BAD_INPUT, "there is no shard %u of %u; shards count from 0",
                        options->shard_index, options->shard_count);

    clr_search *self = clr_alloc(1, sizeof *self);
    clr_visited_set_init(&self->visited, domain, options);
    self->strategy = strategy ? strategy : clr_strategy_auto(&self->visited);
    self->state = self->strategy->create(&self->visited, &self->hints);
    self->time_at_gain_ns = INFINITY;
    *search = self;
    return CLREC_OK;
}

void clr_search_destroy(clr_search *search)
{
    if (!search)
        return;
    search->strategy->destroy(search->state);
    clr_hints_clear(&search->hints);
    clr_visited_set_clear(&search->visited);
    free(search);
}

const char *clr_search_strategy(const clr_search *search)
{
    return search->strategy->name;
}

static bool budget_spent(const clr_search *search)
{
    uint64_t budget = search->visited.options.budget;
    return budget && search->trials + search->pending >= budget;
}

static bool may_converge(const clr_search *search)
{
    const clr_search_options *options = &search->visited.options;
    return search->strategy->converges && !options->budget && !options->time_limited;
}

/*
 * Whether there has been no gain for 40 trials, plus 1 for each parallel job and 6 for each
 * parameter that varies. The wait is at least half as many trials as the last gain took to find,
 * and is four times as long while no point has worked.
 */
static bool has_converged(const clr_search *search)
{
    const clr_domain *domain = search->visited.domain;
    uint64_t stall_limit = 40 + (uint64_t)search->visited.options.parallel;
    for (size_t axis = 0; axis < domain->axis_count; axis++)
        stall_limit += domain->axes[axis].count > 1 ? 6 : 0;
    if (stall_limit < search->trials_at_gain / 2)
        stall_limit = search->trials_at_gain / 2;
    if (isinf(search->time_at_gain_ns))
        stall_limit *= 4;
    return search->trials - search->trials_at_gain >= stall_limit + search->cheap_since_gain;
}

/*
 * Why no further point can be handed out, or NULL. A pending point's result may change the answer.
 */
static const char *reason_to_stop(const clr_search *search)
{
    double unknown = search->visited.domain->valid - (double)search->visited.states.count;
    if (search->exhausted || unknown <= 0)
        return "exhausted";
    if (budget_spent(search))
        return "budget";
    if (search->rejected_in_a_row >= MAX_REJECTED_IN_A_ROW && unknown > FEW_ENOUGH_TO_FINISH)
        return "rejected";
    return may_converge(search) && has_converged(search) ? "converged" : NULL;
}

static void start(clr_search *search, const uint32_t *point)
{
    clr_visited_set_set(&search->visited, point, CLR_POINT_PENDING);
    search->pending++;
    if (search->strategy->started)
        search->strategy->started(search->state, point);
}

clr_proposal clr_search_ask(clr_search *search, uint32_t *point)
{
    if (!reason_to_stop(search)) {
        if (search->strategy->next(search->state, point)) {
            start(search, point);
            return CLR_SEARCH_TRY;
        }
        search->exhausted = true;
    }
    return search->pending ? CLR_SEARCH_WAIT : CLR_SEARCH_DONE;
}

static bool on_axes(const clr_domain *domain, const uint32_t *point)
{
    for (size_t axis = 0; axis < domain->axis_count; axis++)
        if (point[axis] >= domain->axes[axis].count)
            return false;
    return true;
}

bool clr_search_claim(clr_search *search, const uint32_t *point)
{
    if (budget_spent(search) || !on_axes(search->visited.domain, point) ||
        !clr_visited_set_may_try(&search->visited, point))
        return false;
    start(search, point);
    return true;
}

void clr_search_allow_more(clr_search *search, uint64_t trials)
{
    search->cheap_since_gain += trials;
    search->visited.cheap_count += trials;
}

static double time_or_infinity(double time_ns)
{
    return time_ns >= 0 ? time_ns : INFINITY;
}

static void count_result(clr_search *search, bool was_pending, double time_ns)
{
    search->pending -= was_pending;
    if (time_ns == CLR_SEARCH_REJECTED) {
        search->rejected++;
        /* Rejections from an earlier run do not count, so that running again gets further. */
        search->rejected_in_a_row += was_pending;
        return;
    }
    search->rejected_in_a_row = 0;
    search->trials++;
    if (time_or_infinity(time_ns) < GAIN * search->time_at_gain_ns) {
        search->time_at_gain_ns = time_ns;
        search->trials_at_gain = search->trials;
        search->cheap_since_gain = 0;
    }
}

void clr_search_tell(clr_search *search, const uint32_t *point, double time_ns)
{
    clr_point_state state = clr_visited_set_state(&search->visited, point);
    if (state == CLR_POINT_TOLD)
        return;
    clr_visited_set_set(&search->visited, point, CLR_POINT_TOLD);
    if (clr_visited_set_in_shard(&search->visited, point))
        count_result(search, state == CLR_POINT_PENDING, time_ns);
    if (search->strategy->finished)
        search->strategy->finished(search->state, point, time_or_infinity(time_ns));
}

void clr_search_hint(clr_search *search, uint32_t source, const uint32_t *point, double time_ns)
{
    const clr_domain *domain = search->visited.domain;
    /* Another device's limits say nothing about this one. */
    if (source < CLR_MAX_SOURCES && time_ns != CLR_SEARCH_REJECTED && on_axes(domain, point))
        clr_timed_points_add(&search->hints.sources[source].points, point, domain->axis_count,
                             time_or_infinity(time_ns));
}

void clr_search_set_distance(clr_search *search, uint32_t source, double distance)
{
    if (source < CLR_MAX_SOURCES)
        search->hints.sources[source].distance = distance;
}

bool clr_search_follows_hints(const clr_search *search)
{
    return search->hints.leader_count > 0;
}

const char *clr_search_stop_reason(const clr_search *search)
{
    return reason_to_stop(search);
}

uint64_t clr_search_planned(const clr_search *search)
{
    const clr_search_options *options = &search->visited.options;
    uint64_t so_far = search->trials + search->pending;
    if (reason_to_stop(search))
        return so_far;
    double share = ceil(search->visited.domain->valid / options->shard_count);
    double planned = fmax(share - (double)search->rejected, (double)so_far + 1);
    if (options->budget && (double)options->budget <= planned)
        return options->budget;
    bool open_ended = search->strategy->converges && !options->budget;
    return open_ended || planned > 0x1p53 ? 0 : (uint64_t)planned;
}
