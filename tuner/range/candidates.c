#include "tuner/range/candidates.h"

#include "records/base/json.h"
#include "support/base/alloc.h"
#include "tuner/session/cubin.h"

#include <math.h>
#include <stdlib.h>

enum { SHAPES_FOR_VALUES = 64, SHAPES_FOR_SIBLINGS = 24, MAX_SIBLINGS = 64, MAX_VALUES = 256 };
enum { MAX_START_BUILDS = 3, MAX_GENERAL_HINTS = 32 };

/* What a job for a program knows. */
typedef struct program_job {
    clr_range_tuning *tuning;
    size_t program;
} program_job;

static void add_values(json_t *values, const clr_value *list)
{
    size_t count = list->kind == CLR_VALUE_LIST ? list->count : 1;
    for (size_t i = 0; i < count && json_array_size(values) < MAX_VALUES; i++) {
        json_t *value = clr_value_to_json(list->kind == CLR_VALUE_LIST ? &list->items[i] : list);
        bool is_new = value != NULL;
        for (size_t k = 0; is_new && k < json_array_size(values); k++)
            is_new = !json_equal(json_array_get(values, k), value);
        if (is_new)
            json_array_append(values, value);
        json_decref(value);
    }
}

void clr_range_list_launch_values(clr_range_tuning *tuning)
{
    const clr_op *op = tuning->spec->op;
    tuning->launch_values = clr_must(json_object());
    for (const clr_param *param = op->params; param < op->params + op->param_count; param++) {
        json_t *values = clr_must(json_array());
        for (size_t i = 0; !param->in_source && i < tuning->probe_count && i < SHAPES_FOR_VALUES;
             i++) {
            clr_env *env = tuning->shapes[i].problem.env;
            clr_value list;
            clr_arena_reset(&env->scratch);
            if (clr_expr_eval(param->values, env->slots, &env->scratch, &list, NULL) == CLREC_OK)
                add_values(values, &list);
        }
        if (json_array_size(values))
            json_object_set(tuning->launch_values, param->name, values);
        json_decref(values);
    }
}

static void name_program(clr_range_program *program)
{
    const clr_text *best = clr_binaries_best(&program->binaries);
    program->id = best ? clr_digest_of(best->data, best->size) : program->build_key;
}

bool clr_range_drop_native(clr_range_program *program, const char *why)
{
    const clr_text *kinds = program->binaries.of_kind;
    if (!kinds[CLR_BINARY_NATIVE].size || !kinds[CLR_BINARY_PORTABLE].size)
        return false;
    clr_cubin_drop(&program->binaries, why);
    name_program(program);
    return true;
}

static void submit(clr_range_tuning *tuning, size_t program, clr_job *job,
                   void (*on_done)(clr_job *job))
{
    program_job *context = clr_alloc(1, sizeof *context);
    *context = (program_job){tuning, program};
    job->context = context;
    job->on_done = on_done;
    job->needs_driver = true;
    tuning->open_builds++;
    clr_pool_submit(tuning->session->pool, job);
}

static program_job take_context(clr_job *job)
{
    program_job context = *(program_job *)job->context;
    free(job->context);
    context.tuning->open_builds--;
    return context;
}

static void become_ready(clr_range_program *program)
{
    name_program(program);
    if (program->state == CLR_PROGRAM_PENDING)
        program->state = CLR_PROGRAM_READY;
}

/* If the assembler fails, the PTX serves. */
static void on_assembled(clr_job *job)
{
    program_job context = take_context(job);
    clr_range_program *program = &context.tuning->programs[context.program];
    clr_cubin_take(&program->binaries, job);
    if (job->cancelled)
        clr_range_ban_program(context.tuning, context.program);
    become_ready(program);
    clr_job_destroy(job);
}

/* The search workers assemble, since the one that times all programs would be held up by it. */
static void assemble(clr_range_tuning *tuning, size_t index)
{
    clr_range_program *program = &tuning->programs[index];
    clr_job *job = clr_cubin_job(tuning->session, &program->binaries, NULL,
                                 tuning->spec->op->pipeline.options);
    if (job)
        submit(tuning, index, job, on_assembled);
    else
        become_ready(program);
}

static clrec_status take_build(clr_range_tuning *tuning, size_t index, const clr_job *job,
                               clrec_error *error)
{
    clr_range_program *program = &tuning->programs[index];
    if (job->cancelled || !job->result_count || job->results[0].outcome != CLR_TRIAL_OK) {
        clr_range_ban_program(tuning, index);
        *error = job->failure;
        return job->result_count ? clr_range_refute(tuning, program->rows[0],
                                                    tuning->table.columns[program->origin].shape,
                                                    &job->results[0], error)
                                 : job->failure.status;
    }
    CLR_TRY(clr_binary_cache_put(tuning->session, job, error));
    clr_binaries_clear(&program->binaries);
    clr_binary_cache_find(tuning->session, &program->build_key, NULL, &program->binaries);
    assemble(tuning, index);
    return CLREC_OK;
}

static void on_built(clr_job *job)
{
    program_job context = take_context(job);
    clrec_error error;
    if (take_build(context.tuning, context.program, job, &error) != CLREC_OK)
        clr_range_note_failure(context.tuning, &error);
    clr_job_destroy(job);
}

static clrec_status obtain_binary(clr_range_tuning *tuning, size_t index, bool has_passed,
                                  clrec_error *error)
{
    clr_range_program *program = &tuning->programs[index];
    clr_binary_cache_find(tuning->session, &program->build_key, NULL, &program->binaries);
    clr_binary_cache_mark_all_unused(tuning->session, &program->build_key);
    if (has_passed && clr_binaries_best(&program->binaries)) {
        assemble(tuning, index);
        return CLREC_OK;
    }
    const json_t *params = tuning->table.rows[program->rows[0]].params;
    clr_problem *problem = &tuning->shapes[program->origin].problem;
    CLR_TRY(clr_range_register(tuning, problem, params, error));
    clr_job *job = clr_job_create("trials", &program->build_key);
    clr_job_add_item(job, problem->case_id, params);
    clr_job_flag(job, "untimed", true);
    clr_job_flag(job, "keep", true);
    clr_job_flag(job, "free_buffers", true);
    json_object_set_new(job->request, "binary", json_string("always"));
    clr_binary_cache_attach(tuning->session, clr_binaries_best(&program->binaries), job);
    submit(tuning, index, job, on_built);
    return CLREC_OK;
}

/* False if the program has that row already. */
static bool add_row(clr_range_tuning *tuning, size_t index, json_t *params)
{
    clr_range_program *program = &tuning->programs[index];
    clr_digest digest = clr_digest_of_json(program->build_key.hex, params);
    if (clr_map_get(&tuning->known_rows, clr_digest_prefix(&digest)))
        return false;
    size_t row = tuning->table.row_count;
    clr_must(clr_map_put(&tuning->known_rows, clr_digest_prefix(&digest), row + 1));
    clr_table_add_row(&tuning->table, params, index)->is_banned =
        program->state == CLR_PROGRAM_FAILED;
    program->rows = clr_grow(program->rows, program->row_count, sizeof row);
    program->rows[program->row_count++] = row;
    program->is_settled = false;
    return true;
}

static bool is_valid_somewhere(const clr_range_tuning *tuning, size_t origin, const json_t *params)
{
    bool valid = false;
    for (size_t i = 0; !valid && i <= SHAPES_FOR_SIBLINGS && i <= tuning->probe_count; i++) {
        clr_launch *launch =
            clr_range_launch(tuning, &tuning->shapes[i ? i - 1 : origin].problem, params);
        valid = launch != NULL;
        clr_launch_destroy(launch);
    }
    return valid;
}

/* All settings of the launch-only parameters, or as many of them as are allowed, at random. */
static void add_siblings(clr_range_tuning *tuning, size_t index, const json_t *params)
{
    const char *name;
    json_t *values;
    double settings = 1;
    json_object_foreach (tuning->launch_values, name, values)
        settings *= (double)json_array_size(values);
    clr_random random = {index};
    for (uint64_t i = 0; settings > 1 && (double)i < fmin(settings, MAX_SIBLINGS); i++) {
        json_t *sibling = clr_must(json_copy((json_t *)params));
        uint64_t digits = settings > MAX_SIBLINGS ? clr_random_next(&random) : i;
        json_object_foreach (tuning->launch_values, name, values) {
            json_object_set(sibling, name,
                            json_array_get(values, digits % json_array_size(values)));
            digits /= json_array_size(values);
        }
        if (is_valid_somewhere(tuning, tuning->programs[index].origin, sibling))
            add_row(tuning, index, sibling);
        json_decref(sibling);
    }
}

clrec_status clr_range_adopt(clr_range_tuning *tuning, const json_t *params, size_t column,
                             bool has_passed, clrec_error *error)
{
    const clr_problem *problem = &tuning->shapes[column].problem;
    clr_launch *launch = clr_range_launch(tuning, problem, params);
    if (!launch)
        return CLREC_OK;
    json_t *ordered = clr_must(clr_env_params_json(problem->env));
    uint64_t key = clr_digest_prefix(&launch->build_key);
    size_t known = (size_t)clr_map_get(&tuning->program_of_key, key);
    size_t index = known ? known - 1 : tuning->program_count++;
    if (!known) {
        tuning->programs = clr_grow(tuning->programs, index, sizeof *tuning->programs);
        tuning->programs[index] =
            (clr_range_program){.build_key = launch->build_key, .origin = column};
        clr_must(clr_map_put(&tuning->program_of_key, key, index + 1));
    }
    add_row(tuning, index, ordered);
    if (!known)
        add_siblings(tuning, index, ordered);
    json_decref(ordered);
    clr_launch_destroy(launch);
    return known ? CLREC_OK : obtain_binary(tuning, index, has_passed, error);
}

/* A variant is checked at a small shape if it is valid at one, since any size will do for that. */
static clrec_status adopt_anywhere(clr_range_tuning *tuning, const json_t *params,
                                   double small_bytes, clrec_error *error)
{
    size_t programs = tuning->program_count;
    for (int pass = 0; pass < 2 && tuning->program_count == programs; pass++) {
        for (size_t i = 0; i < tuning->probe_count && i < SHAPES_FOR_VALUES &&
                           tuning->program_count < programs + MAX_START_BUILDS;
             i++)
            if (tuning->shapes[i].bytes <= (pass ? tuning->max_data_bytes : small_bytes))
                CLR_TRY(clr_range_adopt(tuning, params, i, false, error));
    }
    return CLREC_OK;
}

/* Hints and `start` also have variants for other kinds of device, which no shape's lists hold here.
 */
static bool is_meant_for_device(const clr_range_tuning *tuning, const json_t *params)
{
    for (size_t i = 0; i < tuning->probe_count; i++)
        if (clr_range_lists_hold(tuning, params, i, false))
            return true;
    return false;
}

static void add_if_new(const clr_range_tuning *tuning, json_t *chosen, json_t *params)
{
    for (size_t i = 0; i < json_array_size(chosen); i++)
        if (json_equal(json_array_get(chosen, i), params))
            return;
    if (is_meant_for_device(tuning, params))
        json_array_append(chosen, params);
}

/*
 * Each variant costs a build, so only some hints are taken: the winner that was measured nearest to
 * each of the first shapes, and then the variants that are meant for any shape.
 */
static void choose_hints(const clr_range_tuning *tuning, json_t *chosen)
{
    const json_t *entries = tuning->spec->hints;
    size_t most = json_array_size(chosen) + tuning->max_binaries;
    for (size_t i = 0; i < tuning->probe_count && i < SHAPES_FOR_VALUES &&
                       json_array_size(entries) && json_array_size(chosen) < most;
         i++) {
        clr_hint_place here =
            clr_hint_place_on(tuning->session->hw, tuning->table.columns[i].shape);
        clr_near_entry *near = clr_hints_nearest(entries, &here);
        json_t *variants = clr_hint_entry_variants(near[0].entry);
        if (json_array_size(variants))
            add_if_new(tuning, chosen, json_array_get(variants, 0));
        json_decref(variants);
        free(near);
    }
    most = json_array_size(chosen) + MAX_GENERAL_HINTS;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (json_object_size(json_object_get(json_array_get(entries, i), "shape")))
            continue;
        json_t *variants = clr_hint_entry_variants(json_array_get(entries, i));
        for (size_t k = 0; k < json_array_size(variants) && json_array_size(chosen) < most; k++)
            add_if_new(tuning, chosen, json_array_get(variants, k));
        json_decref(variants);
    }
}

clrec_status clr_range_adopt_start(clr_range_tuning *tuning, clrec_error *error)
{
    double bytes[SHAPES_FOR_VALUES];
    size_t count = 0;
    for (; count < tuning->probe_count && count < SHAPES_FOR_VALUES; count++)
        bytes[count] = tuning->shapes[count].bytes;
    double small_bytes = fmin(clr_quantile(bytes, count, 0.5), tuning->max_data_bytes);
    const json_t *start = tuning->spec->op->start;
    json_t *chosen = clr_must(json_array());
    for (size_t i = 0; i < json_array_size(start); i++)
        add_if_new(tuning, chosen, json_array_get(start, i));
    choose_hints(tuning, chosen);
    clrec_status status = CLREC_OK;
    size_t known = tuning->program_count;
    for (size_t i = 0; i < json_array_size(chosen) && status == CLREC_OK; i++) {
        status = adopt_anywhere(tuning, json_array_get(chosen, i), small_bytes, error);
        if (i == 0 && tuning->program_count > known)
            tuning->favourite = known + 1;
    }
    json_decref(chosen);
    return status;
}
