/*
 * What a new shape costs in a store that was tuned for a range, once its binaries are loaded: the
 * selector's choice alone, and all of clrec_plan_reshape, which also works out the launch.
 *
 *     build/tests/bench_range_choice DEVICE STORE NAME
 */
#include "probe/device/find.h"
#include "records/base/clock.h"
#include "records/base/random.h"
#include "records/load/handles.h"
#include "records/select/shape_range.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SHAPES = 4000, MAX_DIMS = 16 };

static clrec_error error;

static void must(clrec_status status)
{
    if (status != CLREC_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static size_t draw(const clr_selector *selector, clr_random *random, clrec_dim *dims)
{
    size_t count = 0;
    for (; count < selector->name_count && count < MAX_DIMS; count++) {
        const json_t *member = json_object_get(selector->range, selector->names[count]);
        int64_t low, high, value = json_integer_value(member);
        if (clr_range_bounds(member, &low, &high))
            value = llround((double)low * pow((double)high / (double)low, clr_random_unit(random)));
        dims[count] = (clrec_dim){selector->names[count], value};
    }
    return count;
}

static double choice_ns(clrec_plan *plan, const clrec_dim *dims, size_t count)
{
    json_t *shape = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(shape, dims[i].name, json_integer(dims[i].value));
    const clr_lookup lookup = {.store = plan->store->files,
                               .ops = &plan->ops,
                               .ranges = &plan->ranges,
                               .target = &plan->target,
                               .name = plan->name};
    clr_ranked_variant ranked[CLR_MAX_SELECTOR_VARIANTS];
    clr_tuned_range *range;
    bool inside;
    int64_t began_ns = clr_now_ns();
    must(clr_tuned_range_find(&lookup, shape, NULL, &range, &inside, &error));
    must(clr_tuned_range_rank(range, &lookup, shape, NULL, false, ranked, &count, &error));
    if (!count)
        must(clr_tuned_range_rank(range, &lookup, shape, NULL, true, ranked, &count, &error));
    int64_t ended_ns = clr_now_ns();
    json_decref(shape);
    return (double)(ended_ns - began_ns);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void report(const char *label, double *times_ns)
{
    qsort(times_ns, SHAPES, sizeof *times_ns, ascending);
    printf("%-22s median %6.2f us, 95%% under %6.2f us\n", label, times_ns[SHAPES / 2] / 1e3,
           times_ns[SHAPES * 95 / 100] / 1e3);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return fputs("Usage: bench_range_choice DEVICE STORE NAME\n", stderr), 2;
    clr_device device;
    cl_context context;
    clrec_store *store;
    clrec_plan *plan;
    clr_selector_list selectors;
    must(clr_device_find(argv[1], &device, &error));
    must(clr_device_create_context(&device, &context, &error));
    must(clrec_store_open(argv[2], &store, &error));
    must(clrec_plan_create(store, context, device.id, argv[3], NULL, 0, NULL, &plan, &error));
    must(clr_store_list_selectors(store->files, argv[3], &plan->target.identity.model_key, NULL,
                                  &selectors, &error));
    if (!selectors.count)
        return fputs("the store has no selector of that name for this device\n", stderr), 1;
    static double choices_ns[SHAPES], reshapes_ns[SHAPES];
    clr_random random = {1};
    /* The first round loads the binaries. */
    for (size_t i = 0; i < 2 * SHAPES; i++) {
        clrec_dim dims[MAX_DIMS];
        size_t count = draw(selectors.items, &random, dims);
        choices_ns[i % SHAPES] = choice_ns(plan, dims, count);
        count = draw(selectors.items, &random, dims);
        int64_t began_ns = clr_now_ns();
        must(clrec_plan_reshape(plan, dims, count, &error));
        reshapes_ns[i % SHAPES] = (double)(clr_now_ns() - began_ns);
    }
    report("the choice", choices_ns);
    report("clrec_plan_reshape", reshapes_ns);
    return 0;
}
