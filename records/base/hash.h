/*
 * SHA-256, for the checksums of a store's files and for the keys that name operations, builds and
 * devices. Users' stores hold these keys, so the way that fields are encoded must never change.
 */
#ifndef CLR_RECORDS_BASE_HASH_H
#define CLR_RECORDS_BASE_HASH_H

#include <jansson.h>
#include <sha2.h>
#include <stdbool.h>
#include <stdint.h>

/* 64 lower-case hexadecimal digits. A zeroed one means "none". */
typedef struct clr_digest {
    char hex[65];
} clr_digest;

/* The plain SHA-256 of the bytes, as sha256sum prints it. */
clr_digest clr_digest_of(const void *bytes, size_t size);

/* False unless `hex` is exactly a digest, which makes it safe in a path. `hex` may be NULL. */
bool clr_digest_parse(const char *hex, clr_digest *digest);
bool clr_digest_equal(const clr_digest *a, const clr_digest *b);

/* The first 64 bits, as a key for a clr_map. */
uint64_t clr_digest_prefix(const clr_digest *digest);

/*
 * A key is the hash of a sequence of fields. Each field carries its type and length, so no two
 * sequences collide by concatenation. Stores keep keys: the encoding must never change.
 */
typedef struct clr_hasher {
    SHA2_CTX state;
} clr_hasher;

/* `purpose` keeps the keys of different things apart. */
void clr_hash_begin(clr_hasher *hasher, const char *purpose);
void clr_hash_bytes(clr_hasher *hasher, const void *bytes, size_t size);
void clr_hash_string(clr_hasher *hasher, const char *string);
void clr_hash_int(clr_hasher *hasher, int64_t value);
/*
 * Hashes the value, so the order of an object's keys and the spelling of numbers do not count. NULL
 * is hashed as JSON's null.
 */
void clr_hash_json(clr_hasher *hasher, const json_t *value);
clr_digest clr_hash_end(clr_hasher *hasher);

/* The key of one JSON value. */
clr_digest clr_digest_of_json(const char *purpose, const json_t *value);

#endif
