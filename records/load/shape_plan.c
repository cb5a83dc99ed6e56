#include "records/load/shape_plan.h"

#include <stdlib.h>
#include <string.h>

static const clrec_arg_kind PUBLIC_KINDS[] = {
    [CLR_ARG_SCALAR] = CLREC_ARG_SCALAR,   [CLR_ARG_BUFFER] = CLREC_ARG_BUFFER,
    [CLR_ARG_LOCAL] = CLREC_ARG_LOCAL,     [CLR_ARG_IMAGE] = CLREC_ARG_IMAGE,
    [CLR_ARG_SAMPLER] = CLREC_ARG_SAMPLER, [CLR_ARG_ALIAS] = CLREC_ARG_ALIAS,
    [CLR_ARG_NULL] = CLREC_ARG_NULL,
};
_Static_assert(CLR_COUNT(PUBLIC_KINDS) == CLR_ARG_KIND_COUNT, "an argument kind has no row");

static const clrec_access PUBLIC_ACCESS[] = {
    [CLR_IN] = CLREC_IN,
    [CLR_OUT] = CLREC_OUT,
    [CLR_INOUT] = CLREC_INOUT,
    [CLR_TEMP] = CLREC_TEMP,
};

static clrec_step public_step(const clr_launch_step *step, clr_code *code)
{
    return (clrec_step){
        .kernel = clr_code_kernel(code, step)->handle,
        .dims = step->step->dims,
        .offset = step->has_offset ? step->offset : NULL,
        .global = step->global,
        .local = step->has_local ? step->local : NULL,
        .kernel_name = step->step->kernel,
        .args = step->step->args,
        .arg_count = step->step->arg_count,
    };
}

static clrec_arg public_arg(const clr_arg *arg, const clr_launch_arg *sized)
{
    return (clrec_arg){
        .name = arg->name,
        .kind = PUBLIC_KINDS[arg->kind],
        .access = arg->weight ? CLREC_WEIGHT : PUBLIC_ACCESS[arg->access],
        .used = sized->used,
        .scalar_type = arg->type.scalar,
        .lanes = arg->type.fields ? 1 : arg->type.lanes,
        .size_bytes = sized->bytes,
        .value = sized->value,
        .width = sized->width,
        .height = sized->height,
        .depth = sized->depth,
        .image_type = arg->image_type,
        .format = arg->format,
        .target = arg->target,
        .offset_bytes = sized->offset_bytes,
    };
}

static bool describe_variable(const clr_env *env, size_t slot, clr_arena *arena,
                              clrec_variable *variable)
{
    const clr_op *op = env->op;
    const clr_value *value = &env->slots[slot];
    variable->name =
        slot < op->shape_count ? op->shape_names[slot] : op->params[slot - op->shape_count].name;
    variable->is_integer = value->kind == CLR_VALUE_INT || value->kind == CLR_VALUE_BOOL;
    variable->integer = variable->is_integer ? value->integer : 0;
    clr_text text = {0};
    if (value->kind == CLR_VALUE_STRING)
        clr_text_add(&text, value->string);
    else
        clr_value_repr(&text, value);
    variable->text = text.failed ? NULL : clr_arena_copy(arena, text.data, text.size);
    clr_text_free(&text);
    return variable->text != NULL;
}

static bool describe(clr_shape_plan *shape_plan, const clr_candidate *candidate, const char *reason)
{
    const clr_launch *launch = candidate->launch;
    const clr_op *op = launch->op;
    clr_arena *arena = &shape_plan->arena;
    size_t variable_count = op->shape_count + op->param_count;
    shape_plan->steps = clr_arena_alloc(arena, launch->step_count, sizeof *shape_plan->steps);
    shape_plan->args = clr_arena_alloc(arena, op->arg_count, sizeof *shape_plan->args);
    shape_plan->bindings = clr_arena_alloc(arena, op->arg_count, sizeof *shape_plan->bindings);
    shape_plan->variables = clr_arena_alloc(arena, variable_count, sizeof *shape_plan->variables);
    shape_plan->info = (clrec_info){
        .name = op->name,
        .origin = candidate->same_model ? shape_plan->code->origin : CLREC_FROM_SIMILAR_DEVICE,
        .reason = clr_arena_copy(arena, reason, strlen(reason)),
        .compiled = shape_plan->code->origin == CLREC_FROM_SOURCE,
        .exact_shape = candidate->exact_shape,
        .tuned_time_ns = candidate->record.time_ns,
        .step_count = launch->step_count,
        .arg_count = op->arg_count,
        .param_count = op->param_count,
        .dim_count = op->shape_count,
    };
    if (!shape_plan->steps || !shape_plan->args || !shape_plan->bindings ||
        !shape_plan->variables || !shape_plan->info.reason)
        return false;
    for (size_t i = 0; i < launch->step_count; i++)
        shape_plan->steps[i] = public_step(&launch->steps[i], shape_plan->code);
    for (size_t i = 0; i < op->arg_count; i++)
        shape_plan->args[i] = public_arg(&op->args[i], &launch->args[i]);
    for (size_t i = 0; i < variable_count; i++)
        if (!describe_variable(candidate->env, i, arena, &shape_plan->variables[i]))
            return false;
    return true;
}

clrec_status clr_shape_plan_create(clr_candidate *candidate, clr_code *code, const char *reason,
                                   clr_shape_plan **shape_plan, clrec_error *error)
{
    clr_shape_plan *made = calloc(1, sizeof *made);
    if (!made)
        return clr_fail_memory(error);
    made->code = code;
    if (!describe(made, candidate, reason)) {
        clr_shape_plan_destroy(made);
        return clr_fail_memory(error);
    }
    made->candidate = *candidate;
    *candidate = (clr_candidate){0};
    *shape_plan = made;
    return CLREC_OK;
}

void clr_shape_plan_destroy(clr_shape_plan *shape_plan)
{
    clr_candidate_clear(&shape_plan->candidate);
    clr_arena_free(&shape_plan->arena);
    json_decref(shape_plan->asked);
    free(shape_plan);
}
