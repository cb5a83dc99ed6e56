/* Opening, interrupting and closing a session. */
#include "support/base/alloc.h"
#include "tuner/session/binary_cache.h"

#include <stdlib.h>

static void forward_warning(void *session, const char *message)
{
    clr_session_warn(session, message);
}

static clrec_status check_store_exists(const char *path, clrec_error *error)
{
    clr_store *store = NULL;
    CLR_TRY(clr_store_open(path, false, &store, error));
    clr_store_close(store);
    return CLREC_OK;
}

/* The devices come before the store, so that a mistyped device leaves no empty store behind. */
static clrec_status open_parts(clr_session *session, clrec_error *error)
{
    const clr_session_options *options = &session->options;
    if (options->access == CLR_SESSION_UPDATE)
        CLR_TRY(check_store_exists(options->store_path, error));
    CLR_TRY(clr_pool_open(options->workers, forward_warning, session, &session->pool, error));
    session->hw = clr_pool_hw(session->pool);
    bool writes = options->access == CLR_SESSION_CREATE || options->access == CLR_SESSION_UPDATE;
    clrec_status status = clr_store_open(options->store_path, writes, &session->store, error);
    return status == CLREC_NOT_FOUND && options->access == CLR_SESSION_READ_IF_ANY ? CLREC_OK
                                                                                   : status;
}

clrec_status clr_session_open(const clr_session_options *options, clr_session **session,
                              clrec_error *error)
{
    clr_session *self = clr_alloc(1, sizeof *self);
    self->options = *options;
    self->retry_failed = clr_json_flag(options->workers, "retry-failed");
    self->cold_cache = clr_json_flag(options->workers, "cold-cache");
    self->max_launch_ns = clr_max_launch_ns(options->workers);
    atomic_init(&self->interrupted, false);
    clrec_status status = open_parts(self, error);
    if (status != CLREC_OK)
        clr_session_close(self);
    *session = status == CLREC_OK ? self : NULL;
    return status;
}

void clr_session_interrupt(clr_session *session)
{
    atomic_store(&session->interrupted, true);
}

void clr_session_close(clr_session *session)
{
    if (!session)
        return;
    clr_pool_close(session->pool);
    clr_store_close(session->store);
    clr_binary_cache_clear(session);
    free(session);
}
