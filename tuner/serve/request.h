/*
 * Reads one line of `cltuner serve`'s input, as schemas/serve.schema.json describes it, for
 * server.c. It checks the job's own keys and their types. The spec or the candidate inside is
 * checked by whoever loads it.
 */
#ifndef CLR_TUNER_SERVE_REQUEST_H
#define CLR_TUNER_SERVE_REQUEST_H

#include "records/base/json.h"

typedef enum clr_request_kind {
    CLR_REQUEST_OPEN,
    CLR_REQUEST_MEASURE,
    CLR_REQUEST_CLOSE,
    CLR_REQUEST_TUNE
} clr_request_kind;

typedef struct clr_request {
    clr_request_kind kind;
    json_t *body; /* the caller's to release, also after a failure; may be NULL then */
    json_t *id;   /* a part of `body`, or JSON's null; never NULL */
} clr_request;

/* `line` is overwritten. `label` names it in messages. */
CLR_CHECKED clrec_status clr_request_read(const char *label, clr_text *line, clr_request *request,
                                          clrec_error *error);

#endif
