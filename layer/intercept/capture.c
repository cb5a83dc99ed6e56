#include "layer/intercept/capture.h"

#include "layer/intercept/driver.h"
#include "layer/intercept/events.h"
#include "layer/intercept/log.h"
#include "layer/intercept/settings.h"
#include "layer/intercept/snapshot.h"
#include "layer/intercept/spec_writer.h"
#include "records/base/clock.h"
#include "records/device/identity.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/*
 * Reading a launch's data stalls the program, and some kernels only ever see constants. So the
 * search for better data has an allowance, after which only launches 2^n are looked at.
 */
enum { RETRY_ALLOWANCE_BYTES = 1 << 30, MIN_RETRY_BYTES = 1 << 20 };

static bool matches(const char *patterns, const char *name)
{
    for (; *patterns; patterns += strlen(patterns) + 1)
        if (fnmatch(patterns, name, 0) == 0)
            return true;
    return false;
}

static clrec_status check_wanted(const char *name, clrec_error *error)
{
    const clr_capture_state *capture_state = clr_layer.capture_state;
    if (*capture_state->wanted && !matches(capture_state->wanted, name))
        return clr_fail(error, CLREC_NOT_FOUND, "it matches no --kernel");
    if (matches(capture_state->excluded, name))
        return clr_fail(error, CLREC_NOT_FOUND, "it matches --exclude");
    return CLREC_OK;
}

static uint64_t end_id(clr_hasher *hasher)
{
    clr_digest digest = clr_hash_end(hasher);
    digest.hex[15] = '\0'; /* 60 bits fit JSON's integers */
    return strtoull(digest.hex, NULL, 16) | 1;
}

static void hash_arg(clr_hasher *hasher, const clr_captured_arg *arg)
{
    const size_t numbers[] = {arg->kind,
                              arg->bytes,
                              arg->target,
                              arg->kind == CLR_ARG_ALIAS ? arg->offset_bytes : 0,
                              arg->region[0],
                              arg->format.image_channel_order,
                              arg->format.image_channel_data_type,
                              arg->normalized,
                              arg->addressing,
                              arg->filter};
    clr_hash_bytes(hasher, numbers, sizeof numbers);
    /* Only where it is needed, so that other launches keep the IDs that release 1 gave them. */
    if (arg->image_type && arg->image_type != CL_MEM_OBJECT_IMAGE2D)
        clr_hash_bytes(hasher, arg->region, sizeof arg->region);
    if (arg->value)
        clr_hash_bytes(hasher, arg->value, arg->bytes);
}

/*
 * The launch's ID, which is the same in every process. Launches that are skipped for one reason
 * share an ID, whatever their arguments.
 */
static uint64_t launch_id(const clr_captured_launch *launch, const char *skip_reason)
{
    const clr_enqueue_call *call = launch->call;
    const clr_program *program = launch->kernel->program;
    char device[CLR_IDENTITY_TEXT] = "";
    clr_driver.clGetDeviceInfo(launch->device, CL_DEVICE_NAME, sizeof device - 1, device, NULL);
    clr_hasher hasher;
    clr_hash_begin(&hasher, "captured launch");
    clr_hash_string(&hasher, launch->kernel->name);
    clr_hash_string(&hasher, program ? program->build.resolved.build_key.hex : "");
    clr_hash_string(&hasher, device);
    clr_hash_string(&hasher, skip_reason ? skip_reason : "");
    for (cl_uint i = 0; i < call->dims; i++) {
        clr_hash_int(&hasher, (int64_t)call->global[i]);
        clr_hash_int(&hasher, call->local ? (int64_t)call->local[i] : 0);
        clr_hash_int(&hasher, call->offset && !skip_reason ? (int64_t)call->offset[i] : 0);
    }
    for (size_t i = 0; !skip_reason && i < launch->count; i++)
        hash_arg(&hasher, &launch->args[i]);
    return end_id(&hasher);
}

/*
 * The launch's row, or NULL once its kernel has --max-specs distinct launches. The cap keeps a
 * kernel that gets a new scalar at every launch from filling the disk and the table.
 */
static clr_capture_row *row_with_spec(const clr_captured_launch *launch, clrec_error *error)
{
    clr_capture_state *capture_state = clr_layer.capture_state;
    uint64_t id = launch_id(launch, NULL);
    clr_capture_row *row = clr_capture_state_find(capture_state, id, false);
    if (row)
        return row;
    clr_hasher hasher;
    clr_hash_begin(&hasher, "captured kernel");
    clr_hash_string(&hasher, launch->kernel->name);
    clr_hash_string(&hasher, launch->kernel->program->build.resolved.build_key.hex);
    clr_capture_row *specs = clr_capture_state_find(capture_state, end_id(&hasher), true);
    if (specs && specs->launches < capture_state->max_specs_per_kernel)
        row = clr_capture_state_find(capture_state, id, true);
    if (row)
        specs->launches += atomic_exchange(&row->counted, true) ? 0 : 1;
    else
        clr_error_set(error, CLREC_FAILED,
                      "the kernel has more than %" PRIu64 " distinct launches; raise --max-specs",
                      capture_state->max_specs_per_kernel);
    return row;
}

static void log_launch(const clr_captured_launch *launch, const clr_capture_row *row)
{
    const clr_enqueue_call *call = launch->call;
    const clr_program *program = launch->kernel->program;
    clr_identity identity;
    bool named = clr_identity_of(launch->device, &identity, NULL) == CLREC_OK;
    clr_layer_log("launch", json_pack("{sI ss so so so? ss?}", "id", (json_int_t)row->id, "kernel",
                                      launch->kernel->name, "global",
                                      clr_sizes_json(call->global, call->dims), "local",
                                      clr_sizes_json(call->local, call->dims), "build_ns",
                                      program ? json_integer(program->build.build_ns) : NULL,
                                      "device", named ? identity.name : NULL));
}

static void log_outcome(const clr_capture_row *row, const char *spec, const char *reason)
{
    clr_layer_log("outcome", json_pack("{sI ss? so}", "id", (json_int_t)row->id, "spec", spec,
                                       "reason", clr_json_text(reason)));
}

/*
 * True if this thread is the first to reach the row, and so must capture the launch or log why not.
 */
static bool claim(const clr_captured_launch *launch, clr_capture_row *row)
{
    int expected = CLR_CLAIM_NEW;
    if (atomic_compare_exchange_strong(&row->claim, &expected, CLR_CLAIM_TAKEN)) {
        log_launch(launch, row);
        return true;
    }
    return expected != CLR_CLAIM_TAKEN && !clr_user_events_pending() && !clr_in_event_callback() &&
           atomic_compare_exchange_strong(&row->claim, &expected, CLR_CLAIM_TAKEN);
}

static void CL_CALLBACK add_time(cl_event event, cl_int status, void *context)
{
    clr_capture_row *row = context;
    cl_ulong start = 0, end = 0;
    if (status == CL_COMPLETE &&
        !clr_driver.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                                            NULL) &&
        !clr_driver.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end,
                                            NULL) &&
        end >= start && clr_event_time_is_real(end)) {
        row->device_ns += end - start;
        row->timed_launches++;
    }
}

static cl_int enqueue_counted(const clr_enqueue_call *call, clr_capture_row *row, cl_event *event)
{
    cl_int code = clr_enqueue(call, event);
    if (code == CL_SUCCESS && row) {
        row->launches++;
        clr_driver.clSetEventCallback(*event, CL_COMPLETE, add_time, row);
    } else if (code == CL_SUCCESS) {
        clr_layer.capture_state->unlisted_launches++;
    }
    return code;
}

/* Whether to read this launch's data, in the hope that it is better than the spec's. */
static bool may_retry(const clr_captured_launch *launch, clr_capture_row *row)
{
    uint64_t number = row->launches + 1;
    if (row->retried_bytes >= RETRY_ALLOWANCE_BYTES)
        return (number & (number - 1)) == 0;
    row->retried_bytes += MIN_RETRY_BYTES;
    for (size_t i = 0; i < launch->count; i++)
        row->retried_bytes += launch->args[i].bytes;
    return true;
}

/* Writes the spec, unless there is one whose data is as good. */
static clrec_status keep_if_better(const clr_captured_launch *launch, clr_capture_row *row,
                                   bool *is_final, clrec_error *error)
{
    uint32_t rank = 1 + clr_snapshot_variety(launch, is_final);
    if (rank <= row->spec_rank)
        return CLREC_OK;
    char *name = clr_format("%.200s-%010" PRIx64, launch->kernel->name, (uint64_t)row->id >> 20);
    clrec_status status =
        name ? clr_captured_launch_write(launch, name, error) : clr_fail_memory(error);
    if (status == CLREC_OK) {
        if (!row->spec_rank)
            log_outcome(row, name, NULL);
        row->spec_rank = rank;
    }
    free(name);
    return status;
}

static cl_int enqueue_captured(clr_captured_launch *launch, clr_capture_row *row, cl_event *event)
{
    if (row->spec_rank && (!may_retry(launch, row) || clr_snapshot_deadlock_reason(launch->call))) {
        row->claim = CLR_CLAIM_PROVISIONAL;
        return enqueue_counted(launch->call, row, event);
    }
    const char *deadlock_reason =
        row->spec_rank ? NULL : clr_snapshot_deadlock_reason(launch->call);
    if (deadlock_reason) {
        log_outcome(row, NULL, deadlock_reason);
        row->claim = CLR_CLAIM_POSTPONED;
        return enqueue_counted(launch->call, row, event);
    }
    clrec_error error = {0};
    clrec_status status = clr_snapshot_before(launch, &error);
    cl_int code = status == CLREC_OK ? clr_enqueue(launch->call, event)
                                     : enqueue_counted(launch->call, row, event);
    if (code != CL_SUCCESS)
        status = clr_fail_cl(&error, code, "the driver refused the launch");
    if (status == CLREC_OK) {
        /* Timed here, since a callback can come after a short program has ended. */
        row->launches++;
        status = clr_snapshot_after(launch, *event, &error);
        add_time(*event, CL_COMPLETE, row);
    }
    bool is_final = false;
    if (status == CLREC_OK)
        status = keep_if_better(launch, row, &is_final, &error);
    if (status != CLREC_OK && !row->spec_rank)
        log_outcome(row, NULL, error.message);
    if (status == CLREC_OK && !is_final)
        row->claim = CLR_CLAIM_PROVISIONAL;
    return code;
}

cl_int clr_capture_launch(const clr_enqueue_call *call, const clr_kernel *kernel, cl_event *event)
{
    clr_captured_launch launch = {.call = call, .kernel = kernel};
    if (clr_driver.clGetCommandQueueInfo(call->queue, CL_QUEUE_DEVICE, sizeof launch.device,
                                         &launch.device, NULL) != CL_SUCCESS)
        return clr_enqueue(call, event);
    clrec_error why_not;
    clr_capture_row *row = NULL;
    if (check_wanted(kernel->name, &why_not) == CLREC_OK &&
        clr_captured_launch_describe(&launch, &why_not) == CLREC_OK)
        row = row_with_spec(&launch, &why_not);
    bool capture = row && claim(&launch, row);
    if (!row) {
        row = clr_capture_state_find(clr_layer.capture_state, launch_id(&launch, why_not.message),
                                     true);
        if (row && claim(&launch, row))
            log_outcome(row, NULL, why_not.message);
    }
    cl_int code =
        capture ? enqueue_captured(&launch, row, event) : enqueue_counted(call, row, event);
    clr_captured_launch_clear(&launch);
    return code;
}
