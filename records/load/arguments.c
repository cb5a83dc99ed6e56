/* Sets a plan's arguments by name, and passes them to its kernels. */
#include "records/load/handles.h"

static const clr_arg *declared(const clrec_plan *plan, size_t index)
{
    return &plan->current->candidate.launch->op->args[index];
}

static clrec_status find(const clrec_plan *plan, const char *name, size_t *index,
                         clrec_error *error)
{
    if (!plan || !name)
        return clr_fail(error, CLREC_BAD_INPUT, "the plan and the argument's name cannot be NULL");
    const clrec_arg *arg = clrec_plan_find_arg(plan, name);
    if (arg) {
        *index = (size_t)(arg - plan->current->args);
        return CLREC_OK;
    }
    clr_text names = {0};
    for (size_t i = 0; i < plan->current->info.arg_count; i++)
        clr_text_printf(&names, "%s%s", i ? ", " : "", declared(plan, i)->name);
    clr_error_set(error, CLREC_BAD_INPUT, "'%s' has no argument '%s'; it has %s", plan->name, name,
                  clr_text_string(&names));
    clr_text_free(&names);
    return CLREC_BAD_INPUT;
}

clrec_status clrec_plan_set_mem(clrec_plan *plan, const char *name, cl_mem memory,
                                clrec_error *error)
{
    size_t index = 0;
    CLR_TRY(find(plan, name, &index, error));
    const clr_arg *arg = declared(plan, index);
    if (arg->kind == CLR_ARG_ALIAS)
        return clr_fail(error, CLREC_BAD_INPUT, "'%s' is an alias; give its memory to '%s'", name,
                        declared(plan, arg->target)->name);
    if (!clr_arg_kind_is_memory(arg->kind))
        return clr_fail(error, CLREC_BAD_INPUT, "'%s' is neither a buffer nor an image", name);
    clr_binding *binding = plan->current->bindings[index];
    if (binding->given.handle == memory)
        return CLREC_OK;
    plan->prepared = false;
    return clr_binding_give(binding, plan->loader.context, memory, error);
}

static clrec_status check_value(const clr_arg *arg, size_t size_bytes, size_t wanted_bytes,
                                clrec_error *error)
{
    const size_t *slots = NULL;
    if (arg->kind != CLR_ARG_SCALAR)
        return clr_fail(error, CLREC_BAD_INPUT, "'%s' is not a scalar", arg->name);
    if (clr_expr_slots(arg->value, &slots))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "'%s' is '%s', which the plan works out; reshape the plan instead",
                        arg->name, clr_expr_text(arg->value));
    if (size_bytes != wanted_bytes)
        return clr_fail(error, CLREC_BAD_INPUT, "'%s' takes %zu bytes, not %zu", arg->name,
                        wanted_bytes, size_bytes);
    return CLREC_OK;
}

clrec_status clrec_plan_set_value(clrec_plan *plan, const char *name, const void *value,
                                  size_t size_bytes, clrec_error *error)
{
    size_t index = 0;
    CLR_TRY(find(plan, name, &index, error));
    const clrec_arg *arg = &plan->current->args[index];
    /* A scalar that no step uses at this shape has no size yet. */
    size_t wanted_bytes = arg->used && value ? arg->size_bytes : size_bytes;
    CLR_TRY(check_value(declared(plan, index), size_bytes, wanted_bytes, error));

    clr_text *kept = &plan->current->bindings[index]->value;
    size_t old_bytes = kept->size;
    kept->size = 0;
    clr_text_append(kept, value, value ? size_bytes : 0);
    if (kept->failed) {
        kept->failed = false;
        kept->size = old_bytes;
        return clr_fail_memory(error);
    }
    plan->prepared = false;
    return CLREC_OK;
}

static clrec_status memory_of(const clrec_plan *plan, size_t index, cl_mem *handle,
                              clrec_error *error)
{
    const clr_shape_plan *shape_plan = plan->current;
    const clr_launch_arg *sized = shape_plan->candidate.launch->args;
    const clr_arg *arg = declared(plan, index);
    size_t owner = arg->kind == CLR_ARG_ALIAS ? arg->target : index;
    const clr_held_memory *memory = NULL;
    CLR_TRY(clr_binding_memory(shape_plan->bindings[owner], plan->loader.context,
                               plan->loader.store, declared(plan, owner), &sized[owner], &memory,
                               error));
    *handle = memory->handle;
    if (owner == index || !arg->offset)
        return CLREC_OK;
    return clr_binding_part(shape_plan->bindings[index], memory, &sized[index], handle, error);
}

static clrec_status set_argument(const clrec_plan *plan, const clrec_step *step, cl_uint position,
                                 clrec_error *error)
{
    size_t index = step->args[position];
    const clr_arg *arg = declared(plan, index);
    clr_binding *binding = plan->current->bindings[index];
    size_t size_bytes = plan->current->args[index].size_bytes;
    const void *value = NULL;
    cl_mem memory = NULL;
    switch (arg->kind) {
    case CLR_ARG_SCALAR:
        if (binding->value.size)
            CLR_TRY(check_value(arg, binding->value.size, size_bytes, error));
        value = binding->value.size ? binding->value.data : plan->current->args[index].value;
        break;
    case CLR_ARG_LOCAL:
        break;
    case CLR_ARG_SAMPLER:
        CLR_TRY(clr_binding_sampler(binding, plan->loader.context, arg, error));
        value = &binding->sampler;
        size_bytes = sizeof binding->sampler;
        break;
    default:
        if (arg->kind != CLR_ARG_NULL)
            CLR_TRY(memory_of(plan, index, &memory, error));
        value = &memory;
        size_bytes = sizeof memory;
    }
    cl_int code = clSetKernelArg(step->kernel, position, size_bytes, value);
    if (code != CL_SUCCESS)
        return clr_fail_cl(error, code, "setting '%s' as argument %u of %s", arg->name, position,
                           step->kernel_name);
    return CLREC_OK;
}

clrec_status clrec_plan_prepare(clrec_plan *plan, clrec_error *error)
{
    if (!plan)
        return clr_fail(error, CLREC_BAD_INPUT, "clrec_plan_prepare: plan cannot be NULL");
    plan->prepared = false;
    const clr_shape_plan *shape_plan = plan->current;
    for (size_t i = 0; i < shape_plan->info.step_count; i++)
        for (cl_uint position = 0; position < shape_plan->steps[i].arg_count; position++)
            CLR_TRY(set_argument(plan, &shape_plan->steps[i], position, error));
    plan->prepared = true;
    return CLREC_OK;
}
