#include "support/link/message.h"

#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum { HEADER_BYTES = 20, MAX_HEAD_BYTES = 256 << 20 };
static const char MAGIC[4] = {'C', 'L', 'R', 'M'};
static const uint64_t MAX_PAYLOAD_BYTES = SIZE_MAX > UINT32_MAX ? UINT64_C(1) << 36 : 1U << 30;

static void put(clr_text *out, uint64_t number, size_t size)
{
    for (size_t i = 0; i < size; i++)
        clr_text_append(out, &(unsigned char){(unsigned char)(number >> 8 * i)}, 1);
}

static uint64_t get(const char *bytes, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number |= (uint64_t)(unsigned char)bytes[i] << 8 * i;
    return number;
}

void clr_message_encode(clr_text *out, const clr_message *message)
{
    char *head = clr_must(json_dumps(message->head, JSON_COMPACT));
    clr_text_append(out, MAGIC, sizeof MAGIC);
    put(out, message->worker, 4);
    put(out, strlen(head), 4);
    put(out, message->payload_size, 8);
    clr_text_add(out, head);
    clr_text_append(out, message->payload, message->payload_size);
    clr_text_add(out, "\n");
    clr_must(clr_text_reserve(out, 0));
    free(head);
}

clrec_status clr_message_decode(const char *bytes, size_t size, clr_message *message, size_t *used,
                                clrec_error *error)
{
    *used = 0;
    if (size && memcmp(bytes, MAGIC, size < sizeof MAGIC ? size : sizeof MAGIC) != 0)
        return clr_fail(error, CLREC_DAMAGED, "stray bytes came in place of a message");
    if (size < HEADER_BYTES)
        return CLREC_OK;
    uint64_t head_size = get(bytes + 8, 4);
    uint64_t payload_size = get(bytes + 12, 8);
    if (head_size > MAX_HEAD_BYTES || payload_size > MAX_PAYLOAD_BYTES)
        return clr_fail(error, CLREC_DAMAGED, "a message claims an impossible size");
    uint64_t whole_size = HEADER_BYTES + head_size + payload_size + 1;
    if (size < whole_size)
        return CLREC_OK;
    json_t *head = json_loadb(bytes + HEADER_BYTES, (size_t)head_size, 0, NULL);
    if (!clr_json_string(head, "type", NULL) || bytes[whole_size - 1] != '\n') {
        json_decref(head);
        return clr_fail(error, CLREC_DAMAGED, "a message is garbled");
    }
    *message = (clr_message){.worker = (uint32_t)get(bytes + 4, 4),
                             .head = head,
                             .payload = bytes + HEADER_BYTES + head_size,
                             .payload_size = (size_t)payload_size};
    *used = (size_t)whole_size;
    return CLREC_OK;
}

bool clr_message_is(const clr_message *message, const char *type)
{
    return strcmp(clr_json_string(message->head, "type", ""), type) == 0;
}

json_t *clr_message_put_error(json_t *head, const clrec_error *error)
{
    json_object_set_new(head, "status", json_integer(error->status));
    json_object_set_new(head, "message", clr_json_text(error->message));
    return head;
}

clrec_status clr_message_get_error(const json_t *head, clrec_error *error)
{
    int64_t status = clr_json_int(head, "status", CLREC_OK);
    if (status == CLREC_OK)
        return CLREC_OK;
    clrec_status known =
        status > 0 && status <= CLREC_WOULD_COMPILE ? (clrec_status)status : CLREC_FAILED;
    return clr_fail(error, known, "%s", clr_json_string(head, "message", "the worker failed"));
}
