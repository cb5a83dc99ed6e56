#include "records/device/program.h"

#include "records/device/missing_builtins.h"

#include <stdlib.h>
#include <string.h>

void clr_program_log(cl_program program, cl_device_id device, clr_text *log)
{
    size_t size = 0;
    if (clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS)
        return;
    char *raw = calloc(size + 1, 1);
    if (raw &&
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, raw, NULL) == CL_SUCCESS)
        clr_text_append_utf8(log, raw, strlen(raw));
    free(raw);
}

static clrec_status build(cl_program *program, cl_device_id device, const char *options,
                          clr_text *log, clrec_error *error)
{
    cl_int code = clBuildProgram(*program, 1, &device, options, NULL, NULL);
    if (code == CL_SUCCESS)
        return CLREC_OK;
    if (log)
        clr_program_log(*program, device, log);
    clReleaseProgram(*program);
    *program = NULL;
    return clr_fail_cl(error, code, "clBuildProgram");
}

clrec_status clr_program_from_source(cl_context context, cl_device_id device, const char *source,
                                     const char *options, cl_program *program, clr_text *log,
                                     clrec_error *error)
{
    cl_int code = CL_SUCCESS;
    const char *parts[] = {source, clr_missing_builtins(device, source, options)};
    *program = clCreateProgramWithSource(context, parts[1] ? 2 : 1, parts, NULL, &code);
    if (!*program)
        return clr_fail_cl(error, code, "clCreateProgramWithSource");
    return build(program, device, options, log, error);
}

clrec_status clr_program_from_binary(cl_context context, cl_device_id device, const void *bytes,
                                     size_t size, const char *options, cl_program *program,
                                     clrec_error *error)
{
    return clr_program_from_binary_with_log(context, device, bytes, size, options, program, NULL,
                                            error);
}

clrec_status clr_program_from_binary_with_log(cl_context context, cl_device_id device,
                                              const void *bytes, size_t size, const char *options,
                                              cl_program *program, clr_text *log,
                                              clrec_error *error)
{
    const unsigned char *binary = bytes;
    cl_int code = CL_SUCCESS;
    cl_int accepted = CL_SUCCESS;
    *program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, &accepted, &code);
    if (*program && code == CL_SUCCESS && accepted == CL_SUCCESS)
        return build(program, device, options, log, error);
    if (*program)
        clReleaseProgram(*program);
    *program = NULL;
    return clr_fail_cl(error, code != CL_SUCCESS ? code : accepted, "clCreateProgramWithBinary");
}

/* Some drivers write through every pointer, NULL or not, so each device gets room. */
static clrec_status read_binaries(cl_program program, size_t count, const size_t *sizes,
                                  size_t wanted, clr_text *out, clrec_error *error)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += sizes[i];
    char *room = clr_text_reserve(out, total);
    char **pointers = calloc(count, sizeof *pointers);
    if (!room || !pointers) {
        free(pointers);
        return clr_fail_memory(error);
    }
    for (size_t i = 0, at = sizes[wanted]; i < count; i++) {
        pointers[i] = i == wanted ? room : sizes[i] ? room + at : NULL;
        at += i == wanted ? 0 : sizes[i];
    }
    cl_int code =
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *pointers, pointers, NULL);
    free(pointers);
    clr_text_grew(out, code == CL_SUCCESS ? sizes[wanted] : 0);
    return code == CL_SUCCESS ? CLREC_OK : clr_fail_cl(error, code, "reading CL_PROGRAM_BINARIES");
}

clrec_status clr_program_binary(cl_program program, cl_device_id device, clr_text *out,
                                clrec_error *error)
{
    cl_uint count = 0;
    cl_int code = clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, NULL);
    if (code != CL_SUCCESS || !count)
        return clr_fail_cl(error, code, "reading CL_PROGRAM_NUM_DEVICES");
    cl_device_id *devices = calloc(count, sizeof *devices);
    size_t *sizes = calloc(count, sizeof *sizes);
    clrec_status status;
    if (!devices || !sizes) {
        status = clr_fail_memory(error);
        goto done;
    }
    code = clGetProgramInfo(program, CL_PROGRAM_DEVICES, count * sizeof *devices, devices, NULL);
    size_t answered = count * sizeof *sizes;
    if (code == CL_SUCCESS)
        code = clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, answered, sizes, &answered);
    /*
     * PoCL lists all devices but gives sizes only for those built, so only a single size can be
     * matched to its device.
     */
    if (code == CL_SUCCESS && answered < count * sizeof *sizes) {
        count = answered == sizeof *sizes;
        devices[0] = device;
    }
    size_t wanted = 0;
    while (wanted < count && devices[wanted] != device)
        wanted++;
    if (code != CL_SUCCESS)
        status = clr_fail_cl(error, code, "reading CL_PROGRAM_BINARY_SIZES");
    else if (wanted == count || !sizes[wanted])
        status = clr_fail(error, CLREC_NOT_FOUND, "the driver gives no binary for this device");
    else
        status = read_binaries(program, count, sizes, wanted, out, error);
done:
    free(devices);
    free(sizes);
    return status;
}

char *clr_program_kernel_list(cl_program program)
{
    size_t size = 0;
    if (clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size) != CL_SUCCESS)
        return NULL;
    char *names = calloc(size + 1, 1);
    if (names && size &&
        clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL) != CL_SUCCESS) {
        free(names);
        return NULL;
    }
    return names;
}
