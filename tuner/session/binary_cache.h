/* The binaries that a session stores, finds again, and clears away. */
#ifndef CLR_TUNER_SESSION_BINARY_CACHE_H
#define CLR_TUNER_SESSION_BINARY_CACHE_H

#include "tuner/session/session.h"

/* One program's intact binaries for the judge's driver. A zeroed struct has none. */
typedef struct clr_binaries {
    clr_text of_kind[2]; /* by clr_binary_kind */
    json_t *launched;    /* as in a job */
} clr_binaries;

/* Stores the binary that a job came back with, if any. */
CLR_CHECKED clrec_status clr_binary_cache_put(clr_session *session, const clr_job *job,
                                              clrec_error *error);

/* Prefers those that have code for every launch in `code_keys`, an array of hex digests. */
void clr_binary_cache_find(clr_session *session, const clr_digest *build_key,
                           const json_t *code_keys, clr_binaries *found);

/* The first that there is of the native and the portable one, or NULL. */
const clr_text *clr_binaries_best(const clr_binaries *binaries);
bool clr_binaries_cover(const clr_binaries *binaries, const json_t *code_keys);
void clr_binaries_clear(clr_binaries *binaries);

/* Hands the job a binary to load, if `binary` is not NULL. */
void clr_binary_cache_attach(const clr_session *session, const clr_text *binary, clr_job *job);

/* Lets the next sweep remove the binary, unless a record lists it or it was meant to be kept. */
void clr_binary_cache_mark_unused(clr_session *session, const clr_binary *binary);
void clr_binary_cache_mark_all_unused(clr_session *session, const clr_digest *build_key);

/* Hold the lock on `name`. */
CLR_CHECKED clrec_status clr_binary_cache_sweep(clr_session *session, const char *name,
                                                clrec_error *error);

#endif
