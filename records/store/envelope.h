/*
 * The envelope that a store's JSON files have: a format version, a type and a checksum. Records,
 * documents and binaries' descriptions are all read and written through it. The checksum covers the
 * JSON value, not the text, so reformatting a file does not damage it. A file of a newer format is
 * refused, and must never be replaced or removed.
 */
#ifndef CLR_RECORDS_STORE_ENVELOPE_H
#define CLR_RECORDS_STORE_ENVELOPE_H

#include "records/store/files.h"

/* The "type" of each kind of JSON file. */
#define CLR_TYPE_RECORD "record"
#define CLR_TYPE_DOCUMENT "operation"
#define CLR_TYPE_BINARY_INFO "binary"

/*
 * Appends the file's text for the members of `body`, which may give a later "format". A NULL body
 * is a failed allocation.
 */
CLR_CHECKED clrec_status clr_envelope_dump(const char *type, const json_t *body, clr_text *out,
                                           clrec_error *error);

/* *body is a new object without the envelope's members. */
CLR_CHECKED clrec_status clr_envelope_read(clr_store *store, const char *path, const char *type,
                                           json_t **body, clrec_error *error);

/* Replaces whatever is there: read it first, since a file of a newer format must stay. */
CLR_CHECKED clrec_status clr_envelope_write(clr_store *store, const char *path, const char *type,
                                            const json_t *body, clrec_error *error);

/* False if an object in it has so many members that hashing it would take very long. */
bool clr_json_is_hashable(const json_t *value);

/*
 * Whether `format` could be `written` with a flipped bit, as 3, 5 and 9 are for the digit 1. Such a
 * file counts as damaged, not as newer, if its checksum holds with `written` in that place.
 * Otherwise one bad bit would make a file that can never be repaired.
 */
bool clr_format_may_be_flipped(int64_t format, int64_t written);

/* Fails with CLREC_NEWER_FORMAT, naming the file. */
clrec_status clr_fail_newer(clrec_error *error, const clr_store *store, const char *path,
                            int64_t format);

#endif
