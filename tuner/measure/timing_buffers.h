/*
 * Buffers for timing one operation at many shapes, when no result is checked. Where the data of a
 * small shape is the start of a large one's, as with plain random fills, one large set serves every
 * shape and a change of shape costs nothing. Any other data is made anew for each shape.
 */
#ifndef CLR_TUNER_MEASURE_TIMING_BUFFERS_H
#define CLR_TUNER_MEASURE_TIMING_BUFFERS_H

#include "tuner/measure/test_buffers.h"

/* A zeroed struct is empty. It points into itself, and must not be moved. */
typedef struct clr_timing_buffers {
    clr_env *env; /* of the shape that they were made for */
    clr_dataset dataset;
    unsigned char *block;
    clr_test_buffers buffers;
} clr_timing_buffers;

/* Whether they can be used as they are for this launch, which is at `env`'s shape. */
bool clr_timing_buffers_suit(const clr_timing_buffers *self, const clr_env *env,
                             const clr_launch *launch);

/*
 * Makes them anew for `env`'s shape. `reserve` is an array with the bytes that later shapes will
 * need of each argument. `blobs` is as for clr_dataset_fill.
 */
CLR_CHECKED clrec_status clr_timing_buffers_make(clr_timing_buffers *self,
                                                 clr_device_context *device_context,
                                                 const clr_env *env, const json_t *reserve,
                                                 const clr_text *blobs, clrec_error *error);
void clr_timing_buffers_clear(clr_timing_buffers *self);

#endif
