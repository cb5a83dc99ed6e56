/*
 * Makes records of given variants without a search, for the build and rebuild jobs. A request is
 * one spec, shape and variant. It goes through the same final checks as a search's winner, and
 * competes with the variant on record like one.
 */
#ifndef CLR_TUNER_SESSION_BUILD_REQUEST_H
#define CLR_TUNER_SESSION_BUILD_REQUEST_H

#include "tuner/session/final_round.h"

/* It points into itself, and must not be moved once it is initialised. */
typedef struct clr_build_request {
    clr_problem problem;
    clr_final_round final; /* has the record afterwards, unless the request failed */
    json_t *params;
    bool from_store;     /* its spec is a record's own, and so does not become the newest */
    bool binary_refused; /* the record's binary is intact, but the driver does not take it */
    clrec_error failure;
} clr_build_request;

/* Takes the first valid variant that has the values in `given`, which may be NULL or partial. */
CLR_CHECKED clrec_status clr_build_request_init(clr_build_request *request,
                                                const clr_session *session, const clr_spec *spec,
                                                const json_t *shape, const json_t *given,
                                                clrec_error *error);
void clr_build_request_clear(clr_build_request *request);

/*
 * Builds each distinct program once, in parallel, makes all of its launches before reading its
 * binary, and finalizes each record. A request's failure is left in it and stops no other.
 */
CLR_CHECKED clrec_status clr_build_requests_run(clr_session *session, clr_build_request *requests,
                                                size_t count, clrec_error *error);

/* A new object: {"name", "device", "shape", "params", "best", "error"}. */
json_t *clr_build_request_json(const clr_session *session, const clr_build_request *request);

#endif
