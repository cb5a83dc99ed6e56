#include "records/op/launch.h"

#include "records/op/macros.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static clrec_status evaluate(clr_env *env, const clr_expr *expr, clr_value *value,
                             clrec_error *error)
{
    clr_arena_reset(&env->scratch);
    return clr_expr_eval(expr, env->slots, &env->scratch, value, error);
}

static clrec_status wrong_value(const clr_expr *expr, const clr_value *value, const char *why,
                                const char *detail, clrec_error *error)
{
    if (!error)
        return CLREC_BAD_INPUT;
    clr_text text = {0};
    clr_value_repr(&text, value);
    clrec_status status = clr_fail(error, CLREC_BAD_INPUT, "\"%.200s\" gives %.200s, which %s%s",
                                   clr_expr_text(expr), clr_text_string(&text), why, detail);
    clr_text_free(&text);
    return status;
}

static clrec_status whole(const clr_expr *expr, const clr_value *value, int64_t *number,
                          clrec_error *error)
{
    if (value->kind == CLR_VALUE_INT || value->kind == CLR_VALUE_BOOL)
        *number = value->integer;
    else if (value->kind != CLR_VALUE_REAL)
        return wrong_value(expr, value, "is not a number", "", error);
    else if (value->real != floor(value->real))
        return wrong_value(expr, value, "is not a whole number", "; use // or ceil_div", error);
    else
        *number = (int64_t)fmax(fmin(value->real, 0x1p62), -0x1p62);
    return CLREC_OK;
}

static size_t clamped(int64_t number)
{
    return number < 0 ? 0 : (uint64_t)number > SIZE_MAX ? SIZE_MAX : (size_t)number;
}

static size_t product(size_t a, size_t b)
{
    return b && a > SIZE_MAX / b ? SIZE_MAX : a * b;
}

static clrec_status evaluate_count(clr_env *env, const clr_expr *expr, size_t *count,
                                   clrec_error *error)
{
    clr_value value;
    int64_t number = 0;
    CLR_TRY(evaluate(env, expr, &value, error));
    CLR_TRY(whole(expr, &value, &number, error));
    *count = clamped(number);
    return number < 0 ? wrong_value(expr, &value, "is negative", "", error) : CLREC_OK;
}

/* A size under 1 becomes 0, for clr_launch_check to reject. */
static clrec_status evaluate_work_size(clr_env *env, const clr_expr *expr, size_t *size,
                                       unsigned *nones, clrec_error *error)
{
    clr_value value;
    int64_t number = 0;
    CLR_TRY(evaluate(env, expr, &value, error));
    if (nones && value.kind == CLR_VALUE_NONE)
        ++*nones;
    else
        CLR_TRY(whole(expr, &value, &number, error));
    *size = clamped(number);
    return CLREC_OK;
}

/* On failure, *key is that of the expression at fault. A step that is off keeps a NULL `step`. */
static clrec_status evaluate_step(clr_env *env, const clr_step *step, clr_launch_step *out,
                                  const char **key, clrec_error *error)
{
    clr_value runs = clr_value_int(1);
    *key = "when";
    if (step->when)
        CLR_TRY(evaluate(env, step->when, &runs, error));
    if (!clr_value_truth(&runs))
        return CLREC_OK;
    *out = (clr_launch_step){
        .step = step, .global = {1, 1, 1}, .local = {1, 1, 1}, .has_offset = step->offset[0]};
    unsigned nones = 0;
    for (unsigned d = 0; d < step->dims; d++) {
        *key = "global";
        CLR_TRY(evaluate_work_size(env, step->global[d], &out->global[d], NULL, error));
        *key = "local";
        if (step->local[d])
            CLR_TRY(evaluate_work_size(env, step->local[d], &out->local[d], &nones, error));
        *key = "offset";
        if (step->offset[d])
            CLR_TRY(evaluate_count(env, step->offset[d], &out->offset[d], error));
    }
    out->has_local = step->local[0] && nones < step->dims;
    if (!out->has_local)
        out->local[0] = out->local[1] = out->local[2] = 1;
    return CLREC_OK;
}

void clr_step_prefix_error(const char *owner, const clr_pipeline *pipeline, const clr_step *step,
                           const char *key, clrec_error *error)
{
    if (pipeline->step_count > 1)
        clr_error_prefix(error, "%ssteps[%td].%s", owner, step - pipeline->steps, key);
    else
        clr_error_prefix(error, "%s%s", owner, key);
}

static clrec_status evaluate_steps(clr_env *env, clr_launch *launch, clr_launch_arg *args,
                                   clrec_error *error)
{
    const clr_op *op = env->op;
    const clr_pipeline *pipeline = launch->pipeline;
    clr_launch_step *steps = clr_arena_alloc(&launch->arena, pipeline->step_count, sizeof *steps);
    if (!steps)
        return clr_fail_memory(error);
    launch->steps = steps;
    for (size_t s = 0; s < pipeline->step_count; s++) {
        const clr_step *step = &pipeline->steps[s];
        const char *key;
        clrec_status status = evaluate_step(env, step, &steps[launch->step_count], &key, error);
        if (status != CLREC_OK) {
            clr_step_prefix_error(pipeline == &op->pipeline ? "" : "reference.", pipeline, step,
                                  key, error);
            return status;
        }
        if (!steps[launch->step_count].step)
            continue;
        launch->step_count++;
        for (size_t a = 0; a < step->arg_count; a++) {
            args[step->args[a]].used = true;
            if (op->args[step->args[a]].kind == CLR_ARG_ALIAS)
                args[op->args[step->args[a]].target].used = true;
        }
    }
    return CLREC_OK;
}

static clrec_status evaluate_scalar(clr_env *env, const clr_arg *arg, clr_arena *arena,
                                    clr_launch_arg *out, clrec_error *error)
{
    out->bytes = arg->hex ? arg->hex_bytes : clr_type_bytes(&arg->type);
    out->value = arg->hex;
    if (arg->hex)
        return CLREC_OK;
    unsigned char *bytes = clr_arena_alloc(arena, out->bytes, 1);
    if (!bytes)
        return clr_fail_memory(error);
    out->value = bytes;
    clr_value value;
    CLR_TRY(evaluate(env, arg->value, &value, error));
    bool list = value.kind == CLR_VALUE_LIST;
    if (list && value.count != clr_type_value_count(&arg->type))
        return wrong_value(arg->value, &value, "is not one number for each ",
                           arg->type.fields ? "field" : "lane", error);
    for (size_t i = 0; i < clr_type_value_count(&arg->type); i++) {
        clr_scalar_place place = clr_type_place(&arg->type, i);
        if (!clr_scalar_store(place.type, list ? &value.items[i] : &value, bytes + place.at))
            return wrong_value(arg->value, &value, "does not fit the type ", place.type->scalar,
                               error);
    }
    return CLREC_OK;
}

static clrec_status evaluate_alias(clr_env *env, const clr_arg *arg, size_t target_bytes,
                                   clr_launch_arg *out, clrec_error *error)
{
    size_t offset = 0, count = 0;
    if (arg->offset)
        CLR_TRY(evaluate_count(env, arg->offset, &offset, error));
    if (arg->size)
        CLR_TRY(evaluate_count(env, arg->size, &count, error));
    out->offset_bytes = product(offset, clr_type_bytes(&arg->type));
    size_t rest = out->offset_bytes < target_bytes ? target_bytes - out->offset_bytes : 0;
    out->bytes = arg->size ? product(count, clr_type_bytes(&arg->type)) : rest;
    if (arg->offset && (!out->bytes || out->bytes > rest))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "%zu bytes from byte %zu are not a part of %s, which has %zu", out->bytes,
                        out->offset_bytes, env->op->args[arg->target].name, target_bytes);
    return CLREC_OK;
}

static clrec_status evaluate_arg(clr_env *env, const clr_arg *arg, clr_launch *launch,
                                 clr_launch_arg *out, clrec_error *error)
{
    size_t count = 0;
    switch (arg->kind) {
    case CLR_ARG_SCALAR:
        return evaluate_scalar(env, arg, &launch->arena, out, error);
    case CLR_ARG_ALIAS:
        return evaluate_alias(env, arg, launch->args[arg->target].bytes, out, error);
    case CLR_ARG_IMAGE:
        CLR_TRY(evaluate_count(env, arg->width, &out->width, error));
        out->height = out->depth = 1;
        if (arg->height)
            CLR_TRY(evaluate_count(env, arg->height, &out->height, error));
        if (arg->depth)
            CLR_TRY(evaluate_count(env, arg->depth, &out->depth, error));
        count = product(product(out->width, out->height), out->depth);
        break;
    case CLR_ARG_BUFFER:
    case CLR_ARG_LOCAL:
        CLR_TRY(evaluate_count(env, arg->size, &count, error));
        /* OpenCL refuses an empty local block, though a variant may have no use for one. */
        count += arg->kind == CLR_ARG_LOCAL && !count;
        break;
    default:
        break;
    }
    out->bytes = product(count, clr_type_bytes(&arg->type));
    return CLREC_OK;
}

static bool is_data(const clr_arg *arg)
{
    return clr_arg_kind_is_memory(arg->kind) && arg->access != CLR_TEMP;
}

static clrec_status check_data(const clr_arg *arg, size_t bytes, clrec_error *error)
{
    if (!bytes)
        return clr_fail(error, CLREC_BAD_INPUT, "is empty at this shape, which OpenCL forbids");
    if (bytes >= (size_t)(SIZE_MAX / 2) || (uint64_t)bytes > CLR_MAX_BUFFER_BYTES)
        return clr_fail(error, CLREC_BAD_INPUT, "is larger than the limit of 1 TiB for a buffer");
    const clr_fill *fills[] = {&arg->fill, &arg->expect};
    for (size_t i = 0; i < CLR_COUNT(fills); i++)
        if (fills[i]->kind == CLR_FILL_BLOB && !fills[i]->repeats && fills[i]->blob_bytes != bytes)
            return clr_fail(error, CLREC_BAD_INPUT,
                            "has %zu %s values (%zu bytes) at this shape, but %s has %" PRIu64
                            " (%" PRIu64 " bytes)",
                            bytes / arg->type.scalar_bytes, arg->type.scalar, bytes, fills[i]->file,
                            fills[i]->blob_bytes / arg->type.scalar_bytes, fills[i]->blob_bytes);
    return CLREC_OK;
}

clr_digest clr_build_key(const clr_digest *pipeline_key, const char *macros)
{
    clr_hasher hasher;
    clr_hash_begin(&hasher, "build");
    clr_hash_string(&hasher, pipeline_key->hex);
    clr_hash_string(&hasher, macros);
    return clr_hash_end(&hasher);
}

static clrec_status evaluate_macros(clr_env *env, clr_launch *launch, clrec_error *error)
{
    clr_text macros = {0};
    clrec_status status = clr_macros_write(env, launch->pipeline, &macros, error);
    launch->macros = clr_arena_copy(&launch->arena, macros.data, macros.size);
    clr_text_free(&macros);
    if (status != CLREC_OK)
        return status;
    if (!launch->macros)
        return clr_fail_memory(error);
    launch->build_key = clr_build_key(&launch->pipeline->key, launch->macros);
    return CLREC_OK;
}

static clrec_status evaluate_compiler(clr_env *env, clr_launch *launch, clrec_error *error)
{
    const clr_expr *expr = env->op->compiler;
    if (!expr || launch->pipeline->source != env->op->pipeline.source)
        return CLREC_OK;
    clr_value name;
    CLR_TRY(evaluate(env, expr, &name, error));
    if (name.kind != CLR_VALUE_STRING)
        return wrong_value(expr, &name, "is not a compiler's name", "", error);
    /* A reference is the driver's to build, unless it shares a file that the driver cannot. */
    if (launch->pipeline != &env->op->pipeline && strcmp(name.string, CLR_PTX_REWRITER) != 0)
        return CLREC_OK;
    launch->compiler = clr_arena_copy(&launch->arena, name.string, name.count);
    if (!launch->compiler)
        return clr_fail_memory(error);
    if (strcmp(launch->compiler, CLR_DRIVER_COMPILER) != 0)
        launch->build_key = clr_build_key(&launch->build_key, launch->compiler);
    return CLREC_OK;
}

static clrec_status evaluate_launch(clr_env *env, bool only_data, clr_launch *launch,
                                    clrec_error *error)
{
    const clr_op *op = env->op;
    clr_launch_arg *args = clr_arena_alloc(&launch->arena, op->arg_count, sizeof *args);
    if (!args)
        return clr_fail_memory(error);
    launch->args = args;
    if (!only_data)
        CLR_TRY(evaluate_steps(env, launch, args, error));
    for (size_t a = 0; a < op->arg_count; a++) {
        if (!args[a].used && !is_data(&op->args[a]))
            continue;
        clrec_status status = evaluate_arg(env, &op->args[a], launch, &args[a], error);
        if (status == CLREC_OK && only_data)
            status = check_data(&op->args[a], args[a].bytes, error);
        if (status != CLREC_OK) {
            clr_error_prefix(error, "args[%zu]: %s", a, op->args[a].name);
            return status;
        }
    }
    if (only_data)
        return CLREC_OK;
    CLR_TRY(evaluate_macros(env, launch, error));
    return evaluate_compiler(env, launch, error);
}

/* With a NULL pipeline, works out only the sizes of the input and output data. */
static clrec_status create(clr_env *env, const clr_pipeline *pipeline, clr_launch **launch,
                           clrec_error *error)
{
    *launch = malloc(sizeof **launch);
    if (!*launch)
        return clr_fail_memory(error);
    **launch = (clr_launch){.op = env->op,
                            .pipeline = pipeline ? pipeline : &env->op->pipeline,
                            .macros = "",
                            .compiler = CLR_DRIVER_COMPILER};
    clrec_status status = evaluate_launch(env, !pipeline, *launch, error);
    if (status != CLREC_OK) {
        clr_launch_destroy(*launch);
        *launch = NULL;
    }
    return status;
}

clrec_status clr_launch_create(clr_env *env, clr_launch **launch, clrec_error *error)
{
    return create(env, &env->op->pipeline, launch, error);
}

clrec_status clr_launch_create_data(clr_env *env, clr_launch **launch, clrec_error *error)
{
    return create(env, NULL, launch, error);
}

clrec_status clr_launch_create_reference(clr_env *env, clr_launch **launch, clrec_error *error)
{
    const clr_op *op = env->op;
    *launch = NULL;
    if (op->reference_kind == CLR_REFERENCE_VARIANT) {
        CLR_TRY(clr_env_set_params(env, op->reference_params, error));
        return create(env, &op->pipeline, launch, error);
    }
    if (op->reference_kind != CLR_REFERENCE_KERNEL)
        return clr_fail(error, CLREC_NOT_FOUND, "%s has no reference", op->name);
    CLR_TRY(clr_env_set_reference_params(env, error));
    return create(env, &op->reference, launch, error);
}

void clr_launch_destroy(clr_launch *launch)
{
    if (!launch)
        return;
    clr_arena_free(&launch->arena);
    free(launch);
}

char *clr_launch_source(const clr_launch *launch)
{
    clr_text text = {0};
    clr_text_add(&text, launch->macros);
    if (*launch->macros && strncmp(launch->pipeline->source, "#line ", 6) != 0)
        clr_text_add(&text, "#line 1\n");
    clr_text_add(&text, launch->pipeline->source);
    return clr_text_take(&text);
}

static json_t *sizes_json(const size_t *sizes, unsigned dims)
{
    json_t *list = json_array();
    for (unsigned d = 0; list && d < dims; d++) {
        if (json_array_append_new(list, json_integer((json_int_t)sizes[d])) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

json_t *clr_launch_steps_json(const clr_launch *launch)
{
    json_t *list = json_array();
    for (size_t s = 0; list && s < launch->step_count; s++) {
        const clr_launch_step *at = &launch->steps[s];
        unsigned dims = at->step->dims;
        json_t *step = json_object();
        if (json_array_append_new(list, step) ||
            json_object_set_new(step, "kernel", json_string(at->step->kernel)) ||
            json_object_set_new(step, "global", sizes_json(at->global, dims)) ||
            json_object_set_new(step, "local",
                                at->has_local ? sizes_json(at->local, dims) : json_null()) ||
            (at->has_offset && json_object_set_new(step, "offset", sizes_json(at->offset, dims)))) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}
