/*
 * Makes the test data that a spec describes, for the tuner's checks and for the library's
 * self-test. A fill must give the same bytes in every release, because records keep a sample of the
 * outputs that those bytes lead to.
 */
#ifndef CLR_RECORDS_OP_FILL_H
#define CLR_RECORDS_OP_FILL_H

#include "records/op/env.h"

/* Unwritten output. Read as half, float or double it is a NaN. */
#define CLR_POISON UINT32_C(0x7FF7FDA5)

/* Which numbers a random fill gives. The search uses the first, and an audit the others. */
typedef enum clr_draw {
    CLR_DRAW_USUAL,
    CLR_DRAW_OTHER,
    CLR_DRAW_EXTREME, /* with the range's ends, zero and tiny numbers among them */
    CLR_DRAW_LOW,     /* all from the range's lowest quarter */
    CLR_DRAW_HIGH     /* all from its highest */
} clr_draw;

typedef struct clr_fill_task {
    clr_env *env;
    const clr_arg *arg;
    const clr_fill *fill; /* the argument's `fill` or `expect` */
    const clr_text *blob; /* the data file that it names; may be NULL for other fills */
    clr_draw draw;
    size_t bytes;
    /* Shares a loop among threads, as clr_parallel_for does. NULL for the calling thread alone. */
    bool (*for_parts)(size_t count, bool (*part)(const void *, size_t, size_t),
                      const void *context);
} clr_fill_task;

/* Writes task->bytes to `out`. An error begins with the JSON path of the fill. */
CLR_CHECKED clrec_status clr_fill_write(const clr_fill_task *task, unsigned char *out,
                                        clrec_error *error);

/* Repeats a 32-bit pattern, as if it began `phase` bytes earlier. */
void clr_pattern_fill(unsigned char *bytes, size_t size, uint32_t pattern, size_t phase);

#endif
