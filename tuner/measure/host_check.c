#include "tuner/measure/host_check.h"

#include "records/base/random.h"
#include "support/process/parallel.h"
#include "tuner/measure/unordered.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

/* Scalars are screened a block at a time, and looked at singly only in a suspect block. */
enum { BLOCK_SCALARS = 4096, FINGERPRINT_PARTS = 64 };

static bool is_untouched(const clr_data *data, const unsigned char *got,
                         const clr_scalar_place *place)
{
    return data->arg->access == CLR_OUT &&
           memcmp(got + place->at, data->initial + place->at, place->type->scalar_bytes) == 0;
}

static bool scalar_is_right(const clr_data *data, const unsigned char *got,
                            const clr_scalar_place *place)
{
    const unsigned char *value = got + place->at, *wanted = data->expected + place->at;
    if (memcmp(value, wanted, place->type->scalar_bytes) == 0)
        return true;
    if (data->arg->access == CLR_IN)
        return false;
    /* The poison is a NaN, but passes for no other. */
    return place->is_padding ||
           (clr_data_values_agree(data, place, value, wanted) &&
            !(isnan(clr_scalar_load(place->type, wanted)) &&
              (is_untouched(data, got, place) || is_untouched(data, data->expected, place))));
}

static void describe(const clr_data *data, const unsigned char *got, size_t index, size_t count,
                     size_t total, clr_text *why)
{
    clr_scalar_place place = clr_type_place(&data->arg->type, index);
    clr_tolerance tolerance = clr_data_tolerance(data, &place);
    bool is_input = data->arg->access == CLR_IN;
    clr_text_add(why, is_input ? "an input was changed: " : "");
    clr_data_name_scalar(data, index, why);
    if (is_untouched(data, got, &place)) {
        clr_text_add(why, " was not written");
    } else {
        clr_text_add(why, " is ");
        clr_scalar_print(why, place.type, got + place.at);
    }
    if (is_untouched(data, data->expected, &place)) {
        clr_text_add(why, ", but the reference does not write it");
    } else {
        clr_text_add(why, is_input ? ", but was " : ", expected ");
        clr_scalar_print(why, place.type, data->expected + place.at);
    }
    clr_text_printf(why, " (%zu of %zu values differ", count, total);
    if (tolerance.rtol > 0 || tolerance.atol > 0)
        clr_text_printf(why, " by more than atol %g + rtol %g", tolerance.atol, tolerance.rtol);
    clr_text_add(why, ")");
}

/* Where NaN is expected somewhere, the poison would find it as a partner. */
static bool find_unwritten_real(const clr_data *data, const unsigned char *got, size_t *index)
{
    size_t total = clr_data_scalar_count(data);
    for (*index = 0; *index < total; ++*index) {
        clr_scalar_place place = clr_type_place(&data->arg->type, *index);
        if (!place.is_padding && place.type->kind == CLR_FLOATING &&
            is_untouched(data, got, &place))
            return true;
    }
    return false;
}

static bool is_right_in_some_order(const clr_data *data, const unsigned char *got, clr_text *why)
{
    enum { MAX_VALUES_SHOWN = 8 };
    const clr_type *type = &data->arg->type;
    size_t index, count = clr_type_value_count(type);
    if (find_unwritten_real(data, got, &index)) {
        clr_data_name_scalar(data, index, why);
        clr_text_add(why, " was not written");
        return false;
    }
    if (clr_unordered_match(data, got, &index))
        return true;
    clr_text_printf(why, "%s[%zu] is %s", data->arg->name, index, count > 1 ? "(" : "");
    for (size_t i = 0; i < count && i < MAX_VALUES_SHOWN; i++) {
        clr_scalar_place place = clr_type_place(type, index * clr_type_scalar_count(type) + i);
        clr_text_add(why, i ? ", " : "");
        clr_scalar_print(why, place.type, got + place.at);
    }
    clr_text_printf(why, "%s, which is not expected, or not so often",
                    count > MAX_VALUES_SHOWN ? ", ...)"
                    : count > 1              ? ")"
                                             : "");
    return false;
}

/* The loops below vectorise. They leave borderline values and non-numbers to the exact test. */
static inline int is_suspect(float value, float wanted, float rtol, float atol)
{
    float difference = fabsf(value - wanted);
    return !(difference <= atol + rtol * fabsf(wanted)) | (difference == INFINITY);
}

static bool reals_are_surely_right(const clr_data *data, const void *got, size_t first, size_t end)
{
    const void *expected = data->expected;
    float rtol = (float)(0.999 * data->rtol), atol = (float)(0.999 * data->atol);
    int suspect_flags = 0;
    if (data->arg->type.scalar_bytes == sizeof(uint16_t)) {
        const uint16_t *values = got, *wanted = expected;
        for (size_t i = first; i < end; i++)
            suspect_flags |=
                is_suspect(clr_half_to_float(values[i]), clr_half_to_float(wanted[i]), rtol, atol);
    } else if (data->arg->type.scalar_bytes == sizeof(float)) {
        const float *values = got, *wanted = expected;
        for (size_t i = first; i < end; i++)
            suspect_flags |= is_suspect(values[i], wanted[i], rtol, atol);
    } else {
        const double *values = got, *wanted = expected;
        for (size_t i = first; i < end; i++)
            suspect_flags |=
                !(fabs(values[i] - wanted[i]) < data->atol + data->rtol * fabs(wanted[i]));
    }
    return !suspect_flags;
}

static bool is_surely_right(const clr_data *data, const unsigned char *got, size_t first,
                            size_t end)
{
    const clr_type *type = &data->arg->type;
    clr_scalar_place last = clr_type_place(type, end - 1);
    size_t at = clr_type_place(type, first).at, bytes = last.at + last.type->scalar_bytes - at;
    return (!type->fields && memcmp(got + at, data->expected + at, bytes) == 0) ||
           (data->arg->access != CLR_IN && type->kind == CLR_FLOATING &&
            reals_are_surely_right(data, got, first, end));
}

/* The poison is a NaN, so a real that is a number was written. */
static bool is_surely_plausible(const clr_data *data, const unsigned char *got, size_t first,
                                size_t end)
{
    const clr_type *type = &data->arg->type;
    if (type->kind != CLR_FLOATING)
        return !type->fields && type->scalar_bytes < 4;
    /* Only a number that is finite is near itself. */
    clr_data own = {.arg = data->arg, .expected = (unsigned char *)got, .atol = 1};
    return reals_are_surely_right(&own, got, first, end);
}

static bool scalar_is_plausible(const clr_data *data, const unsigned char *got,
                                const clr_scalar_place *place)
{
    /* A short integer equals the poison by chance. */
    bool poison_shows = place->type->kind == CLR_FLOATING || place->type->scalar_bytes >= 4;
    return place->is_padding || !poison_shows ||
           !(is_untouched(data, got, place) ||
             isnan(clr_scalar_load(place->type, got + place->at)));
}

/* A search for the scalars that fail a test. */
typedef struct scan {
    const clr_data *data;
    const unsigned char *got;
    bool (*block_passes)(const clr_data *, const unsigned char *, size_t first, size_t end);
    bool (*scalar_passes)(const clr_data *, const unsigned char *, const clr_scalar_place *);
    atomic_size_t failed_count, first_failed;
} scan;

static bool scan_part(const void *context, size_t first, size_t end)
{
    scan *self = (scan *)context;
    size_t failed_count = 0, first_failed = SIZE_MAX;
    for (size_t stop; first < end; first = stop) {
        stop = end - first < BLOCK_SCALARS ? end : first + BLOCK_SCALARS;
        if (self->block_passes(self->data, self->got, first, stop))
            continue;
        for (size_t i = first; i < stop; i++) {
            clr_scalar_place place = clr_type_place(&self->data->arg->type, i);
            if (!self->scalar_passes(self->data, self->got, &place) && !failed_count++)
                first_failed = i;
        }
    }
    self->failed_count += failed_count;
    for (size_t known = self->first_failed; first_failed < known;)
        if (atomic_compare_exchange_weak(&self->first_failed, &known, first_failed))
            break;
    return true;
}

static bool all_pass(scan *self)
{
    self->first_failed = SIZE_MAX;
    clr_parallel_for(clr_data_scalar_count(self->data), scan_part, self);
    return !self->failed_count;
}

bool clr_data_is_right(const clr_data *data, const unsigned char *got, clr_text *why)
{
    size_t total = clr_data_scalar_count(data);
    /* Equal bytes are the usual case for a struct, whose blocks are not screened. */
    if (!total || (data->arg->type.fields && memcmp(got, data->expected, data->bytes) == 0))
        return true;
    if (data->arg->unordered)
        return is_surely_right(data, got, 0, total) || is_right_in_some_order(data, got, why);
    scan wrong = {.data = data,
                  .got = got,
                  .block_passes = is_surely_right,
                  .scalar_passes = scalar_is_right};
    if (all_pass(&wrong))
        return true;
    describe(data, got, wrong.first_failed, wrong.failed_count, total, why);
    return false;
}

bool clr_data_is_plausible(const clr_data *data, const unsigned char *got, clr_text *why)
{
    if (data->arg->access == CLR_IN || data->arg->has_expect)
        return clr_data_is_right(data, got, why);
    scan odd = {.data = data,
                .got = got,
                .block_passes = is_surely_plausible,
                .scalar_passes = scalar_is_plausible};
    if (all_pass(&odd))
        return true;
    clr_scalar_place place = clr_type_place(&data->arg->type, odd.first_failed);
    clr_data_name_scalar(data, odd.first_failed, why);
    clr_text_add(why, is_untouched(data, got, &place) ? " was not written" : " is NaN");
    clr_text_add(why, "; if that is meant, give the spec a reference");
    return false;
}

typedef struct fingerprinting {
    const clr_data *data;
    const unsigned char *got;
    size_t part_size;
    double *sums, *allowances; /* one of each for a part */
} fingerprinting;

static bool fingerprint_part(const void *context, size_t first, size_t end)
{
    const fingerprinting *self = context;
    double sum = 0;
    double allowed = 0;
    for (size_t i = first; i < end; i++) {
        clr_scalar_place place = clr_type_place(&self->data->arg->type, i);
        clr_tolerance tolerance = clr_data_tolerance(self->data, &place);
        double value = clr_scalar_load(place.type, self->got + place.at);
        if (place.is_padding || !(fabs(value) < 1e280))
            continue;
        /* The signs make the order of the values count. */
        sum += value * (2 * (int)(clr_mix(i) & 1) - 1);
        allowed += tolerance.atol + tolerance.rtol * fabs(value);
    }
    self->sums[first / self->part_size] = sum;
    self->allowances[first / self->part_size] = allowed;
    return true;
}

void clr_data_fingerprint(const clr_data *data, const unsigned char *got, json_t *fingerprint)
{
    if (data->arg->unordered) {
        clr_unordered_fingerprint(data, got, fingerprint);
        return;
    }
    double sums[FINGERPRINT_PARTS] = {0}, allowances[FINGERPRINT_PARTS] = {0};
    size_t count = clr_data_scalar_count(data), part_size = count / FINGERPRINT_PARTS + 1;
    const fingerprinting self = {data, got, part_size, sums, allowances};
    clr_parallel_for_parts_of(part_size, count, fingerprint_part, &self);
    for (size_t i = 0; i * part_size < count; i++)
        json_array_append_new(fingerprint, json_pack("[ff]", sums[i], allowances[i]));
}

double clr_fingerprint_distance(const json_t *a, const json_t *b)
{
    double distance = json_array_size(a) == json_array_size(b) ? 0 : INFINITY;
    for (size_t i = 0; i < json_array_size(a); i++) {
        const json_t *ours = json_array_get(a, i);
        const json_t *theirs = json_array_get(b, i);
        double difference = fabs(json_number_value(json_array_get(ours, 0)) -
                                 json_number_value(json_array_get(theirs, 0)));
        double allowed = json_number_value(json_array_get(ours, 1));
        if (difference > 0)
            distance = fmax(distance, allowed > 0 ? difference / allowed : INFINITY);
    }
    return distance;
}
