#include "records/op/output_sample.h"

#include "records/base/json.h"
#include "records/base/random.h"

#include <stdlib.h>
#include <string.h>

/* Every look-up parses the record, so its sample stays small. */
enum { SAMPLE_BYTES = 512, MIN_ELEMENTS = 3 };

static const char HEX_DIGITS[] = "0123456789abcdef";

static size_t element_count(const clr_output *output)
{
    return output->bytes / clr_type_bytes(&output->arg->type);
}

static size_t tolerance_count(const clr_type *type)
{
    return type->fields ? type->field_count : 1;
}

/* The index of sampled element number `turn`, of `count` among `total`. */
static size_t sampled_index(size_t turn, size_t count, size_t total, uint64_t seed)
{
    if (turn == 0 || turn + 1 == count)
        return turn ? total - 1 : 0;
    uint64_t first = (uint64_t)total * turn / count, end = (uint64_t)total * (turn + 1) / count;
    return (size_t)(first + clr_mix(seed + turn) % (end - first));
}

/* Reads the exponent from the bits, because converting every half would be slow. */
static bool is_finite(uint64_t bits, unsigned scalar_bytes)
{
    uint64_t exponent = scalar_bytes == 2   ? 0x7C00
                        : scalar_bytes == 4 ? 0x7F800000
                                            : UINT64_C(0x7FF) << 52;
    return (bits & exponent) != exponent;
}

static uint64_t load_bits(const unsigned char *scalar, unsigned scalar_bytes)
{
    uint64_t bits = 0;
    for (unsigned i = 0; i < scalar_bytes; i++)
        bits |= (uint64_t)scalar[i] << 8 * i;
    return bits;
}

/* Inline, so that each constant `size` gets a loop of whole loads. */
static inline uint64_t sum_of_part(const clr_output *output, clr_scalar_place place, unsigned size)
{
    size_t count = element_count(output), stride = clr_type_bytes(&output->arg->type);
    bool is_real = place.type->kind == CLR_FLOATING;
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = load_bits(output->data + i * stride + place.at, size);
        if (is_real && is_finite(bits, size))
            continue;
        uint64_t where = (output->arg->unordered ? 0 : (uint64_t)i * stride) + place.at;
        sum += clr_mix(clr_mix(where + 1) + (is_real ? 0 : bits));
    }
    return sum;
}

/* A sum, so that the order of an unordered output's elements does not count. */
static uint32_t output_checksum(const clr_output *output, const clr_tolerance *tolerances)
{
    const clr_type *element = &output->arg->type;
    uint64_t sum = 0;
    for (size_t part = 0; part < clr_type_value_count(element); part++) {
        clr_scalar_place place = clr_type_place(element, part);
        const clr_tolerance *tolerance = &tolerances[place.field];
        unsigned size = place.type->scalar_bytes;
        if (place.type->kind != CLR_FLOATING && (tolerance->rtol > 0 || tolerance->atol >= 1))
            continue;
        sum += size == 2   ? sum_of_part(output, place, 2)
               : size == 4 ? sum_of_part(output, place, 4)
                           : sum_of_part(output, place, size);
    }
    return (uint32_t)sum;
}

uint32_t clr_input_checksum(uint32_t checksum, const unsigned char *data, size_t bytes)
{
    uint64_t sum = checksum, word;
    size_t at = 0;
    for (; bytes - at >= sizeof word; at += sizeof word) {
        memcpy(&word, data + at, sizeof word);
        sum += clr_mix(word + at);
    }
    return (uint32_t)clr_mix(sum + load_bits(data + at, (unsigned)(bytes - at)));
}

static json_t *sampled_values(const clr_output *right, uint64_t seed)
{
    size_t stride = clr_type_bytes(&right->arg->type), total = element_count(right);
    size_t count = SAMPLE_BYTES / stride > MIN_ELEMENTS ? SAMPLE_BYTES / stride : MIN_ELEMENTS;
    count = count < total ? count : total;
    clr_text hex = {0};
    for (size_t turn = 0; turn < count; turn++) {
        const unsigned char *element =
            right->data + sampled_index(turn, count, total, seed) * stride;
        for (size_t at = 0; at < stride; at++)
            clr_text_append(
                &hex, (char[]){HEX_DIGITS[element[at] >> 4], HEX_DIGITS[element[at] & 15]}, 2);
    }
    json_t *values = hex.failed ? NULL : json_string(clr_text_string(&hex));
    clr_text_free(&hex);
    return values;
}

/* JSON has no infinity, which a spec may give as a tolerance. */
static double finite_bound(double bound)
{
    return bound < 1e300 ? bound : 1e300;
}

json_t *clr_output_sample_take(const clr_output *right, const clr_tolerance *tolerances,
                               uint64_t seed)
{
    json_t *bounds = json_array();
    for (size_t i = 0; i < tolerance_count(&right->arg->type); i++) {
        if (json_array_append_new(bounds,
                                  json_pack("{sfsf}", "rtol", finite_bound(tolerances[i].rtol),
                                            "atol", finite_bound(tolerances[i].atol))) != 0) {
            json_decref(bounds);
            return NULL;
        }
    }
    return json_pack("{sIsosIso}", "bytes", (json_int_t)right->bytes, "tolerances", bounds,
                     "checksum", (json_int_t)output_checksum(right, tolerances), "values",
                     sampled_values(right, seed));
}

typedef struct comparison {
    const clr_output *got;
    clr_tolerance *tolerances;
    unsigned char *wanted; /* the sampled elements, side by side */
    size_t count;
} comparison;

static clrec_status read_sample(const json_t *sample, comparison *self, clrec_error *error)
{
    const clr_arg *arg = self->got->arg;
    const json_t *bounds = json_object_get(sample, "tolerances");
    const char *hex = clr_json_string(sample, "values", "");
    size_t digits = strlen(hex), stride = clr_type_bytes(&arg->type);
    self->count = digits / 2 / stride;
    if (clr_json_int(sample, "bytes", -1) != (int64_t)self->got->bytes ||
        json_array_size(bounds) != tolerance_count(&arg->type) || !self->count ||
        self->count > element_count(self->got) || digits != 2 * stride * self->count ||
        strspn(hex, HEX_DIGITS) != digits)
        return clr_fail(error, CLREC_DAMAGED, "the record's sample does not fit '%s'", arg->name);
    self->tolerances = calloc(tolerance_count(&arg->type), sizeof *self->tolerances);
    self->wanted = calloc(self->count, stride);
    if (!self->tolerances || !self->wanted)
        return clr_fail_memory(error);
    for (size_t i = 0; i < json_array_size(bounds); i++)
        self->tolerances[i] =
            (clr_tolerance){clr_json_number(json_array_get(bounds, i), "rtol", 0),
                            clr_json_number(json_array_get(bounds, i), "atol", 0)};
    for (size_t i = 0; i < digits; i++)
        self->wanted[i / 2] =
            (unsigned char)(self->wanted[i / 2] << 4 | (strchr(HEX_DIGITS, hex[i]) - HEX_DIGITS));
    return CLREC_OK;
}

/* The first scalar in which the output's element `index` differs from `wanted`, or SIZE_MAX. */
static size_t first_difference(const comparison *self, size_t index, const unsigned char *wanted)
{
    const clr_type *type = &self->got->arg->type;
    const unsigned char *got = self->got->data + index * clr_type_bytes(type);
    for (size_t part = 0; part < clr_type_value_count(type); part++) {
        clr_scalar_place place = clr_type_place(type, part);
        if (!clr_scalars_agree(place.type, self->tolerances[place.field], got + place.at,
                               wanted + place.at))
            return part;
    }
    return SIZE_MAX;
}

static clrec_status compare_at(const comparison *self, size_t index, const unsigned char *wanted,
                               clrec_error *error)
{
    size_t part = first_difference(self, index, wanted);
    if (part == SIZE_MAX)
        return CLREC_OK;
    const clr_arg *arg = self->got->arg;
    clr_scalar_place place = clr_type_place(&arg->type, part);
    clr_text why = {0};
    clr_type_print_part(&why, &arg->type, part);
    clr_text_add(&why, " is ");
    clr_scalar_print(&why, place.type,
                     self->got->data + index * clr_type_bytes(&arg->type) + place.at);
    clr_text_add(&why, ", not ");
    clr_scalar_print(&why, place.type, wanted + place.at);
    clr_error_set(error, CLREC_WRONG_RESULT, "%s[%zu]%s", arg->name, index, clr_text_string(&why));
    clr_text_free(&why);
    return CLREC_WRONG_RESULT;
}

static clrec_status find_anywhere(const comparison *self, const unsigned char *wanted,
                                  clrec_error *error)
{
    for (size_t i = 0, count = element_count(self->got); i < count; i++)
        if (first_difference(self, i, wanted) == SIZE_MAX)
            return CLREC_OK;
    return clr_fail(error, CLREC_WRONG_RESULT, "'%s' lacks an element that it should have",
                    self->got->arg->name);
}

clrec_status clr_output_sample_compare(const json_t *sample, uint64_t seed, const clr_output *got,
                                       clrec_error *error)
{
    comparison self = {.got = got};
    clrec_status status = read_sample(sample, &self, error);
    for (size_t turn = 0; status == CLREC_OK && turn < self.count; turn++) {
        const unsigned char *wanted = self.wanted + turn * clr_type_bytes(&got->arg->type);
        size_t index = sampled_index(turn, self.count, element_count(got), seed);
        status = got->arg->unordered ? find_anywhere(&self, wanted, error)
                                     : compare_at(&self, index, wanted, error);
    }
    if (status == CLREC_OK &&
        output_checksum(got, self.tolerances) != clr_json_int(sample, "checksum", -1))
        status = clr_fail(error, CLREC_WRONG_RESULT, "an element of '%s' is wrong or unwritten",
                          got->arg->name);
    free(self.tolerances);
    free(self.wanted);
    return status;
}
