#include "tuner/session/summary.h"

#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/space/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With a larger spread, the few samples of a search can put a variant on either side of the cutoff.
 */
static const double MAX_QUIET_SPREAD = 0.1;

static json_t *rate(double amount, int64_t time_ns)
{
    return amount > 0 && time_ns > 0 ? json_real(amount / (double)time_ns * 1e9) : json_null();
}

json_t *clr_best_json(const clr_store *store, const clr_record *record)
{
    const json_t *first = json_array_get(record->steps, 0);
    const clr_binary *binary = record->binary_count ? &record->binaries[0] : NULL;
    char *path = binary ? clr_store_binary_path(store, binary) : NULL;
    const char *kind = !binary ? NULL : binary->kind == CLR_BINARY_NATIVE ? "native" : "portable";
    json_t *best = clr_must(json_pack(
        "{sOsIsIsOsO?sO?soss?sososs}", "params", record->params, "time_ns",
        (json_int_t)record->time_ns, "spread_ns", (json_int_t)record->spread_ns, "steps",
        record->steps, "global", json_object_get(first, "global"), "local",
        json_object_get(first, "local"), "binary", clr_json_text(path), "binary_kind", kind,
        "flops_per_s", rate(record->flops, record->time_ns), "bytes_per_s",
        rate(record->bytes, record->time_ns), "checked_against", record->checked_against));
    if (record->checks)
        json_object_set(best, "checks", record->checks);
    json_object_set_new(
        best, "noisy",
        json_boolean((double)record->spread_ns > MAX_QUIET_SPREAD * (double)record->time_ns));
    if (json_object_get(record->notes, "unchecked"))
        json_object_set(best, "unchecked", json_object_get(record->notes, "unchecked"));
    if (json_object_get(record->notes, "resources"))
        json_object_set(best, "resources", json_object_get(record->notes, "resources"));
    free(path);
    return best;
}

/*
 * Adds the share of the device's peak that the winner reaches: arithmetic or memory, whichever is
 * higher.
 */
static void add_ceiling_share(json_t *best, const json_t *bench)
{
    static const struct {
        const char *rate, *ceiling, *name;
    } ceilings[] = {{"flops_per_s", "fp32_flops_per_s", "FP32 rate"},
                    {"bytes_per_s", "memory_bytes_per_s", "memory bandwidth"}};
    for (size_t i = 0; i < CLR_COUNT(ceilings); i++) {
        double ceiling = clr_json_number(bench, ceilings[i].ceiling, 0);
        double share = ceiling > 0 ? clr_json_number(best, ceilings[i].rate, 0) / ceiling : 0;
        if (share > clr_json_number(best, "ceiling_share", 0)) {
            json_object_set_new(best, "ceiling_share", json_real(share));
            json_object_set_new(best, "ceiling", json_string(ceilings[i].name));
        }
    }
}

static json_t *counts_json(const uint64_t counts[CLR_OUTCOME_COUNT])
{
    json_t *object = clr_must(json_object());
    for (clr_outcome outcome = 0; outcome < CLR_OUTCOME_COUNT; outcome++)
        json_object_set_new(object, clr_outcome_name(outcome),
                            json_integer((json_int_t)counts[outcome]));
    return object;
}

static json_t *failures_json(const clr_shape_search *shape_search)
{
    json_t *object = clr_must(json_object());
    for (clr_outcome outcome = 0; outcome < CLR_OUTCOME_COUNT; outcome++)
        if (shape_search->first_failure[outcome].params)
            json_object_set_new(
                object, clr_outcome_name(outcome),
                json_pack("{sOso}", "params", shape_search->first_failure[outcome].params,
                          "message", clr_json_text(shape_search->first_failure[outcome].message)));
    return object;
}

static json_t *finalists_json(const clr_final_round *final)
{
    json_t *array = clr_must(json_array());
    for (size_t i = 0; i < final->count; i++) {
        const clr_finalist *finalist = &final->finalists[i];
        clr_estimate estimate = clr_samples_estimate(&finalist->samples);
        if (finalist->outcome == CLR_TRIAL_OK && finalist->samples.count)
            json_array_append_new(array, json_pack("{sOsIsI}", "params", finalist->params,
                                                   "time_ns", (json_int_t)estimate.median,
                                                   "spread_ns", (json_int_t)estimate.spread));
    }
    return array;
}

/* Whether all that the device can run of this space belongs to other shards. */
static bool is_empty_shard(const clr_tuning *tuning, const clr_shape_search *shape_search)
{
    return tuning->options.search.shard_count > 1 && shape_search->domain->valid > 0 &&
           !clr_shape_search_tried(shape_search) && strcmp(shape_search->stopped, "exhausted") == 0;
}

static json_t *shape_search_json(const clr_tuning *tuning, const clr_shape_search *shape_search)
{
    json_t *best = json_null();
    if (shape_search->final.has_record) {
        best = clr_best_json(tuning->session->store, &shape_search->final.record);
        add_ceiling_share(best, json_object_get(tuning->session->hw, "bench"));
    }
    clr_estimate all =
        clr_estimate_of(shape_search->times_ns, (size_t)shape_search->counts[CLR_TRIAL_OK]);
    json_t *object = clr_must(json_pack(
        "{sOsososIsossss?sIsIsoso}", "shape", shape_search->problem.env->shape, "best", best,
        "variants", counts_json(shape_search->counts), "resumed", (json_int_t)shape_search->resumed,
        "space", clr_count_json(shape_search->domain->valid), "strategy",
        clr_search_strategy(shape_search->search), "stopped", shape_search->stopped,
        "median_time_ns", (json_int_t)all.median, "tied", (json_int_t)shape_search->final.tied,
        "finalists", finalists_json(&shape_search->final), "first_failures",
        failures_json(shape_search)));
    if (is_empty_shard(tuning, shape_search))
        json_object_set_new(object, "empty_shard", json_true());
    if (shape_search->domain->valid <= 0) {
        clr_text why = {0};
        clr_space_why_empty(shape_search->space, &why);
        json_object_set_new(object, "why_empty", clr_json_text(clr_text_string(&why)));
        clr_text_free(&why);
    }
    return object;
}

static json_t *times_json(const clr_tuning *tuning)
{
    const clr_pool_totals *totals = clr_pool_totals_of(tuning->session->pool);
    int64_t ready_ns = totals->first_ready_ns && totals->first_ready_ns < tuning->searched_ns
                           ? totals->first_ready_ns
                           : tuning->searched_ns;
    int64_t other_ns = totals->busy_ns - totals->build_ns - totals->wait_ns - totals->device_ns -
                       totals->binary_ns;
    const struct {
        const char *key;
        int64_t ns;
    } rows[] = {{"wall_ns", tuning->ended_ns - tuning->options.began_ns},
                {"start_ns", ready_ns - tuning->options.began_ns},
                {"search_ns", tuning->searched_ns - ready_ns},
                {"finals_ns", tuning->ended_ns - tuning->searched_ns},
                {"workers_busy_ns", totals->busy_ns},
                {"workers_building_ns", totals->build_ns},
                {"workers_waiting_ns", totals->wait_ns},
                {"workers_measuring_ns", totals->device_ns},
                {"workers_reading_binaries_ns", totals->binary_ns},
                {"workers_other_ns", other_ns > 0 ? other_ns : 0}};
    json_t *object = clr_must(json_object());
    for (size_t i = 0; i < CLR_COUNT(rows); i++)
        json_object_set_new(object, rows[i].key, json_integer(rows[i].ns));
    return object;
}

json_t *clr_tuning_summary(const clr_tuning *tuning)
{
    const clr_pool *pool = tuning->session->pool;
    json_t *shapes = clr_must(json_array());
    uint64_t counts[CLR_OUTCOME_COUNT] = {0};
    uint64_t resumed = 0;
    for (size_t i = 0; i < tuning->shape_count; i++) {
        json_array_append_new(shapes, shape_search_json(tuning, &tuning->shape_searches[i]));
        for (size_t k = 0; k < CLR_OUTCOME_COUNT; k++)
            counts[k] += tuning->shape_searches[i].counts[k];
        resumed += tuning->shape_searches[i].resumed;
    }
    const json_t *first = json_array_get(shapes, 0);
    return clr_must(json_pack(
        "{sssssIsIsO?sosIsIsIsO?sO?sososbso}", "name", tuning->spec->op->name, "device",
        clr_pool_identity(pool)->name, "device_count", (json_int_t)clr_pool_device_count(pool),
        "workers", (json_int_t)clr_pool_worker_count(pool), "best", json_object_get(first, "best"),
        "variants", counts_json(counts), "builds", (json_int_t)clr_pool_totals_of(pool)->builds,
        "resumed", (json_int_t)resumed, "tried", (json_int_t)tuning->new_trials, "strategy",
        json_object_get(first, "strategy"), "stopped", json_object_get(first, "stopped"), "shapes",
        shapes, "time", times_json(tuning), "host_clock", clr_pool_totals_of(pool)->host_clock,
        "records", clr_json_text(clr_store_path(tuning->session->store))));
}

json_t *clr_session_empty_summary(void)
{
    const uint64_t counts[CLR_OUTCOME_COUNT] = {0};
    return clr_must(json_pack("{snsosisisis[]}", "best", "variants", counts_json(counts), "builds",
                              0, "resumed", 0, "tried", 0, "shapes"));
}

clr_search_progress clr_tuning_progress(const clr_tuning *tuning)
{
    clr_search_progress progress = {.name = tuning->spec->op->name,
                                    .best_ns = clr_shape_search_best_ns(&tuning->shape_searches[0]),
                                    .left_ns = INFINITY};
    for (size_t i = 0; i < tuning->shape_count; i++) {
        const clr_shape_search *shape_search = &tuning->shape_searches[i];
        uint64_t tried = clr_shape_search_tried(shape_search);
        progress.tried += tried;
        progress.failed += tried - shape_search->counts[CLR_TRIAL_OK];
        progress.planned += clr_search_planned(shape_search->search);
    }
    if (progress.planned < progress.tried)
        progress.planned = 0;
    int64_t now_ns = clr_now_ns();
    if (tuning->options.deadline_ns)
        progress.left_ns = fmax((double)(tuning->options.deadline_ns - now_ns), 0);
    if (progress.planned && tuning->new_trials) {
        int64_t ready_ns = clr_pool_totals_of(tuning->session->pool)->first_ready_ns;
        double trial_ns = (double)(now_ns - ready_ns) / (double)tuning->new_trials;
        progress.left_ns =
            fmin(progress.left_ns, (double)(progress.planned - progress.tried) * trial_ns);
    }
    return progress;
}
