/*
 * A small sample of an output's right values, as JSON. A worker takes it from the reference's
 * output, the record keeps it, and clrec_plan_self_test compares the device's output with it.
 *
 * It has the first element, the last, and one from each equal part in between, at places that
 * follow from a seed. A checksum covers all elements, with what no right result can differ in: the
 * value of an exact integer, and whether a real is finite. Neither rule may ever change, since
 * records are kept for good. schemas/record.schema.json has the layout.
 */
#ifndef CLR_RECORDS_OP_OUTPUT_SAMPLE_H
#define CLR_RECORDS_OP_OUTPUT_SAMPLE_H

#include "records/op/op.h"
#include "records/op/tolerance.h"

typedef struct clr_output {
    const clr_arg *arg;
    const unsigned char *data;
    size_t bytes;
} clr_output;

/* `tolerances` has one for each field of a struct, or else one. NULL without memory. */
json_t *clr_output_sample_take(const clr_output *right, const clr_tolerance *tolerances,
                               uint64_t seed);

/*
 * CLREC_WRONG_RESULT, with the first difference, unless `got` agrees with the sample. CLREC_DAMAGED
 * if `sample` is none of an output of this type and size.
 */
CLR_CHECKED clrec_status clr_output_sample_compare(const json_t *sample, uint64_t seed,
                                                   const clr_output *got, clrec_error *error);

/* Adds an input to a checksum, which tells whether two machines made the same test data. */
uint32_t clr_input_checksum(uint32_t checksum, const unsigned char *data, size_t bytes);

#endif
