#include "records/load/binding.h"

#include "records/load/image_object.h"
#include "records/op/image.h"

#include <stdlib.h>
#include <string.h>

static void release(clr_held_memory *memory)
{
    if (memory->handle)
        clReleaseMemObject(memory->handle);
    *memory = (clr_held_memory){0};
}

clr_binding *clr_binding_named(clr_binding **list, const char *name)
{
    while (*list && strcmp((*list)->name, name) != 0)
        list = &(*list)->next;
    if (!*list && (*list = calloc(1, sizeof **list)))
        (*list)->name = name;
    return *list;
}

void clr_bindings_destroy(clr_binding *list)
{
    while (list) {
        clr_binding *binding = list;
        list = binding->next;
        release(&binding->made);
        release(&binding->given);
        if (binding->sampler)
            clReleaseSampler(binding->sampler);
        clr_text_free(&binding->value);
        free(binding);
    }
}

static cl_int inspect(cl_mem handle, clr_held_memory *memory, cl_context *context)
{
    cl_mem_object_type type = 0;
    cl_int code = clGetMemObjectInfo(handle, CL_MEM_TYPE, sizeof type, &type, NULL);
    if (code == CL_SUCCESS)
        code = clGetMemObjectInfo(handle, CL_MEM_CONTEXT, sizeof *context, context, NULL);
    if (code != CL_SUCCESS)
        return code;
    if (type != CL_MEM_OBJECT_BUFFER) {
        memory->image_type = type;
        return clr_image_region_of(clGetImageInfo, handle, type, memory->region);
    }
    code = clGetMemObjectInfo(handle, CL_MEM_SIZE, sizeof(size_t), &memory->bytes, NULL);
    if (code == CL_SUCCESS)
        code = clGetMemObjectInfo(handle, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem),
                                  &memory->parent, NULL);
    if (code == CL_SUCCESS && memory->parent)
        code =
            clGetMemObjectInfo(handle, CL_MEM_OFFSET, sizeof(size_t), &memory->offset_bytes, NULL);
    return code;
}

clrec_status clr_binding_give(clr_binding *binding, cl_context context, cl_mem memory,
                              clrec_error *error)
{
    clr_held_memory held = {.handle = memory};
    if (memory) {
        cl_context owner = NULL;
        cl_int code = inspect(memory, &held, &owner);
        if (code == CL_SUCCESS && owner != context)
            return clr_fail(error, CLREC_BAD_INPUT,
                            "the memory given for '%s' belongs to another context", binding->name);
        if (code == CL_SUCCESS)
            code = clRetainMemObject(memory);
        if (code != CL_SUCCESS)
            return clr_fail_cl(error, code, "inspecting the memory given for '%s'", binding->name);
    }
    release(&binding->given);
    binding->given = held;
    return CLREC_OK;
}

static bool has_region(const clr_held_memory *image, const clr_launch_arg *sized)
{
    return image->region[0] == sized->width && image->region[1] == sized->height &&
           image->region[2] == sized->depth;
}

static clrec_status check_given(const clr_held_memory *given, const clr_arg *arg,
                                const clr_launch_arg *sized, clrec_error *error)
{
    bool is_image = arg->kind == CLR_ARG_IMAGE;
    cl_mem_object_type type = arg->image_type;
    if (given->image_type != type)
        return clr_fail(error, CLREC_BAD_INPUT, "'%s' must be %s%s", arg->name,
                        is_image ? "an image, of type " : "a buffer",
                        is_image ? clr_enum_name_of(clr_image_types, type) : "");
    char has[CLR_IMAGE_SIZE_TEXT_BYTES], needs[CLR_IMAGE_SIZE_TEXT_BYTES];
    if (is_image && !has_region(given, sized))
        return clr_fail(
            error, CLREC_BAD_INPUT, "the image given for '%s' is %s, and this shape needs %s",
            arg->name,
            clr_image_size_text(type, given->region[0], given->region[1], given->region[2], has),
            clr_image_size_text(type, sized->width, sized->height, sized->depth, needs));
    if (!is_image && given->bytes < sized->bytes)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "the buffer given for '%s' has %zu bytes, and this shape needs %zu",
                        arg->name, given->bytes, sized->bytes);
    return CLREC_OK;
}

/* A buffer only ever grows, so that going back and forth between shapes allocates nothing. */
static bool temp_fits(const clr_held_memory *made, const clr_arg *arg, const clr_launch_arg *sized)
{
    if (arg->kind == CLR_ARG_BUFFER)
        return !made->image_type && !made->parent && made->bytes >= sized->bytes;
    return made->image_type == arg->image_type && has_region(made, sized) &&
           made->format.image_channel_order == arg->format.image_channel_order &&
           made->format.image_channel_data_type == arg->format.image_channel_data_type;
}

/* A temp, or with `data` a weight. */
static clrec_status make_memory(clr_held_memory *made, cl_context context, const clr_arg *arg,
                                const clr_launch_arg *sized, void *data, clrec_error *error)
{
    release(made);
    cl_mem_flags flags = data ? CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE;
    cl_int code = CL_SUCCESS;
    clr_held_memory temp = {.image_type = arg->image_type,
                            .bytes = sized->bytes,
                            .region = {sized->width, sized->height, sized->depth},
                            .format = arg->format};
    if (temp.image_type)
        temp.handle = clr_image_create(context, flags, arg, sized, data, &code);
    else if (temp.bytes)
        temp.handle = clCreateBuffer(context, flags, temp.bytes, data, &code);
    if (code != CL_SUCCESS)
        return clr_fail_cl(error, code, "making the %s '%s' of %zu bytes", data ? "weight" : "temp",
                           arg->name, temp.bytes);
    *made = temp;
    return CLREC_OK;
}

static clrec_status upload(clr_held_memory *made, cl_context context, clr_store *store,
                           const clr_arg *arg, const clr_launch_arg *sized, clrec_error *error)
{
    clr_text data = {0};
    clrec_status status = clr_store_get_blob(store, &arg->fill.blob, &data, error);
    if (status == CLREC_NOT_FOUND)
        status = clr_fail(error, CLREC_DAMAGED, "the store has lost the data of the weight '%s'",
                          arg->name);
    if (status == CLREC_OK && data.size != sized->bytes)
        status = clr_fail(error, CLREC_BAD_INPUT,
                          "the weight '%s' has %zu bytes, and this shape needs %zu", arg->name,
                          data.size, sized->bytes);
    if (status == CLREC_OK)
        status = make_memory(made, context, arg, sized, data.data, error);
    if (status == CLREC_OK)
        made->weight = arg->fill.blob;
    clr_text_free(&data);
    return status;
}

static bool holds_weight(const clr_held_memory *made, const clr_arg *arg,
                         const clr_launch_arg *sized)
{
    return clr_digest_equal(&made->weight, &arg->fill.blob) && made->bytes == sized->bytes &&
           temp_fits(made, arg, sized);
}

clrec_status clr_binding_memory(clr_binding *binding, cl_context context, clr_store *store,
                                const clr_arg *arg, const clr_launch_arg *sized,
                                const clr_held_memory **memory, clrec_error *error)
{
    *memory = &binding->given;
    if (binding->given.handle)
        return check_given(&binding->given, arg, sized, error);
    if (arg->access != CLR_TEMP && !arg->weight)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "'%s' has no memory; give it with clrec_plan_set_mem", arg->name);
    *memory = &binding->made;
    if (arg->weight)
        return holds_weight(&binding->made, arg, sized)
                   ? CLREC_OK
                   : upload(&binding->made, context, store, arg, sized, error);
    if (!binding->made.weight.hex[0] && temp_fits(&binding->made, arg, sized))
        return CLREC_OK;
    return make_memory(&binding->made, context, arg, sized, NULL, error);
}

clrec_status clr_binding_part(clr_binding *binding, const clr_held_memory *whole,
                              const clr_launch_arg *sized, cl_mem *part, clrec_error *error)
{
    /* OpenCL has no sub-buffer of a sub-buffer. */
    cl_mem parent = whole->parent ? whole->parent : whole->handle;
    cl_buffer_region region = {whole->offset_bytes + sized->offset_bytes, sized->bytes};
    clr_held_memory *made = &binding->made;
    if (made->parent != parent || made->offset_bytes != region.origin ||
        made->bytes != region.size) {
        release(made);
        cl_int code = CL_SUCCESS;
        cl_mem handle = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
        if (!handle)
            return clr_fail_cl(error, code, "making the sub-buffer '%s'", binding->name);
        *made = (clr_held_memory){.handle = handle,
                                  .bytes = region.size,
                                  .parent = parent,
                                  .offset_bytes = region.origin};
    }
    *part = made->handle;
    return CLREC_OK;
}

clrec_status clr_binding_sampler(clr_binding *binding, cl_context context, const clr_arg *arg,
                                 clrec_error *error)
{
    if (binding->sampler_of == arg)
        return CLREC_OK;
    cl_int code = CL_SUCCESS;
    cl_sampler sampler =
        clCreateSampler(context, arg->normalized, arg->addressing, arg->filter, &code);
    if (!sampler)
        return clr_fail_cl(error, code, "making the sampler '%s'", arg->name);
    if (binding->sampler)
        clReleaseSampler(binding->sampler);
    binding->sampler = sampler;
    binding->sampler_of = arg;
    return CLREC_OK;
}
