/* A store's files one at a time, for the code that checks, copies and packs whole stores. */
#ifndef CLR_RECORDS_STORE_CONTENT_H
#define CLR_RECORDS_STORE_CONTENT_H

#include "records/store/layout.h"
#include "records/store/sealed.h"

/* The "type" of each kind of JSON file. */
#define CLR_TYPE_RECORD "record"
#define CLR_TYPE_DOCUMENT "operation"
#define CLR_TYPE_BINARY_INFO "binary"

/* Each reader also checks that the content belongs at `path`. *body is a new reference. */

CLR_CHECKED clrec_status clr_record_read(clr_store *store, const char *path, clr_record *record,
                                         clrec_error *error);

/* The members of its file, or NULL without memory. */
json_t *clr_record_body(const clr_record *record);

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
