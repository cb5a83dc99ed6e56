#include "probe/device/test_kernel.h"

#include "probe/facts/answers.h"
#include "records/device/opencl.h"
#include "records/device/program.h"

#include <string.h>

static const char SOURCE[] = "__kernel void lanes(__global float *y, __global const float *x)\n"
                             "{\n"
                             "    y[get_global_id(0)] += 2.0f * x[get_global_id(0)];\n"
                             "}\n";

typedef cl_int(CL_API_CALL *sub_group_query)(cl_kernel, cl_device_id, cl_uint, size_t, const void *,
                                             size_t, void *, size_t *);

/* Looked up at run time, since an OpenCL 1.2 library has neither function. */
static sub_group_query find_sub_group_query(const clr_device *device, const json_t *answers)
{
    void *address =
        clr_has_core_sub_groups(answers) ? clr_opencl_find("clGetKernelSubGroupInfo") : NULL;
    if (!address && clr_has_sub_groups(answers))
        address = clGetExtensionFunctionAddressForPlatform(device->platform,
                                                           "clGetKernelSubGroupInfoKHR");
    sub_group_query query;
    memcpy(&query, &address, sizeof query);
    return query;
}

static size_t ask_kernel(cl_kernel kernel, cl_device_id device, cl_uint query)
{
    size_t value = 0;
    cl_int code = clGetKernelWorkGroupInfo(kernel, device, query, sizeof value, &value, NULL);
    return code == CL_SUCCESS ? value : 0;
}

static void keep(json_t *answers, const char *key, size_t value)
{
    if (value && value <= INT32_MAX)
        clr_put(answers, key, json_integer((json_int_t)value));
}

static void record_kernel(const clr_device *device, cl_kernel kernel, json_t *answers)
{
    size_t group = ask_kernel(kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE);
    keep(answers, "CL_KERNEL_WORK_GROUP_SIZE", group);
    keep(answers, "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE",
         ask_kernel(kernel, device->id, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE));
    if (strstr(clr_json_string(answers, "CL_DEVICE_VERSION", ""), "Adreno"))
        keep(answers, "CL_KERNEL_WAVE_SIZE_QCOM",
             ask_kernel(kernel, device->id, CLR_KERNEL_WAVE_SIZE_QCOM));
    /* A sub-group is never wider than its work-group, so ask about the largest one. */
    sub_group_query query = find_sub_group_query(device, answers);
    size_t width = 0;
    if (query && group &&
        query(kernel, device->id, CLR_KERNEL_MAX_SUB_GROUP_SIZE, sizeof group, &group, sizeof width,
              &width, NULL) == CL_SUCCESS)
        keep(answers, "CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE", width);
}

clrec_status clr_record_test_kernel(const clr_device *device, json_t *answers, clrec_error *error)
{
    cl_context context = NULL;
    CLR_TRY(clr_device_create_context(device, &context, error));
    cl_int code = CL_SUCCESS;
    cl_program program = NULL;
    clrec_status status =
        clr_program_from_source(context, device->id, SOURCE, "", &program, NULL, error);
    if (status == CLREC_OK) {
        cl_kernel kernel = clCreateKernel(program, "lanes", &code);
        if (kernel) {
            record_kernel(device, kernel, answers);
            clReleaseKernel(kernel);
        } else {
            status = clr_fail_cl(error, code, "clCreateKernel");
        }
        clReleaseProgram(program);
    }
    clReleaseContext(context);
    return status;
}
