#include "tuner/worker/case.h"

#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/measure/bulk.h"
#include "tuner/measure/check_review.h"
#include "tuner/measure/reference_output.h"
#include "tuner/worker/programs.h"
#include "tuner/worker/self_test.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

clr_case *clr_case_find(const clr_worker *worker, const json_t *holder)
{
    clr_case *found = worker->cases;
    while (found && found->id != clr_json_int(holder, "case", -1))
        found = found->next;
    return found;
}

void clr_case_note_best(clr_worker *worker, const json_t *head)
{
    for (clr_case *self = worker->cases; self; self = self->next) {
        if (self->id == clr_json_int(head, "case", -1)) {
            self->best_ns = clr_json_number(head, "best_ns", 0);
            self->cutoff_ns = clr_json_number(head, "cutoff_ns", 0);
        }
    }
}

static size_t mapping_bytes(const clr_case *self)
{
    return CLR_CASE_HEADER_BYTES + self->dataset.block_bytes;
}

static clrec_status define(clr_case *self, const json_t *head, clrec_error *error)
{
    const char *reference_kind = clr_json_string(head, "expected", CLR_EXPECTED_FROM_SPEC);
    self->id = clr_json_int(head, "case", -1);
    self->offset = clr_json_int(head, "offset", 0);
    self->has_no_data = strcmp(reference_kind, CLR_EXPECTED_NO_DATA) == 0;
    CLR_TRY(clr_op_parse(json_object_get(head, "document"), &self->op, error));
    CLR_TRY(clr_env_create(self->op, json_object_get(head, "shape"), json_object_get(head, "hw"),
                           &self->env, error));
    if (!self->has_no_data)
        CLR_TRY(clr_dataset_init(&self->dataset, self->env, error));
    self->dataset.unchecked = strcmp(reference_kind, CLR_EXPECTED_UNCHECKED) == 0;
    return CLREC_OK;
}

static clr_case *add_case(clr_worker *worker, json_t *head)
{
    clr_case *self = clr_alloc(1, sizeof *self);
    self->head = json_incref(head);
    self->next = worker->cases;
    worker->cases = self;
    clrec_error error;
    if (define(self, head, &error) != CLREC_OK)
        clr_worker_give_up(worker, &error);
    return self;
}

static void remove_case(clr_worker *worker, clr_case *self)
{
    clr_case **link = &worker->cases;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    clr_test_buffers_clear(&self->buffers);
    if (self->mapping)
        munmap(self->mapping, mapping_bytes(self));
    clr_dataset_clear(&self->dataset);
    clr_env_destroy(self->env);
    clr_op_destroy(self->op);
    json_decref(self->head);
    free(self);
}

static void remove_candidate(clr_worker *worker)
{
    for (clr_case *self = worker->cases, *next; self; self = next) {
        next = self->next;
        if (self->is_candidate)
            remove_case(worker, self);
    }
}

/* The new case has the same offset in the shared file, and so the same data. */
static clr_case *add_candidate(clr_worker *worker, const clr_case *workload, json_t *candidate)
{
    json_t *head = clr_must(json_copy(workload->head));
    json_object_update(head, candidate);
    clr_case *self = add_case(worker, head);
    json_decref(head);
    self->is_candidate = true;
    self->best_ns = workload->best_ns;
    self->cutoff_ns = workload->cutoff_ns;
    return self;
}

void clr_serve_forget(clr_worker *worker, const clr_message *message)
{
    remove_candidate(worker);
    clr_case *self = clr_case_find(worker, message->head);
    if (!self)
        return;
    /* Only a case with data has a part of the file. Where this fails, that part stays in use. */
    if (!self->has_no_data)
        fallocate(worker->shared_file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  (off_t)self->offset, (off_t)mapping_bytes(self));
    remove_case(worker, self);
}

static clrec_status resolve(clr_case *self, const json_t *params, clr_launch **launch,
                            clrec_error *error)
{
    if (!self)
        return clr_fail(error, CLREC_FAILED, "a request names a case that was never sent");
    CLR_TRY(clr_env_set_params(self->env, params, error));
    return clr_launch_create(self->env, launch, error);
}

clr_case *clr_case_of_item(clr_worker *worker, const json_t *item, clr_launch **launch)
{
    remove_candidate(worker);
    clr_case *self = clr_case_find(worker, item);
    if (self && json_object_get(item, "candidate"))
        self = add_candidate(worker, self, json_object_get(item, "candidate"));
    clrec_error error;
    if (resolve(self, json_object_get(item, "params"), launch, &error) != CLREC_OK)
        clr_worker_give_up(worker, &error);
    return self;
}

static clrec_status map(clr_worker *worker, clr_case *self, int protection, clrec_error *error)
{
    /* A reader would take a fault for every few pages. The writer shares its among threads. */
    int flags = MAP_SHARED | (protection == PROT_READ ? MAP_POPULATE : 0);
    void *mapping = mmap(NULL, mapping_bytes(self), protection, flags, worker->shared_file,
                         (off_t)self->offset);
    if (mapping == MAP_FAILED)
        return clr_fail_errno(error, "cannot map %zu bytes of data", mapping_bytes(self));
    self->mapping = mapping;
    clr_dataset_place(&self->dataset, self->mapping + CLR_CASE_HEADER_BYTES);
    return CLREC_OK;
}

void clr_case_await_data(clr_worker *worker, clr_case *self)
{
    if (self->mapping)
        return;
    int64_t began_ns = clr_now_ns();
    clr_worker_phase(worker, CLR_PHASE_SETUP, 0);
    for (char filled = 0;
         pread(worker->shared_file, &filled, 1, (off_t)self->offset) < 1 || !filled;)
        poll(NULL, 0, 2);
    worker->wait_ns += clr_now_ns() - began_ns;
    clrec_error error;
    if (map(worker, self, PROT_READ, &error) != CLREC_OK ||
        clr_dataset_fit_tolerances(&self->dataset, &error) != CLREC_OK)
        clr_worker_give_up(worker, &error);
}

clr_test_buffers *clr_case_buffers(clr_worker *worker, clr_case *self)
{
    if (self->buffers.device_context)
        return &self->buffers;
    clr_case_await_data(worker, self);
    clr_worker_phase(worker, CLR_PHASE_SETUP, clr_worker_setup_timeout_ns(worker));
    clrec_error error;
    if (clr_test_buffers_init(&self->buffers, &worker->device_context, &self->dataset, true,
                              &error) != CLREC_OK)
        clr_worker_give_up(worker, &error);
    return &self->buffers;
}

void clr_serve_upload(clr_worker *worker, const clr_message *message)
{
    clr_case *self = clr_case_find(worker, message->head);
    if (self)
        clr_case_buffers(worker, self);
}

static clrec_status fill_inputs(clr_case *self, const clr_message *message, clrec_error *error)
{
    const json_t *sizes = json_object_get(message->head, "blob_sizes");
    clr_text *blobs = clr_alloc(self->op->blob_count, sizeof *blobs);
    for (size_t i = 0, at = 0; i < self->op->blob_count; i++) {
        size_t size = (size_t)json_integer_value(json_array_get(sizes, i));
        if (size > message->payload_size - at)
            break;
        blobs[i] = (clr_text){.data = (char *)message->payload + at, .size = size};
        at += size;
    }
    clrec_status status = clr_dataset_fill(&self->dataset, blobs, error);
    free(blobs);
    return status;
}

/* Takes another case's inputs, and its results as the expected ones. */
static clrec_status copy_from_case(clr_worker *worker, clr_case *self, const json_t *request,
                                   clrec_error *error)
{
    clr_case *model = clr_case_find(worker, request);
    if (!model)
        return clr_fail(error, CLREC_FAILED, "a request names a case that was never sent");
    clr_case_await_data(worker, model);
    for (size_t i = 0; i < self->op->arg_count; i++) {
        const json_t *pair = json_array_get(json_object_get(request, "pairs"), i);
        size_t index = (size_t)json_integer_value(pair);
        clr_data *ours = &self->dataset.data[i];
        if (!json_is_integer(pair) || index >= model->op->arg_count ||
            model->dataset.data[index].bytes != ours->bytes)
            continue;
        const clr_data *theirs = &model->dataset.data[index];
        if (ours->arg->access != CLR_OUT && theirs->arg->access != CLR_OUT)
            clr_bulk_copy(ours->initial, theirs->initial, ours->bytes);
        if (clr_data_is_output(ours)) {
            clr_bulk_copy(ours->expected, theirs->expected, ours->bytes);
            clr_data_distinguish_poison(ours, NULL);
        }
    }
    return clr_dataset_fit_tolerances(&self->dataset, error);
}

static clrec_status run_reference(clr_worker *worker, clr_case *self, clr_variant *variant,
                                  bool over_expect, clrec_error *error)
{
    CLR_TRY(clr_variant_check_signatures(variant, error));
    if (!worker->device_context.is_cpu)
        clr_worker_lock(worker);
    clr_worker_phase(worker, CLR_PHASE_REFERENCE, clr_worker_setup_timeout_ns(worker));
    worker->has_launched = true;
    clrec_status status =
        clr_dataset_adopt(&self->dataset, &worker->device_context, variant, over_expect, error);
    clr_worker_unlock(worker);
    return status;
}

static clrec_status build_and_run_reference(clr_worker *worker, clr_case *self,
                                            const clr_launch *launch, bool over_expect,
                                            clrec_error *error)
{
    if (worker->second_try)
        clr_worker_test_device(worker);
    self->began_reference = true;
    clr_worker_phase(worker, CLR_PHASE_REFERENCE, clr_worker_setup_timeout_ns(worker));
    clr_built *built = clr_programs_find(worker, launch->build_key.hex);
    if (!built) {
        built = clr_programs_build(worker, NULL, launch, true);
        built->uncounted = launch->pipeline != &self->op->pipeline;
        if (!built->uncounted)
            clr_worker_send(worker, json_pack("{ss}", "type", "built"), NULL, 0);
    }
    if (!built->build.program)
        return clr_fail(error, CLREC_BAD_INPUT, "it does not compile:\n%s",
                        clr_text_string(&built->build.log));
    clr_variant variant;
    clrec_status status = clr_variant_create(&variant, launch, built->build.program, error);
    if (status == CLREC_OK)
        status = run_reference(worker, self, &variant, over_expect, error);
    clr_variant_clear(&variant);
    return status;
}

static clrec_status fill_expected(clr_worker *worker, clr_case *self, const json_t *head,
                                  clrec_error *error)
{
    const json_t *reference_variant = json_object_get(head, "reference_variant");
    if (json_object_get(head, "copy_from"))
        return copy_from_case(worker, self, json_object_get(head, "copy_from"), error);
    if (self->dataset.unchecked ||
        (!reference_variant && self->op->reference_kind == CLR_REFERENCE_EXPECT))
        return CLREC_OK;
    clr_launch *launch = NULL;
    clrec_status status = reference_variant
                              ? resolve(self, reference_variant, &launch, error)
                              : clr_launch_create_reference(self->env, &launch, error);
    if (status == CLREC_OK) {
        status = build_and_run_reference(worker, self, launch, clr_json_flag(head, "over_expect"),
                                         error);
        if (status != CLREC_OK)
            clr_error_prefix(error, "%s",
                             reference_variant ? "the variant to compare with" : "reference");
    }
    clr_launch_destroy(launch);
    return status;
}

static clrec_status fill(clr_worker *worker, clr_case *self, const clr_message *message,
                         json_t *gaps, clrec_error *error)
{
    clr_worker_phase(worker, CLR_PHASE_SETUP, 0);
    errno = posix_fallocate(worker->shared_file, (off_t)self->offset, (off_t)mapping_bytes(self));
    if (errno)
        return clr_fail_errno(error, "no room for %zu bytes of data", mapping_bytes(self));
    CLR_TRY(map(worker, self, PROT_READ | PROT_WRITE, error));
    CLR_TRY(fill_inputs(self, message, error));
    CLR_TRY(fill_expected(worker, self, message->head, error));
    clr_worker_phase(worker, CLR_PHASE_SETUP, 0);
    CLR_TRY(clr_check_review(
        &self->dataset, &worker->device_context,
        (clr_review_level)clr_json_int(message->head, "review", CLR_REVIEW_NONE), gaps, error));
    self->mapping[0] = 1;
    /* On a CPU, a variant could write to it. */
    mprotect(self->mapping, mapping_bytes(self), PROT_READ);
    return CLREC_OK;
}

void clr_serve_case(clr_worker *worker, const clr_message *message)
{
    clr_case *self = add_case(worker, message->head);
    clrec_error error;
    clr_case_note_best(worker, message->head);
    if (!clr_json_flag(message->head, "fill"))
        return;
    json_t *filled = json_pack("{sssIs[]}", "type", "filled", "case", (json_int_t)self->id, "gaps");
    if (fill(worker, self, message, json_object_get(filled, "gaps"), &error) == CLREC_OK) {
        clr_worker_send(worker, filled, NULL, 0);
        return;
    }
    if (self->began_reference)
        json_object_set_new(filled, "phase", json_string(CLR_PHASE_REFERENCE));
    clr_worker_send(worker, clr_message_put_error(filled, &error), NULL, 0);
    _exit(1);
}

void clr_worker_catch_up(clr_worker *worker)
{
    struct pollfd waiting = {.fd = worker->host.in, .events = POLLIN};
    if (poll(&waiting, 1, 0) > 0 && !clr_channel_read(&worker->host))
        _exit(1);
    clr_message message;
    while (clr_channel_next(&worker->host, &message, NULL) == CLREC_OK && message.head) {
        clr_case_note_best(worker, message.head);
        json_decref(message.head);
    }
}
