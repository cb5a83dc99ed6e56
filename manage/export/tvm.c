/*
 * The "tvm" format: the blob for TVM's opencl.SetPreCompiledPrograms. It is a count, then each
 * kernel's name and binary, each after its length. All numbers are 64-bit and little-endian. A
 * manifest beside it names the source, device and driver that it was built for.
 */
#include "manage/export/writer.h"
#include "records/base/file.h"
#include "records/base/json.h"
#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

static const char *module_of(const clr_record *record)
{
    return clr_json_string(record->notes, "module", NULL);
}

static void add_u64(clr_text *out, uint64_t number)
{
    for (unsigned shift = 0; shift < 64; shift += 8)
        clr_text_append(out, &(unsigned char){(unsigned char)(number >> shift)}, 1);
}

/* TVM checks nothing, so a blob must not mix what belongs to different devices or sources. */
static clrec_status check_alike(const clr_record *first, const clr_record *other,
                                clrec_error *error)
{
    if (!clr_digest_equal(&first->identity.model_key, &other->identity.model_key))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "a blob is for one device, but the store has %s (%.12s) and %s (%.12s); "
                        "choose with --model",
                        first->identity.name, first->identity.model_key.hex, other->identity.name,
                        other->identity.model_key.hex);
    if (strcmp(module_of(first), module_of(other)) != 0)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "a blob is for one module, but %s and %s come from different sources; "
                        "build each module into a store of its own",
                        first->name, other->name);
    if (!clr_digest_equal(&first->identity.driver_key, &other->identity.driver_key))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "%s and %s were built by different drivers; build the module again",
                        first->name, other->name);
    return CLREC_OK;
}

static clrec_status add_kernel(clr_store *store, const clr_record *record, clr_text *out,
                               json_t *kernels, clrec_error *error)
{
    const clr_binary *binary = record->binaries, *end = binary + record->binary_count;
    while (binary < end && !clr_digest_equal(&binary->driver_key, &record->identity.driver_key))
        binary++;
    if (binary == end)
        return clr_fail(error, CLREC_NOT_FOUND, "%s has no binary; build the module again",
                        record->name);
    add_u64(out, strlen(record->name));
    clr_text_add(out, record->name);
    add_u64(out, binary->size);
    CLR_TRY(clr_store_get_binary(store, binary, out, NULL, error));
    json_array_append_new(
        kernels,
        clr_must(json_pack("{ss ss sI ss}", "name", record->name, "kind",
                           binary->kind == CLR_BINARY_NATIVE ? "native" : "portable", "bytes",
                           (json_int_t)binary->size, "sha256", binary->sha256.hex)));
    return CLREC_OK;
}

static clrec_status publish_manifest(const char *blob_path, const clr_text *blob,
                                     const clr_record *first, json_t *kernels, clrec_error *error)
{
    json_t *manifest =
        clr_must(json_pack("{si ss sI ss so sO}", "format", 1, "blob_sha256",
                           clr_digest_of(blob->data, blob->size).hex, "blob_bytes",
                           (json_int_t)blob->size, "source_sha256", module_of(first), "device",
                           clr_identity_to_json(&first->identity), "kernels", kernels));
    char *path = clr_must(clr_format("%s.manifest.json", blob_path));
    char *text = clr_must(json_dumps(manifest, JSON_INDENT(2)));
    size_t size = strlen(text);
    text[size] = '\n';
    clrec_status status = clr_file_publish(path, text, size + 1, error);
    free(text);
    free(path);
    json_decref(manifest);
    return status;
}

static clrec_status write_tvm(const clr_export *request, clr_text *out, clrec_error *error)
{
    const clr_record *records = request->records->items, *end = records + request->records->count;
    const clr_record *first = NULL;
    uint64_t count = 0;
    for (const clr_record *record = records; record < end; record++) {
        if (!module_of(record))
            continue;
        first = first ? first : record;
        CLR_TRY(check_alike(first, record, error));
        count++;
    }
    if (!first)
        return clr_fail(error, CLREC_NOT_FOUND,
                        "no record comes from a TVM module; run 'cltuner build module.cl' first");
    add_u64(out, count);
    json_t *kernels = clr_must(json_array());
    clrec_status status = CLREC_OK;
    for (const clr_record *record = first; record < end && status == CLREC_OK; record++)
        if (module_of(record))
            status = add_kernel(request->store, record, out, kernels, error);
    if (status == CLREC_OK)
        status = out->failed ? clr_fail_memory(error)
                             : publish_manifest(request->out_path, out, first, kernels, error);
    json_decref(kernels);
    return status;
}

const clr_export_format clr_export_format_tvm = {
    .name = "tvm", .of_trials = false, .write = write_tvm};
