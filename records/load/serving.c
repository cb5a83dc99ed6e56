#include "records/load/serving.h"

#include "records/base/json.h"
#include "records/load/newest_spec.h"

/* One variant being held against one spec. */
typedef struct spec_check {
    const clr_record *record; /* may be NULL */
    clr_env *env;
    const json_t *newest_spec; /* or NULL for the record's own */
    clr_env *home;             /* at the record's own shape; made when first needed */
    clr_arena arena;
    bool reads_shape; /* some rule that was applied does */
    clr_objection objection;
} spec_check;

static void spec_check_clear(spec_check *self)
{
    clr_env_destroy(self->home);
    clr_arena_free(&self->arena);
}

/* An expression that gives one value stands for a list of it. */
static bool list_holds(const clr_value *list, const clr_value *value)
{
    if (list->kind != CLR_VALUE_LIST)
        return clr_value_equal(list, value);
    for (size_t i = 0; i < list->count; i++)
        if (clr_value_equal(&list->items[i], value))
            return true;
    return false;
}

static clrec_status own_list(spec_check *self, const clr_env *env, size_t param,
                             clr_spec_value *list, clrec_error *why)
{
    const clr_expr *values = env->op->params[param].values;
    const size_t *slots = NULL;
    *list = (clr_spec_value){.applies = true};
    for (size_t i = clr_expr_slots(values, &slots); i-- > 0;)
        list->reads_shape |= slots[i] < env->op->shape_count;
    return clr_expr_eval(values, env->slots, &self->arena, &list->value, why);
}

static clrec_status list_at(spec_check *self, const clr_env *env, size_t param,
                            clr_spec_value *list, clrec_error *why)
{
    if (!self->newest_spec)
        return own_list(self, env, param, list, why);
    const json_t *lists = json_object_get(self->newest_spec, "params");
    return clr_newest_spec_evaluate(self->newest_spec, self->record, env,
                                    json_object_get(lists, env->op->params[param].name),
                                    &self->arena, list, why);
}

/*
 * `cltuner build --params` takes values that no list has. Such a value was the user's own choice,
 * and stands wherever the list is what it is at the record's shape.
 */
static clrec_status was_chosen_by_hand(spec_check *self, size_t param, const clr_value *list,
                                       bool *chosen, clrec_error *why)
{
    const clr_record *record = self->record;
    if (!self->home)
        CLR_TRY(clr_env_create(self->env->op, record->shape, record->hw, &self->home, why));
    clr_spec_value own, at_home;
    CLR_TRY(own_list(self, self->home, param, &own, why));
    CLR_TRY(list_at(self, self->home, param, &at_home, why));
    *chosen =
        !list_holds(&own.value, &self->env->params[param]) && clr_value_equal(&at_home.value, list);
    return CLREC_OK;
}

static clrec_status check_value(spec_check *self, size_t param, clrec_error *why)
{
    const clr_param *described = &self->env->op->params[param];
    const clr_value *value = &self->env->params[param];
    const size_t *slots = NULL;
    /* A record's own constant list either holds its value or was overridden by hand. */
    if (self->record && !self->newest_spec && !clr_expr_slots(described->values, &slots))
        return CLREC_OK;
    clr_spec_value list;
    CLR_TRY(list_at(self, self->env, param, &list, why));
    self->reads_shape |= list.applies && list.reads_shape;
    bool allowed = !list.applies || list_holds(&list.value, value);
    if (!allowed && self->record)
        CLR_TRY(was_chosen_by_hand(self, param, &list.value, &allowed, why));
    if (allowed)
        return CLREC_OK;
    clr_text text = {0};
    clr_value_repr(&text, value);
    clr_error_set(why, CLREC_NOT_FOUND, "%s=%.80s is not among the %sspec's values for this shape",
                  described->name, clr_text_string(&text), self->newest_spec ? "newest " : "");
    clr_text_free(&text);
    return CLREC_NOT_FOUND;
}

static clrec_status check_values(spec_check *self, clrec_error *why)
{
    bool only_guide = self->newest_spec ? clr_json_flag(self->newest_spec, CLR_LISTS_ONLY_GUIDE)
                                        : self->env->op->lists_only_guide;
    self->objection = CLR_OBJECTION_VALUE;
    for (size_t p = 0; !only_guide && p < self->env->op->param_count; p++) {
        clr_arena_reset(&self->arena);
        CLR_TRY(check_value(self, p, why));
    }
    return CLREC_OK;
}

static bool array_has(const json_t *array, const json_t *item)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_equal(json_array_get(array, i), item))
            return true;
    return false;
}

static clrec_status check_newest_spec(spec_check *self, clrec_error *why)
{
    const json_t *own = json_object_get(self->env->op->document, "constraints");
    const json_t *constraints = json_object_get(self->newest_spec, "constraints");
    self->objection = CLR_OBJECTION_CONSTRAINT;
    for (size_t i = 0; i < json_array_size(constraints); i++) {
        const json_t *constraint = json_array_get(constraints, i);
        if (array_has(own, constraint))
            continue;
        clr_spec_value holds;
        clr_arena_reset(&self->arena);
        CLR_TRY(clr_newest_spec_evaluate(self->newest_spec, self->record, self->env, constraint,
                                         &self->arena, &holds, why));
        self->reads_shape |= holds.applies && holds.reads_shape;
        if (holds.applies && !clr_value_truth(&holds.value))
            return clr_fail(why, CLREC_NOT_FOUND, "the newest spec's constraint '%s' does not hold",
                            json_is_string(constraint) ? json_string_value(constraint) : "False");
    }
    return check_values(self, why);
}

static clrec_status check_specs(spec_check *self, clrec_error *why)
{
    const clr_expr *broken = NULL;
    self->objection = CLR_OBJECTION_CONSTRAINT;
    CLR_TRY(clr_env_check(self->env, &broken, why));
    if (broken)
        return clr_fail(why, CLREC_NOT_FOUND, "the constraint '%s' does not hold",
                        clr_expr_text(broken));
    CLR_TRY(check_values(self, why));
    self->newest_spec = self->record ? self->record->newest_spec : NULL;
    return self->newest_spec ? check_newest_spec(self, why) : CLREC_OK;
}

bool clr_refutation_covers(const json_t *refutation, const json_t *shape)
{
    return clr_json_flag(refutation, "every_shape") ||
           json_equal(json_object_get(refutation, "shape"), shape);
}

static clrec_status fail_refuted(const json_t *refutation, bool covers, clrec_error *why)
{
    clr_text shape = {0};
    clr_json_assignments(&shape, json_object_get(refutation, "shape"));
    clr_error_set(why, CLREC_NOT_FOUND, "its variant was wrong%s%s (%s)%s",
                  shape.size ? " at " : "", clr_text_string(&shape),
                  clr_json_string(refutation, "message", ""),
                  covers ? "" : ", so it serves only the shapes where it passed");
    clr_text_free(&shape);
    return CLREC_NOT_FOUND;
}

/* The shapes that passed did so on the record's model, and say nothing for another. */
static clrec_status check_refutations(const clr_record *record, const clr_digest *model_key,
                                      const json_t *shape, clrec_error *why)
{
    for (size_t i = 0; i < json_array_size(record->refuted); i++) {
        const json_t *refutation = json_array_get(record->refuted, i);
        bool on_own_model = clr_refutation_is_on(refutation, &record->identity.model_key);
        if (!on_own_model && !clr_refutation_is_on(refutation, model_key))
            continue;
        bool covers = clr_refutation_covers(refutation, shape);
        bool passed = json_equal(shape, record->shape) || array_has(record->passed, shape);
        if (covers || !passed || !on_own_model)
            return fail_refuted(refutation, covers, why);
    }
    return CLREC_OK;
}

clrec_status clr_may_serve(const clr_record *record, const clr_digest *model_key, clr_env *env,
                           clr_objection *objection, clrec_error *why)
{
    spec_check self = {.record = record, .env = env};
    clrec_status status = check_specs(&self, why);
    if (status == CLREC_OK && record) {
        self.objection = CLR_OBJECTION_REFUTED;
        status = check_refutations(record, model_key, env->shape, why);
    }
    if (objection)
        *objection = self.objection;
    spec_check_clear(&self);
    return status;
}

clrec_status clr_spec_narrows(const clr_record *record, clr_env *home, const json_t *newest_spec,
                              bool *narrows, clrec_error *error)
{
    spec_check self = {.record = record, .env = home, .newest_spec = newest_spec};
    clrec_error why;
    clrec_status status = newest_spec ? check_newest_spec(&self, &why) : check_values(&self, &why);
    *narrows = status != CLREC_OK || self.reads_shape;
    spec_check_clear(&self);
    return status == CLREC_NO_MEMORY ? clr_fail_memory(error) : CLREC_OK;
}
