/* Fails each OpenCL call and each allocation in turn, on every way of loading. */
#include "records/store/selector_file.h"
#include "tests/unit/library/heap.h"
#include "tests/unit/library/machine.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

typedef struct route {
    const char *name;
    int card;
    bool bundle, cache;
} route;

static const route ROUTES[] = {
    {"folder", .card = 0},
    {"bundle", .card = 0, .bundle = true},
    {"similar device", .card = 1, .cache = true},
};

/* The cache is written thousands of times here, and none of it needs to reach the disk. */
int skip_fsync(int fd) __asm__("__wrap_fsync");
int skip_fsync(int fd)
{
    (void)fd;
    return 0;
}

static clr_text bundle;
static cl_command_queue queues[2];

static void start(void)
{
    machine_start();
    machine_tune(1024, 64);
    machine_tune(16, 8);
    fixture_bundle(&the.f, &bundle);
    for (size_t i = 0; i < 2; i++)
        queues[i] = clCreateCommandQueue(the.context, the.cards[i],
                                         CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
}

TestSuite(faults, .init = start, .fini = machine_stop);

static clrec_status use(clrec_plan *plan, cl_command_queue queue, clrec_error *error)
{
    /* The nearest record breaks a constraint here. */
    CLR_TRY(clrec_plan_reshape(plan, &(clrec_dim){"n", 60}, 1, error));
    if (clrec_plan_step(plan, 0)->local[0] != 8)
        abort();
    CLR_TRY(clrec_plan_set_mem(plan, "y", the.buffer, error));
    CLR_TRY(clrec_plan_set_value(plan, "gain", &(float){2}, sizeof(float), error));
    return clrec_plan_enqueue(plan, queue, 0, NULL, NULL, error);
}

static clrec_status walk(const route *way, clrec_error *error)
{
    clrec_store *store = NULL;
    CLR_TRY(way->bundle ? clrec_store_open_bundle(bundle.data, bundle.size, &store, error)
                        : clrec_store_open(the.f.path, &store, error));
    clrec_options options = CLREC_OPTIONS_INIT;
    options.flags = CLREC_ALLOW_SIMILAR_DEVICE;
    options.base_shape_json = way->bundle ? "{\"n\": 1000}" : NULL;
    options.cache_path = way->cache ? the.cache_path : NULL;
    clrec_plan *plan = NULL;
    clrec_status status = clrec_plan_create(store, the.context, the.cards[way->card], "sum", NULL,
                                            0, &options, &plan, error);
    if (status == CLREC_OK)
        status = use(plan, queues[way->card], error);
    clrec_plan_destroy(plan);
    clrec_store_close(store);
    return status;
}

/* A fault must end in an error or a fallback. False if the run ended before reaching the fault. */
static bool walk_with_fault(const route *way, size_t failing_call, size_t failing_allocation,
                            size_t *errors)
{
    char fault[48] = "";
    if (failing_call)
        snprintf(fault, sizeof fault, "refuse * nth=%zu", failing_call);
    fixture_remove(the.cache_path);
    the.driver->set_faults(fault);
    long objects = the.driver->live_objects();
    clrec_error error = {0};
    heap_watch(failing_allocation);
    clrec_status status = walk(way, &error);
    heap_use used = heap_unwatch();
    bool struck =
        failing_call ? the.driver->faults_struck() : used.allocations >= failing_allocation;
    bool told = status == CLREC_OK || (struck && error.status == status && error.message[0]);
    if (!told || used.leaked || the.driver->live_objects() != objects)
        cr_assert_fail("%s, call %zu, allocation %zu: %zu blocks and %ld objects leaked; %s: %s",
                       way->name, failing_call, failing_allocation, used.leaked,
                       the.driver->live_objects() - objects, clrec_status_name(status),
                       error.message);
    *errors += status != CLREC_OK;
    return struck;
}

Test(faults, each_opencl_call_fails_in_turn)
{
    for (const route *way = ROUTES; way < ROUTES + CLR_COUNT(ROUTES); way++) {
        size_t errors = 0;
        for (size_t nth = 1; walk_with_fault(way, nth, 0, &errors);)
            nth++;
        cr_assert_gt(errors, 20, "%s", way->name);
    }
}

Test(faults, each_allocation_fails_in_turn)
{
    for (const route *way = ROUTES; way < ROUTES + CLR_COUNT(ROUTES); way++) {
        size_t errors = 0;
        for (size_t nth = 1; walk_with_fault(way, 0, nth, &errors);)
            nth++;
        cr_assert_gt(errors, 200, "%s", way->name);
    }
}

/* Its one leaf has only the variant that breaks a constraint at n=60, so both rankings are made. */
static void add_selector(void)
{
    json_t *body = fixture_json(
        "{'name': 'sum', 'range': {'n': {'from': 8, 'to': 4096}}, 'compute_units': 36, 'variants': "
        "["
        "  {'shape': {'n': 16}, 'params': {'WX': 8}, 'cost_ns': '2.5 * grid.waves + n'},"
        "  {'shape': {'n': 1024}, 'params': {'WX': 64}, 'cost_ns': 'grid.x'}],"
        " 'tree': [{'if': 'n < 32', 'then': 1, 'else': 2}, {'choose': []},"
        "          {'choose': [{'variant': 1, 'factor': 1.0}]}]}");
    clr_identity identity;
    clrec_error error;
    fixture_must(clr_identity_of(the.cards[0], &identity, &error), &error);
    json_object_set_new(body, "model_key", json_string(identity.model_key.hex));
    json_object_set_new(body, "op_key", json_string(the.f.op->key.hex));
    fixture_must(clr_store_put_selector(the.f.files, body, &error), &error);
    json_decref(body);
}

Test(faults, each_allocation_fails_in_turn_with_a_selector)
{
    add_selector();
    clrec_plan *plan;
    cr_assert_eq(machine_plan(0, 60, 0, NULL, &plan, NULL), CLREC_OK);
    cr_assert(strstr(clrec_plan_info(plan)->reason, "n=16, the choice of the selector"));
    clrec_plan_destroy(plan);
    size_t errors = 0;
    for (size_t nth = 1; walk_with_fault(&ROUTES[0], 0, nth, &errors);)
        nth++;
    cr_assert_gt(errors, 200);
}
