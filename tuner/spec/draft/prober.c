#include "tuner/spec/draft/prober.h"

#include "probe/device/find.h"
#include "records/base/clock.h"
#include "records/base/json.h"
#include "records/device/program.h"
#include "support/base/alloc.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUILD_TIMEOUT_S = 120, ANSWER_BYTES = 64, MAX_NAME_BYTES = 1024 };

/* Each answer fills one slot of the buffer. It is a function, so that many of them build quickly.
 */
static const char ANSWERING[] =
    "__attribute__((noinline)) void clr_say_text(__global char *clr_to,\n"
    "                                            __constant char *clr_from) {\n"
    "    for (int clr_i = 0; clr_i < CLR_ANSWER_BYTES - 1 && clr_from[clr_i]; clr_i++)\n"
    "        clr_to[clr_i] = clr_from[clr_i];\n"
    "}\n"
    "__attribute__((noinline)) void clr_say_number(__global char *clr_to, int clr_n) {\n"
    "    *clr_to++ = clr_n < 0 ? '-' : '+';\n"
    "    for (int clr_i = 9; clr_i >= 0; clr_i--, clr_n /= 10)\n"
    "        clr_to[clr_i] = '0' + (clr_n < 0 ? -(clr_n % 10) : clr_n % 10);\n"
    "}\n"
    "#define CLR_QUOTE(x) #x\n"
    "#define CLR_SLOT (clr_answers + CLR_ANSWER_BYTES * clr_count++)\n"
    "#define CLR_SAY_MACRO(x) clr_say_text(CLR_SLOT, CLR_QUOTE((x)))\n"
    "#define CLR_SAY_NUMBER(x) clr_say_number(CLR_SLOT, (int)(x))\n"
    "__kernel void clr_answer(__global char *clr_answers) {\n"
    "    int clr_count = 0;\n";

/* These exist only in the sandbox, which keeps them from one job to the next. */
static clr_device device;
static cl_context context;

static clrec_status open_device(const json_t *input, clrec_error *error)
{
    if (context)
        return CLREC_OK;
    /* Most builds are meant to fail, and some drivers print their errors too. */
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere >= 0) {
        dup2(nowhere, STDERR_FILENO);
        close(nowhere);
    }
    CLR_TRY(clr_device_find(clr_json_string(input, "device", NULL), &device, error));
    return clr_device_create_context(&device, &context, error);
}

static clrec_status job_open(json_t *input, json_t **output, clrec_error *error)
{
    CLR_TRY(open_device(input, error));
    *output = clr_must(json_object());
    return CLREC_OK;
}

static json_t *describe_arg(cl_kernel kernel, cl_uint index)
{
    char name[MAX_NAME_BYTES] = "", type[MAX_NAME_BYTES] = "";
    cl_uint address = 0, access = 0;
    cl_bitfield qualifiers = 0;
    const struct {
        cl_kernel_arg_info what;
        void *value;
        size_t size;
    } queries[] = {{CL_KERNEL_ARG_NAME, name, sizeof name - 1},
                   {CL_KERNEL_ARG_TYPE_NAME, type, sizeof type - 1},
                   {CL_KERNEL_ARG_ADDRESS_QUALIFIER, &address, sizeof address},
                   {CL_KERNEL_ARG_ACCESS_QUALIFIER, &access, sizeof access},
                   {CL_KERNEL_ARG_TYPE_QUALIFIER, &qualifiers, sizeof qualifiers}};
    for (size_t i = 0; i < CLR_COUNT(queries); i++)
        if (clGetKernelArgInfo(kernel, index, queries[i].what, queries[i].size, queries[i].value,
                               NULL) != CL_SUCCESS)
            return NULL;
    return json_pack("{so so si si si}", "name",
                     *name ? clr_json_text(name) : json_sprintf("arg%u", index), "type",
                     clr_json_text(type), "address", (int)address, "access", (int)access,
                     "qualifiers", (int)qualifiers);
}

static json_t *describe_kernel(cl_program program, const char *name)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    cl_uint count = 0;
    size_t group[3] = {0};
    json_t *args = clr_must(json_array());
    bool told = kernel && clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) ==
                              CL_SUCCESS;
    for (cl_uint i = 0; told && i < count; i++)
        told = json_array_append_new(args, describe_arg(kernel, i)) == 0;
    if (kernel) {
        clGetKernelWorkGroupInfo(kernel, device.id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group,
                                 group, NULL);
        clReleaseKernel(kernel);
    }
    json_t *described = json_pack("{sO* s[III]}", "args", told ? args : NULL, "group",
                                  (json_int_t)group[0], (json_int_t)group[1], (json_int_t)group[2]);
    json_decref(args);
    return clr_must(described);
}

static json_t *describe_kernels(cl_program program)
{
    json_t *kernels = clr_must(json_object());
    char *names = clr_program_kernel_list(program), *rest = NULL;
    for (char *name = names ? strtok_r(names, ";", &rest) : NULL; name;
         name = strtok_r(NULL, ";", &rest))
        json_object_set_new(kernels, name, describe_kernel(program, name));
    free(names);
    return kernels;
}

/* Returns the answers up to the first slot that was left empty, or NULL. */
static json_t *run_answering_kernel(cl_program program, size_t max_answers)
{
    size_t bytes = (max_answers + 1) * ANSWER_BYTES, one = 1;
    char *slots = clr_alloc(bytes, 1);
    cl_command_queue queue = clCreateCommandQueue(context, device.id, 0, NULL);
    cl_kernel kernel = clCreateKernel(program, "clr_answer", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, slots, NULL);
    bool ran = queue && kernel && buffer && !clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer) &&
               !clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL) &&
               !clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes - 1, slots, 0, NULL, NULL);
    json_t *answers = ran ? clr_must(json_array()) : NULL;
    for (size_t i = 0; ran && i < max_answers && slots[i * ANSWER_BYTES]; i++)
        json_array_append_new(answers, clr_json_text(slots + i * ANSWER_BYTES));
    if (buffer)
        clReleaseMemObject(buffer);
    if (kernel)
        clReleaseKernel(kernel);
    if (queue)
        clReleaseCommandQueue(queue);
    free(slots);
    return answers;
}

static clrec_status job_build(json_t *input, json_t **output, clrec_error *error)
{
    CLR_TRY(open_device(input, error));
    size_t max_answers = (size_t)clr_json_int(input, "max_answers", 0);
    cl_program program = NULL;
    clr_text log = {0};
    if (clr_program_from_source(context, device.id, clr_json_string(input, "source", ""),
                                CLR_SIGNATURES_OPTION, &program, &log, error) != CLREC_OK)
        *output = json_pack("{so}", "log", clr_json_text(log.size ? log.data : error->message));
    else if (max_answers)
        *output = json_pack("{so*}", "answers", run_answering_kernel(program, max_answers));
    else
        *output = json_pack("{so}", "kernels", describe_kernels(program));
    if (program)
        clReleaseProgram(program);
    clr_text_free(&log);
    return *output ? CLREC_OK : clr_fail_memory(error);
}

clrec_status clr_prober_open(clr_prober *prober, const char *selector, clrec_error *error)
{
    *prober = (clr_prober){.device = selector};
    json_t *input = clr_must(json_pack("{so}", "device", clr_json_text(selector))), *output = NULL;
    clrec_status status =
        clr_sandbox_call(&prober->sandbox, job_open, input, BUILD_TIMEOUT_S, &output, error);
    json_decref(output);
    json_decref(input);
    return status;
}

void clr_prober_close(clr_prober *prober)
{
    clr_sandbox_close(&prober->sandbox);
}

void clr_prober_allow(clr_prober *prober, unsigned builds, unsigned seconds)
{
    prober->builds_left = builds;
    prober->deadline_ns = clr_now_ns() + seconds * INT64_C(1000000000);
}

bool clr_prober_is_spent(const clr_prober *prober)
{
    return !prober->builds_left || clr_now_ns() > prober->deadline_ns;
}

static json_t *build(clr_prober *prober, const json_t *macros, const char *source,
                     const char *epilogue, size_t max_answers)
{
    clr_text text = {0};
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)macros, name, value)
        clr_text_printf(&text, "#define %s %s\n", name, json_string_value(value));
    /* The empty line ends a last line that has a backslash. */
    clr_text_printf(&text, "%s\n\n%s", source, epilogue);
    json_t *input =
        clr_must(json_pack("{so so sI}", "device", clr_json_text(prober->device), "source",
                           clr_json_text(text.data), "max_answers", (json_int_t)max_answers));
    json_t *output = NULL;
    clrec_error error;
    prober->builds_left -= prober->builds_left > 0;
    if (clr_sandbox_call(&prober->sandbox, job_build, input, BUILD_TIMEOUT_S, &output, &error))
        output = clr_must(json_pack("{so}", "log", clr_json_text(error.message)));
    json_decref(input);
    clr_text_free(&text);
    return output;
}

json_t *clr_prober_build(clr_prober *prober, const json_t *macros, const char *source,
                         const char *epilogue)
{
    return build(prober, macros, source, epilogue, 0);
}

json_t *clr_prober_ask(clr_prober *prober, const json_t *macros, const char *source,
                       const char *statements, size_t max_answers)
{
    if (!max_answers)
        return clr_must(json_array());
    char *epilogue = clr_must(
        clr_format("#define CLR_ANSWER_BYTES %d\n%s%s}\n", ANSWER_BYTES, ANSWERING, statements));
    json_t *output = build(prober, macros, source, epilogue, max_answers);
    json_t *answers = json_incref(json_object_get(output, "answers"));
    json_decref(output);
    free(epilogue);
    return answers;
}
