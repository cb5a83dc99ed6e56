/* These take the place of support/base/alloc.c in the layer. */
#include "layer/intercept/guard.h"

#include "support/base/alloc.h"

#include <setjmp.h>
#include <stdlib.h>

static _Thread_local jmp_buf way_out;

void *clr_must(void *pointer)
{
    if (!pointer)
        longjmp(way_out, 1);
    return pointer;
}

void *clr_alloc(size_t count, size_t size)
{
    return clr_must(calloc(count + !count, size + !size));
}

clrec_status clr_guarded(clrec_status (*work)(void *context, clrec_error *error), void *context,
                         clrec_error *error)
{
    if (setjmp(way_out))
        return clr_fail_memory(error);
    return work(context, error);
}
