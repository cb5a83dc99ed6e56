#include "layer/intercept/layer_store.h"

#include "layer/intercept/driver.h"
#include "layer/intercept/learned_record.h"
#include "layer/intercept/metadata.h"
#include "layer/intercept/settings.h"
#include "records/device/program.h"
#include "support/driver/native.h"

#include <pthread.h>

clrec_status clr_layer_store(clr_store **store, clrec_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static clr_store *opened;
    pthread_mutex_lock(&lock);
    clrec_status status =
        opened ? CLREC_OK : clr_store_open(clr_layer.store_path, clr_layer.learn, &opened, error);
    *store = opened;
    pthread_mutex_unlock(&lock);
    return status;
}

static json_t *list_modules(void)
{
    json_t *build_keys = json_object();
    clr_store *store = NULL;
    clr_record_list records = {0};
    if (clr_layer_store(&store, NULL) == CLREC_OK &&
        clr_store_list_records(store, NULL, NULL, NULL, &records, NULL) == CLREC_OK)
        for (size_t i = 0; i < records.count; i++) {
            const clr_record *at = &records.items[i];
            if (json_object_get(at->notes, "module") && !clr_json_flag(at->notes, "learned"))
                json_object_set_new(build_keys, at->build_key.hex, json_true());
        }
    clr_record_list_clear(&records);
    return build_keys;
}

bool clr_layer_store_has_module(const clr_digest *build_key)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static json_t *modules;
    pthread_mutex_lock(&lock);
    if (!modules)
        modules = list_modules();
    bool found = json_object_get(modules, build_key->hex) != NULL;
    pthread_mutex_unlock(&lock);
    return found;
}

/* The assembler stays open: opening takes a second, and a model can have a hundred programs. */
static bool assemble(cl_device_id device, const clr_text *ptx, const char *options, clr_text *cubin)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static clr_assembler assembler;
    static cl_device_id open_for;
    pthread_mutex_lock(&lock);
    if (open_for != device)
        clr_assembler_close(&assembler);
    open_for = device;
    clrec_status status =
        clr_assemble_ptx(&assembler, device, ptx->data, ptx->size, options, cubin, NULL);
    pthread_mutex_unlock(&lock);
    return status == CLREC_OK;
}

/* Whether the driver loads the cubin and finds all of the kernels in it. */
static bool loads(cl_program program, cl_device_id device, const clr_text *cubin,
                  const char *options, const json_t *metadata)
{
    cl_context context = NULL;
    cl_program loaded = NULL;
    if (clr_driver.clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof context, &context, NULL) ||
        clr_program_from_binary(context, device, cubin->data, cubin->size, options, &loaded, NULL))
        return false;
    json_t *loaded_metadata = clr_metadata_query(loaded, device, 0);
    bool complete =
        loaded_metadata && json_object_size(json_object_get(loaded_metadata, "kernels")) ==
                               json_object_size(json_object_get(metadata, "kernels"));
    json_decref(loaded_metadata);
    clr_driver.clReleaseProgram(loaded);
    return complete;
}

clrec_status clr_layer_store_binaries(cl_program program, cl_device_id device,
                                      const clr_resolved_source *resolved, json_t *metadata,
                                      clrec_error *error)
{
    clr_store *store = NULL;
    const clr_digest *build_key = &resolved->build_key;
    const char *options = resolved->options;
    clr_record record = {0};
    CLR_TRY(clr_layer_store(&store, error));
    CLR_TRY(clr_identity_of(device, &record.identity, error));
    json_t *notes = json_pack("{sb sO?}", "learned", true, "program", metadata);
    clr_text bytes = {0}, cubin = {0};
    clrec_status status =
        notes ? clr_program_binary(program, device, &bytes, error) : clr_fail_memory(error);
    /* The cubin first: once the PTX is there, no later run would add it. */
    if (status == CLREC_OK && clr_binary_is_ptx(bytes.data, bytes.size) &&
        assemble(device, &bytes, options, &cubin) &&
        loads(program, device, &cubin, options, metadata))
        status =
            clr_store_put_binary(store, build_key, &record.identity, CLR_BINARY_NATIVE, cubin.data,
                                 cubin.size, notes, &record.binaries[record.binary_count++], error);
    if (status == CLREC_OK)
        status = clr_store_put_binary(
            store, build_key, &record.identity, clr_binary_kind_of(bytes.data, bytes.size),
            bytes.data, bytes.size, notes, &record.binaries[record.binary_count++], error);
    if (status == CLREC_OK)
        status = clr_learned_record_put(store, resolved, metadata, &record, error);
    clr_record_clear(&record);
    clr_text_free(&cubin);
    clr_text_free(&bytes);
    json_decref(notes);
    return status;
}
