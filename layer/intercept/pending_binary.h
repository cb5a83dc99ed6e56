/*
 * Learning (`clrecords exec --learn`): a pending binary is a program that the driver has compiled
 * and that is not in the store yet. build.c starts one, and launches.c reports its launches.
 *
 * Some drivers make their code only at clCreateKernel or at a launch, so a binary that is read
 * later holds more. It is therefore stored when the program is released, at exit, or at a launch
 * once the program has used no new kernel or local size for 30 s, since a server may never exit.
 * NVIDIA's is complete at once, and is stored at once. The functions are safe between threads.
 */
#ifndef CLR_LAYER_INTERCEPT_PENDING_BINARY_H
#define CLR_LAYER_INTERCEPT_PENDING_BINARY_H

#include "layer/intercept/objects.h"

typedef struct clr_pending_binary clr_pending_binary;

/* Retains the program. NULL if memory ran out. */
clr_pending_binary *clr_pending_binary_begin(cl_program program, const clr_build *build);

/*
 * Gives up the caller's pointer. The binary is stored now, unless a launch is still running and
 * `now` is false: then it is stored later.
 */
void clr_pending_binary_end(clr_pending_binary *pending, bool now);

/* `local` may be NULL. */
void clr_pending_binary_launched(clr_pending_binary *pending, cl_event event, const char *kernel,
                                 const size_t *local, cl_uint dims);

/*
 * Notes that the application reads the binary. True if the driver repeats its first answer to
 * CL_PROGRAM_BINARIES, as PoCL does. That read would then spoil ours, so it must be answered from a
 * second build.
 */
bool clr_pending_binary_note_read(clr_pending_binary *pending);

/*
 * For a build that is made from such a second build's binary. Its launches would add no code to
 * what is learned, so its kernels must come from the first: *program, which is retained. Returns
 * that one's pending binary, to be ended as usual, or NULL if there is none.
 */
clr_pending_binary *clr_pending_binary_share(cl_context context, const clr_build *build,
                                             cl_program *program);

#endif
