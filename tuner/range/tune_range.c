/* The range job: its phases, and how they share the time limit. */
#include "records/base/clock.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "tuner/range/candidates.h"
#include "tuner/range/checks.h"
#include "tuner/range/choice.h"
#include "tuner/range/coverage.h"
#include "tuner/range/long_launches.h"
#include "tuner/range/publish.h"
#include "tuner/range/resume.h"
#include "tuner/range/searches.h"
#include "tuner/range/sweeps.h"
#include "tuner/session/serving.h"
#include "tuner/session/tune_model.h"
#include "tuner/worker/protocol.h"

#include <math.h>
#include <stdlib.h>

/*
 * The shares of the time by which each phase ends: searching, timing the last finalists, and
 * timing what is kept at more shapes.
 */
static const double SEARCHED = 0.78, SETTLED = 0.81, WIDENED = 1;
/* Those are shares of what is left after a reserve for the checks and for storing. */
static const double RESERVE_SHARE = 0.06, MIN_RESERVE_NS = 5e9, MAX_RESERVE_SHARE = 0.25;
/* Both grow with the time limit. */
static const double PROBES_PER_S = 4, SHAPES_PER_S = 40, DATA_BYTES_PER_S = 1e6;
enum { MIN_PROBES = 48, MAX_PROBES = 512, MIN_SHAPES = 256, MAX_SHAPES = 4096, BLOCK_SHAPES = 256 };
enum { MEMORY_PER_DATA = 64 };
static const int64_t PROGRESS_PERIOD_NS = 100 * CLR_NS_PER_MS;

static int64_t time_at(const clr_range_tuning *tuning, double share)
{
    double limit_ns = (double)tuning->limit_ns;
    double reserve_ns =
        fmin(fmax(RESERVE_SHARE * limit_ns, MIN_RESERVE_NS), MAX_RESERVE_SHARE * limit_ns);
    return tuning->began_ns + (int64_t)(share * (limit_ns - reserve_ns));
}

static bool is_interrupted(const clr_range_tuning *tuning)
{
    return atomic_load(&tuning->session->interrupted);
}

static size_t scaled(const clr_range_tuning *tuning, double per_s, double least, double most)
{
    return (size_t)fmin(fmax(per_s * (double)tuning->limit_ns / 1e9, least), most);
}

static clrec_status step(clr_range_tuning *tuning, clrec_error *error)
{
    if (clr_now_ns() >= tuning->progress_due_ns) {
        clr_session_emit(tuning->session,
                         &(clr_session_event){.kind = CLR_SESSION_PROGRESS,
                                              .progress = clr_range_progress(tuning)});
        tuning->progress_due_ns = clr_now_ns() + PROGRESS_PERIOD_NS;
    }
    return clr_range_step(tuning, clr_pool_open_jobs(tuning->session->pool) ? 50 : 0, error);
}

/* Every worker holds the data of one searched or checked shape at a time. */
static void plan_workers(clr_range_tuning *tuning)
{
    double *bytes = clr_alloc(tuning->probe_count, sizeof *bytes);
    double memory = clr_json_number(tuning->session->hw, "global_mem_bytes", INFINITY), largest = 0;
    for (size_t i = 0; i < tuning->probe_count; i++)
        bytes[i] = tuning->shapes[i].bytes;
    tuning->max_data_bytes =
        fmax(fmin(DATA_BYTES_PER_S * (double)tuning->limit_ns / 1e9, memory / MEMORY_PER_DATA),
             clr_quantile(bytes, tuning->probe_count, 0.25));
    free(bytes);
    for (size_t i = 0; i < tuning->table.column_count; i++)
        if (tuning->table.columns[i].is_listed || tuning->shapes[i].bytes <= tuning->max_data_bytes)
            largest = fmax(largest, tuning->shapes[i].bytes);
    clr_footprint footprint = {.buffer_bytes = (uint64_t)largest,
                               .data_bytes = 2 * (uint64_t)largest};
    clr_pool_plan_workers(tuning->session->pool, &footprint, SIZE_MAX);
    clr_pool_start_finals_worker(tuning->session->pool);
}

static clrec_status prepare(clr_range_tuning *tuning, clrec_error *error)
{
    clr_session *session = tuning->session;
    size_t probes = scaled(tuning, PROBES_PER_S, MIN_PROBES, MAX_PROBES);
    size_t listed = json_array_size(json_object_get(tuning->set, "listed"));
    /* The shapes round a list only fill in, and must not take the time of those that are in it. */
    size_t drawn_probes = listed ? probes / 2 : probes;
    CLR_TRY(clr_sample_shapes(tuning->spec, tuning->set, session->hw,
                              scaled(tuning, SHAPES_PER_S, MIN_SHAPES, MAX_SHAPES), drawn_probes,
                              &tuning->table, &tuning->shapes, error));
    clr_table_use(&tuning->table, drawn_probes + (listed < MAX_PROBES ? listed : MAX_PROBES));
    tuning->probe_count = tuning->table.used_count;
    plan_workers(tuning);
    clr_case_plan plan = {.env = tuning->shapes[0].problem.env,
                          .blobs = tuning->spec->blobs,
                          .reference_kind = CLR_EXPECTED_NO_DATA};
    CLR_TRY(clr_pool_add_case(session->pool, &plan, &tuning->sweep_case, NULL, error));
    CLR_TRY(clr_journal_open(session->store, tuning->spec->op->name, &tuning->journal, error));
    clr_range_list_launch_values(tuning);
    return CLREC_OK;
}

/* Without a reference, nothing can be checked before the first search has found whom to trust. */
static clrec_status adopt_known_variants(clr_range_tuning *tuning, bool *done, clrec_error *error)
{
    bool needs_trusted = tuning->spec->op->reference_kind == CLR_REFERENCE_EACH_OTHER;
    if (*done || (needs_trusted && !tuning->trusted_variant))
        return CLREC_OK;
    *done = true;
    CLR_TRY(clr_range_resume(tuning, error));
    return clr_range_adopt_start(tuning, error);
}

/* The programs that build soonest are seldom the fastest. */
static bool awaits_favourite(const clr_range_tuning *tuning)
{
    if (!tuning->favourite)
        return false;
    const clr_range_program *program = &tuning->programs[tuning->favourite - 1];
    return program->state != CLR_PROGRAM_FAILED && !program->has_run && !program->is_settled;
}

static clrec_status search(clr_range_tuning *tuning, const char **stopped, clrec_error *error)
{
    bool has_adopted = false;
    for (;;) {
        CLR_TRY(adopt_known_variants(tuning, &has_adopted, error));
        clr_range_sweep(tuning);
        CLR_TRY(clr_range_advance_searches(tuning, time_at(tuning, SEARCHED), stopped, error));
        bool is_sweeping = clr_range_sweep(tuning);
        if (is_interrupted(tuning))
            *stopped = "interrupted";
        /* Until something has been timed, every program that is on its way may still fail. */
        bool is_waiting = (tuning->roofline.launch_ns <= 0 || awaits_favourite(tuning)) &&
                          (is_sweeping || tuning->open_builds);
        if (*stopped && (!is_waiting || is_interrupted(tuning)))
            break;
        CLR_TRY(step(tuning, error));
    }
    tuning->searched_ns = clr_now_ns();
    CLR_TRY(adopt_known_variants(tuning, &has_adopted, error));
    return clr_range_end_searches(tuning, error);
}

static bool has_untimed_listed(const clr_range_tuning *tuning)
{
    for (size_t i = 0; i < tuning->table.used_count; i++)
        if (tuning->table.columns[i].is_listed && tuning->table.columns[i].best_ns <= 0)
            return true;
    return false;
}

/* Times what is due until the deadline, but in any case until there is enough to choose from. */
static clrec_status sweep_until(clr_range_tuning *tuning, int64_t deadline_ns, clrec_error *error)
{
    clr_range_unsettle(tuning);
    for (;;) {
        bool is_late = clr_now_ns() >= deadline_ns || is_interrupted(tuning);
        bool must_go_on = tuning->roofline.launch_ns <= 0 ||
                          (has_untimed_listed(tuning) && !is_interrupted(tuning));
        bool is_busy = is_late && !must_go_on ? tuning->open_sweeps
                                              : clr_range_sweep(tuning) || tuning->open_builds;
        if (!is_busy)
            return CLREC_OK;
        CLR_TRY(step(tuning, error));
    }
}

/* The earlier selector's variants must have their turn, or a short run could replace a better one.
 */
static clrec_status settle(clr_range_tuning *tuning, clrec_error *error)
{
    double share = tuning->before.body ? WIDENED : SETTLED;
    CLR_TRY(sweep_until(tuning, time_at(tuning, share), error));
    clr_pool_cancel(tuning->session->pool, false);
    while (clr_pool_open_jobs(tuning->session->pool))
        CLR_TRY(step(tuning, error));
    return CLREC_OK;
}

/* More binaries than will stay are timed at first, since the further shapes choose better. */
static clrec_status widen(clr_range_tuning *tuning, clrec_error *error)
{
    clr_range_table *table = &tuning->table;
    int64_t deadline_ns = time_at(tuning, WIDENED), block_ns = 0;
    int64_t halfway_ns = (clr_now_ns() + deadline_ns) / 2;
    bool is_narrow = false;
    tuning->only_kept = true;
    while (table->used_count < table->column_count && !is_interrupted(tuning) &&
           (clr_now_ns() + block_ns < deadline_ns || table->columns[table->used_count].is_listed)) {
        int64_t began_ns = clr_now_ns();
        if (!is_narrow && began_ns >= halfway_ns)
            is_narrow = clr_range_keep(tuning, tuning->max_binaries, true);
        clr_table_use(table,
                      table->used_count + (tuning->probe_count < BLOCK_SHAPES ? tuning->probe_count
                                                                              : BLOCK_SHAPES));
        CLR_TRY(sweep_until(tuning, deadline_ns, error));
        block_ns = clr_now_ns() - began_ns;
    }
    return CLREC_OK;
}

static clrec_status keep_unrefuted(clr_range_tuning *tuning, size_t max_binaries, bool narrow,
                                   bool *found, clrec_error *error)
{
    for (bool any_refuted = true; any_refuted; narrow = false) {
        *found = clr_range_keep(tuning, max_binaries, narrow) ||
                 (narrow && clr_range_keep(tuning, max_binaries, false));
        if (!*found)
            break;
        CLR_TRY(clr_range_ban_refuted(tuning, &any_refuted, error));
    }
    return CLREC_OK;
}

/* Each choice must have a time of its own to be scored by, or to be held to a limit. */
static clrec_status time_choices(clr_range_tuning *tuning, clrec_error *error)
{
    bool has_limit = tuning->session->max_launch_ns;
    size_t count = has_limit ? tuning->table.used_count : tuning->probe_count;
    for (size_t i = 0; i < count && !is_interrupted(tuning); i++) {
        const clr_column *column = &tuning->table.columns[i];
        bool is_scored = (column->is_held_out || column->is_listed) && column->best_ns > 0;
        if ((has_limit || is_scored) && tuning->fitted.choices[i] != SIZE_MAX)
            clr_range_sweep_cell(tuning, tuning->fitted.rows[tuning->fitted.choices[i]], i);
    }
    while (tuning->open_sweeps)
        CLR_TRY(step(tuning, error));
    return CLREC_OK;
}

static bool any_variant_is_banned(const clr_range_tuning *tuning)
{
    for (size_t i = 0; i < tuning->fitted.selector.variant_count; i++)
        if (tuning->table.rows[tuning->fitted.rows[i]].is_banned)
            return true;
    return false;
}

/* Leaves `fitted` empty if no variant passes. */
static clrec_status fit_and_check(clr_range_tuning *tuning, clrec_error *error)
{
    int64_t end_ns = tuning->began_ns + tuning->limit_ns;
    int64_t deadline_ns = end_ns - (end_ns - time_at(tuning, WIDENED)) / 3;
    for (bool narrow = true, passed = false; !passed; narrow = false) {
        bool found;
        clr_fitted_selector_clear(&tuning->fitted);
        CLR_TRY(keep_unrefuted(tuning, tuning->max_binaries, narrow, &found, error));
        if (!found)
            break;
        if (!narrow)
            CLR_TRY(sweep_until(tuning, clr_now_ns() + tuning->limit_ns / 50, error));
        if (tuning->table.rows[tuning->general].is_banned)
            continue;
        CLR_TRY(clr_range_fit(tuning, error));
        CLR_TRY(time_choices(tuning, error));
        if (clr_range_ban_long_choices(tuning))
            continue;
        CLR_TRY(clr_range_check(tuning, deadline_ns, &passed, error));
        passed &= !any_variant_is_banned(tuning);
    }
    return CLREC_OK;
}

/* Of a list, only the shapes that the user named count. */
static void warn_of_unserved(const clr_range_tuning *tuning)
{
    const clr_column *columns = tuning->table.columns, *first = NULL;
    size_t count = 0, unserved = 0;
    for (; count < tuning->table.used_count && columns[count].is_listed == columns->is_listed;
         count++) {
        unserved += tuning->fitted.choices[count] == SIZE_MAX;
        first = first || !unserved ? first : &columns[count];
    }
    if (!first)
        return;
    clr_text text = {0};
    clr_text_printf(&text, "no binary serves %zu of the %zu %s shapes, such as ", unserved, count,
                    columns->is_listed ? "listed" : "sampled");
    clr_json_assignments(&text, first->shape);
    clr_text_add(&text,
                 "; 'clrecords explain' names the define or the constraint in the way, and a "
                 "higher --max-binaries may help");
    clr_session_warn(tuning->session, clr_text_string(&text));
    clr_text_free(&text);
}

static clrec_status run(clr_range_tuning *tuning, const char **stopped, clr_record *general,
                        clrec_error *error)
{
    bool found;
    CLR_TRY(prepare(tuning, error));
    CLR_TRY(search(tuning, stopped, error));
    CLR_TRY(settle(tuning, error));
    CLR_TRY(keep_unrefuted(tuning, tuning->max_binaries + tuning->max_binaries / 2, false, &found,
                           error));
    if (found)
        CLR_TRY(widen(tuning, error));
    CLR_TRY(fit_and_check(tuning, error));
    clr_range_warn_of_long_launches(tuning);
    if (!tuning->fitted.choices)
        return CLREC_OK;
    CLR_TRY(clr_range_publish(tuning, general, error));
    if (!tuning->keeps_before)
        warn_of_unserved(tuning);
    return CLREC_OK;
}

static void clear(clr_range_tuning *tuning)
{
    clr_range_clear_searches(tuning);
    for (size_t i = 0; i < tuning->table.column_count; i++)
        clr_sampled_shape_clear(&tuning->shapes[i]);
    for (size_t i = 0; i < tuning->program_count; i++) {
        clr_binaries_clear(&tuning->programs[i].binaries);
        free(tuning->programs[i].rows);
    }
    if (tuning->journal)
        clr_journal_close(tuning->journal);
    clr_table_clear(&tuning->table);
    clr_fitted_selector_clear(&tuning->fitted);
    clr_selector_clear(&tuning->before);
    clr_map_clear(&tuning->program_of_key);
    clr_map_clear(&tuning->known_rows);
    clr_map_clear(&tuning->checked);
    json_decref(tuning->audits);
    json_decref(tuning->launch_values);
    json_decref(tuning->trusted_variant);
    free(tuning->shapes);
    free(tuning->programs);
    free(tuning->resumed_columns);
    free(tuning->homes);
}

static clrec_status tune_set(clr_session *session, const clr_range_job *job, const json_t *set,
                             int64_t began_ns, int64_t limit_ns, clrec_error *error)
{
    clr_range_tuning tuning = {.session = session,
                               .job = job,
                               .spec = job->tune.spec,
                               .set = set,
                               .range = json_object_get(set, "range"),
                               .limits = clr_limits_from_hw(session->hw),
                               .compute_units = clr_pool_identity(session->pool)->compute_units,
                               .max_binaries =
                                   job->max_binaries ? job->max_binaries : CLR_DEFAULT_MAX_BINARIES,
                               .began_ns = began_ns,
                               .limit_ns = limit_ns};
    const char *stopped = NULL;
    clr_record general = {0};
    clrec_status status = run(&tuning, &stopped, &general, error);
    clr_pool_cancel(session->pool, true);
    /* A tuning that failed half way may still have refuted a record. */
    if (tuning.journal) {
        clrec_status reviewed = clr_session_review(session, &tuning.shapes[0].problem, true,
                                                   status == CLREC_OK ? error : NULL);
        status = status == CLREC_OK ? reviewed : status;
    }
    if (job->times)
        clr_table_write_csv(&tuning.table, job->times);
    if (status == CLREC_OK)
        clr_session_emit_result(
            session, clr_range_summary(&tuning, general.params ? &general : NULL, stopped));
    clr_record_clear(&general);
    clear(&tuning);
    return status;
}

/* The models and the sets share the time, and what one leaves over goes to the rest. */
clrec_status clr_session_tune_range(clr_session *session, const clr_range_job *job,
                                    clrec_error *error)
{
    const clr_tune_job *tune = &job->tune;
    double limit_s = tune->time_limit_s > 0         ? tune->time_limit_s
                     : tune->spec->time_limit_s > 0 ? tune->spec->time_limit_s
                                                    : CLR_DEFAULT_RANGE_TIME_LIMIT_S;
    int64_t began_ns = tune->began_ns ? tune->began_ns : clr_now_ns();
    int64_t end_ns = began_ns + (int64_t)(1e9 * limit_s);
    size_t sets = json_array_size(job->sets), count = sets * clr_pool_model_count(session->pool);
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < count && status == CLREC_OK; i++, began_ns = clr_now_ns()) {
        json_t *hw = NULL;
        int64_t limit_ns = (end_ns - began_ns) / (int64_t)(count - i);
        clr_session_choose_model(session, i / sets);
        status = clr_tune_job_hw(session->pool, tune, &hw, error);
        session->hw = hw;
        if (status == CLREC_OK)
            status = tune_set(session, job, json_array_get(job->sets, i % sets), began_ns,
                              limit_ns > 0 ? limit_ns : 1, error);
        session->hw = clr_pool_hw(session->pool);
        json_decref(hw);
        if (atomic_load(&session->interrupted))
            break;
    }
    atomic_store(&session->interrupted, false);
    return status;
}
