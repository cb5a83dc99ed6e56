#include "records/load/candidate.h"

#include "records/base/json.h"
#include "records/load/serving.h"
#include "records/load/similar.h"
#include "records/select/shape_range.h"

#include <stdlib.h>
#include <string.h>

struct clr_cached_op {
    struct clr_cached_op *next;
    clr_digest document;
    clr_op *op;
};

clrec_status clr_op_cache_get(clr_op_cache *cache, clr_store *store, const clr_digest *document,
                              const clr_op **op, clrec_error *error)
{
    struct clr_cached_op *cached = cache->first;
    while (cached && !clr_digest_equal(&cached->document, document))
        cached = cached->next;
    if (!cached) {
        clr_op *read = NULL;
        CLR_TRY(clr_store_get_op(store, document, &read, error));
        cached = malloc(sizeof *cached);
        if (!cached) {
            clr_op_destroy(read);
            return clr_fail_memory(error);
        }
        *cached = (struct clr_cached_op){cache->first, *document, read};
        cache->first = cached;
    }
    *op = cached->op;
    return CLREC_OK;
}

void clr_op_cache_clear(clr_op_cache *cache)
{
    while (cache->first) {
        struct clr_cached_op *cached = cache->first;
        cache->first = cached->next;
        clr_op_destroy(cached->op);
        free(cached);
    }
}

static clrec_status check_serving_rule(clr_candidate *candidate, const clr_device_info *target,
                                       clrec_error *cause)
{
    static const clr_record_mismatch mismatches[] = {
        [CLR_OBJECTION_CONSTRAINT] = CLR_RECORD_MISMATCH_CONSTRAINT,
        [CLR_OBJECTION_VALUE] = CLR_RECORD_MISMATCH_VALUE,
        [CLR_OBJECTION_REFUTED] = CLR_RECORD_MISMATCH_REFUTED,
    };
    clr_objection objection;
    clrec_status status = clr_may_serve(&candidate->record, &target->identity.model_key,
                                        candidate->env, &objection, cause);
    candidate->mismatch = mismatches[objection];
    return status;
}

static clrec_status check_limits(const clr_launch *launch, const clr_limits *limits,
                                 clrec_error *cause)
{
    clr_text why = {0};
    clrec_status status = CLREC_OK;
    if (clr_launch_check(launch, limits, &why) != CLR_LIMIT_NONE)
        status = why.failed ? clr_fail_memory(cause)
                            : clr_fail(cause, CLREC_NOT_FOUND, "%s", clr_text_string(&why));
    clr_text_free(&why);
    return status;
}

/* Names the first macro that differs from what the record was tuned with. */
static clrec_status fail_defines(const clr_candidate *candidate, clrec_error *cause)
{
    const clr_record *record = &candidate->record;
    clr_env *env = NULL;
    clr_launch *tuned = NULL;
    CLR_TRY(clr_env_create(candidate->env->op, record->shape, record->hw, &env, cause));
    clrec_status status = clr_env_set_params(env, record->params, cause);
    if (status == CLREC_OK)
        status = clr_launch_create(env, &tuned, cause);
    if (status == CLREC_OK) {
        const char *was = tuned->macros, *now = candidate->launch->macros;
        size_t size = strcspn(was, "\n");
        for (; was[size] && strncmp(was, now, size + 1) == 0; size = strcspn(was, "\n")) {
            was += size + 1;
            now += size + 1;
        }
        status = *was || *now ? clr_fail(cause, CLREC_NOT_FOUND,
                                         "it was built with '%.*s', and here that would be '%.*s'",
                                         (int)size, was, (int)strcspn(now, "\n"), now)
                              : clr_fail(cause, CLREC_NOT_FOUND, "it was built from other source");
        clr_launch_destroy(tuned);
    }
    clr_env_destroy(env);
    return status;
}

/* Leaves candidate->mismatch at the check that failed. */
static clrec_status run_checks(clr_candidate *candidate, const clr_lookup *lookup,
                               const json_t *shape, clrec_error *cause)
{
    const clr_record *record = &candidate->record;
    const clr_device_info *target = lookup->target;

    candidate->mismatch = CLR_RECORD_MISMATCH_VENDOR;
    if (clr_device_distance(&record->identity, &target->identity) < 0)
        return clr_fail(cause, CLREC_NOT_FOUND, "it was tuned on another vendor's device");

    candidate->mismatch = CLR_RECORD_MISMATCH_DAMAGE;
    const clr_op *op = NULL;
    CLR_TRY(clr_op_cache_get(lookup->ops, lookup->store, &record->document, &op, cause));

    candidate->mismatch = CLR_RECORD_MISMATCH_SHAPE;
    CLR_TRY(clr_env_create(op, shape, record->hw, &candidate->env, cause));
    clr_env *env = candidate->env;
    candidate->exact_shape = json_equal(env->shape, record->shape);

    candidate->mismatch = CLR_RECORD_MISMATCH_DAMAGE;
    CLR_TRY(clr_env_set_params(env, record->params, cause));

    candidate->mismatch = CLR_RECORD_MISMATCH_HARDWARE;
    const char *unknown =
        candidate->same_model ? NULL : clr_env_retarget(env, &record->identity, target);
    if (unknown)
        return clr_fail(cause, CLREC_NOT_FOUND,
                        "it depends on hw.%s, which only tuning on this device can tell", unknown);

    CLR_TRY(check_serving_rule(candidate, target, cause));

    candidate->mismatch = CLR_RECORD_MISMATCH_LAUNCH;
    CLR_TRY(clr_launch_create(env, &candidate->launch, cause));

    candidate->mismatch = CLR_RECORD_MISMATCH_DEFINES;
    if (!clr_digest_equal(&candidate->launch->build_key, &record->build_key))
        return fail_defines(candidate, cause);

    candidate->mismatch = CLR_RECORD_MISMATCH_LAUNCH;
    CLR_TRY(check_limits(candidate->launch, &target->limits, cause));

    candidate->mismatch = CLR_RECORD_FITS;
    return CLREC_OK;
}

clrec_status clr_candidate_evaluate(clr_candidate *candidate, const clr_lookup *lookup,
                                    const json_t *shape, clrec_error *error)
{
    candidate->same_model = clr_is_kindred(&candidate->record.identity, lookup->target);
    candidate->exact_shape = json_equal(shape, candidate->record.shape);
    clrec_error cause;
    clrec_status status = run_checks(candidate, lookup, shape, &cause);
    if (status == CLREC_OK)
        return CLREC_OK;
    if (clr_is_fatal_to_lookup(status))
        return clr_fail(error, status, "%s", cause.message);
    clr_text_add(&candidate->why, cause.message);
    return candidate->why.failed ? clr_fail_memory(error) : CLREC_OK;
}

clrec_status clr_candidate_take_new_defines(clr_candidate *candidate, const clr_lookup *lookup,
                                            clrec_error *error)
{
    clrec_error cause;
    clrec_status status = check_limits(candidate->launch, &lookup->target->limits, &cause);
    if (status != CLREC_OK)
        return status == CLREC_NO_MEMORY ? clr_fail_memory(error) : CLREC_OK;
    candidate->mismatch = CLR_RECORD_FITS;
    candidate->has_new_defines = true;
    candidate->record.build_key = candidate->launch->build_key;
    candidate->record.binary_count = 0;
    clr_text_free(&candidate->why);
    return CLREC_OK;
}

void clr_candidate_describe_turn(clr_text *out, const clr_candidate *candidate)
{
    if (candidate->has_new_defines) {
        clr_text_add(out, ", the nearest parameters, with new defines that no tuning has checked");
    } else if (candidate->range) {
        clr_text_add(out, ", the choice of the selector for ");
        clr_range_describe(out, candidate->range);
    } else if (!candidate->exact_shape) {
        clr_text_add(out, ", the nearest shape that serves");
    }
}

void clr_candidate_describe(clr_text *out, const clr_candidate *candidate)
{
    const clr_record *record = &candidate->record;
    clr_text_add(out, json_object_size(record->shape) ? "the record of " : "the record");
    clr_json_assignments(out, record->shape);
    if (clr_identity_is_target(&record->identity))
        clr_text_printf(out, " for any %s", record->identity.name);
    else if (!candidate->same_model)
        clr_text_printf(out, " on %s (%u compute units)", record->identity.name,
                        record->identity.compute_units);
}

void clr_candidate_clear(clr_candidate *candidate)
{
    if (candidate->launch)
        clr_launch_destroy(candidate->launch);
    if (candidate->env)
        clr_env_destroy(candidate->env);
    clr_text_free(&candidate->why);
    clr_record_clear(&candidate->record);
    *candidate = (clr_candidate){0};
}
