#include "tuner/range/state.h"

#include "manage/review/refutations.h"
#include "records/base/json.h"
#include "records/base/random.h"
#include "records/load/serving.h"
#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void clr_range_note_failure(clr_range_tuning *tuning, const clrec_error *error)
{
    if (tuning->failure.status == CLREC_OK)
        tuning->failure = *error;
}

clrec_status clr_range_step(clr_range_tuning *tuning, int limit_ms, clrec_error *error)
{
    CLR_TRY(clr_pool_step(tuning->session->pool, limit_ms, error));
    if (tuning->failure.status == CLREC_OK)
        return CLREC_OK;
    *error = tuning->failure;
    clr_spec_locate(tuning->spec, error);
    return clr_failure(error->status);
}

clr_launch *clr_range_launch(const clr_range_tuning *tuning, const clr_problem *problem,
                             const json_t *params)
{
    clr_launch *launch = NULL;
    clrec_error why;
    if (clr_env_set_params(problem->env, params, &why) != CLREC_OK ||
        clr_may_serve(NULL, NULL, problem->env, NULL, &why) != CLREC_OK ||
        clr_launch_create(problem->env, &launch, &why) != CLREC_OK)
        return NULL;
    if (clr_launch_check(launch, &tuning->limits, NULL) == CLR_LIMIT_NONE)
        return launch;
    clr_launch_destroy(launch);
    return NULL;
}

bool clr_range_lists_hold(const clr_range_tuning *tuning, const json_t *params, size_t column,
                          bool launch_only)
{
    clr_env *env = tuning->shapes[column].problem.env;
    const clr_op *op = env->op;
    for (const clr_param *param = op->params; param < op->params + op->param_count; param++) {
        const json_t *given = json_object_get(params, param->name);
        clr_value list, value;
        clr_arena_reset(&env->scratch);
        if (!given || (launch_only && param->in_source) ||
            clr_expr_eval(param->values, env->slots, &env->scratch, &list, NULL) != CLREC_OK ||
            list.kind != CLR_VALUE_LIST ||
            clr_value_from_json(given, &env->scratch, &value, NULL) != CLREC_OK)
            continue;
        size_t i = 0;
        while (i < list.count && !clr_value_equal(&list.items[i], &value))
            i++;
        if (i == list.count)
            return false;
    }
    return true;
}

/* Of all that a launch gives the driver. */
static uint64_t hash_launch(const clr_launch *launch)
{
    uint64_t hash = 0;
    for (const clr_launch_step *step = launch->steps; step < launch->steps + launch->step_count;
         step++) {
        hash = clr_mix(hash + (uint64_t)(step->step - launch->pipeline->steps) + 1);
        for (size_t d = 0; d < 3; d++)
            hash = clr_mix(clr_mix(clr_mix(hash + step->global[d]) + step->offset[d]) +
                           step->has_local * step->local[d]);
    }
    for (const clr_launch_arg *arg = launch->args; arg < launch->args + launch->op->arg_count;
         arg++) {
        hash = clr_mix(clr_mix(hash + arg->bytes) + arg->offset_bytes);
        for (size_t i = 0; arg->value && i < arg->bytes; i++)
            hash = clr_mix(hash + ((const unsigned char *)arg->value)[i] + 1);
    }
    return hash;
}

bool clr_range_is_valid(clr_range_tuning *tuning, size_t row, size_t column)
{
    clr_cell *cell = clr_table_cell(&tuning->table, row, column);
    if (cell->state != CLR_CELL_UNKNOWN)
        return cell->state != CLR_CELL_INVALID;
    const clr_row *variant = &tuning->table.rows[row];
    const clr_problem *problem = &tuning->shapes[column].problem;
    clr_launch *launch = clr_range_launch(tuning, problem, variant->params);
    clr_grid grid;
    bool valid =
        launch &&
        clr_digest_equal(&launch->build_key, &tuning->programs[variant->binary].build_key) &&
        clr_grid_of(launch->pipeline, problem->env, tuning->compute_units, &grid);
    cell->state = valid ? CLR_CELL_VALID : CLR_CELL_INVALID;
    cell->launch = valid ? hash_launch(launch) : 0;
    for (size_t i = 0; valid && i < CLR_GRID_FACT_COUNT; i++)
        cell->grid[i] = (float)grid.facts[i];
    clr_launch_destroy(launch);
    return valid;
}

clrec_status clr_range_register(clr_range_tuning *tuning, clr_problem *problem,
                                const json_t *params, clrec_error *error)
{
    if (problem->case_id >= 0)
        return CLREC_OK;
    if (tuning->spec->op->reference_kind == CLR_REFERENCE_EACH_OTHER) {
        clr_launch *launch = tuning->trusted_variant
                                 ? clr_range_launch(tuning, problem, tuning->trusted_variant)
                                 : NULL;
        problem->reference_variant =
            json_incref(launch ? tuning->trusted_variant : (json_t *)params);
        clr_launch_destroy(launch);
    }
    return clr_problem_register(problem, tuning->session->pool, NULL, error);
}

double clr_range_ideal_ns(const clr_range_tuning *tuning, size_t column)
{
    const clr_roofline *roofline = &tuning->roofline;
    const clr_sampled_shape *shape = &tuning->shapes[column];
    double computing = roofline->flops_per_ns > 0 ? shape->flops / roofline->flops_per_ns : 0;
    double moving = roofline->bytes_per_ns > 0 ? shape->bytes / roofline->bytes_per_ns : 0;
    return roofline->launch_ns + fmax(computing, moving);
}

double clr_range_expected_ns(const clr_range_tuning *tuning, size_t column)
{
    double best_ns = tuning->table.columns[column].best_ns;
    return best_ns > 0 ? best_ns : clr_range_ideal_ns(tuning, column);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double clr_quantile(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, ascending);
    return values[(size_t)(share * (double)(count - 1))];
}

double clr_range_expected_quantile(const clr_range_tuning *tuning, double share)
{
    double *times = clr_alloc(tuning->probe_count, sizeof *times);
    for (size_t i = 0; i < tuning->probe_count; i++)
        times[i] = clr_range_expected_ns(tuning, i);
    double quantile = clr_quantile(times, tuning->probe_count, share);
    free(times);
    return quantile;
}

void clr_range_ban_program(clr_range_tuning *tuning, size_t program)
{
    clr_range_program *self = &tuning->programs[program];
    self->state = CLR_PROGRAM_FAILED;
    for (size_t i = 0; i < self->row_count; i++)
        clr_table_ban(&tuning->table, self->rows[i]);
}

void clr_range_warn_of_drop(const clr_range_tuning *tuning, size_t row, const json_t *shape,
                            const char *message)
{
    if (tuning->table.rows[row].is_banned)
        return;
    clr_text text = {0};
    clr_text_printf(&text, "%s with ", tuning->spec->op->name);
    clr_json_assignments(&text, tuning->table.rows[row].params);
    clr_text_add(&text, " is dropped, since it fails at ");
    clr_json_assignments(&text, shape);
    clr_text_printf(&text, ": %.*s", (int)strcspn(message, "\n"), message);
    clr_session_warn(tuning->session, clr_text_string(&text));
    clr_text_free(&text);
}

clrec_status clr_range_refute(clr_range_tuning *tuning, size_t row, const json_t *shape,
                              const clr_job_result *result, clrec_error *error)
{
    if (!clr_job_result_refutes(result))
        return CLREC_OK;
    tuning->has_refuted = true;
    return clr_refute(tuning->session->store, tuning->spec->op,
                      &(clr_trial){.identity = result->identity,
                                   .shape = shape,
                                   .params = tuning->table.rows[row].params,
                                   .outcome = result->outcome,
                                   .cause = result->cause,
                                   .message = result->message},
                      error);
}
