/* Bundles as records/store/bundle_index.c describes them, whatever they hold. */
#include "tests/fuzz/fuzz.h"

#include <endian.h>
#include <string.h>

enum { WORD_BYTES = 8, CHECKED_BYTES = 4 * WORD_BYTES, ROW_BYTES = 5 * WORD_BYTES };

static uint64_t word_at(const char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size < WORD_BYTES ? size : WORD_BYTES);
    return le64toh(word);
}

static uint64_t absorb(uint64_t check, const char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += WORD_BYTES)
        check = (check ^ word_at(bytes + at, size - at)) * UINT64_C(0x100000001B3);
    return check;
}

void fuzz_bundle_mend(clr_text *bundle)
{
    size_t rows = bundle->size / ROW_BYTES;
    uint64_t entries = rows ? word_at(bundle->data + CHECKED_BYTES - WORD_BYTES, WORD_BYTES) : 0;
    for (size_t r = 0; r < rows && r <= entries; r++) {
        char *row = bundle->data + r * ROW_BYTES;
        uint64_t check = absorb(UINT64_C(0xCBF29CE484222325), row, CHECKED_BYTES);
        uint64_t path_at = word_at(row, WORD_BYTES), size = word_at(row + WORD_BYTES, WORD_BYTES);
        if (r && path_at <= bundle->size && size <= bundle->size - path_at)
            check = absorb(check, bundle->data + path_at, size);
        check = htole64(check);
        memcpy(row + CHECKED_BYTES, &check, WORD_BYTES);
    }
}

void fuzz_bundle_of(const char *path, const clr_text *file, clr_text *bundle)
{
    uint64_t path_at = 2 * ROW_BYTES, file_at = path_at + strlen(path) + 1;
    uint64_t rows[] = {word_at("CLRECBDL", WORD_BYTES),
                       1,
                       file_at + file->size,
                       1,
                       0,
                       path_at,
                       strlen(path),
                       file_at,
                       file->size,
                       0};
    for (size_t i = 0; i < CLR_COUNT(rows); i++)
        rows[i] = htole64(rows[i]);
    clr_text_append(bundle, rows, sizeof rows);
    clr_text_append(bundle, path, strlen(path) + 1);
    clr_text_append(bundle, file->data, file->size);
    fuzz_bundle_mend(bundle);
}
