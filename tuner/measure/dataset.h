/*
 * The host's copy of an operation's data for one shape: what each buffer and image holds before a
 * run, and what it must hold afterwards. It lies in one block, so that workers can share it.
 */
#ifndef CLR_TUNER_MEASURE_DATASET_H
#define CLR_TUNER_MEASURE_DATASET_H

#include "records/op/launch.h"

/* Unwritten output. Read as half, float or double it is a NaN. */
#define CLR_POISON UINT32_C(0x7FF7FDA5)

typedef struct clr_data {
    const clr_arg *arg;
    size_t bytes;            /* 0 for an argument that has no data */
    unsigned char *initial;  /* for an `out` argument, poison */
    unsigned char *expected; /* `initial` again for an `in` argument */
    double rtol, atol;
} clr_data;

typedef struct clr_dataset {
    clr_env *env;      /* the caller's */
    clr_launch *sizes; /* clr_launch_create_data */
    clr_data *data;    /* one for each argument */
    size_t block_bytes;
    bool unchecked; /* nothing is expected: outputs need only be written, with numbers */
} clr_dataset;

/* Works out the sizes and the tolerances. The data has no memory yet. */
CLR_CHECKED clrec_status clr_dataset_init(clr_dataset *dataset, clr_env *env, clrec_error *error);

/* Places the data in `block`, which has block_bytes and stays the caller's. */
void clr_dataset_place(clr_dataset *dataset, unsigned char *block);

/*
 * Writes the inputs, the poison and each `expect`. `blobs` has the bytes of op->blobs, in order.
 */
CLR_CHECKED clrec_status clr_dataset_fill(clr_dataset *dataset, const clr_text *blobs,
                                          clrec_error *error);
void clr_dataset_clear(clr_dataset *dataset);

static inline bool clr_data_is_output(const clr_data *data)
{
    return data->bytes && data->arg->access != CLR_IN;
}

/* Repeats a 32-bit pattern, as if it began `phase` bytes earlier. */
void clr_pattern_fill(unsigned char *bytes, size_t size, uint32_t pattern, size_t phase);

/*
 * Any integer may be a right result, poison too. Where the poison would pass for the expected value
 * this changes the poison, except where `untouched` (which may be NULL) shows another scalar in a
 * run that began from the inverse: nobody writes those.
 */
void clr_data_distinguish_poison(clr_data *data, const unsigned char *untouched);

#endif
