/*
 * OpenCL's scalar and vector types: their names, their sizes, and conversion between their bytes on
 * the host and expression values. Used to set scalar arguments and to fill and compare buffers. A
 * value that an integer type cannot hold is refused, never wrapped.
 */
#ifndef CLR_RECORDS_OP_TYPE_H
#define CLR_RECORDS_OP_TYPE_H

#include "records/expr/value.h"

typedef enum clr_number_kind { CLR_SIGNED, CLR_UNSIGNED, CLR_FLOATING } clr_number_kind;

typedef struct clr_type {
    const char *scalar; /* "float" for float4; static */
    clr_number_kind kind;
    unsigned scalar_bytes;
    unsigned lanes;        /* 1, 2, 3, 4, 8 or 16 */
    unsigned stored_lanes; /* 4 for a vector of 3, else `lanes` */
} clr_type;

/* Takes "float", "uchar4", "half8" and so on. "bytes" is uchar, for structs. */
bool clr_type_parse(const char *name, clr_type *type);

static inline size_t clr_type_bytes(const clr_type *type)
{
    return (size_t)type->scalar_bytes * type->stored_lanes;
}

/* Writes one scalar. False if the value is no number, or one that an integer type cannot hold. */
bool clr_scalar_store(const clr_type *type, const clr_value *value, void *scalar);

/* Reads one scalar; 64-bit integers may be rounded. */
double clr_scalar_load(const clr_type *type, const void *scalar);

/* Appends one scalar with all of its digits. */
void clr_scalar_print(clr_text *out, const clr_type *type, const void *scalar);

/* IEEE binary16, rounding to the nearest even. */
uint16_t clr_half_from_double(double value);
double clr_half_to_double(uint16_t half);

#endif
