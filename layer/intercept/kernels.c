/* The calls on kernel objects. */
#include "layer/intercept/facts.h"

#include <stdlib.h>
#include <string.h>

static clr_handle_table kernels = CLR_EMPTY_HANDLE_TABLE;

clr_kernel *clr_kernel_find(cl_kernel handle)
{
    return clr_handle_table_find(&kernels, handle);
}

static void free_kernel(clr_kernel *kernel)
{
    for (cl_uint i = 0; kernel->settings && i < kernel->arg_count; i++)
        free(kernel->settings[i].value);
    free(kernel->settings);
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
    if (clr_layer.capture_state &&
        clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof kernel->arg_count, &kernel->arg_count,
                        NULL) == CL_SUCCESS)
        kernel->settings = calloc((size_t)kernel->arg_count + 1, sizeof *kernel->settings);
    if (!kernel->name || (clr_layer.capture_state && !kernel->settings)) {
        free_kernel(kernel);
        return NULL;
    }
    kernel->handle = handle;
    kernel->program = clr_program_lock(owner, true);
    if (kernel->program) {
        kernel->program->kernel_count++;
        /* The driver keeps only the stand-in alive for this kernel. */
        if (kernel->program->build.stored)
            clRetainProgram(owner);
    }
    clr_program_unlock(kernel->program);
    clr_handle_table_add(&kernels, &kernel->entry, handle);
    return kernel;
}

/* The program that holds the code. */
static cl_program code_of(cl_program handle)
{
    clr_program *program = clr_program_lock(handle, false);
    cl_program code = program && program->build.stored ? program->build.stored : handle;
    clr_program_unlock(program);
    return code;
}

/* A kernel of the application's own program works untracked. One of a stand-in does not. */
static cl_kernel refuse(cl_kernel untracked, cl_int *code)
{
    clReleaseKernel(untracked);
    if (code)
        *code = CL_OUT_OF_HOST_MEMORY;
    return NULL;
}

static cl_int CL_API_CALL release(cl_kernel handle);

static cl_kernel CL_API_CALL create(cl_program program, const char *name, cl_int *code)
{
    cl_kernel handle = clCreateKernel(code_of(program), name, code);
    if (handle && !track(handle, program) && code_of(program) != program)
        return refuse(handle, code);
    return handle;
}

static cl_int CL_API_CALL create_all(cl_program program, cl_uint room, cl_kernel *handles,
                                     cl_uint *count_ret)
{
    cl_uint count = 0;
    cl_int code = clCreateKernelsInProgram(code_of(program), room, handles, &count);
    cl_uint made = code == CL_SUCCESS && handles && count <= room ? count : 0;
    for (cl_uint i = 0; i < made; i++)
        if (!track(handles[i], program) && code_of(program) != program)
            code = CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; code != CL_SUCCESS && i < made; i++)
        release(handles[i]);
    if (code == CL_SUCCESS && count_ret)
        *count_ret = count;
    return code;
}

static void remember(clr_kernel *kernel, cl_uint index, clr_setting given)
{
    if (!kernel || !kernel->settings || index >= kernel->arg_count)
        return;
    clr_setting *setting = &kernel->settings[index];
    if (!given.value || given.size != setting->size) {
        free(setting->value);
        setting->value = NULL;
    }
    if (given.value && !setting->value)
        setting->value = malloc(given.size + 1);
    if (given.value && setting->value)
        memcpy(setting->value, given.value, given.size);
    setting->size = given.size;
    setting->known = given.known && (setting->value || !given.value);
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel original, cl_int *code)
{
    cl_kernel handle = clr_driver.clCloneKernel(original, code);
    const clr_kernel *from = clr_kernel_find(original);
    clr_kernel *copy = from ? track(handle, from->program ? from->program->handle : NULL) : NULL;
    if (handle && !copy && from && from->program && from->program->build.stored)
        return refuse(handle, code);
    for (cl_uint i = 0; copy && from->settings && i < from->arg_count; i++)
        remember(copy, i, from->settings[i]);
    if (copy)
        copy->reaches_svm = from->reaches_svm;
    return handle;
}

static cl_int CL_API_CALL retain(cl_kernel handle)
{
    clr_handle_table_retain(&kernels, handle);
    return clRetainKernel(handle);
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
            clReleaseProgram(owner);
    }
    if (kernel)
        free_kernel(kernel);
    return clReleaseKernel(handle);
}

static cl_int CL_API_CALL set_arg(cl_kernel handle, cl_uint index, size_t size, const void *value)
{
    cl_int code = clSetKernelArg(handle, index, size, value);
    if (code == CL_SUCCESS)
        remember(clr_kernel_find(handle), index, (clr_setting){true, size, (void *)value});
    return code;
}

static cl_int CL_API_CALL set_svm_arg(cl_kernel handle, cl_uint index, const void *pointer)
{
    cl_int code = clr_driver.clSetKernelArgSVMPointer(handle, index, pointer);
    if (code == CL_SUCCESS)
        remember(clr_kernel_find(handle), index, (clr_setting){.known = false});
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
static const clr_kernel *served(cl_kernel handle)
{
    const clr_kernel *kernel = clr_kernel_find(handle);
    return kernel && kernel->program && kernel->program->build.stored ? kernel : NULL;
}

static cl_int CL_API_CALL get_info(cl_kernel handle, cl_kernel_info name, size_t room, void *value,
                                   size_t *size_ret)
{
    const clr_kernel *kernel = served(handle);
    if (kernel && name == CL_KERNEL_PROGRAM)
        return clr_answer(&kernel->program->handle, sizeof(cl_program), room, value, size_ret);
    if (kernel && name == CL_KERNEL_ATTRIBUTES) {
        const json_t *facts = clr_facts_kernel(&kernel->program->build, kernel->name);
        const char *attributes = clr_json_string(facts, "attributes", NULL);
        if (attributes)
            return clr_answer_string(attributes, room, value, size_ret);
    }
    return clGetKernelInfo(handle, name, room, value, size_ret);
}

/* The last resort, which costs the compilation that the store had saved. */
static cl_int ask_source_build(const clr_kernel *kernel, cl_uint index, cl_kernel_arg_info name,
                               size_t room, void *value, size_t *size_ret)
{
    pthread_mutex_lock(&kernel->program->lock);
    cl_program source_build = clr_program_source_build(kernel->program);
    clr_program_unlock(kernel->program);
    cl_kernel same = source_build ? clCreateKernel(source_build, kernel->name, NULL) : NULL;
    if (!same)
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    cl_int code = clGetKernelArgInfo(same, index, name, room, value, size_ret);
    clReleaseKernel(same);
    return code;
}

static cl_int CL_API_CALL get_arg_info(cl_kernel handle, cl_uint index, cl_kernel_arg_info name,
                                       size_t room, void *value, size_t *size_ret)
{
    const clr_kernel *kernel = served(handle);
    const json_t *facts = kernel ? clr_facts_kernel(&kernel->program->build, kernel->name) : NULL;
    if (facts)
        return clr_facts_arg_info(facts, index, name, room, value, size_ret);
    cl_int code = clGetKernelArgInfo(handle, index, name, room, value, size_ret);
    if (kernel && code == CL_KERNEL_ARG_INFO_NOT_AVAILABLE &&
        strstr(kernel->program->build.options, CLR_ARG_INFO_OPTION))
        return ask_source_build(kernel, index, name, room, value, size_ret);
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
    if (clr_layer.capture_state) {
        hooks->clSetKernelArg = set_arg;
        if (clr_driver.clSetKernelArgSVMPointer)
            hooks->clSetKernelArgSVMPointer = set_svm_arg;
        if (clr_driver.clSetKernelExecInfo)
            hooks->clSetKernelExecInfo = set_exec_info;
    } else {
        hooks->clGetKernelInfo = get_info;
        hooks->clGetKernelArgInfo = get_arg_info;
    }
}
