#include "records/store/selector_file.h"

#include "records/base/json.h"
#include "records/store/content.h"

#include <stdlib.h>
#include <string.h>

static const char *name_of(const json_t *body)
{
    return clr_json_string(body, "name", "");
}

/* Zeros if it has none. */
static clr_digest model_of(const json_t *body)
{
    clr_digest model_key;
    bool valid = clr_digest_parse(clr_json_string(body, "model_key", NULL), &model_key);
    return valid ? model_key : (clr_digest){{0}};
}

clr_path clr_selector_path(const json_t *body)
{
    clr_digest model_key = model_of(body);
    return clr_path_of_selector(name_of(body), &model_key, json_object_get(body, "range"));
}

clrec_status clr_selector_read(clr_store *store, const char *path, clr_selector *selector,
                               clrec_error *error)
{
    *selector = (clr_selector){0};
    json_t *body;
    CLR_TRY(clr_envelope_read(store, path, CLR_TYPE_SELECTOR, &body, error));
    clrec_error cause;
    clrec_status status = clr_selector_parse(body, selector, &cause);
    if (status == CLREC_NO_MEMORY)
        status = clr_fail_memory(error);
    else if (status != CLREC_OK)
        status = clr_fail_damaged(error, store, path, cause.message);
    else if (strcmp(clr_selector_path(body).text, path) != 0)
        status =
            clr_fail_damaged(error, store, path, "it holds another selector than its name says");
    json_decref(body);
    if (status != CLREC_OK)
        clr_selector_clear(selector);
    return status;
}

clrec_status clr_store_put_selector(clr_store *store, const json_t *body, clrec_error *error)
{
    return clr_envelope_write(store, clr_selector_path(body).text, CLR_TYPE_SELECTOR, body, error);
}

void clr_selector_list_clear(clr_selector_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        clr_selector_clear(&list->items[i]);
    free(list->items);
    *list = (clr_selector_list){0};
}

static clrec_status read_selector(clr_store *store, const char *path, void *item,
                                  clrec_error *error)
{
    return clr_selector_read(store, path, item, error);
}

clrec_status clr_store_list_selectors(clr_store *store, const char *name,
                                      const clr_digest *model_key, const clr_damage_sink *sink,
                                      clr_selector_list *list, clrec_error *error)
{
    static const clr_listed_kind selectors = {CLR_FILE_SELECTOR, clr_path_of_selectors,
                                              read_selector, sizeof(clr_selector)};
    void *items;
    size_t count;
    clrec_status status =
        clr_store_read_all(store, &selectors, name, model_key, sink, &items, &count, error);
    *list = (clr_selector_list){.items = items, .count = count};
    if (status != CLREC_OK)
        clr_selector_list_clear(list);
    return status;
}

const json_t *clr_record_range(const clr_record *record)
{
    const json_t *range = json_object_get(record->notes, "range");
    return json_is_object(range) ? range : NULL;
}

clr_path clr_selector_record_path(const clr_selector *selector, size_t variant)
{
    clr_digest model_key = model_of(selector->body);
    return clr_path_of_record(name_of(selector->body), &model_key,
                              selector->variants[variant].shape);
}

bool clr_selector_variant_is(const clr_selector *selector, size_t variant, const clr_record *record)
{
    return json_equal(selector->variants[variant].shape, record->shape) &&
           json_equal(selector->variants[variant].params, record->params) &&
           strcmp(clr_json_string(selector->body, "op_key", ""), record->op_key.hex) == 0;
}

bool clr_record_is_orphan(clr_store *store, const clr_record *record)
{
    const json_t *range = clr_record_range(record);
    clr_selector selector;
    if (!range ||
        clr_selector_read(
            store, clr_path_of_selector(record->name, &record->identity.model_key, range).text,
            &selector, NULL) != CLREC_OK)
        return false;
    bool is_named = false;
    for (size_t i = 0; i < selector.variant_count; i++)
        is_named |= clr_selector_variant_is(&selector, i, record);
    clr_selector_clear(&selector);
    return !is_named;
}
