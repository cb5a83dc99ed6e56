#include "records/load/handles.h"
#include "records/load/plan.h"

#include <string.h>

const clrec_info *clrec_plan_info(const clrec_plan *plan)
{
    return plan ? &plan->current->info : NULL;
}

const clrec_step *clrec_plan_step(const clrec_plan *plan, size_t index)
{
    return plan && index < plan->current->info.step_count ? &plan->current->steps[index] : NULL;
}

const clrec_arg *clrec_plan_arg(const clrec_plan *plan, size_t index)
{
    return plan && index < plan->current->info.arg_count ? &plan->current->args[index] : NULL;
}

const clrec_arg *clrec_plan_find_arg(const clrec_plan *plan, const char *name)
{
    for (size_t i = 0; plan && name && i < plan->current->info.arg_count; i++)
        if (strcmp(plan->current->args[i].name, name) == 0)
            return &plan->current->args[i];
    return NULL;
}

const clrec_variable *clrec_plan_param(const clrec_plan *plan, size_t index)
{
    if (!plan || index >= plan->current->info.param_count)
        return NULL;
    return &plan->current->variables[plan->current->info.dim_count + index];
}

const clrec_variable *clrec_plan_dim(const clrec_plan *plan, size_t index)
{
    return plan && index < plan->current->info.dim_count ? &plan->current->variables[index] : NULL;
}

const clrec_variable *clrec_plan_find_variable(const clrec_plan *plan, const char *name)
{
    if (!plan || !name)
        return NULL;
    const clr_shape_plan *shape_plan = plan->current;
    for (size_t i = 0; i < shape_plan->info.dim_count + shape_plan->info.param_count; i++)
        if (strcmp(shape_plan->variables[i].name, name) == 0)
            return &shape_plan->variables[i];
    return NULL;
}

const clr_launch *clr_plan_launch(const clrec_plan *plan)
{
    return plan->current->candidate.launch;
}

clr_env *clr_plan_env(const clrec_plan *plan)
{
    return plan->current->candidate.env;
}

const clr_record *clr_plan_record(const clrec_plan *plan)
{
    return &plan->current->candidate.record;
}

cl_program clr_plan_program(const clrec_plan *plan)
{
    return plan->current->code->program;
}

const clr_binary *clr_plan_unverified_binary(const clrec_plan *plan)
{
    const clr_code *code = plan->current->code;
    return code->origin == CLREC_FROM_UNVERIFIED_BINARY ? &code->binary : NULL;
}

clr_store *clr_plan_store(const clrec_plan *plan)
{
    return plan->store->files;
}
