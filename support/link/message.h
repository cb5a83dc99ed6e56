/*
 * The wire format between the tuner and `cltuner worker`. Channels encode and decode with it.
 *
 * A message is a 20-byte header (the magic, the worker's number, and the sizes of the next two
 * parts, little-endian), a JSON object with a "type" (the head), raw bytes (the payload) and a
 * newline. The newline gets it through a launcher that passes on whole lines only, as srun does.
 * The bytes come from another machine, so decoding checks them and never asserts.
 */
#ifndef CLR_SUPPORT_LINK_MESSAGE_H
#define CLR_SUPPORT_LINK_MESSAGE_H

#include "records/base/json.h"

/* The protocol version, which both ends must share. Raise it with any change to the messages. */
enum { CLR_PROTOCOL = 5 };

/* `cltuner worker` first prints this, the protocol, a space, its release and a newline. */
#define CLR_GREETING "cltuner-worker-protocol "

typedef struct clr_message {
    uint32_t worker;
    json_t *head;
    const char *payload;
    size_t payload_size;
} clr_message;

void clr_message_encode(clr_text *out, const clr_message *message);

/*
 * Sets *used to 0 if the bytes hold only a part of a message. Otherwise the caller owns the head,
 * and the payload points into `bytes`.
 */
CLR_CHECKED clrec_status clr_message_decode(const char *bytes, size_t size, clr_message *message,
                                            size_t *used, clrec_error *error);

bool clr_message_is(const clr_message *message, const char *type);

/* Adds "status" and "message" to a head, which it returns. */
json_t *clr_message_put_error(json_t *head, const clrec_error *error);

/* The error that a head carries, or CLREC_OK. */
clrec_status clr_message_get_error(const json_t *head, clrec_error *error);

#endif
