#include "tools/cli/pool_options.h"

#include "records/base/clock.h"
#include "tools/cli/output.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int64_t progress_due_ns;
static bool line_is_open;

bool clr_cli_progress_is_due(void)
{
    return clr_now_ns() >= progress_due_ns;
}

void clr_cli_progress(const char *line)
{
    bool terminal = isatty(STDERR_FILENO);
    if (line_is_open)
        fputs("\r\033[K", stderr);
    line_is_open = line && terminal;
    if (!line)
        return;
    fprintf(stderr, terminal ? "%s" : "%s\n", line);
    progress_due_ns = clr_now_ns() + (terminal ? CLR_NS_PER_S / 10 : 2 * CLR_NS_PER_S);
}

static void warn(const char *message)
{
    clr_cli_progress(NULL);
    clr_cli_warn("%s", message);
}

static void warn_of_pool(void *context, const char *message)
{
    (void)context;
    warn(message);
}

clrec_status clr_cli_open_session(const clr_arguments *arguments, const char *records,
                                  clr_session *session, clrec_error *error)
{
    /* Past a file-size limit a write should fail with a message, as on a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    *session =
        (clr_session){.warn = warn, .cold_cache = clr_json_flag(arguments->options, "cold-cache")};
    CLR_TRY(clr_pool_open(arguments->options, warn_of_pool, NULL, &session->pool, error));
    session->hw = clr_pool_hw(session->pool);
    return records ? clr_store_open(records, true, &session->store, error) : CLREC_OK;
}

void clr_cli_choose_model(clr_session *session, size_t model)
{
    clr_pool_choose_model(session->pool, model);
    session->hw = clr_pool_hw(session->pool);
}

void clr_cli_close_session(clr_session *session)
{
    clr_cli_progress(NULL);
    clr_pool_close(session->pool);
    if (session->store)
        clr_store_close(session->store);
    free(session->unused);
    *session = (clr_session){0};
}
