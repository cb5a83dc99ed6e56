/* The cases, and which worker and which host has each. */
#include "support/base/alloc.h"
#include "tuner/measure/dataset.h"
#include "tuner/pool/state.h"
#include "tuner/worker/protocol.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int64_t clr_max_launch_ns(const json_t *options)
{
    return (int64_t)ceil(clr_json_number(options, "max-launch-ms", 0) * 1e6);
}

static clrec_status reserve_data(clr_pool *pool, clr_env *env, clr_footprint *footprint,
                                 clrec_error *error)
{
    clr_dataset dataset;
    clrec_status status = clr_dataset_init(&dataset, env, error);
    if (status == CLREC_OK) {
        pool->next_offset +=
            (int64_t)(dataset.block_bytes / CLR_CASE_HEADER_BYTES + 2) * CLR_CASE_HEADER_BYTES;
        for (size_t i = 0; footprint && i < env->op->arg_count; i++)
            footprint->buffer_bytes += dataset.data[i].bytes;
        if (footprint)
            footprint->data_bytes += dataset.block_bytes;
    }
    clr_dataset_clear(&dataset);
    return status;
}

static clrec_status find_trusted_program(const clr_case_plan *plan, clr_digest *program,
                                         clrec_error *error)
{
    clr_launch *launch = NULL;
    if (plan->reference_variant) {
        CLR_TRY(clr_env_set_params(plan->env, plan->reference_variant, error));
        CLR_TRY(clr_launch_create(plan->env, &launch, error));
    } else if (!plan->copy_from && strcmp(plan->reference_kind, CLR_EXPECTED_FROM_SPEC) == 0 &&
               plan->env->op->reference_kind != CLR_REFERENCE_EXPECT) {
        CLR_TRY(clr_launch_create_reference(plan->env, &launch, error));
    }
    if (launch && launch->pipeline == &launch->op->pipeline)
        *program = launch->build_key;
    clr_launch_destroy(launch);
    return CLREC_OK;
}

clrec_status clr_pool_add_case(clr_pool *pool, const clr_case_plan *plan, int *case_id,
                               clr_footprint *footprint, clrec_error *error)
{
    const clr_env *env = plan->env;
    int64_t offset = pool->next_offset;
    clr_pool_case added = {.blobs = plan->blobs,
                           .blob_count = env->op->blob_count,
                           .has_data = strcmp(plan->reference_kind, CLR_EXPECTED_NO_DATA) != 0};
    if (added.has_data)
        CLR_TRY(reserve_data(pool, plan->env, footprint, error));
    CLR_TRY(find_trusted_program(plan, &added.trusted_program, error));
    *case_id = (int)pool->case_count;
    added.head = clr_must(json_pack(
        "{sssisOsOsO*sIsssO*sbsO*}", "type", "case", "case", *case_id, "document",
        env->op->document, "shape", env->shape, "hw", env->hw, "offset", (json_int_t)offset,
        "expected", plan->reference_kind, "reference_variant", plan->reference_variant,
        "over_expect", plan->over_expect, "copy_from", plan->copy_from));
    json_object_set_new(added.head, "review", json_integer(plan->review));
    int64_t max_launch_ns = clr_max_launch_ns(pool->options);
    if (max_launch_ns)
        json_object_set_new(added.head, "max_launch_ns", json_integer(max_launch_ns));
    added.fillers = clr_alloc(pool->host_count, sizeof *added.fillers);
    pool->cases = clr_grow(pool->cases, pool->case_count, sizeof added);
    pool->cases[pool->case_count++] = added;
    return CLREC_OK;
}

json_t *clr_pool_case_gaps(const clr_pool *pool, int case_id)
{
    return case_id < 0 ? NULL : pool->cases[case_id].gaps;
}

void clr_pool_warn_of_gap(const clr_pool *pool, const json_t *gap)
{
    for (size_t i = 0; i < pool->case_count; i++)
        for (size_t k = 0; k < json_array_size(pool->cases[i].gaps); k++)
            if (json_equal(json_array_get(pool->cases[i].gaps, k), gap))
                return;
    char *message = clr_must(clr_format("unchecked: %s", clr_json_string(gap, "message", "")));
    pool->warn(pool->warn_context, message);
    free(message);
}

static bool knows(const clr_pool_worker *worker, int case_id)
{
    return (size_t)case_id < worker->known_cases.size && worker->known_cases.data[case_id];
}

int clr_pool_case_count(const clr_pool *pool)
{
    return (int)pool->case_count;
}

void clr_pool_forget_cases(clr_pool *pool, int first, int end)
{
    for (int id = first; id < end && id < clr_pool_case_count(pool); id++) {
        for (size_t i = 0; i < pool->worker_count; i++)
            if (knows(&pool->workers[i], id))
                clr_worker_post(pool, &pool->workers[i],
                                json_pack("{sssi}", "type", "forget", "case", id), NULL);
        json_decref(pool->cases[id].head);
        json_decref(pool->cases[id].gaps);
        pool->cases[id].head = pool->cases[id].gaps = NULL;
    }
}

void clr_pool_set_best(clr_pool *pool, int case_id, double best_ns, double cutoff_ns)
{
    json_t *note = clr_must(json_pack("{sfsf}", "best_ns", best_ns, "cutoff_ns", cutoff_ns));
    json_object_update(pool->cases[case_id].head, note);
    json_object_set_new(note, "type", json_string("best"));
    json_object_set_new(note, "case", json_integer(case_id));
    for (size_t i = 0; i < pool->worker_count; i++)
        if (knows(&pool->workers[i], case_id))
            clr_worker_post(pool, &pool->workers[i], json_incref(note), NULL);
    json_decref(note);
}

void clr_cases_send(clr_pool *pool, clr_pool_worker *worker, int case_id)
{
    if (knows(worker, case_id))
        return;
    clr_pool_case *self = &pool->cases[case_id];
    const json_t *copy_from = json_object_get(self->head, "copy_from");
    if (copy_from)
        clr_cases_send(pool, worker, (int)clr_json_int(copy_from, "case", 0));
    while (worker->known_cases.size <= (size_t)case_id)
        clr_text_append(&worker->known_cases, "", 1);
    ((char *)clr_must(worker->known_cases.data))[case_id] = 1;

    json_t *head = clr_must(json_copy(self->head));
    clr_text blobs = {0};
    uint32_t *filler = &self->fillers[worker->device->host];
    if (self->has_data && !*filler) {
        *filler = worker->number;
        json_t *sizes = clr_must(json_array());
        for (size_t i = 0; i < self->blob_count; i++) {
            json_array_append_new(sizes, json_integer((json_int_t)self->blobs[i].size));
            clr_text_append(&blobs, self->blobs[i].data, self->blobs[i].size);
        }
        clr_must(clr_text_reserve(&blobs, 0));
        json_object_set_new(head, "blob_sizes", sizes);
        json_object_set_new(head, "fill", json_true());
        if (self->trusted_program.hex[0])
            clr_must(clr_map_put(&pool->holders, clr_digest_prefix(&self->trusted_program),
                                 worker->number));
    }
    clr_worker_post(pool, worker, head, &blobs);
    clr_text_free(&blobs);
}

void clr_pool_preload_finals_worker(clr_pool *pool, int case_id)
{
    clr_pool_worker *finals_worker = &pool->workers[0];
    if (!finals_worker->ready || finals_worker->job || knows(finals_worker, case_id) ||
        pool->cases[case_id].fillers[finals_worker->device->host] != CLR_CASE_FILLED)
        return;
    clr_cases_send(pool, finals_worker, case_id);
    clr_worker_post(pool, finals_worker, json_pack("{sssi}", "type", "upload", "case", case_id),
                    NULL);
}

static bool has_case(const clr_job *job, int case_id)
{
    for (size_t i = job->result_count; i < clr_job_item_count(job); i++)
        if (clr_job_item_case(job, i) == case_id)
            return true;
    return false;
}

bool clr_cases_left_to(const clr_pool *pool, const clr_job *job, const clr_job *earlier)
{
    const clr_pool_worker *holder = clr_worker_by_number(pool, earlier->worker);
    for (size_t i = 0; holder && i < pool->case_count; i++) {
        const clr_pool_case *self = &pool->cases[i];
        if (!self->fillers[holder->device->host] &&
            clr_digest_equal(&self->trusted_program, &earlier->program) &&
            has_case(earlier, (int)i) && has_case(job, (int)i))
            return true;
    }
    return false;
}

clr_pool_case *clr_cases_filling(const clr_pool *pool, const clr_pool_worker *worker)
{
    for (size_t i = 0; worker->number && i < pool->case_count; i++)
        if (pool->cases[i].fillers[worker->device->host] == worker->number)
            return &pool->cases[i];
    return NULL;
}

const clrec_error *clr_cases_failure(const clr_pool *pool, const clr_job *job)
{
    for (size_t i = job->result_count; i < clr_job_item_count(job); i++)
        if (pool->cases[clr_job_item_case(job, i)].failure)
            return pool->cases[clr_job_item_case(job, i)].failure;
    return NULL;
}

void clr_cases_clear(clr_pool *pool)
{
    for (size_t i = 0; i < pool->case_count; i++) {
        json_decref(pool->cases[i].head);
        json_decref(pool->cases[i].gaps);
        free(pool->cases[i].fillers);
        free(pool->cases[i].failure);
    }
    free(pool->cases);
    pool->cases = NULL;
    pool->case_count = 0;
}
