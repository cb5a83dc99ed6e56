#include "records/op/type.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *scalar;
    clr_number_kind kind;
    unsigned bytes;
} scalars[] = {
    {"char", CLR_SIGNED, 1},     {"uchar", CLR_UNSIGNED, 1},  {"short", CLR_SIGNED, 2},
    {"ushort", CLR_UNSIGNED, 2}, {"int", CLR_SIGNED, 4},      {"uint", CLR_UNSIGNED, 4},
    {"long", CLR_SIGNED, 8},     {"ulong", CLR_UNSIGNED, 8},  {"half", CLR_FLOATING, 2},
    {"float", CLR_FLOATING, 4},  {"double", CLR_FLOATING, 8},
};

bool clr_type_parse(const char *name, clr_type *type)
{
    static const struct {
        const char *suffix;
        unsigned lanes;
    } widths[] = {{"", 1}, {"2", 2}, {"3", 3}, {"4", 4}, {"8", 8}, {"16", 16}};
    if (strcmp(name, "bytes") == 0)
        name = "uchar";
    for (size_t s = 0; s < CLR_COUNT(scalars); s++) {
        size_t length = strlen(scalars[s].scalar);
        if (strncmp(name, scalars[s].scalar, length) != 0)
            continue;
        for (size_t w = 0; w < CLR_COUNT(widths); w++) {
            if (strcmp(name + length, widths[w].suffix) != 0)
                continue;
            *type = (clr_type){.scalar = scalars[s].scalar,
                               .kind = scalars[s].kind,
                               .scalar_bytes = scalars[s].bytes};
            type->lanes = widths[w].lanes;
            type->stored_lanes = type->lanes == 3 ? 4 : type->lanes;
            return true;
        }
    }
    return false;
}

void clr_type_print_part(clr_text *out, const clr_type *type, size_t index)
{
    if (type->fields)
        clr_text_printf(out, ".%s", type->fields[index % type->field_count].name);
    else if (type->stored_lanes > 1)
        clr_text_printf(out, ".s%zx", index % type->stored_lanes);
}

/* Every member starts at the first byte, so copying `scalar_bytes` suits either byte order. */
typedef union scalar_bits {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
} scalar_bits;

static void store_bits(uint64_t bits, unsigned bytes, void *scalar)
{
    scalar_bits out;
    if (bytes == 1)
        out.u8 = (uint8_t)bits;
    else if (bytes == 2)
        out.u16 = (uint16_t)bits;
    else if (bytes == 4)
        out.u32 = (uint32_t)bits;
    else
        out.u64 = bits;
    memcpy(scalar, &out, bytes);
}

static uint64_t load_bits(unsigned bytes, const void *scalar)
{
    scalar_bits in = {.u64 = 0};
    memcpy(&in, scalar, bytes);
    return bytes == 1 ? in.u8 : bytes == 2 ? in.u16 : bytes == 4 ? in.u32 : in.u64;
}

static int64_t load_signed(unsigned bytes, const void *scalar)
{
    uint64_t sign = UINT64_C(1) << (8 * bytes - 1);
    return (int64_t)((load_bits(bytes, scalar) ^ sign) - sign);
}

static bool store_integer(const clr_type *type, const clr_value *value, void *scalar)
{
    int64_t integer = value->integer;
    unsigned bits = 8 * type->scalar_bytes;
    if (value->kind == CLR_VALUE_REAL) {
        double real = value->real;
        if (real != floor(real) || real < -0x1p63 || real >= 0x1p64)
            return false;
        if (real >= 0x1p63) {
            if (type->kind != CLR_UNSIGNED || bits != 64)
                return false;
            store_bits((uint64_t)real, type->scalar_bytes, scalar);
            return true;
        }
        integer = (int64_t)real;
    }
    if (type->kind == CLR_UNSIGNED && integer < 0)
        return false;
    if (bits < 64) {
        int64_t bound = INT64_C(1) << (type->kind == CLR_SIGNED ? bits - 1 : bits);
        if (integer >= bound || integer < -bound)
            return false;
    }
    store_bits((uint64_t)integer, type->scalar_bytes, scalar);
    return true;
}

bool clr_scalar_store(const clr_type *type, const clr_value *value, void *scalar)
{
    double number;
    if (!clr_value_number(value, &number))
        return false;
    if (type->kind != CLR_FLOATING)
        return store_integer(type, value, scalar);
    scalar_bits out;
    if (type->scalar_bytes == 2)
        out.u16 = clr_half_from_double(number);
    else if (type->scalar_bytes == 4)
        out.f32 = (float)number;
    else
        out.f64 = number;
    memcpy(scalar, &out, type->scalar_bytes);
    return true;
}

double clr_scalar_load(const clr_type *type, const void *scalar)
{
    if (type->kind == CLR_SIGNED)
        return (double)load_signed(type->scalar_bytes, scalar);
    if (type->kind == CLR_UNSIGNED)
        return (double)load_bits(type->scalar_bytes, scalar);
    scalar_bits in = {.u64 = 0};
    memcpy(&in, scalar, type->scalar_bytes);
    if (type->scalar_bytes == 2)
        return clr_half_to_float(in.u16);
    return type->scalar_bytes == 4 ? in.f32 : in.f64;
}

/* The number with the fewest decimal digits that the type stores as these bytes. */
static double shortest(const clr_type *type, const void *scalar)
{
    double exact = clr_scalar_load(type, scalar);
    if (type->scalar_bytes == 8 || exact == 0 || !isfinite(exact))
        return exact;
    int magnitude = (int)floor(log10(fabs(exact)));
    for (int digits = 1; digits <= 9; digits++) {
        int places = digits - 1 - magnitude;
        double scale = pow(10, places < 0 ? -places : places);
        clr_value near = {.kind = CLR_VALUE_REAL};
        near.real = places < 0 ? round(exact / scale) * scale : round(exact * scale) / scale;
        unsigned char stored[8];
        if (clr_scalar_store(type, &near, stored) && !memcmp(stored, scalar, type->scalar_bytes))
            return near.real;
    }
    return exact;
}

void clr_scalar_print(clr_text *out, const clr_type *type, const void *scalar)
{
    if (type->kind == CLR_SIGNED)
        clr_text_printf(out, "%" PRId64, load_signed(type->scalar_bytes, scalar));
    else if (type->kind == CLR_UNSIGNED)
        clr_text_printf(out, "%" PRIu64, load_bits(type->scalar_bytes, scalar));
    else
        clr_value_repr(out, &(clr_value){.kind = CLR_VALUE_REAL, .real = shortest(type, scalar)});
}
