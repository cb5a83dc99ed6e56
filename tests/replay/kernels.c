#include "tests/replay/driver.h"

#include "probe/facts/queries.h"

#include <ctype.h>
#include <string.h>

/* The "(" that follows the name in the source, or NULL. */
static const char *find_parameters(const char *source, const char *name)
{
    for (const char *at = source; *name && (at = strstr(at, name)); at++) {
        const char *after = at + strlen(name);
        after += strspn(after, " \t\r\n");
        if (*after == '(' && at > source && isspace((unsigned char)at[-1]))
            return after;
    }
    return NULL;
}

static cl_kernel create_kernel(cl_program handle, const char *name, cl_int *code)
{
    ENTER("clCreateKernel", name, NULL);
    object *program = replay_use(handle);
    bool built = false;
    for (cl_uint i = 0; i < program->device_count; i++)
        built = built || program->built[i] == CL_BUILD_SUCCESS;
    if (refusal || !built)
        return replay_created(NULL, refusal ? refusal : CL_INVALID_PROGRAM_EXECUTABLE, code);
    /* A real code object has no source to look in. Its kernels are taken to have no arguments. */
    const char *at =
        program->from_binary && !program->size ? "()" : find_parameters(program->bytes, name);
    if (!at)
        return replay_created(NULL, CL_INVALID_KERNEL_NAME, code);
    object *kernel = replay_new(program);
    kernel->bytes = replay_must(strdup(name));
    kernel->size = at[1] != ')' && strncmp(at, "(void)", 6) != 0; /* counts the arguments */
    for (; *at && *at != '{'; at++)
        kernel->size += *at == ',';
    return replay_created(kernel, CL_SUCCESS, code);
}

/* The driver does not parse the source, so it cannot list the kernels. */
static cl_int create_kernels(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count)
{
    (void)program, (void)room, (void)kernels;
    if (count)
        *count = 0;
    return CL_INVALID_OPERATION;
}

static cl_int set_kernel_arg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    ENTER("clSetKernelArg", NULL, NULL);
    object *self = replay_use(kernel);
    if (refusal || index >= self->size)
        return refusal ? refusal : CL_INVALID_ARG_INDEX;
    if (strcmp(self->bytes, "self_test") == 0 && value && size == sizeof(cl_mem))
        self->inverted = *(const cl_mem *)value;
    return size ? CL_SUCCESS : CL_INVALID_ARG_SIZE;
}

static cl_int get_kernel_info(cl_kernel handle, cl_kernel_info query, size_t room, void *value,
                              size_t *size)
{
    ENTER("clGetKernelInfo", NULL, NULL);
    const object *kernel = replay_use(handle);
    reply to = {room, value, size};
    switch (refusal ? 0 : query) {
    case CL_KERNEL_FUNCTION_NAME:
        return replay_give_text(to, kernel->bytes);
    case CL_KERNEL_NUM_ARGS:
        return GIVE(to, cl_uint, (cl_uint)kernel->size);
    case CL_KERNEL_REFERENCE_COUNT:
        return GIVE(to, cl_uint, kernel->references);
    case CL_KERNEL_PROGRAM:
        return GIVE(to, void *, kernel->owner);
    case CL_KERNEL_CONTEXT:
        return GIVE(to, void *, kernel->owner->owner);
    default:
        return refusal ? refusal : CL_INVALID_VALUE;
    }
}

static cl_int get_arg_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info query, size_t room,
                           void *value, size_t *size)
{
    (void)kernel, (void)index, (void)query, (void)room, (void)value, (void)size;
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

static cl_int give_recorded(reply to, cl_kernel kernel, cl_device_id device, const char *key,
                            const char *otherwise)
{
    const object *program = replay_use(kernel)->owner;
    int place = replay_place(program, device);
    if (place < 0)
        return CL_INVALID_DEVICE;
    const object *own = program->devices[place];
    json_int_t value = replay_number(own, key, otherwise ? replay_number(own, otherwise, -1) : -1);
    return value < 0 ? CL_INVALID_VALUE : GIVE(to, size_t, (size_t)value);
}

static cl_int give_local_bytes(reply to, cl_kernel kernel, cl_device_id device)
{
    const object *program = replay_use(kernel)->owner;
    int place = replay_place(program, device);
    if (place < 0)
        return CL_INVALID_DEVICE;
    json_int_t bytes = replay_number(program->devices[place], "CL_KERNEL_LOCAL_MEM_SIZE", 0);
    return GIVE(to, cl_ulong, (cl_ulong)bytes);
}

static cl_int get_work_group_info(cl_kernel kernel, cl_device_id device,
                                  cl_kernel_work_group_info query, size_t room, void *value,
                                  size_t *size)
{
    ENTER("clGetKernelWorkGroupInfo", NULL, NULL);
    reply to = {room, value, size};
    switch (refusal ? 0 : query) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return give_recorded(to, kernel, device, "CL_KERNEL_WORK_GROUP_SIZE",
                             "CL_DEVICE_MAX_WORK_GROUP_SIZE");
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return give_recorded(to, kernel, device, "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE",
                             NULL);
    case CLR_KERNEL_WAVE_SIZE_QCOM:
        return give_recorded(to, kernel, device, "CL_KERNEL_WAVE_SIZE_QCOM", NULL);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return replay_give(to, (size_t[3]){0}, 3 * sizeof(size_t));
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return give_local_bytes(to, kernel, device);
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return GIVE(to, cl_ulong, 0);
    default:
        return refusal ? refusal : CL_INVALID_VALUE;
    }
}

static cl_int get_sub_group_info(cl_kernel kernel, cl_device_id device,
                                 cl_kernel_sub_group_info query, size_t input_size,
                                 const void *input, size_t room, void *value, size_t *size)
{
    ENTER("clGetKernelSubGroupInfo", NULL, NULL);
    if (refusal || query != CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE || !input || !input_size)
        return refusal ? refusal : CL_INVALID_VALUE;
    return give_recorded((reply){room, value, size}, kernel, device,
                         "CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE", NULL);
}

void replay_add_kernels(cl_icd_dispatch *table)
{
    table->clCreateKernel = create_kernel;
    table->clCreateKernelsInProgram = create_kernels;
    table->clSetKernelArg = set_kernel_arg;
    table->clGetKernelInfo = get_kernel_info;
    table->clGetKernelArgInfo = get_arg_info;
    table->clGetKernelWorkGroupInfo = get_work_group_info;
    table->clGetKernelSubGroupInfo = table->clGetKernelSubGroupInfoKHR = get_sub_group_info;
}
