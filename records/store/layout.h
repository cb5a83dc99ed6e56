/*
 * The paths inside a store: where each kind of file belongs, and which kind a given path is.
 * Everything that reads or writes a store gets its paths here. docs/reference/format.md promises
 * this layout, so it must not change.
 */
#ifndef CLR_RECORDS_STORE_LAYOUT_H
#define CLR_RECORDS_STORE_LAYOUT_H

#include "records/store/record.h"

#define CLR_TEMPORARY_SUFFIX ".tmp"

/* Files have the first format, but for the records that release 1 must refuse. */
enum { CLR_STORE_FORMAT = 1, CLR_NEWEST_RECORD_FORMAT = 2 };
enum { CLR_PATH_BYTES = 256, CLR_MAX_SHAPE_IN_NAME = 96 };

/* A path relative to the store. */
typedef struct clr_path {
    char text[CLR_PATH_BYTES];
} clr_path;

/* "records", "records/NAME" or "records/NAME/MODEL", for as many as are not NULL. */
clr_path clr_path_of_records(const char *name, const clr_digest *model_key);
clr_path clr_path_of_record(const char *name, const clr_digest *model_key, const json_t *shape);

/* Where a merge keeps a record that lost to one of a later version of the operation. */
clr_path clr_path_of_superseded(const clr_record *record);

/* As clr_path_of_records, under "selectors". */
clr_path clr_path_of_selectors(const char *name, const clr_digest *model_key);
clr_path clr_path_of_selector(const char *name, const clr_digest *model_key, const json_t *range);

/* "trials", or with a name "trials/NAME". */
clr_path clr_path_of_journals(const char *name);
clr_path clr_path_of_document(const clr_digest *document);
clr_path clr_path_of_blob(const clr_digest *blob);
clr_path clr_path_of_binaries(const clr_digest *key);
clr_path clr_path_of_clbin(const clr_binary *binary);
clr_path clr_path_of_binary_info(const clr_binary *binary);

typedef enum clr_file_kind {
    CLR_FILE_FOREIGN, /* not ours: never read, copied or removed */
    CLR_FILE_TEMPORARY,
    CLR_FILE_FOLDER, /* a path at which a folder belongs */
    CLR_FILE_BLOB,
    CLR_FILE_DOCUMENT,
    CLR_FILE_CLBIN,
    CLR_FILE_BINARY_INFO,
    CLR_FILE_JOURNAL,
    CLR_FILE_SUPERSEDED,
    CLR_FILE_RECORD,
    CLR_FILE_SELECTOR,
    CLR_FILE_KIND_COUNT
} clr_file_kind;

/* Classifies a file by its path alone, without opening it. */
clr_file_kind clr_path_kind(const char *path);

/* Whether the name of a file in a folder of records is that of a record. */
bool clr_is_record_name(const char *name);
enum { CLR_RECORD_SUFFIX_LENGTH = 13 }; /* such a name ends in 8 digits and ".json" */

/*
 * A record's file name spells out its shape, as in "k-64.m-32.1a2b3c4d.json". If *at starts with
 * "<variable>-<number>.", this stores the number, moves *at past the dot and returns true. Inline,
 * since one look-up calls it for thousands of files.
 */
static inline bool clr_file_name_value(const char **at, const char *variable, int64_t *value)
{
    const char *next = *at;
    for (; *variable; variable++, next++)
        if (*next != *variable)
            return false;
    if (*next++ != '-')
        return false;
    uint64_t number = 0; /* cannot overflow for a real record */
    for (uint64_t digit; (digit = (unsigned char)*next - (uint64_t)'0') < 10; next++)
        number = 10 * number + digit;
    if (*next != '.')
        return false;
    *value = (int64_t)number;
    *at = next + 1;
    return true;
}

/* The store's top folders; NULL ends the list. Files lie at most this deep below one. */
extern const char *const clr_store_areas[];
enum { CLR_AREA_DEPTH = 3 };

/* Iterates over an object's keys in sorted order. Start with NULL; returns NULL at the end. */
const char *clr_json_next_key(const json_t *object, const char *previous);

#endif
