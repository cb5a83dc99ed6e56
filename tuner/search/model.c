/*
 * The "model" strategy: Bayesian optimisation. After three hinted or ten varied random points, it
 * proposes the point with the highest expected improvement under a Gaussian process. The parts are
 * in model/:
 *
 * - features: encodes points as numbers, which defines how alike two points are.
 * - prior: the score expected before any trial.
 * - gaussian, fit: the process, and the fitting of its hyperparameters.
 * - surrogate: feeds results and pending points to the process, and bounds its size.
 * - generator, acquisition: make untried points, and keep the most promising.
 *
 * The space is never listed, so its size does not matter. In the end this is a local method: if the
 * best point lies in a narrow basin far from other good ones, it can stop some percent short.
 *
 * The constants here and in model/ were chosen on fully measured convolution and GEMM spaces and on
 * synthetic ones. Run bench/search.py before and after changing one.
 */
#include "support/base/alloc.h"
#include "tuner/search/model/generator.h"
#include "tuner/search/model/surrogate.h"
#include "tuner/search/shuffle.h"
#include "tuner/search/strategy.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_POINTS = 10, MIN_RESULTS = 5 };
/* Hints lead until this many have results. Then each update offers the model some more of them. */
enum { HINTED_POINTS = 3, HINTS_OFFERED = 5 };
enum { DRAWS_PER_FIRST_POINT = 6, VALUES_PER_SCORE = 8 };

typedef struct model {
    clr_hints *hints;
    clr_shuffle shuffle;
    clr_surrogate surrogate;
    clr_point_generator generator;
    uint64_t asked;
    clr_map early_points; /* the keys of those that it proposed before it was informed */
    uint64_t early_results;
    size_t picks_left; /* proposals until the acquisition list is scored again */
    bool any_worked, is_informed;
} model;

static void *create(const clr_visited_set *visited, clr_hints *hints)
{
    model *self = clr_alloc(1, sizeof *self);
    self->hints = hints;
    clr_shuffle_init(&self->shuffle, visited);
    clr_surrogate_init(&self->surrogate, visited->domain, visited->options.parallel);
    self->generator =
        (clr_point_generator){.visited = visited,
                              .features = &self->surrogate.features,
                              .results = &self->surrogate.results,
                              .acquisition = clr_acquisition_create(&self->surrogate.posterior),
                              .random = {clr_mix(~visited->options.seed)}};
    return self;
}

static void destroy(void *state)
{
    model *self = state;
    clr_acquisition_destroy(self->generator.acquisition);
    clr_surrogate_clear(&self->surrogate);
    clr_map_clear(&self->early_points);
    free(self);
}

/*
 * How many blocks of new points to generate. Scoring one costs the square of the process's rows,
 * and new points help most while the rows are few.
 */
static size_t blocks_per_proposal(size_t rows)
{
    return rows < 128 ? 4 : rows < 320 ? 3 : 2;
}

static void refresh_acquisition(model *self, uint32_t *point)
{
    clr_point_generator *generator = &self->generator;
    const clr_visited_set *visited = generator->visited;
    bool rebuilt = clr_surrogate_update(&self->surrogate);
    clr_acquisition_update(generator->acquisition, rebuilt);
    for (size_t i = 0; i < HINTS_OFFERED && clr_hints_next(self->hints, visited, point); i++)
        clr_acquisition_offer(generator->acquisition, point);
    clr_acquisition_flush(generator->acquisition);
    size_t blocks = blocks_per_proposal(self->surrogate.process.rows) *
                    (rebuilt && self->surrogate.stride == 1 ? 3 : 1);
    while (blocks--)
        clr_generate_points(generator);
}

static bool most_promising(model *self, uint32_t *point)
{
    const clr_point_generator *generator = &self->generator;
    const uint32_t *best;
    if (!self->picks_left || !clr_acquisition_best(generator->acquisition, &best, 1)) {
        refresh_acquisition(self, point);
        self->picks_left = self->surrogate.stride;
    }
    self->picks_left--;
    if (!clr_acquisition_best(generator->acquisition, &best, 1))
        return false;
    memcpy(point, best, generator->visited->domain->axis_count * sizeof *point);
    return true;
}

/* Counts the values that the point shares with each of the results. Lower means more novel. */
static double overlap(const clr_timed_points *results, const uint32_t *point, size_t axis_count)
{
    size_t shared = 0;
    for (size_t i = 0; i < results->count; i++)
        for (size_t axis = 0; axis < axis_count; axis++)
            shared += results->items[i].point[axis] == point[axis];
    return (double)shared;
}

/* Draws a few random points, and takes the one that best combines a good prior with new values. */
static bool first_point(model *self, uint32_t *point)
{
    const clr_visited_set *visited = self->generator.visited;
    const clr_domain *domain = visited->domain;
    const clr_surrogate *known = &self->surrogate;
    uint32_t *drawn = clr_alloc(domain->axis_count, sizeof *drawn);
    double min = INFINITY;
    for (int draw = 0; draw < DRAWS_PER_FIRST_POINT; draw++) {
        if (!domain->sample(domain->context, &self->generator.random, drawn) ||
            !clr_visited_set_is_untried(visited, drawn))
            continue;
        clr_by_part scores;
        clr_prior_score(&known->prior, drawn, scores);
        double cost = VALUES_PER_SCORE * clr_prior_sum(&known->prior, known->prior.shares, scores) +
                      overlap(&known->results, drawn, domain->axis_count) +
                      overlap(&known->pending, drawn, domain->axis_count);
        if (cost < min) {
            min = cost;
            memcpy(point, drawn, domain->axis_count * sizeof *point);
        }
    }
    free(drawn);
    return isfinite(min);
}

/*
 * Whether there are enough results to go by. Cheap copies of a point tell little and do not count.
 * They may wait long for their worker, and must not hold the model back meanwhile.
 */
static bool has_enough_results(const model *self)
{
    uint64_t wanted = self->surrogate.prior.is_hinted ? HINTED_POINTS : MIN_RESULTS;
    return self->any_worked &&
           (self->early_results >= wanted ||
            self->surrogate.finished >= wanted + self->generator.visited->cheap_count);
}

static uint64_t key_of(const model *self, const uint32_t *point)
{
    return clr_point_key(point, self->generator.visited->domain->axis_count);
}

static bool choose(model *self, uint32_t *point)
{
    const clr_visited_set *visited = self->generator.visited;
    if (!self->asked)
        clr_surrogate_take_hints(&self->surrogate, self->hints);
    self->is_informed |= has_enough_results(self);
    bool informed = self->is_informed;
    if ((self->asked++ < HINTED_POINTS || !informed) && clr_hints_next(self->hints, visited, point))
        return true;
    if (visited->states.count < FIRST_POINTS + visited->cheap_count &&
        !(informed && self->hints->leader_count))
        return first_point(self, point) || clr_shuffle_next(&self->shuffle, point);
    return (informed && most_promising(self, point)) || clr_shuffle_next(&self->shuffle, point);
}

static bool next(void *state, uint32_t *point)
{
    model *self = state;
    if (!choose(self, point))
        return false;
    if (!self->is_informed)
        clr_must(clr_map_put(&self->early_points, key_of(self, point), 1));
    return true;
}

static void started(void *state, const uint32_t *point)
{
    model *self = state;
    clr_acquisition_remove(self->generator.acquisition, point);
    clr_surrogate_start(&self->surrogate, point);
}

static void finished(void *state, const uint32_t *point, double time_ns)
{
    model *self = state;
    self->any_worked |= isfinite(time_ns) != 0;
    self->early_results += clr_map_get(&self->early_points, key_of(self, point));
    clr_acquisition_remove(self->generator.acquisition, point);
    clr_surrogate_finish(&self->surrogate, point, time_ns);
}

const clr_strategy clr_strategy_model = {.name = "model",
                                         .create = create,
                                         .destroy = destroy,
                                         .next = next,
                                         .started = started,
                                         .finished = finished,
                                         .converges = true};
