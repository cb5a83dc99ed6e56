/* Takes the first record that fits and whose code loads, and notes why others were skipped. */
#include "records/base/json.h"
#include "records/device/matrix.h"
#include "records/load/choose.h"
#include "records/load/handles.h"

#include <inttypes.h>
#include <string.h>

/* A compiler that fails on a few variants will fail on the rest, and each try can take minutes. */
enum { MAX_FAILED_BUILDS = 3, MAX_EXPLAINED = 3 };

typedef struct resolution {
    clrec_plan *plan;
    clr_shape_plan *shape_plan;
    clr_text skipped; /* a sentence for each of the first few */
    size_t skipped_count;
    clrec_status status; /* to return if no record works */
    int cl_code;
    clr_digest failed_builds[MAX_FAILED_BUILDS];
    size_t failed_build_count;
} resolution;

/* Ranks the causes of skipping a record. The most useful one becomes the look-up's status. */
static int usefulness(clrec_status status)
{
    switch (status) {
    case CLREC_OK:
        return 0;
    case CLREC_BAD_INPUT:
        return 1;
    case CLREC_NOT_FOUND:
        return 2;
    case CLREC_DAMAGED:
        return 3;
    default:
        return 4;
    }
}

static void skip_record(resolution *state, const clr_candidate *candidate, clrec_status status,
                        const char *why)
{
    bool more_useful = usefulness(status) > usefulness(state->status);
    if (more_useful)
        state->status = status;
    if (state->skipped_count++ >= MAX_EXPLAINED && !more_useful)
        return;
    clr_text_add(&state->skipped, " Passed over ");
    if (candidate)
        clr_candidate_describe(&state->skipped, candidate);
    else
        clr_text_add(&state->skipped, "a record");
    bool is_question = *why && why[strlen(why) - 1] == '?';
    clr_text_printf(&state->skipped, ": %s%s", why, is_question ? "" : ".");
}

static void damaged(void *context, const clrec_error *damage)
{
    skip_record(context, NULL, damage->status == CLREC_IO ? CLREC_IO : CLREC_DAMAGED,
                damage->message);
}

static clrec_status load_code(clrec_plan *plan, uint64_t more_flags, const clr_candidate *candidate,
                              clr_code **code, clrec_error *error)
{
    clr_loader loader = plan->loader;
    loader.flags |= more_flags;
    loader.loaded = plan->codes;
    CLR_TRY(clr_code_load(&loader, candidate, code, error));
    (*code)->next = plan->codes;
    plan->codes = *code;
    return CLREC_OK;
}

/*
 * Reuses code that the plan has already loaded, or leaves *code NULL if the variant is new to it.
 * Shapes that were tuned in separate runs may have different binaries of one variant. PoCL's hold
 * code only for the launches that they saw, so each shape gets its own.
 */
static clrec_status reuse_variant(clrec_plan *plan, const clr_candidate *candidate, clr_code **code,
                                  clrec_error *error)
{
    const clr_launch *launch = candidate->launch;
    clr_digest listed = clr_listed_native_digest(&plan->loader, &candidate->record);
    *code = NULL;
    for (clr_code *held = plan->codes; held; held = held->next)
        if (!held->is_wrong && held->op == launch->op &&
            clr_digest_equal(&held->build_key, &launch->build_key) &&
            (!*code || clr_digest_equal(&held->listed, &listed)))
            *code = held;
    if (!*code)
        return CLREC_OK;
    if (listed.hex[0] && !clr_digest_equal(&(*code)->listed, &listed)) {
        clrec_status status = load_code(plan, CLREC_NATIVE_ONLY, candidate, code, error);
        if (status != CLREC_WOULD_COMPILE)
            return status;
    }
    return clr_code_add_kernels(*code, launch, plan->loader.device, error);
}

static clrec_status find_code(resolution *state, const clr_candidate *candidate, clr_code **code,
                              clrec_error *error)
{
    const clr_launch *launch = candidate->launch;
    CLR_TRY(reuse_variant(state->plan, candidate, code, error));
    if (*code)
        return CLREC_OK;
    for (size_t i = 0; i < state->failed_build_count; i++)
        if (clr_digest_equal(&state->failed_builds[i], &launch->build_key))
            return clr_fail(error, CLREC_NOT_FOUND, "it is the same variant");
    clrec_status status = load_code(state->plan, 0, candidate, code, error);
    if (status == CLREC_OPENCL)
        state->failed_builds[state->failed_build_count++] = launch->build_key;
    return status;
}

/* Only a built kernel tells how much local memory its source declares. */
static clrec_status check_local_memory(const clr_launch *launch, clr_code *code,
                                       const clr_device_info *target, clrec_error *error)
{
    uint64_t stated_bytes = target->limits.local_mem_bytes;
    for (size_t i = 0; stated_bytes && i < launch->step_count; i++) {
        const clr_step *step = launch->steps[i].step;
        uint64_t bytes = clr_code_kernel(code, &launch->steps[i])->declared_local_bytes;
        uint64_t limit_bytes = clr_target_local_limit_bytes(&target->architecture, stated_bytes);
        for (size_t a = 0; a < step->arg_count; a++)
            if (launch->op->args[step->args[a]].kind == CLR_ARG_LOCAL)
                bytes += launch->args[step->args[a]].bytes;
        if (bytes > limit_bytes)
            return clr_fail(error, CLREC_NOT_FOUND,
                            "%s needs %" PRIu64
                            " bytes of local memory, and the device has %" PRIu64,
                            step->kernel, bytes, limit_bytes);
    }
    return CLREC_OK;
}

static clrec_status take(resolution *state, clr_candidate *candidate, clr_code *code,
                         clrec_error *error)
{
    clr_text reason = {0};
    clr_text_add(&reason, "Took ");
    clr_candidate_describe(&reason, candidate);
    clr_candidate_describe_turn(&reason, candidate);
    clr_text_printf(&reason, ": %s.%s", clr_text_string(&code->explanation),
                    clr_text_string(&state->skipped));
    clrec_status status =
        reason.failed || state->skipped.failed
            ? clr_fail_memory(error)
            : clr_shape_plan_create(candidate, code, reason.data, &state->shape_plan, error);
    clr_text_free(&reason);
    return status;
}

static clrec_status consider(void *context, clr_candidate *candidate, bool *done,
                             clrec_error *error)
{
    resolution *state = context;
    if (candidate->mismatch != CLR_RECORD_FITS) {
        clrec_status status = candidate->mismatch == CLR_RECORD_MISMATCH_SHAPE    ? CLREC_BAD_INPUT
                              : candidate->mismatch == CLR_RECORD_MISMATCH_DAMAGE ? CLREC_DAMAGED
                                                                                  : CLREC_NOT_FOUND;
        skip_record(state, candidate, status, clr_text_string(&candidate->why));
        return CLREC_OK;
    }
    clr_code *code = NULL;
    clrec_error cause;
    clrec_status status = find_code(state, candidate, &code, &cause);
    /*
     * The exact record has run on this model, so it fits even if the driver reports more local
     * memory than its arrays take.
     */
    if (status == CLREC_OK && !(candidate->exact_shape && candidate->same_model))
        status = check_local_memory(candidate->launch, code, &state->plan->target, &cause);
    if (status == CLREC_OK) {
        *done = true;
        return take(state, candidate, code, error);
    }
    if (clr_is_fatal_to_lookup(status))
        return clr_fail(error, status, "%s", cause.message);
    /* No binary is missing that `clrecords rebuild` would make, and the record has been named. */
    if (status == CLREC_WOULD_COMPILE && candidate->has_new_defines)
        return CLREC_OK;
    if (status == CLREC_OPENCL && !state->cl_code)
        state->cl_code = cause.cl_code;
    skip_record(state, candidate, status, cause.message);
    *done = state->failed_build_count == MAX_FAILED_BUILDS;
    return CLREC_OK;
}

static const char *advice(clrec_status status)
{
    switch (status) {
    case CLREC_WOULD_COMPILE:
        return "; 'clrecords rebuild' makes binaries for this driver";
    case CLREC_DAMAGED:
        return "; 'clrecords verify' lists the damage";
    case CLREC_NOT_FOUND:
        return "; 'cltuner tune' makes one, and 'clrecords explain' shows what the store has";
    default:
        return "";
    }
}

static clrec_status fail_no_record(const resolution *state, const json_t *shape, clrec_error *error)
{
    const clrec_plan *plan = state->plan;
    clrec_status status = state->status == CLREC_OK ? CLREC_NOT_FOUND : state->status;
    clr_text asked = {0};
    clr_json_assignments(&asked, shape);
    clr_error_set(error, status, "no record of '%s' serves%s%s on %s (%u compute units)%s.%s",
                  plan->name, asked.size ? " " : "", clr_text_string(&asked),
                  plan->target.identity.name, plan->target.identity.compute_units, advice(status),
                  clr_text_string(&state->skipped));
    if (error && status == CLREC_OPENCL)
        error->cl_code = state->cl_code;
    clr_text_free(&asked);
    return clr_failure(status);
}

clrec_status clr_plan_resolve(clrec_plan *plan, const json_t *shape, clr_shape_plan **shape_plan,
                              clrec_error *error)
{
    const clr_lookup lookup = {
        .store = plan->store->files,
        .ops = &plan->ops,
        .ranges = &plan->ranges,
        .target = &plan->target,
        .name = plan->name,
        .kindred = &plan->kindred,
        .shape = shape,
        .exact_shape_only = plan->loader.flags & CLREC_EXACT_SHAPE,
        .other_models = plan->loader.flags & CLREC_ALLOW_SIMILAR_DEVICE,
    };
    resolution state = {.plan = plan};
    clrec_status status = clr_choose(&lookup, &(clr_chooser){consider, damaged, &state}, error);
    if (status == CLREC_OK && !state.shape_plan)
        status = fail_no_record(&state, shape, error);
    clr_text_free(&state.skipped);
    *shape_plan = state.shape_plan;
    return status;
}
