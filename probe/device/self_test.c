#include "probe/device/self_test.h"

#include "records/device/program.h"

static const char SOURCE[] = "__kernel void self_test(__global uint *words)\n"
                             "{\n"
                             "    words[get_global_id(0)] = ~words[get_global_id(0)];\n"
                             "}\n";

enum { WORDS = 16 };
static const cl_uint PATTERN = 0x600DF00D;

clrec_status clr_self_test_build(cl_context context, cl_device_id device, const char *options,
                                 cl_kernel *kernel, clrec_error *error)
{
    cl_program program = NULL;
    clr_text log = {0};
    clrec_status status =
        clr_program_from_source(context, device, SOURCE, options, &program, &log, error);
    if (status != CLREC_OK && error && log.size) {
        clrec_error cause = *error;
        clr_error_set(error, status, "%s: %.300s", cause.message, clr_text_string(&log));
    }
    clr_text_free(&log);
    if (status == CLREC_OK) {
        cl_int code = CL_SUCCESS;
        *kernel = clCreateKernel(program, "self_test", &code);
        clReleaseProgram(program);
        status = *kernel ? CLREC_OK : clr_fail_cl(error, code, "clCreateKernel");
    }
    if (status != CLREC_OK)
        clr_error_prefix(error, "the driver cannot build even a trivial kernel");
    return status;
}

/* Waits in each way that a timed launch does, so that a fault in any of them shows here too. */
static clrec_status await_launch(cl_command_queue queue, cl_event event, clrec_error *error)
{
    cl_int status = CL_COMPLETE;
    cl_int code = clFlush(queue);
    if (code == CL_SUCCESS)
        code = clWaitForEvents(1, &event);
    cl_int asked =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    if (code == CL_SUCCESS)
        code = asked == CL_SUCCESS ? clFinish(queue) : asked;
    if (status >= 0 && code == CL_SUCCESS)
        return CLREC_OK;
    return clr_fail_cl(error, status < 0 ? status : code,
                       "it may be lost, or need a reset: waiting for the launch");
}

static clrec_status launch(cl_command_queue queue, cl_kernel kernel, cl_mem buffer,
                           cl_uint words[WORDS], clrec_error *error)
{
    const size_t items = WORDS;
    cl_event event = NULL;
    cl_int code = clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    if (code != CL_SUCCESS)
        return clr_fail_cl(error, code, "clSetKernelArg");
    code = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, &event);
    if (code != CL_SUCCESS)
        return clr_fail_cl(error, code, "clEnqueueNDRangeKernel");
    clrec_status status = await_launch(queue, event, error);
    clReleaseEvent(event);
    CLR_TRY(status);
    code =
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, WORDS * sizeof *words, words, 0, NULL, NULL);
    return code == CL_SUCCESS ? CLREC_OK : clr_fail_cl(error, code, "clEnqueueReadBuffer");
}

static clrec_status check_words(const cl_uint words[WORDS], clrec_error *error)
{
    for (size_t i = 0; i < WORDS; i++)
        if (words[i] != ~PATTERN)
            return clr_fail(error, CLREC_FAILED, "%s",
                            words[i] == PATTERN ? "it accepts launches and executes nothing"
                                                : "it computes wrong values");
    return CLREC_OK;
}

clrec_status clr_self_test_run(cl_context context, cl_command_queue queue, cl_kernel kernel,
                               clrec_error *error)
{
    cl_uint words[WORDS];
    for (size_t i = 0; i < WORDS; i++)
        words[i] = PATTERN;
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof words,
                                   words, &code);
    clrec_status status = buffer ? launch(queue, kernel, buffer, words, error)
                                 : clr_fail_cl(error, code, "clCreateBuffer");
    if (buffer)
        clReleaseMemObject(buffer);
    if (status == CLREC_OK)
        status = check_words(words, error);
    if (status != CLREC_OK)
        clr_error_prefix(error, "the device cannot run even a trivial kernel");
    return status;
}
