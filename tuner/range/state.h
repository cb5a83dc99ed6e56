/*
 * The state of one range tuning: one spec, one shape set and one model of device. tune_range.c runs
 * the loop, and its steps share this state and never call back into it:
 *
 * - searches.c runs short ordinary searches, at the shapes where the most seems to be lost.
 * - candidates.c turns their winners, the spec's `start` and hints, and earlier runs' winners into
 *   binaries and rows of the table.
 * - sweeps.c times those rows wherever they stand a chance, which costs far less than a build.
 * - choice.c keeps a few of them, and fit/ makes the selector.
 * - checks.c checks what it can choose, and publish.c stores it.
 *
 * All run in one thread; the pool's callbacks come from inside clr_pool_step.
 */
#ifndef CLR_TUNER_RANGE_STATE_H
#define CLR_TUNER_RANGE_STATE_H

#include "records/store/selector_file.h"
#include "tuner/range/fit/fit.h"
#include "tuner/range/range_job.h"
#include "tuner/range/shapes/sample.h"
#include "tuner/session/tuning.h"

typedef enum clr_program_state {
    CLR_PROGRAM_PENDING, /* a job is building or assembling it */
    CLR_PROGRAM_READY,
    CLR_PROGRAM_FAILED
} clr_program_state;

/* One of the table's binaries. */
typedef struct clr_range_program {
    clr_digest build_key;
    clr_program_state state;
    clr_binaries binaries; /* a driver may give none */
    clr_digest id;         /* under which workers keep the best of those */
    size_t *rows;
    size_t row_count;
    size_t origin;   /* the column where its first row was found or checked */
    bool is_settled; /* no cell of it was worth timing when that was last looked into */
    bool has_run;    /* in a sweep */
    bool is_audited;
} clr_range_program;

/* The rates that the fastest launches so far have reached. All 0 until one is timed. */
typedef struct clr_roofline {
    double launch_ns, flops_per_ns, bytes_per_ns;
    double largest_bytes; /* of any shape that has been timed */
} clr_roofline;

typedef struct clr_range_tuning {
    clr_session *session;
    const clr_range_job *job;
    const clr_spec *spec;
    const json_t *set, *range;
    clr_limits limits;
    uint32_t compute_units;
    size_t max_binaries;
    int64_t began_ns, limit_ns, searched_ns, progress_due_ns;
    clr_journal *journal;
    clrec_error failure; /* the first error in a callback, which cannot return one */

    clr_range_table table;
    clr_sampled_shape *shapes; /* one for each column */
    size_t probe_count;        /* the leading columns, at which every candidate competes */
    double max_data_bytes;     /* of a shape that is searched or checked, unless it is listed */
    clr_roofline roofline;
    clr_range_program *programs;
    size_t program_count;
    clr_map program_of_key, known_rows; /* to 1 + the index */
    json_t *launch_values;              /* for each launch-only parameter, all that it may take */
    json_t *trusted_variant;            /* for a spec with no reference: the first search's */
    size_t open_builds;
    size_t favourite; /* 1 + the program that the first `start` variant or hint added, or 0 */

    struct clr_range_search **searches;
    size_t search_count, next_search;
    size_t *resumed_columns; /* where earlier runs have searched */
    size_t resumed_count;
    uint64_t resumed_trials;

    int sweep_case;
    size_t open_sweeps, next_sweep;
    bool only_kept; /* the search is over, and only the kept rows are timed */

    size_t general; /* the row that serves the most shapes */
    clr_fitted_selector fitted;
    size_t *homes;       /* the column of each variant's record */
    clr_map checked;     /* each binary, row and shape that checks.c has tried */
    json_t *audits;      /* for each audited variant, by digest, the names of the checks that ran */
    clr_selector before; /* what an earlier run stored for this range; empty if none */
    bool has_refuted;    /* some variant has turned out to be wrong */
    const json_t *long_launch_shape; /* the last one at which a variant was too long, or NULL */
    bool keeps_before;               /* that selector is faster than the new one, and stays */
} clr_range_tuning;

/* Keeps the first. */
void clr_range_note_failure(clr_range_tuning *tuning, const clrec_error *error);

/* Makes the pool's callbacks, and fails if one of them did. */
CLR_CHECKED clrec_status clr_range_step(clr_range_tuning *tuning, int limit_ms, clrec_error *error);

/* The launch of a variant that the spec and the device allow at a shape, or else NULL. */
clr_launch *clr_range_launch(const clr_range_tuning *tuning, const clr_problem *problem,
                             const json_t *params);

/* Whether the column's value lists hold the parameters, or with `launch_only` those of that kind.
 */
bool clr_range_lists_hold(const clr_range_tuning *tuning, const json_t *params, size_t column,
                          bool launch_only);

/* Whether the row can serve the column. The answer is kept in its cell. */
bool clr_range_is_valid(clr_range_tuning *tuning, size_t row, size_t column);

/* Makes the problem a case, once. Without a reference, `params` is trusted if no other can be. */
CLR_CHECKED clrec_status clr_range_register(clr_range_tuning *tuning, clr_problem *problem,
                                            const json_t *params, clrec_error *error);

/* What the column would take at the roofline; 0 while that is unknown. */
double clr_range_ideal_ns(const clr_range_tuning *tuning, size_t column);

/* Its best time, or else the ideal one. */
double clr_range_expected_ns(const clr_range_tuning *tuning, size_t column);

/* The value below which that share of `count` values lie. It sorts them. */
double clr_quantile(double *values, size_t count, double share);

/* That quantile of the probe columns' expected times. */
double clr_range_expected_quantile(const clr_range_tuning *tuning, double share);

void clr_range_ban_program(clr_range_tuning *tuning, size_t program);

/* Tells the user of a variant that had passed elsewhere. Call it before the ban. */
void clr_range_warn_of_drop(const clr_range_tuning *tuning, size_t row, const json_t *shape,
                            const char *message);

/* Journals the failure if it shows the row to be wrong, so that no record serves it there. */
CLR_CHECKED clrec_status clr_range_refute(clr_range_tuning *tuning, size_t row, const json_t *shape,
                                          const clr_job_result *result, clrec_error *error);

#endif
