/*
 * Loads a user's spec, a T1 file or a shipped template, and parses it into an operation
 * (records/op). Every command that takes a spec starts here.
 *
 * Loading reads each file that the spec names: sources go into the operation's document, and data
 * files become blobs. The result is self-contained, so workers and stores never need the user's
 * files. Errors name the file, line and column.
 */
#ifndef CLR_TUNER_SPEC_SPEC_H
#define CLR_TUNER_SPEC_SPEC_H

#include "records/op/op.h"
#include "support/source/source_root.h"
#include "support/text/user_json.h"
#include "tuner/hints/nearest.h"

typedef struct clr_spec {
    clr_op *op;
    clr_text *blobs; /* the bytes of op->blobs, in that order */
    /*
     * The entries of its hints (tuner/hints/file.h), or NULL. They are no part of the operation, so
     * they change no key and are not stored.
     */
    json_t *hints;
    size_t added_hint_count; /* the last entries of `hints`, which came from the user's files */
    bool starts_cold;        /* a search takes no hints from the store's other shapes and devices */
    /* Why it can be counted but not run (a CUDA kernel, a missing source); or NULL. */
    char *not_runnable;
    /* A T1 file's search settings, which the command line overrides. NULL or 0 if absent. */
    const char *strategy;
    uint64_t budget;
    double budget_fraction, time_limit_s;
    bool is_stored;      /* it comes from a store, where nobody can mend it */
    bool searches_local; /* clr_spec_search_local has rewritten it */
    clr_user_json *file; /* the parsed file, kept to locate errors */
} clr_spec;

/* `name` is a file or a template. A mistake is CLREC_BAD_INPUT, with the file and the place. */
CLR_CHECKED clrec_status clr_spec_load(const char *name, clr_spec *spec, clrec_error *error);

/* Loads a spec from `bytes`, which are overwritten. `path` is for messages. `error` is not NULL. */
CLR_CHECKED clrec_status clr_spec_read(const clr_source_root *source_root, const char *path,
                                       clr_text *bytes, clr_spec *spec, clrec_error *error);

/* Loads a spec that is no file. It may change `document`. */
CLR_CHECKED clrec_status clr_spec_from_json(const clr_source_root *source_root, json_t *document,
                                            clr_spec *spec, clrec_error *error);

/*
 * Prefixes the file, line and column to an error that begins with a place in the spec, such as
 * "args[2].size". Those of clr_env, clr_launch and clr_space do. Other errors are left as they are.
 */
void clr_spec_locate(const clr_spec *spec, clrec_error *error);

/*
 * Turns the local size of each step into launch-only parameters: the divisors of its global size
 * that the device allows, and the size that the spec gave (0 for the driver's choice). That one
 * is tried first. A step whose local size reads a parameter is left as it is. Replaces spec->op.
 */
CLR_CHECKED clrec_status clr_spec_search_local(clr_spec *spec, clrec_error *error);

/*
 * Adds those of the entries that bear the spec's name, or none, to its hints. With `cold`, they
 * are the only ones that a search gets.
 */
void clr_spec_add_hints(clr_spec *spec, const json_t *entries, bool cold);

/*
 * A warning, which the caller frees, if no entry is for these specs or one names a parameter that
 * its spec lacks. Else NULL.
 */
char *clr_specs_hints_warning(const clr_spec *specs, size_t count, const json_t *entries);

/* A new array of the variants to prefer where nothing is timed: `start`, then the hinted ones. */
json_t *clr_spec_known_variants(const clr_spec *spec, const clr_hint_place *here);

void clr_spec_clear(clr_spec *spec);

#endif
