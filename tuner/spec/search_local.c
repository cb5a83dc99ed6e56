/*
 * Rewrites a spec so that the work-group sizes which it fixes, or leaves to the driver, become
 * parameters to search. See clr_spec_search_local in spec.h.
 */
#include "records/op/env.h"
#include "records/op/reader.h"
#include "support/base/alloc.h"
#include "tuner/spec/spec.h"

#include <stdio.h>

typedef struct rewriter {
    const clr_op *op;
    const char *stem; /* of the new parameters' names */
    json_t *document;
    json_t *given; /* the new parameters' values for the spec's own sizes */
    size_t added;
} rewriter;

static json_t *texts_of(const clr_expr *const *sizes, unsigned dims)
{
    json_t *list = sizes[0] ? clr_must(json_array()) : NULL;
    for (unsigned d = 0; list && d < dims; d++)
        json_array_append_new(list, json_string(clr_expr_text(sizes[d])));
    return list;
}

/* The steps with everything written out that a spec may leave to defaults. */
static json_t *steps_of(const clr_op *op, const clr_pipeline *unit)
{
    json_t *steps = clr_must(json_array());
    for (const clr_step *step = unit->steps; step < unit->steps + unit->step_count; step++) {
        json_t *args = clr_must(json_array());
        for (size_t a = 0; a < step->arg_count; a++)
            json_array_append_new(args, json_string(op->args[step->args[a]].name));
        json_array_append_new(
            steps, clr_must(json_pack("{s:s, s:s*, s:o, s:o*, s:o*, s:o}", "kernel", step->kernel,
                                      "when", step->when ? clr_expr_text(step->when) : NULL,
                                      "global", texts_of(step->global, step->dims), "local",
                                      texts_of(step->local, step->dims), "offset",
                                      texts_of(step->offset, step->dims), "args", args)));
    }
    return steps;
}

static void set_steps(json_t *owner, json_t *steps)
{
    static const char *const keys[] = {"kernel", "global", "local", "offset"};
    for (size_t i = 0; i < CLR_COUNT(keys); i++)
        json_object_del(owner, keys[i]);
    json_object_set_new(owner, "steps", steps);
}

/* Keeps the spec's own launch as the reference, since other sizes may break the kernel. */
static void keep_reference(const clr_op *op, json_t *document)
{
    if (op->reference_kind == CLR_REFERENCE_EXPECT ||
        (op->reference_kind == CLR_REFERENCE_EACH_OTHER && op->param_count))
        return;
    if (op->reference_kind == CLR_REFERENCE_EACH_OTHER)
        json_object_set_new(document, "reference", json_object());
    json_t *reference = json_object_get(document, "reference");
    json_object_del(reference, "args");
    set_steps(reference, steps_of(op, op->reference_kind == CLR_REFERENCE_KERNEL ? &op->reference
                                                                                 : &op->pipeline));
}

static json_t *member(json_t *document, const char *key, json_t *(*create)(void))
{
    if (json_is_null(json_object_get(document, key)) || !json_object_get(document, key))
        json_object_set_new(document, key, clr_must(create()));
    return json_object_get(document, key);
}

/* The spec's own size at the default shape: 0 if the driver chooses, 1 if it needs a device. */
static json_int_t given_size(const clr_op *op, const clr_expr *size)
{
    clr_env *env = NULL;
    clr_arena scratch = {0};
    const size_t *slots;
    clr_value value = clr_value_int(size != NULL);
    double number = 1;
    if (size && (!clr_expr_slots(size, &slots) || !clr_env_create(op, NULL, NULL, &env, NULL)) &&
        clr_expr_eval(size, env ? env->slots : NULL, &scratch, &value, NULL) != CLREC_OK)
        value = clr_value_int(1);
    clr_value_number(&value, &number);
    clr_env_destroy(env);
    clr_arena_free(&scratch);
    return number >= 0 && number < 0x1p31 ? (json_int_t)number : 1;
}

static void add_param(rewriter *r, const clr_step *step, unsigned d, const char *name)
{
    const char *global = clr_expr_text(step->global[d]);
    const char *when = step->when ? clr_expr_text(step->when) : NULL;
    bool varies = clr_reads_param(r->op, step->global[d]);
    json_t *constraints = member(r->document, "constraints", json_array);
    clr_text values = {0};
    clr_text_printf(&values,
                    "%s[_size for _size in range(1, 1 + min(hw.max_work_group_size or 256, "
                    "(hw.max_work_item_sizes or [256, 256, 64])[%u]))",
                    step->local[0] ? "" : "[0] + ", d);
    if (!varies)
        clr_text_printf(&values, " if (%s) %% _size == 0", global);
    clr_text_add(&values, "]");
    json_object_set_new(member(r->document, "params", json_object), name,
                        json_string(clr_text_string(&values)));
    clr_text_free(&values);
    if (varies)
        json_array_append_new(constraints,
                              json_sprintf("%s <= 1 or (%s) %% %s == 0", name, global, name));
    /* A step that is off has one size, so that no variant is timed twice. */
    if (when)
        json_array_append_new(constraints,
                              json_sprintf("(%s) or %s == %d", when, name, step->local[0] != NULL));
    json_object_set_new(r->given, name, json_integer(given_size(r->op, step->local[d])));
    r->added++;
}

static void rewrite_step(rewriter *r, size_t s, json_t *out)
{
    const clr_step *step = &r->op->pipeline.steps[s];
    for (unsigned d = 0; d < step->dims; d++)
        if (clr_reads_param(r->op, step->local[d]))
            return;
    json_t *local = clr_must(json_array());
    json_t *constraints = member(r->document, "constraints", json_array);
    clr_text product = {0};
    char names[3][CLR_MAX_NAME_LENGTH];
    for (unsigned d = 0; d < step->dims; d++) {
        if (r->op->pipeline.step_count > 1)
            snprintf(names[d], sizeof names[d], "%s%zu_%c", r->stem, s, "xyz"[d]);
        else
            snprintf(names[d], sizeof names[d], "%s_%c", r->stem, "xyz"[d]);
        add_param(r, step, d, names[d]);
        json_array_append_new(local, json_sprintf(step->local[0] ? "%s" : "%s or None", names[d]));
        clr_text_printf(&product, "%s%s", d ? " * " : "", names[d]);
        if (d && !step->local[0])
            json_array_append_new(constraints,
                                  json_sprintf("(%s == 0) == (%s == 0)", names[0], names[d]));
    }
    if (step->dims > 1)
        json_array_append_new(constraints, json_sprintf("%s <= (hw.max_work_group_size or 256)",
                                                        clr_text_string(&product)));
    clr_text_free(&product);
    json_object_set_new(out, "local", local);
}

static void rewrite(rewriter *r)
{
    json_t *steps = steps_of(r->op, &r->op->pipeline);
    for (size_t s = 0; s < r->op->pipeline.step_count; s++)
        rewrite_step(r, s, json_array_get(steps, s));
    set_steps(r->document, steps);
    keep_reference(r->op, r->document);
    json_t *start = member(r->document, "start", json_array);
    if (!r->op->param_count && !json_array_size(start))
        json_array_append_new(start, json_object());
    for (size_t i = 0; i < json_array_size(start); i++)
        json_object_update(json_array_get(start, i), r->given);
}

/*
 * Whether the new parameters' names are unused. One that the source has would become a macro, and
 * change the kernel.
 */
static bool names_are_free(const rewriter *r, const clr_op *op)
{
    if (op->param_count != r->op->param_count + r->added)
        return false;
    for (size_t p = r->op->param_count; p < op->param_count; p++)
        if (op->params[p].in_source)
            return false;
    return true;
}

clrec_status clr_spec_search_local(clr_spec *spec, clrec_error *error)
{
    static const char *const stems[] = {"local", "work_group", "searched_local", "cltuner_local"};
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < CLR_COUNT(stems); i++) {
        rewriter r = {spec->op, stems[i], clr_must(json_deep_copy(spec->op->document)),
                      clr_must(json_object()), 0};
        rewrite(&r);
        clr_op *op;
        status = clr_op_parse(r.document, &op, error);
        json_decref(r.document);
        json_decref(r.given);
        if (status == CLREC_OK && r.added && names_are_free(&r, op)) {
            clr_op_destroy(spec->op);
            spec->op = op;
            spec->searches_local = true;
            return CLREC_OK;
        }
        clr_op_destroy(op);
        if (!r.added)
            return clr_fail(error, CLREC_BAD_INPUT,
                            "the local sizes of %s are parameters already; add to their values",
                            spec->op->name);
    }
    return status != CLREC_OK ? status
                              : clr_fail(error, CLREC_BAD_INPUT,
                                         "the source uses every name that the local sizes could "
                                         "have; make them parameters in the spec");
}
