#include "layer/intercept/facts.h"

#include "records/base/file.h"
#include "records/store/binary.h"
#include "records/store/layout.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { FORMAT = 1, MAX_FILE_BYTES = 64 << 20 };

typedef enum subject { OF_PROGRAM, OF_BUILD, OF_KERNEL, OF_ARG } subject;

typedef struct question {
    subject about;
    cl_uint name;
    cl_program program;
    cl_device_id device;
    cl_kernel kernel;
    cl_uint index;
} question;

static const struct arg_fact {
    const char *key;
    cl_kernel_arg_info name;
    size_t size; /* 0 for a string */
} arg_facts[] = {
    {"name", CL_KERNEL_ARG_NAME, 0},
    {"type", CL_KERNEL_ARG_TYPE_NAME, 0},
    {"address", CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof(cl_uint)},
    {"access", CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof(cl_uint)},
    {"qualifiers", CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof(cl_ulong)},
};

static bool ask(const question *asked, size_t room, void *value, size_t *size)
{
    switch (asked->about) {
    case OF_PROGRAM:
        return !clGetProgramInfo(asked->program, asked->name, room, value, size);
    case OF_BUILD:
        return !clGetProgramBuildInfo(asked->program, asked->device, asked->name, room, value,
                                      size);
    case OF_KERNEL:
        return !clGetKernelInfo(asked->kernel, asked->name, room, value, size);
    default:
        return !clGetKernelArgInfo(asked->kernel, asked->index, asked->name, room, value, size);
    }
}

static json_t *ask_string(question asked)
{
    size_t size = 0;
    char *text = ask(&asked, 0, NULL, &size) ? calloc(size + 1, 1) : NULL;
    json_t *string = text && (!size || ask(&asked, size, text, NULL)) ? clr_json_text(text) : NULL;
    free(text);
    return string;
}

static json_t *ask_number(question asked, size_t size)
{
    cl_uint narrow = 0;
    cl_ulong wide = 0;
    if (!ask(&asked, size, size == sizeof narrow ? (void *)&narrow : (void *)&wide, NULL))
        return NULL;
    return json_integer(size == sizeof narrow ? narrow : (json_int_t)wide);
}

json_t *clr_kernel_name(cl_kernel kernel)
{
    return ask_string((question){OF_KERNEL, CL_KERNEL_FUNCTION_NAME, .kernel = kernel});
}

json_t *clr_program_build_log(cl_program program, cl_device_id device)
{
    return ask_string(
        (question){OF_BUILD, CL_PROGRAM_BUILD_LOG, .program = program, .device = device});
}

json_t *clr_program_kernel_names(cl_program program)
{
    return ask_string((question){OF_PROGRAM, CL_PROGRAM_KERNEL_NAMES, .program = program});
}

static json_t *gather_arg(cl_kernel kernel, cl_uint index)
{
    json_t *arg = json_object();
    for (size_t i = 0; i < CLR_COUNT(arg_facts); i++) {
        const struct arg_fact *fact = &arg_facts[i];
        question asked = {OF_ARG, fact->name, .kernel = kernel, .index = index};
        json_t *value = fact->size ? ask_number(asked, fact->size) : ask_string(asked);
        if (json_object_set_new(arg, fact->key, value) != 0) {
            json_decref(arg);
            return NULL;
        }
    }
    return arg;
}

static json_t *gather_kernel(cl_kernel kernel)
{
    cl_uint count = 0;
    if (clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) != CL_SUCCESS)
        return NULL;
    json_t *args = json_array();
    for (cl_uint i = 0; args && i < count; i++) {
        if (json_array_append_new(args, gather_arg(kernel, i)) != 0) {
            json_decref(args);
            args = NULL;
        }
    }
    json_t *attributes = ask_string((question){OF_KERNEL, CL_KERNEL_ATTRIBUTES, .kernel = kernel});
    return json_pack("{so? so?}", "attributes", attributes, "args", args);
}

static json_t *gather_kernels(cl_program program)
{
    json_t *kernels = json_object();
    cl_uint count = 0;
    if (clCreateKernelsInProgram(program, 0, NULL, &count) != CL_SUCCESS || !count)
        return kernels;
    cl_kernel *handles = calloc(count, sizeof *handles);
    if (!handles || clCreateKernelsInProgram(program, count, handles, NULL) != CL_SUCCESS)
        count = 0;
    for (cl_uint i = 0; i < count; i++) {
        json_t *name = clr_kernel_name(handles[i]);
        json_object_set_new(kernels, json_string_value(name), gather_kernel(handles[i]));
        json_decref(name);
        clReleaseKernel(handles[i]);
    }
    free(handles);
    return kernels;
}

json_t *clr_facts_gather(cl_program program, cl_device_id device, int64_t build_ns)
{
    return json_pack("{si sI so? so}", "format", FORMAT, "build_ns", (json_int_t)build_ns, "log",
                     clr_program_build_log(program, device), "kernels", gather_kernels(program));
}

/* Not named *.json, which `cltuner build` would take for a spec. */
static char *path_of(const char *folder, const clr_digest *binary_key)
{
    return clr_format("%s/sources/%s.facts", folder, binary_key->hex);
}

void clr_facts_save(const char *folder, const clr_digest *build_key, cl_device_id device,
                    const json_t *facts)
{
    clr_identity identity;
    if (clr_identity_of(device, &identity, NULL) != CLREC_OK)
        return;
    clr_digest key = clr_binary_key(build_key, &identity);
    char *path = path_of(folder, &key);
    char *text = json_dumps(facts, JSON_INDENT(1));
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
    json_t *facts = NULL;
    if (path && clr_file_read(path, MAX_FILE_BYTES, &text, NULL) == CLREC_OK)
        facts = json_loadb(clr_text_string(&text), text.size, 0, NULL);
    clr_text_free(&text);
    free(path);
    if (clr_json_int(facts, "format", 0) == FORMAT)
        return facts;
    json_decref(facts);
    return NULL;
}

/* Leaves out what is large and holds no capture, and links, which could lead in a circle. */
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

json_t *clr_facts_load(const char *folder, const clr_digest *binary_key)
{
    json_t *facts = load_file(folder, binary_key);
    DIR *listing = facts ? NULL : opendir(folder);
    for (const struct dirent *entry; listing && !facts && (entry = readdir(listing)) != NULL;) {
        char *path = clr_format("%s/%s", folder, entry->d_name);
        if (path && may_hold_capture(path, entry))
            facts = clr_facts_load(path, binary_key);
        free(path);
    }
    if (listing)
        closedir(listing);
    return facts;
}

const json_t *clr_facts_kernel(const clr_build *build, const char *name)
{
    return json_object_get(json_object_get(json_array_get(build->facts, 0), "kernels"), name);
}

cl_int clr_facts_arg_info(const json_t *kernel, cl_uint index, cl_kernel_arg_info name, size_t room,
                          void *value, size_t *size_ret)
{
    const json_t *args = json_object_get(kernel, "args");
    const json_t *arg = json_array_get(args, index);
    if (!arg)
        return json_is_array(args) ? CL_INVALID_ARG_INDEX : CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    for (size_t i = 0; i < CLR_COUNT(arg_facts); i++) {
        const struct arg_fact *fact = &arg_facts[i];
        if (fact->name != name)
            continue;
        if (!fact->size)
            return clr_answer_string(clr_json_string(arg, fact->key, ""), room, value, size_ret);
        cl_ulong wide = (cl_ulong)clr_json_int(arg, fact->key, 0);
        cl_uint narrow = (cl_uint)wide;
        return clr_answer(fact->size == sizeof narrow ? (void *)&narrow : (void *)&wide, fact->size,
                          room, value, size_ret);
    }
    return CL_INVALID_VALUE;
}
