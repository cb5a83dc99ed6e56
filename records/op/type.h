/*
 * OpenCL's scalar, vector and struct types: their names, their sizes, and conversion between their
 * bytes on the host and expression values. Used to set scalar arguments and to fill and compare
 * buffers. A value that an integer type cannot hold is refused, never wrapped.
 */
#ifndef CLR_RECORDS_OP_TYPE_H
#define CLR_RECORDS_OP_TYPE_H

#include "records/expr/value.h"
#include "records/op/half.h"

typedef enum clr_number_kind { CLR_SIGNED, CLR_UNSIGNED, CLR_FLOATING } clr_number_kind;

/* A struct is named "struct". To code that ignores `fields`, it is a vector of its bytes. */
typedef struct clr_type {
    const char *scalar; /* "float" for float4; static */
    clr_number_kind kind;
    unsigned scalar_bytes;
    unsigned lanes;                 /* 1, 2, 3, 4, 8 or 16 */
    unsigned stored_lanes;          /* 4 for a vector of 3, else `lanes` */
    const struct clr_field *fields; /* NULL unless it is a struct */
    unsigned field_count;
} clr_type;

/* One scalar of a struct. Vectors, arrays and inner structs are flattened: "pos.s0", "w[2]". */
typedef struct clr_field {
    const char *name;
    clr_type type;
    unsigned offset;
} clr_field;

/* Takes "float", "uchar4", "half8" and so on. "bytes" is uchar. */
bool clr_type_parse(const char *name, clr_type *type);

static inline size_t clr_type_bytes(const clr_type *type)
{
    return (size_t)type->scalar_bytes * type->stored_lanes;
}

/* The scalars of one element that hold a value: its lanes, or its fields. */
static inline unsigned clr_type_value_count(const clr_type *type)
{
    return type->fields ? type->field_count : type->lanes;
}

/* The same, with the fourth lane of a vector of three. */
static inline unsigned clr_type_scalar_count(const clr_type *type)
{
    return type->fields ? type->field_count : type->stored_lanes;
}

typedef struct clr_scalar_place {
    const clr_type *type; /* for the clr_scalar_* functions */
    size_t at;            /* in bytes */
    size_t field;         /* of a struct; else 0 */
    bool is_padding;      /* the fourth lane of a vector of three, which holds anything */
} clr_scalar_place;

/* Where scalar number `index` lies in an array of `type`. */
static inline clr_scalar_place clr_type_place(const clr_type *type, size_t index)
{
    if (!type->fields)
        return (clr_scalar_place){type, index * type->scalar_bytes, 0,
                                  type->lanes == 3 && index % 4 == 3};
    size_t field = index % type->field_count;
    size_t at = index / type->field_count * clr_type_bytes(type) + type->fields[field].offset;
    return (clr_scalar_place){&type->fields[field].type, at, field, false};
}

/* Appends what names scalar `index` within its element: ".s2", ".id", or nothing. */
void clr_type_print_part(clr_text *out, const clr_type *type, size_t index);

/* Writes one scalar. False if the value is no number, or one that an integer type cannot hold. */
bool clr_scalar_store(const clr_type *type, const clr_value *value, void *scalar);

/* Reads one scalar; 64-bit integers may be rounded. */
double clr_scalar_load(const clr_type *type, const void *scalar);

/* Appends one scalar with all of its digits. */
void clr_scalar_print(clr_text *out, const clr_type *type, const void *scalar);

#endif
