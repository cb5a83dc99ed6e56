/* IEEE binary16 on the host. These are inline, because test data has up to billions of halves. */
#ifndef CLR_RECORDS_OP_HALF_H
#define CLR_RECORDS_OP_HALF_H

#include <math.h>
#include <stdint.h>
#include <string.h>

/* Shifts right, rounding to the nearest even. It has no branch, which random data would defeat. */
static inline uint64_t clr_shift_rounding(uint64_t bits, int dropped)
{
    return (bits + (UINT64_C(1) << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

/* Rounds to the nearest even. */
static inline uint16_t clr_half_from_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t sign = bits >> 48 & 0x8000, fraction = bits & ((UINT64_C(1) << 52) - 1);
    int exponent = (int)(bits >> 52 & 0x7FF) - 1023;
    /* A carry out of the rounding adds itself to the exponent. */
    if (exponent >= -14 && exponent <= 15)
        return (uint16_t)(sign |
                          (clr_shift_rounding(fraction, 42) + ((uint64_t)(exponent + 15) << 10)));
    if (exponent > 15)
        return (uint16_t)(sign | (isnan(value) ? 0x7E00 : 0x7C00));
    if (exponent < -25)
        return (uint16_t)sign;
    return (uint16_t)(sign | clr_shift_rounding(fraction | UINT64_C(1) << 52, 42 - 14 - exponent));
}

/* Exact. It has no branch, so a loop over it vectorises. */
static inline float clr_half_to_float(uint16_t half)
{
    int32_t size = half & 0x7FFF;
    float subnormal = (float)size * 0x1p-24F, value;
    uint32_t subnormal_bits, is_subnormal = 0U - (size < 0x400), is_special = 0U - (size >= 0x7C00);
    memcpy(&subnormal_bits, &subnormal, sizeof subnormal_bits);
    uint32_t normal_bits =
        (((uint32_t)size << 13) + ((127U - 15) << 23)) | (is_special & 0x7F800000);
    uint32_t bits =
        (subnormal_bits & is_subnormal) | (normal_bits & ~is_subnormal) | (half & 0x8000U) << 16;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
