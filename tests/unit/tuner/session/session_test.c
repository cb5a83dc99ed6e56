#include "tuner/session/session.h"

#include "records/base/json.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[] = "/tmp/session_test_XXXXXX";

static void make_folder(void)
{
    static const char oclgrind[] = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    setenv("OCL_ICD_VENDORS", access(oclgrind, F_OK) == 0 ? oclgrind : "libpocl.so.2", 1);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info;
    (void)kind;
    (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

TestSuite(session, .init = make_folder, .fini = remove_folder);

typedef struct event_log {
    json_t *last_result;
    size_t results, progress_events;
} event_log;

static void log_event(void *context, const clr_session_event *event)
{
    event_log *events = context;
    events->progress_events += event->kind == CLR_SESSION_PROGRESS;
    if (event->kind != CLR_SESSION_RESULT)
        return;
    json_decref(events->last_result);
    events->last_result = json_incref(event->result);
    events->results++;
}

Test(session, takes_one_job_after_another)
{
    clrec_error error;
    clr_spec specs[2];
    for (size_t i = 0; i < CLR_COUNT(specs); i++)
        cr_assert_eq(clr_spec_load(TESTS_DIR "/data/specs/shapes/shapes.json", &specs[i], &error),
                     CLREC_OK, "%s", error.message);
    /* The launcher lets this program name a cltuner that is not beside it. */
    json_t *workers =
        json_pack("{s[s]sssi}", "via", "env", "worker-path", BUILD_DIR "/bin/cltuner", "jobs", 1);
    event_log events = {0};
    clr_session_options options = {
        .workers = workers, .store_path = "store", .on_event = log_event, .context = &events};
    clr_session *session;
    cr_assert_eq(clr_session_open(&options, &session, &error), CLREC_OK, "%s", error.message);

    /* An interrupt ends one tuning, and not the next. */
    clr_tune_job job = {.spec = specs, .search.strategy = "exhaustive"};
    clr_session_interrupt(session);
    cr_assert_eq(clr_session_tune(session, &job, &error), CLREC_OK, "%s", error.message);
    cr_expect_str_eq(clr_json_string(events.last_result, "stopped", ""), "interrupted");
    cr_expect_eq(clr_json_int(events.last_result, "tried", -1), 0);
    cr_assert_eq(clr_session_tune(session, &job, &error), CLREC_OK, "%s", error.message);
    cr_expect_str_eq(clr_json_string(events.last_result, "stopped", ""), "exhausted");
    cr_expect_eq(clr_json_int(events.last_result, "tried", -1), 6);
    cr_expect_gt(events.progress_events, 0);

    clr_build_totals totals;
    cr_assert_eq(clr_session_rebuild(session, NULL, &totals, &error), CLREC_OK, "%s",
                 error.message);
    cr_expect_eq(totals.up_to_date, 1);
    cr_expect_eq(totals.builds, 0);

    json_t *shape = json_object();
    cr_assert_eq(clr_session_compare(session, specs, 2, shape, &error), CLREC_OK, "%s",
                 error.message);
    cr_expect(clr_json_flag(events.last_result, "agree"));
    cr_expect_eq(events.results, 3);

    clr_session_close(session);
    for (size_t i = 0; i < CLR_COUNT(specs); i++)
        clr_spec_clear(&specs[i]);
    json_decref(shape);
    json_decref(workers);
    json_decref(events.last_result);
}
