/*
 * Preloaded, this makes a real driver pose as another device, whose kernels still run.
 *
 * POSE_102B=text gives the answer to the device's or the platform's query 0x102B. A value of the
 * form u:48 is a cl_uint, and z:256 a size_t or a cl_ulong. With POSE_SCRATCH=N, a kernel reports N
 * bytes of private memory for each work-item of its reqd_work_group_size.
 */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) (__extension__(__typeof__(&(function))) dlsym(RTLD_NEXT, #function))

static const char *posed(cl_uint query)
{
    char name[16];
    snprintf(name, sizeof name, "POSE_%04X", query);
    return getenv(name);
}

static cl_int give(const char *text, size_t room, void *value, size_t *size)
{
    int is_number = text[0] && text[1] == ':';
    cl_ulong wide = is_number ? strtoull(text + 2, NULL, 10) : 0;
    cl_uint narrow = (cl_uint)wide;
    size_t bytes = !is_number ? strlen(text) + 1 : text[0] == 'u' ? sizeof narrow : sizeof wide;
    if (value && room < bytes)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value,
               !is_number       ? text
               : text[0] == 'u' ? (const char *)&narrow
                                : (const char *)&wide,
               bytes);
    if (size)
        *size = bytes;
    return CL_SUCCESS;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the headers' names vary
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void *value,
                       size_t *size)
{
    return posed(query) ? give(posed(query), room, value, size)
                        : REAL(clGetDeviceInfo)(device, query, room, value, size);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t room, void *value,
                         size_t *size)
{
    return posed(query) ? give(posed(query), room, value, size)
                        : REAL(clGetPlatformInfo)(platform, query, room, value, size);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info query, size_t room, void *value,
                                size_t *size)
{
    const char *each = getenv("POSE_SCRATCH");
    if (query != CL_KERNEL_PRIVATE_MEM_SIZE || !each)
        return REAL(clGetKernelWorkGroupInfo)(kernel, device, query, room, value, size);
    size_t group[3] = {0};
    REAL(clGetKernelWorkGroupInfo)
    (kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group, group, NULL);
    char answer[32];
    snprintf(answer, sizeof answer, "z:%zu", group[0] * strtoul(each, NULL, 10));
    return give(answer, room, value, size);
}

/* The real driver does not know NVIDIA's option. */
cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                      void *data)
{
    char known[4096];
    snprintf(known, sizeof known, "%s", options ? options : "");
    char *verbose = strstr(known, "-cl-nv-verbose");
    if (verbose)
        memset(verbose, ' ', strlen("-cl-nv-verbose"));
    return REAL(clBuildProgram)(program, count, devices, known, notify, data);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
