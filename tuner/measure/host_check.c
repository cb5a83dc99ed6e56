#include "tuner/measure/host_check.h"

#include "records/base/random.h"

#include <math.h>
#include <string.h>

enum { FINGERPRINT_PARTS = 64 };

/* The fourth lane of a vector of three holds anything. */
static bool is_padding(const clr_type *type, size_t index)
{
    return type->lanes != type->stored_lanes && index % type->stored_lanes >= type->lanes;
}

static bool is_untouched(const clr_data *data, const unsigned char *got, size_t at)
{
    return data->arg->access == CLR_OUT &&
           memcmp(got + at, data->initial + at, data->arg->type.scalar_bytes) == 0;
}

static bool scalar_is_right(const clr_data *data, const unsigned char *got, size_t at)
{
    const clr_type *type = &data->arg->type;
    if (memcmp(got + at, data->expected + at, type->scalar_bytes) == 0)
        return true;
    if (data->arg->access == CLR_IN)
        return false;
    double value = clr_scalar_load(type, got + at);
    double want = clr_scalar_load(type, data->expected + at);
    if (isnan(want))
        return isnan(value) && !is_untouched(data, got, at) &&
               !is_untouched(data, data->expected, at);
    double allowed = data->atol + data->rtol * fabs(want);
    if (isinf(want) || (type->kind != CLR_FLOATING && allowed < 1))
        return false;
    return fabs(value - want) <= allowed;
}

static void name_element(const clr_data *data, size_t index, clr_text *why)
{
    const clr_type *type = &data->arg->type;
    clr_text_printf(why, "%s[%zu]", data->arg->name, index / type->stored_lanes);
    if (type->stored_lanes > 1)
        clr_text_printf(why, ".s%zx", index % type->stored_lanes);
}

static void describe(const clr_data *data, const unsigned char *got, size_t index, size_t count,
                     clr_text *why)
{
    const clr_type *type = &data->arg->type;
    size_t at = index * type->scalar_bytes;
    bool is_input = data->arg->access == CLR_IN;
    clr_text_add(why, is_input ? "an input was changed: " : "");
    name_element(data, index, why);
    if (is_untouched(data, got, at)) {
        clr_text_add(why, " was not written");
    } else {
        clr_text_add(why, " is ");
        clr_scalar_print(why, type, got + at);
    }
    if (is_untouched(data, data->expected, at)) {
        clr_text_add(why, ", but the reference does not write it");
    } else {
        clr_text_add(why, is_input ? ", but was " : ", expected ");
        clr_scalar_print(why, type, data->expected + at);
    }
    clr_text_printf(why, " (%zu of %zu values differ", count, data->bytes / type->scalar_bytes);
    if (data->rtol > 0 || data->atol > 0)
        clr_text_printf(why, " by more than atol %g + rtol %g", data->atol, data->rtol);
    clr_text_add(why, ")");
}

/* The usual case, in a loop that vectorises. Borderline values are left to the exact test. */
static bool floats_are_surely_right(const clr_data *data, const unsigned char *got)
{
    const float *values = (const float *)(const void *)got;
    const float *wanted = (const float *)(const void *)data->expected;
    float rtol = (float)(0.999 * data->rtol);
    float atol = (float)(0.999 * data->atol);
    int suspect_flags = 0;
    for (size_t i = 0; i < data->bytes / sizeof(float); i++) {
        float difference = fabsf(values[i] - wanted[i]);
        suspect_flags |= !(difference <= atol + rtol * fabsf(wanted[i])) | (difference == INFINITY);
    }
    return !suspect_flags;
}

bool clr_data_is_right(const clr_data *data, const unsigned char *got, clr_text *why)
{
    const clr_type *type = &data->arg->type;
    if (memcmp(got, data->expected, data->bytes) == 0)
        return true;
    if (data->arg->access != CLR_IN && type->kind == CLR_FLOATING &&
        type->scalar_bytes == sizeof(float) && floats_are_surely_right(data, got))
        return true;
    size_t first = 0;
    size_t count = 0;
    for (size_t i = 0; i < data->bytes / type->scalar_bytes; i++)
        if (!(clr_data_is_output(data) && is_padding(type, i)) &&
            !scalar_is_right(data, got, i * type->scalar_bytes) && !count++)
            first = i;
    if (count)
        describe(data, got, first, count, why);
    return !count;
}

bool clr_data_is_plausible(const clr_data *data, const unsigned char *got, clr_text *why)
{
    const clr_type *type = &data->arg->type;
    if (data->arg->access == CLR_IN || data->arg->has_expect)
        return clr_data_is_right(data, got, why);
    /* A short integer equals the poison by chance. */
    bool poison_shows = type->kind == CLR_FLOATING || type->scalar_bytes >= 4;
    for (size_t i = 0; poison_shows && i < data->bytes / type->scalar_bytes; i++) {
        size_t at = i * type->scalar_bytes;
        bool unwritten = is_untouched(data, got, at);
        if (is_padding(type, i) || (!unwritten && !isnan(clr_scalar_load(type, got + at))))
            continue;
        name_element(data, i, why);
        clr_text_add(why, unwritten ? " was not written" : " is NaN");
        clr_text_add(why, "; if that is meant, give the spec a reference");
        return false;
    }
    return true;
}

void clr_data_fingerprint(const clr_data *data, const unsigned char *got, json_t *fingerprint)
{
    const clr_type *type = &data->arg->type;
    size_t count = data->bytes / type->scalar_bytes;
    size_t part = count / FINGERPRINT_PARTS + 1;
    for (size_t first = 0; first < count; first += part) {
        double sum = 0;
        double allowed = 0;
        for (size_t i = first; i < count && i < first + part; i++) {
            double value = clr_scalar_load(type, got + i * type->scalar_bytes);
            if (is_padding(type, i) || !(fabs(value) < 1e280))
                continue;
            /* The signs make the order of the values count. */
            sum += clr_mix(i) & 1 ? value : -value;
            allowed += data->atol + data->rtol * fabs(value);
        }
        json_array_append_new(fingerprint, json_pack("[ff]", sum, allowed));
    }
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
