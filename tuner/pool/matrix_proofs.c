/* Has a worker prove a device's matrix instructions, once for each model in a pool's life. */
#include "probe/facts/matrix.h"
#include "support/base/alloc.h"
#include "tuner/pool/state.h"

#include <stdlib.h>

/* After a failed tile its worker's driver may be unusable, and a crash is no fault of a worker. */
static void recover(clr_pool *pool, const clr_job *job)
{
    clr_pool_worker *prover = clr_worker_by_number(pool, job->worker);
    if (prover)
        clr_queue_return(pool, clr_workers_stop_one(pool, prover));
    for (size_t i = 1; i < pool->worker_count; i++)
        pool->workers[i].worker_failures = 0;
}

/* The search's workers all start now. The first one ready does this while the rest still start. */
static clrec_status run_proof(clr_pool *pool, size_t workers, json_t *tile, bool *proven,
                              clrec_error *error)
{
    clr_pool_plan_workers(pool, &(clr_footprint){0}, workers);
    clr_job *job = clr_job_create("prove", NULL);
    json_object_set(job->request, "matrix", tile);
    pool->wants_all_workers = true;
    clrec_status status = clr_pool_run(pool, job, error);
    pool->wants_all_workers = false;
    *proven = job->failure.status == CLREC_OK;
    if (status == CLREC_OK && !*proven) {
        char *warning =
            clr_must(clr_format("%s is left out, because its tile failed: %s",
                                clr_json_string(tile, "via", ""), job->failure.message));
        pool->warn(pool->warn_context, warning);
        free(warning);
        recover(pool, job);
    }
    clr_job_destroy(job);
    return status;
}

static clrec_status prove(clr_pool *pool, size_t workers, json_t *tile, bool *proven,
                          clrec_error *error)
{
    char *key = clr_must(clr_format("%zu %s", pool->model, clr_json_string(tile, "via", "")));
    const json_t *known = json_object_get(pool->matrix_proofs, key);
    *proven = json_is_true(known);
    clrec_status status = known ? CLREC_OK : run_proof(pool, workers, tile, proven, error);
    if (status == CLREC_OK)
        json_object_set_new(pool->matrix_proofs, key, json_boolean(*proven));
    free(key);
    return status;
}

clrec_status clr_pool_prove_matrix(clr_pool *pool, size_t workers, json_t *hw, clrec_error *error)
{
    if (!pool->matrix_proofs)
        pool->matrix_proofs = clr_must(json_object());
    json_t *tiles = json_deep_copy(json_object_get(hw, "matrix"));
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < json_array_size(tiles) && status == CLREC_OK; i++) {
        json_t *tile = json_array_get(tiles, i);
        const char *via = clr_json_string(tile, "via", "");
        bool proven;
        if (clr_json_flag(tile, "proven") || !clr_matrix_offers(hw, via))
            continue;
        status = prove(pool, workers, tile, &proven, error);
        if (status == CLREC_OK)
            clr_matrix_set_proven(hw, via, proven);
    }
    json_decref(tiles);
    return status;
}

clrec_status clr_pool_prove_own_matrix(clr_pool *pool, clrec_error *error)
{
    return clr_pool_prove_matrix(pool, 1, pool->workers[0].device->hw, error);
}
