/*
 * A case is an operation at one shape, with its inputs and expected outputs. One worker of a host
 * fills in that data, in a file that they all share; the others wait for it and map it read-only.
 * Trials and interleaved timing get their device buffers from here.
 */
#ifndef CLR_TUNER_WORKER_CASE_H
#define CLR_TUNER_WORKER_CASE_H

#include "tuner/measure/test_buffers.h"
#include "tuner/worker/state.h"

typedef struct clr_case {
    struct clr_case *next;
    int64_t id;
    json_t *head;      /* of the message that defined it */
    bool is_candidate; /* it stands in for the case with its id, until the next item */
    clr_op *op;
    clr_env *env;
    bool has_no_data;
    bool began_reference; /* in this worker */
    clr_dataset dataset;
    int64_t offset;           /* in the shared file */
    unsigned char *mapping;   /* read-only, once the data is there */
    clr_test_buffers buffers; /* made at the first launch, or at an `upload` */
    double best_ns;           /* the best time so far, or 0 */
    double cutoff_ns;         /* a faster variant is a contender; with 0, every variant is */
} clr_case;

/* The case that `holder` names, or NULL. */
clr_case *clr_case_find(const clr_worker *worker, const json_t *holder);

void clr_serve_case(clr_worker *worker, const clr_message *message);
void clr_serve_upload(clr_worker *worker, const clr_message *message);
void clr_serve_forget(clr_worker *worker, const clr_message *message);
void clr_case_note_best(clr_worker *worker, const json_t *head);

/* Applies the `best` messages that have arrived since the current request. */
void clr_worker_catch_up(clr_worker *worker);

/* The case of a request's item, and the launch of its parameters, which the caller destroys. */
clr_case *clr_case_of_item(clr_worker *worker, const json_t *item, clr_launch **launch);

/* Waits until some worker has filled in the data. */
void clr_case_await_data(clr_worker *worker, clr_case *self);

/* Waits for the data, then makes the device's buffers, once. */
clr_test_buffers *clr_case_buffers(clr_worker *worker, clr_case *self);

#endif
