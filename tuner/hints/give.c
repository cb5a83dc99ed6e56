#include "tuner/hints/give.h"

#include "records/base/json.h"
#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>

/* A variant is dropped if more than this share of its values had to be replaced. */
static const double MAX_REPLACED_SHARE = 0.25;
/* It is expected to be this much slower for each, so that exact hints go first. */
static const double COST_OF_REPLACING = 1.02;
/* In a list without times, each variant counts as this much slower than the one before it. */
static const double COST_OF_PLACE = 0.02;
/* How many settings of the parameters that a variant lacks are tried, to find a valid one. */
enum { MAX_COMPLETIONS = 64 };

/* The index of the value, or else of the nearest number, or else 0. */
static uint32_t nearest_value(const clr_axis *axis, const json_t *json, bool *is_exact)
{
    clr_arena arena = {0};
    clr_value value = {0};
    double wanted = 0, number = 0, least = INFINITY;
    bool is_value = clr_value_from_json(json, &arena, &value, NULL) == CLREC_OK;
    bool is_number = is_value && clr_value_number(&value, &wanted);
    uint32_t found = 0;
    *is_exact = is_value && clr_axis_find(axis, &value, &found);
    for (uint32_t i = 0; is_number && !*is_exact && i < axis->count; i++) {
        if (clr_value_number(&axis->values[i], &number) && fabs(number - wanted) < least) {
            least = fabs(number - wanted);
            found = i;
        }
    }
    clr_arena_free(&arena);
    return found;
}

/* Steps through the values of the parameters that the variant lacks. False after the last. */
static bool next_completion(const clr_domain *domain, const json_t *params, uint32_t *point)
{
    for (size_t i = 0; i < domain->axis_count; i++) {
        if (json_object_get(params, domain->axes[i].name))
            continue;
        if (++point[i] < domain->axes[i].count)
            return true;
        point[i] = 0;
    }
    return false;
}

/* Finds the valid point that stands for a variant, and counts the values that it replaces. */
static bool find_point(const clr_domain *domain, const json_t *params, uint32_t *point,
                       size_t *replaced)
{
    size_t shared = 0;
    *replaced = 0;
    for (size_t i = 0; i < domain->axis_count; i++) {
        const json_t *value = json_object_get(params, domain->axes[i].name);
        bool is_exact = true;
        point[i] = value ? nearest_value(&domain->axes[i], value, &is_exact) : 0;
        shared += value != NULL;
        *replaced += !is_exact;
    }
    if (!shared || (double)*replaced > MAX_REPLACED_SHARE * (double)shared)
        return false;
    for (size_t tries = 1; !domain->contains(domain->context, point); tries++)
        if (tries == MAX_COMPLETIONS || !next_completion(domain, params, point))
            return false;
    return true;
}

/* With `search` NULL, it only tells whether there is anything to give. */
static bool give_entry(const json_t *entry, const clr_domain *domain, clr_search *search,
                       uint32_t source)
{
    const json_t *variants = json_object_get(entry, "variants");
    uint32_t *point = clr_alloc(domain->axis_count, sizeof *point);
    size_t given = 0, replaced;
    for (size_t i = 0; i < json_array_size(variants); i++) {
        const json_t *variant = json_array_get(variants, i);
        if (!find_point(domain, json_object_get(variant, "params"), point, &replaced))
            continue;
        double time_ns = clr_json_number(variant, "time_ns", 0);
        /* A list without times may be for several kinds of device, so only exact fits count. */
        if (time_ns <= 0 && replaced)
            continue;
        time_ns = time_ns > 0 ? time_ns * pow(COST_OF_REPLACING, (double)replaced)
                              : 1 + COST_OF_PLACE * (double)given;
        if (search)
            clr_search_hint(search, source, point, time_ns);
        given++;
    }
    free(point);
    return given > 0;
}

bool clr_hints_entry_fits(const json_t *entry, const clr_domain *domain)
{
    return domain->total > 0 && give_entry(entry, domain, NULL, 0);
}

size_t clr_hints_give(const json_t *entries, const clr_hint_place *here, const clr_domain *domain,
                      clr_search *search)
{
    clr_near_entry *near = clr_hints_nearest(entries, here);
    uint32_t source = CLR_FIRST_ENTRY_SOURCE;
    for (size_t i = 0;
         domain->total > 0 && i < json_array_size(entries) && source < CLR_MAX_SOURCES; i++)
        if (give_entry(near[i].entry, domain, search, source))
            clr_search_set_distance(search, source++, near[i].distance);
    free(near);
    return source - CLR_FIRST_ENTRY_SOURCE;
}
