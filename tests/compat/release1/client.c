/*
 * A program as it was compiled against release 1.0, with a bundle that release wrote. It spells out
 * the binary interface instead of including today's header. Neither it nor sum.bundle may change:
 * if this fails, so do applications that have shipped.
 */
#include "tests/replay/replay.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    int status, cl_code;
    char message[2048];
} error_1;
typedef struct {
    const char *name;
    int64_t value;
} dim_1;
typedef struct {
    size_t size;
    uint64_t flags;
    const char *cache;
    size_t shapes;
} options_1;
typedef struct {
    const char *name;
    int origin;
    const char *reason;
    bool compiled, exact_shape;
    int64_t tuned_time_ns;
    size_t steps, args, params, dims;
} info_1;
typedef struct {
    cl_kernel kernel;
    cl_uint dims;
    const size_t *offset, *global, *local;
    const char *kernel_name;
    const size_t *args;
    size_t arg_count;
} step_1;
typedef struct {
    const char *name;
    int kind, access;
    bool used;
    const char *scalar_type;
    unsigned lanes;
    size_t size_bytes;
    const void *value;
} arg_1;
typedef struct {
    const char *name, *text;
    bool is_integer;
    int64_t integer;
} variable_1;
enum { NOT_FOUND_1 = 3, NATIVE_ONLY_1 = 2, FROM_NATIVE_1 = 0, BUFFER_1 = 1, TEMP_1 = 3 };

int clrec_store_open_bundle(const void *, size_t, void **, error_1 *);
void clrec_store_close(void *);
int clrec_plan_create(void *, cl_context, cl_device_id, const char *, const dim_1 *, size_t,
                      const options_1 *, void **, error_1 *);
int clrec_plan_reshape(void *, const dim_1 *, size_t, error_1 *);
int clrec_plan_set_mem(void *, const char *, cl_mem, error_1 *);
int clrec_plan_set_value(void *, const char *, const void *, size_t, error_1 *);
int clrec_plan_enqueue(void *, cl_command_queue, cl_uint, const cl_event *, cl_event *, error_1 *);
const info_1 *clrec_plan_info(const void *);
const step_1 *clrec_plan_step(const void *, size_t);
const arg_1 *clrec_plan_arg(const void *, size_t);
const variable_1 *clrec_plan_param(const void *, size_t);
void clrec_plan_destroy(void *);

static error_1 error;

static void require(bool holds, int line)
{
    if (holds)
        return;
    fprintf(stderr, "line %d does not hold. %s\n", line, error.message);
    exit(1);
}
#define REQUIRE(condition) require(condition, __LINE__)

static void check_description(const void *plan)
{
    const info_1 *info = clrec_plan_info(plan);
    REQUIRE(info->origin == FROM_NATIVE_1 && !info->compiled && !info->exact_shape);
    REQUIRE(info->tuned_time_ns == 1000 && info->steps == 2 && info->args == 4 && info->dims == 1);
    const step_1 *step = clrec_plan_step(plan, 0);
    REQUIRE(step->dims == 1 && step->global[0] == 960 && step->local[0] == 64);
    REQUIRE(strcmp(step->kernel_name, "split") == 0 && step->arg_count == 3);
    const arg_1 *temp = clrec_plan_arg(plan, step->args[0]);
    REQUIRE(temp->kind == BUFFER_1 && temp->access == TEMP_1 && temp->size_bytes == 60);
    REQUIRE(clrec_plan_param(plan, 0)->integer == 64);
}

int main(void)
{
    static char bundle[1 << 16];
    FILE *file = fopen(TESTS_DIR "/release1/sum.bundle", "rb");
    REQUIRE(file != NULL);
    size_t size = fread(bundle, 1, sizeof bundle, file);
    fclose(file);

    const clreplay_control *driver = clreplay_start(TESTS_DIR "/release1/machine.json");
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    REQUIRE(driver && !clGetPlatformIDs(1, &platform, NULL));
    REQUIRE(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem y = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, NULL);

    void *store = NULL, *plan = NULL;
    const options_1 options = {.size = sizeof options, .flags = NATIVE_ONLY_1};
    REQUIRE(!clrec_store_open_bundle(bundle, size, &store, &error));
    REQUIRE(!clrec_plan_create(store, context, device, "sum", &(dim_1){"n", 900}, 1, &options,
                               &plan, &error));
    check_description(plan);
    REQUIRE(!clrec_plan_set_mem(plan, "y", y, &error));
    REQUIRE(!clrec_plan_set_value(plan, "gain", &(float){2}, sizeof(float), &error));
    REQUIRE(!clrec_plan_enqueue(plan, queue, 0, NULL, NULL, &error));
    REQUIRE(driver->calls("clEnqueueNDRangeKernel") == 2);
    REQUIRE(driver->calls("clCreateProgramWithSource") == 0);
    REQUIRE(clrec_plan_reshape(plan, &(dim_1){"n", 1}, 1, &error) == NOT_FOUND_1);

    clrec_plan_destroy(plan);
    clrec_store_close(store);
    clReleaseMemObject(y);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
