/*
 * The store's binaries, used as a cache during a job. Binaries are stored as they arrive, so that a
 * run that is killed need not build them again, and are looked up by build key before anything is
 * compiled. Most belong to variants that lose: they are marked as unused, and swept once the
 * records are written. A sweep never removes a binary that a record lists.
 */
#ifndef CLR_TUNER_SESSION_BINARY_CACHE_H
#define CLR_TUNER_SESSION_BINARY_CACHE_H

#include "tuner/session/state.h"

/* One program's intact binaries for the finals worker's driver. A zeroed struct has none. */
typedef struct clr_binaries {
    clr_text of_kind[2]; /* by clr_binary_kind */
    json_t *launched;    /* the launches that they have code for; NULL for all */
    char *why_no_cubin;  /* owned; why their PTX gave no working cubin, or NULL */
} clr_binaries;

/* Stores the binary that a job came back with, if any. */
CLR_CHECKED clrec_status clr_binary_cache_put(clr_session *session, const clr_job *job,
                                              clrec_error *error);

/*
 * Reads the stored binaries of a build. Prefers those that have code for every launch in
 * `code_keys`, an array of hex digests.
 */
void clr_binary_cache_find(clr_session *session, const clr_digest *build_key,
                           const json_t *code_keys, clr_binaries *found);

/* The native binary, else the portable one, else NULL. */
const clr_text *clr_binaries_best(const clr_binaries *binaries);
bool clr_binaries_cover(const clr_binaries *binaries, const json_t *code_keys);
clr_binaries clr_binaries_copy(const clr_binaries *binaries);
void clr_binaries_clear(clr_binaries *binaries);

/* Hands the job a binary to load, if `binary` is not NULL. */
void clr_binary_cache_attach(const clr_session *session, const clr_text *binary, clr_job *job);

/* Lets the next sweep remove the binary, unless a record lists it or it was meant to be kept. */
void clr_binary_cache_mark_unused(clr_session *session, const clr_binary *binary);
void clr_binary_cache_mark_all_unused(clr_session *session, const clr_digest *build_key);

/* Removes the binaries marked as unused. The caller holds the store's lock on `name`. */
CLR_CHECKED clrec_status clr_binary_cache_sweep(clr_session *session, const char *name,
                                                clrec_error *error);

/* Frees what the session remembers of stored binaries. It removes none. */
void clr_binary_cache_clear(clr_session *session);

#endif
