/*
 * The host's copy of an operation's data at one shape: what each buffer and image holds before a
 * run, and what it must hold afterwards. It lies in one block, so that one worker can fill it and
 * the others map it. test_buffers.h puts it on a device.
 */
#ifndef CLR_TUNER_MEASURE_DATASET_H
#define CLR_TUNER_MEASURE_DATASET_H

#include "records/op/fill.h"
#include "records/op/launch.h"
#include "records/op/tolerance.h"

typedef struct clr_data {
    const clr_arg *arg;
    size_t bytes;            /* 0 for an argument that has no data */
    unsigned char *initial;  /* for an `out` argument, poison */
    unsigned char *expected; /* `initial` again for an `in` argument */
    double rtol, atol;
    clr_tolerance *field_tolerances; /* for a struct, in place of those two */
} clr_data;

typedef struct clr_dataset {
    clr_env *env;      /* the caller's */
    clr_launch *sizes; /* clr_launch_create_data */
    clr_data *data;    /* one for each argument */
    size_t count;
    size_t block_bytes;
    clr_draw draw;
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

/*
 * Lowers each default `atol` that is large beside its output's expected values, which would let
 * zeros pass. Filling and adopting do this; call it after writing or mapping `expected` otherwise.
 */
CLR_CHECKED clrec_status clr_dataset_fit_tolerances(clr_dataset *dataset, clrec_error *error);
void clr_dataset_clear(clr_dataset *dataset);

static inline bool clr_data_is_output(const clr_data *data)
{
    return data->bytes && data->arg->access != CLR_IN;
}

static inline size_t clr_data_scalar_count(const clr_data *data)
{
    const clr_type *type = &data->arg->type;
    return type->fields ? data->bytes / clr_type_bytes(type) * type->field_count
                        : data->bytes / type->scalar_bytes;
}

static inline clr_tolerance clr_data_tolerance(const clr_data *data, const clr_scalar_place *place)
{
    return data->field_tolerances ? data->field_tolerances[place->field]
                                  : (clr_tolerance){data->rtol, data->atol};
}

/* Whether two scalars, of the type and field of `place`, are equal within the tolerance. */
bool clr_data_values_agree(const clr_data *data, const clr_scalar_place *place,
                           const unsigned char *got, const unsigned char *wanted);

/* Appends the name of scalar number `index`, such as "dst[3].s1". */
void clr_data_name_scalar(const clr_data *data, size_t index, clr_text *out);

/*
 * An integer output can rightly equal the poison, which would hide an unwritten element. This
 * changes the poison wherever it would pass for the expected value. `untouched`, which may be NULL,
 * is the output of a run on inverted poison: elements that differ there are never written, and are
 * left alone.
 */
void clr_data_distinguish_poison(clr_data *data, const unsigned char *untouched);

#endif
