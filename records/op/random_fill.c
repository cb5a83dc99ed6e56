#include "records/op/random_fill.h"

#include "records/base/random.h"

#include <math.h>
#include <string.h>

/* Numbers are drawn, and then stored, this many at a time, so that each loop is a tight one. */
enum { BATCH = 512 };

static void draw_evenly(const clr_random_fill *fill, clr_random random, size_t count,
                        double *numbers)
{
    double least = fill->draw == CLR_DRAW_HIGH ? 0.75 : 0;
    double share = fill->draw == CLR_DRAW_HIGH ? 0.2499 : fill->draw == CLR_DRAW_LOW ? 0.25 : 1;
    double low = fill->low, width = fill->high - low;
    for (size_t i = 0; i < count; i++)
        numbers[i] = low + width * (least + share * clr_random_unit(&random));
}

/* Replaces one number in eight by one that an even draw would hardly ever give. */
static void draw_with_extremes(const clr_random_fill *fill, clr_random random, size_t count,
                               double *numbers)
{
    double low = fill->low, high = fill->high, origin = low <= 0 && high > 0 ? 0 : low;
    uint64_t choices[BATCH];
    size_t replaced[BATCH], replaced_count = 0;
    for (size_t i = 0; i < count; i++) {
        numbers[i] = low + (high - low) * clr_random_unit(&random);
        choices[i] = clr_random_next(&random);
        replaced[replaced_count] = i;
        replaced_count += choices[i] % 32 < 4;
    }
    double extremes[] = {low, nextafter(high, low), origin, 0};
    while (replaced_count--) {
        size_t i = replaced[replaced_count];
        extremes[3] = origin + (numbers[i] - origin) / (2 << choices[i] / 32 % 12);
        numbers[i] = extremes[choices[i] % 32];
    }
}

static void store_reals(const clr_random_fill *fill, const double *numbers, size_t count,
                        unsigned char *out)
{
    size_t stride = fill->stride;
    if (fill->type->scalar_bytes == sizeof(uint16_t)) {
        for (size_t i = 0; i < count; i++)
            memcpy(out + i * stride, &(uint16_t){clr_half_from_double(numbers[i])},
                   sizeof(uint16_t));
    } else if (fill->type->scalar_bytes == sizeof(float)) {
        float high = (float)fill->high;
        float most = fill->low < fill->high ? nextafterf(high, -INFINITY) : high;
        for (size_t i = 0; i < count; i++) {
            float single = (float)numbers[i] < most ? (float)numbers[i] : most;
            memcpy(out + i * stride, &single, sizeof single);
        }
    } else {
        for (size_t i = 0; i < count; i++)
            memcpy(out + i * stride, &numbers[i], sizeof(double));
    }
}

/* The same as floor, which is a call on many processors. */
static int64_t round_down(double number)
{
    int64_t whole = (int64_t)number;
    return whole - ((double)whole > number);
}

static bool store_integers(const clr_random_fill *fill, const double *numbers, size_t count,
                           unsigned char *out)
{
    const clr_type *type = fill->type;
    unsigned bytes = type->scalar_bytes;
    size_t stride = fill->stride;
    double limit = ldexp(1, 8 * (int)bytes - (type->kind == CLR_SIGNED));
    double least = type->kind == CLR_SIGNED ? -limit : 0;
    for (size_t i = 0; i < count; i++, out += stride) {
        double number = numbers[i];
        if (!(number >= least && number < limit))
            return false;
        uint64_t bits = number < 0x1p63 ? (uint64_t)round_down(number) : (uint64_t)number;
        if (bytes == 1)
            *out = (uint8_t)bits;
        else if (bytes == 2)
            memcpy(out, &(uint16_t){(uint16_t)bits}, 2);
        else if (bytes == 4)
            memcpy(out, &(uint32_t){(uint32_t)bits}, 4);
        else
            memcpy(out, &bits, 8);
    }
    return true;
}

bool clr_random_fill_part(const void *random_fill, size_t first, size_t end)
{
    const clr_random_fill *fill = random_fill;
    double numbers[BATCH];
    for (; first < end; first += BATCH) {
        size_t count = end - first < BATCH ? end - first : BATCH;
        if (fill->draw == CLR_DRAW_EXTREME)
            draw_with_extremes(fill, clr_random_after(fill->seed, 2 * (uint64_t)first), count,
                               numbers);
        else
            draw_evenly(fill, clr_random_after(fill->seed, first), count, numbers);
        unsigned char *out = fill->out + first * fill->stride;
        if (fill->type->kind == CLR_FLOATING)
            store_reals(fill, numbers, count, out);
        else if (!store_integers(fill, numbers, count, out))
            return false;
    }
    return true;
}
