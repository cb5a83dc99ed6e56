#include "tuner/session/siblings.h"

#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A sibling's launches are not quite free, so those of a variant far behind are left to the model.
 */
static const double CLOSE_BEHIND = 1.25;

/* The other point need not be valid, so one that has no launch is no error. */
static clrec_status test_axis(clr_tuning *tuning, clr_shape_search *shape_search, uint32_t *point,
                              size_t axis, const clr_digest *code, bool *is_free,
                              clrec_error *error)
{
    uint32_t own = point[axis];
    point[axis] = own ? own - 1 : 1;
    json_t *params = clr_must(clr_domain_params(shape_search->domain, point));
    point[axis] = own;
    clr_launch *launch = NULL;
    clr_digest other = {0};
    clrec_status status = CLREC_OK;
    if (clr_problem_launch(&shape_search->problem, params, &launch, NULL) == CLREC_OK)
        status = clr_code_table_id(&tuning->codes, launch, &other, error);
    *is_free = clr_digest_equal(&other, code);
    clr_launch_destroy(launch);
    json_decref(params);
    return status;
}

clrec_status clr_find_free_axes(clr_tuning *tuning, clr_shape_search *shape_search,
                                const uint32_t *point, const clr_digest *code, bool *is_free,
                                clrec_error *error)
{
    const clr_domain *domain = shape_search->domain;
    uint32_t *other = clr_alloc(domain->axis_count, sizeof *other);
    memcpy(other, point, domain->axis_count * sizeof *other);
    /* A test costs a run of the preprocessor, so an axis that never passed gets ever fewer. */
    uint64_t round = ++shape_search->axis_test_rounds;
    bool tests_all = round == 1 || (round >= 32 && (round & (round - 1)) == 0);
    clrec_status status = CLREC_OK;
    for (size_t axis = 0; axis < domain->axis_count && status == CLREC_OK; axis++) {
        bool *was_free = &shape_search->axis_was_free[axis];
        is_free[axis] = !tuning->spec->op->params[axis].in_source;
        if (is_free[axis] || domain->axes[axis].count < 2 || !(tests_all || *was_free))
            continue;
        status = test_axis(tuning, shape_search, other, axis, code, &is_free[axis], error);
        *was_free |= is_free[axis];
    }
    free(other);
    return status;
}

/* If all variants are one binary, none is cheaper than another. */
static bool needs_several_builds(const clr_shape_search *shape_search)
{
    for (size_t axis = 0; axis < shape_search->domain->axis_count; axis++)
        if (shape_search->problem.spec->op->params[axis].in_source &&
            shape_search->domain->axes[axis].count > 1)
            return true;
    return false;
}

static bool is_close(const clr_shape_search *shape_search, double time_ns)
{
    return time_ns <= CLOSE_BEHIND * clr_shape_search_best_ns(shape_search);
}

/* Only each code's fastest variant is kept, so the siblings that are tried lead downhill. */
void clr_siblings_note_result(clr_shape_search *shape_search, const json_t *params,
                              const clr_digest *code, double time_ns)
{
    uint64_t key = clr_digest_prefix(code);
    uint64_t earlier_ns = clr_map_get(&shape_search->code_best_ns, key);
    if (strcmp(clr_search_strategy(shape_search->search), "model") != 0 ||
        !is_close(shape_search, time_ns) || (earlier_ns && (double)earlier_ns <= time_ns) ||
        !needs_several_builds(shape_search))
        return;
    clr_must(clr_map_put(&shape_search->code_best_ns, key, (uint64_t)fmax(time_ns, 1)));
    if (!shape_search->parents)
        shape_search->parents = clr_must(json_object());
    json_object_set_new(shape_search->parents, code->hex, json_pack("[Of]", params, time_ns));
}

json_t *clr_siblings_take_parent(clr_shape_search *shape_search)
{
    const char *code, *fastest = NULL;
    json_t *parent;
    double least_ns = INFINITY;
    json_object_foreach (shape_search->parents, code, parent) {
        double time_ns = json_number_value(json_array_get(parent, 1));
        fastest = time_ns < least_ns ? code : fastest;
        least_ns = fmin(time_ns, least_ns);
    }
    if (!fastest || !is_close(shape_search, least_ns)) {
        json_object_clear(shape_search->parents);
        return NULL;
    }
    json_t *params =
        json_incref(json_array_get(json_object_get(shape_search->parents, fastest), 0));
    json_object_del(shape_search->parents, fastest);
    return params;
}
