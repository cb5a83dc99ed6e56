#include "probe/remote.h"

#include "probe/probe.h"

void clr_remote_probe_post(clr_link *link, const json_t *request)
{
    static const char *const local_keys[] = {"via", "worker-path"};
    json_t *sent = json_object();
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)request, key, value) {
        const char *text = json_string_value(value);
        json_object_set_new(sent, key, text ? clr_json_text(text) : json_incref(value));
    }
    for (size_t i = 0; i < CLR_COUNT(local_keys); i++)
        json_object_del(sent, local_keys[i]);
    clr_channel *channel = &link->channel;
    clr_channel_post(channel, CLR_PROBE_WORKER, json_pack("{ss}", "type", "start"), NULL, 0);
    clr_channel_post(channel, CLR_PROBE_WORKER,
                     json_pack("{ssso}", "type", "probe", "request", sent), NULL, 0);
}

clrec_status clr_remote_probe_take(clr_link *link, const clr_message *message, json_t **reply,
                                   clrec_error *error)
{
    if (!clr_message_is(message, "probed") && !clr_message_is(message, "died"))
        return CLREC_OK;
    clr_channel_post(&link->channel, CLR_PROBE_WORKER, json_pack("{ss}", "type", "stop"), NULL, 0);
    json_t *answer = json_object_get(message->head, "reply");
    clrec_status status = clr_message_get_error(message->head, error);
    if (status == CLREC_OK && !json_object_get(answer, "result"))
        status = clr_fail(error, CLREC_FAILED, "the probe ended without an answer");
    if (status == CLREC_OK)
        *reply = json_incref(answer);
    else if (link->via)
        clr_error_prefix(error, "%s", link->via);
    return status;
}

static clrec_status converse(clr_link *link, const json_t *request, json_t **reply,
                             clrec_error *error)
{
    while (!*reply) {
        clr_message message;
        CLR_TRY(clr_link_next(link, &message, error));
        if (!message.head) {
            struct pollfd fds[CLR_LINK_FDS];
            clr_link_watch(link, fds);
            if (poll(fds, CLR_LINK_FDS, 200) > 0)
                clr_link_transfer(link, fds);
            continue;
        }
        if (clr_message_is(&message, "hello"))
            clr_remote_probe_post(link, request);
        clrec_status status = clr_remote_probe_take(link, &message, reply, error);
        json_decref(message.head);
        CLR_TRY(status);
    }
    return CLREC_OK;
}

clrec_status clr_remote_probe(const json_t *request, json_t **reply, clrec_error *error)
{
    clr_link link;
    *reply = NULL;
    CLR_TRY(clr_link_init(&link, clr_json_string(request, "via", NULL),
                          clr_json_string(request, "worker-path", NULL), CLR_DEFAULT_LINK_TIMEOUT_S,
                          error));
    clrec_status status = clr_link_open(&link, error);
    if (status == CLREC_OK)
        status = converse(&link, request, reply, error);
    clr_link_destroy(&link);
    return status;
}
