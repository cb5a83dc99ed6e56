#include "records/load/handles.h"

#include <stdlib.h>

static clrec_status wrap(clr_store *files, clrec_store **store, clrec_error *error)
{
    *store = malloc(sizeof **store);
    if (!*store) {
        clr_store_close(files);
        return clr_fail_memory(error);
    }
    (*store)->files = files;
    atomic_init(&(*store)->owners, 1);
    return CLREC_OK;
}

clrec_status clrec_store_open(const char *path, clrec_store **store, clrec_error *error)
{
    if (store)
        *store = NULL;
    if (!path || !store)
        return clr_fail(error, CLREC_BAD_INPUT, "clrec_store_open: path and store cannot be NULL");
    clr_store *files = NULL;
    CLR_TRY(clr_store_open(path, false, &files, error));
    return wrap(files, store, error);
}

clrec_status clrec_store_open_bundle(const void *bytes, size_t size, clrec_store **store,
                                     clrec_error *error)
{
    if (store)
        *store = NULL;
    if (!bytes || !store)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "clrec_store_open_bundle: bytes and store cannot be NULL");
    clr_store *files = NULL;
    CLR_TRY(clr_store_open_bundle(bytes, size, &files, error));
    return wrap(files, store, error);
}

void clrec_store_close(clrec_store *store)
{
    if (!store || atomic_fetch_sub(&store->owners, 1) > 1)
        return;
    clr_store_close(store->files);
    free(store);
}
