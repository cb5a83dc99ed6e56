/* A plan on a real driver: what its launches compute. */
#include "probe/device/find.h"
#include "tests/unit/library/fixture.h"
#include "tests/unit/library/pipeline.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 1024, BIAS = 7 };

static clrec_error error;
#define OK(call) cr_assert_eq(call, CLREC_OK, "%s", error.message)
#define REFUSED(call, text) \
    cr_assert((call) == CLREC_BAD_INPUT && strstr(error.message, text), "%s", error.message)

/* x[i] is first + i. */
static void expect_result(cl_command_queue queue, cl_event done, cl_mem y, int n, int gain,
                          int first)
{
    float values[MOST];
    cr_assert_eq(clEnqueueReadBuffer(queue, y, CL_TRUE, 0, (size_t)n * sizeof(float), values, 1,
                                     &done, NULL),
                 CL_SUCCESS);
    clReleaseEvent(done);
    for (int i = 0; i < n; i++)
        if (values[i] != (float)(gain * (first + n - 1 - i) + BIAS + first + 64))
            cr_assert_fail("y[%d] of %d is %f", i, n, values[i]);
}

static void expect_run(clrec_plan *plan, cl_command_queue queue, cl_mem y, int n, int gain,
                       int first)
{
    cl_event done = NULL;
    OK(clrec_plan_reshape(plan, &(clrec_dim){"n", n}, 1, &error));
    OK(clrec_plan_enqueue(plan, queue, 0, NULL, &done, &error));
    expect_result(queue, done, y, n, gain, first);
}

static void expect_description(const clrec_plan *plan)
{
    const clrec_info *info = clrec_plan_info(plan);
    cr_assert(info->origin == CLREC_FROM_NATIVE_BINARY && !info->compiled && !info->exact_shape);
    cr_assert_eq(info->step_count, 2);
    const clrec_step *first = clrec_plan_step(plan, 0), *second = clrec_plan_step(plan, 1);
    cr_assert(first->global[0] == 304 && first->local[0] == 8 && !first->offset);
    cr_assert(second->global[0] == 301 && !second->local && !clrec_plan_step(plan, 2));
    cr_assert_str_eq(clrec_plan_arg(plan, second->args[1])->name, "scaled");
    cr_assert_eq(clrec_plan_find_arg(plan, "scaled")->size_bytes, 301 * sizeof(float));
    cr_assert_eq(clrec_plan_find_arg(plan, "tile")->size_bytes, 8 * sizeof(float));
    cr_assert_str_eq(clrec_plan_param(plan, 0)->text, "8");
    cr_assert_eq(clrec_plan_find_variable(plan, "n")->integer, 301);
    cr_assert(!clrec_plan_param(plan, 1) && !clrec_plan_dim(plan, 1));
}

static void expect_refusals(clrec_plan *plan, cl_command_queue queue, cl_mem y, cl_mem image)
{
    double wide = 1;
    REFUSED(clrec_plan_set_mem(plan, "z", y, &error), "it has y, x, tail");
    REFUSED(clrec_plan_set_mem(plan, "tail", y, &error), "give its memory to 'x'");
    REFUSED(clrec_plan_set_mem(plan, "gain", y, &error), "neither");
    REFUSED(clrec_plan_set_value(plan, "count", &wide, 4, &error), "reshape");
    REFUSED(clrec_plan_set_value(plan, "gain", &wide, 8, &error), "takes 4 bytes");
    REFUSED(clrec_plan_reshape(plan, &(clrec_dim){"m", 1}, 1, &error), "\"m\"");
    OK(clrec_plan_reshape(plan, &(clrec_dim){"n", MOST + 1}, 1, &error));
    REFUSED(clrec_plan_enqueue(plan, queue, 0, NULL, NULL, &error), "this shape needs 4100");
    OK(clrec_plan_reshape(plan, &(clrec_dim){"n", 256}, 1, &error));
    OK(clrec_plan_set_mem(plan, "y", image, &error));
    REFUSED(clrec_plan_prepare(plan, &error), "must be a buffer");
    OK(clrec_plan_set_mem(plan, "y", NULL, &error));
    REFUSED(clrec_plan_prepare(plan, &error), "'y' has no memory");
}

Test(run, a_pipeline_computes_the_right_result_at_every_shape)
{
    fixture f;
    fixture_open(&f, PIPELINE_SPEC, PIPELINE_SOURCE);
    setenv("POCL_CACHE_DIR", f.folder, 1);
    clr_device device;
    OK(clr_device_find(NULL, &device, &error));
    cl_context context = clCreateContext(NULL, 1, &device.id, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device.id, 0, NULL);
    cl_command_queue unordered =
        clCreateCommandQueue(context, device.id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    fixture_tune(&f, context, device.id, "{'n': 256}", "{'WX': 8}");

    float values[MOST], pixels[8] = {BIAS};
    for (int i = 0; i < MOST; i++)
        values[i] = (float)i;
    cl_mem x = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    cl_mem y = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof values, NULL, NULL);
    cl_mem part = clCreateSubBuffer(x, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){2048, 2048}, NULL);
    cl_image_desc size = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 1};
    cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR,
                                 &(cl_image_format){CL_RGBA, CL_FLOAT}, &size, pixels, NULL);
    clrec_store *store = NULL;
    clrec_plan *plan = NULL;
    OK(clrec_store_open(f.path, &store, &error));
    OK(clrec_plan_create(store, context, device.id, "pipeline", NULL, 0, NULL, &plan, &error));
    clrec_store_close(store);
    OK(clrec_plan_set_mem(plan, "x", x, &error));
    OK(clrec_plan_set_mem(plan, "y", y, &error));
    OK(clrec_plan_set_mem(plan, "bias", image, &error));

    expect_run(plan, queue, y, 256, 2, 0);
    expect_run(plan, unordered ? unordered : queue, y, MOST, 2, 0);
    OK(clrec_plan_set_value(plan, "gain", &(float){5}, sizeof(float), &error));
    expect_run(plan, queue, y, 301, 5, 0);
    expect_description(plan);
    cr_assert_eq(clrec_plan_reshape(plan, &(clrec_dim){"n", 100}, 1, &error), CLREC_NOT_FOUND);
    cr_assert(strstr(error.message, "n >= 128"), "%s", error.message);
    expect_description(plan);
    OK(clrec_plan_set_value(plan, "gain", NULL, 0, &error));
    OK(clrec_plan_set_mem(plan, "x", part, &error));
    expect_run(plan, queue, y, 256, 2, 512);
    expect_refusals(plan, queue, y, image);

    clrec_plan_destroy(plan);
    cl_mem objects[] = {part, x, y, image};
    for (size_t i = 0; i < CLR_COUNT(objects); i++)
        clReleaseMemObject(objects[i]);
    if (unordered)
        clReleaseCommandQueue(unordered);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    fixture_close(&f);
}
