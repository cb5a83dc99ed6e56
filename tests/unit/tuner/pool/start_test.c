/* The order in which workers start. The link is never opened, so no process does. */
#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/pool/state.h"

#include <criterion/criterion.h>

enum { WORKERS = 4 };
static const int64_t BEGAN_NS = CLR_NS_PER_S, GAP_NS = 80 * CLR_NS_PER_MS;

static json_t *options, *hw;
static clr_pool *pool;
static clr_job *jobs[WORKERS];

static void open_pool(const char *device_type)
{
    options = json_pack("{si}", "jobs", WORKERS);
    hw = json_pack("{s{ss}}", "device", "type", device_type);
    pool = clr_alloc(1, sizeof *pool);
    *pool = (clr_pool){.options = options,
                       .hosts = clr_alloc(1, sizeof *pool->hosts),
                       .host_count = 1,
                       .devices = clr_alloc(1, sizeof *pool->devices),
                       .device_count = 1,
                       .model_count = 1};
    cr_assert_eq(clr_link_init(&pool->hosts->link, "none", NULL, 1, NULL), CLREC_OK);
    pool->hosts->state = CLR_HOST_UP;
    pool->devices->hw = hw;
    clr_pool_choose_model(pool, 0);
    clr_pool_plan_workers(pool, &(clr_footprint){0}, WORKERS);
    clr_pool_start_finals_worker(pool);
    for (size_t i = 0; i < WORKERS; i++) {
        jobs[i] = clr_job_create("trials", NULL);
        clr_pool_submit(pool, jobs[i]);
    }
}

static void close_pool(void)
{
    clr_pool_close(pool);
    for (size_t i = 0; i < WORKERS; i++)
        clr_job_destroy(jobs[i]);
    json_decref(hw);
    json_decref(options);
}

static size_t running_at(int64_t now_ns)
{
    bool any_waits = clr_workers_start(pool, now_ns);
    size_t count = 0;
    for (size_t i = 0; i < pool->worker_count; i++)
        count += pool->workers[i].number != 0;
    cr_expect_eq(any_waits, count <= WORKERS);
    return count;
}

TestSuite(worker_start, .fini = close_pool);

Test(worker_start, on_a_slow_driver_they_start_apart_and_the_finals_worker_last)
{
    open_pool("gpu");
    for (int64_t i = 0; i < WORKERS; i++) {
        cr_expect_eq(running_at(BEGAN_NS + i * GAP_NS), (size_t)i + 1);
        cr_expect_eq(running_at(BEGAN_NS + (i + 1) * GAP_NS - 1), (size_t)i + 1);
    }
    cr_expect_eq(pool->workers[0].number, 0);
    cr_expect_eq(running_at(BEGAN_NS + WORKERS * GAP_NS), WORKERS + 1);
}

Test(worker_start, on_a_quick_driver_the_rest_start_as_soon_as_one_is_ready)
{
    open_pool("gpu");
    cr_expect_eq(running_at(BEGAN_NS), 1);
    clr_message opened = {pool->workers[1].number, json_pack("{ss}", "type", "opened"), NULL, 0};
    cr_assert_eq(clr_events_handle(pool, 0, &opened, NULL), CLREC_OK);
    json_decref(opened.head);
    cr_expect_eq(running_at(BEGAN_NS + 1), WORKERS + 1);
}

Test(worker_start, on_a_cpu_all_start_at_once)
{
    open_pool("cpu");
    cr_expect_eq(running_at(BEGAN_NS), WORKERS + 1);
}
