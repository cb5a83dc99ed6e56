#include "records/load/similar.h"

#include "records/device/matrix.h"

#include <math.h>
#include <string.h>

static bool same_chip(const clr_identity *a, const clr_identity *b)
{
    return strcmp(a->name, b->name) == 0 && a->adreno_model == b->adreno_model;
}

double clr_device_distance(const clr_identity *a, const clr_identity *b)
{
    if (strcmp(a->vendor, b->vendor) != 0)
        return -1;
    /* More than any distance between compute unit counts, so the same chip always comes first. */
    const double other_chip = 64;
    double units = fabs(log2((a->compute_units + 1.0) / (b->compute_units + 1.0)));
    return same_chip(a, b) ? units : other_chip + units;
}

static bool reads(const clr_expr *expr, size_t slot)
{
    const size_t *slots = NULL;
    size_t count = expr ? clr_expr_slots(expr, &slots) : 0;
    for (size_t i = 0; i < count; i++)
        if (slots[i] == slot)
            return true;
    return false;
}

/*
 * Whether the slot affects the code, launch or constraints. Its other uses only matter in tuning.
 */
static bool affects_variant(const clr_op *op, size_t slot)
{
    bool found = reads(op->compiler, slot);
    for (size_t i = 0; i < op->define_count; i++)
        found |= reads(op->defines[i].value, slot);
    for (size_t i = 0; i < op->constraint_count; i++)
        found |= reads(op->constraints[i], slot);
    for (const clr_arg *arg = op->args; arg < op->args + op->arg_count; arg++)
        found |= reads(arg->size, slot) || reads(arg->value, slot) || reads(arg->width, slot) ||
                 reads(arg->height, slot) || reads(arg->depth, slot) || reads(arg->offset, slot);
    for (size_t i = 0; i < op->pipeline.step_count; i++) {
        const clr_step *step = &op->pipeline.steps[i];
        found |= reads(step->when, slot);
        for (unsigned d = 0; d < step->dims; d++)
            found |= reads(step->global[d], slot) || reads(step->local[d], slot) ||
                     reads(step->offset[d], slot);
    }
    return found;
}

/* Gives the slot the target's value, if plain queries tell it. */
static bool replace(clr_env *env, const char *name, const clr_device_info *target, clr_value *slot)
{
    const clr_limits *limits = &target->limits;
    const struct {
        const char *name;
        uint64_t value;
    } numbers[] = {
        {"compute_units", target->identity.compute_units},
        {"max_work_group_size", limits->work_group_size},
        {"local_mem_bytes", limits->local_mem_bytes},
        {"usable_local_mem_bytes",
         clr_target_usable_local_bytes(&target->architecture, limits->local_mem_bytes)},
    };
    for (size_t i = 0; i < CLR_COUNT(numbers); i++)
        if (strcmp(name, numbers[i].name) == 0 && numbers[i].value) {
            *slot = clr_value_int((int64_t)numbers[i].value);
            return true;
        }
    if (strcmp(name, "device.type") == 0 && target->type) {
        *slot = (clr_value){
            .kind = CLR_VALUE_STRING, .count = strlen(target->type), .string = target->type};
        return true;
    }
    if (strcmp(name, "max_work_item_sizes") != 0 || !limits->work_item_sizes[0])
        return false;
    clr_value *items = clr_arena_alloc(&env->arena, 3, sizeof *items);
    if (!items)
        return false;
    for (size_t i = 0; i < 3; i++)
        items[i] = clr_value_int((int64_t)limits->work_item_sizes[i]);
    *slot = (clr_value){.kind = CLR_VALUE_LIST, .count = 3, .items = items};
    return true;
}

/* Narrows hw.matrix_vias to those that the target's architecture has too, if that is known. */
static bool narrow_matrix_vias(clr_env *env, const clr_target *architecture, clr_value *slot)
{
    if (slot->kind != CLR_VALUE_LIST || !slot->count)
        return slot->kind == CLR_VALUE_LIST;
    clr_value *kept = clr_arena_alloc(&env->arena, slot->count, sizeof *kept);
    if (!kept || !architecture->vendor)
        return false;
    size_t count = 0;
    for (const clr_value *via = slot->items; via < slot->items + slot->count; via++)
        if (via->kind == CLR_VALUE_STRING && clr_target_has_matrix_via(architecture, via->string))
            kept[count++] = *via;
    *slot = (clr_value){.kind = CLR_VALUE_LIST, .count = count, .items = kept};
    return true;
}

static bool carries_over(const char *name, const clr_identity *tuned_on, const clr_identity *here)
{
    if (same_chip(tuned_on, here) || strcmp(name, "device.vendor") == 0)
        return true;
    /* Every GPU of these two vendors has 32 lanes. */
    bool one_width = strstr(here->vendor, "NVIDIA") || strstr(here->vendor, "Apple");
    return one_width && (strcmp(name, "warp_size") == 0 || strcmp(name, "warp_sizes") == 0);
}

const char *clr_env_retarget(clr_env *env, const clr_identity *tuned_on,
                             const clr_device_info *target)
{
    const clr_op *op = env->op;
    for (size_t i = 0; i < op->hw_count; i++) {
        const char *name = op->hw_names[i];
        size_t slot = op->shape_count + op->param_count + i;
        if (strcmp(name, "matrix_vias") == 0 && !same_chip(tuned_on, &target->identity) &&
            narrow_matrix_vias(env, &target->architecture, &env->slots[slot]))
            continue;
        if (!replace(env, name, target, &env->slots[slot]) &&
            !carries_over(name, tuned_on, &target->identity) && affects_variant(op, slot))
            return name;
    }
    return NULL;
}
