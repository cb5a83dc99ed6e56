#include "layer/intercept/learned_record.h"

#include "records/base/clock.h"
#include "records/op/op.h"
#include "records/store/layout.h"

#include <stdio.h>
#include <string.h>

/* The first line is the mark that the build key was taken with. */
static clrec_status make_op(const clr_resolved_source *resolved, const char *name,
                            const char *kernel, clr_op **op, clrec_error *error)
{
    json_t *document =
        json_pack("{si ss s{ss+} ss ss s[i] s[]}", "format", 1, "name", name, "source", "text",
                  "#line 1 \"source.cl\"\n", resolved->source, "options", resolved->options,
                  "kernel", kernel, "global", 1, "args");
    clrec_status status = document ? clr_op_parse(document, op, error) : clr_fail_memory(error);
    json_decref(document);
    return status;
}

/* Another driver's binaries still serve the machines that have that driver. */
static void inherit(const clr_record *old, clr_record *record)
{
    if (old->first_tuned_ns)
        record->first_tuned_ns = old->first_tuned_ns;
    for (size_t i = 0; i < old->binary_count && record->binary_count < CLR_MAX_BINARIES; i++)
        if (clr_digest_equal(&old->build_key, &record->build_key) &&
            !clr_digest_equal(&old->binaries[i].driver_key, &record->identity.driver_key))
            record->binaries[record->binary_count++] = old->binaries[i];
}

static clrec_status replace(clr_store *store, const clr_op *op, clr_record *record,
                            clrec_error *error)
{
    int lock;
    CLR_TRY(clr_store_put_op(store, op, &record->document, error));
    CLR_TRY(clr_store_lock(store, record->name, &lock, error));
    clr_record old = {0};
    if (clr_store_get_record(store, record->name, &record->identity.model_key, record->shape, &old,
                             NULL) == CLREC_OK)
        inherit(&old, record);
    clr_record_clear(&old);
    clrec_status status = clr_store_put_record(store, record, error);
    clr_store_unlock(lock);
    return status;
}

clrec_status clr_learned_record_put(clr_store *store, const clr_resolved_source *resolved,
                                    const json_t *metadata, clr_record *record, clrec_error *error)
{
    const json_t *kernels = json_object_get(metadata, "kernels");
    const char *kernel = json_object_size(kernels) ? clr_json_next_key(kernels, NULL) : NULL;
    if (!kernel)
        return CLREC_OK;
    /* Different programs often have kernels of one name. */
    snprintf(record->name, sizeof record->name, "%.50s-%.12s", kernel, resolved->build_key.hex);
    snprintf(record->checked_against, sizeof record->checked_against, "nothing");
    record->build_key = resolved->build_key;
    record->first_tuned_ns = clr_wall_ns();
    record->shape = json_object();
    record->notes = json_pack("{sb ss sI}", "learned", true, "module",
                              clr_digest_of(resolved->source, strlen(resolved->source)).hex,
                              "kernel_count", (json_int_t)json_object_size(kernels));
    if (!record->shape || !record->notes)
        return clr_fail_memory(error);
    clr_op *op = NULL;
    CLR_TRY(make_op(resolved, record->name, kernel, &op, error));
    record->op_key = op->key;
    clrec_status status = replace(store, op, record, error);
    clr_op_destroy(op);
    return status;
}
