/*
 * The page's data. A *search* is one version of an operation, for one shape on one model of device.
 * Its trials are rows of numbers, kept as text, in which values and logs are indexes into lists.
 */
#include "manage/journal/journal.h"
#include "manage/journal/resources.h"
#include "manage/report/report.h"
#include "records/base/clock.h"
#include "records/base/json.h"
#include "records/select/shape_range.h"
#include "records/store/record.h"
#include "records/store/selector_file.h"
#include "support/base/alloc.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Past the limit, only the first few failures of each search and kind keep their logs. */
enum { MAX_LOG_BYTES = 8 << 20, LOGS_ALWAYS_KEPT = 10, NO_LOG = -1, LOG_LEFT_OUT = -2 };

typedef struct search {
    json_t *head;
    json_t *params;    /* for each name, an object from a value's text to its index */
    json_t *drivers;   /* from a driver's description to its index */
    clr_digest driver; /* of the last trial */
    clr_text trials;
    size_t outcomes[CLR_OUTCOME_COUNT];
} search;

typedef struct gatherer {
    search *searches;
    json_t *search_numbers, *log_numbers;
    json_t *ranges;
    size_t log_bytes, damaged;
    clr_text scratch;
    clr_report_counts *counts;
    const clr_damage_sink *sink;
} gatherer;

/*
 * Returns the index of `text` in `numbers`, adding it if it is new. Objects keep their keys' order.
 */
static json_int_t number_of(json_t *numbers, const char *text)
{
    const json_t *known = json_object_get(numbers, text);
    if (known)
        return json_integer_value(known);
    json_int_t number = (json_int_t)json_object_size(numbers);
    if (json_object_set_new_nocheck(numbers, text, json_integer(number)) != 0)
        clr_must(NULL);
    return number;
}

static json_t *texts_of(json_t *numbers)
{
    json_t *texts = clr_must(json_array()), *number;
    const char *text;
    json_object_foreach (numbers, text, number)
        json_array_append_new(texts, clr_json_text(text));
    return texts;
}

static clr_text *empty_scratch(gatherer *self)
{
    clr_text_consume(&self->scratch, self->scratch.size);
    return &self->scratch;
}

/* A value as text, since JavaScript's numbers cannot hold every 64-bit integer. */
static const char *value_text(gatherer *self, const json_t *value)
{
    if (json_is_string(value))
        return json_string_value(value);
    char dumped[256];
    size_t flags = JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15);
    size_t size = json_dumpb(value, dumped, sizeof dumped, flags);
    clr_text *text = empty_scratch(self);
    if (size <= sizeof dumped) {
        clr_text_append(text, dumped, size);
    } else {
        json_dumpb(value, clr_must(clr_text_reserve(text, size)), size, flags);
        clr_text_grew(text, size);
    }
    return clr_text_string(text);
}

static json_t *pairs_of(gatherer *self, const json_t *object)
{
    json_t *pairs = clr_must(json_array()), *value;
    const char *name;
    json_object_foreach ((json_t *)object, name, value)
        json_array_append_new(pairs, json_pack("[ss]", name, value_text(self, value)));
    return pairs;
}

static search *find_search(gatherer *self, const char *name, const clr_trial *trial)
{
    const clr_identity *identity = trial->identity;
    clr_text *key = empty_scratch(self);
    clr_text_printf(key, "%s%s%s%s", trial->op_key.hex, identity->model_key.hex,
                    clr_digest_of_json("shape", trial->shape).hex, name);
    size_t count = json_object_size(self->search_numbers);
    size_t number = (size_t)number_of(self->search_numbers, clr_text_string(key));
    if (number == count) {
        self->searches = clr_grow(self->searches, count, sizeof *self->searches);
        self->searches[number] = (search){
            .head = clr_must(json_pack(
                "{so ss ss ss ss sI so}", "name", clr_json_text(name), "version", trial->op_key.hex,
                "model", identity->model_key.hex, "vendor", identity->vendor, "device",
                identity->name, "computeUnits", (json_int_t)identity->compute_units, "shape",
                pairs_of(self, trial->shape))),
            .params = clr_must(json_object()),
            .drivers = clr_must(json_object())};
    }
    search *found = &self->searches[number];
    if (!clr_digest_equal(&found->driver, &identity->driver_key)) {
        found->driver = identity->driver_key;
        clr_text_printf(empty_scratch(self), "%s (%s)", identity->driver_version,
                        identity->device_version);
        number_of(found->drivers, clr_text_string(&self->scratch));
    }
    return found;
}

static void add_record(gatherer *self, const clr_record *record)
{
    clr_trial place = {
        .op_key = record->op_key, .identity = &record->identity, .shape = record->shape};
    search *own = find_search(self, record->name, &place);
    json_t *shown =
        json_pack("{so sI sI sf sf ss sI}", "params", pairs_of(self, record->params), "timeNs",
                  (json_int_t)record->time_ns, "spreadNs", (json_int_t)record->spread_ns, "flops",
                  record->flops, "bytes", record->bytes, "checkedAgainst", record->checked_against,
                  "binaries", (json_int_t)record->binary_count);
    json_object_set_new(own->head, "record", clr_must(shown));
    self->counts->records++;
}

static void add_selector(gatherer *self, const clr_selector *selector)
{
    json_t *axes = clr_must(json_array()), *points = clr_must(json_array()), *score;
    size_t i;
    for (i = 0; i < selector->name_count; i++) {
        int64_t low, high;
        if (clr_range_bounds(json_object_get(selector->range, selector->names[i]), &low, &high))
            json_array_append_new(axes, json_pack("{ss sI sI}", "name", selector->names[i], "from",
                                                  (json_int_t)low, "to", (json_int_t)high));
    }
    json_array_foreach (json_object_get(selector->body, "held_out"), i, score)
        json_array_append_new(points,
                              json_pack("{so sI sI}", "shape",
                                        pairs_of(self, json_object_get(score, "shape")), "timeNs",
                                        (json_int_t)clr_json_int(score, "time_ns", 0), "bestNs",
                                        (json_int_t)clr_json_int(score, "best_ns", 1)));
    clr_range_describe(empty_scratch(self), selector->range);
    json_array_append_new(
        self->ranges,
        json_pack(
            "{ss ss ss sI so so}", "name", clr_json_string(selector->body, "name", ""), "device",
            clr_json_string(selector->body, "device", ""), "text", clr_text_string(&self->scratch),
            "binaries",
            (json_int_t)clr_json_int(json_object_get(selector->body, "coverage"), "binaries", 0),
            "axes", axes, "points", points));
}

static json_int_t log_number(gatherer *self, const char *log, size_t earlier_of_its_kind)
{
    if (!log || !*log)
        return NO_LOG;
    if (!json_object_get(self->log_numbers, log)) {
        if (self->log_bytes > MAX_LOG_BYTES && earlier_of_its_kind >= LOGS_ALWAYS_KEPT)
            return LOG_LEFT_OUT;
        self->log_bytes += strlen(log);
    }
    return number_of(self->log_numbers, log);
}

/* The order of a row's fields is repeated in page/data.js. */
static clrec_status add_trial(void *context, const char *name, const clr_trial *trial,
                              clrec_error *error)
{
    gatherer *self = context;
    search *own = find_search(self, name, trial);
    json_int_t log = log_number(self, trial->message, own->outcomes[trial->outcome]++);
    clr_text_printf(&own->trials,
                    "%s[%d,%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64
                    ",%" PRId64 ",%" JSON_INTEGER_FORMAT,
                    own->trials.size ? ",\n" : "", (int)trial->outcome, trial->time_ns,
                    trial->spread_ns, trial->launches, trial->limit_ns,
                    trial->build_ns / CLR_NS_PER_MS, trial->ended_ns / CLR_NS_PER_MS,
                    trial->elapsed_ns / CLR_NS_PER_MS, log);
    for (const char *const *key = clr_resource_keys; *key; key++)
        clr_text_printf(&own->trials, ",%" PRId64, clr_json_int(trial->resources, *key, -1));
    const char *param;
    json_t *member;
    json_object_foreach ((json_t *)trial->params, param, member)
        if (!json_object_get(own->params, param))
            json_object_set_new(own->params, param, clr_must(json_object()));
    json_object_foreach (own->params, param, member) {
        const json_t *value = json_object_get(trial->params, param);
        clr_text_printf(&own->trials, ",%" JSON_INTEGER_FORMAT,
                        value ? number_of(member, value_text(self, value)) : -1);
    }
    clr_text_add(&own->trials, "]");
    self->counts->trials++;
    return own->trials.failed || self->scratch.failed ? clr_fail_memory(error) : CLREC_OK;
}

static void count_damage(void *context, const clrec_error *damage)
{
    gatherer *self = context;
    self->damaged++;
    if (self->sink)
        self->sink->report(self->sink->context, damage);
}

/* Appends an object without its closing brace, so that more members can follow. */
static void add_open_object(clr_text *out, const json_t *object)
{
    char *text = clr_must(json_dumps(object, JSON_COMPACT));
    clr_text_append(out, text, strlen(text) - 1);
    free(text);
}

static void write_search(const search *own, clr_text *out)
{
    json_t *params = clr_must(json_array()), *values;
    const char *name;
    json_object_foreach (own->params, name, values)
        json_array_append_new(params,
                              json_pack("{ssso}", "name", name, "values", texts_of(values)));
    json_object_set_new(own->head, "params", params);
    json_object_set_new(own->head, "drivers", texts_of(own->drivers));
    add_open_object(out, own->head);
    clr_text_add(out, ",\"trials\":[");
    clr_text_add(out, clr_text_string(&own->trials));
    clr_text_add(out, "]}");
}

static void write_data(gatherer *self, const char *store_path, clr_text *out)
{
    json_t *outcomes = clr_must(json_array());
    for (int outcome = 0; outcome < CLR_OUTCOME_COUNT; outcome++)
        json_array_append_new(outcomes, json_string(clr_outcome_name((clr_outcome)outcome)));
    /* Only the folder's own name: the page is made to be passed on. */
    const char *slash = store_path ? strrchr(store_path, '/') : NULL;
    json_t *head = clr_must(json_pack("{si ss so sI so so}", "format", 1, "release", CLR_VERSION,
                                      "store", clr_json_text(slash ? slash + 1 : "bundle"),
                                      "damaged", (json_int_t)self->damaged, "outcomes", outcomes,
                                      "logs", texts_of(self->log_numbers)));
    json_object_set(head, "ranges", self->ranges);
    add_open_object(out, head);
    json_decref(head);
    clr_text_add(out, ",\"searches\":[");
    for (size_t i = 0; i < json_object_size(self->search_numbers); i++) {
        clr_text_add(out, i ? ",\n" : "\n");
        write_search(&self->searches[i], out);
    }
    clr_text_add(out, "]}");
}

static clrec_status gather(gatherer *self, clr_store *store, const char *name, clrec_error *error)
{
    clr_damage_sink sink = {count_damage, self};
    clr_record_list records;
    CLR_TRY(clr_store_list_records(store, name, NULL, &sink, &records, error));
    for (size_t i = 0; i < records.count; i++)
        add_record(self, &records.items[i]);
    clr_record_list_clear(&records);
    clr_selector_list selectors;
    CLR_TRY(clr_store_list_selectors(store, name, NULL, &sink, &selectors, error));
    for (size_t i = 0; i < selectors.count; i++)
        add_selector(self, &selectors.items[i]);
    clr_selector_list_clear(&selectors);
    CLR_TRY(clr_journal_read(store, name, add_trial, self, &sink, error));
    if (!json_object_size(self->search_numbers))
        return clr_fail(error, CLREC_NOT_FOUND,
                        "the store has no record or trial%s%s; `cltuner tune` makes them",
                        name ? " of " : "", name ? name : "");
    return CLREC_OK;
}

clrec_status clr_report_data(clr_store *store, const char *name, const clr_damage_sink *sink,
                             clr_text *data, clr_report_counts *counts, clrec_error *error)
{
    *counts = (clr_report_counts){0};
    gatherer self = {.search_numbers = clr_must(json_object()),
                     .log_numbers = clr_must(json_object()),
                     .ranges = clr_must(json_array()),
                     .counts = counts,
                     .sink = sink};
    clrec_status status = gather(&self, store, name, error);
    if (status == CLREC_OK)
        write_data(&self, clr_store_path(store), data);
    for (size_t i = 0; i < json_object_size(self.search_numbers); i++) {
        json_decref(self.searches[i].head);
        json_decref(self.searches[i].params);
        json_decref(self.searches[i].drivers);
        clr_text_free(&self.searches[i].trials);
    }
    free(self.searches);
    json_decref(self.search_numbers);
    json_decref(self.log_numbers);
    json_decref(self.ranges);
    clr_text_free(&self.scratch);
    return data->failed ? clr_fail_memory(error) : status;
}
