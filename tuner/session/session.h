/*
 * The tuner's public interface, and the only header of this folder that tools/ includes.
 *
 * A session is opened on some devices and a store, takes jobs one after another, and is closed. A
 * job blocks until it is done, and reports progress, warnings and results through one callback. The
 * session never prints, exits or installs a signal handler, and it keeps no global state.
 *
 * The devices may be of several models. A job then runs once for each model, since a record belongs
 * to one. To add a job, declare it here and put it in a file NAME_job.c.
 */
#ifndef CLR_TUNER_SESSION_SESSION_H
#define CLR_TUNER_SESSION_SESSION_H

#include "tuner/search/search.h"
#include "tuner/spec/spec.h"

typedef struct clr_session clr_session;

typedef enum clr_session_event_kind {
    CLR_SESSION_PROGRESS, /* during a search, up to ten times a second */
    CLR_SESSION_WARNING,  /* trouble that the job worked around */
    CLR_SESSION_DAMAGE,   /* a stored record that the job had to leave out */
    CLR_SESSION_RESULT    /* each job below says what its results are */
} clr_session_event_kind;

/* The counts are sums over the shapes, and include resumed trials. */
typedef struct clr_search_progress {
    const char *name; /* of the operation */
    uint64_t tried, failed;
    uint64_t planned; /* 0 if unknown */
    double best_ns;   /* at the first shape; 0 until a variant works */
    double left_ns;   /* an estimate; INFINITY if unknown */
} clr_search_progress;

/* Valid only during the callback. Take a reference to `result` to keep it. */
typedef struct clr_session_event {
    clr_session_event_kind kind;
    clr_search_progress progress;
    const char *message; /* of a warning or of damage */
    json_t *result;
} clr_session_event;

typedef enum clr_session_access {
    CLR_SESSION_CREATE,     /* write to the store, and make it if need be */
    CLR_SESSION_UPDATE,     /* write to a store that exists */
    CLR_SESSION_READ,       /* read a store that exists; only for comparing */
    CLR_SESSION_READ_IF_ANY /* as READ, but a missing store is no error */
} clr_session_access;

/* What these point to must outlive the session. */
typedef struct clr_session_options {
    const json_t *workers; /* which devices, and how to reach and time them: see clr_pool_open */
    const char *store_path;
    clr_session_access access;
    bool keep_all; /* keep every variant's binary, and not only the winners' */
    /* Called in the thread of the job. It must not start a job or close the session. */
    void (*on_event)(void *context, const clr_session_event *event);
    void *context;
} clr_session_options;

/* Probes the devices and opens the store. *session is NULL after a failure. */
CLR_CHECKED clrec_status clr_session_open(const clr_session_options *options, clr_session **session,
                                          clrec_error *error);

/* Stops the workers. Accepts NULL. */
void clr_session_close(clr_session *session);

/*
 * Ends the search of the tuning that is running, or else of the next one. That job still stores the
 * best variant so far, and succeeds. Safe in a signal handler and from another thread.
 */
void clr_session_interrupt(clr_session *session);

/* Zero is the default for every member but `spec`. */
typedef struct clr_tune_job {
    const clr_spec *spec;
    const json_t *shapes;      /* an array of objects, or NULL for the spec's own shape */
    clr_search_options search; /* its strategy and budget override the spec's */
    double time_limit_s;       /* for the search, shared among the models; overrides the spec's */
    int64_t began_ns;          /* the clr_now_ns from which the limit counts, if not the present */
    bool no_race;              /* time slow variants in full */
    json_t *hw;                /* a hw.json that replaces the probe of its model */
    const char *hw_name;       /* for the message if `hw` is of another model */
    const json_t *bench_hw;    /* a hw.json that only lends its "bench" figures to its model */
} clr_tune_job;

/*
 * Searches, and publishes the fastest correct variant for each shape. There is one result a model:
 * the summary that `cltuner tune --json` prints. Its "best" is null if no variant works.
 */
CLR_CHECKED clrec_status clr_session_tune(clr_session *session, const clr_tune_job *job,
                                          clrec_error *error);

/*
 * Tunes the `count` specs from job->spec on, which are files. The time limit is for them all, and
 * each gets a part by its share of a captured program's time. The heaviest goes first, and those
 * for which no time is left are skipped. The results are those of each tuning. *specs is a new
 * array of {"name", "share", "time_limit_s", "skipped", "error"}, also after a failure.
 */
CLR_CHECKED clrec_status clr_session_tune_folder(clr_session *session, const clr_tune_job *job,
                                                 size_t count, json_t **specs, clrec_error *error);

/* A new object: the summary of a tuning that found no device. */
json_t *clr_session_empty_summary(void);

typedef struct clr_build_job {
    const clr_spec *specs;
    size_t spec_count;
    const json_t *shapes; /* an array of objects, or NULL for each spec's own shape */
    const json_t *params; /* those left out take valid values; may be NULL */
    bool is_tvm_module;   /* the specs are the kernels of one TVM module */
} clr_build_job;

typedef struct clr_build_totals {
    uint64_t builds;            /* compilations from source */
    uint64_t up_to_date;        /* records that a rebuild left alone */
    uint64_t damaged;           /* the number of CLR_SESSION_DAMAGE events */
    clrec_status first_failure; /* among the results; CLREC_OK if none failed */
} clr_build_totals;

/*
 * Makes a record of one variant for each spec and shape, without a search. There is one result a
 * record: {"name", "device", "shape", "params", "best", "error"}. A record that cannot be made has
 * its "error" set, and fails neither the others nor the job.
 */
CLR_CHECKED clrec_status clr_session_build(clr_session *session, const clr_build_job *job,
                                           clr_build_totals *totals, clrec_error *error);

/*
 * Builds again, from their stored source, the records that lack an intact binary for the present
 * driver. `name` is an operation, or NULL for all. The results are as for a build.
 */
CLR_CHECKED clrec_status clr_session_rebuild(clr_session *session, const char *name,
                                             clr_build_totals *totals, clrec_error *error);

/*
 * Audits the stored records of the session's devices as if each had just won, and keeps what it
 * finds. There is one result a record: {"name", "device", "shape", "params", "verdict", "checks",
 * "why"}. The verdict is "passed", "restricted" (to some shapes), "withdrawn" or "not_audited".
 */
CLR_CHECKED clrec_status clr_session_audit(clr_session *session, clrec_error *error);

/*
 * Runs the specs in turns on the first one's inputs, and compares their outputs and times. Each
 * takes the variables of `shape` that it has, and runs as its record or else as its only variant.
 * The one result is {"agree", "device", "specs": [...]}. The devices must be of one model.
 */
CLR_CHECKED clrec_status clr_session_compare(clr_session *session, const clr_spec *specs,
                                             size_t count, const json_t *shape, clrec_error *error);

#endif
