/* Messages over a pair of file descriptors, blocking or not. */
#ifndef CLR_SUPPORT_LINK_CHANNEL_H
#define CLR_SUPPORT_LINK_CHANNEL_H

#include "support/link/message.h"

typedef struct clr_channel {
    int in, out; /* may be the same */
    clr_text received, queued;
    size_t taken, sent; /* how much of each is done with */
} clr_channel;

/* Queues a message, and takes over the reference to `head`. */
void clr_channel_post(clr_channel *channel, uint32_t worker, json_t *head, const void *payload,
                      size_t payload_size);
bool clr_channel_has_queued(const clr_channel *channel);

/* Writes as much as the descriptor takes. False if the other end has gone. */
bool clr_channel_flush(clr_channel *channel);

/* Reads once, which ends the life of earlier payloads. False if the other end has gone. */
bool clr_channel_read(clr_channel *channel);

/* The next message that has been read whole; its head, which the caller owns, is NULL if none. */
CLR_CHECKED clrec_status clr_channel_next(clr_channel *channel, clr_message *message,
                                          clrec_error *error);

void clr_channel_close(clr_channel *channel);

void clr_fd_never_block(int fd);

/* Reads what a process printed, and keeps its end in `tail`. Closes *fd, to -1, at its end. */
void clr_fd_read_tail(int *fd, clr_text *tail);

#endif
