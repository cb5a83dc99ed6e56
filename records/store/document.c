/* Operations' documents and data blobs, which are both named by a hash of their content. */
#include "records/base/json.h"
#include "records/store/content.h"

#include <string.h>

/* A text of several lines is stored as {"$lines": [...]}, so that sources read and diff well. */
#define LINES "$lines"

static json_t *split_lines(const char *text)
{
    json_t *lines = json_array();
    for (bool more = true; more;) {
        size_t length = strcspn(text, "\n");
        if (json_array_append_new(lines, json_stringn_nocheck(text, length)) != 0) {
            json_decref(lines);
            return NULL;
        }
        more = text[length] != '\0';
        text += length + more;
    }
    return json_pack("{so}", LINES, lines);
}

static json_t *join_lines(const json_t *lines)
{
    clr_text text = {0};
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        clr_text_append(&text, "\n", i > 0);
        clr_text_append(&text, json_string_value(line), json_string_length(line));
    }
    json_t *joined = text.failed ? NULL : json_stringn_nocheck(clr_text_string(&text), text.size);
    clr_text_free(&text);
    return joined;
}

/* A copy with its texts split or joined, or NULL without memory. */
static json_t *convert(json_t *value, bool split)
{
    if (split && json_is_string(value) && strchr(json_string_value(value), '\n'))
        return split_lines(json_string_value(value));
    if (!split && json_object_get(value, LINES))
        return join_lines(json_object_get(value, LINES));
    if (!json_is_object(value) && !json_is_array(value))
        return json_incref(value);
    json_t *copy = json_is_object(value) ? json_object() : json_array();
    bool done = copy != NULL;
    for (size_t i = 0; done && i < json_array_size(value); i++)
        done = json_array_append_new(copy, convert(json_array_get(value, i), split)) == 0;
    for (void *at = json_object_iter(value); done && at; at = json_object_iter_next(value, at))
        done = json_object_set_new(copy, json_object_iter_key(at),
                                   convert(json_object_iter_value(at), split)) == 0;
    if (done)
        return copy;
    json_decref(copy);
    return NULL;
}

/* The order of a document's parameters and defines has a meaning, so it is part of its name. */
static bool hash_key_order(clr_hasher *hasher, json_t *value)
{
    bool storable = !json_object_get(value, LINES);
    for (size_t i = 0; storable && i < json_array_size(value); i++)
        storable = hash_key_order(hasher, json_array_get(value, i));
    for (void *at = json_object_iter(value); storable && at;
         at = json_object_iter_next(value, at)) {
        clr_hash_string(hasher, json_object_iter_key(at));
        storable = hash_key_order(hasher, json_object_iter_value(at));
    }
    return storable;
}

clrec_status clr_document_read(clr_store *store, const char *path, json_t **body,
                               clrec_error *error)
{
    CLR_TRY(clr_envelope_read(store, path, CLR_TYPE_DOCUMENT, body, error));
    clr_digest id;
    if (clr_digest_parse(clr_json_string(*body, "id", NULL), &id) &&
        strcmp(clr_path_of_document(&id).text, path) == 0 &&
        json_is_object(json_object_get(*body, "document")))
        return CLREC_OK;
    json_decref(*body);
    *body = NULL;
    return clr_fail_damaged(error, store, path, "it holds another operation than its name says");
}

clrec_status clr_document_key(const clr_op *op, clr_digest *document, clrec_error *error)
{
    clr_hasher hasher;
    clr_hash_begin(&hasher, "document");
    clr_hash_json(&hasher, op->document);
    /* This key's place is not stored: see move_guide_key. */
    json_t *ordered = json_object();
    if (json_object_update(ordered, op->document) != 0) {
        json_decref(ordered);
        return clr_fail_memory(error);
    }
    json_object_del(ordered, CLR_LISTS_ONLY_GUIDE);
    bool storable = hash_key_order(&hasher, ordered);
    json_decref(ordered);
    if (!storable)
        return clr_fail(error, CLREC_BAD_INPUT, "a spec cannot have a key named \"" LINES "\"");
    *document = clr_hash_end(&hasher);
    return CLREC_OK;
}

/*
 * Release 1 refuses a spec with a key that it does not know, yet treats every list as a guide. So a
 * file keeps this key beside the document, and release 1 can load the record. False without memory.
 */
static bool move_guide_key(json_t *from, json_t *to)
{
    json_t *value = json_object_get(from, CLR_LISTS_ONLY_GUIDE);
    return !value || (json_object_set(to, CLR_LISTS_ONLY_GUIDE, value) == 0 &&
                      json_object_del(from, CLR_LISTS_ONLY_GUIDE) == 0);
}

clrec_status clr_store_put_op(clr_store *store, const clr_op *op, clr_digest *document,
                              clrec_error *error)
{
    CLR_TRY(clr_document_key(op, document, error));
    clr_path path = clr_path_of_document(document);

    json_t *body;
    clrec_status status = clr_document_read(store, path.text, &body, error);
    json_decref(body);
    if (status != CLREC_NOT_FOUND && status != CLREC_DAMAGED)
        return status;
    body = json_pack("{ss so}", "id", document->hex, "document", convert(op->document, true));
    status = move_guide_key(json_object_get(body, "document"), body)
                 ? clr_envelope_write(store, path.text, CLR_TYPE_DOCUMENT, body, error)
                 : clr_fail_memory(error);
    json_decref(body);
    return status;
}

clrec_status clr_store_get_op(clr_store *store, const clr_digest *document, clr_op **op,
                              clrec_error *error)
{
    *op = NULL;
    clr_path path = clr_path_of_document(document);
    json_t *body;
    clrec_status status = clr_document_read(store, path.text, &body, error);
    if (status == CLREC_NOT_FOUND)
        return clr_fail(error, CLREC_DAMAGED, "%s/%s, which holds the source, is missing",
                        clr_store_label(store), path.text);
    if (status != CLREC_OK)
        return status;
    json_t *joined = convert(json_object_get(body, "document"), false);
    status = joined && move_guide_key(body, joined) ? clr_op_parse(joined, op, error)
                                                    : clr_fail_memory(error);
    json_decref(body);
    json_decref(joined);
    if (status != CLREC_OK)
        clr_error_prefix(error, "%s/%s", clr_store_label(store), path.text);
    return status;
}

clrec_status clr_bytes_read(clr_store *store, const char *path, clr_text *out, clrec_error *error)
{
    size_t start = out->size;
    CLR_TRY(clr_store_read(store, path, SIZE_MAX / 8, out, error));
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    clr_digest actual = clr_digest_of(out->data + start, out->size - start);
    if (strncmp(actual.hex, name, strcspn(name, ".")) == 0)
        return CLREC_OK;
    out->size = start;
    out->data[start] = '\0';
    return clr_fail_damaged(error, store, path, "its checksum is wrong");
}

clrec_status clr_store_put_blob(clr_store *store, const void *bytes, size_t size,
                                clrec_error *error)
{
    clr_digest blob = clr_digest_of(bytes, size);
    return clr_store_write(store, clr_path_of_blob(&blob).text, bytes, size, error);
}

clrec_status clr_store_get_blob(clr_store *store, const clr_digest *blob, clr_text *out,
                                clrec_error *error)
{
    return clr_bytes_read(store, clr_path_of_blob(blob).text, out, error);
}
