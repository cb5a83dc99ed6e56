/* Listing records, and the shapes that they are for. */
#include "records/store/content.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void clr_record_list_clear(clr_record_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        clr_record_clear(&list->items[i]);
    free(list->items);
    *list = (clr_record_list){0};
}

size_t clr_record_list_run(const clr_record_list *list, size_t first)
{
    size_t end = first + 1;
    while (end < list->count && strcmp(list->items[end].name, list->items[first].name) == 0)
        end++;
    return end - first;
}

static int compare_records(const void *left, const void *right)
{
    const clr_record *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    if (!order)
        order = strcmp(a->identity.model_key.hex, b->identity.model_key.hex);
    if (!order)
        order = (a->first_tuned_ns > b->first_tuned_ns) - (a->first_tuned_ns < b->first_tuned_ns);
    if (!order)
        order = strcmp(clr_path_of_record(a->name, &a->identity.model_key, a->shape).text,
                       clr_path_of_record(b->name, &b->identity.model_key, b->shape).text);
    return order;
}

static bool is_of_model(const char *path, const clr_digest *model_key)
{
    const char *model = strchr(strchr(path, '/') + 1, '/') + 1;
    return !model_key || strncmp(model, model_key->hex, strcspn(model, "/")) == 0;
}

static clrec_status read_listed(clr_store *store, const clr_listed_kind *listed, const char *path,
                                const clr_digest *model_key, char *items, size_t *count,
                                clrec_error *error)
{
    clr_file_kind kind = clr_path_kind(path);
    if (kind == CLR_FILE_FOLDER)
        return clr_fail_wrong_type(store, path, "it is not a plain folder", error);
    if (kind != listed->kind || !is_of_model(path, model_key))
        return CLREC_OK;
    CLR_TRY(listed->read(store, path, items + *count * listed->item_bytes, error));
    ++*count;
    return CLREC_OK;
}

clrec_status clr_store_read_all(clr_store *store, const clr_listed_kind *listed, const char *name,
                                const clr_digest *model_key, const clr_damage_sink *sink,
                                void **items, size_t *count, clrec_error *error)
{
    *items = NULL;
    *count = 0;
    clr_path_list files = {0};
    clrec_error cause;
    unsigned depth = !name ? 3 : !model_key ? 2 : 1;
    clrec_status status =
        clr_store_walk(store, listed->folder(name, model_key).text, depth, &files, &cause);
    status = clr_skip_damaged(status, &cause, sink, error);
    if (status == CLREC_OK && files.count) {
        *items = calloc(files.count, listed->item_bytes);
        if (!*items)
            status = clr_fail_memory(error);
    }
    for (size_t i = 0; status == CLREC_OK && i < files.count; i++) {
        status = read_listed(store, listed, files.paths[i], model_key, *items, count, &cause);
        status = clr_skip_damaged(status, &cause, sink, error);
    }
    clr_path_list_clear(&files);
    return status;
}

static clrec_status read_record(clr_store *store, const char *path, void *item, clrec_error *error)
{
    return clr_record_read(store, path, item, error);
}

clrec_status clr_store_list_records(clr_store *store, const char *name, const clr_digest *model_key,
                                    const clr_damage_sink *sink, clr_record_list *list,
                                    clrec_error *error)
{
    static const clr_listed_kind records = {CLR_FILE_RECORD, clr_path_of_records, read_record,
                                            sizeof(clr_record)};
    void *items;
    size_t count;
    clrec_status status =
        clr_store_read_all(store, &records, name, model_key, sink, &items, &count, error);
    *list = (clr_record_list){.items = items, .count = count};
    if (status != CLREC_OK)
        clr_record_list_clear(list);
    else if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_records);
    return status;
}

clrec_status clr_store_get_listed_record(clr_store *store, const char *name,
                                         const clr_digest *model_key, const char *file,
                                         clr_record *record, clrec_error *error)
{
    memset(record, 0, sizeof *record);
    char path[CLR_PATH_BYTES];
    int length =
        snprintf(path, sizeof path, "%s/%s", clr_path_of_records(name, model_key).text, file);
    if (!clr_is_record_name(file) || (size_t)length >= sizeof path)
        return clr_fail(error, CLREC_NOT_FOUND, "\"%s\" is not the file of a record", file);
    return clr_record_read(store, path, record, error);
}

typedef struct shape_lister {
    clr_store *store;
    const char *name;
    const clr_digest *model_key;
    clr_shape_filter rules_out;
    clr_shape_visitor visit;
    void *context;
    const clr_damage_sink *sink;
} shape_lister;

/* The shortest variable takes four characters: "a-1." */
enum { MAX_VARIABLES_IN_NAME = CLR_MAX_SHAPE_IN_NAME / 4 };

/* Cuts "k-64.m-32." into names and values. Returns their number, or 0 if it is anything else. */
static size_t parse_shape_in_name(char *at, const char *names[MAX_VARIABLES_IN_NAME],
                                  clr_value values[MAX_VARIABLES_IN_NAME])
{
    size_t count = 0;
    for (; *at && count < MAX_VARIABLES_IN_NAME; count++) {
        names[count] = at;
        while (*at && *at != '-')
            at++;
        if (!*at)
            return 0;
        *at++ = '\0';
        const char *digits = at;
        int64_t value = 0;
        for (; *at >= '0' && *at <= '9' && at - digits < 18; at++)
            value = 10 * value + (*at - '0');
        if (at == digits || *at++ != '.')
            return 0;
        values[count] = clr_value_int(value);
    }
    return *at ? 0 : count;
}

static clrec_status visit_by_content(const shape_lister *lister, const char *file,
                                     clrec_error *error)
{
    clr_record record;
    clrec_error cause;
    clrec_status status = clr_store_get_listed_record(lister->store, lister->name,
                                                      lister->model_key, file, &record, &cause);
    if (status != CLREC_OK)
        return clr_skip_damaged(status, &cause, lister->sink, error);
    clr_arena arena = {0};
    size_t count = json_object_size(record.shape);
    const char **names = (const char **)clr_arena_alloc(&arena, count + 1, sizeof *names);
    clr_value *values = clr_arena_alloc(&arena, count + 1, sizeof *values);
    if (!names || !values)
        status = clr_fail_memory(error);
    for (size_t i = 0; status == CLREC_OK && i < count; i++) {
        names[i] = clr_json_next_key(record.shape, i ? names[i - 1] : NULL);
        status =
            clr_value_from_json(json_object_get(record.shape, names[i]), &arena, &values[i], error);
    }
    if (status == CLREC_OK)
        status =
            lister->visit(lister->context, &(clr_stored_shape){file, count, names, values}, error);
    clr_arena_free(&arena);
    clr_record_clear(&record);
    return status;
}

static clrec_status visit_file(void *context, const char *file, clr_entry_type type,
                               clrec_error *error)
{
    const shape_lister *lister = context;
    if (type == CLR_ENTRY_FOLDER || !clr_is_record_name(file))
        return CLREC_OK;
    char spelled[CLR_MAX_SHAPE_IN_NAME + 1];
    size_t length = strlen(file) - CLR_RECORD_SUFFIX_LENGTH;
    if (length >= sizeof spelled)
        return CLREC_OK;
    memcpy(spelled, file, length);
    spelled[length] = '\0';
    const char *names[MAX_VARIABLES_IN_NAME];
    clr_value values[MAX_VARIABLES_IN_NAME];
    size_t count = parse_shape_in_name(spelled, names, values);
    if (!count)
        return visit_by_content(lister, file, error);
    return lister->visit(lister->context, &(clr_stored_shape){file, count, names, values}, error);
}

static clrec_status filter_file(void *context, const char *file, clr_entry_type type,
                                clrec_error *error)
{
    const shape_lister *lister = context;
    return lister->rules_out(lister->context, file) ? CLREC_OK
                                                    : visit_file(context, file, type, error);
}

clrec_status clr_store_list_shapes(clr_store *store, const char *name, const clr_digest *model_key,
                                   clr_shape_filter rules_out, clr_shape_visitor visit,
                                   void *context, const clr_damage_sink *sink, clrec_error *error)
{
    shape_lister lister = {store, name, model_key, rules_out, visit, context, sink};
    return clr_store_each(store, clr_path_of_records(name, model_key).text,
                          rules_out ? filter_file : visit_file, &lister, error);
}
