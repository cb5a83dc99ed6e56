/*
 * A dataset on a device: the buffers, images and samplers that variants are launched on and checked
 * against. A trial binds a variant, resets the buffers, runs it (timer.h) and checks. A check means
 * something only after a reset, which poisons the outputs so that an unwritten element shows.
 */
#ifndef CLR_TUNER_MEASURE_TEST_BUFFERS_H
#define CLR_TUNER_MEASURE_TEST_BUFFERS_H

#include "tuner/measure/guarded_memory.h"
#include "tuner/measure/variant.h"

typedef struct clr_test_buffers {
    clr_device_context *device_context;
    const clr_dataset *dataset;
    size_t count;                 /* the operation's arguments; each array has one entry for each */
    clr_guarded_memory *memories; /* buffers and images */
    cl_mem *parts;                /* aliases that are sub-buffers */
    cl_sampler *samplers;
    bool checks_on_device;
    bool inputs_intact;
    size_t check_count;
} clr_test_buffers;

/* Allocates and uploads. With `for_checks` false, the dataset's expected bytes are not read. */
CLR_CHECKED clrec_status clr_test_buffers_init(clr_test_buffers *buffers,
                                               clr_device_context *device_context,
                                               const clr_dataset *dataset, bool for_checks,
                                               clrec_error *error);
void clr_test_buffers_clear(clr_test_buffers *buffers);

/* Small buffers on a GPU are checked on the host at first. True once the device should do it. */
bool clr_test_buffers_should_move_check(const clr_test_buffers *buffers);

/* Builds the device's check and uploads its data. If it does not build, the host goes on. */
CLR_CHECKED clrec_status clr_test_buffers_move_check(clr_test_buffers *buffers, clrec_error *error);

/* Sizes the temps for the variant and sets its kernels' arguments. */
CLR_CHECKED clrec_status clr_test_buffers_bind(clr_test_buffers *buffers, clr_variant *variant,
                                               clrec_error *error);

/* Restores the inputs, poisons the outputs and the temps, and waits for that. */
CLR_CHECKED clrec_status clr_test_buffers_reset(clr_test_buffers *buffers, clrec_error *error);

/* Enqueues restoring only what a run both reads and writes. */
CLR_CHECKED clrec_status clr_test_buffers_rewind(clr_test_buffers *buffers, clrec_error *error);

typedef enum clr_check_result {
    CLR_RIGHT,
    CLR_WRONG,
    CLR_OUT_OF_BOUNDS /* so other memory may have been hit too */
} clr_check_result;

/*
 * Checks a run that began with a reset. An unchecked dataset's outputs go into `fingerprint`.
 */
CLR_CHECKED clrec_status clr_test_buffers_check(clr_test_buffers *buffers,
                                                clr_check_result *verdict, clr_text *why,
                                                json_t *fingerprint, clrec_error *error);

#endif
