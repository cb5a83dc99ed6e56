#include "tuner/session/finalist_check.h"

#include "manage/journal/resources.h"
#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/session/conditions.h"
#include "tuner/session/cubin.h"

#include <stdlib.h>
#include <string.h>

static const int64_t TIMING_NS_EACH = 120 * CLR_NS_PER_MS, MIN_TIMING_NS = 250 * CLR_NS_PER_MS;
/* A cubin this much slower than its PTX was not made as OpenCL would make it. */
static const double SLOWER_CUBIN = 1.15, JITTER_NS = 10000;
enum { MAX_TIMING_FAILURES = 3 };

static void set_outcome(clr_finalist *finalist, clr_outcome outcome, clr_cause cause,
                        const char *message)
{
    finalist->outcome = outcome;
    finalist->cause = cause;
    free(finalist->message);
    finalist->message = clr_must(strdup(message));
}

/* Tries `binary`, or the source for NULL. With `time_ns` it is timed too. */
static clrec_status try_binary(clr_session *session, clr_finalist *finalist, const clr_text *binary,
                               int64_t *time_ns, clrec_error *error)
{
    finalist->loaded = binary ? clr_digest_of(binary->data, binary->size) : finalist->build_key;
    clr_job *job = clr_job_create("trials", &finalist->loaded);
    job->for_finals_worker = true;
    clr_job_add_item(job, finalist->problem->case_id, finalist->params);
    /* Workers hold only timed launches to a limit, and this run may not have timed the variant. */
    bool needs_length = session->max_launch_ns && finalist->resumed;
    clr_job_flag(job, "untimed", !time_ns && !needs_length);
    clr_job_flag(job, "binary_only", true);
    clr_job_flag(job, "keep", true);
    clr_binary_cache_attach(session, binary, job);
    clrec_status status = clr_pool_run(session->pool, job, error);
    if (status == CLREC_OK && !job->result_count)
        status = clr_fail(error, job->failure.status, "%s", job->failure.message);
    if (status == CLREC_OK) {
        set_outcome(finalist, job->results[0].outcome, job->results[0].cause,
                    job->results[0].message);
        if (!finalist->resources)
            finalist->resources = clr_must(json_object());
        clr_resources_add(finalist->resources, json_object_get(job->results[0].head, "resources"));
        if (time_ns)
            *time_ns = job->results[0].time_ns;
    }
    clr_job_destroy(job);
    return status;
}

static clrec_status assemble(clr_session *session, clr_finalist *finalist, clrec_error *error)
{
    clr_job *job = clr_finalist_cubin_job(session, finalist);
    if (!job)
        return CLREC_OK;
    clrec_status status = clr_pool_run(session->pool, job, error);
    clr_finalist_take_cubin(finalist, job);
    clr_job_destroy(job);
    return status;
}

static clrec_status try_binaries(clr_session *session, clr_finalist *finalist, clrec_error *error)
{
    CLR_TRY(assemble(session, finalist, error));
    for (size_t kind = 0; kind < CLR_COUNT(finalist->binaries.of_kind); kind++) {
        clr_text *binary = &finalist->binaries.of_kind[kind];
        if (!binary->size)
            continue;
        CLR_TRY(try_binary(session, finalist, binary, NULL, error));
        if (finalist->outcome == CLR_TRIAL_OK || finalist->cause == CLR_CAUSE_LAUNCH_TOO_LONG)
            break;
        clr_binary_cache_mark_all_unused(session, &finalist->build_key);
        if (kind == CLR_BINARY_NATIVE)
            clr_cubin_drop(&finalist->binaries, finalist->message);
        else
            clr_text_free(binary);
    }
    return CLREC_OK;
}

clrec_status clr_finalist_check(clr_session *session, clr_finalist *finalist, clrec_error *error)
{
    bool had_binary = clr_binaries_best(&finalist->binaries);
    CLR_TRY(try_binaries(session, finalist, error));
    /*
     * A binary that does not load, or that an earlier run stored, may be at fault while its variant
     * is fine. Any other failure is the variant's.
     */
    bool binary_suspect = finalist->outcome == CLR_TRIAL_BUILD_FAILED || finalist->resumed;
    if (had_binary && !clr_binaries_best(&finalist->binaries) && binary_suspect &&
        !finalist->rebuilt && clr_pool_worker_count(session->pool)) {
        CLR_TRY(clr_finalist_rebuild(session, finalist, error));
        return clr_finalist_check(session, finalist, error);
    }
    if (clr_binaries_best(&finalist->binaries) || (had_binary && !binary_suspect))
        return CLREC_OK;
    return try_binary(session, finalist, NULL, NULL, error);
}

static void take_samples(clr_finalist *finalist, const clr_job_result *result)
{
    const json_t *times = json_object_get(result->head, "samples");
    clr_samples *samples = &finalist->samples;
    *samples = (clr_samples){.ns = {(double)result->time_ns}, .launches = result->launches};
    for (; samples->count < json_array_size(times) && samples->count < CLR_MAX_SAMPLES;
         samples->count++) {
        double time_ns = json_number_value(json_array_get(times, samples->count));
        samples->ns[samples->count] =
            time_ns >= 1 && time_ns < 1e15 ? time_ns : (double)result->time_ns;
    }
    samples->count += !samples->count;
}

/*
 * If the worker fails, *worker_failure says why, and *failed_item is the finalist that was running,
 * or `count`.
 */
static clrec_status time_interleaved(clr_session *session, clr_finalist *finalists, size_t count,
                                     clrec_error *worker_failure, size_t *failed_item,
                                     clrec_error *error)
{
    clr_job *job = clr_job_create("interleave", NULL);
    size_t *entered = clr_alloc(count, sizeof *entered);
    size_t entries = 0;
    job->for_finals_worker = true;
    for (size_t i = 0; i < count; i++) {
        if (finalists[i].outcome != CLR_TRIAL_OK)
            continue;
        json_t *item = clr_job_add_item(job, finalists[i].problem->case_id, finalists[i].params);
        json_object_set_new(item, "program", json_string(finalists[i].loaded.hex));
        entered[entries++] = i;
    }
    json_object_set_new(job->request, "budget_ns",
                        json_integer(MIN_TIMING_NS + TIMING_NS_EACH * (int64_t)entries));
    clrec_status status = entries ? clr_pool_run(session->pool, job, error) : CLREC_OK;
    for (size_t i = 0; i < job->result_count; i++)
        take_samples(&finalists[entered[i]], &job->results[i]);
    *worker_failure = job->failure;
    *failed_item = job->failed_item < entries ? entered[job->failed_item] : count;
    clr_job_destroy(job);
    free(entered);
    return status;
}

/*
 * A finalist is blamed only at its second failure. It passed its check in between, which shows that
 * the machine worked.
 */
static clrec_status time_until_done(clr_session *session, clr_finalist *finalists, size_t count,
                                    bool *failed_before, clrec_error *error)
{
    for (unsigned worker_failures = 0;;) {
        clrec_error worker_failure;
        size_t failed_item;
        CLR_TRY(time_interleaved(session, finalists, count, &worker_failure, &failed_item, error));
        if (worker_failure.status == CLREC_OK)
            return CLREC_OK;
        if (failed_item < count && failed_before[failed_item])
            set_outcome(&finalists[failed_item], CLR_TRIAL_CRASHED, CLR_CAUSE_CRASH,
                        worker_failure.message);
        else if (failed_item < count)
            failed_before[failed_item] = true;
        else if (++worker_failures == MAX_TIMING_FAILURES)
            return clr_fail(error, CLREC_FAILED, "the final timing failed: %s",
                            worker_failure.message);
        /* The finals worker was replaced, so the programs must be loaded again. */
        for (size_t i = 0; i < count; i++)
            if (finalists[i].outcome == CLR_TRIAL_OK)
                CLR_TRY(clr_finalist_check(session, &finalists[i], error));
    }
}

clrec_status clr_finalists_time(clr_session *session, clr_finalist *finalists, size_t count,
                                clrec_error *error)
{
    bool *failed_before = clr_alloc(count, sizeof *failed_before);
    clrec_status status = time_until_done(session, finalists, count, failed_before, error);
    free(failed_before);
    return status;
}

void clr_finalist_hold_to_limit(const clr_session *session, clr_finalist *finalist)
{
    if (finalist->outcome != CLR_TRIAL_OK)
        return;
    double launch_ns = clr_long_launch_ns(session, finalist->problem, finalist->params,
                                          clr_samples_estimate(&finalist->samples).median);
    if (launch_ns > 0) {
        clr_text why = {0};
        clr_describe_long_launch(launch_ns, (double)session->max_launch_ns, &why);
        set_outcome(finalist, CLR_TRIAL_TOO_SLOW, CLR_CAUSE_LAUNCH_TOO_LONG, clr_text_string(&why));
        clr_text_free(&why);
    }
}

static bool is_slower(double native_ns, double portable_ns)
{
    return native_ns > SLOWER_CUBIN * portable_ns + JITTER_NS;
}

/*
 * Both binaries are loaded. One timing can mislead, so the cubin is dropped only if it is also
 * slower when the two are interleaved.
 */
static clrec_status drop_slower_cubin(clr_session *session, clr_finalist *finalist,
                                      const clr_digest *cubin, clrec_error *error)
{
    clr_finalist pair[] = {*finalist, *finalist};
    clrec_error worker_failure;
    size_t failed_item;
    pair[0].loaded = *cubin;
    CLR_TRY(time_interleaved(session, pair, CLR_COUNT(pair), &worker_failure, &failed_item, error));
    if (worker_failure.status == CLREC_OK &&
        is_slower(clr_samples_estimate(&pair[0].samples).median,
                  clr_samples_estimate(&pair[1].samples).median)) {
        clr_cubin_drop(&finalist->binaries, "it is slower than its PTX");
        finalist->samples = pair[1].samples;
    }
    return CLREC_OK;
}

clrec_status clr_finalist_check_fallback(clr_session *session, clr_finalist *finalist,
                                         clrec_error *error)
{
    clr_text *portable = &finalist->binaries.of_kind[CLR_BINARY_PORTABLE];
    if (!finalist->binaries.of_kind[CLR_BINARY_NATIVE].size || !portable->size)
        return CLREC_OK;
    clr_digest cubin = finalist->loaded;
    int64_t portable_ns = 0;
    bool timed = finalist->samples.count > 0;
    CLR_TRY(try_binary(session, finalist, portable, timed ? &portable_ns : NULL, error));
    if (finalist->outcome != CLR_TRIAL_OK) {
        clr_text_free(portable);
        set_outcome(finalist, CLR_TRIAL_OK, CLR_CAUSE_NONE, "");
        return CLREC_OK;
    }
    return is_slower(clr_samples_estimate(&finalist->samples).median, (double)portable_ns)
               ? drop_slower_cubin(session, finalist, &cubin, error)
               : CLREC_OK;
}
