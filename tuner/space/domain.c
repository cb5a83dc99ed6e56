#include "tuner/space/domain.h"

json_t *clr_domain_params(const clr_domain *domain, const uint32_t *point)
{
    json_t *params = json_object();
    for (size_t a = 0; params && a < domain->axis_count; a++) {
        const clr_axis *axis = &domain->axes[a];
        if (json_object_set_new(params, axis->name, clr_value_to_json(&axis->values[point[a]]))) {
            json_decref(params);
            return NULL;
        }
    }
    return params;
}

/*
 * 1 and 1.0 are different macros, so a value of the same type is preferred to a merely equal one.
 */
bool clr_axis_find(const clr_axis *axis, const clr_value *value, uint32_t *index)
{
    bool found = false;
    for (uint32_t i = 0; i < axis->count; i++) {
        if (!clr_value_equal(&axis->values[i], value))
            continue;
        *index = i;
        found = true;
        if (axis->values[i].kind == value->kind)
            break;
    }
    return found;
}

bool clr_domain_point(const clr_domain *domain, const json_t *params, uint32_t *point)
{
    clr_arena arena = {0};
    bool found = json_object_size(params) == domain->axis_count;
    for (size_t a = 0; found && a < domain->axis_count; a++) {
        const json_t *json = json_object_get(params, domain->axes[a].name);
        clr_value value;
        found = json && clr_value_from_json(json, &arena, &value, NULL) == CLREC_OK &&
                clr_axis_find(&domain->axes[a], &value, &point[a]);
    }
    clr_arena_free(&arena);
    return found;
}

uint64_t clr_domain_numbered(const clr_domain *domain, double max_total)
{
    return domain->indexable || domain->total > max_total ? domain->indexable
                                                          : (uint64_t)domain->total;
}

bool clr_domain_point_at(const clr_domain *domain, uint64_t index, uint32_t *point)
{
    if (domain->indexable) {
        domain->at(domain->context, index, point);
        return true;
    }
    for (size_t axis = 0; axis < domain->axis_count; axis++) {
        point[axis] = (uint32_t)(index % domain->axes[axis].count);
        index /= domain->axes[axis].count;
    }
    return domain->contains(domain->context, point);
}
