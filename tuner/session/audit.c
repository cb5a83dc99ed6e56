#include "tuner/session/audit.h"

#include "manage/review/refutations.h"
#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/audit/shapes.h"
#include "tuner/audit/simulator.h"
#include "tuner/worker/audit.h"

#include <stdlib.h>
#include <string.h>

#define CLR_CHECK_SHAPES "shapes"
#define CLR_CHECK_OCLGRIND "oclgrind"

/* No further shape is begun after this. Only a device that is slow, or compiles for each, gets so
 * far. */
static const int64_t DEVICE_BUDGET_NS = 30 * CLR_NS_PER_S;
/* The same for Oclgrind, in processor time, so that a busy machine gets the same checks. */
static const int64_t SIMULATOR_BUDGET_NS = 2 * CLR_NS_PER_S;
/* However large a tile is, it is simulated whole, with a ragged edge, and for several steps. */
enum { MIN_SIMULATED_SHAPES = 3 };
/* A worker is lost for each shape that brings the reference down. */
enum { MAX_LOST_SHAPES = 2 };

typedef enum audit_verdict {
    AUDIT_PASSED,
    AUDIT_UNDECIDED, /* it could not be launched there, or compared with a reference */
    AUDIT_FAILED
} audit_verdict;

typedef struct audit {
    clr_session *session;
    clr_finalist *finalist;
    clr_audit_shapes shapes;
    audit_verdict verdicts[CLR_MAX_AUDIT_SHAPES]; /* the device's, for each shape */
    json_t *checks;                               /* an object whose keys name those that ran */
    bool is_bound;                                /* it has failed at another shape than its own */
    bool is_brief; /* it gets only the first MIN_SIMULATED_SHAPES small shapes */
    size_t lost_shapes;
} audit;

static const json_t *tuned_shape(const audit *self)
{
    return self->finalist->problem->env->shape;
}

static void warn(const audit *self, const clr_trial *fault, bool is_fatal)
{
    clr_text text = {0};
    clr_text_printf(&text, "%s", self->finalist->problem->spec->op->name);
    clr_text_add(&text, json_object_size(fault->params) ? " with " : "");
    clr_json_assignments(&text, fault->params);
    clr_text_add(&text, is_fatal ? " fails its audit"
                                 : " will serve only the shapes where it passed, since it fails");
    clr_text_add(&text, json_object_size(fault->shape) ? " at " : "");
    clr_json_assignments(&text, fault->shape);
    clr_text_printf(&text, ": %.*s", (int)strcspn(fault->message, "\n"), fault->message);
    clr_session_warn(self->session, clr_text_string(&text));
    clr_text_free(&text);
}

/* `fault` needs its shape, outcome, cause and message, and may have every_shape and simulated. */
static clrec_status take_fault(audit *self, clr_trial fault, clrec_error *error)
{
    clr_finalist *finalist = self->finalist;
    bool is_fatal = fault.every_shape || json_equal(fault.shape, tuned_shape(self));
    fault.identity = clr_pool_identity(self->session->pool);
    fault.params = finalist->params;
    warn(self, &fault, is_fatal);
    if (is_fatal) {
        finalist->outcome = fault.outcome;
        finalist->cause = fault.cause;
        free(finalist->message);
        finalist->message = clr_must(strdup(fault.message));
    } else {
        self->is_bound = true;
    }
    return is_fatal && !fault.every_shape
               ? CLREC_OK
               : clr_refute(self->session->store, finalist->problem->spec->op, &fault, error);
}

/* The job, which the caller destroys, has no result if the reference brought its worker down. */
static clrec_status run_job(const audit *self, const json_t *shape, bool more_draws, clr_job **job,
                            clrec_error *error)
{
    const clr_finalist *finalist = self->finalist;
    const clr_text *binary = clr_binaries_best(&finalist->binaries);
    clr_digest program = binary ? clr_digest_of(binary->data, binary->size) : finalist->build_key;
    *job = clr_job_create("audit", &program);
    (*job)->for_finals_worker = true;
    json_object_update_new(
        clr_job_add_item(*job, finalist->problem->case_id, finalist->params),
        clr_must(json_pack("{sOsbsO*}", "shape", shape, "more_draws", more_draws,
                           "reference_variant", finalist->problem->reference_variant)));
    clr_job_flag(*job, "untimed", true);
    clr_job_flag(*job, "binary_only", true);
    clr_binary_cache_attach(self->session, binary, *job);
    return clr_pool_run(self->session->pool, *job, error);
}

static bool blames_variant(const clr_job_result *result)
{
    return !result->in_build && clr_fault_of(result->cause) == CLR_FAULT_VARIANT;
}

static void add_passed(clr_finalist *finalist, const json_t *shape)
{
    finalist->passed = finalist->passed ? finalist->passed : clr_must(json_array());
    json_array_append(finalist->passed, (json_t *)shape);
}

static clrec_status audit_on_device(audit *self, const json_t *shape, bool more_draws,
                                    audit_verdict *verdict, clrec_error *error)
{
    clr_job *job = NULL;
    clrec_status status = run_job(self, shape, more_draws, &job, error);
    const clr_job_result *result = job->result_count ? &job->results[0] : NULL;
    json_t *checks = result ? json_object_get(result->head, "checks") : NULL;
    *verdict = AUDIT_UNDECIDED;
    self->lost_shapes += !result;
    if (status == CLREC_OK && result && blames_variant(result)) {
        *verdict = AUDIT_FAILED;
        status = take_fault(self,
                            (clr_trial){.shape = shape,
                                        .outcome = result->outcome,
                                        .cause = result->cause,
                                        .limit_ns = result->limit_ns,
                                        .message = result->message},
                            error);
    } else if (json_equal(shape, tuned_shape(self))) {
        json_object_update(self->checks, checks);
    } else if (clr_json_flag(checks, CLR_AUDIT_COMPARED)) {
        *verdict = AUDIT_PASSED;
        add_passed(self->finalist, shape);
    }
    clr_job_destroy(job);
    return status;
}

/* A file of expected outputs is right for one shape, even where another has the same sizes. */
static bool expects_a_file(const clr_op *op)
{
    for (size_t i = 0; i < op->arg_count; i++)
        if (op->args[i].has_expect && op->args[i].expect.kind == CLR_FILL_BLOB)
            return true;
    return false;
}

/*
 * One failure is enough to bind the record, and each may cost a worker. After it, only the shapes
 * that the simulator needs are tried.
 */
static clrec_status audit_other_shapes(audit *self, clrec_error *error)
{
    int64_t deadline_ns = clr_now_ns() + DEVICE_BUDGET_NS;
    size_t tried = 0;
    for (size_t i = 0; i < self->shapes.count && self->finalist->outcome == CLR_TRIAL_OK; i++) {
        const clr_audit_shape *item = &self->shapes.items[i];
        self->verdicts[i] = AUDIT_UNDECIDED;
        if (!item->on_device || (self->is_bound && !item->is_like_tuned) ||
            self->lost_shapes >= MAX_LOST_SHAPES || clr_now_ns() > deadline_ns ||
            expects_a_file(self->finalist->problem->spec->op))
            continue;
        if (self->is_brief && (!item->is_small || tried++ >= MIN_SIMULATED_SHAPES))
            continue;
        CLR_TRY(audit_on_device(self, item->shape, item->is_small, &self->verdicts[i], error));
        if (self->verdicts[i] != AUDIT_UNDECIDED)
            json_object_set_new(self->checks, CLR_CHECK_SHAPES, json_true());
    }
    return CLREC_OK;
}

/* What Oclgrind has shown at the shapes so far. */
typedef struct simulation {
    const clr_audit_shape *faulty; /* where it found the fault in `report`, or NULL */
    clr_simulator_report report;
    json_t *clean; /* the shapes that the device passed too */
    bool clean_like_tuned, clean_at_tuned;
    size_t shapes;
    int64_t cpu_ns;
} simulation;

/* An overrun or an early return at an edge causes races too, but only at such an edge. */
static bool lacks_barrier(unsigned findings)
{
    return findings & CLR_FINDING_LOCAL_RACE &&
           !(findings &
             (CLR_FINDING_DIVERGENCE | CLR_FINDING_ARRAY_OVERRUN | CLR_FINDING_BUFFER_OVERRUN));
}

/* False if the simulator is of no more use. */
static bool simulate_shape(audit *self, clr_simulator *simulator, size_t index, simulation *seen)
{
    const clr_audit_shape *item = &self->shapes.items[index];
    clr_simulator_report report = clr_simulator_run(simulator, item->shape, &seen->cpu_ns);
    seen->shapes++;
    bool is_tuned = json_equal(item->shape, tuned_shape(self));
    /* The binary does not serve a shape with other defines, and the kernel need not fit it. */
    if (!is_tuned && !item->on_device && report.findings & CLR_FINDING_BUFFER_OVERRUN)
        return true;
    /* Where the device has failed it, the only question is whether the cause is everywhere. */
    if (self->verdicts[index] == AUDIT_FAILED && !lacks_barrier(report.findings))
        return true;
    if (report.findings) {
        seen->faulty = item;
        seen->report = report;
    } else if (report.gave_up) {
        return false;
    } else {
        seen->clean_at_tuned |= is_tuned;
        seen->clean_like_tuned |= item->is_like_tuned;
        if (item->on_device)
            json_array_append(seen->clean, item->shape);
    }
    json_object_set_new(self->checks, CLR_CHECK_OCLGRIND, json_true());
    return true;
}

/*
 * The tuned shape is mostly too large to simulate. A fault is then taken to be there too if it is a
 * missing barrier, shows with fewer of the same tiles, or is a race that nothing speaks against.
 */
static bool holds_at_tuned_shape(const simulation *seen)
{
    unsigned findings = seen->report.findings;
    return !seen->clean_at_tuned &&
           (lacks_barrier(findings) || seen->faulty->is_like_tuned ||
            (findings & CLR_FINDING_GLOBAL_RACE && !seen->clean_like_tuned));
}

static clrec_status take_simulated_fault(audit *self, const simulation *seen, clrec_error *error)
{
    bool is_overrun =
        seen->report.findings & (CLR_FINDING_BUFFER_OVERRUN | CLR_FINDING_ARRAY_OVERRUN);
    char *message = clr_must(clr_format("Oclgrind says: %s", seen->report.message));
    clrec_status status = take_fault(
        self,
        (clr_trial){.shape = seen->faulty->shape,
                    .outcome = CLR_TRIAL_WRONG_RESULT,
                    .cause = is_overrun ? CLR_CAUSE_OUT_OF_BOUNDS : CLR_CAUSE_WRONG_VALUES,
                    .message = message,
                    .simulated = true,
                    .every_shape = holds_at_tuned_shape(seen)},
        error);
    free(message);
    return status;
}

/* A variant that has failed somewhere is left with the tuned shape, which is then worth any time.
 */
static bool is_worth_simulating(const audit *self, size_t index, const simulation *seen)
{
    const clr_audit_shape *item = &self->shapes.items[index];
    bool has_time = seen->shapes < MIN_SIMULATED_SHAPES ||
                    (!self->is_brief && seen->cpu_ns < SIMULATOR_BUDGET_NS);
    if (!item->is_small)
        return false;
    if (json_equal(item->shape, tuned_shape(self)))
        return has_time || seen->faulty || self->is_bound;
    if (seen->faulty)
        return false;
    if (self->verdicts[index] == AUDIT_FAILED)
        return true;
    return has_time &&
           (item->on_device ? self->verdicts[index] == AUDIT_PASSED : item->is_like_tuned);
}

static clrec_status simulate(audit *self, const clr_limits *limits, clrec_error *error)
{
    clr_finalist *finalist = self->finalist;
    const clr_problem *problem = finalist->problem;
    clr_simulator *simulator = NULL;
    simulation seen = {.clean = clr_must(json_array())};
    for (size_t i = 0; i < self->shapes.count; i++) {
        if (!is_worth_simulating(self, i, &seen))
            continue;
        if (!simulator)
            simulator =
                clr_simulator_open(problem->env, finalist->params, problem->spec->blobs, limits);
        if (!simulator || !simulate_shape(self, simulator, i, &seen))
            break;
    }
    clr_simulator_close(simulator);
    /* A fault that shows at one shape may only be hidden at another, unless both checks agree. */
    if (json_object_get(self->checks, CLR_CHECK_OCLGRIND)) {
        json_decref(finalist->passed);
        finalist->passed = json_incref(seen.clean);
    }
    clrec_status status = seen.faulty ? take_simulated_fault(self, &seen, error) : CLREC_OK;
    json_decref(seen.clean);
    return status;
}

static clrec_status run_checks(audit *self, clrec_error *error)
{
    clr_finalist *finalist = self->finalist;
    audit_verdict verdict;
    CLR_TRY(audit_on_device(self, tuned_shape(self), true, &verdict, error));
    if (finalist->outcome != CLR_TRIAL_OK)
        return CLREC_OK;
    clr_limits limits = clr_limits_from_hw(self->session->hw);
    clr_audit_shapes_choose(&self->shapes, finalist->problem->env, finalist->params, &limits);
    CLR_TRY(audit_other_shapes(self, error));
    return finalist->outcome == CLR_TRIAL_OK ? simulate(self, &limits, error) : CLREC_OK;
}

static void list_checks(const audit *self)
{
    static const char *const names[] = {CLR_CHECK_NEW_INPUTS, CLR_CHECK_RELAUNCH, CLR_CHECK_POISON,
                                        CLR_CHECK_SHAPES, CLR_CHECK_OCLGRIND};
    clr_finalist *finalist = self->finalist;
    json_decref(finalist->checks);
    finalist->checks = clr_must(json_array());
    for (size_t i = 0; i < CLR_COUNT(names); i++)
        if (json_object_get(self->checks, names[i]))
            json_array_append_new(finalist->checks, json_string(names[i]));
}

static clrec_status run_audit(clr_session *session, clr_finalist *finalist, bool is_brief,
                              clrec_error *error)
{
    audit self = {.session = session,
                  .finalist = finalist,
                  .is_brief = is_brief,
                  .checks = clr_must(json_object())};
    clrec_status status =
        finalist->problem->spec->not_runnable ? CLREC_OK : run_checks(&self, error);
    list_checks(&self);
    /* A record that serves every shape needs no list of some. */
    if (!self.is_bound) {
        json_decref(finalist->passed);
        finalist->passed = NULL;
    }
    clr_audit_shapes_clear(&self.shapes);
    json_decref(self.checks);
    return status;
}

clrec_status clr_finalist_audit(clr_session *session, clr_finalist *finalist, clrec_error *error)
{
    return run_audit(session, finalist, false, error);
}

clrec_status clr_finalist_audit_briefly(clr_session *session, clr_finalist *finalist,
                                        clrec_error *error)
{
    return run_audit(session, finalist, true, error);
}
