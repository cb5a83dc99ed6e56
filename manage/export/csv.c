/*
 * The "csv" format: one line for each trial, failed ones and those of earlier versions included. It
 * has a column for each parameter, then own_columns. time_ms comes first and is empty unless the
 * trial succeeded, which is the layout that `cltuner replay` reads.
 */
#include "manage/export/writer.h"

#include "records/base/json.h"
#include "support/base/alloc.h"

#include <inttypes.h>
#include <string.h>

static const char *const own_columns[] = {
    "time_ms", "status", "spread_ms", "launches", "build_ms", "elapsed_ms",
    "name",    "shape",  "device",    "driver",   "op_key",   "message",
};

typedef struct table {
    json_t *params; /* their names, as keys */
    clr_text rows;
    clr_text scratch;
    size_t row_count;
} table;

static void add_text(clr_text *out, const char *text)
{
    /* A spreadsheet runs a cell that starts like a formula, even inside quotes. */
    bool formula = *text && strchr("=+-@\t\r", *text);
    bool quoted = formula || text[strcspn(text, ",;\"\r\n\t")];
    clr_text_add(out, formula ? "\"'" : quoted ? "\"" : "");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        clr_text_append(out, text, (size_t)(quote - text));
        clr_text_add(out, "\"\"");
    }
    clr_text_add(out, text);
    clr_text_add(out, quoted ? "\"" : "");
}

static void add_value(table *csv, const json_t *json)
{
    if (json_is_string(json)) {
        add_text(&csv->rows, json_string_value(json));
        return;
    }
    clr_arena arena = {0};
    clr_value value;
    clr_text_consume(&csv->scratch, csv->scratch.size);
    if (json && clr_value_from_json(json, &arena, &value, NULL) == CLREC_OK)
        clr_value_repr(json_is_array(json) ? &csv->scratch : &csv->rows, &value);
    add_text(&csv->rows, clr_text_string(&csv->scratch));
    clr_arena_free(&arena);
}

/* Appends a time in milliseconds and a comma. A time of 0 leaves the field empty. */
static void add_ms(clr_text *out, int64_t ns)
{
    if (ns > 0)
        clr_text_printf(out, "%" PRId64 ".%06" PRId64, ns / 1000000, ns % 1000000);
    clr_text_add(out, ",");
}

static clrec_status note_params(void *context, const char *name, const clr_trial *trial,
                                clrec_error *error)
{
    (void)name;
    table *csv = context;
    csv->row_count++;
    return json_object_update_missing(csv->params, (json_t *)trial->params) == 0
               ? CLREC_OK
               : clr_fail_memory(error);
}

static clrec_status add_row(void *context, const char *name, const clr_trial *trial,
                            clrec_error *error)
{
    table *csv = context;
    clr_text *out = &csv->rows;
    for (void *at = json_object_iter(csv->params); at;
         at = json_object_iter_next(csv->params, at)) {
        add_value(csv, json_object_get(trial->params, json_object_iter_key(at)));
        clr_text_add(out, ",");
    }
    bool ok = trial->outcome == CLR_TRIAL_OK;
    add_ms(out, ok ? trial->time_ns : 0);
    clr_text_printf(out, "%s,", clr_outcome_name(trial->outcome));
    add_ms(out, ok ? trial->spread_ns : 0);
    clr_text_printf(out, "%" PRId64 ",", trial->launches);
    add_ms(out, trial->build_ns);
    add_ms(out, trial->elapsed_ns);
    clr_text_consume(&csv->scratch, csv->scratch.size);
    clr_json_assignments(&csv->scratch, trial->shape);
    const char *texts[] = {name, clr_text_string(&csv->scratch), trial->identity->name,
                           trial->identity->driver_version};
    for (size_t i = 0; i < CLR_COUNT(texts); i++) {
        add_text(out, texts[i]);
        clr_text_add(out, ",");
    }
    clr_text_printf(out, "%.16s,", trial->op_key.hex);
    /* A row stays on one line, for tools that count or filter lines. */
    clr_text_consume(&csv->scratch, csv->scratch.size);
    clr_text_add(&csv->scratch, trial->message ? trial->message : "");
    for (size_t i = 0; i < csv->scratch.size; i++)
        if (csv->scratch.data[i] == '\n' || csv->scratch.data[i] == '\r')
            csv->scratch.data[i] = ' ';
    add_text(out, clr_text_string(&csv->scratch));
    clr_text_add(out, "\n");
    return out->failed ? clr_fail_memory(error) : CLREC_OK;
}

/*
 * Keeps the columns' names distinct. A parameter called time_ms becomes params.time_ms, and any
 * other column that shares a parameter's name becomes trial.NAME. No parameter's name has a dot.
 */
static void add_header(clr_text *out, json_t *params)
{
    for (void *at = json_object_iter(params); at; at = json_object_iter_next(params, at)) {
        const char *key = json_object_iter_key(at);
        add_text(out, strcmp(key, own_columns[0]) == 0 ? "params.time_ms" : key);
        clr_text_add(out, ",");
    }
    clr_text_add(out, own_columns[0]);
    for (size_t i = 1; i < CLR_COUNT(own_columns); i++)
        clr_text_printf(out, ",%s%s", json_object_get(params, own_columns[i]) ? "trial." : "",
                        own_columns[i]);
    clr_text_add(out, "\n");
}

static clrec_status write_csv(const clr_export *request, clr_text *out, clrec_error *error)
{
    table csv = {.params = clr_must(json_object()), .rows = *out};
    clrec_status status = clr_select_trials(request->store, &request->selection, note_params, &csv,
                                            request->sink, error);
    if (status == CLREC_OK && !csv.row_count)
        status = clr_fail_unselected(request->store, &request->selection, "trial", error);
    if (status == CLREC_OK) {
        add_header(&csv.rows, csv.params);
        status = clr_select_trials(request->store, &request->selection, add_row, &csv, NULL, error);
    }
    *out = csv.rows;
    clr_text_free(&csv.scratch);
    json_decref(csv.params);
    return status;
}

const clr_export_format clr_export_format_csv = {
    .name = "csv", .of_trials = true, .write = write_csv};
