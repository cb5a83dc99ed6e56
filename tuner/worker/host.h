/* The far end of a link: see protocol.h. */
#ifndef CLR_TUNER_WORKER_HOST_H
#define CLR_TUNER_WORKER_HOST_H

#include "records/base/error.h"

/* Serves on stdin and stdout until they close. No worker outlives it. */
CLR_CHECKED clrec_status clr_host_serve(clrec_error *error);

#endif
