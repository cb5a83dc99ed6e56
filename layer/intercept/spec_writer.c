#include "layer/intercept/spec_writer.h"

#include "layer/intercept/capture_files.h"
#include "layer/intercept/typedefs.h"
#include "records/op/image.h"
#include "support/source/type_probe.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct writer {
    const clr_captured_launch *launch;
    bool any_changed;
    clr_pending_file *files; /* room for two an argument */
    size_t file_count;
    bool out_of_memory; /* checked once, at the end */
} writer;

/* An argument's type as the spec states it. */
typedef struct spec_type {
    bool is_number; /* a scalar or a vector, which `type` describes */
    clr_type type;
    size_t bytes; /* of one element */
} spec_type;

static void put(writer *out, json_t *object, const char *key, json_t *value)
{
    out->out_of_memory |= json_object_set_new(object, key, value) != 0;
}

static void push(writer *out, json_t *array, json_t *value)
{
    out->out_of_memory |= json_array_append_new(array, value) != 0;
}

static json_t *count_json(size_t count)
{
    return json_integer((json_int_t)count);
}

json_t *clr_sizes_json(const size_t *sizes, cl_uint dims)
{
    if (!sizes)
        return json_null();
    writer out = {0};
    json_t *array = json_array();
    for (cl_uint i = 0; i < dims; i++)
        push(&out, array, count_json(sizes[i]));
    if (out.out_of_memory)
        json_decref(array);
    return out.out_of_memory ? NULL : array;
}

/*
 * An added parent, or an argument without a name, gets a name that no kernel argument can have.
 */
static json_t *name_json(const clr_captured_launch *launch, size_t index)
{
    const char *name = launch->args[index].name;
    return name && *name ? clr_json_text(name)
                         : json_sprintf("%s-%zu", name ? "argument" : "parent", index);
}

static spec_type add_type(writer *out, const clr_captured_arg *arg, json_t *entry)
{
    spec_type element = {0};
    json_t *type = clr_type_resolve(out->launch->kernel->program, arg->type_name);
    element.is_number =
        json_is_string(type) && clr_type_parse(json_string_value(type), &element.type);
    element.bytes = element.is_number ? clr_type_bytes(&element.type) : clr_struct_type_bytes(type);
    size_t start = arg->kind == CLR_ARG_ALIAS ? arg->offset_bytes : 0;
    bool fits = element.bytes && (arg->kind == CLR_ARG_SCALAR ? arg->bytes == element.bytes
                                                              : arg->bytes % element.bytes == 0 &&
                                                                    start % element.bytes == 0);
    if (!fits) {
        json_decref(type);
        type = json_string("bytes");
        element = (spec_type){.bytes = 1};
    }
    put(out, entry, "type", type);
    return element;
}

/* NULL for what JSON cannot hold exactly. */
static json_t *number_json(const clr_type *type, const void *scalar)
{
    double number = clr_scalar_load(type, scalar);
    if (type->kind == CLR_FLOATING)
        return isnormal(number) || (number == 0 && !signbit(number)) ? json_real(number) : NULL;
    return fabs(number) < 0x1p53 ? json_integer((json_int_t)number) : NULL;
}

static json_t *value_json(const clr_type *type, const char *bytes)
{
    if (type->lanes == 1)
        return number_json(type, bytes);
    json_t *lanes = json_array();
    for (unsigned i = 0; i < type->lanes; i++) {
        if (json_array_append_new(lanes, number_json(type, bytes + i * type->scalar_bytes)) != 0) {
            json_decref(lanes);
            return NULL;
        }
    }
    return lanes;
}

static void add_scalar(writer *out, const clr_captured_arg *arg, json_t *entry)
{
    spec_type element = add_type(out, arg, entry);
    json_t *value = element.is_number ? value_json(&element.type, arg->value) : NULL;
    if (value) {
        put(out, entry, "value", value);
        return;
    }
    clr_text hex = {0};
    for (size_t i = 0; i < arg->bytes; i++)
        clr_text_printf(&hex, "%02x", ((const unsigned char *)arg->value)[i]);
    put(out, entry, "hex", hex.failed ? NULL : json_string(clr_text_string(&hex)));
    clr_text_free(&hex);
}

static bool changed(const clr_captured_arg *arg)
{
    return clr_captured_arg_has_data(arg) && memcmp(arg->before, arg->after, arg->bytes) != 0;
}

static void add_file(writer *out, json_t *entry, const char *key, clr_pending_file file)
{
    out->files[out->file_count++] = file;
    put(out, entry, key, json_pack("{ss}", "file", file.path));
}

/*
 * An output is always `inout`: the kernel may have read it, or written only part of it. If the
 * launch changed nothing, every argument that it could have written counts as an output.
 */
static void add_data(writer *out, const clr_captured_arg *arg, const clr_type *type, json_t *entry)
{
    bool output = out->any_changed ? changed(arg) : !arg->read_only;
    if (output)
        put(out, entry, "access", json_string("inout"));
    else if (arg->constant)
        put(out, entry, "memory", json_string("constant"));
    add_file(out, entry, "fill", clr_data_file(type, arg->before, arg->bytes));
    if (output)
        add_file(out, entry, "expect", clr_data_file(type, arg->after, arg->bytes));
}

static void add_buffer(writer *out, const clr_captured_arg *arg, json_t *entry)
{
    spec_type element = add_type(out, arg, entry);
    put(out, entry, "size", count_json(arg->bytes / element.bytes));
    if (arg->kind == CLR_ARG_LOCAL)
        put(out, entry, "memory", json_string("local"));
    else
        add_data(out, arg, element.is_number ? &element.type : NULL, entry);
}

static void add_alias(writer *out, const clr_captured_arg *arg, json_t *entry)
{
    put(out, entry, "alias", name_json(out->launch, arg->target));
    spec_type element = add_type(out, arg, entry);
    if (arg->constant)
        put(out, entry, "memory", json_string("constant"));
    if (arg->bytes == out->launch->args[arg->target].bytes)
        return;
    put(out, entry, "offset", count_json(arg->offset_bytes / element.bytes));
    put(out, entry, "size", count_json(arg->bytes / element.bytes));
}

static clrec_status add_image(writer *out, const clr_captured_arg *arg, json_t *entry,
                              clrec_error *error)
{
    const char *order = clr_enum_name_of(clr_channel_orders, arg->format.image_channel_order);
    const char *type = clr_enum_name_of(clr_channel_types, arg->format.image_channel_data_type);
    clr_type pixel;
    if (!order || !type || !clr_image_pixel(&arg->format, &pixel))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "the image '%s' has order 0x%X and type 0x%X, which a spec cannot name",
                        arg->name, arg->format.image_channel_order,
                        arg->format.image_channel_data_type);
    put(out, entry, "type", json_string(clr_enum_name_of(clr_image_types, arg->image_type)));
    for (size_t axis = 0; axis < 3 && clr_image_axis_key(arg->image_type, axis); axis++)
        put(out, entry, clr_image_axis_key(arg->image_type, axis), count_json(arg->region[axis]));
    put(out, entry, "channel_order", json_string(order));
    put(out, entry, "channel_type", json_string(type));
    add_data(out, arg, &pixel, entry);
    return CLREC_OK;
}

static clrec_status add_arg(writer *out, size_t index, json_t *args, clrec_error *error)
{
    const clr_captured_arg *arg = &out->launch->args[index];
    json_t *entry = json_object();
    clrec_status status = CLREC_OK;
    put(out, entry, "name", name_json(out->launch, index));
    switch (arg->kind) {
    case CLR_ARG_SCALAR:
        add_scalar(out, arg, entry);
        break;
    case CLR_ARG_BUFFER:
    case CLR_ARG_LOCAL:
        add_buffer(out, arg, entry);
        break;
    case CLR_ARG_IMAGE:
        status = add_image(out, arg, entry, error);
        break;
    case CLR_ARG_SAMPLER:
        put(out, entry, "type", json_string("sampler"));
        put(out, entry, "normalized", json_boolean(arg->normalized));
        put(out, entry, "addressing",
            json_string(clr_enum_name_of(clr_addressing_modes, arg->addressing)));
        put(out, entry, "filter", json_string(clr_enum_name_of(clr_filter_modes, arg->filter)));
        break;
    case CLR_ARG_ALIAS:
        add_alias(out, arg, entry);
        break;
    case CLR_ARG_NULL:
        put(out, entry, "null", json_true());
        if (arg->constant)
            put(out, entry, "memory", json_string("constant"));
        break;
    }
    push(out, args, entry);
    return status;
}

static bool repeats_image(const clr_captured_launch *launch, size_t index)
{
    const clr_captured_arg *arg = &launch->args[index];
    return arg->kind == CLR_ARG_ALIAS && launch->args[arg->target].kind == CLR_ARG_IMAGE;
}

/* Whether the spec's arguments can simply be the kernel's, in its order. */
static bool is_flat(const clr_captured_launch *launch)
{
    for (size_t i = 0; i < launch->count; i++)
        if (launch->args[i].kind == CLR_ARG_ALIAS &&
            (launch->args[i].target > i || repeats_image(launch, i)))
            return false;
    return true;
}

static clrec_status add_args(writer *out, json_t *spec, clrec_error *error)
{
    const clr_captured_launch *launch = out->launch;
    bool flat = is_flat(launch);
    json_t *args = json_array();
    put(out, spec, "args", json_incref(args));
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < launch->count && status == CLREC_OK; i++)
        if (flat || launch->args[i].kind != CLR_ARG_ALIAS)
            status = add_arg(out, i, args, error);
    for (size_t i = 0; !flat && i < launch->count && status == CLREC_OK; i++)
        if (launch->args[i].kind == CLR_ARG_ALIAS && !repeats_image(launch, i))
            status = add_arg(out, i, args, error);
    json_decref(args);
    return status;
}

static void add_launch(writer *out, json_t *object)
{
    const clr_enqueue_call *call = out->launch->call;
    put(out, object, "kernel", json_string(out->launch->kernel->name));
    put(out, object, "global", clr_sizes_json(call->global, call->dims));
    if (call->local)
        put(out, object, "local", clr_sizes_json(call->local, call->dims));
    const size_t none[3] = {0};
    if (call->offset && memcmp(call->offset, none, call->dims * sizeof *none) != 0)
        put(out, object, "offset", clr_sizes_json(call->offset, call->dims));
}

static json_t *step_json(writer *out)
{
    const clr_captured_launch *launch = out->launch;
    json_t *step = json_object(), *names = json_array();
    add_launch(out, step);
    for (size_t i = 0; i < launch->kernel->arg_count; i++)
        push(out, names, name_json(launch, repeats_image(launch, i) ? launch->args[i].target : i));
    put(out, step, "args", names);
    return step;
}

static clrec_status write_files(const writer *out, const json_t *spec, const char *name,
                                clrec_error *error)
{
    const char *source = out->launch->kernel->program->build.resolved.source;
    char *path = clr_format("%s.json", name);
    char *text = json_dumps(spec, JSON_INDENT(2));
    clrec_status status = path && text && !out->out_of_memory ? CLREC_OK : clr_fail_memory(error);
    if (status == CLREC_OK)
        status = clr_data_files_write(out->files, out->file_count, error);
    if (status == CLREC_OK)
        status =
            clr_capture_publish(clr_json_string(spec, "source", ""), source, strlen(source), error);
    if (status == CLREC_OK) {
        size_t size = strlen(text);
        text[size] = '\n';
        status = clr_capture_publish(path, text, size + 1, error);
    }
    free(text);
    free(path);
    return status;
}

clrec_status clr_captured_launch_write(const clr_captured_launch *launch, const char *name,
                                       clrec_error *error)
{
    const clr_resolved_source *resolved = &launch->kernel->program->build.resolved;
    writer out = {launch, .files = calloc(2 * launch->count + 1, sizeof *out.files)};
    if (!out.files)
        return clr_fail_memory(error);
    for (size_t i = 0; i < launch->count; i++)
        out.any_changed |= changed(&launch->args[i]);
    json_t *spec = json_pack("{si ss}", "format", 1, "name", name);
    put(&out, spec, "source", json_sprintf("sources/%.24s.cl", resolved->build_key.hex));
    if (*resolved->options)
        put(&out, spec, "options", json_pack("[s]", resolved->options));
    if (is_flat(launch))
        add_launch(&out, spec);
    else
        put(&out, spec, "steps", json_pack("[o]", step_json(&out)));
    clrec_status status = add_args(&out, spec, error);
    if (status == CLREC_OK)
        status = write_files(&out, spec, name, error);
    json_decref(spec);
    free(out.files);
    return status;
}
