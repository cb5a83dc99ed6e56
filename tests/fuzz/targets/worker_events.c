/*
 * A JSON array of messages' heads, for a pool that has jobs of each kind. "from" is the sender: 0
 * for the finals worker, then the workers. The link is never opened, so what the pool sends goes
 * nowhere.
 */
#include "support/base/alloc.h"
#include "tests/fuzz/fuzz.h"
#include "tuner/pool/state.h"

enum { WORKERS = 2 };
static const struct {
    const char *type;
    bool for_finals_worker;
    size_t items;
} JOBS[] = {{"trials", false, 2},
            {"trials", false, 1},
            {"interleave", true, 2},
            {"compile", true, 0},
            {"trials", false, 3}};

static void on_warning(void *context, const char *message)
{
    (void)context;
    FUZZ_REQUIRE(*message);
}

static clr_pool *create_pool(const json_t *options)
{
    clr_pool *pool = clr_alloc(1, sizeof *pool);
    *pool = (clr_pool){.options = options,
                       .warn = on_warning,
                       .hosts = clr_alloc(1, sizeof *pool->hosts),
                       .host_count = 1,
                       .devices = clr_alloc(1, sizeof *pool->devices),
                       .device_count = 1,
                       .model_count = 1};
    FUZZ_REQUIRE(clr_link_init(&pool->hosts->link, "none", NULL, 1, NULL) == CLREC_OK);
    pool->hosts->state = CLR_HOST_UP;
    clr_pool_choose_model(pool, 0);
    clr_pool_plan_workers(pool, &(clr_footprint){0}, WORKERS);
    pool->cases = clr_alloc(1, sizeof *pool->cases);
    pool->cases[pool->case_count++] = (clr_pool_case){.head = json_pack("{ss}", "type", "case"),
                                                      .has_data = true,
                                                      .fillers = clr_alloc(1, sizeof(uint32_t))};
    return pool;
}

static void on_result(clr_job *job, size_t item)
{
    const clr_job_result *result = &job->results[item];
    FUZZ_REQUIRE(!job->done && item < clr_job_item_count(job) && result->message);
    FUZZ_REQUIRE(result->outcome < CLR_OUTCOME_COUNT && result->cause < CLR_CAUSE_COUNT);
    FUZZ_REQUIRE((result->outcome == CLR_TRIAL_OK) ==
                 (clr_fault_of(result->cause) == CLR_FAULT_NONE));
    FUZZ_REQUIRE(result->outcome != CLR_TRIAL_OK || result->time_ns > 0);
}

static void on_done(clr_job *job)
{
    FUZZ_REQUIRE(job->cancelled || job->failure.status != CLREC_OK ||
                 job->result_count == clr_job_item_count(job));
    ++*(size_t *)job->context;
}

static bool deliver(clr_pool *pool, const json_t *heads, clrec_error *error)
{
    for (size_t i = 0; i < json_array_size(heads); i++) {
        while (clr_workers_start(pool, pool->hosts->next_start_ns))
            continue;
        clr_queue_dispatch(pool);
        json_t *head = json_array_get(heads, i);
        uint64_t from = (uint64_t)clr_json_int(head, "from", 0) % (WORKERS + 1);
        clr_message message = {pool->workers[from].number, head, "binary", 6};
        if (clr_events_handle(pool, 0, &message, error) != CLREC_OK)
            return false;
    }
    return json_is_array(heads);
}

bool fuzz_one(clr_text *input, clrec_error *error)
{
    json_t *heads = json_loadb(input->data, input->size, 0, NULL);
    json_t *options = json_pack("{si}", "jobs", WORKERS);
    clr_pool *pool = create_pool(options);
    clr_job *jobs[CLR_COUNT(JOBS)];
    size_t endings[CLR_COUNT(JOBS)] = {0};
    for (size_t i = 0; i < CLR_COUNT(JOBS); i++) {
        jobs[i] = clr_job_create(JOBS[i].type, NULL);
        jobs[i]->for_finals_worker = JOBS[i].for_finals_worker;
        jobs[i]->on_result = on_result;
        jobs[i]->on_done = on_done;
        jobs[i]->context = &endings[i];
        for (size_t item = 0; item < JOBS[i].items; item++)
            clr_job_add_item(jobs[i], 0, options);
        clr_pool_submit(pool, jobs[i]);
    }
    bool accepted = deliver(pool, heads, error);
    clr_pool_close(pool);
    for (size_t i = 0; i < CLR_COUNT(JOBS); i++) {
        FUZZ_REQUIRE(endings[i] == 1);
        clr_job_destroy(jobs[i]);
    }
    json_decref(options);
    json_decref(heads);
    return accepted;
}
