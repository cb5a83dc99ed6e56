#include "tuner/worker/trials.h"

#include "records/base/clock.h"
#include "tuner/worker/programs.h"
#include "tuner/worker/trial.h"

#include <string.h>

/* A program that was built for another variant with the same code, or NULL. */
static clr_built *find_same_code(clr_worker *worker, const json_t *head, const char *id)
{
    clr_built *built = clr_programs_find(worker, clr_json_string(head, "code", id));
    /* The binary of one that was loaded is never sent, and this variant may need it. */
    if (!built || built->from_binary || worker->second_try)
        return NULL;
    clr_programs_add_id(built, id);
    return built;
}

static clr_built *build_from_source(clr_worker *worker, const json_t *head, const char *id,
                                    const clr_launch *launch, bool wants_signatures)
{
    const char *shared_source = clr_json_string(head, "source", NULL);
    int64_t began_ns = clr_now_ns();
    clr_built *built = shared_source ? clr_programs_build_shared(worker, id, shared_source,
                                                                 launch->pipeline->options)
                                     : clr_programs_build(worker, id, launch, wants_signatures);
    clr_programs_add_id(built, clr_json_string(head, "code", id));
    clr_worker_send(
        worker,
        json_pack("{sssI}", "type", "built", "build_ns", (json_int_t)(clr_now_ns() - began_ns)),
        NULL, 0);
    return built;
}

clr_built *clr_program_of_request(clr_worker *worker, const clr_message *message,
                                  const clr_case *test_case, const clr_launch *launch)
{
    const char *id = clr_json_string(message->head, "program", "");
    clr_built *built = clr_programs_find(worker, id);
    built = built ? built : find_same_code(worker, message->head, id);
    if (built && !clr_json_flag(message->head, "rebuild")) {
        /* A reference in the tuned kernel's file was built with this variant's macros. */
        if (built->uncounted && !message->payload_size) {
            built->uncounted = false;
            clr_worker_send(worker, json_pack("{ss}", "type", "built"), NULL, 0);
        }
        return built;
    }
    if (built)
        clr_programs_forget(worker, built);
    int64_t limit_ns = clr_json_int(message->head, "build_limit_ns", worker->timeout_ns);
    clr_worker_phase(worker, CLR_PHASE_BUILD,
                     limit_ns < worker->timeout_ns ? limit_ns : worker->timeout_ns);
    bool wants_signatures = !test_case->has_no_data || clr_json_flag(message->head, "signatures");
    if (message->payload_size) {
        built = clr_programs_load(worker, id, launch, wants_signatures, message->payload,
                                  message->payload_size);
        if (built->build.program || clr_json_flag(message->head, "binary_only"))
            return built;
        clr_programs_forget(worker, built);
    }
    return build_from_source(worker, message->head, id, launch, wants_signatures);
}

/* Tries one item. True if it works and its time makes the program's binary worth keeping. */
static bool try_item(clr_attempt *attempt, clr_built *built, bool any_is_contender)
{
    attempt->build = &built->build;
    if (built->build.program) {
        clr_attempt_run(attempt);
    } else {
        attempt->outcome = CLR_TRIAL_BUILD_FAILED;
        attempt->cause = built->build.cause;
        clr_text_add(&attempt->message, clr_text_string(&built->build.log));
    }
    bool works = attempt->outcome == CLR_TRIAL_OK;
    if (works && !built->build.binary.size)
        json_object_set_new(built->launched, clr_launch_code_key(attempt->launch).hex, json_true());
    clr_case *test_case = attempt->test_case;
    double time_ns = clr_samples_estimate(&attempt->samples).median;
    bool close = test_case->cutoff_ns <= 0 || time_ns <= test_case->cutoff_ns;
    /* The next item starts before a `best` message could bring this time back. */
    if (works && time_ns > 0 && (test_case->best_ns <= 0 || time_ns < test_case->best_ns))
        test_case->best_ns = time_ns;
    clr_attempt_report(attempt);
    return works && (close || any_is_contender);
}

static void send_done(clr_worker *worker, clr_built *built, bool with_binary)
{
    json_t *done = json_pack("{ss}", "type", "done");
    int64_t began_ns = clr_now_ns();
    clrec_error error;
    if (with_binary &&
        clr_compilation_read_binary(&worker->target, &built->build, &error) != CLREC_OK)
        clr_message_put_error(done, &error);
    json_object_set_new(done, "binary_ns", json_integer(clr_now_ns() - began_ns));
    if (with_binary && worker->compiles_at_launch)
        json_object_set(done, "launched", built->launched);
    clr_worker_send(worker, done, built->build.binary.data,
                    with_binary ? built->build.binary.size : 0);
}

void clr_serve_trials(clr_worker *worker, const clr_message *message)
{
    const json_t *head = message->head;
    const json_t *items = json_object_get(head, "items");
    const char *binary = clr_json_string(head, "binary", "");
    bool always = strcmp(binary, "always") == 0;
    bool contender = false;
    clr_built *built = NULL;
    const clr_case *last_case = NULL;
    double last_ns = 0;
    for (; worker->item < json_array_size(items); worker->item++) {
        clr_launch *launch = NULL;
        const json_t *item = json_array_get(items, worker->item);
        clr_case *test_case = clr_case_of_item(worker, item, &launch);
        /* Get the program first: the message's payload lasts only until the next read. */
        built = built ? built : clr_program_of_request(worker, message, test_case, launch);
        clr_attempt attempt = {.worker = worker,
                               .test_case = test_case,
                               .launch = launch,
                               .suffix = clr_json_string(item, "suffix", NULL),
                               .was_wrong = clr_json_flag(head, "was_wrong"),
                               .has_next = worker->item + 1 < json_array_size(items),
                               .untimed = clr_json_flag(head, "untimed"),
                               .race = clr_json_flag(head, "race"),
                               .read_twice = clr_json_flag(head, "read_twice")};
        attempt.sibling_ns = test_case == last_case ? last_ns : 0;
        contender |= try_item(&attempt, built, always);
        last_case = test_case;
        last_ns = clr_attempt_time_for_sibling_ns(&attempt);
        clr_launch_destroy(launch);
        if (clr_json_flag(head, "free_buffers"))
            clr_test_buffers_clear(&test_case->buffers);
    }
    if (!built)
        return;
    /* A kernel's code can depend on its neighbours, so a shared program's binary never leaves. */
    contender &= !json_object_get(head, "source");
    bool with_binary = contender && *binary && !built->from_binary;
    send_done(worker, built, with_binary);
    if (!contender && !clr_json_flag(head, "keep"))
        clr_programs_forget(worker, built);
}
