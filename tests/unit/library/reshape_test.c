/* What a change of shape costs. */
#include "tests/unit/library/heap.h"
#include "tests/unit/library/machine.h"

#include <criterion/criterion.h>
#include <string.h>

static void start(void)
{
    machine_start();
    machine_tune(1024, 64);
    machine_tune(16, 8);
}

TestSuite(reshape, .init = start, .fini = machine_stop);

Test(reshape, a_repeated_look_up_allocates_nothing_and_calls_no_driver)
{
    clrec_plan *plan = NULL;
    cr_assert_eq(machine_plan(0, 1024, 0, NULL, &plan, NULL), CLREC_OK);
    for (int n = 8; n < 2000; n += 13)
        cr_assert(machine_reshape(plan, n));
    cr_assert_eq(the.driver->calls("clBuildProgram"), 2);

    the.driver->set_faults("");
    fixture_remove(the.f.path);
    bool right = true;
    heap_watch(0);
    for (int n = 8; n < 2000; n += 13)
        right = right && machine_reshape(plan, n);
    cr_assert_eq(heap_unwatch().allocations, 0);
    cr_assert(right);
    cr_assert_eq(the.driver->calls("*"), 0);
    clrec_plan_destroy(plan);
}

Test(reshape, the_least_recently_used_shape_is_forgotten)
{
    clrec_store *store = NULL;
    clrec_plan *plan = NULL;
    clrec_options options = CLREC_OPTIONS_INIT;
    options.remembered_shapes = 2;
    cr_assert_eq(clrec_store_open(the.f.path, &store, NULL), CLREC_OK);
    cr_assert_eq(
        clrec_plan_create(store, the.context, the.cards[0], "sum", NULL, 0, &options, &plan, NULL),
        CLREC_OK);
    cr_assert(machine_reshape(plan, 100) && machine_reshape(plan, 200) &&
              machine_reshape(plan, 100) && machine_reshape(plan, 300));
    fixture_remove(the.f.path);
    cr_assert(machine_reshape(plan, 100) && machine_reshape(plan, 300) &&
              !machine_reshape(plan, 200));
    clrec_plan_destroy(plan);
    clrec_store_close(store);
}

/* As when a shape is tuned in a run of its own: the variant of n=1024, in other bytes. */
static void tune_separately(const char *shape, char mark)
{
    clr_identity identity;
    cr_assert_eq(clr_identity_of(the.cards[0], &identity, NULL), CLREC_OK);
    clr_record record =
        fixture_record(&the.f, &identity, shape, "{'WX': 64}", "{'max_work_group_size': 256}");
    clr_text bytes = {0};
    fixture_compile(&the.f, &record, the.context, the.cards[0], &bytes);
    *strstr(bytes.data, " {}\n") = mark;
    fixture_add_binary(&the.f, &record, CLR_BINARY_NATIVE, &bytes);
    clr_text_free(&bytes);
    fixture_publish(&the.f, &record);
}

static cl_kernel kernel_at(clrec_plan *plan, int n)
{
    cr_assert(machine_reshape(plan, n));
    return clrec_plan_step(plan, 0)->kernel;
}

Test(reshape, a_shape_gets_its_own_binary_of_a_variant_that_the_plan_has)
{
    machine_tune(2048, 64);
    tune_separately("{'n': 4096}", '\n');
    tune_separately("{'n': 8192}", '\r');
    the.driver->set_faults("");
    clrec_plan *plan = NULL;
    cr_assert_eq(machine_plan(0, 1024, 0, NULL, &plan, NULL), CLREC_OK);
    cl_kernel first = kernel_at(plan, 1024), second = kernel_at(plan, 4096);
    cr_assert_neq(second, first);
    cr_assert_eq(kernel_at(plan, 2048), first);
    cr_assert_eq(kernel_at(plan, 4000), second);
    cr_assert_eq(the.driver->calls("clCreateProgramWithBinary"), 2);

    /* What the plan has is still better than compiling. */
    the.driver->set_faults("refuse clCreateProgramWithBinary code=-42");
    cl_kernel third = kernel_at(plan, 8192);
    cr_assert(third == first || third == second);
    cr_assert_eq(the.driver->calls("clCreateProgramWithSource"), 0);
    clrec_plan_destroy(plan);
}

Test(reshape, a_temp_is_made_again_only_to_grow)
{
    clrec_plan *plan = NULL;
    cr_assert_eq(machine_plan(0, 1024, 0, NULL, &plan, NULL), CLREC_OK);
    cr_assert_eq(clrec_plan_set_mem(plan, "y", the.buffer, NULL), CLREC_OK);
    const int shapes[] = {1024, 4096, 16, 1024, 4096};
    for (size_t i = 0; i < CLR_COUNT(shapes); i++)
        cr_assert(machine_reshape(plan, shapes[i]) &&
                  !clrec_plan_enqueue(plan, the.queue, 0, NULL, NULL, NULL));
    cr_assert_eq(the.driver->calls("clCreateBuffer"), 2);
    cr_assert_eq(the.driver->calls("clEnqueueNDRangeKernel"), 10);
    clrec_plan_destroy(plan);
}

Test(reshape, a_word_in_the_base_shape_picks_its_record)
{
    fixture f;
    fixture_open(&f,
                 "{'name': 'pool', 'kernel': 'pool', 'shape': {'n': 64, 'mode': 'max'},"
                 " 'params': {'WX': [4, 8]}, 'defines': {'MODE': 'mode'}, 'global': ['n'],"
                 " 'args': [{'name': 'y', 'type': 'float', 'size': 'n', 'access': 'out'}]}",
                 "kernel void pool(global float *y) { y[0] = MODE(y[0], WX); }");
    fixture_tune(&f, the.context, the.cards[0], "{'n': 64, 'mode': 'max'}", "{'WX': 4}");
    fixture_tune(&f, the.context, the.cards[0], "{'n': 8, 'mode': 'min'}", "{'WX': 8}");
    clrec_store *store = NULL;
    clrec_plan *plan = NULL;
    clrec_options options = CLREC_OPTIONS_INIT;
    options.base_shape_json = "{\"mode\": \"min\", \"n\": 8}";
    cr_assert_eq(clrec_store_open(f.path, &store, NULL), CLREC_OK);
    cr_assert_eq(
        clrec_plan_create(store, the.context, the.cards[0], "pool", NULL, 0, &options, &plan, NULL),
        CLREC_OK);
    cr_assert_eq(clrec_plan_reshape(plan, &(clrec_dim){"n", 64}, 1, NULL), CLREC_OK);
    cr_assert_eq(clrec_plan_step(plan, 0)->global[0], 64);
    cr_assert_eq(clrec_plan_param(plan, 0)->integer, 8);
    cr_assert_str_eq(clrec_plan_find_variable(plan, "mode")->text, "min");
    clrec_plan_destroy(plan);
    clrec_store_close(store);
    fixture_close(&f);
}
