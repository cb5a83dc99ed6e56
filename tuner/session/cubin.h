/*
 * NVIDIA's driver gives PTX, of which a worker makes a cubin. The finals and range tunings ask for
 * one here, and fall back on the PTX if it cannot be made or does not work. The binaries keep the
 * reason, for the warning about a record that has only PTX.
 */
#ifndef CLR_TUNER_SESSION_CUBIN_H
#define CLR_TUNER_SESSION_CUBIN_H

#include "tuner/session/binary_cache.h"

/* A job that assembles the best binary, or NULL if that is not PTX. `program` may be NULL. */
clr_job *clr_cubin_job(const clr_session *session, const clr_binaries *binaries,
                       const clr_digest *program, const char *options);

/* Takes that job's cubin, or its reason for having none. */
void clr_cubin_take(clr_binaries *binaries, const clr_job *job);

/* Throws away a native binary that has failed its check. */
void clr_cubin_drop(clr_binaries *binaries, const char *why);

#endif
