/*
 * Reads a store's files by path rather than by key, for the code that verifies, merges and packs
 * whole stores. Each reader verifies the checksum, and also that the content belongs at that path,
 * so a file that was copied to the wrong place counts as damaged.
 *
 * There is no content.c: each reader is beside its writer, in record.c, document.c or binary.c.
 * The walk over many is in list.c.
 */
#ifndef CLR_RECORDS_STORE_CONTENT_H
#define CLR_RECORDS_STORE_CONTENT_H

#include "records/store/envelope.h"
#include "records/store/layout.h"

/* Here and below, *body is a new reference. */

CLR_CHECKED clrec_status clr_record_read(clr_store *store, const char *path, clr_record *record,
                                         clrec_error *error);

/* A kind of file that is kept by name and model, as records and selectors are. */
typedef struct clr_listed_kind {
    clr_file_kind kind;
    clr_path (*folder)(const char *name, const clr_digest *model_key);
    clrec_status (*read)(clr_store *store, const char *path, void *item, clrec_error *error);
    size_t item_bytes;
} clr_listed_kind;

/*
 * Reads all such files of a name and a model, either of which may be NULL for any. Damaged ones go
 * to `sink`. The caller owns the array and its `count` items, even after a failure.
 */
CLR_CHECKED clrec_status clr_store_read_all(clr_store *store, const clr_listed_kind *listed,
                                            const char *name, const clr_digest *model_key,
                                            const clr_damage_sink *sink, void **items,
                                            size_t *count, clrec_error *error);

/* The JSON of the record's file, or NULL without memory. Of the envelope it has only a format of 2.
 */
json_t *clr_record_body(const clr_record *record);

/* What clr_store_put_op would name the operation's document. */
CLR_CHECKED clrec_status clr_document_key(const clr_op *op, clr_digest *document,
                                          clrec_error *error);

CLR_CHECKED clrec_status clr_document_read(clr_store *store, const char *path, json_t **body,
                                           clrec_error *error);

CLR_CHECKED clrec_status clr_binary_info_read(clr_store *store, const char *path,
                                              clr_binary *binary, json_t **body,
                                              clrec_error *error);

/* For a blob or a .clbin, whose name is all or the start of its SHA-256. Appends it. */
CLR_CHECKED clrec_status clr_bytes_read(clr_store *store, const char *path, clr_text *out,
                                        clrec_error *error);

/* As in records and in the file beside a .clbin. NULL without memory; false if it is not valid. */
json_t *clr_binary_to_json(const clr_binary *binary);
bool clr_binary_from_json(const json_t *json, clr_binary *binary);

/* "native" or "portable". */
const char *clr_binary_kind_name(clr_binary_kind kind);

#endif
