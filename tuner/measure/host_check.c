#include "tuner/measure/host_check.h"

#include "records/base/random.h"
#include "tuner/measure/unordered.h"

#include <math.h>
#include <string.h>

enum { FINGERPRINT_PARTS = 64 };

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
    if (data->arg->unordered)
        return is_right_in_some_order(data, got, why);
    size_t first = 0;
    size_t count = 0;
    size_t total = clr_data_scalar_count(data);
    for (size_t i = 0; i < total; i++) {
        clr_scalar_place place = clr_type_place(type, i);
        if (!scalar_is_right(data, got, &place) && !count++)
            first = i;
    }
    if (count)
        describe(data, got, first, count, total, why);
    return !count;
}

bool clr_data_is_plausible(const clr_data *data, const unsigned char *got, clr_text *why)
{
    const clr_type *type = &data->arg->type;
    if (data->arg->access == CLR_IN || data->arg->has_expect)
        return clr_data_is_right(data, got, why);
    for (size_t i = 0, total = clr_data_scalar_count(data); i < total; i++) {
        clr_scalar_place place = clr_type_place(type, i);
        /* A short integer equals the poison by chance. */
        bool poison_shows = place.type->kind == CLR_FLOATING || place.type->scalar_bytes >= 4;
        if (place.is_padding || !poison_shows)
            continue;
        bool unwritten = is_untouched(data, got, &place);
        if (!unwritten && !isnan(clr_scalar_load(place.type, got + place.at)))
            continue;
        clr_data_name_scalar(data, i, why);
        clr_text_add(why, unwritten ? " was not written" : " is NaN");
        clr_text_add(why, "; if that is meant, give the spec a reference");
        return false;
    }
    return true;
}

void clr_data_fingerprint(const clr_data *data, const unsigned char *got, json_t *fingerprint)
{
    const clr_type *type = &data->arg->type;
    if (data->arg->unordered) {
        clr_unordered_fingerprint(data, got, fingerprint);
        return;
    }
    size_t count = clr_data_scalar_count(data);
    size_t part = count / FINGERPRINT_PARTS + 1;
    for (size_t first = 0; first < count; first += part) {
        double sum = 0;
        double allowed = 0;
        for (size_t i = first; i < count && i < first + part; i++) {
            clr_scalar_place place = clr_type_place(type, i);
            clr_tolerance tolerance = clr_data_tolerance(data, &place);
            double value = clr_scalar_load(place.type, got + place.at);
            if (place.is_padding || !(fabs(value) < 1e280))
                continue;
            /* The signs make the order of the values count. */
            sum += clr_mix(i) & 1 ? value : -value;
            allowed += tolerance.atol + tolerance.rtol * fabs(value);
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
