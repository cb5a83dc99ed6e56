/* Launches one plan of "smooth" at each size, as a real-time program would: visit STORE N... */
#include "probe/device/find.h"
#include "tests/unit/library/fixture.h"

#include <stdlib.h>

enum { BUFFER_BYTES = 1 << 20 };

int main(int argc, char **argv)
{
    clrec_error error;
    clr_device device;
    fixture_must(clr_device_find(NULL, &device, &error), &error);
    cl_context context = clCreateContext(NULL, 1, &device.id, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device.id, 0, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, BUFFER_BYTES, NULL, NULL);

    clrec_store *store = NULL;
    clrec_plan *plan = NULL;
    clrec_options options = CLREC_OPTIONS_INIT;
    options.flags = CLREC_NATIVE_ONLY;
    fixture_must(clrec_store_open(argv[1], &store, &error), &error);
    fixture_must(
        clrec_plan_create(store, context, device.id, "smooth", NULL, 0, &options, &plan, &error),
        &error);
    fixture_must(clrec_plan_set_mem(plan, "y", buffer, &error), &error);
    for (int i = 2; i < argc; i++) {
        clrec_dim size = {"n", strtoll(argv[i], NULL, 10)};
        fixture_must(clrec_plan_reshape(plan, &size, 1, &error), &error);
        fixture_must(clrec_plan_enqueue(plan, queue, 0, NULL, NULL, &error), &error);
    }
    cl_int code = clFinish(queue);

    clrec_plan_destroy(plan);
    clrec_store_close(store);
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return code != CL_SUCCESS;
}
