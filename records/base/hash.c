#include "records/base/hash.h"

#include <stdlib.h>
#include <string.h>

clr_digest clr_hash_end(clr_hasher *hasher)
{
    static const char digits[] = "0123456789abcdef";
    uint8_t raw[SHA256_DIGEST_LENGTH];
    SHA256Final(raw, &hasher->state);
    clr_digest digest = {{0}};
    for (size_t i = 0; i < sizeof raw; i++) {
        digest.hex[2 * i] = digits[raw[i] >> 4];
        digest.hex[2 * i + 1] = digits[raw[i] & 15];
    }
    return digest;
}

clr_digest clr_digest_of(const void *bytes, size_t size)
{
    clr_hasher hasher;
    SHA256Init(&hasher.state);
    if (size)
        SHA256Update(&hasher.state, bytes, size);
    return clr_hash_end(&hasher);
}

bool clr_digest_parse(const char *hex, clr_digest *digest)
{
    size_t length = sizeof digest->hex - 1;
    if (!hex || strspn(hex, "0123456789abcdef") != length || hex[length])
        return false;
    memcpy(digest->hex, hex, sizeof digest->hex);
    return true;
}

bool clr_digest_equal(const clr_digest *a, const clr_digest *b)
{
    return strcmp(a->hex, b->hex) == 0;
}

uint64_t clr_digest_prefix(const clr_digest *digest)
{
    char digits[17] = "";
    return strtoull(memcpy(digits, digest->hex, sizeof digits - 1), NULL, 16);
}

static void tag(clr_hasher *hasher, char type, uint64_t number)
{
    uint8_t bytes[9] = {(uint8_t)type};
    for (int i = 0; i < 8; i++)
        bytes[1 + i] = (uint8_t)(number >> 8 * i);
    SHA256Update(&hasher->state, bytes, sizeof bytes);
}

void clr_hash_begin(clr_hasher *hasher, const char *purpose)
{
    SHA256Init(&hasher->state);
    clr_hash_string(hasher, purpose);
}

void clr_hash_bytes(clr_hasher *hasher, const void *bytes, size_t size)
{
    tag(hasher, 's', size);
    if (size)
        SHA256Update(&hasher->state, bytes, size);
}

void clr_hash_string(clr_hasher *hasher, const char *string)
{
    clr_hash_bytes(hasher, string, strlen(string));
}

void clr_hash_int(clr_hasher *hasher, int64_t value)
{
    tag(hasher, 'i', (uint64_t)value);
}

/* Members in the order of their keys. Selecting each in turn needs no memory, so it cannot fail. */
static void hash_object(clr_hasher *hasher, json_t *object)
{
    tag(hasher, 'o', json_object_size(object));
    const char *previous = NULL;
    for (size_t done = 0; done < json_object_size(object); done++) {
        const char *least = NULL;
        for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
            const char *key = json_object_iter_key(at);
            if ((!previous || strcmp(key, previous) > 0) && (!least || strcmp(key, least) < 0))
                least = key;
        }
        if (!least)
            return;
        clr_hash_string(hasher, least);
        clr_hash_json(hasher, json_object_get(object, least));
        previous = least;
    }
}

void clr_hash_json(clr_hasher *hasher, const json_t *value)
{
    if (json_is_object(value)) {
        hash_object(hasher, (json_t *)value);
    } else if (json_is_array(value)) {
        tag(hasher, 'a', json_array_size(value));
        for (size_t i = 0; i < json_array_size(value); i++)
            clr_hash_json(hasher, json_array_get(value, i));
    } else if (json_is_string(value)) {
        clr_hash_bytes(hasher, json_string_value(value), json_string_length(value));
    } else if (json_is_integer(value)) {
        clr_hash_int(hasher, json_integer_value(value));
    } else if (json_is_real(value)) {
        double real = json_real_value(value);
        uint64_t bits;
        memcpy(&bits, &real, sizeof bits);
        tag(hasher, 'r', bits);
    } else if (json_is_boolean(value)) {
        tag(hasher, 'b', json_is_true(value));
    } else {
        tag(hasher, 'n', 0);
    }
}

clr_digest clr_digest_of_json(const char *purpose, const json_t *value)
{
    clr_hasher hasher;
    clr_hash_begin(&hasher, purpose);
    clr_hash_json(&hasher, value);
    return clr_hash_end(&hasher);
}
