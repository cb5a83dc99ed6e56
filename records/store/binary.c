#include "records/store/binary.h"

#include "records/base/json.h"
#include "records/store/content.h"

#include <stdio.h>
#include <string.h>

clr_digest clr_binary_key(const clr_digest *build_key, const clr_identity *identity)
{
    clr_hasher hasher;
    clr_hash_begin(&hasher, "binary");
    clr_hash_string(&hasher, build_key->hex);
    clr_hash_string(&hasher, identity->model_key.hex);
    clr_hash_string(&hasher, identity->driver_key.hex);
    return clr_hash_end(&hasher);
}

const char *clr_binary_kind_name(clr_binary_kind kind)
{
    return kind == CLR_BINARY_NATIVE ? "native" : "portable";
}

json_t *clr_binary_to_json(const clr_binary *binary)
{
    return json_pack("{ss sI ss ss ss}", "kind", clr_binary_kind_name(binary->kind), "size",
                     (json_int_t)binary->size, "sha256", binary->sha256.hex, "key", binary->key.hex,
                     "driver_key", binary->driver_key.hex);
}

bool clr_binary_from_json(const json_t *json, clr_binary *binary)
{
    const char *kind = clr_json_string(json, "kind", "");
    int64_t size = clr_json_int(json, "size", -1);
    *binary = (clr_binary){
        .size = (size_t)size,
        .kind = strcmp(kind, "native") == 0 ? CLR_BINARY_NATIVE : CLR_BINARY_PORTABLE,
    };
    return strcmp(kind, clr_binary_kind_name(binary->kind)) == 0 && size >= 0 &&
           (uint64_t)size <= SIZE_MAX / 8 &&
           clr_digest_parse(clr_json_string(json, "sha256", NULL), &binary->sha256) &&
           clr_digest_parse(clr_json_string(json, "key", NULL), &binary->key) &&
           clr_digest_parse(clr_json_string(json, "driver_key", NULL), &binary->driver_key);
}

clrec_status clr_binary_info_read(clr_store *store, const char *path, clr_binary *binary,
                                  json_t **body, clrec_error *error)
{
    CLR_TRY(clr_envelope_read(store, path, CLR_TYPE_BINARY_INFO, body, error));
    if (clr_binary_from_json(*body, binary) &&
        strcmp(clr_path_of_binary_info(binary).text, path) == 0)
        return CLREC_OK;
    json_decref(*body);
    *body = NULL;
    return clr_fail_damaged(error, store, path, "it describes another binary than its name says");
}

/*
 * The JSON that describes a binary, with sorted notes. Notes from an earlier writer of the same
 * bytes are kept unless this one overrides them.
 */
static json_t *describe(const clr_binary *binary, const clr_digest *build_key,
                        const clr_identity *identity, const json_t *earlier, const json_t *notes)
{
    json_t *body = clr_binary_to_json(binary);
    json_t *joined = json_object(), *sorted = json_object();
    bool done = body && joined &&
                (!json_is_object(earlier) || json_object_update(joined, (json_t *)earlier) == 0) &&
                (!json_is_object(notes) || json_object_update(joined, (json_t *)notes) == 0);
    for (const char *key = NULL; done && (key = clr_json_next_key(joined, key));)
        done = json_object_set(sorted, key, json_object_get(joined, key)) == 0;
    done = done && json_object_set_new(body, "build_key", json_string(build_key->hex)) == 0 &&
           json_object_set_new(body, "device", clr_identity_to_json(identity)) == 0 &&
           json_object_set(body, "notes", sorted) == 0;
    json_decref(sorted);
    json_decref(joined);
    if (done)
        return body;
    json_decref(body);
    return NULL;
}

clrec_status clr_store_put_binary(clr_store *store, const clr_digest *build_key,
                                  const clr_identity *identity, clr_binary_kind kind,
                                  const void *bytes, size_t size, const json_t *notes,
                                  clr_binary *binary, clrec_error *error)
{
    *binary = (clr_binary){.size = size,
                           .kind = kind,
                           .key = clr_binary_key(build_key, identity),
                           .sha256 = clr_digest_of(bytes, size),
                           .driver_key = identity->driver_key};
    clr_path path = clr_path_of_binary_info(binary);
    clr_binary earlier;
    json_t *earlier_body;
    clrec_status status = clr_binary_info_read(store, path.text, &earlier, &earlier_body, error);
    if (status != CLREC_OK && status != CLREC_NOT_FOUND && status != CLREC_DAMAGED)
        return status;
    json_t *body =
        describe(binary, build_key, identity, json_object_get(earlier_body, "notes"), notes);
    status = clr_store_write(store, clr_path_of_clbin(binary).text, bytes, size, error);
    if (status == CLREC_OK)
        status = clr_envelope_write(store, path.text, CLR_TYPE_BINARY_INFO, body, error);
    json_decref(body);
    json_decref(earlier_body);
    return status;
}

/* Native first, then the larger: PoCL's binaries grow with each launch that they have code for. */
static bool goes_before(const clr_binary *a, const clr_binary *b)
{
    if (a->kind != b->kind)
        return a->kind == CLR_BINARY_NATIVE;
    return a->size != b->size ? a->size > b->size : strcmp(a->sha256.hex, b->sha256.hex) < 0;
}

static void insert(clr_binary found[CLR_MAX_BINARIES], size_t *count, const clr_binary *binary)
{
    size_t at = *count;
    for (; at > 0 && goes_before(binary, &found[at - 1]); at--)
        if (at < CLR_MAX_BINARIES)
            found[at] = found[at - 1];
    if (at < CLR_MAX_BINARIES)
        found[at] = *binary;
    *count += *count < CLR_MAX_BINARIES;
}

clrec_status clr_store_find_binaries(clr_store *store, const clr_digest *key,
                                     clr_binary found[CLR_MAX_BINARIES], size_t *count,
                                     clrec_error *error)
{
    *count = 0;
    clr_path_list files = {0};
    clrec_error cause;
    clrec_status status = clr_store_walk(store, clr_path_of_binaries(key).text, 1, &files, &cause);
    status = clr_skip_damaged(status, &cause, NULL, error);
    for (size_t i = 0; status == CLREC_OK && i < files.count; i++) {
        if (clr_path_kind(files.paths[i]) != CLR_FILE_BINARY_INFO)
            continue;
        clr_binary binary;
        json_t *body;
        status = clr_binary_info_read(store, files.paths[i], &binary, &body, &cause);
        json_decref(body);
        if (status == CLREC_OK && clr_digest_equal(&binary.key, key) &&
            clr_path_list_has(&files, clr_path_of_clbin(&binary).text))
            insert(found, count, &binary);
        status = clr_skip_damaged(status, &cause, NULL, error);
    }
    clr_path_list_clear(&files);
    return status;
}

static clrec_status get_notes(clr_store *store, const clr_binary *binary, json_t **notes,
                              clrec_error *error)
{
    clr_binary described;
    json_t *body;
    CLR_TRY(clr_binary_info_read(store, clr_path_of_binary_info(binary).text, &described, &body,
                                 error));
    *notes = json_incref(json_object_get(body, "notes"));
    json_decref(body);
    return CLREC_OK;
}

clrec_status clr_store_get_binary(clr_store *store, const clr_binary *binary, clr_text *out,
                                  json_t **notes, clrec_error *error)
{
    if (notes)
        *notes = NULL;
    clr_path path = clr_path_of_clbin(binary);
    size_t start = out->size;
    CLR_TRY(clr_store_read(store, path.text, binary->size, out, error));
    clr_digest actual = clr_digest_of(out->data + start, out->size - start);
    clrec_status status = CLREC_OK;
    if (out->size - start != binary->size)
        status = clr_fail_damaged(error, store, path.text, "it is shorter than it should be");
    else if (!clr_digest_equal(&actual, &binary->sha256))
        status = clr_fail_damaged(error, store, path.text, "its checksum is wrong");
    else if (notes)
        status = get_notes(store, binary, notes, error);
    if (status != CLREC_OK) {
        out->size = start;
        out->data[start] = '\0';
    }
    return status;
}

/*
 * Searches the records' text: far quicker than parsing, and it covers damaged and newer ones too.
 */
static clrec_status is_listed(clr_store *store, const clr_binary *binary, bool *listed,
                              clrec_error *error)
{
    clr_path_list files = {0};
    clr_text text = {0};
    clrec_error cause;
    clrec_status status = clr_store_walk(store, "records", CLR_AREA_DEPTH, &files, error);
    for (size_t i = 0; status == CLREC_OK && !*listed && i < files.count; i++) {
        if (clr_path_kind(files.paths[i]) != CLR_FILE_RECORD)
            continue;
        clr_text_consume(&text, text.size);
        status = clr_store_read(store, files.paths[i], SIZE_MAX, &text, &cause);
        status = clr_skip_damaged(status, &cause, NULL, error);
        *listed = strstr(clr_text_string(&text), binary->sha256.hex) &&
                  strstr(clr_text_string(&text), binary->key.hex);
    }
    clr_text_free(&text);
    clr_path_list_clear(&files);
    return status;
}

clrec_status clr_store_drop_binary(clr_store *store, const char *name, const clr_binary *binary,
                                   clrec_error *error)
{
    (void)name; /* operations that share a source share binaries, so every record counts */
    json_t *notes = NULL;
    clrec_error cause;
    CLR_TRY(clr_skip_damaged(get_notes(store, binary, &notes, &cause), &cause, NULL, error));
    bool needed = clr_json_flag(notes, "learned");
    json_decref(notes);
    if (!needed)
        CLR_TRY(is_listed(store, binary, &needed, error));
    if (needed)
        return CLREC_OK;
    CLR_TRY(clr_store_remove(store, clr_path_of_binary_info(binary).text, error));
    CLR_TRY(clr_store_remove(store, clr_path_of_clbin(binary).text, error));
    clr_store_remove_folder(store, clr_path_of_binaries(&binary->key).text);
    return CLREC_OK;
}

char *clr_store_binary_path(const clr_store *store, const clr_binary *binary)
{
    return store->path ? clr_format("%s/%s", store->path, clr_path_of_clbin(binary).text) : NULL;
}
