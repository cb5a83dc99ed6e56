#include "tests/unit/library/machine.h"

#include <stdio.h>
#include <string.h>

machine the;

static const char SPEC[] =
    "{'name': 'sum', 'shape': {'n': 1024}, 'params': {'WX': [8, 64]}, 'options': ['-w'],"
    " 'constraints': ['n >= WX', 'WX <= hw.max_work_group_size'], 'args': ["
    "  {'name': 'y', 'type': 'float', 'size': 'n', 'access': 'inout'},"
    "  {'name': 'parts', 'type': 'float', 'size': 'ceil_div(n, WX)', 'access': 'temp'},"
    "  {'name': 'tile', 'type': 'float', 'size': 'WX', 'memory': 'local'},"
    "  {'name': 'gain', 'type': 'float', 'value': 1}],"
    " 'steps': [{'kernel': 'split', 'global': ['round_up(n, WX)'], 'local': ['WX'],"
    "            'args': ['parts', 'y', 'tile']},"
    "           {'kernel': 'join', 'global': [1], 'args': ['y', 'parts', 'gain']}]}";

static const char SOURCE[] =
    "kernel void split(global float *parts, global float *y, local float *tile) { y[0] = WX; }\n"
    "kernel void join(global float *y, global float *parts, float gain) {}\n";

void machine_start(void)
{
    the.driver = clreplay_start(TESTS_DIR "/data/devices/amd_polaris_two_same_name.json");
    cl_platform_id platform = NULL;
    if (!the.driver || clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 2, the.cards, NULL) != CL_SUCCESS)
        abort();
    the.context = clCreateContext(NULL, 2, the.cards, NULL, NULL, NULL);
    the.queue = clCreateCommandQueue(the.context, the.cards[0], 0, NULL);
    the.buffer = clCreateBuffer(the.context, CL_MEM_READ_WRITE, 1 << 16, NULL, NULL);
    fixture_open(&the.f, SPEC, SOURCE);
    snprintf(the.cache_path, sizeof the.cache_path, "%s/cache", the.f.folder);
}

void machine_stop(void)
{
    clReleaseMemObject(the.buffer);
    clReleaseCommandQueue(the.queue);
    clReleaseContext(the.context);
    fixture_close(&the.f);
}

void machine_tune(int n, int wx)
{
    char shape[32], params[32];
    snprintf(shape, sizeof shape, "{'n': %d}", n);
    snprintf(params, sizeof params, "{'WX': %d}", wx);
    clr_identity identity;
    clrec_error error;
    fixture_must(clr_identity_of(the.cards[0], &identity, &error), &error);
    clr_record record =
        fixture_record(&the.f, &identity, shape, params, "{'max_work_group_size': 256}");
    /* The replay driver's binaries hold the source, so other text gives other bytes. */
    for (clr_binary_kind kind = CLR_BINARY_NATIVE; kind <= CLR_BINARY_PORTABLE; kind++) {
        clr_text bytes = {0};
        fixture_compile(&the.f, &record, the.context, the.cards[0], &bytes);
        if (kind == CLR_BINARY_PORTABLE)
            *strstr(bytes.data, " {}\n") = '\t';
        fixture_add_binary(&the.f, &record, kind, &bytes);
        clr_text_free(&bytes);
    }
    fixture_publish(&the.f, &record);
    the.driver->set_faults("");
}

clrec_status machine_plan(int card, int n, uint64_t flags, const char *cache_path,
                          clrec_plan **plan, clrec_error *error)
{
    clrec_store *store = NULL;
    *plan = NULL;
    CLR_TRY(clrec_store_open(the.f.path, &store, error));
    clrec_options options = CLREC_OPTIONS_INIT;
    options.flags = flags;
    options.cache_path = cache_path;
    clrec_status status = clrec_plan_create(store, the.context, the.cards[card], "sum",
                                            &(clrec_dim){"n", n}, 1, &options, plan, error);
    clrec_store_close(store);
    return status;
}

bool machine_reshape(clrec_plan *plan, int n)
{
    size_t wx = n < 128 ? 8 : 64;
    return clrec_plan_reshape(plan, &(clrec_dim){"n", n}, 1, NULL) == CLREC_OK &&
           clrec_plan_step(plan, 0)->global[0] == ((size_t)n + wx - 1) / wx * wx;
}
