#include "tuner/range/shapes/shape_set.h"

#include "records/base/json.h"
#include "records/op/json_node.h"
#include "records/select/shape_range.h"
#include "support/base/alloc.h"
#include "tuner/range/fit/table.h"
#include "tuner/range/shapes/shape_csv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Sizes are kept as doubles, which hold every integer up to here. */
static const double MAX_BOUND = 0x1p53;

/* A variable whose value is text may well have two dots in it. */
static bool is_range(const clr_op *op, const char *name, const json_t *value)
{
    return json_is_string(value) && strstr(json_string_value(value), "..") &&
           !json_is_string(json_object_get(op->default_shape, name));
}

static bool has_range(const clr_op *op, const json_t *shape)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)shape, name, value)
        if (is_range(op, name, value))
            return true;
    return false;
}

bool clr_shapes_have_range(const clr_op *op, const json_t *shapes)
{
    for (size_t i = 0; i < json_array_size(shapes); i++)
        if (has_range(op, json_array_get(shapes, i)))
            return true;
    return false;
}

static bool parse_bound(const char *text, size_t length, int64_t *bound)
{
    char *copy = clr_must(strndup(text, length)), *end;
    double number = strtod(copy, &end);
    bool valid = end != copy && !end[strspn(end, " \t")] && !strchr(copy, '.') &&
                 number == floor(number) && fabs(number) <= MAX_BOUND;
    *bound = valid ? (int64_t)number : 0;
    free(copy);
    return valid;
}

static json_t *span_json(int64_t low, int64_t high)
{
    return clr_must(low == high
                        ? json_integer(low)
                        : json_pack("{sIsI}", "from", (json_int_t)low, "to", (json_int_t)high));
}

static clrec_status read_span(const char *name, const char *text, json_t **member,
                              clrec_error *error)
{
    const char *dots = strstr(text, "..");
    int64_t low, high;
    if (!parse_bound(text, (size_t)(dots - text), &low) ||
        !parse_bound(dots + 2, strlen(dots + 2), &high))
        return clr_fail(
            error, CLREC_BAD_INPUT,
            "--shape %s=%.80s: a range takes two whole numbers up to 2^53, as in %s=16..4096", name,
            text, name);
    if (low > high)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "--shape %s=%s is backwards, and so empty; did you mean %s=%lld..%lld?",
                        name, text, name, (long long)high, (long long)low);
    *member = span_json(low, high);
    return CLREC_OK;
}

static clrec_status read_member(const clr_op *op, const char *name, json_t *given, json_t **member,
                                clrec_error *error)
{
    const json_t *usual = json_object_get(op->default_shape, name);
    if (!usual) {
        clr_text hint = {0};
        clr_suggest(&hint, name, op->shape_names, op->shape_count, "it has");
        clr_error_set(error, CLREC_BAD_INPUT, "%s has no shape variable \"%.80s\"%s", op->name,
                      name, clr_text_string(&hint));
        clr_text_free(&hint);
        return CLREC_BAD_INPUT;
    }
    if (is_range(op, name, given))
        return read_span(name, json_string_value(given), member, error);
    if (json_is_number(usual) && !json_is_number(given) && !json_is_boolean(given))
        return clr_fail(error, CLREC_BAD_INPUT, "the shape variable %s must be a number", name);
    double real = json_real_value(given);
    bool whole = json_is_integer(usual) && json_is_real(given) && real == floor(real) &&
                 fabs(real) <= MAX_BOUND;
    *member = whole ? json_integer((json_int_t)real) : json_incref(given);
    return CLREC_OK;
}

/* `complete` has the operation's defaults, and gets the given members in their place. */
static clrec_status read_members(const clr_op *op, const json_t *given, json_t *complete,
                                 clrec_error *error)
{
    const char *name;
    json_t *value, *member = NULL;
    json_object_foreach ((json_t *)given, name, value) {
        CLR_TRY(read_member(op, name, value, &member, error));
        json_object_set_new(complete, name, member);
    }
    return CLREC_OK;
}

static bool can_hold(const json_t *range, const json_t *shape)
{
    const char *name;
    json_t *member;
    json_object_foreach ((json_t *)range, name, member) {
        const json_t *value = json_object_get(shape, name);
        bool can_widen = json_is_object(member) || json_is_integer(member);
        if (!(can_widen && json_is_integer(value)) && !json_equal(member, value))
            return false;
    }
    return true;
}

static void widen(json_t *range, const json_t *shape)
{
    const char *name;
    json_t *given;
    json_object_foreach ((json_t *)shape, name, given) {
        const json_t *member = json_object_get(range, name);
        int64_t low, high, value = json_integer_value(given);
        if (!clr_range_bounds(member, &low, &high))
            low = high = json_integer_value(member);
        if (json_is_integer(given))
            json_object_set_new(range, name,
                                span_json(value < low ? value : low, value > high ? value : high));
    }
}

static void add_listed(json_t *sets, json_t *shape, double weight)
{
    json_t *set = NULL;
    for (size_t i = 0; i < json_array_size(sets) && !set; i++) {
        json_t *other = json_array_get(sets, i);
        if (json_object_get(other, "listed") && can_hold(json_object_get(other, "range"), shape))
            set = other;
    }
    if (!set) {
        set = clr_must(json_pack("{sos[]}", "range", json_copy(shape), "listed"));
        json_array_append_new(sets, set);
    }
    widen(json_object_get(set, "range"), shape);
    json_array_append_new(json_object_get(set, "listed"),
                          json_pack("{sOsf}", "shape", shape, "weight", weight));
}

static clrec_status add(const clr_op *op, const json_t *given, double weight, json_t *sets,
                        clrec_error *error)
{
    json_t *complete = clr_must(op->default_shape ? json_copy(op->default_shape) : json_object());
    clrec_status status = read_members(op, given, complete, error);
    if (status == CLREC_OK && clr_range_breadth(complete) > 0)
        json_array_append_new(sets, json_pack("{sO}", "range", complete));
    else if (status == CLREC_OK)
        add_listed(sets, complete, weight);
    json_decref(complete);
    return status;
}

static clrec_status check_axes(const json_t *set, clrec_error *error)
{
    size_t count = 0;
    const char *name;
    json_t *member;
    json_object_foreach (json_object_get(set, "range"), name, member) {
        int64_t low, high;
        count += clr_range_bounds(member, &low, &high);
        if (count > CLR_MAX_RANGE_AXES)
            return clr_fail(error, CLREC_BAD_INPUT,
                            "at most %d variables can vary, and %s is one more", CLR_MAX_RANGE_AXES,
                            name);
        if (fmax(fabs((double)low), fabs((double)high)) > MAX_BOUND)
            return clr_fail(error, CLREC_BAD_INPUT, "%s is too large: it can vary up to 2^53",
                            name);
    }
    return CLREC_OK;
}

static clrec_status read_sets(const clr_op *op, const json_t *shapes, const json_t *rows,
                              json_t *sets, clrec_error *error)
{
    for (size_t i = 0; i < json_array_size(shapes); i++)
        CLR_TRY(add(op, json_array_get(shapes, i), 1, sets, error));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        CLR_TRY(
            add(op, json_object_get(row, "shape"), clr_json_number(row, "weight", 1), sets, error));
    }
    for (size_t i = 0; i < json_array_size(sets); i++)
        CLR_TRY(check_axes(json_array_get(sets, i), error));
    return CLREC_OK;
}

clrec_status clr_shape_sets_read(const clr_op *op, const json_t *shapes, const char *csv_path,
                                 json_t **sets, clrec_error *error)
{
    json_t *rows = clr_must(json_array());
    *sets = clr_must(json_array());
    clrec_status status = csv_path ? clr_shape_csv_load(op, csv_path, rows, error) : CLREC_OK;
    if (status == CLREC_OK)
        status = read_sets(op, shapes, rows, *sets, error);
    json_decref(rows);
    if (status != CLREC_OK) {
        json_decref(*sets);
        *sets = NULL;
    }
    return status;
}
