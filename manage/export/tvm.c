/*
 * The "tvm" format: the blob for TVM's opencl.SetPreCompiledPrograms. It is a count, then each
 * kernel's name and binary, each after its length. All numbers are 64-bit and little-endian. A
 * manifest beside it names the source, device and driver that it was built for.
 *
 * The kernels are those of a module that `cltuner build` took. If the store has none, they are the
 * learned or captured programs that were built as TVM builds its own: alone and with no options.
 * What was built for a target is left out, since TVM would load it unverified and on any device.
 */
#include "manage/export/writer.h"
#include "records/base/file.h"
#include "records/base/json.h"
#include "records/device/target.h"
#include "records/op/launch.h"
#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

static const char *module_of(const clr_record *record)
{
    bool learned = clr_json_flag(record->notes, "learned");
    return learned ? NULL : clr_json_string(record->notes, "module", NULL);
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
    if (module_of(first) && strcmp(module_of(first), module_of(other)) != 0)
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

typedef struct blob {
    const clr_record *first;
    clr_text body;   /* all after the count */
    json_t *kernels; /* the manifest's entry for each, by name */
} blob;

static bool is_built_as_tvm_builds(const clr_record *record, const clr_op *op)
{
    clr_digest without_macros = clr_build_key(&op->pipeline.key, "");
    return op->pipeline.step_count == 1 && clr_json_int(record->notes, "kernel_count", 1) == 1 &&
           !*op->pipeline.options && clr_digest_equal(&record->build_key, &without_macros);
}

/* Of the text that TVM gave the driver. Ours begins with a #line mark unless a module gave it. */
static clr_digest hash_source(const clr_record *record, const clr_op *op)
{
    const char *text = op->pipeline.source;
    if (!module_of(record) && strncmp(text, "#line 1 ", 8) == 0 && strchr(text, '\n'))
        text = strchr(text, '\n') + 1;
    return clr_digest_of(text, strlen(text));
}

static clrec_status add_kernel(clr_store *store, const clr_record *record, const clr_op *op,
                               blob *self, clrec_error *error)
{
    const char *name = op->pipeline.steps[0].kernel;
    clr_digest source = hash_source(record, op);
    self->first = self->first ? self->first : record;
    CLR_TRY(check_alike(self->first, record, error));
    const json_t *namesake = json_object_get(self->kernels, name);
    /* A capture has a record for each launch of a kernel. */
    if (namesake && clr_json_has_string(namesake, "source_sha256", source.hex))
        return CLREC_OK;
    if (namesake)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "the store has two different kernels called %s; learn or capture each "
                        "module into a store of its own",
                        name);
    const clr_binary *binary = record->binaries, *end = binary + record->binary_count;
    while (binary < end && !clr_digest_equal(&binary->driver_key, &record->identity.driver_key))
        binary++;
    if (binary == end)
        return clr_fail(error, CLREC_NOT_FOUND, "%s has no binary; build the module again",
                        record->name);
    add_u64(&self->body, strlen(name));
    clr_text_add(&self->body, name);
    add_u64(&self->body, binary->size);
    CLR_TRY(clr_store_get_binary(store, binary, &self->body, NULL, error));
    json_object_set_new(
        self->kernels, name,
        clr_must(json_pack("{ss ss sI ss ss}", "name", name, "kind",
                           binary->kind == CLR_BINARY_NATIVE ? "native" : "portable", "bytes",
                           (json_int_t)binary->size, "sha256", binary->sha256.hex, "source_sha256",
                           source.hex)));
    return CLREC_OK;
}

static clrec_status add_kernels(const clr_export *request, blob *self, clrec_error *error)
{
    const clr_record *records = request->records->items, *end = records + request->records->count;
    bool has_module = false, has_device = false;
    for (const clr_record *record = records; record < end; record++) {
        if (clr_identity_is_target(&record->identity))
            continue;
        has_device = true;
        has_module |= module_of(record) != NULL;
    }
    if (records < end && !has_device)
        return clr_fail(error, CLREC_NOT_FOUND,
                        "the binaries for %s are unverified, and TVM would load them unchecked; "
                        "build the module on the device",
                        records->identity.name);
    clrec_status status = CLREC_OK;
    for (const clr_record *record = records; record < end && status == CLREC_OK; record++) {
        if (clr_identity_is_target(&record->identity) || (has_module && !module_of(record)))
            continue;
        clr_op *op = NULL;
        status = clr_store_get_op(request->store, &record->document, &op, error);
        if (status == CLREC_OK && is_built_as_tvm_builds(record, op))
            status = add_kernel(request->store, record, op, self, error);
        clr_op_destroy(op);
    }
    if (status == CLREC_OK && !self->first)
        return clr_fail(error, CLREC_NOT_FOUND,
                        "no record is of one kernel built with no options, as TVM's are; run "
                        "'cltuner build module.cl', or learn from a run of the model");
    return status;
}

static clrec_status publish_manifest(const char *blob_path, const clr_text *bytes, const blob *self,
                                     clrec_error *error)
{
    json_t *kernels = clr_must(json_array());
    const char *name;
    json_t *entry;
    json_object_foreach (self->kernels, name, entry)
        json_array_append(kernels, entry);
    json_t *manifest = clr_must(
        json_pack("{si ss sI ss? so so}", "format", 1, "blob_sha256",
                  clr_digest_of(bytes->data, bytes->size).hex, "blob_bytes",
                  (json_int_t)bytes->size, "source_sha256", module_of(self->first), "device",
                  clr_identity_to_json(&self->first->identity), "kernels", kernels));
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
    blob self = {.kernels = clr_must(json_object())};
    clrec_status status = add_kernels(request, &self, error);
    add_u64(out, json_object_size(self.kernels));
    clr_text_append(out, self.body.data, self.body.size);
    if (status == CLREC_OK)
        status = out->failed || self.body.failed
                     ? clr_fail_memory(error)
                     : publish_manifest(request->out_path, out, &self, error);
    clr_text_free(&self.body);
    json_decref(self.kernels);
    return status;
}

const clr_export_format clr_export_format_tvm = {
    .name = "tvm", .of_trials = false, .write = write_tvm};
