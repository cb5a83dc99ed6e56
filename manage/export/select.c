#include "manage/export/select.h"

#include "manage/review/review.h"
#include "records/base/json.h"
#include "records/select/shape_range.h"
#include "records/store/selector_file.h"
#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

static bool covers(const json_t *shape, const json_t *wanted)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)wanted, key, value) {
        const json_t *present = json_object_get(shape, key);
        int64_t low, high;
        if (clr_range_bounds(present, &low, &high) && json_is_number(value) &&
            json_number_value(value) >= (double)low && json_number_value(value) <= (double)high)
            continue;
        bool mixed = json_is_number(present) && json_is_number(value) &&
                     json_typeof(present) != json_typeof(value);
        if (mixed ? json_number_value(present) != json_number_value(value)
                  : !json_equal(present, value))
            return false;
    }
    return true;
}

bool clr_selection_has(const clr_selection *selection, const clr_identity *identity,
                       const json_t *shape)
{
    const char *model = selection->model;
    if (model && !strcasestr(identity->name, model) &&
        (strlen(model) < 8 || strncmp(identity->model_key.hex, model, strlen(model)) != 0))
        return false;
    for (size_t i = 0; i < json_array_size(selection->shapes); i++)
        if (covers(shape, json_array_get(selection->shapes, i)))
            return true;
    return json_array_size(selection->shapes) == 0;
}

static void keep_selected(const clr_selection *selection, clr_record_list *list,
                          void (*withdrawn)(const clr_record *))
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        clr_record *record = &list->items[i];
        /* A range's records go together, if it holds a wanted shape. */
        bool keep = clr_selection_has(selection, &record->identity, record->shape) ||
                    (clr_record_range(record) &&
                     clr_selection_has(selection, &record->identity, clr_record_range(record)));
        if (keep && withdrawn && record->withdrawn) {
            withdrawn(record);
            keep = false;
        }
        if (keep)
            memmove(&list->items[kept++], record, sizeof *record);
        else
            clr_record_clear(record);
    }
    list->count = kept;
}

clrec_status clr_select_records(clr_store *store, const clr_selection *selection,
                                const clr_damage_sink *sink, clr_record_list *list,
                                clrec_error *error)
{
    CLR_TRY(clr_store_list_records(store, selection->name, NULL, sink, list, error));
    keep_selected(selection, list, NULL);
    return CLREC_OK;
}

clrec_status clr_select_served(clr_store *store, const clr_selection *selection,
                               const clr_damage_sink *sink, void (*withdrawn)(const clr_record *),
                               clr_record_list *list, clrec_error *error)
{
    CLR_TRY(clr_store_list_records(store, selection->name, NULL, sink, list, error));
    CLR_TRY(clr_review_list(store, list, error));
    keep_selected(selection, list, withdrawn);
    return CLREC_OK;
}

/* Whether source or options differ. op_key cannot tell, since data and tolerances change it too. */
static bool sources_differ(clr_store *store, const clr_record *a, const clr_record *b)
{
    clr_op *op_a = NULL, *op_b = NULL;
    bool differ = !clr_digest_equal(&a->op_key, &b->op_key) &&
                  clr_store_get_op(store, &a->document, &op_a, NULL) == CLREC_OK &&
                  clr_store_get_op(store, &b->document, &op_b, NULL) == CLREC_OK &&
                  !clr_digest_equal(&op_a->pipeline.key, &op_b->pipeline.key);
    clr_op_destroy(op_a);
    clr_op_destroy(op_b);
    return differ;
}

static bool share_name_and_model(const clr_record *a, const clr_record *b)
{
    return strcmp(a->name, b->name) == 0 &&
           clr_digest_equal(&a->identity.model_key, &b->identity.model_key);
}

bool clr_find_mixed_sources(clr_store *store, const clr_record_list *list, size_t *at,
                            const clr_record **a, const clr_record **b)
{
    for (*b = NULL; !*b && *at < list->count;) {
        *a = &list->items[(*at)++];
        for (; *at < list->count && share_name_and_model(*a, &list->items[*at]); ++*at)
            if (!*b && sources_differ(store, *a, &list->items[*at]))
                *b = &list->items[*at];
    }
    return *b != NULL;
}

typedef struct selector {
    const clr_selection *selection;
    clr_trial_visitor visit;
    void *context;
} selector;

static clrec_status visit_if_selected(void *context, const char *name, const clr_trial *trial,
                                      clrec_error *error)
{
    const selector *select = context;
    if (!clr_selection_has(select->selection, trial->identity, trial->shape))
        return CLREC_OK;
    return select->visit(select->context, name, trial, error);
}

clrec_status clr_select_trials(clr_store *store, const clr_selection *selection,
                               clr_trial_visitor visit, void *context, const clr_damage_sink *sink,
                               clrec_error *error)
{
    selector select = {selection, visit, context};
    return clr_journal_read(store, selection->name, visit_if_selected, &select, sink, error);
}

static void suggest(clr_text *out, const clr_record_list *all, const char *name)
{
    const char **names = (const char **)clr_alloc(all->count + 1, sizeof *names);
    size_t shown = 0;
    for (size_t i = 0; i < all->count; i++) {
        const clr_record *record = &all->items[i];
        names[i] = record->name;
        if (!name || strcmp(name, record->name) != 0 || ++shown > 3)
            continue;
        clr_text_add(out, shown == 1 ? "; there is one for " : ", and for ");
        clr_json_assignments(out, record->shape);
        clr_text_printf(out, " on %s", record->identity.name);
    }
    const char *closest = name && !shown ? clr_closest_word(name, names, all->count) : NULL;
    if (closest)
        clr_text_printf(out, "; did you mean %s?", closest);
    else if (all->count)
        clr_text_add(out, "; `clrecords list` shows what it has");
    else
        clr_text_add(out, "; `cltuner tune --records DIR` makes them");
    free((void *)names);
}

clrec_status clr_fail_unselected(clr_store *store, const clr_selection *selection, const char *what,
                                 clrec_error *error)
{
    clr_text text = {0};
    clr_text_printf(&text, "%s has no %s", clr_store_path(store), what);
    if (selection->name)
        clr_text_printf(&text, " of %s", selection->name);
    for (size_t i = 0; i < json_array_size(selection->shapes); i++) {
        clr_text_add(&text, i ? " or " : " for ");
        clr_json_assignments(&text, json_array_get(selection->shapes, i));
    }
    if (selection->model)
        clr_text_printf(&text, " on a device like \"%s\"", selection->model);
    clr_record_list all;
    if (clr_store_list_records(store, NULL, NULL, NULL, &all, NULL) == CLREC_OK)
        suggest(&text, &all, selection->name);
    clr_record_list_clear(&all);
    clr_error_set(error, CLREC_NOT_FOUND, "%s", clr_text_string(&text));
    clr_text_free(&text);
    return CLREC_NOT_FOUND;
}
