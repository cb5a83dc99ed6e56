/* What a change of shape costs, alone and from several threads. */
#include "tests/library/heap.h"
#include "tests/library/machine.h"

#include <criterion/criterion.h>
#include <pthread.h>

static void start(void)
{
    machine_start();
    machine_tune(1024, 64);
    machine_tune(16, 8);
}

TestSuite(reshape, .init = start, .fini = machine_stop);

static bool turn(clrec_plan *plan, int n)
{
    size_t wx = n < 128 ? 8 : 64;
    return clrec_plan_reshape(plan, &(clrec_dim){"n", n}, 1, NULL) == CLREC_OK &&
           clrec_plan_step(plan, 0)->global[0] == ((size_t)n + wx - 1) / wx * wx;
}

Test(reshape, a_repeated_look_up_allocates_nothing_and_calls_no_driver)
{
    clrec_plan *plan = NULL;
    cr_assert_eq(machine_plan(0, 1024, 0, NULL, &plan, NULL), CLREC_OK);
    for (int n = 8; n < 2000; n += 13)
        cr_assert(turn(plan, n));
    cr_assert_eq(the.driver->calls("clBuildProgram"), 2);

    the.driver->set_faults("");
    fixture_remove(the.f.path);
    bool right = true;
    heap_watch(0);
    for (int n = 8; n < 2000; n += 13)
        right = right && turn(plan, n);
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
    cr_assert(turn(plan, 100) && turn(plan, 200) && turn(plan, 100) && turn(plan, 300));
    fixture_remove(the.f.path);
    cr_assert(turn(plan, 100) && turn(plan, 300) && !turn(plan, 200));
    clrec_plan_destroy(plan);
    clrec_store_close(store);
}

Test(reshape, a_temp_is_made_again_only_to_grow)
{
    clrec_plan *plan = NULL;
    cr_assert_eq(machine_plan(0, 1024, 0, NULL, &plan, NULL), CLREC_OK);
    cr_assert_eq(clrec_plan_set_mem(plan, "y", the.buffer, NULL), CLREC_OK);
    const int shapes[] = {1024, 4096, 16, 1024, 4096};
    for (size_t i = 0; i < CLR_COUNT(shapes); i++)
        cr_assert(turn(plan, shapes[i]) &&
                  !clrec_plan_enqueue(plan, the.queue, 0, NULL, NULL, NULL));
    cr_assert_eq(the.driver->calls("clCreateBuffer"), 2);
    cr_assert_eq(the.driver->calls("clEnqueueNDRangeKernel"), 10);
    clrec_plan_destroy(plan);
}

/* Returns the store if all went well. The second card builds from source and shares the cache. */
static void *work(void *store)
{
    clrec_options options = CLREC_OPTIONS_INIT;
    options.flags = CLREC_ALLOW_SIMILAR_DEVICE;
    options.cache_path = the.cache_path;
    bool right = true;
    for (int round = 0; right && round < 6; round++) {
        clrec_plan *plan = NULL;
        right = !clrec_plan_create(store, the.context, the.cards[round % 2], "sum", NULL, 0,
                                   &options, &plan, NULL) &&
                turn(plan, 20 + round) && turn(plan, 2000 + round) &&
                !clrec_plan_set_mem(plan, "y", the.buffer, NULL) && !clrec_plan_prepare(plan, NULL);
        clrec_plan_destroy(plan);
    }
    return right ? store : NULL;
}

Test(reshape, threads_share_a_store_and_a_cache)
{
    clrec_store *store = NULL;
    cr_assert_eq(clrec_store_open(the.f.path, &store, NULL), CLREC_OK);
    pthread_t threads[8];
    for (size_t i = 0; i < CLR_COUNT(threads); i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, work, store), 0);
    for (size_t i = 0; i < CLR_COUNT(threads); i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        cr_expect_eq(result, store);
    }
    clrec_store_close(store);
}
