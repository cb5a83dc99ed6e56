/*
 * The device limits of clr_launch_check, as separate rules. A whole launch reads nearly every
 * parameter, but each limit reads few, and so has few combinations to evaluate. A change to either
 * side must be made to both: space_test.c checks that they agree.
 */
#include "tuner/space/rule.h"

#include <math.h>

static size_t to_size(clr_rule_evaluator *evaluator, const clr_value *value, bool may_be_negative)
{
    double number = 0;
    if (!clr_value_number(value, &number) || number != floor(number) ||
        (number < 0 && !may_be_negative))
        evaluator->failed = true;
    if (evaluator->failed || number < 0)
        return 0;
    uint64_t size =
        value->kind == CLR_VALUE_REAL ? (uint64_t)fmin(number, 0x1p62) : (uint64_t)value->integer;
    return size > SIZE_MAX ? SIZE_MAX : (size_t)size;
}

static double count_of(clr_rule_evaluator *evaluator, const clr_expr *expr)
{
    clr_value value = clr_evaluator_value(evaluator, expr);
    return (double)to_size(evaluator, &value, false);
}

static bool runs(clr_rule_evaluator *evaluator, const clr_step *step)
{
    clr_value when = step->when ? clr_evaluator_value(evaluator, step->when) : clr_value_bool(true);
    return clr_value_truth(&when);
}

/* The local size in one dimension. Where the driver chooses, returns 1 and increments *unset. */
static size_t local_size(clr_rule_evaluator *evaluator, const clr_step *step, size_t dim,
                         unsigned *unset)
{
    clr_value value = {.kind = CLR_VALUE_NONE};
    if (step->local[dim])
        value = clr_evaluator_value(evaluator, step->local[dim]);
    *unset += value.kind == CLR_VALUE_NONE;
    return value.kind == CLR_VALUE_NONE ? 1 : to_size(evaluator, &value, true);
}

static bool within(double amount, uint64_t limit)
{
    return !limit || amount <= (double)limit;
}

static bool some_step_runs(const clr_rule *rule, clr_rule_evaluator *evaluator)
{
    (void)rule;
    const clr_pipeline *pipeline = &evaluator->env->op->pipeline;
    bool some = false;
    for (size_t s = 0; s < pipeline->step_count; s++)
        some |= runs(evaluator, &pipeline->steps[s]);
    return some;
}

static bool local_divides(const clr_rule *rule, clr_rule_evaluator *evaluator)
{
    if (!runs(evaluator, rule->step))
        return true;
    unsigned unset = 0;
    size_t local = local_size(evaluator, rule->step, rule->item, &unset);
    clr_value value = clr_evaluator_value(evaluator, rule->step->global[rule->item]);
    size_t global = to_size(evaluator, &value, true);
    return global && local && global % local == 0;
}

static double group_items(clr_rule_evaluator *evaluator, const clr_step *step, unsigned *unset)
{
    double items = 1;
    for (size_t dim = 0; dim < step->dims; dim++)
        items *= (double)local_size(evaluator, step, dim, unset);
    return items;
}

static bool local_is_complete(const clr_rule *rule, clr_rule_evaluator *evaluator)
{
    unsigned unset = 0;
    if (runs(evaluator, rule->step))
        group_items(evaluator, rule->step, &unset);
    return unset == 0 || unset == rule->step->dims;
}

static bool group_fits(const clr_rule *rule, clr_rule_evaluator *evaluator)
{
    unsigned unset = 0;
    return !runs(evaluator, rule->step) ||
           within(group_items(evaluator, rule->step, &unset), evaluator->limits.work_group_size);
}

static bool side_fits(const clr_rule *rule, clr_rule_evaluator *evaluator)
{
    unsigned unset = 0;
    return !runs(evaluator, rule->step) ||
           within((double)local_size(evaluator, rule->step, rule->item, &unset),
                  evaluator->limits.work_item_sizes[rule->item]);
}

static bool local_memory_fits(const clr_rule *rule, clr_rule_evaluator *evaluator)
{
    if (!runs(evaluator, rule->step))
        return true;
    double bytes = 0;
    for (size_t a = 0; a < rule->step->arg_count; a++) {
        const clr_arg *arg = &evaluator->env->op->args[rule->step->args[a]];
        if (arg->kind == CLR_ARG_LOCAL)
            bytes += fmax(count_of(evaluator, arg->size), 1) * (double)clr_type_bytes(&arg->type);
    }
    return within(bytes, evaluator->limits.local_mem_bytes);
}

static bool passes_arg(const clr_op *op, const clr_step *step, size_t index)
{
    for (size_t a = 0; a < step->arg_count; a++) {
        const clr_arg *arg = &op->args[step->args[a]];
        if (step->args[a] == index || (arg->kind == CLR_ARG_ALIAS && arg->target == index))
            return true;
    }
    return false;
}

/* Whether the argument is allocated. A temporary that no running step takes is not. */
static bool is_made(clr_rule_evaluator *evaluator, size_t index)
{
    const clr_op *op = evaluator->env->op;
    bool made = op->args[index].access != CLR_TEMP;
    for (size_t s = 0; s < op->pipeline.step_count && !made; s++)
        made = passes_arg(op, &op->pipeline.steps[s], index) &&
               runs(evaluator, &op->pipeline.steps[s]);
    return made;
}

static double arg_bytes(clr_rule_evaluator *evaluator, size_t index)
{
    const clr_arg *arg = &evaluator->env->op->args[index];
    if (!is_made(evaluator, index))
        return 0;
    double count = count_of(evaluator, arg->kind == CLR_ARG_IMAGE ? arg->width : arg->size);
    if (arg->height)
        count *= count_of(evaluator, arg->height);
    if (arg->depth)
        count *= count_of(evaluator, arg->depth);
    return count * (double)clr_type_bytes(&arg->type);
}

static bool constant_fits(const clr_rule *rule, clr_rule_evaluator *evaluator)
{
    return within(arg_bytes(evaluator, rule->item), evaluator->limits.constant_mem_bytes);
}

static bool allocation_fits(const clr_rule *rule, clr_rule_evaluator *evaluator)
{
    uint64_t stated = evaluator->limits.alloc_bytes;
    return within(arg_bytes(evaluator, rule->item), stated ? stated : CLR_MAX_BUFFER_BYTES);
}

static bool image_fits(const clr_rule *rule, clr_rule_evaluator *evaluator)
{
    const clr_arg *arg = &evaluator->env->op->args[rule->item];
    const clr_expr *const sizes[] = {arg->width, arg->height, arg->depth};
    if (!is_made(evaluator, rule->item))
        return true;
    for (size_t axis = 0; axis < 3 && sizes[axis]; axis++)
        if (!within(count_of(evaluator, sizes[axis]),
                    clr_limits_image_size(&evaluator->limits, arg->image_type, axis)))
            return false;
    return true;
}

/* What a test is applied to, and so what it reads. */
typedef enum subject { UNIT, DIMENSION, SIDE, GROUP, LOCAL_ARGS, CONSTANT, MEMORY, IMAGE } subject;

static const struct test {
    clr_limit limit;
    subject subject;
    bool (*allows)(const clr_rule *rule, clr_rule_evaluator *evaluator);
} tests[] = {
    {CLR_LIMIT_GEOMETRY, UNIT, some_step_runs},
    {CLR_LIMIT_GEOMETRY, DIMENSION, local_divides},
    {CLR_LIMIT_GEOMETRY, GROUP, local_is_complete},
    {CLR_LIMIT_WORK_GROUP, GROUP, group_fits},
    {CLR_LIMIT_WORK_ITEMS, SIDE, side_fits},
    {CLR_LIMIT_LOCAL_MEM, LOCAL_ARGS, local_memory_fits},
    {CLR_LIMIT_CONSTANT_MEM, CONSTANT, constant_fits},
    {CLR_LIMIT_ALLOC, MEMORY, allocation_fits},
    {CLR_LIMIT_IMAGE, IMAGE, image_fits},
};

static void add_for_step(clr_rules *rules, subject about, clr_rule model)
{
    const clr_step *step = model.step;
    bool each = about == DIMENSION || about == SIDE;
    for (model.item = 0; model.item < (each ? step->dims : 1); model.item++) {
        clr_rule *rule = clr_rules_add(rules, model);
        clr_rule_read(rules, rule, step->when);
        if (about == DIMENSION)
            clr_rule_read(rules, rule, step->global[rule->item]);
        for (size_t dim = 0; dim < step->dims; dim++)
            if (about == GROUP || (each && dim == rule->item))
                clr_rule_read(rules, rule, step->local[dim]);
        for (size_t a = 0; about == LOCAL_ARGS && a < step->arg_count; a++)
            if (rules->op->args[step->args[a]].kind == CLR_ARG_LOCAL)
                clr_rule_read(rules, rule, rules->op->args[step->args[a]].size);
    }
}

static void add_for_arg(clr_rules *rules, subject about, clr_rule model)
{
    const clr_op *op = rules->op;
    const clr_arg *arg = &op->args[model.item];
    if (arg->kind == CLR_ARG_IMAGE ? about == CONSTANT
                                   : arg->kind != CLR_ARG_BUFFER || about == IMAGE ||
                                         (about == CONSTANT && !arg->constant))
        return;
    clr_rule *rule = clr_rules_add(rules, model);
    clr_rule_read(rules, rule, arg->size);
    clr_rule_read(rules, rule, arg->width);
    clr_rule_read(rules, rule, arg->height);
    clr_rule_read(rules, rule, arg->depth);
    for (size_t s = 0; arg->access == CLR_TEMP && s < op->pipeline.step_count; s++)
        if (passes_arg(op, &op->pipeline.steps[s], model.item))
            clr_rule_read(rules, rule, op->pipeline.steps[s].when);
}

static void add_for_unit(clr_rules *rules, clr_rule model)
{
    const clr_pipeline *pipeline = &rules->op->pipeline;
    for (size_t s = 0; s < pipeline->step_count; s++)
        if (!pipeline->steps[s].when)
            return;
    clr_rule *rule = clr_rules_add(rules, model);
    for (size_t s = 0; s < pipeline->step_count; s++)
        clr_rule_read(rules, rule, pipeline->steps[s].when);
}

void clr_rules_add_limits(clr_rules *rules)
{
    const clr_op *op = rules->op;
    for (const struct test *test = tests; test < tests + CLR_COUNT(tests); test++) {
        clr_rule model = {.allows = test->allows,
                          .source = op->constraint_count + test->limit - CLR_LIMIT_GEOMETRY};
        if (test->subject == UNIT) {
            add_for_unit(rules, model);
        } else if (test->subject >= CONSTANT) {
            for (; model.item < op->arg_count; model.item++)
                add_for_arg(rules, test->subject, model);
        } else {
            for (size_t s = 0; s < op->pipeline.step_count; s++) {
                model.step = &op->pipeline.steps[s];
                add_for_step(rules, test->subject, model);
            }
        }
    }
}
