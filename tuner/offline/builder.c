#include "tuner/offline/builder.h"

#include "probe/device/find.h"
#include "support/base/alloc.h"
#include "support/process/resources.h"
#include "support/process/sandbox.h"
#include "tuner/compile/resource_use.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_TIMEOUT_S = 300, MAX_JOBS = 256 };

clr_build_task clr_build_task_of(const clr_builder *builder, const clr_launch *launch)
{
    clr_build_task task = {.unit = clr_build_unit_of(launch, false), .launch = launch};
    if (builder->target.vendor && strcmp(task.unit.compiler, CLR_DRIVER_COMPILER) == 0)
        task.unit.compiler =
            builder->target.vendor == CLR_TARGET_AMD ? CLR_ROCM_COMPILER : CLR_CLANG_COMPILER;
    return task;
}

void clr_build_task_clear(clr_build_task *task)
{
    clr_build_unit_clear(&task->unit);
    clr_text_free(&task->binary);
    clr_text_free(&task->log);
    json_decref(task->resources);
    *task = (clr_build_task){0};
}

bool clr_build_tasks_equal(const clr_build_task *a, const clr_build_task *b)
{
    bool same = clr_digest_equal(&a->unit.key, &b->unit.key) &&
                strcmp(a->unit.compiler, b->unit.compiler) == 0 &&
                a->launch->step_count == b->launch->step_count;
    for (size_t i = 0; same && i < a->launch->step_count; i++)
        same = strcmp(a->launch->steps[i].step->kernel, b->launch->steps[i].step->kernel) == 0;
    return same;
}

/* A sandbox speaks JSON, so a binary crosses as two letters a byte. */
static json_t *encode(const clr_text *bytes)
{
    char *letters = clr_alloc(2 * bytes->size + 1, 1);
    for (size_t i = 0; i < 2 * bytes->size; i++)
        letters[i] = (char)('a' + ((unsigned char)bytes->data[i / 2] >> i % 2 * 4 & 15));
    json_t *text = json_string_nocheck(letters);
    free(letters);
    return text;
}

static void decode(const char *letters, clr_text *bytes)
{
    for (; letters[0] && letters[1]; letters += 2)
        clr_text_append(bytes, &(char){(char)((letters[0] - 'a') | (letters[1] - 'a') << 4)}, 1);
    clr_must(clr_text_reserve(bytes, 0));
}

static clrec_status open_target(const json_t *request, clr_compile_target *target,
                                clrec_error *error)
{
    const char *name = clr_json_string(request, "target", "");
    target->architecture = clr_target_parse(name, strlen(name));
    if (target->architecture.vendor)
        return CLREC_OK;
    clr_device device;
    cl_context context;
    CLR_TRY(clr_device_find(clr_json_string(request, "device", NULL), &device, error));
    CLR_TRY(clr_device_create_context(&device, &context, error));
    return clr_compile_target_of(context, device.id, target, error);
}

static clrec_status add_kernel(const clr_compile_target *target, const clr_compilation *build,
                               const char *name, json_t *total, clrec_error *error)
{
    cl_int code = CL_INVALID_KERNEL_NAME;
    cl_kernel kernel = build->program ? clCreateKernel(build->program, name, &code) : NULL;
    if (!kernel && code != CL_INVALID_KERNEL_NAME)
        return clr_fail_cl(error, code, "clCreateKernel for '%s'", name);
    if (!kernel && !json_object_get(build->kernels, name))
        return clr_fail(error, CLREC_BAD_INPUT, "the source has no kernel '%s'", name);
    json_t *resources = clr_kernel_resources(target, build, name, kernel);
    clr_resources_add(total, resources);
    json_decref(resources);
    if (kernel)
        clReleaseKernel(kernel);
    return CLREC_OK;
}

/* The sandbox's job. A sandbox serves one builder, so it opens its target once. */
static clrec_status build_in_sandbox(json_t *request, json_t **reply, clrec_error *error)
{
    static clr_compile_target target;
    if (!target.device)
        CLR_TRY(open_target(request, &target, error));
    clr_build_unit unit = {.compiler = clr_json_string(request, "compiler", ""),
                           .options = clr_json_string(request, "options", "")};
    clr_text_add(&unit.source, clr_json_string(request, "source", ""));
    clr_compilation build;
    clrec_status status = clr_compile_program(&target, &unit, &build, error);
    clr_build_unit_clear(&unit);
    if (status != CLREC_OK) {
        *reply = json_pack("{so}", "log", clr_json_text(clr_text_string(&build.log)));
        clr_compilation_clear(&build);
        return CLREC_OK;
    }
    json_t *resources = clr_must(json_object());
    const json_t *steps = json_object_get(request, "steps");
    for (size_t i = 0; status == CLREC_OK && i < json_array_size(steps); i++)
        status =
            add_kernel(&target, &build, clr_json_string(json_array_get(steps, i), "kernel", ""),
                       resources, error);
    if (status == CLREC_OK)
        *reply = json_pack("{sOsoso}", "resources", resources, "binary", encode(&build.binary),
                           "log", clr_json_text(clr_text_string(&build.log)));
    json_decref(resources);
    clr_compilation_clear(&build);
    return status;
}

/* False if the task has failed already. */
static bool begin(const clr_builder *builder, clr_sandbox *sandbox, clr_build_task *task)
{
    json_t *request =
        clr_must(json_pack("{ss so ss so ss so}", "target", builder->target.name, "device",
                           clr_json_text(builder->device), "compiler", task->unit.compiler,
                           "source", clr_json_text(clr_text_string(&task->unit.source)), "options",
                           task->unit.options, "steps", clr_launch_steps_json(task->launch)));
    clrec_error error;
    clr_text_free(&task->log);
    bool begun = clr_sandbox_begin(sandbox, build_in_sandbox, request, &error) == CLREC_OK;
    if (!begun)
        clr_text_add(&task->log, error.message);
    json_decref(request);
    return begun;
}

static void finish(const clr_builder *builder, clr_sandbox *sandbox, clr_build_task *task)
{
    json_t *reply;
    clrec_error error;
    double timeout_s = builder->timeout_s > 0 ? builder->timeout_s : DEFAULT_TIMEOUT_S;
    if (clr_sandbox_finish(sandbox, timeout_s, &reply, &error) != CLREC_OK) {
        clr_text_add(&task->log, error.message);
        return;
    }
    task->resources = json_incref(json_object_get(reply, "resources"));
    task->built = task->resources != NULL;
    clr_text_add(&task->log, clr_json_string(reply, "log", ""));
    decode(clr_json_string(reply, "binary", ""), &task->binary);
    json_decref(reply);
}

void clr_builder_run(const clr_builder *builder, clr_build_task *tasks, size_t count)
{
    size_t jobs = builder->jobs ? builder->jobs : (size_t)clr_usable_cores();
    jobs = jobs < 1 ? 1 : jobs < MAX_JOBS ? jobs : MAX_JOBS;
    struct {
        clr_sandbox sandbox;
        clr_build_task *task;
    } *slots = clr_alloc(jobs, sizeof *slots);
    size_t next = 0, running = 0;
    for (size_t turn = 0; next < count || running; turn = (turn + 1) % jobs) {
        if (slots[turn].task) {
            finish(builder, &slots[turn].sandbox, slots[turn].task);
            running--;
        }
        for (slots[turn].task = NULL; next < count && !slots[turn].task; next++)
            if (!tasks[next].built && begin(builder, &slots[turn].sandbox, &tasks[next]))
                slots[turn].task = &tasks[next];
        running += slots[turn].task != NULL;
    }
    for (size_t i = 0; i < jobs; i++)
        clr_sandbox_close(&slots[i].sandbox);
    free(slots);
}
