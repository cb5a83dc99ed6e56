#include "probe/probe.h"

#include "probe/bench/bench.h"
#include "probe/device/jobs.h"
#include "probe/facts/answers.h"
#include "probe/facts/hw.h"
#include "probe/facts/lanes.h"
#include "probe/facts/listing.h"
#include "probe/facts/matrix.h"
#include "probe/facts/select.h"
#include "probe/facts/tvm.h"
#include "support/base/alloc.h"

#include <stdio.h>
#include <string.h>

/* Starting the driver of many GPUs can be slow. Building the tiny test kernel is not. */
enum { STEP_TIMEOUT_S = 60, TEST_KERNEL_TIMEOUT_S = 15 };

typedef struct probe_state {
    const json_t *request;
    int tvm_version;
    clr_sandbox sandbox;
    json_t *recording, *listing, *warnings;
} probe_state;

static clrec_status call(probe_state *probe, clr_sandbox_job job, json_t *input, json_t **output,
                         clrec_error *error)
{
    double usual_s = job == clr_job_test_kernel ? TEST_KERNEL_TIMEOUT_S : STEP_TIMEOUT_S;
    double timeout_s = clr_json_number(probe->request, "timeout", usual_s);
    return clr_sandbox_call(&probe->sandbox, job, input, timeout_s > 0 ? timeout_s : usual_s,
                            output, error);
}

/* Runs an optional job. If it fails, adds a warning about `what` and returns NULL. */
static json_t *try_call(probe_state *probe, clr_sandbox_job job, json_t *input, const char *what)
{
    json_t *output = NULL;
    clrec_error error;
    if (call(probe, job, input, &output, &error) == CLREC_OK)
        return output;
    const json_t *entry = json_object_get(input, "entry") ? json_object_get(input, "entry") : input;
    clr_error_prefix(&error, "device %d: %s", (int)clr_json_int(entry, "index", 0), what);
    clr_push(probe->warnings, clr_json_text(error.message));
    return NULL;
}

/* Adds a job's answers to the recording. */
static bool record_more(probe_state *probe, clr_sandbox_job job, json_t *entry, const char *what)
{
    json_t *answers = try_call(probe, job, entry, what);
    if (!answers)
        return false;
    json_object_update_new(clr_recorded_device(probe->recording, entry), answers);
    return true;
}

static void record_answers(probe_state *probe, json_t *entry)
{
    record_more(probe, clr_job_answers, entry, "its properties could not be read");
}

static void record_test_kernel(probe_state *probe, json_t *entry)
{
    if (!record_more(probe, clr_job_test_kernel, entry, "the test kernel could not be built"))
        clr_put(clr_recorded_device(probe->recording, entry), "kernel_build_fails", json_true());
}

static bool can_build(void *context, json_t *entry)
{
    json_t *answers =
        try_call(context, clr_job_test_kernel, entry, "the test kernel could not be built");
    json_decref(answers);
    return answers != NULL;
}

static json_t *default_entry(probe_state *probe)
{
    json_t *entry = clr_select_default(probe->listing, can_build, probe);
    if (clr_json_int(entry, "index", 0))
        clr_push(probe->warnings,
                 json_sprintf("the default is device %d, which is the same card under %s",
                              (int)clr_json_int(entry, "index", 0),
                              clr_json_string(entry, "platform", "another driver")));
    return entry;
}

static void warn_of_gaps(probe_state *probe, const json_t *hw)
{
    clrec_error error;
    if (clr_tvm_check(hw, &error) != CLREC_OK)
        clr_push(probe->warnings, clr_json_text(error.message));
    if (strcmp(clr_json_string(hw, "warp_size_source", ""), "hint") == 0)
        clr_push(probe->warnings,
                 json_sprintf("device %d: warp_size is only the driver's hint; if you know the "
                              "lane width, pass --warp-size N",
                              (int)clr_json_int(hw, "index", 0)));
}

static json_t *run_benchmarks(probe_state *probe, json_t *entry, json_t *hw)
{
    json_t *results = clr_must(json_object());
    for (int i = 0; clr_benchmarks[i].name; i++) {
        const clr_benchmark *benchmark = &clr_benchmarks[i];
        for (const char *const *key = benchmark->keys; *key; key++)
            clr_put(results, *key, json_null());
        if (benchmark->needs && !clr_json_flag(hw, benchmark->needs))
            continue;
        char what[64];
        snprintf(what, sizeof what, "the %s benchmark failed", benchmark->name);
        json_t *input =
            clr_must(json_pack("{s:O, s:O, s:i}", "entry", entry, "hw", hw, "benchmark", i));
        json_t *measured = try_call(probe, clr_job_benchmark, input, what);
        if (measured)
            json_object_update_new(results, measured);
        json_decref(input);
    }
    return results;
}

static void prove_matrix(probe_state *probe, json_t *entry, json_t *hw)
{
    json_t *tiles = clr_must(json_copy(json_object_get(hw, "matrix")));
    for (size_t i = 0; i < json_array_size(tiles); i++) {
        json_t *tile = json_array_get(tiles, i);
        const char *via = clr_json_string(tile, "via", "");
        char what[64];
        snprintf(what, sizeof what, "%s is left out, because its tile failed", via);
        json_t *input = clr_must(json_pack("{s:O, s:O}", "entry", entry, "matrix", tile));
        json_t *reply = try_call(probe, clr_job_prove_matrix, input, what);
        clr_matrix_set_proven(hw, via, reply != NULL);
        /* An instruction that faults leaves the driver unusable for the rest of its process. */
        if (!reply)
            clr_sandbox_close(&probe->sandbox);
        json_decref(reply);
        json_decref(input);
    }
    json_decref(tiles);
}

static json_t *describe(probe_state *probe, json_t *entry)
{
    const json_t *device = clr_recorded_device(probe->recording, entry);
    record_answers(probe, entry);
    json_t *identity = try_call(probe, clr_job_identity, entry, "it could not be identified");
    if (clr_json_int(probe->request, "warp-size", 0) <= 0 && clr_lanes_want_kernel(device))
        record_test_kernel(probe, entry);
    json_t *hw = clr_hw_describe(entry, clr_recorded_platform(probe->recording, entry), device,
                                 probe->request);
    clr_put(hw, "identity", identity ? identity : json_null());
    clr_put(hw, "tvm", clr_tvm_describe(hw, probe->tvm_version));
    warn_of_gaps(probe, hw);
    if (clr_json_flag(probe->request, "bench")) {
        prove_matrix(probe, entry, hw);
        clr_put(hw, "bench", run_benchmarks(probe, entry, hw));
    }
    return hw;
}

static clrec_status describe_many(probe_state *probe, const char *selectors, json_t **result,
                                  clrec_error *error)
{
    json_t *entries = clr_must(json_array());
    clrec_status status = CLREC_OK;
    if (selectors)
        status = clr_select_many(probe->listing, selectors, entries, error);
    else
        clr_push(entries, json_incref(default_entry(probe)));
    if (status == CLREC_OK) {
        *result = clr_must(json_array());
        for (size_t i = 0; i < json_array_size(entries); i++)
            clr_push(*result, describe(probe, json_array_get(entries, i)));
    }
    json_decref(entries);
    return status;
}

static json_t *dump(probe_state *probe)
{
    for (size_t i = 0; i < json_array_size(probe->listing); i++) {
        record_answers(probe, json_array_get(probe->listing, i));
        record_test_kernel(probe, json_array_get(probe->listing, i));
    }
    return clr_must(json_pack("{s:i, s:s, s:O}", "format", 1, "source",
                              "clprobe " CLR_VERSION " --dump", "platforms",
                              json_object_get(probe->recording, "platforms")));
}

static clrec_status survey(probe_state *probe, clrec_error *error)
{
    clrec_status status = call(probe, clr_job_record_machine, NULL, &probe->recording, error);
    if (status == CLREC_FAILED)
        clr_error_prefix(error, "cannot list the OpenCL devices (to leave a faulty driver out, set "
                                "OCL_ICD_VENDORS to another one's file in /etc/OpenCL/vendors)");
    CLR_TRY(status);
    size_t i;
    const json_t *platform;
    json_array_foreach (json_object_get(probe->recording, "platforms"), i, platform)
        if (json_object_get(platform, "error"))
            clr_push(probe->warnings,
                     json_sprintf("platform %zu (%s) could not list its devices: %s", i,
                                  clr_json_string(platform, "CL_PLATFORM_NAME", "unnamed"),
                                  clr_json_string(platform, "error", "")));
    status = clr_listing(probe->recording, &probe->listing, error);
    /* A machine whose drivers find nothing is worth a dump too. */
    return clr_json_flag(probe->request, "dump") ? CLREC_OK : status;
}

static clrec_status answer(probe_state *probe, json_t **result, clrec_error *error)
{
    const json_t *request = probe->request;
    CLR_TRY(
        clr_tvm_version(clr_json_string(request, "tvm-version", NULL), &probe->tvm_version, error));
    CLR_TRY(survey(probe, error));
    if (clr_json_flag(request, "dump")) {
        *result = dump(probe);
    } else if (clr_json_flag(request, "list")) {
        clr_put(default_entry(probe), "default", json_true());
        *result = json_incref(probe->listing);
    } else if (json_object_get(request, "devices")) {
        return describe_many(probe, clr_json_string(request, "devices", NULL), result, error);
    } else {
        const char *selector = clr_json_string(request, "device", NULL);
        json_t *entry = selector ? NULL : default_entry(probe);
        if (selector)
            CLR_TRY(clr_select_one(probe->listing, selector, &entry, error));
        *result = describe(probe, entry);
    }
    return CLREC_OK;
}

clrec_status clr_probe(const json_t *request, json_t **reply, clrec_error *error)
{
    probe_state probe = {.request = request, .warnings = clr_must(json_array())};
    json_t *result = NULL;
    clrec_status status = answer(&probe, &result, error);
    clr_sandbox_close(&probe.sandbox);
    *reply = status == CLREC_OK
                 ? clr_must(json_pack("{s:o, s:O}", "result", result, "warnings", probe.warnings))
                 : NULL;
    json_decref(probe.warnings);
    json_decref(probe.listing);
    json_decref(probe.recording);
    return status;
}

clrec_status clr_probe_device(const char *selector, json_t *warnings, json_t **hw,
                              clrec_error *error)
{
    json_t *request = clr_must(json_pack("{so}", "device", clr_json_text(selector)));
    json_t *reply = NULL;
    clrec_status status = clr_probe(request, &reply, error);
    json_array_extend(warnings, json_object_get(reply, "warnings"));
    *hw = json_incref(json_object_get(reply, "result"));
    json_decref(reply);
    json_decref(request);
    return status;
}
