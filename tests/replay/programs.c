/* Programs. Nothing is compiled: a binary is a stamp of the device and driver, then the source. */
#include "tests/replay/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char MAGIC[] = "CLREPLAY ";
static const char END[] = "\nEND OF CLREPLAY\n";

/* One line, which the caller frees. */
static char *stamp_of(const object *device)
{
    char *stamp = NULL;
    int length = asprintf(
        &stamp, "%s%s|%lld|%s|%s|%s\n", MAGIC, replay_text(device, "CL_DEVICE_NAME"),
        replay_number(device, "CL_DEVICE_MAX_COMPUTE_UNITS", 0),
        replay_text(device->owner, "CL_PLATFORM_VERSION"), replay_text(device, "CL_DEVICE_VERSION"),
        replay_text(device, "CL_DRIVER_VERSION"));
    return replay_must(length < 0 ? NULL : stamp);
}

static object *new_program(object *context, const void *devices, cl_uint count)
{
    object *program = replay_new(context);
    program->device_count = count;
    memcpy(program->devices, devices, count * sizeof(cl_device_id));
    for (cl_uint i = 0; i < count; i++)
        program->built[i] = CL_BUILD_NONE;
    program->bytes = replay_must(strdup(""));
    return program;
}

static void append_source(object *program, const char *text, size_t length)
{
    program->bytes = replay_must(realloc(program->bytes, program->size + length + 1));
    memcpy(program->bytes + program->size, text, length);
    program->size += length;
    program->bytes[program->size] = '\0';
}

static cl_program create_with_source(cl_context handle, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *code)
{
    ENTER("clCreateProgramWithSource", NULL, NULL);
    object *context = replay_use(handle);
    if (refusal || !count || !strings)
        return replay_created(NULL, refusal ? refusal : CL_INVALID_VALUE, code);
    object *program = new_program(context, context->devices, context->device_count);
    for (cl_uint i = 0; i < count; i++)
        append_source(program, strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    return replay_created(program, CL_SUCCESS, code);
}

static bool accepts(const object *device, const unsigned char *binary, size_t size)
{
    if (!binary || size < strlen(MAGIC) + strlen(END) || memcmp(binary, MAGIC, strlen(MAGIC)) != 0)
        return false;
    if (memcmp(binary + size - strlen(END), END, strlen(END)) != 0 ||
        !memchr(binary, '\n', size - strlen(END)))
        replay_die("a truncated binary, on which PoCL aborts too", NULL);
    char *stamp = stamp_of(device);
    bool own = size >= strlen(stamp) && memcmp(binary, stamp, strlen(stamp)) == 0;
    free(stamp);
    return own || json_is_true(json_object_get(device->answers, "accepts_any_binary"));
}

/* Where one of ROCm's real code objects names its target, or NULL for any other binary. */
static const char *code_object_target(const unsigned char *binary, size_t size)
{
    static const char elf[] = "\177ELF", triple[] = "amdgcn-amd-amdhsa--";
    bool is_elf = binary && size > strlen(elf) && memcmp(binary, elf, strlen(elf)) == 0;
    return is_elf ? memmem(binary, size, triple, strlen(triple)) : NULL;
}

static cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *code)
{
    const char *target = count == 1 ? code_object_target(binaries[0], sizes[0]) : NULL;
    char subject[64] = "";
    if (target)
        snprintf(subject, sizeof subject, "%.*s", (int)strspn(target, "-0123456789acdefghmnsx"),
                 target);
    ENTER("clCreateProgramWithBinary", target ? subject : NULL, NULL);
    if (target && !refusal &&
        json_is_true(json_object_get(replay_use(devices[0])->answers, "accepts_any_binary"))) {
        object *opaque = new_program(replay_use(context), devices, count);
        opaque->from_binary = true;
        return replay_created(opaque, CL_SUCCESS, code);
    }
    cl_int failure = refusal ? refusal : count && count <= MAX_DEVICES ? 0 : CL_INVALID_VALUE;
    for (cl_uint i = 0; !failure && i < count; i++) {
        if (!devices[i] || replay_place(replay_use(context), devices[i]) < 0)
            failure = CL_INVALID_DEVICE;
        else if (!accepts(replay_use(devices[i]), binaries[i], sizes[i]))
            failure = CL_INVALID_BINARY;
        if (statuses)
            statuses[i] = failure;
    }
    if (failure)
        return replay_created(NULL, failure, code);
    object *program = new_program(replay_use(context), devices, count);
    const char *end = (const char *)binaries[0] + sizes[0] - strlen(END);
    const char *source = (const char *)memchr(binaries[0], '\n', sizes[0]) + 1;
    append_source(program, source, (size_t)(end - source));
    program->from_binary = true;
    return replay_created(program, CL_SUCCESS, code);
}

static cl_int build_locked(object *program, cl_uint count, const cl_device_id *devices,
                           const char *options)
{
    char subject[1000];
    snprintf(subject, sizeof subject, "%s %s", program->from_binary ? "binary" : "source", options);
    ENTER("clBuildProgram", subject, program->bytes);
    free(program->options);
    program->options = replay_must(strdup(options));
    cl_int result = refusal;
    for (cl_uint i = 0; i < (devices ? count : program->device_count); i++) {
        int place = devices ? replay_place(program, devices[i]) : (int)i;
        if (place < 0)
            return CL_INVALID_DEVICE;
        if (!result &&
            json_is_true(json_object_get(program->devices[place]->answers, "kernel_build_fails")))
            result = CL_BUILD_PROGRAM_FAILURE;
        program->built[place] = result ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
    }
    return result;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void(CL_CALLBACK *notify)(cl_program, void *), void *data)
{
    cl_int code = build_locked((object *)program, count, devices, options ? options : "");
    if (notify)
        notify(program, data);
    return code;
}

/* Writes the binary unless `to` is NULL, and returns its size. */
static size_t write_binary(const object *program, cl_uint place, unsigned char *to)
{
    if (program->built[place] != CL_BUILD_SUCCESS && !program->from_binary)
        return 0;
    char *stamp = stamp_of(program->devices[place]);
    const char *parts[] = {stamp, program->bytes, END};
    size_t size = 0;
    for (size_t i = 0; i < 3; size += strlen(parts[i++]))
        if (to)
            memcpy(to + size, parts[i], strlen(parts[i]));
    free(stamp);
    return size;
}

static cl_int give_binaries(reply to, const object *program)
{
    size_t size = program->device_count * sizeof(unsigned char *);
    if (to.value && to.room < size)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; to.value && i < program->device_count; i++)
        write_binary(program, i, ((unsigned char **)to.value)[i]);
    if (to.size)
        *to.size = size;
    return CL_SUCCESS;
}

static cl_int get_program_info(cl_program handle, cl_program_info query, size_t room, void *value,
                               size_t *size)
{
    ENTER("clGetProgramInfo", query == CL_PROGRAM_BINARIES ? "CL_PROGRAM_BINARIES" : NULL, NULL);
    const object *program = replay_use(handle);
    reply to = {room, value, size};
    size_t sizes[MAX_DEVICES];
    switch (refusal ? 0 : query) {
    case CL_PROGRAM_CONTEXT:
        return GIVE(to, void *, program->owner);
    case CL_PROGRAM_REFERENCE_COUNT:
        return GIVE(to, cl_uint, program->references);
    case CL_PROGRAM_NUM_DEVICES:
        return GIVE(to, cl_uint, program->device_count);
    case CL_PROGRAM_DEVICES:
        return replay_give(to, program->devices, program->device_count * sizeof(cl_device_id));
    case CL_PROGRAM_SOURCE:
        return replay_give_text(to, program->from_binary ? "" : program->bytes);
    case CL_PROGRAM_BINARY_SIZES:
        for (cl_uint i = 0; i < program->device_count; i++)
            sizes[i] = write_binary(program, i, NULL);
        return replay_give(to, sizes, program->device_count * sizeof *sizes);
    case CL_PROGRAM_BINARIES:
        return give_binaries(to, program);
    default:
        return refusal ? refusal : CL_INVALID_VALUE;
    }
}

static cl_int get_build_info(cl_program handle, cl_device_id device, cl_program_build_info query,
                             size_t room, void *value, size_t *size)
{
    ENTER("clGetProgramBuildInfo", NULL, NULL);
    const object *program = replay_use(handle);
    int place = replay_place(program, device);
    if (refusal || place < 0)
        return refusal ? refusal : CL_INVALID_DEVICE;
    reply to = {room, value, size};
    switch (query) {
    case CL_PROGRAM_BUILD_STATUS:
        return GIVE(to, cl_build_status, program->built[place]);
    case CL_PROGRAM_BUILD_OPTIONS:
        return replay_give_text(to, program->options ? program->options : "");
    case CL_PROGRAM_BUILD_LOG:
        return replay_give_text(
            to, program->built[place] == CL_BUILD_ERROR ? "error: the replayed build fails" : "");
    default:
        return CL_INVALID_VALUE;
    }
}

void replay_add_programs(cl_icd_dispatch *table)
{
    table->clCreateProgramWithSource = create_with_source;
    table->clCreateProgramWithBinary = create_with_binary;
    table->clBuildProgram = build;
    table->clGetProgramInfo = get_program_info;
    table->clGetProgramBuildInfo = get_build_info;
}
