#include "tuner/search/model/surrogate.h"

#include "support/base/alloc.h"

#include <stdlib.h>

/* The work is cubic in the rows, so a long search is modelled by a part of its results. */
enum { MAX_FITTED = 192, MAX_FINISHED = 384, MAX_PENDING = 128, MAX_BETWEEN_FITS = 128 };
/*
 * A large pool of workers asks hundreds of times a second, and is idle while the model computes. So
 * it gets a smaller process, and one update serves a proposal for every eight workers.
 */
enum { LARGE_POOL = 64, WORKERS_PER_STRIDE = 8 };
enum { LARGE_POOL_FINISHED = 128, LARGE_POOL_PENDING = 32, LARGE_POOL_ROWS = 320 };
_Static_assert(MAX_FINISHED + MAX_PENDING < (int)CLR_MAX_ROWS, "a rebuilt process has room");

/*
 * The mean and the variance of the prior's whole weight before any result. Its parts divide both by
 * their shares. Hints may be anything from exact to useless.
 */
#define PRIOR_WEIGHT_MEAN 0.5
#define COLD_WEIGHT_VARIANCE 0.25
#define HINTED_WEIGHT_VARIANCE 1.0
enum { WEIGHT_SWEEPS = 30 };

/*
 * Hints explain the broad trends, and leave the process what is more local. So it starts with
 * distances that are this many times as long.
 */
#define HINTED_DISTANCE_SCALE 2.0

/* Asking for more than a tie keeps the search from trying only near copies of the best point. */
#define EXPLORATION_MARGIN 0.2

void clr_surrogate_init(clr_surrogate *surrogate, const clr_domain *domain, uint32_t parallel)
{
    *surrogate = (clr_surrogate){
        .stale = true, .stride = parallel >= LARGE_POOL ? parallel / WORKERS_PER_STRIDE : 1};
    clr_features_init(&surrogate->features, domain);
    clr_gaussian_init(&surrogate->process, &surrogate->features);
    surrogate->posterior.process = &surrogate->process;
    surrogate->posterior.prior = &surrogate->prior;
}

void clr_surrogate_clear(clr_surrogate *surrogate)
{
    clr_timed_points_clear(&surrogate->results);
    clr_timed_points_clear(&surrogate->pending);
    clr_gaussian_clear(&surrogate->process);
    clr_prior_clear(&surrogate->prior);
    clr_features_clear(&surrogate->features);
}

void clr_surrogate_take_hints(clr_surrogate *surrogate, const clr_hints *hints)
{
    clr_features *features = &surrogate->features;
    clr_prior_init(&surrogate->prior, features, hints);
    for (size_t i = 0; surrogate->prior.is_hinted && i < features->count; i++) {
        features->items[i].prior_weight *= HINTED_DISTANCE_SCALE;
        surrogate->process.weights[i] = features->items[i].prior_weight;
    }
}

static void add_row(clr_surrogate *surrogate, const clr_timed_point *result, double time_ns)
{
    size_t row = surrogate->process.rows;
    surrogate->rows[row].key = result->key;
    surrogate->rows[row].time_ns = time_ns;
    clr_prior_score(&surrogate->prior, result->point, surrogate->rows[row].prior);
    clr_gaussian_append(&surrogate->process, result->point);
}

/*
 * A pending point becomes a row with its predicted score. That lowers the variance around it, so
 * the next proposal goes elsewhere.
 */
void clr_surrogate_start(clr_surrogate *surrogate, const uint32_t *point)
{
    clr_timed_points *pending = &surrogate->pending;
    if (pending->count == (surrogate->stride > 1 ? LARGE_POOL_PENDING : MAX_PENDING))
        clr_timed_points_remove(pending, 0);
    clr_timed_points_add(pending, point, surrogate->features.domain->axis_count, 0);
    surrogate->stale |=
        surrogate->process.rows >= (surrogate->stride > 1 ? LARGE_POOL_ROWS : CLR_MAX_ROWS);
    if (!surrogate->stale)
        add_row(surrogate, &pending->items[pending->count - 1], NAN);
}

void clr_surrogate_finish(clr_surrogate *surrogate, const uint32_t *point, double time_ns)
{
    clr_timed_points *results = &surrogate->results;
    clr_timed_points_add(results, point, surrogate->features.domain->axis_count, time_ns);
    surrogate->finished++;
    const clr_timed_point *result = &results->items[results->count - 1];
    for (size_t i = 0; i < surrogate->pending.count; i++)
        if (surrogate->pending.items[i].key == result->key)
            clr_timed_points_remove(&surrogate->pending, i);

    size_t row = 0;
    while (row < surrogate->process.rows && surrogate->rows[row].key != result->key)
        row++;
    if (row < surrogate->process.rows)
        surrogate->rows[row].time_ns = time_ns;
    else if (!surrogate->stale && row < CLR_MAX_ROWS)
        add_row(surrogate, result, time_ns);
    else
        surrogate->stale = true;
}

static void choose_rows(clr_surrogate *surrogate, size_t max)
{
    const clr_timed_points *results = &surrogate->results;
    size_t kept = results->count < max ? results->count : max;
    surrogate->process.rows = 0;
    for (size_t i = 0; i < kept; i++) {
        const clr_timed_point *result = &results->items[clr_thinned_index(i, kept, results->count)];
        add_row(surrogate, result, result->time_ns);
    }
}

static double add_products(double sum, const double *a, const double *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Returns whitened columns: one for each part of the prior, and then the scores. */
static double *whiten_columns(const clr_surrogate *surrogate, const double *scores)
{
    size_t rows = surrogate->process.rows, parts = surrogate->prior.part_count;
    double *columns = clr_alloc((parts + 1) * rows, sizeof *columns);
    for (size_t i = 0; i <= parts; i++) {
        for (size_t row = 0; row < rows; row++)
            columns[i * rows + row] =
                i == parts || isnan(scores[row]) ? scores[row] : surrogate->rows[row].prior[i];
        clr_gaussian_whiten(&surrogate->process, columns + i * rows);
    }
    return columns;
}

/*
 * Ridge regression of the scores on the prior's parts, by coordinate descent. No source's weight is
 * negative: among sources that are much alike, that would fit the noise in their differences.
 */
static void fit_prior_weights(const clr_surrogate *surrogate, const double *scores,
                              clr_by_part weights)
{
    const clr_prior *prior = &surrogate->prior;
    size_t rows = surrogate->process.rows, parts = prior->part_count;
    double variance = prior->is_hinted ? HINTED_WEIGHT_VARIANCE : COLD_WEIGHT_VARIANCE;
    double *columns = whiten_columns(surrogate, scores);
    clr_by_part agreement, overlap[CLR_MAX_SOURCES];
    for (size_t i = 0; i < parts; i++) {
        const double *own = columns + i * rows;
        double pull = 1 / (variance * prior->shares[i]);
        weights[i] = PRIOR_WEIGHT_MEAN * prior->shares[i];
        agreement[i] = add_products(pull * weights[i], own, columns + parts * rows, rows);
        for (size_t k = 0; k <= i; k++)
            overlap[i][k] = overlap[k][i] =
                add_products(k == i ? pull : 0, own, columns + k * rows, rows);
    }
    free(columns);
    for (int sweep = 0; sweep < WEIGHT_SWEEPS; sweep++) {
        for (size_t i = 0; i < parts; i++) {
            weights[i] = 0;
            double best =
                (agreement[i] - clr_prior_sum(prior, weights, overlap[i])) / overlap[i][i];
            weights[i] = prior->is_hinted ? fmax(best, 0) : best;
        }
    }
}

/* Gives the rows' scores less the weighted prior, and sets its weights and the score to beat. */
static void score_rows(clr_surrogate *surrogate, double *scores)
{
    clr_posterior *posterior = &surrogate->posterior;
    size_t rows = surrogate->process.rows;
    for (size_t row = 0; row < rows; row++)
        scores[row] = surrogate->rows[row].time_ns;
    clr_rank_scores(scores, rows);
    fit_prior_weights(surrogate, scores, posterior->prior_weights);
    posterior->score_to_beat = 0;
    for (size_t row = 0; row < rows; row++) {
        posterior->score_to_beat = fmin(posterior->score_to_beat, scores[row]);
        scores[row] -=
            clr_prior_sum(&surrogate->prior, posterior->prior_weights, surrogate->rows[row].prior);
    }
    posterior->score_to_beat -= EXPLORATION_MARGIN;
}

static bool fit_is_due(const clr_surrogate *surrogate)
{
    uint64_t since = surrogate->finished - surrogate->finished_at_fit;
    return since >= MAX_BETWEEN_FITS * surrogate->stride || since > surrogate->finished_at_fit / 5;
}

bool clr_surrogate_update(clr_surrogate *surrogate)
{
    double *scores = surrogate->posterior.whitened;
    bool large_pool = surrogate->stride > 1;
    clr_timed_points_sort(&surrogate->results);
    if (fit_is_due(surrogate)) {
        choose_rows(surrogate, large_pool ? LARGE_POOL_FINISHED : MAX_FITTED);
        score_rows(surrogate, scores);
        clr_gaussian_fit(&surrogate->process, scores);
        surrogate->finished_at_fit = surrogate->finished;
        surrogate->stale = true;
    }
    bool rebuilt = surrogate->stale;
    if (rebuilt) {
        choose_rows(surrogate, large_pool ? LARGE_POOL_FINISHED : MAX_FINISHED);
        for (size_t i = 0; i < surrogate->pending.count; i++)
            add_row(surrogate, &surrogate->pending.items[i], NAN);
        surrogate->stale = false;
    }
    score_rows(surrogate, scores);
    clr_gaussian_whiten(&surrogate->process, scores);
    return rebuilt;
}
