#include "layer/intercept/program_info.h"

#include "layer/intercept/build.h"
#include "layer/intercept/build_state.h"
#include "layer/intercept/pending_binary.h"
#include "layer/intercept/unit.h"

#include <stdlib.h>
#include <string.h>

/* `from` may have fewer devices than the application's program, or list them in another order. */
static cl_int answer_binaries(const clr_program *program, cl_program from, cl_program_info name,
                              size_t capacity, void *value, size_t *size_ret)
{
    cl_program handle = program->handle;
    size_t list_bytes = 0;
    cl_int code = clr_driver.clGetProgramInfo(handle, CL_PROGRAM_DEVICES, 0, NULL, &list_bytes);
    size_t count = list_bytes / sizeof(cl_device_id);
    if (size_ret)
        *size_ret = count * sizeof(size_t);
    if (code != CL_SUCCESS || !value)
        return code;
    if (capacity < count * sizeof(size_t))
        return CL_INVALID_VALUE;
    cl_device_id *devices = malloc(list_bytes + 1);
    if (!devices)
        return CL_OUT_OF_HOST_MEMORY;
    code = clr_driver.clGetProgramInfo(handle, CL_PROGRAM_DEVICES, list_bytes, devices, NULL);
    for (size_t i = 0; i < count && code == CL_SUCCESS; i++) {
        clr_text binary = {0};
        if (clr_build_binary(&program->build, from, devices[i], &binary) == CLREC_NO_MEMORY)
            code = CL_OUT_OF_HOST_MEMORY;
        else if (name == CL_PROGRAM_BINARY_SIZES)
            ((size_t *)value)[i] = binary.size;
        else if (((void **)value)[i] && binary.size)
            memcpy(((void **)value)[i], binary.data, binary.size);
        clr_text_free(&binary);
    }
    free(devices);
    return code;
}

cl_int clr_program_info(clr_program *program, cl_program_info name, size_t capacity, void *value,
                        size_t *size_ret)
{
    clr_build *built = &program->build;
    cl_program from = program->handle;
    if (program->origin)
        return clr_driver.clGetProgramInfo(from, name, capacity, value, size_ret);
    if (name == CL_PROGRAM_BINARY_SIZES || name == CL_PROGRAM_BINARIES) {
        clr_unit_compile_now(program);
        cl_program other = built->stored;
        if (built->pending_binary && clr_pending_binary_note_read(built->pending_binary))
            other = clr_program_source_build(program);
        if (other)
            return answer_binaries(program, other, name, capacity, value, size_ret);
    } else if (built->stored &&
               (name == CL_PROGRAM_NUM_KERNELS || name == CL_PROGRAM_KERNEL_NAMES ||
                name == CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT ||
                name == CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT)) {
        from = built->stored;
    }
    return clr_driver.clGetProgramInfo(from, name, capacity, value, size_ret);
}
