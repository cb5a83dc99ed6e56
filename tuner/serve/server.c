#include "tuner/serve/server.h"

#include "clrecords/clrecords.h"
#include "support/base/alloc.h"
#include "tuner/hints/file.h"
#include "tuner/serve/request.h"
#include "tuner/session/workload.h"
#include "tuner/spec/candidate.h"
#include "tuner/spec/spec_set.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each open workload has a journal, and so a file and a thread. */
enum { MAX_WORKLOADS = 256, STEP_MS = 100 };

/* Paths in a job start at the working folder. */
static const clr_source_root WORKING_FOLDER = {.spec_path = "job"};

struct clr_server {
    clr_session *session;
    clr_server_reply reply;
    void *context;
    atomic_bool interrupted;
    size_t lines_taken;
    clr_workload *workloads[MAX_WORKLOADS];
    json_t *names;     /* of the workloads, in that order */
    json_t *tuning_id; /* of the `tune` that is running */
    json_t *summaries; /* its results so far */
};

/* Takes over `reply`. */
static void send(const clr_server *self, json_t *reply)
{
    self->reply(self->context, clr_must(reply));
    json_decref(reply);
}

static void answer(void *context, json_t *id, json_t *result, const clrec_error *failure)
{
    if (result)
        send(context, json_pack("{sO sO}", "id", id, "result", result));
    else
        send(context, json_pack("{sO s{ss so}}", "id", id, "error", "status",
                                clrec_status_name(failure->status), "message",
                                clr_json_text(failure->message)));
}

static void warn(const clr_server *self, const char *message)
{
    send(self, json_pack("{so}", "warning", clr_json_text(message)));
}

static json_t *duration_or_null(double ns)
{
    return ns > 0 && ns < 0x1p62 ? json_integer(llround(ns)) : json_null();
}

static void on_event(void *context, const clr_session_event *event)
{
    const clr_server *self = context;
    const clr_search_progress *progress = &event->progress;
    if (event->kind == CLR_SESSION_RESULT)
        json_array_append(self->summaries, event->result);
    else if (event->kind != CLR_SESSION_PROGRESS)
        warn(self, event->message);
    else
        send(self, json_pack("{sO? s{sI sI sI so so}}", "id", self->tuning_id, "progress", "tried",
                             (json_int_t)progress->tried, "failed", (json_int_t)progress->failed,
                             "planned", (json_int_t)progress->planned, "best_ns",
                             duration_or_null(progress->best_ns), "left_ns",
                             duration_or_null(progress->left_ns)));
}

clrec_status clr_server_open(const json_t *workers, const char *store_path, clr_server_reply reply,
                             void *context, clr_server **server, clrec_error *error)
{
    clr_server *self = clr_alloc(1, sizeof *self);
    self->reply = reply;
    self->context = context;
    atomic_init(&self->interrupted, false);
    clr_session_options options = {.workers = workers,
                                   .store_path = store_path,
                                   .access = CLR_SESSION_CREATE,
                                   .on_event = on_event,
                                   .context = self};
    clrec_status status = clr_session_open(&options, &self->session, error);
    if (status != CLREC_OK) {
        free(self);
        return status;
    }
    self->names = clr_must(json_array());
    send(self, json_pack("{s{ss sO}}", "ready", "version", CLR_VERSION, "hw",
                         clr_workloads_hw(self->session)));
    *server = self;
    return CLREC_OK;
}

bool clr_server_is_full(const clr_server *server)
{
    return clr_workloads_saturated(server->session);
}

bool clr_server_is_busy(const clr_server *server)
{
    return clr_workloads_pending(server->session) > 0;
}

void clr_server_interrupt(clr_server *server)
{
    atomic_store(&server->interrupted, true);
    clr_session_interrupt(server->session);
}

bool clr_server_is_interrupted(const clr_server *server)
{
    return atomic_load(&server->interrupted);
}

void clr_server_step(clr_server *server, int limit_ms)
{
    clrec_error error;
    if (clr_server_is_interrupted(server))
        clr_workloads_cancel(server->session);
    else if (clr_workloads_step(server->session, limit_ms, &error) != CLREC_OK)
        warn(server, error.message);
}

static void await_candidates(clr_server *self)
{
    while (clr_server_is_busy(self))
        clr_server_step(self, STEP_MS);
}

static clrec_status find_workload(const clr_server *self, const clr_request *request, size_t *index,
                                  clrec_error *error)
{
    const json_t *name = json_object_get(request->body, "workload");
    for (*index = 0; *index < json_array_size(self->names); ++*index)
        if (json_equal(json_array_get(self->names, *index), name))
            return CLREC_OK;
    return clr_fail(error, CLREC_BAD_INPUT, "no workload '%s' is open", json_string_value(name));
}

static clrec_status load_workload(const json_t *body, clr_spec *spec, clrec_error *error)
{
    const char *name = clr_json_string(body, "workload", "");
    const char *path = clr_json_string(body, "spec", NULL);
    if (!path)
        return clr_workload_spec_read(&WORKING_FOLDER, json_object_get(body, "spec"), name, spec,
                                      error);
    json_t *given = NULL;
    CLR_TRY(clr_user_json_load(path, &given, error));
    clrec_status status =
        clr_workload_spec_read(&(clr_source_root){.spec_path = path}, given, name, spec, error);
    json_decref(given);
    return status;
}

static clrec_status run_open(clr_server *self, const clr_request *request, clrec_error *error)
{
    json_t *name = json_object_get(request->body, "workload");
    size_t index;
    if (find_workload(self, request, &index, error) == CLREC_OK)
        return clr_fail(error, CLREC_BAD_INPUT, "the workload '%s' is open already",
                        json_string_value(name));
    if (index == MAX_WORKLOADS)
        return clr_fail(error, CLREC_BAD_INPUT, "%d workloads are open; close one", MAX_WORKLOADS);
    clr_spec spec;
    CLR_TRY(load_workload(request->body, &spec, error));
    CLR_TRY(clr_workload_open(self->session, &spec, json_object_get(request->body, "shape"), answer,
                              self, &self->workloads[index], error));
    json_array_append(self->names, name);
    send(self, json_pack("{sO s{sO}}", "id", request->id, "result", "workload", name));
    return CLREC_OK;
}

static clrec_status run_measure(clr_server *self, const clr_request *request, clrec_error *error)
{
    size_t index;
    CLR_TRY(find_workload(self, request, &index, error));
    return clr_workload_measure(self->workloads[index], &WORKING_FOLDER,
                                json_object_get(request->body, "candidate"), request->id, error);
}

/* Closes `count` workloads from `first` on, and replies for each. */
static void close_workloads(clr_server *self, size_t first, size_t count, bool store, json_t *id)
{
    await_candidates(self);
    clr_workload **closing = &self->workloads[first];
    json_t *results = clr_must(json_array());
    clrec_error error;
    clrec_status status = store ? clr_workloads_store(closing, count, results, &error) : CLREC_OK;
    for (size_t i = 0; i < count; i++) {
        json_t *result =
            clr_must(json_pack("{sO}", "workload", json_array_get(self->names, first)));
        json_object_update(result, json_array_get(results, i));
        answer(self, id, status == CLREC_OK ? result : NULL, &error);
        json_decref(result);
        json_array_remove(self->names, first);
        clr_workload_close(closing[i]);
    }
    memmove((void *)closing, (void *)(closing + count),
            (json_array_size(self->names) - first) * sizeof(clr_workload *));
    json_decref(results);
}

static clrec_status run_close(clr_server *self, const clr_request *request, clrec_error *error)
{
    size_t index;
    CLR_TRY(find_workload(self, request, &index, error));
    close_workloads(self, index, 1, !json_is_false(json_object_get(request->body, "store")),
                    request->id);
    return CLREC_OK;
}

static clrec_status load_tunable(json_t *given, clr_spec *spec, clrec_error *error)
{
    if (json_is_string(given))
        return clr_spec_load_runnable(json_string_value(given), spec, error);
    return clr_spec_from_json(&WORKING_FOLDER, given, spec, error);
}

static clrec_status tune(clr_server *self, const json_t *body, const clr_spec *spec,
                         clrec_error *error)
{
    clr_tune_job job = {.spec = spec,
                        .shapes = json_object_get(body, "shapes"),
                        .search = {.strategy = clr_json_string(body, "strategy", NULL),
                                   .seed = (uint64_t)clr_json_int(body, "seed", 0),
                                   .budget = (uint64_t)clr_json_int(body, "budget", 0),
                                   .shard_count = 1},
                        .time_limit_s = clr_json_number(body, "time_limit_s", 0)};
    await_candidates(self);
    return clr_session_tune(self->session, &job, error);
}

static clrec_status add_hints(clr_server *self, const json_t *body, clr_spec *spec,
                              clrec_error *error)
{
    json_t *entries = clr_must(json_array());
    clrec_status status = clr_hints_read(json_object_get(body, "hints"), entries, error);
    clr_spec_add_hints(spec, entries, clr_json_flag(body, "no_hints"));
    char *warning = json_array_size(entries) ? clr_specs_hints_warning(spec, 1, entries) : NULL;
    if (warning)
        on_event(self, &(clr_session_event){.kind = CLR_SESSION_WARNING, .message = warning});
    free(warning);
    json_decref(entries);
    return status;
}

static clrec_status run_tune(clr_server *self, const clr_request *request, clrec_error *error)
{
    clr_spec spec = {0};
    self->tuning_id = request->id;
    self->summaries = clr_must(json_array());
    clrec_status status = load_tunable(json_object_get(request->body, "spec"), &spec, error);
    if (status == CLREC_OK)
        status = add_hints(self, request->body, &spec, error);
    if (status == CLREC_OK)
        status = tune(self, request->body, &spec, error);
    if (status == CLREC_OK)
        send(self,
             json_pack("{sO s{sO}}", "id", request->id, "result", "devices", self->summaries));
    json_decref(self->summaries);
    self->summaries = self->tuning_id = NULL;
    clr_spec_clear(&spec);
    return status;
}

void clr_server_take(clr_server *server, clr_text *line)
{
    static clrec_status (*const runners[])(clr_server *, const clr_request *,
                                           clrec_error *) = {[CLR_REQUEST_OPEN] = run_open,
                                                             [CLR_REQUEST_MEASURE] = run_measure,
                                                             [CLR_REQUEST_CLOSE] = run_close,
                                                             [CLR_REQUEST_TUNE] = run_tune};
    char label[32];
    snprintf(label, sizeof label, "job %zu", ++server->lines_taken);
    if (strspn(clr_text_string(line), " \t\r") == line->size)
        return;
    clr_request request;
    clrec_error error;
    if (clr_request_read(label, line, &request, &error) != CLREC_OK ||
        runners[request.kind](server, &request, &error) != CLREC_OK)
        answer(server, request.id, NULL, &error);
    if (request.kind != CLR_REQUEST_MEASURE)
        clr_workloads_plan_workers(server->workloads, json_array_size(server->names));
    json_decref(request.body);
}

void clr_server_finish(clr_server *server)
{
    close_workloads(server, 0, json_array_size(server->names), true, json_null());
}

void clr_server_close(clr_server *server)
{
    clr_session_close(server->session);
    json_decref(server->names);
    free(server);
}
