#include "manage/merge/merge_selector.h"

#include "manage/merge/merge_record.h"
#include "records/base/json.h"
#include "records/store/content.h"

static bool have_equal(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

static bool is_better(const json_t *a, const json_t *b)
{
    bool comparable = have_equal(a, b, "op_key") && have_equal(a, b, "list_key");
    int64_t time_a = clr_json_int(a, "time_ns", 0), time_b = clr_json_int(b, "time_ns", 0);
    int64_t date_a = clr_json_int(a, "tuned_ns", 0), date_b = clr_json_int(b, "tuned_ns", 0);
    if (comparable && time_a != time_b)
        return time_a < time_b;
    return date_a != date_b ? date_a > date_b : clr_json_compare(a, b) < 0;
}

/* From the worst to the best. */
typedef enum health { RECORD_LOST, RECORD_REFUTED, WHOLE } health;

static health health_of_record(const clr_selector *selector, size_t variant,
                               const clr_record *record)
{
    if (!clr_selector_variant_is(selector, variant, record) ||
        !clr_json_has_string(selector->body, "model_key", record->identity.model_key.hex))
        return RECORD_LOST;
    for (size_t i = 0; i < json_array_size(record->refuted); i++)
        if (clr_refutation_is_on(json_array_get(record->refuted, i), &record->identity.model_key))
            return RECORD_REFUTED;
    return record->withdrawn ? RECORD_REFUTED : WHOLE;
}

/* That of its worst variant, whose record may be in `out` or on its way there. */
static health health_of(const clr_selector *selector, clr_store *out,
                        const clr_record_list *incoming)
{
    health worst = WHOLE;
    for (size_t i = 0; i < selector->variant_count; i++) {
        clr_record stored;
        health found = clr_record_read(out, clr_selector_record_path(selector, i).text, &stored,
                                       NULL) == CLREC_OK
                           ? health_of_record(selector, i, &stored)
                           : RECORD_LOST;
        clr_record_clear(&stored);
        for (size_t k = 0; found == RECORD_LOST && k < incoming->count; k++)
            found = health_of_record(selector, i, &incoming->items[k]);
        worst = found < worst ? found : worst;
    }
    return worst;
}

/* A wrong variant is often a fast one, so speed only decides between equally healthy selectors. */
static bool displaces(const clr_selector *rival, const clr_selector *present, clr_store *out,
                      const clr_record_list *incoming)
{
    health of_rival = health_of(rival, out, incoming);
    health of_present = health_of(present, out, incoming);
    if (of_rival != of_present && have_equal(rival->body, present->body, "op_key"))
        return of_rival > of_present;
    return of_rival != RECORD_LOST && is_better(rival->body, present->body);
}

clrec_status clr_merge_selector(clr_store *out, const clr_selector *selector,
                                const clr_record_list *incoming, clrec_error *error)
{
    clr_selector present;
    clrec_error cause;
    clrec_status status = clr_skip_damaged(
        clr_selector_read(out, clr_selector_path(selector->body).text, &present, &cause), &cause,
        NULL, error);
    if (status == CLREC_OK && (!present.body || displaces(selector, &present, out, incoming)))
        status = clr_store_put_selector(out, selector->body, error);
    clr_selector_clear(&present);
    return status;
}

static clrec_status remove_if_orphan(clr_store *out, const clr_record *record, clrec_error *error)
{
    clr_path path = clr_path_of_record(record->name, &record->identity.model_key, record->shape);
    return clr_record_is_orphan(out, record) ? clr_store_remove(out, path.text, error) : CLREC_OK;
}

clrec_status clr_merge_make_way(clr_store *out, const clr_record *record, bool *wanted,
                                clrec_error *error)
{
    *wanted = !clr_record_is_orphan(out, record);
    if (!*wanted || !clr_record_range(record))
        return CLREC_OK;
    clr_record present;
    clrec_status status = clr_store_get_record(out, record->name, &record->identity.model_key,
                                               record->shape, &present, NULL) == CLREC_OK
                              ? remove_if_orphan(out, &present, error)
                              : CLREC_OK;
    clr_record_clear(&present);
    return status;
}

clrec_status clr_merge_drop_orphans(clr_store *out, const char *name, clrec_error *error)
{
    int lock;
    clr_record_list records = {0};
    CLR_TRY(clr_store_lock(out, name, &lock, error));
    clrec_status status = clr_store_list_records(out, name, NULL, NULL, &records, error);
    for (size_t i = 0; i < records.count && status == CLREC_OK; i++)
        status = remove_if_orphan(out, &records.items[i], error);
    clr_record_list_clear(&records);
    clr_store_unlock(lock);
    return status;
}
