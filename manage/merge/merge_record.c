#include "manage/merge/merge_record.h"

#include "records/store/content.h"
#include "support/base/alloc.h"

#include <string.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_objects(const json_t *a, const json_t *b)
{
    const char *in_a = NULL, *in_b = NULL;
    for (;;) {
        in_a = clr_json_next_key(a, in_a);
        in_b = clr_json_next_key(b, in_b);
        if (!in_a || !in_b)
            return ORDER(in_a != NULL, in_b != NULL);
        int order = strcmp(in_a, in_b);
        if (!order)
            order = clr_json_compare(json_object_get(a, in_a), json_object_get(b, in_b));
        if (order)
            return order;
    }
}

int clr_json_compare(const json_t *a, const json_t *b)
{
    if (json_is_number(a) && json_is_number(b) && json_number_value(a) != json_number_value(b))
        return ORDER(json_number_value(a), json_number_value(b));
    if (json_typeof(a) != json_typeof(b))
        return ORDER(json_typeof(a), json_typeof(b));
    if (json_is_integer(a))
        return ORDER(json_integer_value(a), json_integer_value(b));
    if (json_is_string(a))
        return strcmp(json_string_value(a), json_string_value(b));
    if (json_is_object(a))
        return compare_objects(a, b);
    for (size_t i = 0; i < json_array_size(a) && i < json_array_size(b); i++) {
        int order = clr_json_compare(json_array_get(a, i), json_array_get(b, i));
        if (order)
            return order;
    }
    return ORDER(json_array_size(a), json_array_size(b));
}

static bool exists(const clr_record *record)
{
    return record->op_key.hex[0] != '\0';
}

/* The text of the record's file without its dates, which are merged separately. */
static clr_text text_without_dates(const clr_record *record)
{
    clr_record undated = *record;
    undated.first_tuned_ns = undated.op_since_ns = undated.spec_since_ns = 0;
    json_t *body = clr_record_body(&undated);
    clr_text text = {0};
    if (clr_envelope_dump(CLR_TYPE_RECORD, body, &text, NULL) != CLREC_OK)
        clr_must(NULL);
    json_decref(body);
    return text;
}

/* Negative if `a` is the better. */
static int compare_records(const clr_record *a, const clr_record *b)
{
    int order = ORDER(a->withdrawn != NULL, b->withdrawn != NULL);
    if (!order)
        order = ORDER(a->time_ns == 0, b->time_ns == 0);
    if (!order)
        order = ORDER(a->time_ns, b->time_ns);
    if (!order)
        order = clr_json_compare(a->params, b->params);
    if (!order)
        order = ORDER(b->binary_count, a->binary_count);
    if (!order) {
        clr_text text_a = text_without_dates(a), text_b = text_without_dates(b);
        order = strcmp(text_a.data, text_b.data);
        clr_text_free(&text_a);
        clr_text_free(&text_b);
    }
    return order ? order : ORDER(b->spec_since_ns, a->spec_since_ns);
}

/* The earlier of two dates, where 0 means unknown. */
static int64_t earlier(int64_t a_ns, int64_t b_ns)
{
    return !a_ns || (b_ns && b_ns < a_ns) ? b_ns : a_ns;
}

static void swap(clr_record *a, clr_record *b)
{
    clr_record held = *a;
    *a = *b;
    *b = held;
}

/* Leaves the better of two records of one version in `kept`, and empties `other`. */
static void join(clr_record *kept, clr_record *other)
{
    if (exists(other) && (!exists(kept) || compare_records(other, kept) < 0))
        swap(kept, other);
    if (exists(other) && other->op_since_ns > kept->op_since_ns)
        kept->op_since_ns = other->op_since_ns;
    clr_record_clear(other);
}

/* Reads the output's record. A missing or damaged one comes back empty, and so gets replaced. */
static clrec_status read_present(clr_store *out, const char *path, clr_record *record,
                                 clrec_error *error)
{
    clrec_error cause;
    return clr_skip_damaged(clr_record_read(out, path, record, &cause), &cause, NULL, error);
}

static clrec_status join_superseded(clr_store *out, clr_record *record, clrec_error *error)
{
    clr_record waiting;
    CLR_TRY(read_present(out, clr_path_of_superseded(record).text, &waiting, error));
    join(record, &waiting);
    return CLREC_OK;
}

static clrec_status write_record(clr_store *out, const char *path, const clr_record *record,
                                 clrec_error *error)
{
    json_t *body = clr_record_body(record);
    clrec_status status = clr_envelope_write(out, path, CLR_TYPE_RECORD, body, error);
    json_decref(body);
    return status;
}

/* Writes the winner to `path` and leaves it in `current`. Another version goes to superseded/. */
static clrec_status choose_current(clr_store *out, const char *path, clr_record *current,
                                   clr_record *incoming, clrec_error *error)
{
    int64_t first_tuned_ns = earlier(current->first_tuned_ns, incoming->first_tuned_ns);
    CLR_TRY(join_superseded(out, incoming, error));
    if (!exists(current) || clr_digest_equal(&current->op_key, &incoming->op_key)) {
        join(current, incoming);
    } else {
        CLR_TRY(join_superseded(out, current, error));
        int order = ORDER(incoming->op_since_ns, current->op_since_ns);
        if (order ? order > 0 : strcmp(incoming->op_key.hex, current->op_key.hex) > 0)
            swap(current, incoming);
        incoming->first_tuned_ns = 0;
        CLR_TRY(write_record(out, clr_path_of_superseded(incoming).text, incoming, error));
    }
    current->first_tuned_ns = first_tuned_ns;
    CLR_TRY(write_record(out, path, current, error));
    return clr_store_remove(out, clr_path_of_superseded(current).text, error);
}

clrec_status clr_merge_record(clr_store *out, clr_record *record, clr_merge_counts *counts,
                              clrec_error *error)
{
    clr_path path = clr_path_of_record(record->name, &record->identity.model_key, record->shape);
    int lock;
    CLR_TRY(clr_store_lock(out, record->name, &lock, error));
    clr_record current;
    clrec_status status = read_present(out, path.text, &current, error);
    clr_text before = exists(&current) ? text_without_dates(&current) : (clr_text){0};
    if (status == CLREC_OK)
        status = choose_current(out, path.text, &current, record, error);
    clr_store_unlock(lock);
    if (status == CLREC_OK) {
        clr_text after = text_without_dates(&current);
        counts->records_added += !before.data;
        counts->records_replaced += before.data && strcmp(before.data, after.data) != 0;
        clr_text_free(&after);
    }
    clr_text_free(&before);
    clr_record_clear(&current);
    return status;
}
