/*
 * A job: one request for a worker (tuner/worker/protocol.h), and its results. The session creates
 * jobs and submits them to the pool. Results arrive in the order of the items, and a job that loses
 * its worker goes on from the first item that has none. Every submitted job ends exactly once.
 */
#ifndef CLR_TUNER_POOL_JOB_H
#define CLR_TUNER_POOL_JOB_H

#include "manage/journal/trial.h"
#include "records/base/json.h"

typedef struct clr_job_result {
    clr_outcome outcome;
    clr_cause cause;
    bool in_build; /* the program failed to build, so every variant that shares it will fail too */
    int64_t time_ns, spread_ns, launches, build_ns, limit_ns;
    const char *message;          /* never NULL */
    json_t *head;                 /* owns `message`; may have "fingerprint" or "samples" */
    const clr_identity *identity; /* of the device that ran it; the pool's */
} clr_job_result;

/* Whether the variant must be kept from applications: it is wrong, or brings its launch down. */
bool clr_job_result_refutes(const clr_job_result *result);

/* A failure that is not yet a result, because the machine may be to blame; see blame.c. */
typedef struct clr_held_failure {
    clr_outcome outcome;
    clr_cause cause;
    json_t *head; /* NULL for none */
    const clr_identity *identity;
} clr_held_failure;

typedef struct clr_job {
    /* Set by the caller. */
    json_t *request;
    clr_digest program;
    clr_digest code; /* the id of a program with the same code, which will do as well; or zero */
    clr_text payload;
    clr_digest payload_driver; /* a worker with another driver does not get the payload */
    bool needs_driver;         /* if set, such a worker does not get the job either */
    bool for_finals_worker;
    bool goes_first;       /* no search worker begins another job until this one is done */
    bool is_remeasurement; /* of a variant that was built before, so no new build is counted */
    bool is_tentative;     /* it ends when it loses a worker, and nothing gets a second try */
    uint32_t worker;       /* the worker to prefer, or 0; afterwards, the one that did it */
    void (*on_result)(struct clr_job *job, size_t item);
    void (*on_done)(struct clr_job *job); /* may destroy the job */
    void *context;

    /* Set by the pool. */
    clr_job_result *results;
    size_t result_count;
    bool done;
    bool cancelled;
    clrec_error failure; /* why some items have no result; its status is CLREC_OK otherwise */
    size_t failed_item;  /* if an `interleave` failed: the item that was running, or SIZE_MAX */
    clr_text binary;
    json_t *launched;             /* the launches that the binary has code for; NULL for all */
    const clr_identity *identity; /* of the device that made the binary */

    struct clr_job *next;
    unsigned worker_failures; /* at the current item */
    clr_held_failure held;
    bool is_second_try; /* the current item's worker has just passed the self-test */
    bool needs_binary;  /* it has all its results, but the binary was lost on its way */
    int64_t build_ns;
} clr_job;

/* `program` may be NULL. */
clr_job *clr_job_create(const char *type, const clr_digest *program);
void clr_job_destroy(clr_job *job);

void clr_job_flag(clr_job *job, const char *name, bool value);

/* Returns the item, which the job owns. */
json_t *clr_job_add_item(clr_job *job, int case_id, const json_t *params);
size_t clr_job_item_count(const clr_job *job);
/* False for a job with no items. */
bool clr_job_has_all_results(const clr_job *job);
int clr_job_item_case(const clr_job *job, size_t item);
const json_t *clr_job_item_params(const clr_job *job, size_t item);

#endif
