#include "tests/unit/tuner/search/grid.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

static bool contains(void *context, const uint32_t *point)
{
    const grid *self = context;
    uint32_t sum = 0;
    for (size_t axis = 0; axis < self->domain.axis_count; axis++)
        sum += point[axis];
    return !self->even_only || sum % 2 == 0;
}

static void at(void *context, uint64_t index, uint32_t *point)
{
    const grid *self = context;
    index *= self->even_only ? 2 : 1;
    for (size_t axis = 0; axis < self->domain.axis_count; axis++) {
        point[axis] = (uint32_t)(index % self->axes[axis].count);
        index /= self->axes[axis].count;
    }
    if (!contains(context, point))
        point[0]++;
}

static bool sample(void *context, clr_random *random, uint32_t *point)
{
    const grid *self = context;
    do
        for (size_t axis = 0; axis < self->domain.axis_count; axis++)
            point[axis] = (uint32_t)clr_random_below(random, self->axes[axis].count);
    while (!contains(context, point));
    return true;
}

void grid_init(grid *self, size_t axis_count, uint32_t values, bool even_only, bool indexable)
{
    double total = pow(values, (double)axis_count), valid = even_only ? total / 2 : total;
    self->even_only = even_only;
    self->domain = (clr_domain){.axes = self->axes,
                                .axis_count = axis_count,
                                .total = total,
                                .valid = valid,
                                .indexable = indexable ? (uint64_t)valid : 0,
                                .context = self,
                                .contains = contains,
                                .at = indexable ? at : NULL,
                                .sample = sample};
    for (uint32_t i = 0; i < values; i++)
        self->values[i] = clr_value_int(i + 1);
    for (size_t axis = 0; axis < axis_count; axis++) {
        snprintf(self->names[axis], sizeof self->names[axis], "P%c", (int)('A' + axis));
        self->axes[axis] = (clr_axis){self->names[axis], self->values, values};
    }
}

uint64_t grid_number(const grid *self, const uint32_t *point)
{
    uint64_t number = 0;
    for (size_t axis = self->domain.axis_count; axis--;)
        number = number * self->axes[axis].count + point[axis];
    return number;
}

double grid_time_ns(const grid *self, const uint32_t *point, uint32_t centre)
{
    double cost = 0;
    for (size_t axis = 0; axis < self->domain.axis_count; axis++) {
        cost += fabs((double)point[axis] - centre) / (double)(axis + 2);
        cost += axis % 2 ? fabs((double)point[axis] - point[axis - 1]) / 20 : 0;
    }
    return 1000 * (1 + cost);
}

clr_search *grid_search(grid *self, clr_search_options options)
{
    clr_search *search;
    clrec_error error;
    cr_assert_eq(clr_search_create(&self->domain, &options, &search, &error), CLREC_OK);
    return search;
}
