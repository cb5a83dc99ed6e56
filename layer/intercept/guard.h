/* Running the tuner's code, which stops the process when memory runs out, in someone else's. */
#ifndef CLR_LAYER_INTERCEPT_GUARD_H
#define CLR_LAYER_INTERCEPT_GUARD_H

#include "records/base/error.h"

/* A failed clr_must inside `work` comes back as CLREC_NO_MEMORY, and leaks what `work` held. */
CLR_CHECKED clrec_status clr_guarded(clrec_status (*work)(void *context, clrec_error *error),
                                     void *context, clrec_error *error);

#endif
