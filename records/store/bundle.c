/*
 * The header, an index sorted by path, the paths, and the files. The header and each entry have a
 * check of their own and the files check themselves, so a look-up reads only what it touches.
 */
#include "records/store/bundle.h"

#include "records/store/content.h"

#include <stdlib.h>
#include <string.h>

/* The header and an entry are each five little-endian 64-bit words, of which the last checks. */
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

clrec_status clr_store_open_bundle(const void *bytes, size_t size, clr_store **store,
                                   clrec_error *error)
{
    *store = NULL;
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
    *store = calloc(1, sizeof **store);
    if (!*store)
        return clr_fail_memory(error);
    (*store)->folder = -1;
    (*store)->bundle = (clr_bundle){header, (size_t)stated, (size_t)count};
    return CLREC_OK;
}

typedef struct entry {
    const char *path; /* NUL-terminated */
    const void *bytes;
    size_t size;
} entry;

static clrec_status entry_at(const clr_bundle *bundle, size_t index, entry *found,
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
    *found = (entry){path, bundle->bytes + file_at, (size_t)file_size};
    return CLREC_OK;
}

/* The number of entries that sort before `path`. */
static clrec_status rank(const clr_bundle *bundle, const char *path, size_t *index,
                         clrec_error *error)
{
    size_t low = 0, high = bundle->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        entry probe;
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
    entry found = {"", NULL, 0};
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
        entry found;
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

/* Files are gathered in the order met, each at an [offset, size] that `index` has by its path. */
typedef struct packer {
    clr_store *store;
    clr_text files;
    clr_path_list paths;
    json_t *index;
} packer;

/* Enters the bytes from `start` on as a file. */
static clrec_status enter(packer *pack, const char *path, size_t start, clrec_error *error)
{
    json_t *span = json_pack("[II]", (json_int_t)start, (json_int_t)(pack->files.size - start));
    if (json_object_set_new(pack->index, path, span) != 0 || !clr_path_list_add(&pack->paths, path))
        return clr_fail_memory(error);
    return CLREC_OK;
}

/* Written anew, so that a checkout's line ends do not matter. Takes the reference to `body`. */
static clrec_status pack_json(packer *pack, const char *path, const char *type, json_t *body,
                              clrec_error *error)
{
    size_t start = pack->files.size;
    clrec_status status = clr_sealed_dump(type, body, &pack->files, error);
    json_decref(body);
    return status == CLREC_OK ? enter(pack, path, start, error) : status;
}

static clrec_status pack_binary(packer *pack, const clr_binary *binary, clrec_error *error)
{
    clr_path path = clr_path_of_clbin(binary);
    if (json_object_get(pack->index, path.text))
        return CLREC_OK;
    size_t start = pack->files.size;
    CLR_TRY(clr_store_get_binary(pack->store, binary, &pack->files, NULL, error));
    CLR_TRY(enter(pack, path.text, start, error));
    path = clr_path_of_binary_info(binary);
    clr_binary described;
    json_t *body;
    CLR_TRY(clr_binary_info_read(pack->store, path.text, &described, &body, error));
    return pack_json(pack, path.text, CLR_TYPE_BINARY_INFO, body, error);
}

static clrec_status pack_record(packer *pack, const clr_record *record, clrec_error *error)
{
    clr_path path = clr_path_of_document(&record->document);
    if (!json_object_get(pack->index, path.text)) {
        json_t *body;
        CLR_TRY(clr_document_read(pack->store, path.text, &body, error));
        CLR_TRY(pack_json(pack, path.text, CLR_TYPE_DOCUMENT, body, error));
    }
    for (size_t i = 0; i < record->binary_count; i++)
        CLR_TRY(pack_binary(pack, &record->binaries[i], error));
    clr_record undated = *record;
    undated.op_since_ns = 0; /* it only serves merging */
    path = clr_path_of_record(record->name, &record->identity.model_key, record->shape);
    return pack_json(pack, path.text, CLR_TYPE_RECORD, clr_record_body(&undated), error);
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

static size_t span_of(const packer *pack, size_t file, size_t member)
{
    const json_t *span = json_object_get(pack->index, pack->paths.paths[file]);
    return (size_t)json_integer_value(json_array_get(span, member));
}

static void lay_out(const packer *pack, clr_text *out)
{
    const char *const *paths = pack->paths.paths;
    size_t count = pack->paths.count;
    uint64_t path_at = (count + 1) * ROW_BYTES, file_at = path_at, files_size = 0;
    for (size_t i = 0; i < count; i++) {
        file_at += strlen(paths[i]) + 1;
        files_size += span_of(pack, i, 1);
    }
    put_row(out, (uint64_t[]){word(magic, 0), CLR_STORE_FORMAT, file_at + files_size, count}, "");
    for (size_t i = 0; i < count; i++) {
        put_row(out, (uint64_t[]){path_at, strlen(paths[i]), file_at, span_of(pack, i, 1)},
                paths[i]);
        path_at += strlen(paths[i]) + 1;
        file_at += span_of(pack, i, 1);
    }
    for (size_t i = 0; i < count; i++)
        clr_text_append(out, paths[i], strlen(paths[i]) + 1);
    for (size_t i = 0; i < count; i++)
        clr_text_append(out, pack->files.data + span_of(pack, i, 0), span_of(pack, i, 1));
}

clrec_status clr_bundle_write(clr_store *store, const clr_record_list *records, clr_text *out,
                              clrec_error *error)
{
    packer pack = {.store = store, .index = json_object()};
    clrec_status status = CLREC_OK;
    for (size_t i = 0; status == CLREC_OK && i < records->count; i++)
        status = pack_record(&pack, &records->items[i], error);
    if (status == CLREC_NOT_FOUND || status == CLREC_DAMAGED)
        status = clr_fail(error, CLREC_DAMAGED, "%s; `clrecords verify` says how to mend it",
                          error ? error->message : "");
    if (status == CLREC_OK) {
        clr_path_list_sort(&pack.paths);
        lay_out(&pack, out);
        if (out->failed)
            status = clr_fail_memory(error);
    }
    json_decref(pack.index);
    clr_path_list_clear(&pack.paths);
    clr_text_free(&pack.files);
    return status;
}
