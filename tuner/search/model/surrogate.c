#include "tuner/search/model/surrogate.h"

/* The work is cubic in the rows, so a long search is modelled by a part of its results. */
enum { MAX_FITTED = 192, MAX_FINISHED = 384, MAX_PENDING = 128, MAX_BETWEEN_FITS = 128 };
/*
 * A large pool of workers asks hundreds of times a second, and is idle while the model computes. So
 * it gets a smaller process, and one update serves a proposal for every eight workers.
 */
enum { LARGE_POOL = 64, WORKERS_PER_STRIDE = 8 };
enum { LARGE_POOL_FINISHED = 128, LARGE_POOL_PENDING = 32, LARGE_POOL_ROWS = 320 };
_Static_assert(MAX_FINISHED + MAX_PENDING < (int)CLR_MAX_ROWS, "a rebuilt process has room");

/* The prior's scale before any result, and how strongly the fit is pulled towards that value. */
#define INITIAL_PRIOR_SCALE 0.5
#define INITIAL_PRIOR_SCALE_WEIGHT 4.0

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

static void add_row(clr_surrogate *surrogate, const clr_timed_point *result, double time_ns)
{
    size_t row = surrogate->process.rows;
    surrogate->rows[row].key = result->key;
    surrogate->rows[row].time_ns = time_ns;
    surrogate->rows[row].prior = clr_prior_score(&surrogate->prior, result->point);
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

/* The least-squares factor from the prior to the scores. It turns negative for misleading hints. */
static double fit_prior_scale(const clr_surrogate *surrogate, const double *scores)
{
    double own[CLR_MAX_ROWS], hinted[CLR_MAX_ROWS];
    for (size_t row = 0; row < surrogate->process.rows; row++) {
        own[row] = scores[row];
        hinted[row] = isnan(scores[row]) ? NAN : surrogate->rows[row].prior;
    }
    clr_gaussian_whiten(&surrogate->process, own);
    clr_gaussian_whiten(&surrogate->process, hinted);
    double agreement = INITIAL_PRIOR_SCALE * INITIAL_PRIOR_SCALE_WEIGHT,
           weight = INITIAL_PRIOR_SCALE_WEIGHT;
    for (size_t row = 0; row < surrogate->process.rows; row++) {
        agreement += own[row] * hinted[row];
        weight += hinted[row] * hinted[row];
    }
    return agreement / weight;
}

/* Gives the rows' scores less the scaled prior, and sets that scale and the score to beat. */
static void score_rows(clr_surrogate *surrogate, double *scores)
{
    clr_posterior *posterior = &surrogate->posterior;
    size_t rows = surrogate->process.rows;
    for (size_t row = 0; row < rows; row++)
        scores[row] = surrogate->rows[row].time_ns;
    clr_rank_scores(scores, rows);
    posterior->prior_scale = fit_prior_scale(surrogate, scores);
    posterior->score_to_beat = 0;
    for (size_t row = 0; row < rows; row++) {
        posterior->score_to_beat = fmin(posterior->score_to_beat, scores[row]);
        scores[row] -= posterior->prior_scale * surrogate->rows[row].prior;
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
