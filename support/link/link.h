/*
 * A connection to one `cltuner worker` process, over its stdin and stdout. The process is local, or
 * is started through a launcher: the user's --via command, such as ssh, adb or srun. The tuner's
 * pool has a link for each host, and `clprobe --via` opens one.
 *
 * The owner polls the descriptors from clr_link_watch, calls clr_link_transfer, and then takes
 * messages with clr_link_next. Only closing waits, so one slow host does not hold up the others. A
 * link skips a login banner of up to 1 MiB, checks the protocol version, and reports a silent or
 * dropped connection as an error.
 */
#ifndef CLR_SUPPORT_LINK_LINK_H
#define CLR_SUPPORT_LINK_LINK_H

#include "support/link/channel.h"
#include "support/process/process.h"

#include <poll.h>

enum { CLR_LINK_FDS = 3, CLR_DEFAULT_LINK_TIMEOUT_S = 30 };

typedef struct clr_link {
    const char *via;      /* NULL for this machine */
    char **words;         /* the launcher's command line */
    int64_t timeout_ns;   /* a worker sends every second, so a silence this long is a stall */
    clr_process launcher; /* none while the link is closed */
    clr_channel channel;
    int output; /* the launcher's stderr */
    clr_text output_tail;
    bool got_greeting; /* the line with the protocol version */
    bool got_hello;    /* the first message */
    bool ended;        /* end of input */
    int64_t heard_ns;
} clr_link;

/* Makes a closed link. `via` must outlive it. */
CLR_CHECKED clrec_status clr_link_init(clr_link *link, const char *via, const char *worker_path,
                                       double timeout_s, clrec_error *error);

/* Starts the launcher. Post nothing before the first message has come. */
CLR_CHECKED clrec_status clr_link_open(clr_link *link, clrec_error *error);

/* Fills in what to poll for, and then does the reading and writing that poll allowed. */
void clr_link_watch(const clr_link *link, struct pollfd fds[CLR_LINK_FDS]);
void clr_link_transfer(clr_link *link, const struct pollfd fds[CLR_LINK_FDS]);

/* As clr_channel_next. A failure means that the link is lost, and says what to do. */
CLR_CHECKED clrec_status clr_link_next(clr_link *link, clr_message *message, clrec_error *error);

/* Ends the launcher and waits for it. The link can be opened again. */
void clr_link_close(clr_link *link);
/* Closes a lost link, without giving the launcher time to end by itself. */
void clr_link_abort(clr_link *link);
void clr_link_destroy(clr_link *link);

/* The `via` command, or "the local worker". */
const char *clr_link_name(const clr_link *link);

#endif
