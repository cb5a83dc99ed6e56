#include "tuner/measure/check_review.h"

#include "records/base/json.h"
#include "records/op/fast_math.h"
#include "tuner/measure/guarded_memory.h"
#include "tuner/measure/relaunch.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_GAPS = 16,
    /* Fewer values than this can be equal, or all near zero, by chance. */
    MIN_TELLING_COUNT = 4,
    /* The type "bytes" may hide a struct, whose padding no kernel writes. */
    MAX_PADDING_BYTES = 127
};

typedef struct review {
    const clr_dataset *dataset;
    clr_review_level level;
    bool has_input;      /* some buffer is only read */
    bool may_have_input; /* or is `inout` */
    json_t *gaps;
    clrec_error *error;
} review;

/*
 * What an output's expected values are like. But for `values`, the counts stop once no finding is
 * possible any more, which for large data saves most of the time.
 */
typedef struct census {
    size_t values, numbers, nans, near_zero, nonzero;
    size_t as_before; /* within the tolerance of what the buffer held before the run */
} census;

static void add_gap(review *self, const char *cause, const char *format, ...) CLR_PRINTF(3, 4);

static void add_gap(review *self, const char *cause, const char *format, ...)
{
    char message[512];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (json_array_size(self->gaps) < MAX_GAPS)
        json_array_append_new(
            self->gaps, json_pack("{ssso}", "cause", cause, "message", clr_json_text(message)));
}

/* Takes the message from self->error. */
static clrec_status refuse_from(review *self, clr_review_level level, const clr_data *data,
                                const char *cause)
{
    if (self->level < level) {
        add_gap(self, cause, "%s", self->error->message);
        return CLREC_OK;
    }
    clr_error_prefix(self->error, "args[%zu]", (size_t)(data - self->dataset->data));
    return CLREC_BAD_INPUT;
}

static bool has_enough_numbers(const census *seen)
{
    return seen->numbers * 10 >= seen->values;
}

static census take_census(const clr_data *data)
{
    const clr_type *type = &data->arg->type;
    census seen = {.values = data->bytes / clr_type_bytes(type) * clr_type_value_count(type)};
    for (size_t i = 0, visited = 0; visited < seen.values; i++) {
        clr_scalar_place place = clr_type_place(type, i);
        if (place.is_padding)
            continue;
        const unsigned char *before = data->initial + place.at, *after = data->expected + place.at;
        double value = clr_scalar_load(place.type, after);
        clr_tolerance tolerance = clr_data_tolerance(data, &place);
        visited++;
        seen.numbers += isfinite(value) != 0;
        seen.nans += isnan(value) != 0;
        seen.nonzero += value != 0;
        seen.near_zero +=
            isfinite(value) && fabs(value) <= tolerance.atol + tolerance.rtol * fabs(value);
        if (data->arg->access == CLR_INOUT)
            seen.as_before += clr_data_values_agree(data, &place, before, after);
        if (has_enough_numbers(&seen) && seen.nonzero && seen.near_zero < visited &&
            seen.as_before < visited)
            break;
    }
    return seen;
}

/* Whether there are several elements, and each equals the first. */
static bool is_constant(const clr_data *data, const unsigned char *bytes)
{
    const clr_type *type = &data->arg->type;
    size_t per_element = clr_type_scalar_count(type);
    for (size_t i = per_element; i < clr_data_scalar_count(data); i++) {
        clr_scalar_place place = clr_type_place(type, i);
        const unsigned char *first = bytes + clr_type_place(type, i % per_element).at;
        if (!place.is_padding && memcmp(bytes + place.at, first, place.type->scalar_bytes) != 0 &&
            (clr_scalar_load(place.type, bytes + place.at) != 0 ||
             clr_scalar_load(place.type, first) != 0))
            return false;
    }
    return data->bytes >= MIN_TELLING_COUNT * clr_type_bytes(type);
}

/* T1 files and captures call a buffer `inout` even if the kernel only reads it. */
static bool is_only_read(const clr_data *data)
{
    return data->bytes && (data->arg->access == CLR_IN ||
                           (data->arg->access == CLR_INOUT &&
                            memcmp(data->initial, data->expected, data->bytes) == 0));
}

static clrec_status review_written(review *self, const clr_data *data, size_t values)
{
    if (data->arg->has_expect || !clr_data_has_gaps(data))
        return CLREC_OK;
    size_t unwritten = 0, first_index = 0, count = clr_data_scalar_count(data);
    bool exceeds_padding = false;
    for (size_t i = 0, run = 0; i < count; i++) {
        clr_scalar_place place = clr_type_place(&data->arg->type, i);
        const unsigned char *before = data->initial + place.at, *after = data->expected + place.at;
        bool is_poison = *before == *after && !place.is_padding &&
                         memcmp(before, after, place.type->scalar_bytes) == 0;
        run = is_poison ? run + 1 : 0;
        exceeds_padding |= run > (data->arg->raw ? MAX_PADDING_BYTES : 0);
        if (is_poison && !unwritten++)
            first_index = i;
    }
    if (!exceeds_padding)
        return CLREC_OK;
    clr_text first = {0};
    clr_data_name_scalar(data, first_index, &first);
    clr_error_set(self->error, CLREC_BAD_INPUT,
                  "the reference leaves %zu of %zu values unwritten, from %s; check its work "
                  "sizes, or make the argument \"inout\" if that is meant",
                  unwritten, values, clr_text_string(&first));
    clr_text_free(&first);
    return refuse_from(self, CLR_REVIEW_REFUSE, data, "unwritten_output");
}

static clrec_status review_values(review *self, const clr_data *data, const census *seen)
{
    const clr_arg *arg = data->arg;
    /* Who writes `"expect": 0` means it. */
    bool is_spelled_out = arg->has_expect && arg->expect.kind == CLR_FILL_EXPR;
    bool must_vary = !is_spelled_out && (self->may_have_input || !seen->nonzero || seen->nans);
    if (must_vary && !has_enough_numbers(seen)) {
        clr_error_set(self->error, CLREC_BAD_INPUT,
                      "%zu of the %zu expected values of '%s' are NaN or infinite, which wrong "
                      "kernels give too; fill the inputs with values in the function's domain",
                      seen->values - seen->numbers, seen->values, arg->name);
        if (!seen->numbers && !arg->has_expect)
            return refuse_from(self, CLR_REVIEW_REFUSE, data, "no_numbers");
        add_gap(self, "no_numbers", "%s", self->error->message);
    } else if (seen->near_zero == seen->values && seen->nonzero &&
               seen->values >= (arg->has_own_atol ? 1 : MIN_TELLING_COUNT)) {
        add_gap(self, "below_tolerance", "zeros would pass for all of '%s'; lower its tolerance",
                arg->name);
    } else if (must_vary && (!seen->nonzero || is_constant(data, data->expected))) {
        clr_error_set(self->error, CLREC_BAD_INPUT,
                      "all of '%s' is expected to be %s, which wrong kernels give too; use inputs "
                      "and scalars that make it vary",
                      arg->name, seen->nonzero ? "one value" : "zero");
        if (self->has_input && arg->expect.kind == CLR_FILL_BLOB)
            return refuse_from(self, CLR_REVIEW_WARM_UP, data, "constant_output");
        add_gap(self, "constant_output", "%s", self->error->message);
    }
    return CLREC_OK;
}

static clrec_status review_outputs(review *self)
{
    const clr_dataset *dataset = self->dataset;
    const clr_data *output = NULL;
    bool any_changes = false;
    for (const clr_data *data = dataset->data; data < dataset->data + dataset->env->op->arg_count;
         data++) {
        output = clr_data_is_output(data) ? data : output;
        if (!clr_data_is_output(data) || is_only_read(data))
            continue;
        census seen = take_census(data);
        any_changes |= seen.as_before < seen.values;
        CLR_TRY(review_written(self, data, seen.values));
        CLR_TRY(review_values(self, data, &seen));
    }
    if (any_changes || !output)
        return CLREC_OK;
    clr_error_set(self->error, CLREC_BAD_INPUT,
                  "a kernel that does nothing would pass, since '%s' starts with what is expected "
                  "of it; use other data",
                  output->arg->name);
    if (output->arg->expect.kind == CLR_FILL_BLOB)
        return refuse_from(self, CLR_REVIEW_WARM_UP, output, "no_change");
    add_gap(self, "no_change", "%s", self->error->message);
    return CLREC_OK;
}

static void review_inputs(review *self)
{
    for (size_t i = 0; i < self->dataset->env->op->arg_count; i++) {
        const clr_data *data = &self->dataset->data[i];
        self->has_input |= is_only_read(data);
        self->may_have_input |= data->bytes && data->arg->access != CLR_OUT;
        if (is_only_read(data) && is_constant(data, data->initial))
            add_gap(self, "constant_input",
                    "all of '%s' is one value, so reading the wrong element goes unseen; give it "
                    "data that varies",
                    data->arg->name);
    }
}

static void review_spec(review *self, const clr_device_context *device_context)
{
    const clr_op *op = self->dataset->env->op;
    bool has_output = false;
    for (const clr_data *data = self->dataset->data; data < self->dataset->data + op->arg_count;
         data++) {
        has_output |= clr_data_is_output(data);
        if (data->bytes && data->arg->kind == CLR_ARG_BUFFER &&
            !clr_guard_bytes_for(device_context, data->bytes))
            add_gap(self, "no_guards",
                    "'%s' is so near the device's largest buffer that it has no guards, and a "
                    "write out of its bounds goes unseen",
                    data->arg->name);
    }
    if (!has_output)
        add_gap(self, "no_output",
                "the spec has no output, so no result is compared; give an argument "
                "\"access\": \"out\"");
    const char *option = clr_fast_math_option(op->pipeline.options);
    if (option && op->reference_kind == CLR_REFERENCE_VARIANT)
        add_gap(self, "fast_math",
                "the trusted variant is built with %s too, so what that breaks goes unseen; name a "
                "reference \"kernel\"",
                option);
}

clrec_status clr_check_review(const clr_dataset *dataset, const clr_device_context *device_context,
                              clr_review_level level, json_t *gaps, clrec_error *error)
{
    review self = {.dataset = dataset, .level = level, .gaps = gaps, .error = error};
    if (level == CLR_REVIEW_NONE)
        return CLREC_OK;
    review_spec(&self, device_context);
    if (dataset->unchecked)
        return CLREC_OK;
    review_inputs(&self);
    return review_outputs(&self);
}
