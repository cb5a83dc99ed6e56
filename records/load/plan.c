/* A plan's life: creation, changes of shape, destruction. */
#include "records/load/plan.h"

#include "records/load/handles.h"
#include "records/store/parse.h"

#include <stdlib.h>
#include <string.h>

enum {
    KNOWN_FLAGS = CLREC_NO_COMPILE | CLREC_NATIVE_ONLY | CLREC_ALLOW_SIMILAR_DEVICE |
                  CLREC_EXACT_SHAPE | CLREC_ALLOW_UNVERIFIED,
    DEFAULT_REMEMBERED_SHAPES = 256,
    LARGEST_OPTIONS_BYTES = 4096
};

/* Callers may have been compiled against an earlier or a later header. */
static clrec_status read_options(const clrec_options *given, clrec_options *options,
                                 clrec_error *error)
{
    *options = (clrec_options){0};
    if (!given)
        return CLREC_OK;
    if (given->size < sizeof given->size || given->size > LARGEST_OPTIONS_BYTES)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "options->size is %zu; start from CLREC_OPTIONS_INIT", given->size);
    memcpy(options, given, given->size < sizeof *options ? given->size : sizeof *options);
    bool unknown = options->flags & ~(uint64_t)KNOWN_FLAGS;
    for (size_t i = sizeof *options; i < given->size; i++)
        unknown |= ((const unsigned char *)given)[i] != 0;
    if (unknown)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "the options ask for something that libclrecords %s does not know",
                        CLR_VERSION);
    return CLREC_OK;
}

static clrec_status check_dims(const clrec_dim *shape, size_t dim_count, clrec_error *error)
{
    for (size_t i = 0; i < dim_count; i++)
        if (!shape || !shape[i].name)
            return clr_fail(error, CLREC_BAD_INPUT, "variable %zu of the shape has no name", i);
    return CLREC_OK;
}

static clrec_status shape_to_json(const clrec_dim *shape, size_t dim_count, json_t **json,
                                  clrec_error *error)
{
    *json = json_object();
    clrec_status status = *json ? CLREC_OK : clr_fail_memory(error);
    for (size_t i = 0; status == CLREC_OK && i < dim_count; i++) {
        if (json_object_get(*json, shape[i].name))
            status = clr_fail(error, CLREC_BAD_INPUT, "the shape names '%s' twice", shape[i].name);
        else if (json_object_set_new_nocheck(*json, shape[i].name, json_integer(shape[i].value)))
            status = clr_fail_memory(error);
    }
    if (status != CLREC_OK)
        json_decref(*json);
    return status;
}

static clrec_status read_base_shape(const char *text, json_t **shape, clrec_error *error)
{
    clrec_status status = clr_json_parse(text, strlen(text), shape, NULL);
    if (status == CLREC_NO_MEMORY)
        return clr_fail_memory(error);
    if (status != CLREC_OK || !json_is_object(*shape))
        return clr_fail(error, CLREC_BAD_INPUT, "options->base_shape_json is no JSON object: %s",
                        text);
    return CLREC_OK;
}

static clrec_status resolve_over_base(clrec_plan *plan, json_t *shape, clr_shape_plan **shape_plan,
                                      clrec_error *error)
{
    if (!plan->base_shape)
        return clr_plan_resolve(plan, shape, shape_plan, error);
    json_t *joined = json_object();
    bool made = json_object_update(joined, plan->base_shape) == 0 &&
                (!shape || json_object_update(joined, shape) == 0);
    clrec_status status =
        made ? clr_plan_resolve(plan, joined, shape_plan, error) : clr_fail_memory(error);
    json_decref(joined);
    return status;
}

bool clr_plan_attach_bindings(clrec_plan *plan, clr_shape_plan *shape_plan)
{
    for (size_t i = 0; i < shape_plan->info.arg_count; i++) {
        shape_plan->bindings[i] = clr_binding_named(&plan->bindings, shape_plan->args[i].name);
        if (!shape_plan->bindings[i])
            return false;
    }
    return true;
}

clrec_status clr_plan_switch_to_new_shape(clrec_plan *plan, json_t *shape, clrec_error *error)
{
    clr_shape_plan *shape_plan = NULL;
    CLR_TRY(resolve_over_base(plan, shape, &shape_plan, error));
    if (!clr_plan_attach_bindings(plan, shape_plan) ||
        !clr_shape_cache_add(&plan->shapes, shape_plan, shape, plan->remembered_shapes)) {
        clr_shape_plan_destroy(shape_plan);
        return clr_fail_memory(error);
    }
    plan->current = shape_plan;
    plan->prepared = false;
    return CLREC_OK;
}

static clrec_status check_device_in_context(cl_context context, cl_device_id device,
                                            clrec_error *error)
{
    size_t size = 0;
    cl_int code = clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &size);
    if (code != CL_SUCCESS)
        return clr_fail_cl(error, code, "reading CL_CONTEXT_DEVICES");
    size_t count = size / sizeof device;
    cl_device_id *devices = calloc(count + 1, sizeof device);
    if (!devices)
        return clr_fail_memory(error);
    code = clGetContextInfo(context, CL_CONTEXT_DEVICES, size, devices, NULL);
    bool found = false;
    for (size_t i = 0; i < count; i++)
        found |= devices[i] == device;
    free(devices);
    if (code != CL_SUCCESS)
        return clr_fail_cl(error, code, "reading CL_CONTEXT_DEVICES");
    /* Drivers differ on whether a context lists a sub-device or its parent. */
    cl_device_id parent = NULL;
    if (!found && clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent, NULL) ==
                      CL_SUCCESS)
        found = parent != NULL;
    return found ? CLREC_OK
                 : clr_fail(error, CLREC_BAD_INPUT, "the device is not one of the context's");
}

static clrec_status set_up(clrec_plan *plan, cl_context context, cl_device_id device,
                           const char *name, const clrec_options *given, clrec_error *error)
{
    clrec_options options;
    CLR_TRY(read_options(given, &options, error));
    if (options.base_shape_json)
        CLR_TRY(read_base_shape(options.base_shape_json, &plan->base_shape, error));
    CLR_TRY(check_device_in_context(context, device, error));
    CLR_TRY(clr_device_info_of(device, &plan->target, error));
    plan->name = strdup(name);
    plan->cache_path = options.cache_path ? strdup(options.cache_path) : NULL;
    if (!plan->name || (options.cache_path && !plan->cache_path))
        return clr_fail_memory(error);
    plan->remembered_shapes =
        options.remembered_shapes ? options.remembered_shapes : DEFAULT_REMEMBERED_SHAPES;
    cl_int code = clRetainContext(context);
    if (code != CL_SUCCESS)
        return clr_fail_cl(error, code, "clRetainContext");
    plan->loader = (clr_loader){.context = context,
                                .device = device,
                                .target = &plan->target,
                                .store = plan->store->files,
                                .cache_path = plan->cache_path,
                                .flags = options.flags};
    return CLREC_OK;
}

clrec_status clr_plan_create(clrec_store *store, cl_context context, cl_device_id device,
                             const char *name, const json_t *shape, const clrec_options *options,
                             clrec_plan **plan, clrec_error *error)
{
    if (!store || !context || !device || !name || !plan)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "clrec_plan_create: store, context, device, name and plan cannot be NULL");
    *plan = NULL;
    clrec_plan *made = calloc(1, sizeof *made);
    if (!made)
        return clr_fail_memory(error);
    atomic_fetch_add(&store->owners, 1);
    made->store = store;
    clrec_status status = set_up(made, context, device, name, options, error);
    if (status == CLREC_OK)
        status = clr_plan_switch_to_new_shape(made, (json_t *)shape, error);
    if (status == CLREC_OK)
        *plan = made;
    else
        clrec_plan_destroy(made);
    return status;
}

clrec_status clrec_plan_create(clrec_store *store, cl_context context, cl_device_id device,
                               const char *name, const clrec_dim *shape, size_t dim_count,
                               const clrec_options *options, clrec_plan **plan, clrec_error *error)
{
    if (plan)
        *plan = NULL;
    json_t *json = NULL;
    CLR_TRY(check_dims(shape, dim_count, error));
    CLR_TRY(shape_to_json(shape, dim_count, &json, error));
    clrec_status status = clr_plan_create(store, context, device, name, json, options, plan, error);
    json_decref(json);
    return status;
}

clrec_status clrec_plan_reshape(clrec_plan *plan, const clrec_dim *shape, size_t dim_count,
                                clrec_error *error)
{
    if (!plan)
        return clr_fail(error, CLREC_BAD_INPUT, "clrec_plan_reshape: plan cannot be NULL");
    CLR_TRY(check_dims(shape, dim_count, error));
    clr_shape_plan *known = clr_shape_cache_find(&plan->shapes, shape, dim_count);
    if (known) {
        plan->prepared = plan->prepared && known == plan->current;
        plan->current = known;
        return CLREC_OK;
    }
    json_t *json = NULL;
    CLR_TRY(shape_to_json(shape, dim_count, &json, error));
    clrec_status status = clr_plan_switch_to_new_shape(plan, json, error);
    json_decref(json);
    return status;
}

void clrec_plan_destroy(clrec_plan *plan)
{
    if (!plan)
        return;
    clr_shape_cache_clear(&plan->shapes);
    while (plan->codes) {
        clr_code *code = plan->codes;
        plan->codes = code->next;
        clr_code_destroy(code);
    }
    clr_bindings_destroy(plan->bindings);
    clr_tuned_ranges_clear(&plan->ranges);
    clr_op_cache_clear(&plan->ops);
    if (plan->loader.context)
        clReleaseContext(plan->loader.context);
    clrec_store_close(plan->store);
    json_decref(plan->base_shape);
    free(plan->name);
    free(plan->cache_path);
    free(plan);
}
