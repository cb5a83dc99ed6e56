#include "tuner/audit/shapes.h"

#include "records/base/random.h"
#include "support/base/alloc.h"
#include "tuner/audit/shape_walk.h"

#include <math.h>
#include <stdlib.h>

/* In clr_shape_walk_cost's bytes. */
static const double MIN_SMALL_COST = 32e3, MAX_SMALL_COST = 2.5e6;
static const double MIN_DEVICE_COST = 128e3, MAX_DEVICE_COST = 4e6;
enum {
    MIN_STEP = 4,
    MAX_STEP = 32,
    LONG_STEP = 256,
    MAX_OVERSIZED = 2,
    RANDOM_SHAPES_PER_AXIS = 4
};
/* More than the 16 tiles that a band or a round of a reduction often has. */
enum { LONG_TILES = 19 };

typedef struct chooser {
    clr_audit_shapes *shapes;
    clr_shape_walk walk;
    int64_t *wanted; /* a value for each axis */
    int64_t step;    /* the guess at a tile, for an axis that a kernel loops over */
    double tuned_cost, max_cost;
    size_t oversized;
    clr_audit_shape kind; /* of the shapes being added */
} chooser;

/* A loop's step is nearly always a parameter, so the largest one covers it. */
static int64_t guess_step(const json_t *params)
{
    int64_t step = MIN_STEP;
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)params, name, value) {
        step = json_integer_value(value) > step ? json_integer_value(value) : step;
    }
    return step < MAX_STEP ? step : MAX_STEP;
}

static int64_t unit_of(const chooser *self, size_t axis)
{
    return self->walk.axes[axis].tile ? self->walk.axes[axis].tile : self->step;
}

/* A mode or a stride has no tiles, and stays near what the user gave it. */
static void want(chooser *self, size_t axis, int64_t tiles, int64_t more)
{
    const clr_shape_axis *variable = &self->walk.axes[axis];
    int64_t value = tiles * unit_of(self, axis) + more;
    self->wanted[axis] = variable->is_size ? value
                         : tiles           ? variable->tuned + llabs(tiles + more) % 3
                                           : 0;
}

static void want_all(chooser *self, int64_t tiles, int64_t more)
{
    for (size_t i = 0; i < self->walk.axis_count; i++)
        want(self, i, tiles, more);
}

/* Halves the size with the most tiles, other than `spared` if it can. False if none is left. */
static bool shrink(chooser *self, size_t spared)
{
    size_t largest = SIZE_MAX;
    double most = 0;
    for (size_t i = 0; i < self->walk.axis_count; i++) {
        const clr_shape_axis *axis = &self->walk.axes[i];
        double tiles = (double)self->wanted[i] / (double)(axis->tile ? axis->tile : 2 * MIN_STEP);
        tiles /= i == spared ? 64 : 1;
        if (axis->is_size && self->wanted[i] > 1 && tiles > most) {
            most = tiles;
            largest = i;
        }
    }
    if (largest != SIZE_MAX)
        self->wanted[largest] = self->wanted[largest] > 3 ? self->wanted[largest] / 2 | 1 : 1;
    return largest != SIZE_MAX;
}

/* Takes over the shape. */
static void keep(chooser *self, json_t *shape)
{
    clr_audit_shapes *shapes = self->shapes;
    bool is_new = shapes->count < CLR_MAX_AUDIT_SHAPES;
    for (size_t i = 0; i < shapes->count; i++)
        is_new = is_new && !json_equal(shapes->items[i].shape, shape);
    clr_audit_shape item = self->kind;
    double cost = clr_shape_walk_cost(&self->walk, shape);
    bool is_tuned = json_equal(shape, self->walk.tuned->shape);
    item.shape = shape;
    item.is_small &= cost <= MAX_SMALL_COST;
    item.is_like_tuned |= is_tuned;
    item.on_device &= !is_tuned;
    /* The spec may allow no small shape. A few that are no larger than the tuned one then do. */
    if (is_new && item.on_device && cost > MAX_DEVICE_COST)
        item.on_device = cost <= 1.1 * self->tuned_cost && self->oversized++ < MAX_OVERSIZED;
    if (is_new && (item.is_small || item.on_device))
        shapes->items[shapes->count++] = item;
    else
        json_decref(shape);
}

static void add(chooser *self, size_t spared)
{
    for (;;) {
        json_t *shape = clr_shape_walk_to(&self->walk, self->wanted);
        double excess = clr_shape_walk_cost(&self->walk, shape) / self->max_cost;
        bool shrunk = false;
        for (; excess > 1 && shrink(self, spared); excess /= 2)
            shrunk = true;
        if (!shrunk) {
            keep(self, shape);
            return;
        }
        self->kind.is_like_tuned = false;
        json_decref(shape);
    }
}

/* Keeps each size's remainder, and so the edge that the tuned shape has. */
static void add_like_tuned(chooser *self, int64_t tiles, int64_t steps, int64_t step)
{
    for (size_t i = 0; i < self->walk.axis_count; i++) {
        const clr_shape_axis *axis = &self->walk.axes[i];
        int64_t unit = axis->tile ? axis->tile : step;
        int64_t value = ((axis->tile ? tiles : steps) - 1) * unit + (axis->tuned - 1) % unit + 1;
        self->wanted[i] = axis->is_size && value < axis->tuned ? value : axis->tuned;
    }
    self->kind.is_like_tuned = true;
    add(self, SIZE_MAX);
    self->kind.is_like_tuned = false;
}

static void add_each_axis(chooser *self, int64_t tiles, int64_t more, int64_t others_tiles,
                          int64_t others_more)
{
    for (size_t i = 0; i < self->walk.axis_count; i++) {
        want_all(self, others_tiles, others_more);
        want(self, i, tiles, more);
        add(self, i);
    }
}

/* What a shape costs that has a second work-group along each axis. */
static double cost_of_two_tiles(chooser *self)
{
    for (size_t i = 0; i < self->walk.axis_count; i++)
        want(self, i, self->walk.axes[i].tile ? 1 : 0, 1);
    json_t *shape = clr_shape_walk_to(&self->walk, self->wanted);
    double cost = clr_shape_walk_cost(&self->walk, shape);
    json_decref(shape);
    return cost;
}

static void add_small_shapes(chooser *self)
{
    self->kind.is_small = true;
    self->max_cost = fmin(fmax(2 * cost_of_two_tiles(self), MIN_SMALL_COST), MAX_SMALL_COST);
    add_like_tuned(self, 1, 1, self->step);
    want_all(self, 1, 1);
    add(self, SIZE_MAX);
    /* A missing barrier may show only in a loop's second or third turn. */
    double max_cost = self->max_cost;
    self->max_cost = fmin(4 * max_cost, MAX_SMALL_COST);
    add_like_tuned(self, 1, 4, self->step);
    self->max_cost = max_cost;
    want_all(self, 0, 0);
    add(self, SIZE_MAX);
    want_all(self, 1, -1);
    add(self, SIZE_MAX);
    add_like_tuned(self, 2, 2, self->step);
    want_all(self, 2, 3);
    add(self, SIZE_MAX);
    for (size_t i = 0; i < self->walk.axis_count; i++) {
        want_all(self, 0, 2);
        want(self, i, self->walk.axes[i].tile ? 1 : LONG_TILES, 5);
        add(self, i);
    }
    /* For a kernel whose loop has a step that is no parameter. */
    add_like_tuned(self, 1, 1, LONG_STEP);
    keep(self, json_incref(self->walk.tuned->shape));
    self->kind.is_small = false;
}

static void add_random_shape(chooser *self, clr_random *random)
{
    for (size_t i = 0; i < self->walk.axis_count; i++) {
        const clr_shape_axis *axis = &self->walk.axes[i];
        double longest = fmax(2 * (double)axis->tuned, LONG_TILES * (double)unit_of(self, i));
        want(self, i, (int64_t)clr_random_below(random, 5),
             (int64_t)clr_random_below(random, 4) - 1);
        if (axis->is_size && clr_random_below(random, 2))
            self->wanted[i] = (int64_t)pow(longest, clr_random_unit(random));
    }
    add(self, SIZE_MAX);
}

static void add_device_shapes(chooser *self)
{
    self->max_cost = fmin(fmax(fmax(6 * self->max_cost, 4 * self->tuned_cost), MIN_DEVICE_COST),
                          MAX_DEVICE_COST);
    want_all(self, 3, -1);
    add(self, SIZE_MAX);
    add_each_axis(self, 0, 0, 2, 1);
    add_each_axis(self, LONG_TILES, 3, 1, 3);
    for (size_t i = 0; i < self->walk.axis_count; i++) {
        want_all(self, 1, 0);
        if (self->walk.axes[i].is_size)
            self->wanted[i] = 2 * self->walk.axes[i].tuned + 1;
        add(self, i);
    }
    clr_random random = {0};
    for (size_t i = 0; i < RANDOM_SHAPES_PER_AXIS * self->walk.axis_count &&
                       self->shapes->count < CLR_MAX_AUDIT_SHAPES;
         i++)
        add_random_shape(self, &random);
}

static void choose(clr_audit_shapes *shapes, const clr_env *tuned, const json_t *params,
                   const clr_limits *limits, bool any_build)
{
    chooser self = {.shapes = shapes,
                    .wanted = clr_alloc(tuned->op->shape_count, sizeof(int64_t)),
                    .step = guess_step(params),
                    .kind.on_device = !any_build};
    clr_shape_walk_init(&self.walk, tuned, params, limits, any_build);
    self.tuned_cost = clr_shape_walk_cost(&self.walk, tuned->shape);
    add_small_shapes(&self);
    if (!any_build)
        add_device_shapes(&self);
    clr_shape_walk_clear(&self.walk);
    free(self.wanted);
}

void clr_audit_shapes_choose(clr_audit_shapes *shapes, const clr_env *tuned, const json_t *params,
                             const clr_limits *limits)
{
    *shapes = (clr_audit_shapes){0};
    choose(shapes, tuned, params, limits, false);
    bool has_small = false;
    for (size_t i = 0; i < shapes->count; i++)
        has_small |= shapes->items[i].is_small;
    /* A simulator builds for itself, so it can have a small shape even if sizes are compiled in. */
    if (!has_small)
        choose(shapes, tuned, params, limits, true);
}

void clr_audit_shapes_clear(clr_audit_shapes *shapes)
{
    for (size_t i = 0; i < shapes->count; i++)
        json_decref(shapes->items[i].shape);
    shapes->count = 0;
}
