#include "tuner/worker/interleaved_timing.h"

#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/measure/samples.h"
#include "tuner/measure/timer.h"
#include "tuner/worker/case.h"
#include "tuner/worker/programs.h"

#include <stdlib.h>
#include <unistd.h>

enum { MIN_ROUNDS = 5, STEADY_ROUNDS = 15 };
static const int64_t WARM_UP_NS = 50 * CLR_NS_PER_MS;
static const double STEADY_ERROR = 0.002;

typedef struct entry {
    clr_launch *launch;
    clr_test_buffers *buffers;
    clr_variant variant;
    clr_samples samples;
} entry;

static clrec_status init_entry(clr_worker *worker, const json_t *item, entry *self,
                               clrec_error *error)
{
    clr_case *test_case = clr_case_of_item(worker, item, &self->launch);
    const clr_built *built = clr_programs_find(worker, clr_json_string(item, "program", ""));
    if (!built || !built->build.program)
        return clr_fail(error, CLREC_FAILED, "a variant was to be timed again, but is not loaded");
    self->buffers = clr_case_buffers(worker, test_case);
    return clr_variant_create(&self->variant, self->launch, built->build.program, error);
}

/* Each round starts one further along, so that no variant always follows the same other. */
static clrec_status run_round(clr_worker *worker, entry *entries, size_t count, size_t round,
                              bool counts, clrec_error *error)
{
    for (size_t i = 0; i < count; i++) {
        worker->item = (i + round) % count;
        entry *self = &entries[worker->item];
        clr_worker_phase(worker, CLR_PHASE_LAUNCH, worker->timeout_ns);
        CLR_TRY(clr_test_buffers_bind(self->buffers, &self->variant, error));
        int64_t launches = 0;
        CLR_TRY(clr_run_sample(self->buffers, &self->variant, &launches, error));
        if (counts) {
            self->samples.ns[self->samples.count++] = (double)self->variant.estimate_ns;
            self->samples.launches += launches;
        }
    }
    return CLREC_OK;
}

static bool is_steady(const entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        clr_estimate estimate = clr_samples_estimate(&entries[i].samples);
        if (entries[i].samples.count < STEADY_ROUNDS ||
            estimate.error > STEADY_ERROR * estimate.median)
            return false;
    }
    return true;
}

static clrec_status run_rounds(clr_worker *worker, entry *entries, size_t count, int64_t budget_ns,
                               clrec_error *error)
{
    int64_t began_ns = clr_now_ns();
    do
        CLR_TRY(run_round(worker, entries, count, 0, false, error));
    while (clr_now_ns() - began_ns < WARM_UP_NS);
    for (size_t round = 0; round < CLR_MAX_SAMPLES; round++) {
        bool late = clr_now_ns() - began_ns > budget_ns;
        if (round >= MIN_ROUNDS && (late || is_steady(entries, count)))
            break;
        CLR_TRY(run_round(worker, entries, count, round, true, error));
    }
    return CLREC_OK;
}

static void report(clr_worker *worker, const entry *self)
{
    const clr_samples *samples = &self->samples;
    json_t *times = clr_must(json_array());
    for (size_t i = 0; i < samples->count; i++)
        json_array_append_new(times, json_integer((json_int_t)samples->ns[i]));
    clr_estimate estimate = clr_samples_estimate(samples);
    clr_worker_send(worker,
                    json_pack("{sssssIsIsIsosb}", "type", "result", "outcome", "ok", "time_ns",
                              (json_int_t)estimate.median, "spread_ns", (json_int_t)estimate.spread,
                              "launches", (json_int_t)samples->launches, "samples", times,
                              "host_clock", self->variant.clock == CLR_CLOCK_HOST),
                    NULL, 0);
}

static _Noreturn void fail_item(clr_worker *worker, const clrec_error *error)
{
    json_t *head = json_pack("{sssI}", "type", "fatal", "item", (json_int_t)worker->item);
    clr_worker_send(worker, clr_message_put_error(head, error), NULL, 0);
    _exit(1);
}

void clr_serve_interleaved_timing(clr_worker *worker, const clr_message *message)
{
    const json_t *items = json_object_get(message->head, "items");
    size_t count = json_array_size(items);
    entry *entries = clr_alloc(count, sizeof *entries);
    clrec_error error;
    clr_worker_phase(worker, CLR_PHASE_SETUP, clr_worker_setup_timeout_ns(worker));
    for (size_t i = 0; i < count; i++)
        if (init_entry(worker, json_array_get(items, i), &entries[i], &error) != CLREC_OK)
            clr_worker_give_up(worker, &error);
    clr_worker_lock(worker);
    if (run_rounds(worker, entries, count, clr_json_int(message->head, "budget_ns", 0), &error) !=
        CLREC_OK)
        fail_item(worker, &error);
    clr_worker_unlock(worker);
    clr_worker_phase(worker, CLR_PHASE_SETUP, clr_worker_setup_timeout_ns(worker));
    for (size_t i = 0; i < count; i++) {
        report(worker, &entries[i]);
        clr_variant_clear(&entries[i].variant);
        clr_launch_destroy(entries[i].launch);
    }
    free(entries);
    worker->wait_ns = worker->device_ns = 0;
    clr_worker_send(worker, json_pack("{ss}", "type", "done"), NULL, 0);
}
