#include "tuner/session/workload.h"

#include "manage/journal/journal.h"
#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/session/build_request.h"
#include "tuner/session/state.h"
#include "tuner/spec/candidate.h"

#include <limits.h>
#include <stdlib.h>

enum { MAX_LEADERS = 3, PENDING_PER_WORKER = 2 };

/* No time is under this, so workers keep no candidate's program. */
static const double NO_CONTENDER_NS = 0.5;

typedef struct candidate {
    clr_workload *workload;
    json_t *id;
    clr_spec spec;
    int64_t time_ns;
} candidate;

struct clr_workload {
    clr_session *session;
    clr_spec spec;
    clr_problem problem;
    clr_footprint footprint;
    clr_journal *journal;
    clr_candidate_done on_done;
    void *context;
    int64_t opened_ns;
    candidate *leaders[MAX_LEADERS]; /* the fastest first; NULL where there are too few */
};

static void candidate_destroy(candidate *self)
{
    if (!self)
        return;
    clr_candidate_spec_clear(&self->spec);
    json_decref(self->id);
    free(self);
}

static void announce_best(const clr_workload *self)
{
    double best_ns = self->leaders[0] ? (double)self->leaders[0]->time_ns : 0;
    clr_pool_set_best(self->session->pool, self->problem.case_id, best_ns, NO_CONTENDER_NS);
}

/* A proof changes the session's own description, so a winner is stored as it was raced. */
static clrec_status init_problem(clr_session *session, const clr_spec *spec, const json_t *shape,
                                 clr_problem *problem, clrec_error *error)
{
    if (clr_op_reads_hw(spec->op, "matrix_vias"))
        CLR_TRY(clr_pool_prove_own_matrix(session->pool, error));
    return clr_problem_init(problem, spec, shape, clr_workloads_hw(session), error);
}

clrec_status clr_workload_open(clr_session *session, clr_spec *spec, const json_t *shape,
                               clr_candidate_done on_done, void *context, clr_workload **workload,
                               clrec_error *error)
{
    clr_workload *self = clr_alloc(1, sizeof *self);
    *self = (clr_workload){.session = session,
                           .spec = *spec,
                           .problem.case_id = -1,
                           .on_done = on_done,
                           .context = context,
                           .opened_ns = clr_now_ns()};
    *spec = (clr_spec){0};
    clrec_status status =
        clr_pool_model_count(session->pool) == 1
            ? init_problem(session, &self->spec, shape, &self->problem, error)
            : clr_fail(error, CLREC_BAD_INPUT,
                       "candidates race on one model of device; choose it with --device");
    if (status == CLREC_OK)
        status = clr_problem_register(&self->problem, session->pool, &self->footprint, error);
    if (status == CLREC_OK)
        status = clr_journal_open(session->store, self->spec.op->name, &self->journal, error);
    if (status == CLREC_OK)
        announce_best(self);
    else
        clr_workload_close(self);
    *workload = status == CLREC_OK ? self : NULL;
    return status;
}

static clrec_status journal(const candidate *self, const clr_job_result *result, clrec_error *error)
{
    const clr_workload *workload = self->workload;
    const clr_pool *pool = workload->session->pool;
    json_t *no_params = clr_must(json_object());
    clr_trial trial = {.op_key = self->spec.op->key,
                       .identity = result->identity ? result->identity : clr_pool_identity(pool),
                       .shape = workload->problem.env->shape,
                       .params = no_params,
                       .outcome = result->outcome,
                       .cause = result->cause,
                       .time_ns = self->time_ns,
                       .spread_ns = self->time_ns ? result->spread_ns : 0,
                       .launches = result->launches,
                       .build_ns = result->build_ns,
                       .limit_ns = result->limit_ns,
                       .ended_ns = clr_wall_ns(),
                       .elapsed_ns = clr_now_ns() - workload->opened_ns,
                       .message = self->time_ns ? NULL : result->message};
    clrec_status status = clr_journal_append(workload->journal, &trial, error);
    json_decref(no_params);
    return status;
}

/* Takes over the candidate, and frees the one that is no longer among the fastest. */
static void rank(clr_workload *self, candidate *entrant)
{
    const candidate *best = self->leaders[0];
    for (size_t i = 0; i < MAX_LEADERS && entrant && entrant->time_ns; i++) {
        candidate *holder = self->leaders[i];
        if (!holder || entrant->time_ns < holder->time_ns) {
            self->leaders[i] = entrant;
            entrant = holder;
        }
    }
    if (self->leaders[0] != best)
        announce_best(self);
    candidate_destroy(entrant);
}

static json_t *result_json(const candidate *self, const clr_job_result *result)
{
    bool works = result->outcome == CLR_TRIAL_OK;
    return clr_must(json_pack(
        "{ss ss? so so sI sI sI}", "outcome", clr_outcome_name(result->outcome), "cause",
        clr_cause_name(result->cause), "message", clr_json_text(works ? NULL : result->message),
        "time_ns", works ? json_integer(self->time_ns) : json_null(), "spread_ns",
        (json_int_t)(works ? result->spread_ns : 0), "launches", (json_int_t)result->launches,
        "build_ns", (json_int_t)result->build_ns));
}

/* Takes over the candidate. */
static void conclude(candidate *self, const clr_job_result *result)
{
    clr_workload *workload = self->workload;
    self->time_ns = result->outcome == CLR_TRIAL_OK ? result->time_ns : 0;
    clrec_error error;
    if (journal(self, result, &error) != CLREC_OK)
        clr_session_warn(workload->session, error.message);
    json_t *reply = result_json(self, result);
    workload->on_done(workload->context, self->id, reply, NULL);
    json_decref(reply);
    rank(workload, self);
}

static void on_job_done(clr_job *job)
{
    candidate *self = job->context;
    if (job->result_count) {
        conclude(self, job->results);
    } else {
        if (job->cancelled)
            clr_error_set(&job->failure, CLREC_FAILED, "the candidate was cancelled");
        self->workload->on_done(self->workload->context, self->id, NULL, &job->failure);
        candidate_destroy(self);
    }
    clr_job_destroy(job);
}

static void submit(candidate *self, const clr_env *env, const clr_launch *launch, json_t *params)
{
    const clr_workload *workload = self->workload;
    clr_job *job = clr_job_create("trials", &launch->build_key);
    job->on_done = on_job_done;
    job->context = self;
    clr_job_flag(job, "race", true);
    clr_job_flag(job, "free_buffers", true);
    json_object_set_new(
        clr_job_add_item(job, workload->problem.case_id, params), "candidate",
        clr_must(json_pack("{sO sO*}", "document", env->op->document, "hw", env->hw)));
    clr_pool_submit(workload->session->pool, job);
}

/* Takes over the candidate, unless it fails. */
static clrec_status start(candidate *self, clrec_error *error)
{
    clr_session *session = self->workload->session;
    json_t *no_params = clr_must(json_object());
    clr_problem problem = {0};
    clr_launch *launch = NULL;
    clrec_status status =
        init_problem(session, &self->spec, self->workload->problem.env->shape, &problem, error);
    if (status == CLREC_OK)
        status = clr_problem_launch(&problem, no_params, &launch, error);
    clr_limits limits = clr_limits_from_hw(clr_workloads_hw(session));
    clr_text why = {0};
    bool fits = status == CLREC_OK && clr_launch_check(launch, &limits, &why) == CLR_LIMIT_NONE;
    if (fits)
        submit(self, problem.env, launch, no_params);
    clr_launch_destroy(launch);
    clr_problem_clear(&problem);
    if (status == CLREC_OK && !fits)
        conclude(self, &(clr_job_result){.outcome = CLR_TRIAL_REJECTED,
                                         .cause = CLR_CAUSE_DEVICE_LIMIT,
                                         .message = clr_text_string(&why)});
    clr_text_free(&why);
    json_decref(no_params);
    return status;
}

clrec_status clr_workload_measure(clr_workload *workload, const clr_source_root *source_root,
                                  const json_t *given, json_t *id, clrec_error *error)
{
    candidate *self = clr_alloc(1, sizeof *self);
    *self = (candidate){.workload = workload, .id = json_incref(id)};
    clrec_status status =
        clr_candidate_spec_read(source_root, &workload->spec, given, &self->spec, error);
    if (status == CLREC_OK)
        status = start(self, error);
    if (status != CLREC_OK)
        candidate_destroy(self);
    return status;
}

/* The workload's candidate in that place, unless a faster one already has the record. */
static const candidate *next_to_store(const clr_workload *self, const json_t *result, size_t place)
{
    return json_is_null(json_object_get(result, "best")) ? self->leaders[place] : NULL;
}

static void take_outcome(const candidate *tried, const clr_build_request *request, json_t *result)
{
    json_t *made = clr_build_request_json(tried->workload->session, request);
    json_object_update_existing(result, made);
    if (!json_is_null(json_object_get(made, "best")))
        json_object_set(result, "winner", tried->id);
    json_decref(made);
}

static clrec_status store_place(clr_workload *const *workloads, size_t count, size_t place,
                                const json_t *results, clrec_error *error)
{
    clr_session *session = workloads[0]->session;
    clr_build_request *requests = clr_alloc(count, sizeof *requests);
    size_t *owners = clr_alloc(count, sizeof *owners);
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        const candidate *next = next_to_store(workloads[i], json_array_get(results, i), place);
        if (!next)
            continue;
        owners[used] = i;
        clr_build_request *request = &requests[used++];
        if (clr_build_request_init(request, session, &next->spec, workloads[i]->problem.env->shape,
                                   NULL, error) != CLREC_OK)
            request->failure = *error;
    }
    int first_case = clr_pool_case_count(session->pool);
    clrec_status status = used ? clr_build_requests_run(session, requests, used, error) : CLREC_OK;
    clr_pool_forget_cases(session->pool, first_case, INT_MAX);
    for (size_t i = 0; i < used; i++) {
        take_outcome(workloads[owners[i]]->leaders[place], &requests[i],
                     json_array_get(results, owners[i]));
        clr_build_request_clear(&requests[i]);
    }
    free(owners);
    free(requests);
    return status;
}

clrec_status clr_workloads_store(clr_workload *const *workloads, size_t count, json_t *results,
                                 clrec_error *error)
{
    for (size_t i = 0; i < count; i++)
        json_array_append_new(results, clr_must(json_pack("{sn sn ss}", "winner", "best", "error",
                                                          "no candidate works")));
    for (size_t place = 0; count && place < MAX_LEADERS; place++)
        CLR_TRY(store_place(workloads, count, place, results, error));
    return CLREC_OK;
}

void clr_workloads_plan_workers(clr_workload *const *workloads, size_t count)
{
    /* A worker holds the buffers of one workload at a time. */
    clr_footprint largest = {0};
    for (size_t i = 0; i < count; i++)
        if (workloads[i]->footprint.buffer_bytes > largest.buffer_bytes)
            largest = workloads[i]->footprint;
    if (count)
        clr_pool_plan_workers(workloads[0]->session->pool, &largest, SIZE_MAX);
}

void clr_workload_close(clr_workload *workload)
{
    if (!workload)
        return;
    int case_id = workload->problem.case_id;
    if (case_id >= 0)
        clr_pool_forget_cases(workload->session->pool, case_id, case_id + 1);
    for (size_t i = 0; i < MAX_LEADERS; i++)
        candidate_destroy(workload->leaders[i]);
    clr_journal_close(workload->journal);
    clr_problem_clear(&workload->problem);
    clr_spec_clear(&workload->spec);
    free(workload);
}

const json_t *clr_workloads_hw(const clr_session *session)
{
    return clr_pool_hw(session->pool);
}

size_t clr_workloads_pending(const clr_session *session)
{
    return clr_pool_open_jobs(session->pool);
}

bool clr_workloads_saturated(const clr_session *session)
{
    return clr_workloads_pending(session) >
           PENDING_PER_WORKER * clr_pool_worker_count(session->pool);
}

clrec_status clr_workloads_step(clr_session *session, int limit_ms, clrec_error *error)
{
    clrec_status status = clr_pool_step(session->pool, limit_ms, error);
    if (status != CLREC_OK)
        clr_workloads_cancel(session);
    return status;
}

void clr_workloads_cancel(clr_session *session)
{
    clr_pool_cancel(session->pool, true);
}
