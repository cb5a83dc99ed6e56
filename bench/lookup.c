/*
 * What finding a plan costs apart from the driver, in a store of 10,000 shapes of one operation.
 *
 *     build/tests/bench_lookup
 */
#include "probe/device/find.h"
#include "records/base/clock.h"
#include "tests/unit/library/fixture.h"

#include <stdio.h>
#include <stdlib.h>

enum { RECORDS = 10000, REMEMBERED = 200, ROUNDS = 5000, STRIDE = 16 };

static const char SPEC[] =
    "{'name': 'fill', 'kernel': 'fill', 'shape': {'rows': 1, 'cols': 64, 'chans': 3},"
    " 'params': {'WX': [8]}, 'global': ['round_up(rows * cols * chans, WX)'], 'local': ['WX'],"
    " 'args': [{'name': 'y', 'type': 'float', 'size': 'rows * cols * chans', 'access': 'out'}]}";

static void fill_store(fixture *f, cl_context context, cl_device_id device)
{
    clrec_error error;
    clr_identity identity;
    fixture_must(clr_identity_of(device, &identity, &error), &error);
    fixture_tune(f, context, device, "{'rows': 1, 'cols': 64, 'chans': 3}", "{'WX': 8}");
    for (int i = 1; i < RECORDS; i++) {
        char shape[64];
        snprintf(shape, sizeof shape, "{'rows': %d, 'cols': 64, 'chans': 3}", i * STRIDE);
        clr_record record = fixture_record(f, &identity, shape, "{'WX': 8}", NULL);
        fixture_publish(f, &record);
    }
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void turn(clrec_plan *plan, int64_t rows)
{
    const clrec_dim shape[] = {{"rows", rows}, {"cols", 64}, {"chans", 3}};
    clrec_error error;
    fixture_must(clrec_plan_reshape(plan, shape, 3, &error), &error);
}

static double first_visit_ns(clrec_plan *plan, int offset)
{
    double times_ns[REMEMBERED];
    for (int i = 0; i < REMEMBERED; i++) {
        int64_t start_ns = clr_now_ns();
        turn(plan, (i + 1) * 40 * STRIDE + offset);
        times_ns[i] = (double)(clr_now_ns() - start_ns);
    }
    qsort(times_ns, REMEMBERED, sizeof times_ns[0], compare);
    return times_ns[REMEMBERED / 2];
}

int main(void)
{
    clrec_error error;
    clr_device device;
    fixture_must(clr_device_find(NULL, &device, &error), &error);
    cl_context context = clCreateContext(NULL, 1, &device.id, NULL, NULL, NULL);
    fixture f;
    fixture_open(&f, SPEC, "kernel void fill(global float *y) { y[0] = WX; }");
    fill_store(&f, context, device.id);

    clrec_store *store = NULL;
    clrec_plan *plan = NULL;
    fixture_must(clrec_store_open(f.path, &store, &error), &error);
    fixture_must(clrec_plan_create(store, context, device.id, "fill", &(clrec_dim){"rows", 1}, 1,
                                   NULL, &plan, &error),
                 &error);
    printf("a new shape, by the nearest record  %10.3f ms\n", first_visit_ns(plan, 1) / 1e6);
    printf("a new shape that has a record       %10.3f ms\n", first_visit_ns(plan, 0) / 1e6);
    int64_t start_ns = clr_now_ns();
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < REMEMBERED; i++)
            turn(plan, (i + 1) * 40 * STRIDE);
    printf("one of %d remembered shapes        %10.0f ns\n", REMEMBERED,
           (double)(clr_now_ns() - start_ns) / ROUNDS / REMEMBERED);

    clrec_plan_destroy(plan);
    clrec_store_close(store);
    clReleaseContext(context);
    fixture_close(&f);
    return 0;
}
