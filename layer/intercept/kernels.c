#include "layer/intercept/kernels.h"

#include "layer/intercept/build.h"
#include "layer/intercept/driver.h"
#include "layer/intercept/handle_table.h"
#include "layer/intercept/info_reply.h"
#include "layer/intercept/metadata.h"
#include "layer/intercept/program_table.h"
#include "layer/intercept/settings.h"

#include <stdlib.h>
#include <string.h>

static clr_handle_table kernels = CLR_EMPTY_HANDLE_TABLE;

clr_kernel *clr_kernel_find(cl_kernel handle)
{
    return clr_handle_table_find(&kernels, handle);
}

static void free_kernel(clr_kernel *kernel)
{
    for (cl_uint i = 0; kernel->arg_values && i < kernel->arg_count; i++)
        free(kernel->arg_values[i].value);
    free(kernel->arg_values);
    free(kernel->name);
    free(kernel);
}

static clr_kernel *track(cl_kernel handle, cl_program owner)
{
    clr_kernel *kernel = handle ? calloc(1, sizeof *kernel) : NULL;
    if (!kernel)
        return NULL;
    json_t *name = clr_kernel_name(handle);
    kernel->name = name ? strdup(json_string_value(name)) : NULL;
    json_decref(name);
    if (clr_layer_inspects_launches() &&
        clr_driver.clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof kernel->arg_count,
                                   &kernel->arg_count, NULL) == CL_SUCCESS)
        kernel->arg_values = calloc((size_t)kernel->arg_count + 1, sizeof *kernel->arg_values);
    if (!kernel->name || (clr_layer_inspects_launches() && !kernel->arg_values) ||
        !clr_handle_table_add(&kernels, &kernel->entry, handle)) {
        free_kernel(kernel);
        return NULL;
    }
    kernel->handle = handle;
    kernel->program = clr_program_lock(owner, true);
    if (kernel->program) {
        kernel->program->kernel_count++;
        /* The driver retains only the stored program for this kernel, not the application's. */
        if (kernel->program->build.stored)
            clr_driver.clRetainProgram(owner);
    }
    clr_program_unlock(kernel->program);
    return kernel;
}

/* The program to create kernels from: the stored one if there is one, else the application's. */
static cl_program program_with_code(cl_program handle)
{
    clr_program *program = clr_program_lock(handle, false);
    cl_program code = program && program->build.stored ? program->build.stored : handle;
    clr_program_unlock(program);
    return code;
}

/*
 * Fails the creation of a kernel that could not be tracked. Only a stored program's needs this:
 * untracked, its queries would reveal a program that the application never made.
 */
static cl_kernel fail_untracked(cl_kernel untracked, cl_int *code)
{
    clr_driver.clReleaseKernel(untracked);
    if (code)
        *code = CL_OUT_OF_HOST_MEMORY;
    return NULL;
}

static cl_int CL_API_CALL release(cl_kernel handle);

static cl_kernel CL_API_CALL create(cl_program program, const char *name, cl_int *code)
{
    cl_kernel handle = clr_driver.clCreateKernel(program_with_code(program), name, code);
    if (handle && !track(handle, program) && program_with_code(program) != program)
        return fail_untracked(handle, code);
    return handle;
}

static cl_int CL_API_CALL create_all(cl_program program, cl_uint capacity, cl_kernel *handles,
                                     cl_uint *count_ret)
{
    cl_uint count = 0;
    cl_int code =
        clr_driver.clCreateKernelsInProgram(program_with_code(program), capacity, handles, &count);
    cl_uint made = code == CL_SUCCESS && handles && count <= capacity ? count : 0;
    for (cl_uint i = 0; i < made; i++)
        if (!track(handles[i], program) && program_with_code(program) != program)
            code = CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; code != CL_SUCCESS && i < made; i++)
        release(handles[i]);
    if (code == CL_SUCCESS && count_ret)
        *count_ret = count;
    return code;
}

static void record_arg(clr_kernel *kernel, cl_uint index, clr_arg_value latest)
{
    if (!kernel || !kernel->arg_values || index >= kernel->arg_count)
        return;
    clr_arg_value *arg_value = &kernel->arg_values[index];
    if (!latest.value || latest.size != arg_value->size) {
        free(arg_value->value);
        arg_value->value = NULL;
    }
    if (latest.value && !arg_value->value)
        arg_value->value = malloc(latest.size + 1);
    if (latest.value && arg_value->value)
        memcpy(arg_value->value, latest.value, latest.size);
    arg_value->size = latest.size;
    arg_value->known = latest.known && (arg_value->value || !latest.value);
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel original, cl_int *code)
{
    cl_kernel handle = clr_driver.clCloneKernel(original, code);
    const clr_kernel *from = clr_kernel_find(original);
    clr_kernel *copy = from ? track(handle, from->program ? from->program->handle : NULL) : NULL;
    if (handle && !copy && from && from->program && from->program->build.stored)
        return fail_untracked(handle, code);
    for (cl_uint i = 0; copy && from->arg_values && i < from->arg_count; i++)
        record_arg(copy, i, from->arg_values[i]);
    if (copy)
        copy->reaches_svm = from->reaches_svm;
    return handle;
}

static cl_int CL_API_CALL retain(cl_kernel handle)
{
    clr_handle_table_retain(&kernels, handle);
    return clr_driver.clRetainKernel(handle);
}

static cl_int CL_API_CALL release(cl_kernel handle)
{
    clr_kernel *kernel = clr_handle_table_release(&kernels, handle);
    clr_program *program = kernel ? kernel->program : NULL;
    if (program) {
        cl_program owner = program->handle;
        bool retained = program->build.stored != NULL;
        program->kernel_count--;
        clr_program_release(owner);
        if (retained)
            clr_driver.clReleaseProgram(owner);
    }
    if (kernel)
        free_kernel(kernel);
    return clr_driver.clReleaseKernel(handle);
}

static cl_int CL_API_CALL set_arg(cl_kernel handle, cl_uint index, size_t size, const void *value)
{
    cl_int code = clr_driver.clSetKernelArg(handle, index, size, value);
    if (code == CL_SUCCESS)
        record_arg(clr_kernel_find(handle), index, (clr_arg_value){true, size, (void *)value});
    return code;
}

static cl_int CL_API_CALL set_svm_arg(cl_kernel handle, cl_uint index, const void *pointer)
{
    cl_int code = clr_driver.clSetKernelArgSVMPointer(handle, index, pointer);
    if (code == CL_SUCCESS)
        record_arg(clr_kernel_find(handle), index, (clr_arg_value){.known = false});
    return code;
}

static cl_int CL_API_CALL set_exec_info(cl_kernel handle, cl_kernel_exec_info name, size_t size,
                                        const void *value)
{
    cl_int code = clr_driver.clSetKernelExecInfo(handle, name, size, value);
    clr_kernel *kernel = clr_kernel_find(handle);
    if (code == CL_SUCCESS && kernel && name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
        kernel->reaches_svm = size > 0;
    return code;
}

/* The kernel, if its code came from the store. */
static const clr_kernel *stored_kernel(cl_kernel handle)
{
    const clr_kernel *kernel = clr_kernel_find(handle);
    return kernel && kernel->program && kernel->program->build.stored ? kernel : NULL;
}

static cl_int CL_API_CALL get_info(cl_kernel handle, cl_kernel_info name, size_t capacity,
                                   void *value, size_t *size_ret)
{
    const clr_kernel *kernel = stored_kernel(handle);
    if (kernel && name == CL_KERNEL_PROGRAM)
        return clr_info_reply(&kernel->program->handle, sizeof(cl_program), capacity, value,
                              size_ret);
    if (kernel && name == CL_KERNEL_ATTRIBUTES) {
        const json_t *metadata = clr_metadata_kernel(&kernel->program->build, kernel->name);
        const char *attributes = clr_json_string(metadata, "attributes", NULL);
        if (attributes)
            return clr_info_reply_string(attributes, capacity, value, size_ret);
    }
    return clr_driver.clGetKernelInfo(handle, name, capacity, value, size_ret);
}

/* The last resort, which costs the compilation that the store had saved. */
static cl_int query_source_build(const clr_kernel *kernel, cl_uint index, cl_kernel_arg_info name,
                                 size_t capacity, void *value, size_t *size_ret)
{
    pthread_mutex_lock(&kernel->program->lock);
    cl_program source_build = clr_program_source_build(kernel->program);
    clr_program_unlock(kernel->program);
    cl_kernel same =
        source_build ? clr_driver.clCreateKernel(source_build, kernel->name, NULL) : NULL;
    if (!same)
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    cl_int code = clr_driver.clGetKernelArgInfo(same, index, name, capacity, value, size_ret);
    clr_driver.clReleaseKernel(same);
    return code;
}

static cl_int CL_API_CALL get_arg_info(cl_kernel handle, cl_uint index, cl_kernel_arg_info name,
                                       size_t capacity, void *value, size_t *size_ret)
{
    const clr_kernel *kernel = stored_kernel(handle);
    const json_t *metadata =
        kernel ? clr_metadata_kernel(&kernel->program->build, kernel->name) : NULL;
    if (metadata)
        return clr_metadata_arg_info(metadata, index, name, capacity, value, size_ret);
    cl_int code = clr_driver.clGetKernelArgInfo(handle, index, name, capacity, value, size_ret);
    if (kernel && code == CL_KERNEL_ARG_INFO_NOT_AVAILABLE &&
        strstr(kernel->program->build.options, CLR_ARG_INFO_OPTION))
        return query_source_build(kernel, index, name, capacity, value, size_ret);
    return code;
}

void clr_kernel_hooks(cl_icd_dispatch *hooks)
{
    hooks->clCreateKernel = create;
    hooks->clCreateKernelsInProgram = create_all;
    hooks->clRetainKernel = retain;
    hooks->clReleaseKernel = release;
    if (clr_driver.clCloneKernel)
        hooks->clCloneKernel = clone_kernel;
    if (clr_layer_inspects_launches()) {
        hooks->clSetKernelArg = set_arg;
        if (clr_driver.clSetKernelArgSVMPointer)
            hooks->clSetKernelArgSVMPointer = set_svm_arg;
        if (clr_driver.clSetKernelExecInfo)
            hooks->clSetKernelExecInfo = set_exec_info;
    }
    if (clr_layer.store_path) {
        hooks->clGetKernelInfo = get_info;
        hooks->clGetKernelArgInfo = get_arg_info;
    }
}
