/* Tests a plan's code, and moves the plan past code that is wrong. */
#include "records/load/sample_run.h"

/* Each replacement may take a build, and a driver that miscompiles a few will do so again. */
enum { MAX_REPLACEMENTS = 6 };

/* Forgets the other shapes, which may use the wrong code too. A failure changes nothing. */
static clrec_status choose_again(clrec_plan *plan, clrec_error *error)
{
    clr_shape_cache earlier = plan->shapes;
    plan->shapes = (clr_shape_cache){0};
    clrec_status status = clr_plan_switch_to_new_shape(plan, plan->current->asked, error);
    clr_shape_cache_clear(status == CLREC_OK ? &earlier : &plan->shapes);
    if (status != CLREC_OK)
        plan->shapes = earlier;
    return status;
}

/* Returns the self-test's status for the code that the plan is left with. */
static clrec_status replace_wrong_code(clrec_plan *plan, cl_command_queue queue, clrec_error *error)
{
    for (unsigned replaced = 0;; replaced++) {
        plan->current->code->is_wrong = true;
        if (replaced == MAX_REPLACEMENTS || choose_again(plan, error) != CLREC_OK)
            return CLREC_WRONG_RESULT;
        clrec_status status = clr_sample_run(plan, queue, error);
        if (status != CLREC_WRONG_RESULT)
            return status;
    }
}

static clrec_status test_and_replace(clrec_plan *plan, cl_command_queue queue, clrec_error *error)
{
    clrec_error first, last;
    const char *origin = clrec_origin_name(plan->current->code->origin);
    clrec_status status = plan->current->code->is_wrong
                              ? clr_fail(&first, CLREC_WRONG_RESULT, "it failed before")
                              : clr_sample_run(plan, queue, &first);
    if (status != CLREC_WRONG_RESULT) {
        if (status != CLREC_OK && error)
            *error = first;
        return status;
    }
    last = first;
    status = replace_wrong_code(plan, queue, &last);
    return clr_fail(error, CLREC_WRONG_RESULT, "the %s of '%s' is wrong: %s. %s%s", origin,
                    plan->name, first.message,
                    status == CLREC_OK             ? "The plan has code that passes now. "
                    : status == CLREC_WRONG_RESULT ? "Nothing right replaces it: "
                                                   : "What replaces it could not be tested: ",
                    status == CLREC_OK ? plan->current->info.reason : last.message);
}

clrec_status clrec_plan_self_test(clrec_plan *plan, cl_command_queue queue, clrec_error *error)
{
    if (!plan || !queue)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "clrec_plan_self_test: plan and queue cannot be NULL");
    bool was_prepared = plan->prepared;
    plan->prepared = false;
    clrec_status status = test_and_replace(plan, queue, error);
    /* An application that launches the steps itself must not find the scratch arguments there. */
    if (!was_prepared)
        return status;
    clrec_status restored = clrec_plan_prepare(plan, status == CLREC_OK ? error : NULL);
    return status == CLREC_OK ? restored : status;
}
