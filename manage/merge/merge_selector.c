#include "manage/merge/merge_selector.h"

#include "manage/merge/merge_record.h"
#include "records/base/json.h"
#include "records/store/content.h"

static bool is_better(const json_t *a, const json_t *b)
{
    bool comparable = json_equal(json_object_get(a, "op_key"), json_object_get(b, "op_key")) &&
                      json_equal(json_object_get(a, "list_key"), json_object_get(b, "list_key"));
    int64_t time_a = clr_json_int(a, "time_ns", 0), time_b = clr_json_int(b, "time_ns", 0);
    int64_t date_a = clr_json_int(a, "tuned_ns", 0), date_b = clr_json_int(b, "tuned_ns", 0);
    if (comparable && time_a != time_b)
        return time_a < time_b;
    return date_a != date_b ? date_a > date_b : clr_json_compare(a, b) < 0;
}

/* Whether `out` has all that the selector's records in `in` need, as it does after copying them. */
static bool can_be_loaded(clr_store *out, clr_store *in, const clr_selector *selector)
{
    bool whole = true;
    for (size_t i = 0; whole && i < selector->variant_count; i++) {
        clr_record record;
        whole = clr_record_read(in, clr_selector_record_path(selector, i).text, &record, NULL) ==
                CLREC_OK;
        for (size_t k = 0; whole && k < record.binary_count; k++) {
            clr_text bytes = {0};
            whole = clr_store_get_binary(out, &record.binaries[k], &bytes, NULL, NULL) == CLREC_OK;
            clr_text_free(&bytes);
        }
        clr_record_clear(&record);
    }
    return whole;
}

/* One that has lost records must not displace one that works. */
clrec_status clr_merge_selector(clr_store *out, clr_store *in, const char *path, clrec_error *error)
{
    clr_selector incoming, present;
    CLR_TRY(clr_selector_read(in, path, &incoming, error));
    clrec_error cause;
    clrec_status status =
        clr_skip_damaged(clr_selector_read(out, path, &present, &cause), &cause, NULL, error);
    if (status == CLREC_OK && (!present.body || (is_better(incoming.body, present.body) &&
                                                 can_be_loaded(out, in, &incoming))))
        status = clr_store_put_selector(out, incoming.body, error);
    clr_selector_clear(&incoming);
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
