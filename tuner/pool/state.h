/*
 * The inside of a pool, shared by the files of this folder and by its fuzz target. A job that has
 * been submitted and is not done is either in `queue` or held by exactly one worker.
 */
#ifndef CLR_TUNER_POOL_STATE_H
#define CLR_TUNER_POOL_STATE_H

#include "records/base/map.h"
#include "support/link/link.h"
#include "tuner/pool/pool.h"

typedef enum clr_host_state {
    CLR_HOST_CLOSED, /* to be opened at retry_ns */
    CLR_HOST_CONNECTING,
    CLR_HOST_PROBING,
    CLR_HOST_UP,
    CLR_HOST_GONE
} clr_host_state;

typedef struct clr_pool_host {
    clr_link link;
    clr_host_state state;
    int64_t retry_ns;
    int64_t next_start_ns; /* no worker starts here before then */
    unsigned losses;       /* since its last finished job */
    int64_t first_loss_ns;
    int64_t cores, memory_bytes;
    json_t *devices; /* hw.json of each; NULL until probed */
} clr_pool_host;

typedef struct clr_pool_device {
    size_t host;
    size_t place; /* among its host's devices */
    json_t *hw;   /* its host owns it; only a proof of its matrix instructions changes it */
    clr_identity identity;
    size_t model;
} clr_pool_device;

typedef struct clr_pool_worker {
    const clr_pool_device *device;
    bool is_finals_worker;
    bool wanted;              /* it should be running */
    uint32_t number;          /* 0 while it is not */
    bool ready;               /* it has its context */
    bool has_run_variant;     /* it has run some variant */
    unsigned worker_failures; /* in a row, with no variant to blame */
    unsigned rescues;         /* how often it was moved off a failing device */
    bool needs_self_test;     /* the last worker in this place was lost */
    bool in_self_test;        /* its job is sent once it has passed */
    clr_job *job;
    size_t first_item; /* of the job, as it was sent */
    int64_t job_began_ns;
    clr_text known_cases; /* a byte for each case */
} clr_pool_worker;

/* In place of the number of the worker that is filling in a case's data on a host. */
#define CLR_CASE_FILLED UINT32_MAX

typedef struct clr_pool_case {
    json_t *head;
    const clr_text *blobs;
    size_t blob_count;
    bool has_data;
    json_t *gaps;               /* of its check; NULL until some host has filled it */
    clr_digest trusted_program; /* of the variant that gives the expected result, if one does */
    uint32_t *fillers;          /* for each host: 0, a worker's number or CLR_CASE_FILLED */
    clrec_error *failure;
} clr_pool_case;

/* A worker's number is a serial number above its index. */
enum { CLR_WORKER_INDEX_BITS = 12, CLR_MAX_WORKERS = 1 << CLR_WORKER_INDEX_BITS };

struct clr_pool {
    const json_t *options;
    clr_pool_warn warn;
    void *warn_context;
    clr_pool_host *hosts;
    size_t host_count;
    clr_pool_device *devices;
    size_t device_count, model_count, model;

    clr_pool_worker *workers; /* the finals worker comes first */
    size_t worker_count;
    uint32_t serial;

    clr_pool_case *cases;
    size_t case_count;
    int64_t next_offset; /* in the hosts' shared files */

    clr_job *queue;
    size_t open_jobs, open_first_jobs;
    clr_map holders;        /* program to the number of the worker that keeps it */
    json_t *matrix_proofs;  /* "MODEL VIA" to whether its tile was right; may be NULL */
    bool wants_all_workers; /* they start, though no job waits for them yet */
    clr_pool_totals totals;
    clrec_error last_worker_failure;
};

/* state.c. Each later section calls only those above it. */
/* NULL if that worker is no longer running. */
clr_pool_worker *clr_worker_by_number(const clr_pool *pool, uint32_t number);
void clr_worker_post(clr_pool *pool, const clr_pool_worker *worker, json_t *head,
                     const clr_text *payload);
/* A duration from a message: never negative, and small enough to add up. */
int64_t clr_message_duration(const json_t *head, const char *key);
/* Settles the job's current item. Keeps a reference to `head`. */
void clr_queue_add_result(clr_job *job, clr_outcome outcome, clr_cause cause, json_t *head,
                          const clr_identity *identity);
/* Puts the job back at the front of the queue. Accepts NULL. */
void clr_queue_return(clr_pool *pool, clr_job *job);
void clr_queue_finish(clr_pool *pool, clr_job *job);

/* cases.c */
void clr_cases_send(clr_pool *pool, clr_pool_worker *worker, int case_id);
/*
 * Whether `job` must wait for `earlier`: they share a case that is not filled yet, and the worker
 * that `earlier` waits for already has the program that fills it.
 */
bool clr_cases_left_to(const clr_pool *pool, const clr_job *job, const clr_job *earlier);
/* The case that the worker is filling in, or NULL. */
clr_pool_case *clr_cases_filling(const clr_pool *pool, const clr_pool_worker *worker);
/* The failure of the first of the job's cases that has one, or NULL. */
const clrec_error *clr_cases_failure(const clr_pool *pool, const clr_job *job);
void clr_cases_clear(clr_pool *pool);

/* workers.c */
/* Starts the workers that the queue needs. True if some must wait their turn; call again soon. */
bool clr_workers_start(clr_pool *pool, int64_t now_ns);
/* Returns the job that the worker had, if any. It will be started again. */
clr_job *clr_workers_stop_one(clr_pool *pool, clr_pool_worker *worker);
/* The same, for one that failed: its time until now counts as busy. */
clr_job *clr_workers_lose_one(clr_pool *pool, clr_pool_worker *worker);
void clr_workers_count_busy_time(clr_pool *pool, const clr_pool_worker *worker);
void clr_workers_clear(clr_pool *pool);
/* Whether the finals worker, or else any search worker, is running or can still be started. */
bool clr_workers_remain(const clr_pool *pool, bool finals_worker);

/* queue.c */
void clr_queue_dispatch(clr_pool *pool);
/* Gives the worker what is left of the job, with no self-test first. */
void clr_queue_send(clr_pool *pool, clr_pool_worker *worker, clr_job *job);

/* blame.c: all but the last two stop the worker, and requeue or end its job. */
/* The current item failed in a way that cost the worker. Keeps a reference to `head`. */
void clr_blame_failure(clr_pool *pool, clr_pool_worker *worker, clr_outcome outcome,
                       clr_cause cause, json_t *head);
void clr_blame_fatal(clr_pool *pool, clr_pool_worker *worker, const json_t *head);
void clr_blame_death(clr_pool *pool, clr_pool_worker *worker, json_t *died);
/* The case's data could not be made. Its reference gets a second try. */
void clr_blame_case(clr_pool *pool, clr_pool_worker *worker, clr_pool_case *filling,
                    const json_t *head, const clrec_error *cause);
void clr_blame_self_test_passed(clr_pool *pool, clr_pool_worker *worker);
/* The current item has worked. Warns if it had failed before. */
void clr_blame_nobody(clr_pool *pool, const clr_job *job);

/* events.c: fails if the message makes no sense. */
CLR_CHECKED clrec_status clr_events_handle(clr_pool *pool, size_t host, const clr_message *message,
                                           clrec_error *error);

/* hosts.c */
CLR_CHECKED clrec_status clr_hosts_poll(clr_pool *pool, int limit_ms, clrec_error *error);

#endif
