#include "records/store/bundle_index.h"

#include "records/store/layout.h"

#include <string.h>

/*
 * A row is five little-endian 64-bit words, of which the last is a checksum. A bundle has:
 *
 *   1. a header row: the bytes CLRECBDL, the format, the total size and the number of files;
 *   2. a row for each file, sorted by path: the path's offset and length, and the file's;
 *   3. the paths, each followed by a NUL;
 *   4. the files, with each record's op_since_ns set to 0.
 */
enum { HEADER_MAGIC, HEADER_FORMAT, HEADER_SIZE, HEADER_COUNT };
enum { ENTRY_PATH_AT, ENTRY_PATH_SIZE, ENTRY_FILE_AT, ENTRY_FILE_SIZE };
enum { CHECK = 4, WORD_BYTES = 8, ROW_BYTES = 5 * WORD_BYTES };

static const unsigned char magic[] = "CLRECBDL";

static uint64_t word(const unsigned char *row, size_t index)
{
    const unsigned char *b = row + index * WORD_BYTES;
    return b[0] | (uint64_t)b[1] << 8 | (uint64_t)b[2] << 16 | (uint64_t)b[3] << 24 |
           (uint64_t)b[4] << 32 | (uint64_t)b[5] << 40 | (uint64_t)b[6] << 48 |
           (uint64_t)b[7] << 56;
}

/* FNV-1a over words. Each step is one-to-one, so no change to a single word goes unseen. */
static uint64_t check_of(const unsigned char *row, const char *path, size_t path_size)
{
    const uint64_t prime = UINT64_C(0x100000001B3);
    uint64_t check = UINT64_C(0xCBF29CE484222325);
    for (size_t i = 0; i < CHECK; i++)
        check = (check ^ word(row, i)) * prime;
    for (size_t at = 0; at < path_size; at += WORD_BYTES) {
        unsigned char padded[WORD_BYTES] = {0};
        if (path_size - at >= WORD_BYTES)
            memcpy(padded, path + at, WORD_BYTES);
        else
            memcpy(padded, path + at, path_size - at);
        check = (check ^ word(padded, 0)) * prime;
    }
    return check;
}

static clrec_status fail_damaged(clrec_error *error, const char *why)
{
    return clr_fail(error, CLREC_DAMAGED, "the bundle is damaged: %s; export it again", why);
}

clrec_status clr_bundle_open(const void *bytes, size_t size, clr_bundle *bundle, clrec_error *error)
{
    const unsigned char *header = bytes;
    if (!bytes || size < ROW_BYTES || memcmp(header, magic, WORD_BYTES) != 0)
        return fail_damaged(error, "it does not start like one");
    if (word(header, CHECK) != check_of(header, NULL, 0))
        return fail_damaged(error, "its header's checksum is wrong");
    if (word(header, HEADER_FORMAT) > CLR_STORE_FORMAT)
        return clr_fail(error, CLREC_NEWER_FORMAT,
                        "the bundle has format %llu, which is newer than the format %d of this "
                        "release: update libclrecords to use it",
                        (unsigned long long)word(header, HEADER_FORMAT), CLR_STORE_FORMAT);
    uint64_t stated = word(header, HEADER_SIZE), count = word(header, HEADER_COUNT);
    if (stated > size || count >= stated / ROW_BYTES)
        return fail_damaged(error, "it is cut short");
    *bundle = (clr_bundle){header, (size_t)stated, (size_t)count};
    return CLREC_OK;
}

static clrec_status entry_at(const clr_bundle *bundle, size_t index, clr_bundle_file *found,
                             clrec_error *error)
{
    const unsigned char *row = bundle->bytes + (index + 1) * ROW_BYTES;
    uint64_t path_at = word(row, ENTRY_PATH_AT), path_size = word(row, ENTRY_PATH_SIZE);
    uint64_t file_at = word(row, ENTRY_FILE_AT), file_size = word(row, ENTRY_FILE_SIZE);
    if (path_at > bundle->size || path_size >= bundle->size - path_at ||
        path_size >= CLR_PATH_BYTES || file_at > bundle->size || file_size > bundle->size - file_at)
        return fail_damaged(error, "its index points outside it");
    const char *path = (const char *)bundle->bytes + path_at;
    if (path[path_size] || word(row, CHECK) != check_of(row, path, (size_t)path_size))
        return fail_damaged(error, "its index's checksum is wrong");
    *found = (clr_bundle_file){path, bundle->bytes + file_at, (size_t)file_size};
    return CLREC_OK;
}

/* The number of entries that sort before `path`. */
static clrec_status rank(const clr_bundle *bundle, const char *path, size_t *index,
                         clrec_error *error)
{
    size_t low = 0, high = bundle->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        clr_bundle_file probe;
        CLR_TRY(entry_at(bundle, middle, &probe, error));
        if (strcmp(probe.path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *index = low;
    return CLREC_OK;
}

clrec_status clr_bundle_find(const clr_bundle *bundle, const char *path, const void **bytes,
                             size_t *size, clrec_error *error)
{
    size_t index;
    clr_bundle_file found = {"", NULL, 0};
    CLR_TRY(rank(bundle, path, &index, error));
    if (index < bundle->count)
        CLR_TRY(entry_at(bundle, index, &found, error));
    if (strcmp(found.path, path) != 0)
        return clr_fail(error, CLREC_NOT_FOUND, "the bundle does not hold %s", path);
    *bytes = found.bytes;
    *size = found.size;
    return CLREC_OK;
}

clrec_status clr_bundle_each(const clr_bundle *bundle, const char *folder, clr_entry_visitor visit,
                             void *context, clrec_error *error)
{
    char prefix[CLR_PATH_BYTES + 1] = "", name[CLR_PATH_BYTES] = "";
    size_t length = strnlen(folder, CLR_PATH_BYTES - 1);
    memcpy(prefix, folder, length);
    prefix[length++] = '/';
    size_t index;
    CLR_TRY(rank(bundle, prefix, &index, error));
    for (; index < bundle->count; index++) {
        clr_bundle_file found;
        CLR_TRY(entry_at(bundle, index, &found, error));
        if (strncmp(found.path, prefix, length) != 0)
            break;
        const char *below = found.path + length;
        size_t size = strcspn(below, "/");
        if (strncmp(name, below, size) == 0 && !name[size])
            continue; /* more of the folder that was just visited */
        memcpy(name, below, size);
        name[size] = '\0';
        CLR_TRY(visit(context, name, below[size] ? CLR_ENTRY_FOLDER : CLR_ENTRY_FILE, error));
    }
    return CLREC_OK;
}

static void put_row(clr_text *out, const uint64_t words[CHECK], const char *path)
{
    unsigned char row[ROW_BYTES];
    for (size_t i = 0; i <= CHECK; i++) {
        uint64_t value = i < CHECK ? words[i] : check_of(row, path, strlen(path));
        for (size_t byte = 0; byte < WORD_BYTES; byte++)
            row[i * WORD_BYTES + byte] = (unsigned char)(value >> 8 * byte);
    }
    clr_text_append(out, row, sizeof row);
}

void clr_bundle_append(clr_text *out, const clr_bundle_file *files, size_t count)
{
    uint64_t path_at = (count + 1) * ROW_BYTES, file_at = path_at, files_size = 0;
    for (size_t i = 0; i < count; i++) {
        file_at += strlen(files[i].path) + 1;
        files_size += files[i].size;
    }
    put_row(out, (uint64_t[]){word(magic, 0), CLR_STORE_FORMAT, file_at + files_size, count}, "");
    for (size_t i = 0; i < count; i++) {
        size_t path_size = strlen(files[i].path);
        put_row(out, (uint64_t[]){path_at, path_size, file_at, files[i].size}, files[i].path);
        path_at += path_size + 1;
        file_at += files[i].size;
    }
    for (size_t i = 0; i < count; i++)
        clr_text_append(out, files[i].path, strlen(files[i].path) + 1);
    for (size_t i = 0; i < count; i++)
        clr_text_append(out, files[i].bytes, files[i].size);
}
