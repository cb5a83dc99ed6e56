#include "support/process/sandbox.h"

#include "records/base/clock.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "support/process/sandbox_child.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_MESSAGE_BYTES = 1 << 26 };

typedef struct header {
    /* From clr_sandbox_call. Both ends are the same program, but may be loaded at other addresses.
     */
    uintptr_t job_offset;
    size_t size; /* of the JSON text that follows */
} header;

static bool send_message(clr_sandbox_peer *peer, clr_sandbox_job job, const json_t *body)
{
    char *text = clr_must(json_dumps(body, JSON_COMPACT | JSON_ENCODE_ANY));
    header head = {(uintptr_t)job - (uintptr_t)clr_sandbox_call, strlen(text)};
    bool sent =
        clr_sandbox_send(peer, &head, sizeof head) && clr_sandbox_send(peer, text, head.size);
    free(text);
    return sent;
}

/* NULL if the other end has gone, or the deadline has passed. */
static json_t *receive_message(clr_sandbox_peer *peer, header *head, int64_t deadline_ns)
{
    if (!clr_sandbox_receive(peer, head, sizeof *head, deadline_ns) ||
        head->size > MAX_MESSAGE_BYTES)
        return NULL;
    char *text = clr_alloc(head->size, 1);
    json_t *body = clr_sandbox_receive(peer, text, head->size, deadline_ns)
                       ? json_loadb(text, head->size, JSON_DECODE_ANY, NULL)
                       : NULL;
    free(text);
    return body;
}

static void serve(clr_sandbox_peer *peer)
{
    header head;
    for (json_t *input; (input = receive_message(peer, &head, INT64_MAX));) {
        json_t *output = NULL;
        clrec_error error = {0};
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        clr_sandbox_job job = (clr_sandbox_job)((uintptr_t)clr_sandbox_call + head.job_offset);
        clrec_status status = job(input, &output, &error);
        json_t *reply = status == CLREC_OK
                            ? json_pack("{s:o}", "output", output)
                            : json_pack("{s:i, s:i, s:o}", "status", (int)status, "cl_code",
                                        error.cl_code, "message", clr_json_text(error.message));
        fflush(stdout);
        if (!send_message(peer, NULL, clr_must(reply)))
            break;
        json_decref(reply);
        json_decref(input);
    }
}

void clr_sandbox_serve_if_child(void)
{
    clr_sandbox_child_resume(serve);
}

static clrec_status fail_no_reply(clr_sandbox *sandbox, bool timed_out, double timeout_s,
                                  clrec_error *error)
{
    char how[128];
    clr_sandbox_child_stop(sandbox->child, how, sizeof how);
    sandbox->child = NULL;
    if (timed_out)
        return clr_fail(error, CLREC_FAILED, "the driver gave no answer in %g s", timeout_s);
    return clr_fail(error, CLREC_FAILED, "the driver %s", how);
}

clrec_status clr_sandbox_begin(clr_sandbox *sandbox, clr_sandbox_job job, json_t *input,
                               clrec_error *error)
{
    if (!sandbox->child)
        CLR_TRY(clr_sandbox_child_start(serve, &sandbox->child, error));
    return send_message(sandbox->child, job, input ? input : json_null())
               ? CLREC_OK
               : fail_no_reply(sandbox, false, 0, error);
}

clrec_status clr_sandbox_finish(clr_sandbox *sandbox, double timeout_s, json_t **output,
                                clrec_error *error)
{
    *output = NULL;
    int64_t deadline_ns = clr_now_ns() + (int64_t)(fmin(timeout_s, 1e9) * 1e9);
    header head;
    json_t *reply = receive_message(sandbox->child, &head, deadline_ns);
    if (!reply)
        return fail_no_reply(sandbox, clr_now_ns() >= deadline_ns, timeout_s, error);
    *output = json_incref(json_object_get(reply, "output"));
    clrec_status status = CLREC_OK;
    if (!*output)
        status = clr_fail(error, (clrec_status)clr_json_int(reply, "status", CLREC_FAILED), "%s",
                          clr_json_string(reply, "message", ""));
    if (!*output && error)
        error->cl_code = (int)clr_json_int(reply, "cl_code", 0);
    json_decref(reply);
    return status;
}

clrec_status clr_sandbox_call(clr_sandbox *sandbox, clr_sandbox_job job, json_t *input,
                              double timeout_s, json_t **output, clrec_error *error)
{
    *output = NULL;
    CLR_TRY(clr_sandbox_begin(sandbox, job, input, error));
    return clr_sandbox_finish(sandbox, timeout_s, output, error);
}

void clr_sandbox_close(clr_sandbox *sandbox)
{
    if (sandbox->child)
        clr_sandbox_child_stop(sandbox->child, NULL, 0);
    sandbox->child = NULL;
}
