/*
 * A trial: what became of one variant, at one shape, on one model of device.
 *
 * Workers report trials, the pool passes them on, and the journal keeps them for resuming, reports
 * and exports. The outcome says how far a trial got, and the cause says why it failed and whose
 * fault that is. The names of both are stored, so they may be added to but never changed.
 */
#ifndef CLR_MANAGE_JOURNAL_TRIAL_H
#define CLR_MANAGE_JOURNAL_TRIAL_H

#include "records/base/text.h"
#include "records/device/identity.h"

/* How far a trial got. Users see these, in summaries and in JSON. */
typedef enum clr_outcome {
    CLR_TRIAL_OK,
    CLR_TRIAL_REJECTED, /* broke a device limit or the launch geometry */
    CLR_TRIAL_BUILD_FAILED,
    CLR_TRIAL_LAUNCH_FAILED,
    CLR_TRIAL_WRONG_RESULT,
    CLR_TRIAL_TIMED_OUT,
    CLR_TRIAL_CRASHED,
    CLR_TRIAL_TOO_SLOW, /* far slower than the best, and so cut short; or over the launch limit */
    CLR_OUTCOME_COUNT
} clr_outcome;

/* "ok", "rejected", "build_failed" and so on. */
const char *clr_outcome_name(clr_outcome outcome);
bool clr_outcome_parse(const char *name, clr_outcome *outcome);

/* Why a trial failed. Code decides by this, never by a message. */
typedef enum clr_cause {
    CLR_CAUSE_NONE,
    CLR_CAUSE_DEVICE_LIMIT,       /* the launch breaks a limit in hw.json, so nothing was built */
    CLR_CAUSE_BUILT_LIMIT,        /* the built kernel needs more local memory than there is */
    CLR_CAUSE_COMPILE_ERROR,      /* the compiler refused the source or the options */
    CLR_CAUSE_BINARY_REFUSED,     /* the driver would not load a stored binary */
    CLR_CAUSE_DRIVER_ERROR,       /* a call failed that no variant should be able to fail */
    CLR_CAUSE_SIGNATURE_MISMATCH, /* the spec's kernel name or arguments are not the source's */
    CLR_CAUSE_LAUNCH_REFUSED,     /* the driver would not enqueue the kernel */
    CLR_CAUSE_RUN_ERROR,          /* an error while its temps were made, or while it ran */
    CLR_CAUSE_WRONG_VALUES,       /* an output is wrong, or an input was changed */
    CLR_CAUSE_OUT_OF_BOUNDS,      /* it wrote outside a buffer */
    CLR_CAUSE_TIME_LIMIT,         /* its build or a launch ran past --timeout */
    CLR_CAUSE_FAR_BEHIND,         /* a launch was cut short for being far slower than the best */
    CLR_CAUSE_CRASH,              /* the worker died in its build or launch */
    CLR_CAUSE_KILLED,             /* the system kept killing the worker, as for lack of memory */
    CLR_CAUSE_UNDECLARED_OUTPUT,  /* the spec calls a buffer an input that is an output */
    CLR_CAUSE_LAUNCH_TOO_LONG,    /* one of its launches takes more than --max-launch-ms */
    CLR_CAUSE_COUNT
} clr_cause;

/* Who has to change for a trial to succeed. */
typedef enum clr_fault {
    CLR_FAULT_NONE,
    CLR_FAULT_VARIANT, /* other parameters may work */
    CLR_FAULT_SPEC,    /* only an edit of the spec or the source helps */
    CLR_FAULT_MACHINE  /* the same variant may work later, or elsewhere */
} clr_fault;

clr_fault clr_fault_of(clr_cause cause);

/* "device_limit", "compile_error" and so on. Journals keep these names. NULL for CLR_CAUSE_NONE. */
const char *clr_cause_name(clr_cause cause);

/* False if `name` is NULL or unknown. */
bool clr_cause_parse(const char *name, clr_cause *cause);

/* Appends the message for CLR_CAUSE_LAUNCH_TOO_LONG. */
void clr_describe_long_launch(double launch_ns, double limit_ns, clr_text *out);

/* The cause to assume where only the outcome is known. */
clr_cause clr_usual_cause(clr_outcome outcome);

/* Owns nothing that it points to. */
typedef struct clr_trial {
    clr_digest op_key;
    const clr_identity *identity;
    const json_t *shape; /* with a value for every variable */
    const json_t *params;
    clr_outcome outcome;
    int64_t time_ns, spread_ns; /* OK: the median and half the interquartile range */
    int64_t measured_ns;     /* the median as read, if corrected for drift; or a too long launch */
    int64_t launches;        /* how many were timed */
    int64_t build_ns;        /* 0 if the build was shared, and counted for another trial */
    int64_t limit_ns;        /* TIMED_OUT and TOO_SLOW: the limit that it ran into */
    int64_t ended_ns;        /* since 1970 */
    int64_t elapsed_ns;      /* since its run began */
    const json_t *resources; /* as in resources.h; may be NULL */
    const char *message;     /* for people: what went wrong, or the build log; may be NULL */
    clr_cause cause;         /* CLR_CAUSE_NONE for CLR_TRIAL_OK */
    /* For manage/review/refutations.h. The key is set on a refutation and on a pass that overrules.
     */
    clr_digest kernel_key;
    bool every_shape; /* a fault, such as a race, or an audit's pass holds for all shapes */
    bool simulated;   /* Oclgrind found the fault, so it is in the source, whatever the device */
    bool overrules;   /* this pass lifts the earlier refutations at its shape */
} clr_trial;

/* Whether the trial shows that its variant must not be served at its shape. */
bool clr_trial_refutes(const clr_trial *trial);

#endif
