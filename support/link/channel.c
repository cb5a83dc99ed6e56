#include "support/link/channel.h"

#include "support/base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 18, KEPT_BUFFER_BYTES = 4 << 20, TAIL_BYTES = 1200 };

void clr_channel_post(clr_channel *channel, uint32_t worker, json_t *head, const void *payload,
                      size_t payload_size)
{
    clr_message message = {worker, clr_must(head), payload, payload_size};
    clr_message_encode(&channel->queued, &message);
    json_decref(head);
}

bool clr_channel_has_queued(const clr_channel *channel)
{
    return channel->sent < channel->queued.size;
}

static void discard(clr_text *text, size_t *done)
{
    clr_text_consume(text, *done);
    *done = 0;
    if (!text->size && text->capacity > KEPT_BUFFER_BYTES)
        clr_text_free(text);
}

bool clr_channel_flush(clr_channel *channel)
{
    while (clr_channel_has_queued(channel)) {
        ssize_t put = write(channel->out, channel->queued.data + channel->sent,
                            channel->queued.size - channel->sent);
        if (put < 0 && errno != EINTR)
            return errno == EAGAIN;
        channel->sent += put > 0 ? (size_t)put : 0;
    }
    discard(&channel->queued, &channel->sent);
    return true;
}

bool clr_channel_read(clr_channel *channel)
{
    discard(&channel->received, &channel->taken);
    char *end = clr_must(clr_text_reserve(&channel->received, READ_BYTES));
    ssize_t got = read(channel->in, end, READ_BYTES);
    if (got > 0)
        clr_text_grew(&channel->received, (size_t)got);
    return got > 0 || (got < 0 && (errno == EAGAIN || errno == EINTR));
}

clrec_status clr_channel_next(clr_channel *channel, clr_message *message, clrec_error *error)
{
    size_t used = 0;
    message->head = NULL;
    CLR_TRY(clr_message_decode(clr_text_string(&channel->received) + channel->taken,
                               channel->received.size - channel->taken, message, &used, error));
    channel->taken += used;
    return CLREC_OK;
}

void clr_channel_close(clr_channel *channel)
{
    if (channel->in >= 0)
        close(channel->in);
    if (channel->out >= 0 && channel->out != channel->in)
        close(channel->out);
    clr_text_free(&channel->received);
    clr_text_free(&channel->queued);
    *channel = (clr_channel){.in = -1, .out = -1};
}

void clr_fd_never_block(int fd)
{
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
}

void clr_fd_read_tail(int *fd, clr_text *tail)
{
    char bytes[65536];
    if (*fd < 0)
        return;
    ssize_t got = read(*fd, bytes, sizeof bytes);
    if (got > 0) {
        clr_text_append_utf8(tail, bytes, (size_t)got);
        if (tail->size > TAIL_BYTES)
            clr_text_consume(tail, tail->size - TAIL_BYTES);
    } else if (got == 0 || (errno != EAGAIN && errno != EINTR)) {
        close(*fd);
        *fd = -1;
    }
}
