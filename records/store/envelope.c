#include "records/store/envelope.h"

#include "records/base/json.h"
#include "records/store/layout.h"
#include "records/store/parse.h"

#include <string.h>

enum { MAX_MEMBERS = 4096, LARGEST_FILE_BYTES = 256 << 20 };

bool clr_json_is_hashable(const json_t *value)
{
    if (json_object_size(value) > MAX_MEMBERS)
        return false;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!clr_json_is_hashable(json_array_get(value, i)))
            return false;
    json_t *object = (json_t *)value;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!clr_json_is_hashable(json_object_iter_value(at)))
            return false;
    return true;
}

bool clr_format_may_be_flipped(int64_t format, int64_t written)
{
    int64_t flipped = format ^ written;
    return flipped == 1 || flipped == 2 || flipped == 4 || flipped == 8;
}

clrec_status clr_fail_newer(clrec_error *error, const clr_store *store, const char *path,
                            int64_t format)
{
    return clr_fail(error, CLREC_NEWER_FORMAT,
                    "%s/%s has format %lld, which is newer than this release reads: "
                    "update clrecords to use it",
                    clr_store_label(store), path, (long long)format);
}

static clr_digest checksum_of(const json_t *file)
{
    return clr_digest_of_json("file", file);
}

static int append_dumped(const char *bytes, size_t size, void *context)
{
    clr_text *out = context;
    clr_text_append(out, bytes, size);
    return out->failed ? -1 : 0;
}

clrec_status clr_envelope_dump(const char *type, const json_t *body, clr_text *out,
                               clrec_error *error)
{
    if (!clr_json_is_hashable(body))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "cannot store the %s: an object in it has more than %d members", type,
                        MAX_MEMBERS);
    size_t start = out->size;
    json_t *file = json_pack("{si ss}", "format", CLR_STORE_FORMAT, "type", type);
    bool done = file && json_object_update(file, (json_t *)body) == 0 &&
                json_object_set_new(file, "checksum", json_string(checksum_of(file).hex)) == 0 &&
                json_dump_callback(file, append_dumped, out, JSON_INDENT(2)) == 0;
    json_decref(file);
    clr_text_add(out, "\n");
    if (!done || out->failed)
        return clr_fail_memory(error);
    if (out->size - start > LARGEST_FILE_BYTES / 2)
        return clr_fail(error, CLREC_BAD_INPUT, "cannot store the %s: it is over %d MiB", type,
                        LARGEST_FILE_BYTES >> 21);
    return CLREC_OK;
}

static bool checksum_holds_with(json_t *file, int64_t format, const clr_digest *stated)
{
    json_integer_set(json_object_get(file, "format"), format);
    clr_digest actual = checksum_of(file);
    return clr_digest_equal(stated, &actual);
}

/* Checks the envelope and takes it off. */
static clrec_status open_envelope(clr_store *store, const char *path, const char *type,
                                  json_t *file, clrec_error *error)
{
    int64_t format = clr_json_int(file, "format", 0);
    int64_t newest =
        strcmp(type, CLR_TYPE_RECORD) == 0 ? CLR_NEWEST_RECORD_FORMAT : CLR_STORE_FORMAT;
    clr_digest stated;
    bool has_checksum = clr_digest_parse(clr_json_string(file, "checksum", NULL), &stated) &&
                        format >= CLR_STORE_FORMAT && clr_json_is_hashable(file);
    json_object_del(file, "checksum");
    for (int64_t written = CLR_STORE_FORMAT; has_checksum && written <= newest; written++)
        if (clr_format_may_be_flipped(format, written) &&
            checksum_holds_with(file, written, &stated))
            return clr_fail_damaged(error, store, path,
                                    "it claims a newer format, but has the checksum of this one");
    if (format > newest)
        return clr_fail_newer(error, store, path, format);
    bool intact = has_checksum && checksum_holds_with(file, format, &stated);
    if (!intact)
        return clr_fail_damaged(error, store, path, "its checksum is wrong");
    if (strcmp(clr_json_string(file, "type", ""), type) != 0)
        return clr_fail_damaged(error, store, path, "it is another type of file");
    json_object_del(file, "format");
    json_object_del(file, "type");
    return CLREC_OK;
}

clrec_status clr_envelope_read(clr_store *store, const char *path, const char *type, json_t **body,
                               clrec_error *error)
{
    *body = NULL;
    clr_text text = {0};
    json_t *file = NULL;
    clrec_status status = clr_store_read(store, path, LARGEST_FILE_BYTES, &text, error);
    if (status == CLREC_OK) {
        status = clr_json_parse(clr_text_string(&text), text.size, &file, NULL);
        if (status == CLREC_OK)
            status = open_envelope(store, path, type, file, error);
        else if (status == CLREC_NO_MEMORY)
            status = clr_fail_memory(error);
        else
            status = clr_fail_damaged(error, store, path,
                                      strstr(clr_text_string(&text), "\n<<<<<<< ")
                                          ? "it holds the markers of a merge conflict"
                                          : "it is not valid JSON");
    }
    clr_text_free(&text);
    if (status == CLREC_OK)
        *body = file;
    else
        json_decref(file);
    return status;
}

clrec_status clr_envelope_write(clr_store *store, const char *path, const char *type,
                                const json_t *body, clrec_error *error)
{
    clr_text text = {0};
    clrec_status status = clr_envelope_dump(type, body, &text, error);
    if (status == CLREC_OK)
        status = clr_store_write(store, path, text.data, text.size, error);
    clr_text_free(&text);
    return status;
}
