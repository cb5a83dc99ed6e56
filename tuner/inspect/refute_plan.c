#include "tuner/inspect/refute_plan.h"

#include "manage/review/refutations.h"
#include "manage/review/review.h"
#include "records/base/json.h"
#include "records/device/target.h"

static clrec_status refute(const clrec_plan *plan, cl_device_id device, const char *mismatch,
                           clrec_error *error)
{
    const clr_env *env = clr_plan_env(plan);
    /* Not the record's identity: this may be a later driver, or a similar device. */
    clr_identity identity;
    CLR_TRY(clr_identity_of(device, &identity, error));
    /* Here the offline compiler may be at fault, so the driver's own builds stay in service. */
    bool unverified = clr_plan_unverified_binary(plan) != NULL;
    clr_target target = clr_target_of_device(device, &identity);
    if (unverified)
        identity = clr_target_identity(&target);
    const clr_trial trial = {.identity = &identity,
                             .shape = env->shape,
                             .params = clr_plan_record(plan)->params,
                             .message = mismatch,
                             .every_shape = unverified};
    CLR_TRY(clr_refute(clr_plan_store(plan), env->op, &trial, error));
    return clr_review(clr_plan_store(plan), env->op->name, NULL, error);
}

void clr_refute_plan(const clrec_plan *plan, cl_device_id device, const char *mismatch,
                     json_t *report)
{
    clrec_error error;
    bool recorded = refute(plan, device, mismatch, &error) == CLREC_OK;
    json_object_set_new(report, "refuted", json_boolean(recorded));
    if (!recorded)
        json_object_set_new(report, "refute_error", clr_json_text(error.message));
}
