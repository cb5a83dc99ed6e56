/* Threads share a store and a cache folder. A plain program, since Criterion cannot run under TSan.
 */
#include "tests/unit/library/machine.h"

#include <pthread.h>
#include <stdio.h>

enum { THREADS = 8, ROUNDS = 6 };

/* Returns the store if all went well. The second card builds from source and fills the cache. */
static void *work(void *store)
{
    clrec_options options = CLREC_OPTIONS_INIT;
    options.flags = CLREC_ALLOW_SIMILAR_DEVICE;
    options.cache_path = the.cache_path;
    clrec_error error = {.message = "a work size is wrong"};
    bool right = true;
    for (int round = 0; right && round < ROUNDS; round++) {
        clrec_plan *plan = NULL;
        right = !clrec_plan_create(store, the.context, the.cards[round % 2], "sum", NULL, 0,
                                   &options, &plan, &error) &&
                machine_reshape(plan, 20 + round) && machine_reshape(plan, 2000 + round) &&
                !clrec_plan_set_mem(plan, "y", the.buffer, &error) &&
                !clrec_plan_prepare(plan, &error);
        clrec_plan_destroy(plan);
    }
    if (!right)
        fprintf(stderr, "%s\n", error.message);
    return right ? store : NULL;
}

static bool share(clrec_store *store)
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, store) != 0)
            abort();
    bool right = true;
    for (size_t i = 0; i < THREADS; i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        right = right && result;
    }
    clrec_store_close(store);
    return right;
}

int main(void)
{
    machine_start();
    machine_tune(1024, 64);
    machine_tune(16, 8);
    clr_text bundle = {0};
    fixture_bundle(&the.f, &bundle);
    clrec_error error;
    clrec_store *folder = NULL, *embedded = NULL;
    fixture_must(clrec_store_open(the.f.path, &folder, &error), &error);
    fixture_must(clrec_store_open_bundle(bundle.data, bundle.size, &embedded, &error), &error);
    bool right = share(folder);
    right = share(embedded) && right;
    clr_text_free(&bundle);
    machine_stop();
    return right ? 0 : 1;
}
