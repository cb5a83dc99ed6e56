#include "layer/intercept/metadata.h"

#include "layer/intercept/driver.h"
#include "layer/intercept/info_reply.h"
#include "records/base/file.h"
#include "records/store/binary.h"
#include "records/store/layout.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { FORMAT = 1, MAX_FILE_BYTES = 64 << 20 };

typedef enum subject { OF_PROGRAM, OF_BUILD, OF_KERNEL, OF_ARG } subject;

typedef struct info_query {
    subject about;
    cl_uint name;
    cl_program program;
    cl_device_id device;
    cl_kernel kernel;
    cl_uint index;
} info_query;

static const struct arg_field {
    const char *key;
    cl_kernel_arg_info name;
    size_t size; /* 0 for a string */
} arg_fields[] = {
    {"name", CL_KERNEL_ARG_NAME, 0},
    {"type", CL_KERNEL_ARG_TYPE_NAME, 0},
    {"address", CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof(cl_uint)},
    {"access", CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof(cl_uint)},
    {"qualifiers", CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof(cl_ulong)},
};

static bool run_query(const info_query *query, size_t capacity, void *value, size_t *size)
{
    switch (query->about) {
    case OF_PROGRAM:
        return !clr_driver.clGetProgramInfo(query->program, query->name, capacity, value, size);
    case OF_BUILD:
        return !clr_driver.clGetProgramBuildInfo(query->program, query->device, query->name,
                                                 capacity, value, size);
    case OF_KERNEL:
        return !clr_driver.clGetKernelInfo(query->kernel, query->name, capacity, value, size);
    default:
        return !clr_driver.clGetKernelArgInfo(query->kernel, query->index, query->name, capacity,
                                              value, size);
    }
}

static json_t *query_string(info_query query)
{
    size_t size = 0;
    char *text = run_query(&query, 0, NULL, &size) ? calloc(size + 1, 1) : NULL;
    json_t *string =
        text && (!size || run_query(&query, size, text, NULL)) ? clr_json_text(text) : NULL;
    free(text);
    return string;
}

static json_t *query_number(info_query query, size_t size)
{
    cl_uint narrow = 0;
    cl_ulong wide = 0;
    if (!run_query(&query, size, size == sizeof narrow ? (void *)&narrow : (void *)&wide, NULL))
        return NULL;
    return json_integer(size == sizeof narrow ? narrow : (json_int_t)wide);
}

json_t *clr_kernel_name(cl_kernel kernel)
{
    return query_string((info_query){OF_KERNEL, CL_KERNEL_FUNCTION_NAME, .kernel = kernel});
}

json_t *clr_program_build_log(cl_program program, cl_device_id device)
{
    return query_string(
        (info_query){OF_BUILD, CL_PROGRAM_BUILD_LOG, .program = program, .device = device});
}

json_t *clr_program_kernel_names(cl_program program)
{
    return query_string((info_query){OF_PROGRAM, CL_PROGRAM_KERNEL_NAMES, .program = program});
}

static json_t *query_arg(cl_kernel kernel, cl_uint index)
{
    json_t *arg = json_object();
    for (size_t i = 0; i < CLR_COUNT(arg_fields); i++) {
        const struct arg_field *field = &arg_fields[i];
        info_query query = {OF_ARG, field->name, .kernel = kernel, .index = index};
        json_t *value = field->size ? query_number(query, field->size) : query_string(query);
        if (json_object_set_new(arg, field->key, value) != 0) {
            json_decref(arg);
            return NULL;
        }
    }
    return arg;
}

static json_t *query_kernel(cl_kernel kernel)
{
    cl_uint count = 0;
    if (clr_driver.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) !=
        CL_SUCCESS)
        return NULL;
    json_t *args = json_array();
    for (cl_uint i = 0; args && i < count; i++) {
        if (json_array_append_new(args, query_arg(kernel, i)) != 0) {
            json_decref(args);
            args = NULL;
        }
    }
    json_t *attributes =
        query_string((info_query){OF_KERNEL, CL_KERNEL_ATTRIBUTES, .kernel = kernel});
    return json_pack("{so? so?}", "attributes", attributes, "args", args);
}

static json_t *query_kernels(cl_program program)
{
    json_t *kernels = json_object();
    cl_uint count = 0;
    if (clr_driver.clCreateKernelsInProgram(program, 0, NULL, &count) != CL_SUCCESS || !count)
        return kernels;
    cl_kernel *handles = calloc(count, sizeof *handles);
    if (!handles ||
        clr_driver.clCreateKernelsInProgram(program, count, handles, NULL) != CL_SUCCESS)
        count = 0;
    for (cl_uint i = 0; i < count; i++) {
        json_t *name = clr_kernel_name(handles[i]);
        json_object_set_new(kernels, json_string_value(name), query_kernel(handles[i]));
        json_decref(name);
        clr_driver.clReleaseKernel(handles[i]);
    }
    free(handles);
    return kernels;
}

json_t *clr_metadata_query(cl_program program, cl_device_id device, int64_t build_ns)
{
    return json_pack("{si sI so? so}", "format", FORMAT, "build_ns", (json_int_t)build_ns, "log",
                     clr_program_build_log(program, device), "kernels", query_kernels(program));
}

json_t *clr_metadata_of_unit(cl_program program, cl_device_id device, int64_t build_ns)
{
    return json_pack("{si sI so?}", "format", FORMAT, "build_ns", (json_int_t)build_ns, "log",
                     clr_program_build_log(program, device));
}

/* Not named *.json, which `cltuner build` would take for a spec. */
static char *path_of(const char *folder, const clr_digest *binary_key)
{
    return clr_format("%s/sources/%s.facts", folder, binary_key->hex);
}

void clr_metadata_save(const char *folder, const clr_digest *build_key, cl_device_id device,
                       const json_t *metadata)
{
    clr_identity identity;
    if (clr_identity_of(device, &identity, NULL) != CLREC_OK)
        return;
    clr_digest key = clr_binary_key(build_key, &identity);
    char *path = path_of(folder, &key);
    char *text = json_dumps(metadata, JSON_INDENT(1));
    if (path && text) {
        clrec_status status = clr_file_publish(path, text, strlen(text), NULL);
        (void)status;
    }
    free(text);
    free(path);
}

static json_t *load_file(const char *folder, const clr_digest *binary_key)
{
    char *path = path_of(folder, binary_key);
    clr_text text = {0};
    json_t *metadata = NULL;
    if (path && clr_file_read(path, MAX_FILE_BYTES, &text, NULL) == CLREC_OK)
        metadata = json_loadb(clr_text_string(&text), text.size, 0, NULL);
    clr_text_free(&text);
    free(path);
    if (clr_json_int(metadata, "format", 0) == FORMAT)
        return metadata;
    json_decref(metadata);
    return NULL;
}

/* Skips a store's own folders, which are large, and symbolic links, which could form a loop. */
static bool may_hold_capture(const char *path, const struct dirent *entry)
{
    for (size_t i = 0; clr_store_areas[i]; i++)
        if (strcmp(entry->d_name, clr_store_areas[i]) == 0)
            return false;
    struct stat info;
    return entry->d_name[0] != '.' &&
           (entry->d_type == DT_DIR ||
            (entry->d_type == DT_UNKNOWN && lstat(path, &info) == 0 && S_ISDIR(info.st_mode)));
}

json_t *clr_metadata_load(const char *folder, const clr_digest *binary_key)
{
    json_t *metadata = load_file(folder, binary_key);
    DIR *listing = metadata ? NULL : opendir(folder);
    for (const struct dirent *entry; listing && !metadata && (entry = readdir(listing)) != NULL;) {
        char *path = clr_format("%s/%s", folder, entry->d_name);
        if (path && may_hold_capture(path, entry))
            metadata = clr_metadata_load(path, binary_key);
        free(path);
    }
    if (listing)
        closedir(listing);
    return metadata;
}

const json_t *clr_metadata_kernel(const clr_build *build, const char *name)
{
    return json_object_get(json_object_get(json_array_get(build->metadata, 0), "kernels"), name);
}

cl_int clr_metadata_arg_info(const json_t *kernel, cl_uint index, cl_kernel_arg_info name,
                             size_t capacity, void *value, size_t *size_ret)
{
    const json_t *args = json_object_get(kernel, "args");
    const json_t *arg = json_array_get(args, index);
    if (!arg)
        return json_is_array(args) ? CL_INVALID_ARG_INDEX : CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    for (size_t i = 0; i < CLR_COUNT(arg_fields); i++) {
        const struct arg_field *field = &arg_fields[i];
        if (field->name != name)
            continue;
        if (!field->size)
            return clr_info_reply_string(clr_json_string(arg, field->key, ""), capacity, value,
                                         size_ret);
        cl_ulong wide = (cl_ulong)clr_json_int(arg, field->key, 0);
        cl_uint narrow = (cl_uint)wide;
        return clr_info_reply(field->size == sizeof narrow ? (void *)&narrow : (void *)&wide,
                              field->size, capacity, value, size_ret);
    }
    return CL_INVALID_VALUE;
}
