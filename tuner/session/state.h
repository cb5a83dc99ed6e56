/*
 * The inside of a session, for the files of this folder alone: its workers, its store, and the way
 * to its owner's callback. Every job begins its work on a model with clr_session_choose_model, so
 * that nothing of an earlier job is left in the pool.
 */
#ifndef CLR_TUNER_SESSION_STATE_H
#define CLR_TUNER_SESSION_STATE_H

#include "records/base/map.h"
#include "records/store/binary.h"
#include "tuner/pool/pool.h"
#include "tuner/session/session.h"

#include <stdatomic.h>

struct clr_session {
    clr_session_options options;
    clr_pool *pool;
    clr_store *store; /* NULL only with CLR_SESSION_READ_IF_ANY */
    const json_t *hw; /* of the chosen model */
    bool cold_cache;
    int64_t max_launch_ns; /* 0 for no limit */
    bool retry_failed;     /* earlier verdicts against a variant do not count */
    atomic_bool interrupted;
    clr_binary *unused; /* stored binaries that the next sweep may remove */
    size_t unused_count;
    clr_map is_unused;            /* so that each is listed once */
    struct clr_read_binary *read; /* stored binaries that were read since the last sweep */
    size_t read_count, read_bytes;
};

/* Points the pool and `hw` at one model of device. Stops the workers. */
void clr_session_choose_model(clr_session *session, size_t model);

void clr_session_emit(const clr_session *session, const clr_session_event *event);
void clr_session_warn(const clr_session *session, const char *message);

/* Takes over the reference to `result`. */
void clr_session_emit_result(const clr_session *session, json_t *result);

#endif
