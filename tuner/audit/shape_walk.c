#include "tuner/audit/shape_walk.h"

#include "records/base/json.h"
#include "records/load/serving.h"
#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_SCAN = 64, MAX_TILE = 1 << 20, BYTES_PER_ITEM = 4, FLOPS_PER_BYTE = 2 };

/* The variant's launch, or NULL. With `only_valid`, NULL too if it would not be served there. */
static clr_launch *launch_at(const clr_shape_walk *walk, const json_t *shape, bool only_valid)
{
    clr_env *env = NULL;
    clr_launch *launch = NULL;
    clr_launch *data = NULL;
    clrec_error error;
    bool made = clr_env_create(walk->tuned->op, shape, walk->tuned->hw, &env, &error) == CLREC_OK &&
                clr_env_set_params(env, walk->params, &error) == CLREC_OK &&
                (!only_valid || clr_may_serve(NULL, NULL, env, NULL, &error) == CLREC_OK) &&
                clr_launch_create(env, &launch, &error) == CLREC_OK;
    if (made && only_valid)
        made = (walk->any_build || clr_digest_equal(&launch->build_key, &walk->build_key)) &&
               clr_launch_check(launch, &walk->limits, NULL) == CLR_LIMIT_NONE &&
               clr_launch_create_data(env, &data, &error) == CLREC_OK;
    clr_launch_destroy(data);
    clr_env_destroy(env);
    if (made)
        return launch;
    clr_launch_destroy(launch);
    return NULL;
}

/* 0 if the spec does not say. */
static double flops_at(const clr_shape_walk *walk, const json_t *shape)
{
    const clr_op *op = walk->tuned->op;
    clr_env *env = NULL;
    clrec_error error;
    double flops = 0;
    bool known = op->flops &&
                 clr_env_create(op, shape, walk->tuned->hw, &env, &error) == CLREC_OK &&
                 clr_env_set_params(env, walk->params, &error) == CLREC_OK &&
                 clr_env_number(env, op->flops, &flops, &error) == CLREC_OK;
    clr_env_destroy(env);
    return known && flops > 0 ? flops : 0;
}

double clr_shape_walk_cost(const clr_shape_walk *walk, const json_t *shape)
{
    clr_launch *launch = launch_at(walk, shape, false);
    if (!launch)
        return INFINITY;
    double cost = flops_at(walk, shape) / FLOPS_PER_BYTE;
    for (size_t i = 0; i < launch->op->arg_count; i++)
        cost += (double)launch->args[i].bytes;
    for (size_t i = 0; i < launch->step_count; i++) {
        const size_t *global = launch->steps[i].global;
        cost += BYTES_PER_ITEM * (double)global[0] * (double)global[1] * (double)global[2];
    }
    clr_launch_destroy(launch);
    return cost;
}

static int64_t value_of(const json_t *shape, const clr_shape_axis *axis)
{
    return clr_json_int(shape, json_string_value(json_array_get(axis->names, 0)), 0);
}

static void set_value(json_t *shape, const clr_shape_axis *axis, int64_t value)
{
    for (size_t i = 0; i < json_array_size(axis->names); i++)
        json_object_set_new(shape, json_string_value(json_array_get(axis->names, i)),
                            json_integer(value));
}

/*
 * Moves the axis if the shape is valid there. Zero is tried only for a margin, or where the user
 * did: as a stride or a step, it can make a kernel run for ever.
 */
static bool try_value(const clr_shape_walk *walk, json_t *shape, const clr_shape_axis *axis,
                      int64_t value)
{
    if (value < (axis->tuned && !axis->is_margin ? 1 : 0))
        return false;
    int64_t before = value_of(shape, axis);
    set_value(shape, axis, value);
    clr_launch *launch = launch_at(walk, shape, true);
    bool is_valid = launch != NULL;
    clr_launch_destroy(launch);
    if (!is_valid)
        set_value(shape, axis, before);
    return is_valid;
}

/* Beyond the close neighbours, constraints mostly ask for multiples of a power of two. */
static void move_near(const clr_shape_walk *walk, json_t *shape, const clr_shape_axis *axis,
                      int64_t wanted)
{
    int64_t gap = llabs(value_of(shape, axis) - wanted);
    for (int64_t away = 0; away < gap && away <= MAX_SCAN; away++)
        if (try_value(walk, shape, axis, wanted + away) ||
            (away && try_value(walk, shape, axis, wanted - away)))
            return;
    for (int64_t grain = MAX_SCAN; grain / 2 < gap; grain *= 2)
        if (try_value(walk, shape, axis, (wanted / grain + 1) * grain))
            return;
    for (int64_t parts = MAX_SCAN; parts > 1 && wanted < value_of(shape, axis); parts--)
        if (axis->tuned % parts == 0 && axis->tuned / parts >= wanted &&
            axis->tuned / parts < value_of(shape, axis) &&
            try_value(walk, shape, axis, axis->tuned / parts))
            return;
}

json_t *clr_shape_walk_to(const clr_shape_walk *walk, const int64_t *wanted)
{
    json_t *shape = clr_must(json_copy(walk->tuned->shape));
    /* Twice, since one variable may have to wait for another, as a filter's size for an image's. */
    for (size_t i = 0; i < (walk->axis_count > 1 ? 2 : 1) * walk->axis_count; i++)
        move_near(walk, shape, &walk->axes[i % walk->axis_count], wanted[i % walk->axis_count]);
    return shape;
}

static bool can_move(const clr_shape_walk *walk, const clr_shape_axis *axis)
{
    json_t *shape = clr_must(json_copy(walk->tuned->shape));
    move_near(walk, shape, axis, 0);
    if (value_of(shape, axis) == axis->tuned)
        move_near(walk, shape, axis, axis->tuned ? 2 * axis->tuned : 2);
    bool moved = value_of(shape, axis) != axis->tuned;
    json_decref(shape);
    return moved;
}

/* The work-groups of one of the spec's steps, or 0 if that step does not run. */
static double groups_at(const clr_shape_walk *walk, const clr_shape_axis *axis, int64_t value,
                        const clr_step *step)
{
    json_t *shape = clr_must(json_copy(walk->tuned->shape));
    set_value(shape, axis, value);
    clr_launch *launch = launch_at(walk, shape, false);
    double groups = 0;
    for (size_t i = 0; launch && i < launch->step_count; i++) {
        const clr_launch_step *sized = &launch->steps[i];
        if (sized->step != step)
            continue;
        groups = 1;
        for (size_t d = 0; d < 3; d++)
            groups *= ceil((double)sized->global[d] /
                           (sized->has_local && sized->local[d] ? (double)sized->local[d] : 1));
    }
    clr_launch_destroy(launch);
    json_decref(shape);
    return groups;
}

/* The last value before the step's grid first changes, or 0. */
static int64_t tile_of(const clr_shape_walk *walk, const clr_shape_axis *axis, const clr_step *step)
{
    double first = groups_at(walk, axis, 1, step);
    int64_t same = 1;
    int64_t other = 2;
    for (; groups_at(walk, axis, other, step) == first; other *= 2) {
        if (other > MAX_TILE)
            return 0;
        same = other;
    }
    while (other - same > 1) {
        int64_t middle = (same + other) / 2;
        *(groups_at(walk, axis, middle, step) == first ? &same : &other) = middle;
    }
    return same > 1 ? same : 0;
}

static void measure_axis(const clr_shape_walk *walk, const clr_launch *tuned, clr_shape_axis *axis)
{
    json_t *other = clr_must(json_copy(walk->tuned->shape));
    set_value(other, axis, 2 * axis->tuned + 1);
    axis->is_size =
        clr_shape_walk_cost(walk, other) > clr_shape_walk_cost(walk, walk->tuned->shape);
    /* Without a true size, some buffer would be empty. */
    set_value(other, axis, 0);
    clr_shape_walk any_build = *walk;
    any_build.any_build = true;
    clr_launch *at_zero = axis->is_size ? launch_at(&any_build, other, true) : NULL;
    axis->is_margin = at_zero != NULL;
    axis->is_size &= !axis->is_margin;
    clr_launch_destroy(at_zero);
    json_decref(other);
    for (size_t i = 0; axis->is_size && i < tuned->step_count; i++) {
        int64_t tile = tile_of(walk, axis, tuned->steps[i].step);
        axis->tile = tile > axis->tile ? tile : axis->tile;
    }
}

/* Takes over the axis, and keeps it if it can move. */
static bool add_axis(clr_shape_walk *walk, const clr_launch *tuned, clr_shape_axis axis)
{
    if (!can_move(walk, &axis)) {
        json_decref(axis.names);
        return false;
    }
    measure_axis(walk, tuned, &axis);
    walk->axes[walk->axis_count++] = axis;
    return true;
}

/* Variables that are stuck alone and have one value may move together, as under "m == n". */
static void add_joint_axes(clr_shape_walk *walk, const clr_launch *tuned, json_t *stuck)
{
    while (json_object_size(stuck)) {
        int64_t value = json_integer_value(json_object_iter_value(json_object_iter(stuck)));
        json_t *names = clr_must(json_array());
        const char *name;
        json_t *other;
        void *next;
        json_object_foreach_safe (stuck, next, name, other) {
            if (json_integer_value(other) == value) {
                json_array_append_new(names, json_string(name));
                json_object_del(stuck, name);
            }
        }
        if (json_array_size(names) > 1)
            add_axis(walk, tuned, (clr_shape_axis){.names = names, .tuned = value});
        else
            json_decref(names);
    }
}

void clr_shape_walk_init(clr_shape_walk *walk, const clr_env *tuned, const json_t *params,
                         const clr_limits *limits, bool any_build)
{
    const clr_op *op = tuned->op;
    *walk = (clr_shape_walk){.tuned = tuned,
                             .params = params,
                             .limits = *limits,
                             .any_build = any_build,
                             .axes = clr_alloc(op->shape_count, sizeof(clr_shape_axis))};
    clr_launch *launch = launch_at(walk, tuned->shape, false);
    if (!launch)
        return;
    walk->build_key = launch->build_key;
    json_t *stuck = clr_must(json_object());
    for (size_t i = 0; i < op->shape_count; i++) {
        const char *name = op->shape_names[i];
        int64_t value = clr_json_int(tuned->shape, name, -1);
        if (json_is_integer(json_object_get(tuned->shape, name)) && value >= 0 &&
            value <= INT64_C(1) << 40 &&
            !add_axis(walk, launch,
                      (clr_shape_axis){.names = clr_must(json_pack("[s]", name)), .tuned = value}))
            json_object_set_new(stuck, name, json_integer(value));
    }
    add_joint_axes(walk, launch, stuck);
    json_decref(stuck);
    clr_launch_destroy(launch);
}

void clr_shape_walk_clear(clr_shape_walk *walk)
{
    for (size_t i = 0; i < walk->axis_count; i++)
        json_decref(walk->axes[i].names);
    free(walk->axes);
    *walk = (clr_shape_walk){0};
}
