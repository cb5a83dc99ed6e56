#include "tuner/range/coverage.h"

#include "records/base/clock.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "tuner/range/searches.h"
#include "tuner/session/summary.h"

#include <math.h>
#include <stdlib.h>

json_t *clr_range_scores(const clr_range_tuning *tuning, bool listed)
{
    const clr_range_table *table = &tuning->table;
    json_t *scores = clr_must(json_array());
    for (size_t i = 0; tuning->fitted.choices && i < table->used_count; i++) {
        const clr_column *column = &table->columns[i];
        size_t variant = tuning->fitted.choices[i];
        clr_cell cell = variant == SIZE_MAX ? (clr_cell){0}
                                            : clr_table_get(table, tuning->fitted.rows[variant], i);
        if (!(listed ? column->is_listed : column->is_held_out) || column->best_ns <= 0 ||
            (variant != SIZE_MAX && cell.state != CLR_CELL_TIMED))
            continue;
        json_t *score = clr_must(json_pack("{sOsI}", "shape", column->shape, "best_ns",
                                           (json_int_t)llround(column->best_ns)));
        if (variant != SIZE_MAX) {
            json_object_set_new(score, "time_ns", json_integer(llroundf(cell.time_ns)));
            json_object_set_new(score, "variant", json_integer((json_int_t)variant));
        }
        json_array_append_new(scores, score);
    }
    return scores;
}

/* Takes over `scores`. A shape that is not served is the worst, and is left out of the mean. */
static json_t *summarize(json_t *scores)
{
    size_t count = json_array_size(scores), served = 0;
    double logs = 0, worst = count > 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *score = json_array_get(scores, i);
        double ratio =
            clr_json_number(score, "best_ns", 0) / clr_json_number(score, "time_ns", INFINITY);
        served += ratio > 0;
        logs += ratio > 0 ? log(ratio) : 0;
        worst = fmin(worst, ratio);
    }
    json_decref(scores);
    return clr_must(json_pack("{sIsfsf}", "shapes", (json_int_t)count, "geomean",
                              served ? exp(logs / (double)served) : 0, "worst", worst));
}

json_t *clr_range_coverage(const clr_range_tuning *tuning)
{
    if (tuning->keeps_before)
        return json_incref(json_object_get(tuning->before.body, "coverage"));
    const clr_fitted_selector *fitted = &tuning->fitted;
    const clr_range_table *table = &tuning->table;
    bool *is_used = clr_alloc(tuning->program_count, sizeof *is_used);
    json_int_t binaries = 0, unserved = 0;
    for (size_t i = 0; i < fitted->selector.variant_count; i++) {
        binaries += !is_used[table->rows[fitted->rows[i]].binary];
        is_used[table->rows[fitted->rows[i]].binary] = true;
    }
    free(is_used);
    for (size_t i = 0; i < table->used_count; i++)
        unserved += !fitted->choices || fitted->choices[i] == SIZE_MAX;
    return clr_must(json_pack(
        "{sIsIsIsIsoso*}", "binaries", binaries, "variants",
        (json_int_t)fitted->selector.variant_count, "sampled", (json_int_t)table->used_count,
        "unserved", unserved, "held_out", summarize(clr_range_scores(tuning, false)), "listed",
        table->columns[0].is_listed ? summarize(clr_range_scores(tuning, true)) : NULL));
}

/* Adds one search's new trials and first failures to the summary. */
static void add_search(json_t *summary, const clr_range_search *search)
{
    const clr_shape_search *own = search->tuning.shape_searches;
    for (clr_outcome outcome = 0; outcome < CLR_OUTCOME_COUNT; outcome++) {
        const char *name = clr_outcome_name(outcome);
        json_t *count = json_object_get(json_object_get(summary, "variants"), name);
        json_t *failures = json_object_get(summary, "first_failures");
        json_integer_set(count, json_integer_value(count) +
                                    (json_int_t)(own->counts[outcome] -
                                                 (outcome == CLR_TRIAL_OK ? search->told : 0)));
        if (own->first_failure[outcome].params && !json_object_get(failures, name))
            json_object_set_new(failures, name,
                                json_pack("{sOso}", "params", own->first_failure[outcome].params,
                                          "message",
                                          clr_json_text(own->first_failure[outcome].message)));
    }
    json_array_append(json_object_get(summary, "searched"), own->problem.env->shape);
    json_object_set_new(summary, "strategy", json_string(clr_search_strategy(own->search)));
}

static json_int_t count_timed(const clr_range_table *table)
{
    json_int_t count = 0;
    for (size_t row = 0; row < table->row_count; row++)
        for (size_t i = 0; i < table->rows[row].cell_count; i++)
            count += table->rows[row].cells[i].state == CLR_CELL_TIMED;
    return count;
}

json_t *clr_range_summary(const clr_range_tuning *tuning, const clr_record *best,
                          const char *stopped)
{
    /* With no shape searches, a tuning's summary has only what concerns the whole job. */
    clr_tuning whole = {.session = tuning->session,
                        .spec = tuning->spec,
                        .options.began_ns = tuning->began_ns,
                        .new_trials = clr_range_progress(tuning).tried,
                        .searched_ns = tuning->searched_ns,
                        .ended_ns = clr_now_ns()};
    json_t *summary = clr_tuning_summary(&whole);
    json_object_update_new(
        summary,
        clr_must(json_pack("{so?sIsssOsosIs[]s{}}", "best",
                           best ? clr_best_json(tuning->session->store, best) : NULL, "resumed",
                           (json_int_t)tuning->resumed_trials, "stopped", stopped, "range",
                           tuning->range, "coverage", clr_range_coverage(tuning), "timings",
                           count_timed(&tuning->table), "searched", "first_failures")));
    for (size_t i = 0; i < tuning->search_count; i++)
        add_search(summary, tuning->searches[i]);
    return summary;
}

clr_search_progress clr_range_progress(const clr_range_tuning *tuning)
{
    clr_search_progress progress = {
        .name = tuning->spec->op->name,
        .left_ns = fmax((double)(tuning->began_ns + tuning->limit_ns - clr_now_ns()), 0)};
    for (size_t i = 0; i < tuning->search_count; i++) {
        const clr_tuning *search = &tuning->searches[i]->tuning;
        progress.tried += search->new_trials;
        progress.failed += clr_shape_search_tried(search->shape_searches) -
                           search->shape_searches->counts[CLR_TRIAL_OK];
    }
    return progress;
}
