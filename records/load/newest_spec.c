#include "records/load/newest_spec.h"

#include "records/base/json.h"
#include "records/op/reader.h"

#include <stdio.h>
#include <string.h>

enum { MAX_NAMES = CLR_MAX_SHAPE_NAMES + CLR_MAX_PARAMS + CLR_MAX_HW_NAMES };

/* The variables of one rule, in the order in which it first reads them. */
typedef struct rule_scope {
    const clr_env *env;
    const json_t *defaults, *hw; /* for what the record's operation does not have */
    clr_arena *arena;
    clr_spec_value *result;
    const char **names;
    clr_value *slots;
    size_t count;
} rule_scope;

static const clr_value *find_in_env(const clr_env *env, const char *name)
{
    const clr_op *op = env->op;
    const clr_value *slot = env->slots;
    for (size_t i = 0; i < op->shape_count; i++, slot++)
        if (strcmp(op->shape_names[i], name) == 0)
            return slot;
    for (size_t i = 0; i < op->param_count; i++, slot++)
        if (strcmp(op->params[i].name, name) == 0)
            return slot;
    for (size_t i = 0; strncmp(name, "hw.", 3) == 0 && i < op->hw_count; i++, slot++)
        if (strcmp(op->hw_names[i], name + 3) == 0)
            return slot;
    return NULL;
}

static const json_t *find_in_excerpt(const rule_scope *scope, const char *name)
{
    if (strncmp(name, "hw.", 3) != 0)
        return json_object_get(scope->defaults, name);
    const json_t *value = scope->hw;
    char key[CLR_MAX_NAME_LENGTH + 1];
    for (const char *dot = name + 2; *dot; dot += 1 + strcspn(dot + 1, ".")) {
        snprintf(key, sizeof key, "%.*s", (int)strcspn(dot + 1, "."), dot + 1);
        value = json_object_get(value, key);
    }
    return value;
}

static clrec_status resolve(void *context, const char *name, size_t *slot, clrec_error *error)
{
    rule_scope *scope = context;
    for (*slot = 0; *slot < scope->count; ++*slot)
        if (strcmp(scope->names[*slot], name) == 0)
            return CLREC_OK;
    if (scope->count == MAX_NAMES)
        return clr_fail(error, CLREC_BAD_INPUT, "it reads more than %d names", MAX_NAMES);
    if (!(scope->names[scope->count++] = clr_arena_copy(scope->arena, name, strlen(name))))
        return clr_fail_memory(error);
    const clr_value *known = find_in_env(scope->env, name);
    if (known) {
        scope->result->reads_shape |= known < scope->env->params;
        scope->slots[*slot] = *known;
        return CLREC_OK;
    }
    const json_t *given = find_in_excerpt(scope, name);
    scope->result->applies &= given != NULL;
    return given ? clr_value_from_json(given, scope->arena, &scope->slots[*slot], error) : CLREC_OK;
}

clrec_status clr_newest_spec_evaluate(const json_t *newest_spec, const clr_record *record,
                                      const clr_env *env, const json_t *rule, clr_arena *arena,
                                      clr_spec_value *result, clrec_error *error)
{
    *result = (clr_spec_value){.applies = rule != NULL};
    if (!json_is_string(rule))
        return rule ? clr_value_from_json(rule, arena, &result->value, error) : CLREC_OK;
    bool same_model = clr_json_has_string(newest_spec, "model_key", record->identity.model_key.hex);
    rule_scope scope = {
        .env = env,
        .defaults = json_object_get(newest_spec, "shape"),
        .hw = same_model ? json_object_get(newest_spec, "hw") : NULL,
        .arena = arena,
        .result = result,
        .names = (const char **)clr_arena_alloc(arena, MAX_NAMES, sizeof *scope.names),
        .slots = clr_arena_alloc(arena, MAX_NAMES, sizeof *scope.slots),
    };
    if (!scope.names || !scope.slots)
        return clr_fail_memory(error);
    const clr_expr *expr = NULL;
    CLR_TRY(clr_expr_compile(json_string_value(rule), &(clr_scope){resolve, &scope}, arena, &expr,
                             error));
    return result->applies ? clr_expr_eval(expr, scope.slots, arena, &result->value, error)
                           : CLREC_OK;
}
