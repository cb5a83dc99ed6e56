#include "tuner/offline/compile_query.h"

#include "manage/journal/resources.h"
#include "probe/facts/hw_file.h"
#include "probe/probe.h"
#include "support/base/alloc.h"
#include "tuner/offline/sample.h"
#include "tuner/offline/targets.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_BUDGET = 16 };

static clrec_status take_target_of(const json_t *hw, clr_compile_query *query, clrec_error *error)
{
    clr_target own = clr_target_of_hw(hw), *wanted = &query->builder.target;
    if (!own.vendor && !wanted->vendor)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "%s describes %s, and only ROCm's and NVIDIA's devices have an offline "
                        "compiler; give --device where the device is, or --target",
                        query->hw_path,
                        clr_json_string(json_object_get(hw, "device"), "name", "?"));
    if (own.vendor && wanted->vendor && strcmp(own.name, wanted->name) != 0)
        return clr_fail(error, CLREC_BAD_INPUT, "%s describes a %s, but the target is %s",
                        query->hw_path, own.name, wanted->name);
    *wanted = own.vendor ? own : *wanted;
    return CLREC_OK;
}

static clrec_status find_hw(clr_compile_query *query, json_t **hw, clrec_error *error)
{
    if (query->hw_path) {
        CLR_TRY(clr_hw_file_read(query->hw_path, hw, error));
        return take_target_of(*hw, query, error);
    }
    if (!query->builder.target.vendor)
        return clr_probe_device(query->builder.device, query->warnings, hw, error);
    *hw = clr_target_hw(&query->builder.target);
    return CLREC_OK;
}

/* ptxas files a loss of speed, such as wgmma instructions that it serialises, under "info". */
static json_t *warnings_of(const char *log)
{
    json_t *warnings = clr_must(json_array());
    for (const char *at = log; *at; at += strspn(at, "\r\n")) {
        char *line = clr_must(strndup(at, strcspn(at, "\r\n")));
        if (strstr(line, "warning") || strstr(line, "Performance Loss") || strstr(line, "(C75"))
            json_array_append_new(warnings, clr_json_text(line));
        at += strlen(line);
        free(line);
    }
    return warnings;
}

static json_t *row_of(json_t *params, const clr_build_task *task)
{
    json_t *row = clr_must(json_pack("{sOsb}", "params", params, "built", task->built));
    for (const char *const *key = clr_resource_keys; *key; key++) {
        json_t *amount = json_object_get(task->resources, *key);
        json_object_set(row, *key, amount ? amount : json_null());
    }
    json_object_set_new(row, "log",
                        clr_json_text(task->built ? NULL : clr_text_string(&task->log)));
    json_object_set_new(row, "warnings",
                        warnings_of(task->built ? clr_text_string(&task->log) : ""));
    return row;
}

static clrec_status check_compilers(const clr_target *target, const clr_build_task *tasks,
                                    size_t count, clrec_error *error)
{
    json_t *checked = clr_must(json_object());
    clrec_status status = CLREC_OK;
    for (size_t i = 0; target->vendor && i < count && status == CLREC_OK; i++) {
        if (!json_object_get(checked, tasks[i].unit.compiler))
            status = clr_offline_compiler_check(tasks[i].unit.compiler, target, NULL, error);
        json_object_set_new(checked, tasks[i].unit.compiler, json_true());
    }
    json_decref(checked);
    return status;
}

/* Replaces each parameter object in `variants` with its row of the report. */
static clrec_status build(const clr_builder *builder, const clr_problem *problem, json_t *variants,
                          clrec_error *error)
{
    size_t count = json_array_size(variants), task_count = 0;
    struct {
        clr_launch *launch;
        size_t task;
    } *items = clr_alloc(count, sizeof *items);
    clr_build_task *tasks = clr_alloc(count, sizeof *tasks);
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < count; i++) {
        status = clr_problem_launch(problem, json_array_get(variants, i), &items[i].launch, error);
        if (status != CLREC_OK)
            break;
        tasks[task_count] = clr_build_task_of(builder, items[i].launch);
        while (!clr_build_tasks_equal(&tasks[items[i].task], &tasks[task_count]))
            items[i].task++;
        if (items[i].task == task_count)
            task_count++;
        else
            clr_build_task_clear(&tasks[task_count]);
    }
    if (status == CLREC_OK)
        status = check_compilers(&builder->target, tasks, task_count, error);
    if (status == CLREC_OK)
        clr_builder_run(builder, tasks, task_count);
    for (size_t i = 0; status == CLREC_OK && i < count; i++)
        json_array_set_new(variants, i, row_of(json_array_get(variants, i), &tasks[items[i].task]));
    for (size_t i = 0; i < count; i++) {
        clr_build_task_clear(&tasks[i]);
        clr_launch_destroy(items[i].launch);
    }
    free(tasks);
    free(items);
    return status;
}

static clrec_status report_on(const clr_compile_query *query, const clr_problem *problem,
                              const json_t *hw, json_t **report, clrec_error *error)
{
    size_t budget = query->budget                     ? query->budget
                    : json_object_size(query->params) ? 1
                                                      : DEFAULT_BUDGET;
    const clr_target *target = &query->builder.target;
    json_t *variants;
    CLR_TRY(clr_sample_variants(problem, hw, query->params, budget, query->seed, &variants, error));
    clrec_status status = build(&query->builder, problem, variants, error);
    if (status == CLREC_OK)
        *report = clr_must(json_pack(
            "{ss sO ss? sO? sO}", "name", problem->spec->op->name, "shape", problem->env->shape,
            "target", target->vendor ? target->name : NULL, "device",
            json_object_get(json_object_get(hw, "device"), "name"), "variants", variants));
    json_decref(variants);
    return status;
}

clrec_status clr_compile_query_run(clr_compile_query *query, const char *name, json_t **report,
                                   clrec_error *error)
{
    clr_spec spec = {0};
    clr_problem problem = {0};
    json_t *hw = NULL;
    clrec_status status = clr_spec_load(name, &spec, error);
    if (status == CLREC_OK)
        status = find_hw(query, &hw, error);
    if (status == CLREC_OK)
        status = clr_problem_init(&problem, &spec, query->shape, hw, error);
    if (status == CLREC_OK)
        status = report_on(query, &problem, hw, report, error);
    clr_problem_clear(&problem);
    json_decref(hw);
    clr_spec_clear(&spec);
    return status;
}
