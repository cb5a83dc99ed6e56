/*
 * One buffer or image on the device, for test_buffers.h. A buffer lies between two guard regions of
 * at least 16 KiB, whose pattern shows a write out of bounds. On a CPU, where a kernel runs inside
 * the worker, inaccessible pages lie beyond the guards.
 */
#ifndef CLR_TUNER_MEASURE_GUARDED_MEMORY_H
#define CLR_TUNER_MEASURE_GUARDED_MEMORY_H

#include "tuner/measure/dataset.h"
#include "tuner/measure/device_context.h"

typedef struct clr_guarded_memory {
    const clr_data *data; /* a temp's has no bytes */
    cl_mem object;        /* what kernels get */
    cl_mem block;         /* a buffer with its guards, or room to copy an image to */
    size_t bytes, capacity_bytes, guard_bytes;
    size_t width, height, depth;
    cl_uint guard_pattern;
    cl_mem initial, expected; /* the data's copies, for a check on the device */
    void *mapping;            /* on a CPU: the block, between pages that cannot be touched */
    size_t mapping_bytes;
} clr_guarded_memory;

/* The size of each guard of such a buffer. It is 0 if the device has no larger buffers. */
size_t clr_guard_bytes_for(const clr_device_context *device_context, size_t bytes);

/* Gives it this size, keeping the block if that is large enough. The content is then undefined. */
CLR_CHECKED clrec_status clr_guarded_memory_resize(clr_device_context *device_context,
                                                   clr_guarded_memory *memory,
                                                   const clr_launch_arg *size, clrec_error *error);

/* Copies the data's initial and expected bytes to the device. */
CLR_CHECKED clrec_status clr_guarded_memory_upload_copies(clr_device_context *device_context,
                                                          clr_guarded_memory *memory,
                                                          clrec_error *error);

/* Enqueues giving it its initial content; for a temp, poison. */
CLR_CHECKED clrec_status clr_guarded_memory_reset(clr_device_context *device_context,
                                                  const clr_guarded_memory *memory,
                                                  clrec_error *error);

/*
 * Enqueues making every byte of the guards `byte`, which they must then keep, and with
 * `content_too` every byte between them.
 */
CLR_CHECKED clrec_status clr_guarded_memory_repoison(clr_device_context *device_context,
                                                     clr_guarded_memory *memory, cl_uchar byte,
                                                     bool content_too, clrec_error *error);

/* Enqueues whatever makes `block` show the content. */
CLR_CHECKED clrec_status clr_guarded_memory_expose(clr_device_context *device_context,
                                                   const clr_guarded_memory *memory,
                                                   clrec_error *error);

/* Lets the host read the content, with the guards on either side, until it is unmapped. */
CLR_CHECKED clrec_status clr_guarded_memory_map(clr_device_context *device_context,
                                                const clr_guarded_memory *memory,
                                                const unsigned char **content, clrec_error *error);
CLR_CHECKED clrec_status clr_guarded_memory_unmap(clr_device_context *device_context,
                                                  const clr_guarded_memory *memory,
                                                  const unsigned char *content, clrec_error *error);

/* For mapped content. If a guard was written to, `why` says where. */
bool clr_guarded_memory_guards_hold(const clr_guarded_memory *memory, const unsigned char *content,
                                    clr_text *why);

/* A sub-buffer, which the caller releases. */
CLR_CHECKED clrec_status clr_guarded_memory_part(const clr_guarded_memory *memory,
                                                 size_t offset_bytes, size_t bytes, cl_mem *part,
                                                 clrec_error *error);

/* Nothing that uses it may still be in the queue. */
void clr_guarded_memory_release(clr_guarded_memory *memory);

#endif
