#include "records/load/kindred.h"

#include "records/device/same_card.h"
#include "records/load/similar.h"
#include "records/store/content.h"

#include <stdio.h>
#include <string.h>

typedef struct finder {
    clr_kindred *kindred;
    clr_store *store;
    const clr_device_info *device;
    clr_path records, own; /* the folders of the name, and of the device's own key */
    char folder[2 * CLR_PATH_BYTES];
} finder;

static bool is_same_card(const clr_identity *tuned_on, const clr_device_info *device)
{
    return clr_same_card(tuned_on, &device->identity,
                         device->type && strcmp(device->type, "cpu") == 0);
}

bool clr_is_kindred(const clr_identity *tuned_on, const clr_device_info *device)
{
    if (clr_identity_is_target(tuned_on))
        return strcmp(tuned_on->name, device->architecture.name) == 0;
    return clr_digest_equal(&tuned_on->model_key, &device->identity.model_key) ||
           is_same_card(tuned_on, device);
}

static bool goes_before(const struct clr_kindred_model *a, const struct clr_kindred_model *b)
{
    return a->distance != b->distance ? a->distance < b->distance
                                      : strcmp(a->key.hex, b->key.hex) < 0;
}

static void insert(clr_kindred *kindred, struct clr_kindred_model model)
{
    size_t at = kindred->count;
    for (; at > 0 && goes_before(&model, &kindred->models[at - 1]); at--)
        if (at < CLR_MAX_KINDRED)
            kindred->models[at] = kindred->models[at - 1];
    if (at < CLR_MAX_KINDRED)
        kindred->models[at] = model;
    kindred->count += kindred->count < CLR_MAX_KINDRED;
}

/* Ends the folder's listing with CLREC_NOT_FOUND once a record has told its model. */
static clrec_status visit_record(void *context, const char *file, clr_entry_type type,
                                 clrec_error *error)
{
    const finder *self = context;
    char path[CLR_PATH_BYTES];
    if (type != CLR_ENTRY_FILE || !clr_is_record_name(file) ||
        (size_t)snprintf(path, sizeof path, "%s/%s", self->folder, file) >= sizeof path)
        return CLREC_OK;
    clr_record record;
    clrec_status status = clr_record_read(self->store, path, &record, error);
    if (status != CLREC_OK)
        return status == CLREC_NO_MEMORY ? status : CLREC_OK;
    if (is_same_card(&record.identity, self->device))
        insert(self->kindred, (struct clr_kindred_model){
                                  record.identity.model_key,
                                  clr_device_distance(&record.identity, &self->device->identity)});
    clr_record_clear(&record);
    return CLREC_NOT_FOUND;
}

static clrec_status visit_model(void *context, const char *model, clr_entry_type type,
                                clrec_error *error)
{
    finder *self = context;
    snprintf(self->folder, sizeof self->folder, "%s/%s", self->records.text, model);
    if (type != CLR_ENTRY_FOLDER || strcmp(self->folder, self->own.text) == 0)
        return CLREC_OK;
    clrec_status status = clr_store_each(self->store, self->folder, visit_record, self, error);
    return status == CLREC_NO_MEMORY ? status : CLREC_OK;
}

clrec_status clr_kindred_find(clr_kindred *kindred, clr_store *store, const char *name,
                              const clr_device_info *device, clrec_error *error)
{
    if (kindred->found)
        return CLREC_OK;
    *kindred = (clr_kindred){0};
    finder self = {kindred,
                   store,
                   device,
                   clr_path_of_records(name, NULL),
                   clr_path_of_records(name, &device->identity.model_key),
                   ""};
    clrec_error cause;
    kindred->found =
        clr_store_each(store, self.records.text, visit_model, &self, &cause) != CLREC_NO_MEMORY;
    return kindred->found ? CLREC_OK : clr_fail_memory(error);
}
