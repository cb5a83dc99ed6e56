#include "records/load/usable_binaries.h"

#include "records/load/candidate.h"

#include <string.h>

static void add(clr_usable_binaries *binaries, clr_store *store, const clr_binary *binary,
                const clr_digest *key)
{
    if (!clr_digest_equal(&binary->key, key))
        return;
    size_t position = binaries->count;
    for (size_t i = binaries->count; i-- > 0;) {
        const struct clr_usable_binary *other = &binaries->items[i];
        if (other->store == store && clr_digest_equal(&other->binary.sha256, &binary->sha256))
            return;
        if (other->binary.kind > binary->kind)
            position = i;
    }
    struct clr_usable_binary *added = &binaries->items[position];
    memmove(added + 1, added, (binaries->count++ - position) * sizeof *added);
    *added = (struct clr_usable_binary){
        store, *binary,
        binary->kind == CLR_BINARY_NATIVE ? CLREC_FROM_NATIVE_BINARY : CLREC_FROM_PORTABLE_BINARY};
}

static clrec_status add_stored(clr_usable_binaries *binaries, clr_store *store,
                               const clr_digest *key, clr_text *explanation, clrec_error *error)
{
    clr_binary found[CLR_MAX_BINARIES];
    size_t count = 0;
    clrec_error cause;
    clrec_status status = clr_store_find_binaries(store, key, found, &count, &cause);
    if (clr_is_fatal_to_lookup(status))
        return clr_fail(error, status, "%s", cause.message);
    if (status != CLREC_OK)
        clr_text_printf(explanation, "%s; ", cause.message);
    for (size_t i = 0; status == CLREC_OK && i < count; i++)
        add(binaries, store, &found[i], key);
    return CLREC_OK;
}

/* A binary that gave a wrong result is refuted under its target's key. */
static clrec_status add_unverified(clr_usable_binaries *binaries, clr_store *store,
                                   const clr_record *record, const clr_target *target,
                                   clr_text *explanation, clrec_error *error)
{
    clr_identity identity = clr_target_identity(target);
    for (size_t i = 0; i < json_array_size(record->refuted); i++)
        if (clr_refutation_is_on(json_array_get(record->refuted, i), &identity.model_key))
            return CLREC_OK;
    clr_digest key = clr_binary_key(&record->build_key, &identity);
    clr_usable_binaries found = {0};
    for (size_t i = 0; i < record->binary_count; i++)
        add(&found, store, &record->binaries[i], &key);
    CLR_TRY(add_stored(&found, store, &key, explanation, error));
    for (size_t i = 0; i < found.count && i < CLR_MAX_BINARIES; i++) {
        found.items[i].origin = CLREC_FROM_UNVERIFIED_BINARY;
        binaries->items[binaries->count++] = found.items[i];
    }
    return CLREC_OK;
}

clrec_status clr_usable_binaries_find(clr_store *store, clr_store *cache, const clr_record *record,
                                      const clr_device_info *device, clr_usable_binaries *binaries,
                                      clr_text *explanation, clrec_error *error)
{
    const clr_identity *identity = &device->identity;
    clr_digest key = clr_binary_key(&record->build_key, identity);
    binaries->count = 0;
    for (size_t i = 0; i < record->binary_count; i++)
        add(binaries, store, &record->binaries[i], &key);
    CLR_TRY(add_stored(binaries, store, &key, explanation, error));
    if (cache)
        CLR_TRY(add_stored(binaries, cache, &key, explanation, error));
    if (device->architecture.vendor)
        CLR_TRY(add_unverified(binaries, store, record, &device->architecture, explanation, error));
    if (binaries->count)
        return CLREC_OK;

    if (clr_identity_is_target(&record->identity))
        clr_text_add(explanation, "its binary is missing; ");
    else if (!clr_digest_equal(&record->identity.model_key, &identity->model_key))
        clr_text_add(explanation, "one model's binary is never given to another; ");
    else if (!record->binary_count)
        clr_text_add(explanation, "the record has no binary; ");
    else
        clr_text_printf(explanation,
                        "the binaries were made by another driver than this one (%s, %s); ",
                        identity->driver_version, identity->platform_version);
    return CLREC_OK;
}
