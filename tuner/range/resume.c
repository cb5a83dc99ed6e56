#include "tuner/range/resume.h"

#include "records/base/json.h"
#include "records/select/shape_range.h"
#include "support/base/alloc.h"
#include "tuner/range/candidates.h"

#include <math.h>

enum { MAX_WINNERS = 256 };

typedef struct journal_reader {
    clr_range_tuning *tuning;
    json_t *winners; /* by the digest of a shape: {"shape", "params", "time_ns"} */
} journal_reader;

static clrec_status note_trial(void *context, const char *name, const clr_trial *trial,
                               clrec_error *error)
{
    (void)name, (void)error;
    const journal_reader *self = context;
    clr_range_tuning *tuning = self->tuning;
    if (!clr_digest_equal(&trial->op_key, &tuning->spec->op->key) ||
        !clr_digest_equal(&trial->identity->model_key,
                          &clr_pool_identity(tuning->session->pool)->model_key) ||
        clr_range_distance(tuning->range, trial->shape) > 1)
        return CLREC_OK;
    tuning->resumed_trials++;
    clr_digest key = clr_digest_of_json("shape", trial->shape);
    const json_t *best = json_object_get(self->winners, key.hex);
    if (trial->outcome == CLR_TRIAL_OK && (best ? trial->time_ns < clr_json_int(best, "time_ns", 0)
                                                : json_object_size(self->winners) < MAX_WINNERS))
        json_object_set_new(self->winners, key.hex,
                            json_pack("{sososI}", "shape", json_deep_copy(trial->shape), "params",
                                      json_deep_copy(trial->params), "time_ns",
                                      (json_int_t)trial->time_ns));
    return CLREC_OK;
}

/*
 * The nearest probe column at which the variant has the defines that it has at `shape`, or
 * SIZE_MAX. A shorter or longer run has other columns, and a tuning of one shape any.
 */
static size_t nearest_alike(clr_range_tuning *tuning, const json_t *shape, const json_t *params)
{
    const clr_range_table *table = &tuning->table;
    clr_problem problem;
    clrec_error ignored;
    clr_launch *home =
        clr_problem_init(&problem, tuning->spec, shape, tuning->session->hw, &ignored) == CLREC_OK
            ? clr_range_launch(tuning, &problem, params)
            : NULL;
    clr_column wanted = {0};
    for (size_t i = 0; i < table->axis_count; i++)
        wanted.sizes[i] = json_number_value(json_object_get(shape, table->axes[i].name));
    double least = INFINITY;
    size_t found = SIZE_MAX;
    for (size_t i = 0; home && i < tuning->probe_count; i++) {
        double distance = clr_table_distance(table, &wanted, &table->columns[i]);
        bool fits =
            table->columns[i].is_listed || tuning->shapes[i].bytes <= tuning->max_data_bytes;
        clr_launch *launch = fits && distance < least
                                 ? clr_range_launch(tuning, &tuning->shapes[i].problem, params)
                                 : NULL;
        if (launch && clr_digest_equal(&launch->build_key, &home->build_key)) {
            least = distance;
            found = i;
        }
        clr_launch_destroy(launch);
    }
    clr_launch_destroy(home);
    clr_problem_clear(&problem);
    return found;
}

static clrec_status adopt_winners(clr_range_tuning *tuning, json_t *winners, clrec_error *error)
{
    const char *key;
    json_t *winner;
    json_object_foreach (winners, key, winner) {
        const json_t *params = json_object_get(winner, "params");
        size_t column = nearest_alike(tuning, json_object_get(winner, "shape"), params);
        if (column == SIZE_MAX)
            continue;
        tuning->resumed_columns =
            clr_grow(tuning->resumed_columns, tuning->resumed_count, sizeof column);
        tuning->resumed_columns[tuning->resumed_count++] = column;
        CLR_TRY(clr_range_adopt(tuning, params, column, true, error));
    }
    return CLREC_OK;
}

/* Those of an earlier version of the spec are worth trying too, but have to pass a check first. */
static clrec_status adopt_selector(clr_range_tuning *tuning, clrec_error *error)
{
    clr_session *session = tuning->session;
    clr_path path = clr_path_of_selector(
        tuning->spec->op->name, &clr_pool_identity(session->pool)->model_key, tuning->range);
    clrec_error cause;
    clrec_status status = clr_selector_read(session->store, path.text, &tuning->before, &cause);
    if (status == CLREC_DAMAGED)
        clr_session_warn(session, cause.message);
    else if (status != CLREC_OK && status != CLREC_NOT_FOUND)
        return clr_fail(error, status, "%s", cause.message);
    bool has_passed = clr_json_has_string(tuning->before.body, "op_key", tuning->spec->op->key.hex);
    for (size_t i = 0; i < tuning->before.variant_count; i++) {
        const clr_selector_variant *variant = &tuning->before.variants[i];
        size_t column = nearest_alike(tuning, variant->shape, variant->params);
        if (column != SIZE_MAX)
            CLR_TRY(clr_range_adopt(tuning, variant->params, column, has_passed, error));
    }
    return CLREC_OK;
}

clrec_status clr_range_resume(clr_range_tuning *tuning, clrec_error *error)
{
    CLR_TRY(adopt_selector(tuning, error));
    journal_reader reader = {tuning, clr_must(json_object())};
    clrec_status status = clr_journal_read(tuning->session->store, tuning->spec->op->name,
                                           note_trial, &reader, NULL, error);
    if (status == CLREC_OK)
        status = adopt_winners(tuning, reader.winners, error);
    json_decref(reader.winners);
    return status;
}
