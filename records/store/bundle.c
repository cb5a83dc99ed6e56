#include "records/store/bundle.h"

#include "records/store/content.h"
#include "records/store/selector_file.h"

#include <stdlib.h>

/* Collects the files' bytes in `files`. `index` maps each path to its [offset, size] there. */
typedef struct packer {
    clr_store *store;
    clr_text files;
    clr_path_list paths;
    json_t *index;
    bool with_test_data;
} packer;

/* Adds the bytes from `start` to the end of pack->files to the index, as the file `path`. */
static clrec_status add_to_index(packer *pack, const char *path, size_t start, clrec_error *error)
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
    clrec_status status = clr_envelope_dump(type, body, &pack->files, error);
    json_decref(body);
    return status == CLREC_OK ? add_to_index(pack, path, start, error) : status;
}

static clrec_status pack_binary(packer *pack, const clr_binary *binary, clrec_error *error)
{
    clr_path path = clr_path_of_clbin(binary);
    if (json_object_get(pack->index, path.text))
        return CLREC_OK;
    size_t start = pack->files.size;
    CLR_TRY(clr_store_get_binary(pack->store, binary, &pack->files, NULL, error));
    CLR_TRY(add_to_index(pack, path.text, start, error));
    path = clr_path_of_binary_info(binary);
    clr_binary described;
    json_t *body;
    CLR_TRY(clr_binary_info_read(pack->store, path.text, &described, &body, error));
    return pack_json(pack, path.text, CLR_TYPE_BINARY_INFO, body, error);
}

/* A record whose selector is gone still serves as any other does. */
static clrec_status pack_selector(packer *pack, const clr_record *record, clrec_error *error)
{
    clr_path path =
        clr_path_of_selector(record->name, &record->identity.model_key, clr_record_range(record));
    if (json_object_get(pack->index, path.text))
        return CLREC_OK;
    clr_selector selector;
    clrec_status status = clr_selector_read(pack->store, path.text, &selector, error);
    if (status == CLREC_OK)
        status = pack_json(pack, path.text, CLR_TYPE_SELECTOR, json_incref(selector.body), error);
    clr_selector_clear(&selector);
    return status == CLREC_NOT_FOUND ? CLREC_OK : status;
}

static clrec_status pack_blob(packer *pack, const clr_digest *blob, clrec_error *error)
{
    clr_path path = clr_path_of_blob(blob);
    if (json_object_get(pack->index, path.text))
        return CLREC_OK;
    size_t start = pack->files.size;
    CLR_TRY(clr_store_get_blob(pack->store, blob, &pack->files, error));
    return add_to_index(pack, path.text, start, error);
}

/* Packs the files that fill the operation's arguments: those of its weights, or all of them. */
static clrec_status pack_fills(packer *pack, const clr_digest *document, bool only_weights,
                               clrec_error *error)
{
    clr_op *op;
    CLR_TRY(clr_store_get_op(pack->store, document, &op, error));
    clrec_status status = CLREC_OK;
    for (size_t i = 0; status == CLREC_OK && i < op->arg_count; i++) {
        const clr_arg *arg = &op->args[i];
        if (clr_arg_kind_is_memory(arg->kind) && arg->fill.kind == CLR_FILL_BLOB &&
            (arg->weight || !only_weights))
            status = pack_blob(pack, &arg->fill.blob, error);
    }
    clr_op_destroy(op);
    return status;
}

static clrec_status pack_record(packer *pack, const clr_record *record, clrec_error *error)
{
    clr_path path = clr_path_of_document(&record->document);
    if (!json_object_get(pack->index, path.text)) {
        json_t *body;
        CLR_TRY(clr_document_read(pack->store, path.text, &body, error));
        CLR_TRY(pack_json(pack, path.text, CLR_TYPE_DOCUMENT, body, error));
        CLR_TRY(pack_fills(pack, &record->document, true, error));
    }
    if (pack->with_test_data && record->sample)
        CLR_TRY(pack_fills(pack, &record->document, false, error));
    for (size_t i = 0; i < record->binary_count; i++)
        CLR_TRY(pack_binary(pack, &record->binaries[i], error));
    if (clr_record_range(record))
        CLR_TRY(pack_selector(pack, record, error));
    clr_record undated = *record;
    undated.op_since_ns = undated.spec_since_ns = 0; /* only writers need them */
    path = clr_path_of_record(record->name, &record->identity.model_key, record->shape);
    return pack_json(pack, path.text, CLR_TYPE_RECORD, clr_record_body(&undated), error);
}

/* False if memory ran out. */
static bool append_sorted(packer *pack, clr_text *out)
{
    clr_path_list_sort(&pack->paths);
    clr_bundle_file *files = calloc(pack->paths.count + 1, sizeof *files);
    if (!files)
        return false;
    for (size_t i = 0; i < pack->paths.count; i++) {
        const char *path = pack->paths.paths[i];
        const json_t *span = json_object_get(pack->index, path);
        size_t start = (size_t)json_integer_value(json_array_get(span, 0));
        size_t size = (size_t)json_integer_value(json_array_get(span, 1));
        files[i] = (clr_bundle_file){path, pack->files.data + start, size};
    }
    clr_bundle_append(out, files, pack->paths.count);
    free(files);
    return !out->failed;
}

clrec_status clr_bundle_write(clr_store *store, const clr_record_list *records, bool with_test_data,
                              clr_text *out, clrec_error *error)
{
    packer pack = {.store = store, .index = json_object(), .with_test_data = with_test_data};
    clrec_status status = CLREC_OK;
    for (size_t i = 0; status == CLREC_OK && i < records->count; i++)
        status = pack_record(&pack, &records->items[i], error);
    if (status == CLREC_NOT_FOUND || status == CLREC_DAMAGED)
        status = clr_fail(error, CLREC_DAMAGED, "%s; `clrecords verify` says how to mend it",
                          error ? error->message : "");
    if (status == CLREC_OK && !append_sorted(&pack, out))
        status = clr_fail_memory(error);
    json_decref(pack.index);
    clr_path_list_clear(&pack.paths);
    clr_text_free(&pack.files);
    return status;
}
