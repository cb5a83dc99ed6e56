#include "tuner/range/publish.h"

#include "records/base/clock.h"
#include "records/base/json.h"
#include "records/store/content.h"
#include "support/base/alloc.h"
#include "tuner/range/checks.h"
#include "tuner/range/coverage.h"
#include "tuner/range/fit/formula.h"
#include "tuner/session/finalize.h"
#include "tuner/session/publish.h"

#include <math.h>

/* Every tuning of a range has these leading shapes, however short it was. */
enum { COMMON_COLUMNS = 48, MIN_TIMED = 8 };
static const double CLEARLY_FASTER = 1.03, UNKNOWN_NS = 1e12;

static clrec_status publish_variant(clr_range_tuning *tuning, size_t variant, clr_record *record,
                                    clrec_error *error)
{
    size_t home = tuning->homes[variant];
    clr_final_round final = {.problem = &tuning->shapes[home].problem,
                             .count = 1,
                             .notes = clr_must(json_pack("{sO}", "range", tuning->range))};
    clr_cell cell = clr_table_get(&tuning->table, tuning->fitted.rows[variant], home);
    bool found;
    clrec_status status = clr_range_finalist(tuning, variant, final.finalists, error);
    if (status == CLREC_OK && cell.state == CLR_CELL_TIMED)
        clr_samples_add(&final.finalists[0].samples, cell.time_ns);
    if (status == CLREC_OK)
        status = clr_read_record(tuning->session, final.problem, &final.record, &found, error);
    if (status == CLREC_OK)
        status = clr_publish(tuning->session, &final, final.finalists, error);
    if (status == CLREC_OK && record)
        *record = clr_record_copy(&final.record);
    clr_final_round_clear(&final);
    return status;
}

/* Where nothing serves, or a formula rests on too little, it is taken to be very long. */
static double time_of_choice_ns(const clr_range_tuning *tuning, size_t column)
{
    const clr_range_table *table = &tuning->table;
    if (tuning->fitted.choices[column] == SIZE_MAX)
        return UNKNOWN_NS;
    size_t row = tuning->fitted.rows[tuning->fitted.choices[column]], timed = 0;
    if (clr_table_get(table, row, column).state == CLR_CELL_TIMED)
        return clr_table_get(table, row, column).time_ns;
    for (size_t i = 0; i < table->used_count; i++)
        timed += clr_table_get(table, row, i).state == CLR_CELL_TIMED;
    clr_formula formula = clr_formula_fit(table, row);
    return timed < MIN_TIMED ? UNKNOWN_NS : clr_formula_predict(&formula, table, row, column);
}

/* The geometric mean of the choices' times, by which a merge compares two selectors. */
static json_int_t typical_time_ns(const clr_range_tuning *tuning)
{
    const clr_range_table *table = &tuning->table;
    double logs = 0, weight = 0;
    for (size_t i = 0; i < COMMON_COLUMNS && i < table->used_count; i++) {
        double time_ns = time_of_choice_ns(tuning, i);
        logs += table->columns[i].weight * log(1 + time_ns);
        weight += table->columns[i].weight;
    }
    return llround(fmin(exp(logs / weight), 1e18));
}

/* Times are comparable only between selectors for the same list, or for none. */
static clr_digest list_key(const clr_range_tuning *tuning)
{
    return clr_digest_of_json("listed shapes", json_object_get(tuning->set, "listed"));
}

static bool is_intact(const clr_range_tuning *tuning, size_t variant, clr_record *record)
{
    return clr_record_read(tuning->session->store,
                           clr_selector_record_path(&tuning->before, variant).text, record,
                           NULL) == CLREC_OK &&
           clr_selector_variant_is(&tuning->before, variant, record) && !record->refuted &&
           !record->newest_spec && clr_record_is_ready(tuning->session, record);
}

/* If so, *general gets its first record. */
static bool is_earlier_better(const clr_range_tuning *tuning, clr_record *general)
{
    const json_t *body = tuning->before.body, *coverage = json_object_get(body, "coverage");
    /* Nothing says that the earlier choices keep to a limit on launches. */
    bool better = !tuning->has_refuted && !tuning->session->max_launch_ns &&
                  clr_json_has_string(body, "op_key", tuning->spec->op->key.hex) &&
                  clr_json_has_string(body, "list_key", list_key(tuning).hex) &&
                  clr_json_number(coverage, "binaries", INFINITY) <= (double)tuning->max_binaries &&
                  CLEARLY_FASTER * clr_json_number(body, "time_ns", INFINITY) <
                      (double)typical_time_ns(tuning);
    for (size_t i = tuning->before.variant_count; better && i-- > 0;) {
        clr_record_clear(general);
        better = is_intact(tuning, i, general);
    }
    if (!better)
        clr_record_clear(general);
    return better;
}

static clrec_status publish_selector(clr_range_tuning *tuning, clrec_error *error)
{
    clr_selector *selector = &tuning->fitted.selector;
    const clr_identity *identity = clr_pool_identity(tuning->session->pool);
    for (size_t i = 0; i < selector->variant_count; i++)
        json_object_update((json_t *)selector->variants[i].shape,
                           tuning->table.columns[tuning->homes[i]].shape);
    json_t *body = clr_must(json_pack("{sssssssssIsIso}", "name", tuning->spec->op->name, "device",
                                      identity->name, "model_key", identity->model_key.hex,
                                      "op_key", tuning->spec->op->key.hex, "tuned_ns",
                                      (json_int_t)clr_wall_ns(), "time_ns", typical_time_ns(tuning),
                                      "coverage", clr_range_coverage(tuning)));
    json_object_set_new(body, "list_key", json_string(list_key(tuning).hex));
    json_object_update(body, selector->body);
    json_object_set_new(body, "held_out", clr_range_scores(tuning, false));
    clrec_status status = clr_store_put_selector(tuning->session->store, body, error);
    json_decref(body);
    return status;
}

static bool is_home(const clr_range_tuning *tuning, const json_t *shape)
{
    for (size_t i = 0; i < tuning->fitted.selector.variant_count; i++)
        if (json_equal(tuning->table.columns[tuning->homes[i]].shape, shape))
            return true;
    return false;
}

static clrec_status remove_earlier_records(clr_range_tuning *tuning, clrec_error *error)
{
    clr_session *session = tuning->session;
    const char *name = tuning->spec->op->name;
    const clr_digest *model_key = &clr_pool_identity(session->pool)->model_key;
    clr_record_list records;
    CLR_TRY(clr_store_list_records(session->store, name, model_key, NULL, &records, error));
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < records.count && status == CLREC_OK; i++) {
        const clr_record *record = &records.items[i];
        if (!json_equal(clr_record_range(record), tuning->range) || is_home(tuning, record->shape))
            continue;
        for (size_t k = 0; k < record->binary_count; k++)
            clr_binary_cache_mark_unused(session, &record->binaries[k]);
        status = clr_store_remove(session->store,
                                  clr_path_of_record(name, model_key, record->shape).text, error);
    }
    clr_record_list_clear(&records);
    return status;
}

static clrec_status publish(clr_range_tuning *tuning, clr_record *general, clrec_error *error)
{
    tuning->keeps_before = is_earlier_better(tuning, general);
    if (tuning->keeps_before) {
        clr_session_warn(tuning->session, "the selector of an earlier run is faster, and stays");
    } else {
        for (size_t i = 0; i < tuning->fitted.selector.variant_count; i++)
            CLR_TRY(publish_variant(tuning, i, i ? NULL : general, error));
        CLR_TRY(publish_selector(tuning, error));
        CLR_TRY(remove_earlier_records(tuning, error));
    }
    return clr_binary_cache_sweep(tuning->session, tuning->spec->op->name, error);
}

clrec_status clr_range_publish(clr_range_tuning *tuning, clr_record *general, clrec_error *error)
{
    int lock;
    CLR_TRY(clr_store_lock(tuning->session->store, tuning->spec->op->name, &lock, error));
    clrec_status status = publish(tuning, general, error);
    clr_store_unlock(lock);
    return status;
}
