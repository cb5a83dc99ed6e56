#include "records/load/code.h"

#include "records/device/driver_flags.h"
#include "records/device/program.h"
#include "records/load/usable_binaries.h"

#include <stdlib.h>
#include <string.h>

static void release_objects(clr_code *code)
{
    for (size_t i = 0; i < code->op->pipeline.step_count; i++) {
        if (code->kernels[i].handle)
            clReleaseKernel(code->kernels[i].handle);
        code->kernels[i].handle = NULL;
    }
    if (code->program)
        clReleaseProgram(code->program);
    code->program = NULL;
}

void clr_code_destroy(clr_code *code)
{
    release_objects(code);
    clr_text_free(&code->explanation);
    free(code);
}

clrec_status clr_code_add_kernels(clr_code *code, const clr_launch *launch, cl_device_id device,
                                  clrec_error *error)
{
    for (size_t i = 0; i < launch->step_count; i++) {
        struct clr_step_kernel *kernel = clr_code_kernel(code, &launch->steps[i]);
        if (kernel->handle)
            continue;
        const char *name = launch->steps[i].step->kernel;
        cl_int result = CL_SUCCESS;
        cl_kernel handle = clCreateKernel(code->program, name, &result);
        if (!handle)
            return clr_fail_cl(error, result, "clCreateKernel(%s)", name);
        /* Asked now, since the answer later includes the local arguments of some shape. */
        result = clGetKernelWorkGroupInfo(handle, device, CL_KERNEL_LOCAL_MEM_SIZE,
                                          sizeof(cl_ulong), &kernel->declared_local_bytes, NULL);
        if (result != CL_SUCCESS && result != CL_INVALID_VALUE) {
            clReleaseKernel(handle);
            return clr_fail_cl(error, result, "reading CL_KERNEL_LOCAL_MEM_SIZE of %s", name);
        }
        kernel->handle = handle;
    }
    return CLREC_OK;
}

static clrec_status load_binary(const clr_loader *loader, const struct clr_usable_binary *stored,
                                const clr_launch *launch, const char *options, clr_code *code,
                                clrec_error *error)
{
    clr_text bytes = {0};
    clrec_status status = clr_store_get_binary(stored->store, &stored->binary, &bytes, NULL, error);
    if (status == CLREC_OK)
        status = clr_program_from_binary(loader->context, loader->device, bytes.data, bytes.size,
                                         options, &code->program, error);
    clr_text_free(&bytes);
    /* Some drivers only look at the bytes now. */
    if (status == CLREC_OK)
        status = clr_code_add_kernels(code, launch, loader->device, error);
    if (status != CLREC_OK)
        release_objects(code);
    return status;
}

/* A clause for the explanation if the flags rule that kind of binary out, or else NULL. */
static const char *objection_to(clrec_origin origin, uint64_t flags)
{
    if (origin == CLREC_FROM_PORTABLE_BINARY && flags & CLREC_NATIVE_ONLY)
        return "a portable binary is not device code; ";
    if (origin == CLREC_FROM_UNVERIFIED_BINARY && !(flags & CLREC_ALLOW_UNVERIFIED))
        return "an unverified binary needs CLREC_ALLOW_UNVERIFIED, or one 'clrecords run "
               "--allow-unverified' on this device; ";
    return NULL;
}

/* Whether that binary, or for NULL the variant's source, has failed this plan's self-test. */
static bool failed_self_test(const clr_loader *loader, const clr_code *code,
                             const clr_binary *binary)
{
    for (const clr_code *other = loader->loaded; other; other = other->next)
        if (other->is_wrong && clr_digest_equal(&other->build_key, &code->build_key) &&
            (binary ? clr_digest_equal(&other->binary.sha256, &binary->sha256)
                    : other->origin == CLREC_FROM_SOURCE))
            return true;
    return false;
}

/* Leaves code->program NULL if no binary loads. */
static clrec_status try_binaries(const clr_loader *loader, clr_store *cache,
                                 const clr_candidate *candidate, const char *options,
                                 clr_code *code, clrec_error *error)
{
    clr_usable_binaries binaries;
    CLR_TRY(clr_usable_binaries_find(loader->store, cache, &candidate->record, loader->target,
                                     &binaries, &code->explanation, error));
    for (const struct clr_usable_binary *stored = binaries.items;
         stored < binaries.items + binaries.count; stored++) {
        const char *objection = failed_self_test(loader, code, &stored->binary)
                                    ? "a binary failed the self-test; "
                                    : objection_to(stored->origin, loader->flags);
        if (objection && !strstr(clr_text_string(&code->explanation), objection))
            clr_text_add(&code->explanation, objection);
        if (objection)
            continue;
        code->origin = stored->origin;
        code->binary = stored->binary;
        const char *kind = clrec_origin_name(code->origin);
        const char *article = code->origin == CLREC_FROM_UNVERIFIED_BINARY ? "an" : "a";
        clrec_error cause;
        clrec_status status = load_binary(loader, stored, candidate->launch, options, code, &cause);
        if (status == CLREC_OK) {
            clr_text_printf(&code->explanation, "loaded %s %s%s", article, kind,
                            stored->store == cache ? " from the cache folder" : "");
            break;
        }
        if (clr_is_fatal_to_lookup(status))
            return clr_fail(error, status, "%s", cause.message);
        clr_text_printf(&code->explanation, "%s %s %s (%s); ",
                        status == CLREC_OPENCL ? "the driver refused" : "could not read", article,
                        kind, cause.message);
    }
    return CLREC_OK;
}

static clrec_status compile(const clr_loader *loader, const clr_launch *launch, const char *options,
                            clr_code *code, clrec_error *error)
{
    char *source = clr_launch_source(launch);
    if (!source)
        return clr_fail_memory(error);
    clr_text log = {0};
    clrec_status status = clr_program_from_source(loader->context, loader->device, source, options,
                                                  &code->program, &log, error);
    if (status != CLREC_OK && log.size) {
        int cl_code = error->cl_code;
        clr_error_set(error, status, "%s\n%s", error->message, log.data);
        error->cl_code = cl_code;
    }
    free(source);
    clr_text_free(&log);
    CLR_TRY(status);
    code->origin = CLREC_FROM_SOURCE;
    code->binary = (clr_binary){0};
    clr_text_add(&code->explanation, "built the stored source");
    return clr_code_add_kernels(code, launch, loader->device, error);
}

/* Saves a program built from source in the cache. A failure only goes into the explanation. */
static void save_to_cache(const clr_loader *loader, clr_code *code)
{
    clr_store *cache = NULL;
    clr_text bytes = {0};
    clr_binary binary;
    clrec_error cause;
    clrec_status status = clr_store_open(loader->cache_path, true, &cache, &cause);
    if (status == CLREC_OK)
        status = clr_program_binary(code->program, loader->device, &bytes, &cause);
    /* Stored as portable: it may be PTX, or PoCL's bitcode from before any launch. */
    if (status == CLREC_OK)
        status = clr_store_put_binary(cache, &code->build_key, &loader->target->identity,
                                      CLR_BINARY_PORTABLE, bytes.data, bytes.size, NULL, &binary,
                                      &cause);
    if (status == CLREC_OK)
        clr_text_add(&code->explanation, ", and kept the binary in the cache folder");
    else
        clr_text_printf(&code->explanation, ", but could not keep the binary (%s)", cause.message);
    clr_text_free(&bytes);
    if (cache)
        clr_store_close(cache);
}

static clrec_status obtain(const clr_loader *loader, const clr_candidate *candidate,
                           const char *options, clr_code *code, clrec_error *error)
{
    /* Headers in quotes are in the stored source, so a folder matters only to one in brackets. */
    const char *flag = clr_driver_flag_naming_files(
        strstr(candidate->launch->pipeline->source, "#include <") != NULL);
    if (flag)
        clr_text_printf(&code->explanation, "%s names files that may have changed; ", flag);
    /* A target's variant was never checked, however it is built. */
    bool unchecked = clr_identity_is_target(&candidate->record.identity) &&
                     !(loader->flags & CLREC_ALLOW_UNVERIFIED);
    /* A cache that cannot be opened counts as empty; save_to_cache reports it if it matters. */
    clr_store *cache = NULL;
    if (loader->cache_path && !unchecked &&
        clr_store_open(loader->cache_path, false, &cache, error) != CLREC_OK)
        cache = NULL;
    clrec_status status =
        flag ? CLREC_OK : try_binaries(loader, cache, candidate, options, code, error);
    if (cache)
        clr_store_close(cache);
    if (status != CLREC_OK || code->program)
        return status;

    if (failed_self_test(loader, code, NULL))
        return clr_fail(error, CLREC_WRONG_RESULT,
                        "%sthe driver's build of the source failed the self-test",
                        clr_text_string(&code->explanation));
    if (unchecked)
        return clr_fail(error, CLREC_NOT_FOUND, "%sit has not run on this model and driver",
                        clr_text_string(&code->explanation));
    if (strcmp(candidate->launch->compiler, CLR_DRIVER_COMPILER) != 0)
        return clr_fail(error, CLREC_WOULD_COMPILE, "%sonly cltuner has its compiler, '%s'",
                        clr_text_string(&code->explanation), candidate->launch->compiler);
    if (loader->flags & (CLREC_NO_COMPILE | CLREC_NATIVE_ONLY))
        return clr_fail(error, CLREC_WOULD_COMPILE, "%scompiling is forbidden",
                        clr_text_string(&code->explanation));
    status = compile(loader, candidate->launch, options, code, error);
    if (status == CLREC_OK && loader->cache_path && !flag)
        save_to_cache(loader, code);
    return status;
}

clr_digest clr_listed_native_digest(const clr_loader *loader, const clr_record *record)
{
    clr_digest key = clr_binary_key(&record->build_key, &loader->target->identity);
    for (size_t i = 0; i < record->binary_count; i++)
        if (record->binaries[i].kind == CLR_BINARY_NATIVE &&
            clr_digest_equal(&record->binaries[i].key, &key))
            return record->binaries[i].sha256;
    return (clr_digest){{0}};
}

clrec_status clr_code_load(const clr_loader *loader, const clr_candidate *candidate,
                           clr_code **code, clrec_error *error)
{
    const clr_op *op = candidate->launch->op;
    clr_code *made = calloc(1, sizeof *made + op->pipeline.step_count * sizeof made->kernels[0]);
    if (!made)
        return clr_fail_memory(error);
    made->op = op;
    made->build_key = candidate->launch->build_key;
    made->listed = clr_listed_native_digest(loader, &candidate->record);
    clrec_error cause;
    bool is_tvm_module = json_object_get(candidate->record.notes, "module") != NULL;
    char *options =
        clr_format("%s%s", op->pipeline.options, is_tvm_module ? "" : CLR_SIGNATURES_OPTION);
    clrec_status status =
        options ? obtain(loader, candidate, options, made, &cause) : clr_fail_memory(&cause);
    free(options);
    if (made->explanation.failed)
        status = clr_fail_memory(&cause);
    if (status == CLREC_OK) {
        *code = made;
        return CLREC_OK;
    }
    clr_code_destroy(made);
    if (error)
        *error = cause;
    return status;
}
