/*
 * What `cltuner serve` does, without its input and output: it takes jobs as lines of JSON, runs
 * them in one session, and hands back replies (schemas/serve.schema.json).
 *
 * Every job gets exactly one reply with "result" or "error", and a bad job affects no other.
 * `measure` is answered when a worker is done, in any order. `close` and `tune` first wait for all
 * pending candidates, and block until they are done.
 */
#ifndef CLR_TUNER_SERVE_SERVER_H
#define CLR_TUNER_SERVE_SERVER_H

#include "records/base/json.h"

typedef struct clr_server clr_server;

/* The reply is valid only during the call. */
typedef void (*clr_server_reply)(void *context, const json_t *reply);

/* `workers` is as for clr_session_open, and must outlive the server. Replies with "ready". */
CLR_CHECKED clrec_status clr_server_open(const json_t *workers, const char *store_path,
                                         clr_server_reply reply, void *context, clr_server **server,
                                         clrec_error *error);

/* Takes the next line, which is overwritten. A blank one is skipped. */
void clr_server_take(clr_server *server, clr_text *line);

/* Whether the next line should wait. This bounds the memory that pending candidates take. */
bool clr_server_is_full(const clr_server *server);
bool clr_server_is_busy(const clr_server *server);

/* Waits up to `limit_ms` for results. Call it when idle too, to keep the links alive. */
void clr_server_step(clr_server *server, int limit_ms);

/* Ends a running search and cancels the pending candidates. Safe in a signal handler. */
void clr_server_interrupt(clr_server *server);
bool clr_server_is_interrupted(const clr_server *server);

/* Waits for the pending candidates, and closes every workload. It must come before closing. */
void clr_server_finish(clr_server *server);
void clr_server_close(clr_server *server);

#endif
