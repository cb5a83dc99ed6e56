/*
 * A store holds tuning results: records (record.h), their binaries (binary.h), and the documents
 * and data blobs of their operations (here). It is a folder, or a read-only bundle in memory. The
 * tuner writes it and the library reads it. Threads may share one, and several processes may write
 * the same folder.
 */
#ifndef CLR_RECORDS_STORE_STORE_H
#define CLR_RECORDS_STORE_STORE_H

#include "records/op/op.h"

typedef struct clr_store clr_store;

/* With `create`, makes the folder if need be. Without it, a missing store is CLREC_NOT_FOUND. */
CLR_CHECKED clrec_status clr_store_open(const char *path, bool create, clr_store **store,
                                        clrec_error *error);

/* The bytes are not copied, and must outlive the store. */
CLR_CHECKED clrec_status clr_store_open_bundle(const void *bytes, size_t size, clr_store **store,
                                               clrec_error *error);
void clr_store_close(clr_store *store);

/* The absolute path of the folder, or NULL for a bundle. */
const char *clr_store_path(const clr_store *store);

/* Documents and blobs are named by their content. Putting one again only repairs damage. */
CLR_CHECKED clrec_status clr_store_put_op(clr_store *store, const clr_op *op, clr_digest *document,
                                          clrec_error *error);
CLR_CHECKED clrec_status clr_store_get_op(clr_store *store, const clr_digest *document, clr_op **op,
                                          clrec_error *error);
CLR_CHECKED clrec_status clr_store_put_blob(clr_store *store, const void *bytes, size_t size,
                                            clrec_error *error);
CLR_CHECKED clrec_status clr_store_get_blob(clr_store *store, const clr_digest *blob, clr_text *out,
                                            clrec_error *error);

/* A callback for each damaged file or line that a reader skips. */
typedef struct clr_damage_sink {
    void (*report)(void *context, const clrec_error *damage);
    void *context;
} clr_damage_sink;

#endif
