#include "manage/export/describe.h"

#include "manage/journal/resources.h"
#include "records/device/target.h"
#include "records/store/content.h"
#include "support/base/alloc.h"
#include "support/text/label.h"

#include <stdlib.h>
#include <string.h>

static json_t *path_json(const clr_store *store, const clr_binary *binary)
{
    char *path = clr_store_binary_path(store, binary);
    json_t *json = clr_json_text(path);
    free(path);
    return json;
}

static json_t *record_json(const clr_store *store, const clr_record *record)
{
    json_t *json = clr_must(clr_record_body(record));
    json_t *binaries = json_object_get(json, "binaries");
    for (size_t i = 0; i < record->binary_count; i++)
        json_object_set_new(json_array_get(binaries, i), "path",
                            path_json(store, &record->binaries[i]));
    const json_t *first_step = json_array_get(record->steps, 0);
    clr_path own = clr_path_of_record(record->name, &record->identity.model_key, record->shape);
    char *path = clr_must(clr_format("%s/%s", clr_store_label(store), own.text));
    json_object_update_new(
        json,
        clr_must(json_pack("{sO? sO? sO? ss so}", "global", json_object_get(first_step, "global"),
                           "local", json_object_get(first_step, "local"), "binary",
                           json_object_get(json_array_get(binaries, 0), "path"), "model_key",
                           record->identity.model_key.hex, "path", clr_json_text(path))));
    free(path);
    return json;
}

json_t *clr_describe_records_json(const clr_store *store, const clr_record_list *records)
{
    json_t *array = clr_must(json_array());
    for (size_t i = 0; i < records->count; i++)
        json_array_append_new(array, record_json(store, &records->items[i]));
    return array;
}

static char *assignments(const json_t *object)
{
    clr_text text = {0};
    clr_json_assignments(&text, object);
    clr_text_add(&text, text.size ? "" : "-");
    return clr_must(clr_text_take(&text));
}

enum { COLUMNS = 6 };

static void fill_row(const clr_record *record, char *cells[COLUMNS])
{
    cells[0] = strdup(record->name);
    cells[1] = assignments(record->shape);
    cells[2] = strdup(record->identity.name);
    cells[3] = strdup(record->time_ns ? clr_label_time((double)record->time_ns).text : "-");
    cells[4] = strdup(clr_identity_is_target(&record->identity) ? "unverified"
                      : record->binary_count ? clr_binary_kind_name(record->binaries[0].kind)
                                             : "-");
    cells[5] = assignments(record->params);
}

/* Counts the characters of UTF-8, where printf would count bytes. */
static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xC0) != 0x80;
    return width;
}

void clr_describe_records_table(const clr_record_list *records, clr_text *out)
{
    static const char *const titles[COLUMNS] = {"NAME", "SHAPE",  "DEVICE",
                                                "TIME", "BINARY", "PARAMETERS"};
    size_t count = (records->count + 1) * COLUMNS, widths[COLUMNS] = {0};
    char **cells = (char **)clr_alloc(count, sizeof *cells);
    for (size_t i = 0; i < COLUMNS; i++)
        cells[i] = strdup(titles[i]);
    for (size_t i = 0; i < records->count; i++)
        fill_row(&records->items[i], cells + (i + 1) * COLUMNS);
    for (size_t i = 0; i < count; i++) {
        size_t width = width_of(clr_must(cells[i]));
        if (width > widths[i % COLUMNS])
            widths[i % COLUMNS] = width;
    }
    for (size_t i = 0; i < count; i++) {
        bool last = i % COLUMNS == COLUMNS - 1;
        clr_text_printf(out, "%s%*s%s", cells[i],
                        last ? 0 : (int)(widths[i % COLUMNS] - width_of(cells[i])), "",
                        last ? "\n" : "  ");
        free(cells[i]);
    }
    free((void *)cells);
}

static const char *check_in_words(const char *checked_against)
{
    static const char *const words[][2] = {
        {"reference", "against the reference kernel"},
        {"variant", "against a trusted variant"},
        {"expect", "against the expected data"},
        {"each_other", "only against other variants: the spec has no reference"},
        {"unverified", "only by `clrecords run`, on each model and driver that has a binary below"},
        {"nothing", "against nothing"},
    };
    for (size_t i = 0; i < CLR_COUNT(words); i++)
        if (strcmp(checked_against, words[i][0]) == 0)
            return words[i][1];
    return checked_against;
}

static void add_sizes(clr_text *out, const json_t *sizes)
{
    for (size_t i = 0; i < json_array_size(sizes); i++)
        clr_text_printf(out, "%s%lld", i ? " x " : "",
                        (long long)json_integer_value(json_array_get(sizes, i)));
    if (!json_array_size(sizes))
        clr_text_add(out, "chosen by the driver");
}

void clr_describe_work_sizes(const json_t *step, clr_text *out)
{
    clr_text_add(out, "global ");
    add_sizes(out, json_object_get(step, "global"));
    clr_text_add(out, ", local ");
    add_sizes(out, json_object_get(step, "local"));
}

static void add_time(clr_text *out, const clr_record *record)
{
    if (!record->time_ns) {
        clr_text_add(out, "  time        never timed\n");
        return;
    }
    double time_ns = (double)record->time_ns;
    clr_text_printf(out, "  time        %s +/- %s", clr_label_time(time_ns).text,
                    clr_label_time((double)record->spread_ns).text);
    if (record->flops > 0)
        clr_text_printf(out, ", %s",
                        clr_label_amount(record->flops / time_ns * 1e9, "FLOP/s").text);
    if (record->bytes > 0)
        clr_text_printf(out, ", %s", clr_label_amount(record->bytes / time_ns * 1e9, "B/s").text);
    clr_text_add(out, "\n");
}

static void add_limits(clr_text *out, const clr_record *record)
{
    if (record->withdrawn) {
        clr_text_printf(out, "  not served  %s\n", json_string_value(record->withdrawn));
        return;
    }
    for (size_t i = 0; i < json_array_size(record->refuted); i++) {
        const json_t *refutation = json_array_get(record->refuted, i);
        if (!clr_refutation_is_on(refutation, &record->identity.model_key))
            continue;
        char *shape = assignments(json_object_get(refutation, "shape"));
        clr_text_printf(out, "  serves      only the shapes where it passed: it was wrong at %s\n",
                        shape);
        free(shape);
        return;
    }
}

static void add_notes(clr_text *out, const json_t *notes)
{
    if (clr_resources_are_notable(json_object_get(notes, "resources"))) {
        clr_text_add(out, "  needs       ");
        clr_resources_describe(json_object_get(notes, "resources"), out);
        clr_text_add(out, "\n");
    }
    if (clr_json_string(notes, "parameters_from", NULL))
        clr_text_printf(out, "  from        %s\n  compiler    %s\n",
                        clr_json_string(notes, "parameters_from", ""),
                        clr_json_string(notes, "compiler", ""));
}

/* What to say of a binary beside its kind and size. */
static const char *standing_of(const clr_record *record, const clr_binary *binary)
{
    bool same_driver = clr_digest_equal(&binary->driver_key, &record->identity.driver_key);
    if (clr_identity_is_target(&record->identity))
        return same_driver ? ", unverified" : ", verified on one model and driver";
    return same_driver ? "" : ", of another driver";
}

void clr_describe_record(const clr_store *store, const clr_record *record, clr_text *out)
{
    const clr_identity *device = &record->identity;
    char *shape = assignments(record->shape), *params = assignments(record->params);
    clr_text_printf(out, "%s\n  shape       %s\n  parameters  %s\n", record->name, shape, params);
    free(shape);
    free(params);
    for (size_t i = 0; i < json_array_size(record->steps); i++) {
        const json_t *step = json_array_get(record->steps, i);
        clr_text_printf(out, "  launch      %s: ", clr_json_string(step, "kernel", "?"));
        clr_describe_work_sizes(step, out);
        clr_text_add(out, "\n");
    }
    add_time(out, record);
    add_notes(out, record->notes);
    clr_text_printf(out, "  checked     %s\n", check_in_words(record->checked_against));
    const json_t *gaps = json_object_get(record->notes, "unchecked");
    for (size_t i = 0; i < json_array_size(gaps); i++)
        clr_text_printf(out, "  unchecked   %s\n",
                        clr_json_string(json_array_get(gaps, i), "message", ""));
    add_limits(out, record);
    clr_text_printf(out, "  device      %s (%s, %u compute units, model %.16s)\n", device->name,
                    device->vendor, (unsigned)device->compute_units, device->model_key.hex);
    clr_text_printf(out, "  driver      %s (%s)\n", device->driver_version, device->device_version);
    clr_text_printf(out, "  source      %s/%s\n", clr_store_label(store),
                    clr_path_of_document(&record->document).text);
    for (size_t i = 0; i < record->binary_count; i++) {
        const clr_binary *binary = &record->binaries[i];
        clr_text_printf(out, "  binary      %s, %s%s: %s/%s\n", clr_binary_kind_name(binary->kind),
                        clr_label_amount((double)binary->size, "B").text,
                        standing_of(record, binary), clr_store_label(store),
                        clr_path_of_clbin(binary).text);
    }
    if (!record->binary_count)
        clr_text_add(out, "  binary      none: loading compiles the source\n");
}
