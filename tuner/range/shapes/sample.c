#include "tuner/range/shapes/sample.h"

#include "records/base/json.h"
#include "records/base/map.h"
#include "records/select/shape_range.h"
#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>

enum { HELD_OUT_PERIOD = 5, DRAWS_BEFORE_CORNERS = 24, MAX_CORNERS = 32, DRAWS_PER_SHAPE = 8 };
enum { MIN_DRAWS = 4096, DRAWS_PER_LISTED = 12 };
static const double ALIGNED_SHARE = 0.45, CORNER_WEIGHT = 0.3;
/* Of a listed shape's weight, for all that are drawn round it; and of the largest, for a zero. */
static const double AROUND_WEIGHT = 0.03, MIN_WEIGHT = 1e-6;

typedef struct sampler {
    const clr_spec *spec;
    const json_t *range, *hw;
    clr_range_table *table;
    clr_sampled_shape **shapes;
    clr_map seen; /* a shape's digest to 1 + its column, or to UINT64_MAX if it is excluded */
    size_t listed_count;
    clrec_error exclusion; /* why the first shape that was excluded was */
} sampler;

static clrec_status check_constraints(clr_env *env, clrec_error *error)
{
    const clr_op *op = env->op;
    for (size_t i = 0; i < op->constraint_count; i++) {
        const size_t *slots = NULL;
        bool reads_param = false;
        for (size_t k = clr_expr_slots(op->constraints[i], &slots); k-- > 0;)
            reads_param |=
                slots[k] >= op->shape_count && slots[k] < op->shape_count + op->param_count;
        clr_value holds;
        if (!reads_param && (clr_expr_eval(op->constraints[i], env->slots, &env->scratch, &holds,
                                           NULL) != CLREC_OK ||
                             !clr_value_truth(&holds)))
            return clr_fail(error, CLREC_NOT_FOUND, "the constraint '%s' does not hold",
                            clr_expr_text(op->constraints[i]));
    }
    return CLREC_OK;
}

static clrec_status check_buffer_sizes(clr_env *env, const json_t *hw, clrec_error *error)
{
    double limit = clr_json_number(hw, "max_alloc_bytes", 0);
    limit = limit > 0 ? fmin(limit, (double)CLR_MAX_BUFFER_BYTES) : (double)CLR_MAX_BUFFER_BYTES;
    for (const clr_arg *arg = env->op->args; arg < env->op->args + env->op->arg_count; arg++) {
        double count;
        if (arg->kind == CLR_ARG_BUFFER && arg->access != CLR_TEMP &&
            clr_env_number(env, arg->size, &count, NULL) == CLREC_OK &&
            count * (double)clr_type_bytes(&arg->type) > limit)
            return clr_fail(error, CLREC_BAD_INPUT,
                            "'%s' (%s) takes %.0f bytes, and the device allows %.0f for a buffer",
                            arg->name, clr_expr_text(arg->size),
                            count * (double)clr_type_bytes(&arg->type), limit);
    }
    return CLREC_OK;
}

static clrec_status add_up_data(clr_sampled_shape *sampled, const json_t *hw, clrec_error *error)
{
    const clr_op *op = sampled->problem.spec->op;
    clr_limits limits = clr_limits_from_hw(hw);
    for (size_t i = 0; i < op->arg_count; i++) {
        const clr_launch_arg *size = &sampled->data->args[i];
        sampled->bytes += (double)size->bytes;
        clr_text why = {0};
        if (op->args[i].kind == CLR_ARG_IMAGE &&
            !clr_limits_allow_image(&limits, &op->args[i], size, &why)) {
            clr_error_set(error, CLREC_BAD_INPUT, "%s", clr_text_string(&why));
            clr_text_free(&why);
            return CLREC_BAD_INPUT;
        }
    }
    double memory = clr_json_number(hw, "global_mem_bytes", 0);
    if (memory > 0 && sampled->bytes > memory)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "the data takes %.0f bytes, and the device has %.0f", sampled->bytes,
                        memory);
    return CLREC_OK;
}

clrec_status clr_sampled_shape_init(clr_sampled_shape *sampled, const clr_spec *spec,
                                    const json_t *shape, const json_t *hw, clrec_error *error)
{
    *sampled = (clr_sampled_shape){0};
    CLR_TRY(clr_problem_init(&sampled->problem, spec, shape, hw, error));
    clr_env *env = sampled->problem.env;
    CLR_TRY(check_constraints(env, error));
    CLR_TRY(check_buffer_sizes(env, hw, error));
    if (clr_launch_create_data(env, &sampled->data, error) != CLREC_OK)
        return CLREC_NOT_FOUND;
    if (!spec->op->flops || clr_env_number(env, spec->op->flops, &sampled->flops, NULL) != CLREC_OK)
        sampled->flops = 0;
    return add_up_data(sampled, hw, error);
}

void clr_sampled_shape_clear(clr_sampled_shape *sampled)
{
    clr_launch_destroy(sampled->data);
    clr_problem_clear(&sampled->problem);
    *sampled = (clr_sampled_shape){0};
}

static void prefix_shape(clrec_error *error, const char *before, const json_t *shape)
{
    clr_text text = {0};
    clr_range_describe(&text, shape);
    clr_error_prefix(error, "%s %s", before, clr_text_string(&text));
    clr_text_free(&text);
}

/* Sets *column only if it adds one. A shape that is there already is no error, nor an excluded one.
 */
static clrec_status add(sampler *self, const json_t *shape, double weight, clr_column **column,
                        clrec_error *error)
{
    clr_digest digest = clr_digest_of_json("shape", shape);
    uint64_t key = clr_digest_prefix(&digest), known = clr_map_get(&self->seen, key);
    size_t count = self->table->column_count;
    *column = NULL;
    if (known && known <= count && !self->listed_count && self->table->columns[known - 1].is_listed)
        self->table->columns[known - 1].weight += weight;
    if (known)
        return CLREC_OK;
    clr_sampled_shape sampled;
    clrec_error cause;
    clrec_status status = clr_sampled_shape_init(&sampled, self->spec, shape, self->hw, &cause);
    clr_must(clr_map_put(&self->seen, key, status == CLREC_OK ? count + 1 : UINT64_MAX));
    if (status == CLREC_OK) {
        *self->shapes = clr_grow(*self->shapes, count, sizeof sampled);
        (*self->shapes)[count] = sampled;
        *column = clr_table_add_column(self->table, sampled.problem.env->shape, weight);
        return CLREC_OK;
    }
    bool is_too_large = status == CLREC_BAD_INPUT && sampled.problem.env;
    if (sampled.problem.env)
        prefix_shape(&cause, is_too_large ? "too large for the device at" : "at", shape);
    clr_sampled_shape_clear(&sampled);
    /* The user did not ask for the shapes that are drawn round a list. */
    if (status != CLREC_NOT_FOUND && !self->listed_count)
        return clr_fail(error, status, "%s", cause.message);
    if (self->exclusion.status == CLREC_OK)
        self->exclusion = cause;
    return CLREC_OK;
}

static int by_weight(const void *left, const void *right)
{
    const json_t *const *a = *(const json_t **const *)left, *const *b =
                                                                *(const json_t **const *)right;
    double first = clr_json_number(*a, "weight", 1), second = clr_json_number(*b, "weight", 1);
    return first != second ? (first < second ? 1 : -1) : (a > b) - (a < b);
}

/* The heaviest come first, since the leading columns are timed first. */
static clrec_status add_listed(sampler *self, const json_t *listed, clrec_error *error)
{
    size_t count = json_array_size(listed);
    const json_t **items = (const json_t **)clr_alloc(count, sizeof *items);
    const json_t ***order = (const json_t ***)clr_alloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++) {
        items[i] = json_array_get(listed, i);
        order[i] = &items[i];
    }
    qsort((void *)order, count, sizeof *order, by_weight);
    double largest = count ? clr_json_number(*order[0], "weight", 1) : 1;
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < count && status == CLREC_OK; i++) {
        double weight = largest > 0 ? clr_json_number(*order[i], "weight", 1) / largest : 1;
        clr_column *column;
        status = add(self, json_object_get(*order[i], "shape"), fmax(weight, MIN_WEIGHT), &column,
                     error);
        if (column)
            column->is_listed = true;
        if (self->exclusion.status != CLREC_OK)
            status = clr_fail(error, CLREC_BAD_INPUT, "%s", self->exclusion.message);
    }
    self->listed_count = self->table->column_count;
    free((void *)items);
    free((void *)order);
    return status;
}

/* Point `index` of an additive recurrence, which fills a cube more evenly than random points do. */
static double spread_evenly(size_t index, size_t axis, size_t axis_count)
{
    double root = 2;
    for (int i = 0; i < 40; i++)
        root = pow(1 + root, 1 / ((double)axis_count + 1));
    return fmod(0.5 + (double)index / pow(root, (double)axis + 1), 1);
}

static int64_t clamp(const clr_range_axis *axis, double value)
{
    return (int64_t)fmin(fmax(value, (double)axis->low), (double)axis->high);
}

static int64_t on_log_scale(const clr_range_axis *axis, double fraction)
{
    double shift = axis->low < 1 ? 1 - (double)axis->low : 0, low = (double)axis->low + shift;
    return clamp(axis, floor(low * pow(((double)axis->high + shift + 1) / low, fraction)) - shift);
}

/* To a multiple of 8 to 256, or of as much as so small a value can take. */
static int64_t align(const clr_range_axis *axis, int64_t value, clr_random *random)
{
    int64_t step = INT64_C(8) << clr_random_below(random, 6);
    for (; step > 1; step /= 2) {
        int64_t multiple = (value + step / 2) / step * step;
        if (step <= value && multiple >= axis->low && multiple <= axis->high)
            return multiple;
    }
    return value;
}

/* The first is odd all over, so that what is found there needs no alignment. */
static json_t *draw(const sampler *self, size_t index)
{
    const clr_range_table *table = self->table;
    const clr_column *centre =
        self->listed_count ? &table->columns[index % self->listed_count] : NULL;
    json_t *shape = clr_must(json_copy((json_t *)self->range));
    clr_random random = {index};
    bool is_aligned = index && clr_random_unit(&random) < ALIGNED_SHARE;
    for (size_t i = 0; i < table->axis_count; i++) {
        const clr_range_axis *axis = &table->axes[i];
        int64_t value =
            centre
                ? clamp(axis, round(centre->sizes[i] * exp2(1.4 * clr_random_unit(&random) - 0.7)))
                : on_log_scale(axis, spread_evenly(index, i, table->axis_count));
        value = is_aligned ? align(axis, value, &random) : value;
        if (!index && value % 2 == 0)
            value += value < axis->high ? 1 : -1;
        json_object_set_new(shape, axis->name, json_integer(value));
    }
    return shape;
}

/* From the largest down, so that a range that is too large is refused by its own numbers. */
static json_t *corner(const sampler *self, size_t index)
{
    const clr_range_table *table = self->table;
    bool has_all = (size_t)1 << table->axis_count <= MAX_CORNERS;
    uint64_t low_axes = has_all || !index ? index : index == 1 ? UINT64_MAX : clr_mix(index);
    json_t *shape = clr_must(json_copy((json_t *)self->range));
    for (size_t i = 0; i < table->axis_count; i++) {
        const clr_range_axis *axis = &table->axes[i];
        json_object_set_new(shape, axis->name,
                            json_integer(low_axes >> i & 1 ? axis->low : axis->high));
    }
    return shape;
}

static clrec_status add_corners(sampler *self, clrec_error *error)
{
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < MAX_CORNERS && status == CLREC_OK; i++) {
        clr_column *column;
        json_t *shape = corner(self, i);
        status = add(self, shape, CORNER_WEIGHT, &column, error);
        json_decref(shape);
    }
    return status;
}

static clrec_status check_largest(const sampler *self, clrec_error *error)
{
    json_t *shape = corner(self, 0);
    clr_sampled_shape sampled;
    clrec_status status = clr_sampled_shape_init(&sampled, self->spec, shape, self->hw, error);
    if (status == CLREC_BAD_INPUT && sampled.problem.env)
        prefix_shape(error, "the range is too large for the device at", shape);
    clr_sampled_shape_clear(&sampled);
    json_decref(shape);
    return status == CLREC_NOT_FOUND ? CLREC_OK : status;
}

static clrec_status add_drawn(sampler *self, size_t count, size_t held_out_among,
                              clrec_error *error)
{
    const clr_range_table *table = self->table;
    size_t listed = self->listed_count, added = 0;
    count = listed && DRAWS_PER_LISTED * listed < count ? DRAWS_PER_LISTED * listed : count;
    for (size_t i = 0; added < count && i < MIN_DRAWS + DRAWS_PER_SHAPE * count; i++) {
        if (!listed && i == DRAWS_BEFORE_CORNERS)
            CLR_TRY(add_corners(self, error));
        double weight =
            listed ? table->columns[i % listed].weight * AROUND_WEIGHT / DRAWS_PER_LISTED : 1;
        clr_column *column;
        json_t *shape = draw(self, i);
        clrec_status status = add(self, shape, weight, &column, error);
        json_decref(shape);
        CLR_TRY(status);
        if (column)
            column->is_held_out = ++added <= held_out_among && added % HELD_OUT_PERIOD == 0;
    }
    return CLREC_OK;
}

static clrec_status check_data_files(const sampler *self, clrec_error *error)
{
    const clr_op *op = self->spec->op;
    const clr_sampled_shape *first = *self->shapes;
    for (size_t i = 0; i < op->arg_count; i++) {
        const clr_arg *arg = &op->args[i];
        bool is_fixed = arg->fill.kind == CLR_FILL_BLOB && !arg->fill.repeats;
        const size_t *slots = NULL;
        bool varies = false;
        for (size_t k = arg->size ? clr_expr_slots(arg->size, &slots) : 0; k-- > 0;)
            varies |= slots[k] < op->shape_count &&
                      json_is_object(json_object_get(self->range, op->shape_names[slots[k]]));
        if (varies && (is_fixed || arg->expect.kind == CLR_FILL_BLOB) &&
            (!first || self->exclusion.status != CLREC_OK))
            return clr_fail(error, CLREC_BAD_INPUT, "%s ties '%s' to one size; %s",
                            is_fixed ? arg->fill.file : arg->expect.file, arg->name,
                            is_fixed ? "add \"repeat\": true to that fill"
                                     : "give the spec a reference instead of that \"expect\"");
    }
    return CLREC_OK;
}

static clrec_status sample(sampler *self, const json_t *listed, size_t count, size_t held_out_among,
                           clrec_error *error)
{
    CLR_TRY(listed ? add_listed(self, listed, error) : check_largest(self, error));
    CLR_TRY(add_drawn(self, count, held_out_among, error));
    if (!listed)
        CLR_TRY(check_data_files(self, error));
    if (self->table->column_count)
        return CLREC_OK;
    *error = self->exclusion;
    prefix_shape(error, "the spec allows no shape of", self->range);
    return error->status = CLREC_BAD_INPUT;
}

clrec_status clr_sample_shapes(const clr_spec *spec, const json_t *set, const json_t *hw,
                               size_t count, size_t held_out_among, clr_range_table *table,
                               clr_sampled_shape **shapes, clrec_error *error)
{
    sampler self = {.spec = spec,
                    .range = json_object_get(set, "range"),
                    .hw = hw,
                    .table = table,
                    .shapes = shapes};
    const char *name;
    json_t *member;
    json_object_foreach ((json_t *)self.range, name, member) {
        clr_range_axis axis = {.name = name};
        if (clr_range_bounds(member, &axis.low, &axis.high))
            table->axes[table->axis_count++] = axis;
    }
    clrec_status status =
        sample(&self, json_object_get(set, "listed"), count, held_out_among, error);
    clr_map_clear(&self.seen);
    return status;
}
