/*
 * A buffered stream of messages (message.h) over file descriptors. A link uses one to reach
 * `cltuner worker`, which uses one for each of its worker processes.
 *
 * The descriptors may be blocking or not: posting only queues a message, and the caller flushes and
 * reads when poll allows. A received payload points into the channel's buffer, and is valid only
 * until the next clr_channel_read.
 */
#ifndef CLR_SUPPORT_LINK_CHANNEL_H
#define CLR_SUPPORT_LINK_CHANNEL_H

#include "support/link/message.h"

typedef struct clr_channel {
    int in, out; /* may be the same */
    clr_text received, queued;
    size_t taken, sent; /* bytes of `received` already decoded, and of `queued` already written */
} clr_channel;

/* Queues a message, and takes over the reference to `head`. */
void clr_channel_post(clr_channel *channel, uint32_t worker, json_t *head, const void *payload,
                      size_t payload_size);
bool clr_channel_has_queued(const clr_channel *channel);

/* Writes as much as the descriptor takes. False if the other end has gone. */
bool clr_channel_flush(clr_channel *channel);

/* Reads once, which invalidates earlier payloads. False if the other end has gone. */
bool clr_channel_read(clr_channel *channel);

/* The next message that has been read whole; its head, which the caller owns, is NULL if none. */
CLR_CHECKED clrec_status clr_channel_next(clr_channel *channel, clr_message *message,
                                          clrec_error *error);

void clr_channel_close(clr_channel *channel);

void clr_fd_never_block(int fd);

/*
 * Reads what a process has printed, and keeps the last 1,200 bytes in `tail` for error messages. At
 * end of file, closes *fd and sets it to -1.
 */
void clr_fd_read_tail(int *fd, clr_text *tail);

#endif
