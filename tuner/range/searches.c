#include "tuner/range/searches.h"

#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/range/candidates.h"
#include "tuner/session/collect.h"
#include "tuner/session/propose.h"
#include "tuner/session/tune_model.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_SEARCHES = 128, MIN_PLANNED = 8, MAX_AT_ONCE = 3, WORKERS_PER_SEARCH = 5 };
enum {
    MIN_TRIALS = 8,
    FINALISTS_TAKEN = 4,
    MAX_TOLD = 64,
    MAX_FRUITLESS = 8,
    MAX_GAP_SEARCHES = 4
};
static const double SEARCHES_PER_BINARY = 1.5;
/* The share of the time limit that a launch of a searched shape may take. */
static const double MAX_SHARE = 3e-5;
/* A search makes those within about this many doublings less worth it. */
static const double SEARCH_RADIUS = 2, SEARCH_DISCOUNT = 4;
/* Even a shape at the roofline may gain, since that only reflects the best variant so far. */
static const double MIN_LOSS = 0.4;

static clr_shape_search *shape_search_of(const clr_range_search *search)
{
    return search->tuning.shape_searches;
}

static bool is_served(clr_range_tuning *tuning, size_t column)
{
    if (tuning->table.columns[column].best_ns > 0)
        return true;
    for (size_t row = 0; row < tuning->table.row_count; row++)
        if (!tuning->table.rows[row].is_banned && clr_range_is_valid(tuning, row, column))
            return true;
    return false;
}

static size_t times_searched(const clr_range_tuning *tuning, size_t column)
{
    size_t count = 0;
    for (size_t i = 0; i < tuning->search_count; i++)
        count += tuning->searches[i]->column == column;
    return count;
}

static bool fits_in_workers(const clr_range_tuning *tuning, size_t column)
{
    return tuning->table.columns[column].is_listed ||
           tuning->shapes[column].bytes <= tuning->max_data_bytes;
}

static double nearness(const clr_range_table *table, size_t a, size_t b)
{
    double distance = clr_table_distance(table, &table->columns[a], &table->columns[b]);
    return a == b ? 1 : exp(-distance / (SEARCH_RADIUS * SEARCH_RADIUS)) / 2;
}

static double promise(const clr_range_tuning *tuning, size_t column)
{
    const clr_range_table *table = &tuning->table;
    double searched = 0;
    for (size_t i = 0; i < tuning->search_count; i++) {
        const clr_range_search *search = tuning->searches[i];
        if (search->column == column && !search->was_cut_short)
            return 0;
        searched += nearness(table, column, search->column);
    }
    for (size_t i = 0; i < tuning->resumed_count; i++)
        searched += nearness(table, column, tuning->resumed_columns[i]);
    double loss = log(table->columns[column].best_ns / clr_range_ideal_ns(tuning, column));
    return table->columns[column].weight * (MIN_LOSS + fmin(fmax(loss, 0), 1)) /
           (1 + SEARCH_DISCOUNT * searched);
}

/* The column whose search promises most, or SIZE_MAX. */
static size_t most_promising(const clr_range_tuning *tuning)
{
    const clr_range_table *table = &tuning->table;
    double max_ns =
        fmax(MAX_SHARE * (double)tuning->limit_ns, clr_range_expected_quantile(tuning, 0.5));
    double most = 0;
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < tuning->probe_count; i++) {
        const clr_column *column = &table->columns[i];
        bool may_search = table->columns[0].is_listed
                              ? column->is_listed
                              : column->best_ns <= max_ns && fits_in_workers(tuning, i);
        double value = may_search && clr_column_is_fitted(column) ? promise(tuning, i) : 0;
        found = value > most ? i : found;
        most = fmax(value, most);
    }
    return found;
}

/* Whether there are programs, and none serves a second shape, as when a size is a define. */
static bool has_binary_per_shape(clr_range_tuning *tuning)
{
    for (size_t program = 0; program < tuning->program_count; program++) {
        const clr_range_program *at = &tuning->programs[program];
        for (size_t i = 0; i < tuning->probe_count; i++)
            if (i != at->origin && clr_range_is_valid(tuning, at->rows[0], i))
                return false;
    }
    return tuning->program_count > 1;
}

/* The first shape that no variant serves, or SIZE_MAX. Only a few are tried unless they are listed.
 */
static size_t first_gap(clr_range_tuning *tuning, bool is_late)
{
    size_t tried = 0;
    for (size_t i = 0; i < tuning->search_count; i++)
        tried += !tuning->table.columns[tuning->searches[i]->column].is_listed;
    bool has_room = tried < (is_late || tuning->table.columns[0].is_listed ? MAX_GAP_SEARCHES
                                                                           : tuning->max_binaries);
    has_room = has_room && !has_binary_per_shape(tuning);
    for (size_t i = 0; i < tuning->probe_count; i++) {
        const clr_column *column = &tuning->table.columns[i];
        bool is_wanted = column->is_listed ? tuning->search_count < tuning->max_binaries + tried
                                           : has_room && fits_in_workers(tuning, i);
        if (is_wanted && !times_searched(tuning, i) && !is_served(tuning, i))
            return i;
    }
    return SIZE_MAX;
}

/* The fastest row of the program at the column, or SIZE_MAX. */
static size_t fastest_row(const clr_range_table *table, const clr_range_program *program,
                          size_t column, double *time_ns)
{
    size_t found = SIZE_MAX;
    *time_ns = INFINITY;
    for (size_t i = 0; i < program->row_count; i++) {
        clr_cell cell = clr_table_get(table, program->rows[i], column);
        if (cell.state == CLR_CELL_TIMED && !table->rows[program->rows[i]].is_banned &&
            cell.time_ns < *time_ns) {
            found = program->rows[i];
            *time_ns = cell.time_ns;
        }
    }
    return found;
}

/* The search then looks near the best that the table has, and its finalists must beat those. */
static clrec_status tell_known_times(clr_range_tuning *tuning, clr_range_search *search,
                                     clrec_error *error)
{
    clr_shape_search *own = shape_search_of(search);
    if (own->seeking_consensus || !tuning->program_count)
        return CLREC_OK;
    double *times = clr_alloc(tuning->program_count, sizeof *times);
    for (size_t i = 0; i < tuning->program_count; i++)
        fastest_row(&tuning->table, &tuning->programs[i], search->column, &times[i]);
    double limit_ns = clr_quantile(times, tuning->program_count,
                                   fmin(MAX_TOLD / (double)tuning->program_count, 1));
    free(times);
    for (size_t i = 0; i < tuning->program_count; i++) {
        double time_ns;
        size_t row = fastest_row(&tuning->table, &tuning->programs[i], search->column, &time_ns);
        if (row == SIZE_MAX || time_ns > limit_ns)
            continue;
        const json_t *params = tuning->table.rows[row].params;
        own->next_start = json_array_size(tuning->spec->op->start);
        if (!clr_domain_point(own->domain, params, own->point) ||
            !clr_search_claim(own->search, own->point))
            continue;
        search->told++;
        CLR_TRY(clr_shape_search_score(own, params, CLR_TRIAL_OK, CLR_CAUSE_NONE, time_ns, NULL,
                                       true, error));
    }
    clr_tuning_announce_best(&search->tuning, own);
    return CLREC_OK;
}

static clrec_status begin(clr_range_tuning *tuning, size_t column, clrec_error *error)
{
    clr_range_search *search = clr_alloc(1, sizeof *search);
    tuning->searches = (clr_range_search **)clr_grow((void *)tuning->searches, tuning->search_count,
                                                     sizeof search);
    tuning->searches[tuning->search_count++] = search;
    search->column = column;
    search->adopted_at = UINT64_MAX;
    search->shapes = clr_must(json_pack("[O]", tuning->table.columns[column].shape));
    clr_tuning_options options = {.shapes = search->shapes,
                                  .search = tuning->job->tune.search,
                                  .race = !tuning->job->tune.no_race,
                                  .shared_journal = tuning->journal,
                                  .began_ns = tuning->began_ns,
                                  .deadline_ns = tuning->began_ns + tuning->limit_ns};
    /* The times that it is told would use up a budget, so that is counted here. */
    options.search.budget = 0;
    options.search.seed += tuning->search_count - 1 + tuning->resumed_count;
    CLR_TRY(clr_tuning_init(&search->tuning, tuning->session, tuning->spec, &options, error));
    search->began_ns = clr_now_ns();
    return tell_known_times(tuning, search, error);
}

static clrec_status take_finalists(clr_range_tuning *tuning, clr_range_search *search,
                                   clrec_error *error)
{
    const clr_final_round *final = &shape_search_of(search)->final;
    size_t rows = tuning->table.row_count;
    if (search->adopted_at == search->tuning.new_trials)
        return CLREC_OK;
    search->adopted_at = search->tuning.new_trials;
    for (size_t i = 0; i < final->count && i < FINALISTS_TAKEN; i++)
        CLR_TRY(clr_range_adopt(tuning, final->finalists[i].params, search->column, true, error));
    search->was_fruitful |= tuning->table.row_count > rows;
    return CLREC_OK;
}

static size_t searches_at_once(const clr_range_tuning *tuning)
{
    size_t count = clr_pool_worker_count(tuning->session->pool) / WORKERS_PER_SEARCH;
    return count < 1 ? 1 : count > MAX_AT_ONCE ? MAX_AT_ONCE : count;
}

/* One that has found nothing yet gets up to two trials a worker past the deadline. */
static bool has_had_its_turn(const clr_range_tuning *tuning, const clr_range_search *search,
                             int64_t deadline_ns)
{
    const clr_shape_search *own = shape_search_of(search);
    uint64_t trials = search->tuning.new_trials, budget = tuning->job->tune.search.budget;
    double planned = fmax(SEARCHES_PER_BINARY * (double)tuning->max_binaries, MIN_PLANNED);
    double turn_ns =
        (double)(deadline_ns - tuning->began_ns) * (double)searches_at_once(tuning) / planned;
    int64_t now_ns = clr_now_ns();
    if (budget && trials >= budget)
        return true;
    if (!own->final.count)
        return now_ns >= deadline_ns && trials >= 2 * clr_pool_worker_count(tuning->session->pool);
    /* The others are waiting for the first times. */
    if (tuning->roofline.launch_ns <= 0 && !tuning->program_count)
        return true;
    return now_ns >= deadline_ns ||
           (trials >= MIN_TRIALS && (double)(now_ns - search->began_ns) >= turn_ns);
}

static clrec_status attend(clr_range_tuning *tuning, clr_range_search *search, int64_t deadline_ns,
                           clrec_error *error)
{
    clr_shape_search *own = shape_search_of(search);
    if (search->tuning.failure.status != CLREC_OK)
        clr_range_note_failure(tuning, &search->tuning.failure);
    if (!tuning->trusted_variant)
        tuning->trusted_variant = json_incref(own->problem.reference_variant);
    if (!search->has_ended) {
        search->has_ended = own->stopped || has_had_its_turn(tuning, search, deadline_ns);
        uint64_t budget = tuning->job->tune.search.budget;
        search->was_cut_short =
            search->has_ended && !own->stopped && !(budget && search->tuning.new_trials >= budget);
        CLR_TRY(clr_tuning_check_spec(&search->tuning, search->has_ended, error));
    }
    return search->has_ended ? take_finalists(tuning, search, error) : CLREC_OK;
}

/* Whether the latest searches all ran to their end and found nothing new. */
static bool has_converged(const clr_range_tuning *tuning)
{
    size_t fruitless = 0;
    for (size_t i = 0; i < tuning->search_count; i++) {
        const clr_range_search *search = tuning->searches[i];
        if (search->has_ended)
            fruitless = search->was_cut_short || search->was_fruitful ? 0 : fruitless + 1;
    }
    return fruitless >= MAX_FRUITLESS || tuning->search_count == MAX_SEARCHES;
}

/* While one search is running, its winner may yet serve the other gaps. */
static size_t next_column(clr_range_tuning *tuning, size_t running, bool is_late)
{
    if (running >= searches_at_once(tuning) || tuning->search_count == MAX_SEARCHES)
        return SIZE_MAX;
    size_t gap = first_gap(tuning, is_late);
    if (gap != SIZE_MAX && (!running || tuning->roofline.launch_ns > 0))
        return gap;
    /* Where the loss is largest shows only once the first programs have been timed. */
    bool is_informed = tuning->search_count || !tuning->open_builds;
    return is_late || has_converged(tuning) || !is_informed ? SIZE_MAX : most_promising(tuning);
}

clrec_status clr_range_advance_searches(clr_range_tuning *tuning, int64_t deadline_ns,
                                        const char **stopped, clrec_error *error)
{
    size_t running = 0;
    for (size_t i = 0; i < tuning->search_count; i++) {
        CLR_TRY(attend(tuning, tuning->searches[i], deadline_ns, error));
        running += !tuning->searches[i]->has_ended;
    }
    bool is_late = clr_now_ns() >= deadline_ns;
    size_t column = next_column(tuning, running, is_late);
    if (column != SIZE_MAX) {
        CLR_TRY(begin(tuning, column, error));
        running++;
    }
    bool is_quiet = !clr_pool_open_jobs(tuning->session->pool);
    *stopped = running ? NULL : is_late ? "time_limit" : is_quiet ? "converged" : NULL;
    if (!clr_pool_wants_jobs(tuning->session->pool))
        return CLREC_OK;
    for (size_t i = 0, asked = 0; asked < running && i < tuning->search_count; i++) {
        clr_range_search *search = tuning->searches[tuning->next_search++ % tuning->search_count];
        bool more = false;
        if (search->has_ended)
            continue;
        CLR_TRY(clr_tuning_propose(&search->tuning, &more, error));
        asked = clr_pool_wants_jobs(tuning->session->pool) ? asked + 1 : running;
    }
    return CLREC_OK;
}

clrec_status clr_range_end_searches(clr_range_tuning *tuning, clrec_error *error)
{
    for (size_t i = 0; i < tuning->search_count; i++) {
        tuning->searches[i]->has_ended = true;
        CLR_TRY(take_finalists(tuning, tuning->searches[i], error));
    }
    return CLREC_OK;
}

void clr_range_clear_searches(clr_range_tuning *tuning)
{
    for (size_t i = 0; i < tuning->search_count; i++) {
        clr_tuning_clear(&tuning->searches[i]->tuning);
        json_decref(tuning->searches[i]->shapes);
        free(tuning->searches[i]);
    }
    free((void *)tuning->searches);
}
