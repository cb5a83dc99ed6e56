#include "tuner/session/build_request.h"

#include "manage/review/refutations.h"
#include "support/base/alloc.h"
#include "tuner/session/finalize.h"
#include "tuner/session/serving.h"
#include "tuner/session/summary.h"
#include "tuner/space/space.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_POINTS_LOOKED_AT = 2000000, MAX_COMPLETIONS = 1 << 14 };

/* `base` with the given values laid over it, as a new object; NULL if that is no valid variant. */
static json_t *overlay(const clr_build_request *request, const json_t *hw, const json_t *base,
                       const json_t *given, clrec_error *error)
{
    json_t *params = clr_must(json_copy((json_t *)base));
    clr_launch *launch = NULL;
    if (given)
        json_object_update(params, (json_t *)given);
    bool valid =
        clr_problem_valid_launch(&request->problem, params, hw, &launch, error) == CLREC_OK;
    clr_launch_destroy(launch);
    json_decref(params);
    return valid ? clr_must(clr_env_params_json(request->problem.env)) : NULL;
}

/* Whether the device's lists have each value of the variant in `env`, except the given ones. */
static bool is_listed(clr_env *env, const json_t *given)
{
    for (size_t p = 0; p < env->op->param_count; p++) {
        clr_value list;
        if (json_object_get(given, env->op->params[p].name))
            continue;
        clr_arena_reset(&env->scratch);
        if (clr_expr_eval(env->op->params[p].values, env->slots, &env->scratch, &list, NULL) !=
            CLREC_OK)
            return false;
        bool found = list.kind != CLR_VALUE_LIST && clr_value_equal(&list, &env->params[p]);
        for (size_t i = 0; list.kind == CLR_VALUE_LIST && i < list.count; i++)
            found |= clr_value_equal(&list.items[i], &env->params[p]);
        if (!found)
            return false;
    }
    return true;
}

/* Steps through the values of the parameters that were not given. False after the last. */
static bool next_completion(const clr_domain *domain, const json_t *given, uint32_t *point)
{
    for (size_t i = domain->axis_count; i--;) {
        if (json_object_get(given, domain->axes[i].name))
            continue;
        if (++point[i] < domain->axes[i].count)
            return true;
        point[i] = 0;
    }
    return false;
}

static json_t *overlay_point(const clr_build_request *request, const json_t *hw,
                             const clr_domain *domain, const uint32_t *point, const json_t *given,
                             clrec_error *error)
{
    json_t *base = clr_must(clr_domain_params(domain, point));
    json_t *params = overlay(request, hw, base, given, error);
    json_decref(base);
    return params;
}

/*
 * Few parameters are missing where a spec has gained some since `given` was written. All their
 * values are tried, since the given ones need not be in the space that is sampled next.
 */
static json_t *complete_from_lists(const clr_build_request *request, const json_t *hw,
                                   const clr_domain *domain, const json_t *given,
                                   clrec_error *error)
{
    double count = domain->total > 0;
    for (size_t i = 0; i < domain->axis_count; i++)
        count *= json_object_get(given, domain->axes[i].name) ? 1 : domain->axes[i].count;
    uint32_t *point = clr_alloc(domain->axis_count, sizeof *point);
    json_t *params = NULL;
    for (bool more = count > 0 && count <= MAX_COMPLETIONS; more && !params;
         more = next_completion(domain, given, point))
        params = overlay_point(request, hw, domain, point, given, error);
    free(point);
    return params;
}

static json_t *complete_from_space(const clr_build_request *request, const json_t *hw,
                                   const clr_domain *domain, const json_t *given,
                                   clrec_error *error)
{
    uint32_t *point = clr_alloc(domain->axis_count, sizeof *point);
    clr_random random = {0};
    json_t *params = NULL;
    for (uint64_t i = 0; i < MAX_POINTS_LOOKED_AT && (double)i < domain->valid && !params; i++) {
        if (domain->indexable && domain->indexable <= MAX_POINTS_LOOKED_AT)
            domain->at(domain->context, i, point);
        else if (!domain->sample(domain->context, &random, point))
            break;
        params = overlay_point(request, hw, domain, point, given, error);
    }
    free(point);
    return params;
}

/*
 * Where some values are given, the hints keep the order of their file. A template's first variants
 * then say what its newer parameters are for a command line that was written before them.
 */
static json_t *complete_from_known(const clr_build_request *request, const json_t *hw,
                                   const json_t *given, clrec_error *error)
{
    clr_hint_place here = clr_hint_place_on(hw, request->problem.env->shape);
    json_t *known =
        clr_spec_known_variants(request->problem.spec, json_object_size(given) ? NULL : &here);
    json_t *params = NULL;
    for (size_t i = 0; i < json_array_size(known) && !params; i++) {
        params = overlay(request, hw, json_array_get(known, i), given, error);
        if (params && !is_listed(request->problem.env, given)) {
            json_decref(params);
            params = NULL;
        }
    }
    json_decref(known);
    return params;
}

static clrec_status complete_params(clr_build_request *request, const json_t *hw,
                                    const json_t *given, clrec_error *error)
{
    const clr_op *op = request->problem.spec->op;
    request->params = complete_from_known(request, hw, given, error);
    if (request->params)
        return CLREC_OK;
    clr_space *space = NULL;
    CLR_TRY(clr_space_create(op, request->problem.env->shape, hw, NULL, &space, error));
    const clr_domain *domain = clr_space_domain(space);
    clr_error_set(error, CLREC_NOT_FOUND, "the space is empty; 'cltuner space' says why");
    if (json_object_size(given))
        request->params = complete_from_lists(request, hw, domain, given, error);
    if (!request->params)
        request->params = complete_from_space(request, hw, domain, given, error);
    clr_space_destroy(space);
    return request->params ? CLREC_OK : clr_failure(error->status);
}

clrec_status clr_build_request_init(clr_build_request *request, const clr_session *session,
                                    const clr_spec *spec, const json_t *shape, const json_t *given,
                                    clrec_error *error)
{
    *request = (clr_build_request){.final.problem = &request->problem};
    CLR_TRY(clr_problem_init(&request->problem, spec, shape, session->hw, error));
    size_t known = 0;
    for (size_t i = 0; i < spec->op->param_count; i++)
        known += json_object_get(given, spec->op->params[i].name) != NULL;
    if (known < spec->op->param_count && known == json_object_size(given))
        return complete_params(request, session->hw, given, error);
    json_t *nothing = clr_must(json_object());
    request->params = overlay(request, session->hw, nothing, given, error);
    json_decref(nothing);
    return request->params ? CLREC_OK : clr_failure(error->status);
}

void clr_build_request_clear(clr_build_request *request)
{
    clr_final_round_clear(&request->final);
    clr_problem_clear(&request->problem);
    json_decref(request->params);
}

static clrec_status register_request(clr_session *session, clr_build_request *request,
                                     clr_footprint *largest, clrec_error *error)
{
    clr_footprint footprint = {0};
    CLR_TRY(clr_problem_register(&request->problem, session->pool, &footprint, error));
    if (footprint.data_bytes > largest->data_bytes)
        *largest = footprint;
    CLR_TRY(clr_finalist_init(request->final.finalists, &request->problem, request->params, error));
    request->final.count = 1;
    return CLREC_OK;
}

static bool has_not_failed(const clr_build_request *request)
{
    return request->failure.status == CLREC_OK;
}

/* Submits one job for requests[first] and each later request with the same program. */
static clr_job *submit_program(clr_session *session, const clr_build_request *requests,
                               size_t count, size_t first, clr_job **jobs)
{
    const clr_digest *program = &requests[first].final.finalists[0].build_key;
    clr_job *job = clr_job_create("trials", program);
    json_t *code_keys = clr_must(json_array());
    bool refused = false;
    for (size_t i = first; i < count; i++) {
        const clr_finalist *variant = &requests[i].final.finalists[0];
        if (!has_not_failed(&requests[i]) || !clr_digest_equal(&variant->build_key, program))
            continue;
        clr_job_add_item(job, requests[i].problem.case_id, variant->params);
        json_array_extend(code_keys, variant->code_keys);
        refused |= requests[i].binary_refused;
        jobs[i] = job;
    }
    clr_job_flag(job, "untimed", true);
    clr_job_flag(job, "free_buffers", true);
    json_object_set_new(job->request, "binary", json_string("always"));
    clr_binaries stored;
    clr_binary_cache_find(session, program, code_keys, &stored);
    clr_binary_cache_attach(
        session,
        !refused && clr_binaries_cover(&stored, code_keys) ? clr_binaries_best(&stored) : NULL,
        job);
    job->needs_driver = true;
    clr_binaries_clear(&stored);
    json_decref(code_keys);
    clr_pool_submit(session->pool, job);
    return job;
}

static void fail_request(clr_build_request *request, clr_outcome outcome, clr_cause cause,
                         const char *message)
{
    if (clr_fault_of(cause) == CLR_FAULT_SPEC) {
        clr_error_set(&request->failure, CLREC_BAD_INPUT, "%s", message);
        clr_spec_locate(request->problem.spec, &request->failure);
    } else {
        clr_error_set(&request->failure, CLREC_NOT_FOUND, "%s: %s", clr_outcome_name(outcome),
                      message);
    }
}

/* A build keeps no journal of its own, but what it finds wrong must not be forgotten. */
static clrec_status refute_if_wrong(clr_session *session, const clr_problem *problem,
                                    const json_t *params, const clr_job_result *result,
                                    clrec_error *error)
{
    if (!clr_job_result_refutes(result))
        return CLREC_OK;
    return clr_refute(session->store, problem->spec->op,
                      &(clr_trial){.identity = clr_pool_identity(session->pool),
                                   .shape = problem->env->shape,
                                   .params = params,
                                   .outcome = result->outcome,
                                   .cause = result->cause,
                                   .message = result->message},
                      error);
}

static clrec_status take_result(clr_session *session, clr_build_request *request,
                                const clr_job *job, clrec_error *error)
{
    /* A worker that is given a binary makes another only if the driver refuses it. */
    if (request->binary_refused || (job->payload.size && job->binary.size))
        request->final.force = request->final.finalists[0].resumed = true;
    for (size_t i = 0; i < job->result_count; i++) {
        const clr_job_result *result = &job->results[i];
        if (clr_job_item_case(job, i) != request->problem.case_id ||
            result->outcome == CLR_TRIAL_OK)
            continue;
        fail_request(request, result->outcome, result->cause, result->message);
        CLR_TRY(refute_if_wrong(session, &request->problem, request->params, result, error));
    }
    return CLREC_OK;
}

static clrec_status build_programs(clr_session *session, clr_build_request *requests, size_t count,
                                   clrec_error *error)
{
    clr_job **jobs = clr_alloc(count, sizeof *jobs); /* the job that serves each request */
    clr_job **owned = clr_alloc(count, sizeof *owned);
    for (size_t i = 0; i < count; i++)
        if (has_not_failed(&requests[i]) && !jobs[i])
            owned[i] = submit_program(session, requests, count, i, jobs);
    clr_pool_start_finals_worker(session->pool);
    clrec_status status = CLREC_OK;
    while (status == CLREC_OK && clr_pool_open_jobs(session->pool))
        status = clr_pool_step(session->pool, 200, error);
    clr_pool_cancel(session->pool, true);
    for (size_t i = 0; i < count && status == CLREC_OK; i++) {
        if (jobs[i])
            status = take_result(session, &requests[i], jobs[i], error);
        if (owned[i] && status == CLREC_OK)
            status = clr_binary_cache_put(session, owned[i], error);
    }
    for (size_t i = 0; i < count; i++)
        clr_job_destroy(owned[i]);
    free(owned);
    free(jobs);
    return status;
}

static clrec_status finalize_request(clr_session *session, clr_build_request *request, bool last,
                                     clrec_error *error)
{
    const char *name = request->problem.spec->op->name;
    int lock;
    CLR_TRY(clr_store_lock(session->store, name, &lock, error));
    clrec_status status =
        has_not_failed(request) ? clr_finalize(session, &request->final, error) : CLREC_OK;
    if (status == CLREC_BAD_INPUT) {
        request->failure = *error;
        status = CLREC_OK;
    }
    const clr_finalist *variant = &request->final.finalists[0];
    if (status == CLREC_OK && has_not_failed(request) && variant->outcome != CLR_TRIAL_OK)
        fail_request(request, variant->outcome, variant->cause, variant->message);
    for (; status == CLREC_OK && variant < request->final.finalists + request->final.count;
         variant++)
        status = refute_if_wrong(session, &request->problem, variant->params,
                                 &(clr_job_result){.outcome = variant->outcome,
                                                   .cause = variant->cause,
                                                   .message = variant->message},
                                 error);
    if (status == CLREC_OK && last)
        status = clr_binary_cache_sweep(session, name, error);
    clr_store_unlock(lock);
    return status;
}

clrec_status clr_build_requests_run(clr_session *session, clr_build_request *requests, size_t count,
                                    clrec_error *error)
{
    clr_footprint largest = {0};
    for (size_t i = 0; i < count; i++)
        if (has_not_failed(&requests[i]) &&
            register_request(session, &requests[i], &largest, error) != CLREC_OK)
            requests[i].failure = *error;
    clr_pool_plan_workers(session->pool, &largest,
                          count > clr_pool_device_count(session->pool)
                              ? count
                              : clr_pool_device_count(session->pool));
    CLR_TRY(build_programs(session, requests, count, error));
    for (size_t i = 0; i < count; i++) {
        const clr_problem *problem = &requests[i].problem;
        bool last = i + 1 == count;
        CLR_TRY(finalize_request(session, &requests[i], last, error));
        if (last || strcmp(problem->spec->op->name, requests[i + 1].problem.spec->op->name) != 0)
            CLR_TRY(clr_session_review(session, problem, !requests[i].from_store, error));
    }
    return CLREC_OK;
}

json_t *clr_build_request_json(const clr_session *session, const clr_build_request *request)
{
    bool made = has_not_failed(request) && request->final.has_record;
    return clr_must(json_pack("{sssssO?sO?so?so}", "name", request->problem.spec->op->name,
                              "device", clr_pool_identity(session->pool)->name, "shape",
                              request->problem.env ? request->problem.env->shape : NULL, "params",
                              request->params, "best",
                              made ? clr_best_json(session->store, &request->final.record) : NULL,
                              "error", clr_json_text(made ? NULL : request->failure.message)));
}
