/*
 * Compiled programs in a store. Each is a .clbin file with the driver's bytes, and a JSON file
 * beside it that describes them. They are filed under a key of the source, options, model and
 * driver, so a binary is never offered to another device or driver. Bytes are returned only after
 * their checksum is verified, because some drivers crash on a damaged binary.
 */
#ifndef CLR_RECORDS_STORE_BINARY_H
#define CLR_RECORDS_STORE_BINARY_H

#include "records/device/identity.h"
#include "records/store/store.h"

typedef enum clr_binary_kind {
    CLR_BINARY_NATIVE,  /* device code: loading it compiles nothing */
    CLR_BINARY_PORTABLE /* PTX, SPIR or bitcode, which the driver finishes at load */
} clr_binary_kind;

enum { CLR_MAX_BINARIES = 8 };

typedef struct clr_binary {
    size_t size;
    clr_binary_kind kind;
    clr_digest key; /* clr_binary_key */
    clr_digest sha256;
    clr_digest driver_key; /* of the driver that made it */
} clr_binary;

/* `build_key` covers the source, the macros and the options; this adds the model and the driver. */
clr_digest clr_binary_key(const clr_digest *build_key, const clr_identity *identity);

/*
 * Stores the bytes and describes them in *binary. `notes` is the writer's own object, or NULL.
 * Nothing is replaced: a key can have several binaries.
 */
CLR_CHECKED clrec_status clr_store_put_binary(clr_store *store, const clr_digest *build_key,
                                              const clr_identity *identity, clr_binary_kind kind,
                                              const void *bytes, size_t size, const json_t *notes,
                                              clr_binary *binary, clrec_error *error);

/* Those stored under the key, native ones first. None is no failure. */
CLR_CHECKED clrec_status clr_store_find_binaries(clr_store *store, const clr_digest *key,
                                                 clr_binary found[CLR_MAX_BINARIES], size_t *count,
                                                 clrec_error *error);

/* Appends the bytes once their length and checksum hold. *notes, if asked for, is a new reference.
 */
CLR_CHECKED clrec_status clr_store_get_binary(clr_store *store, const clr_binary *binary,
                                              clr_text *out, json_t **notes, clrec_error *error);

/*
 * Removes it, unless any record lists it or its notes have "learned": true. Hold clr_store_lock for
 * `name` here, and from putting a binary until putting its record: writers can make equal binaries.
 */
CLR_CHECKED clrec_status clr_store_drop_binary(clr_store *store, const char *name,
                                               const clr_binary *binary, clrec_error *error);

/* Where the .clbin lies, which the caller frees; NULL for a bundle. */
char *clr_store_binary_path(const clr_store *store, const clr_binary *binary);

#endif
