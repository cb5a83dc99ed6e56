#include "manage/journal/journal.h"
#include "records/base/json.h"
#include "tests/unit/records/store/fixture.h"

#include <pthread.h>

TestSuite(journal, .init = set_up, .fini = tear_down);

enum { MAX_TRIALS = 400 };

static clr_journal *journal;
static unsigned seen[MAX_TRIALS];
static char last_message[8192];

/* The parameters' names are those that a line uses itself. */
static void append(int number, const char *message)
{
    json_t *params = json_pack("{si si si}", "format", 1, "params", 2, "N", number);
    clr_trial trial = {.op_key = the.record.op_key,
                       .identity = &the.record.identity,
                       .shape = the.record.shape,
                       .params = params,
                       .outcome = (clr_outcome)(number % CLR_OUTCOME_COUNT),
                       .time_ns = 1000 + number,
                       .message = message};
    MUST(clr_journal_append(journal, &trial, &error));
    json_decref(params);
}

static clrec_status see(void *context, const char *name, const clr_trial *trial, clrec_error *error)
{
    (void)context, (void)error;
    int64_t number = clr_json_int(trial->params, "N", -1);
    if (number < 0 || number >= MAX_TRIALS || trial->time_ns != 1000 + number ||
        trial->outcome != number % CLR_OUTCOME_COUNT || strcmp(name, "fill") != 0 ||
        !json_equal(trial->shape, the.record.shape) ||
        !clr_digest_equal(&trial->op_key, &the.record.op_key) ||
        !clr_digest_equal(&trial->identity->model_key, &the.record.identity.model_key))
        abort();
    seen[number]++;
    snprintf(last_message, sizeof last_message, "%s", trial->message ? trial->message : "");
    return CLREC_OK;
}

static void read_all(void)
{
    memset(seen, 0, sizeof seen);
    the.damaged = 0;
    MUST(clr_journal_read(the.store, NULL, see, NULL, &the.sink, &error));
}

static clr_path write_three(void)
{
    MUST(clr_journal_open(the.store, "fill", &journal, &error));
    for (int i = 0; i < 3; i++)
        append(i, i == 1 ? "{\"format\":1,\"params\":{}}\n" : NULL);
    clr_journal_close(journal);
    clr_path_list files = {0};
    MUST(clr_store_walk(the.store, "trials", 2, &files, &error));
    cr_assert_eq(files.count, 1);
    clr_path path;
    snprintf(path.text, sizeof path.text, "%s", files.paths[0]);
    clr_path_list_clear(&files);
    return path;
}

Test(journal, a_flipped_bit_loses_only_its_line_and_a_flipped_newline_nothing)
{
    clr_path path = write_three();
    clr_text text = file_bytes(path.text);
    unsigned char *bytes = (unsigned char *)text.data;
    for (size_t at = 0, line = 0; at < text.size; line += bytes[at++] == '\n') {
        for (unsigned bit = 0; bit < 8; bit++) {
            bytes[at] ^= (unsigned char)(1U << bit);
            overwrite(path.text, bytes, text.size);
            bytes[at] ^= (unsigned char)(1U << bit);
            read_all();
            for (size_t i = 0; i < 3; i++)
                if (seen[i] != (i != line || bytes[at] == '\n') || !the.damaged)
                    cr_assert_fail("byte %zu, bit %u, line %zu", at, bit, i);
        }
    }
    clr_text_free(&text);
}

Test(journal, a_torn_last_line_is_no_damage)
{
    clr_path path = write_three();
    clr_text text = file_bytes(path.text);
    for (size_t size = 0, whole = 0; size < text.size; size++) {
        whole += text.data[size] == '\n';
        overwrite(path.text, text.data, size);
        read_all();
        if (seen[0] + seen[1] + seen[2] != whole || the.damaged)
            cr_assert_fail("cut to %zu bytes", size);
    }
    clr_text_free(&text);
}

Test(journal, an_endless_line_is_passed_over)
{
    clr_path path = write_three();
    clr_text lines = file_bytes(path.text), text = {0};
    clr_text_printf(&text, "%1000000s\n%s", "x", lines.data);
    overwrite(path.text, text.data, text.size);
    read_all();
    cr_assert(seen[0] && seen[1] && seen[2] && the.damaged == 1);
    clr_text_free(&lines);
    clr_text_free(&text);
}

Test(journal, a_long_log_keeps_its_start_and_its_end)
{
    char *log = clr_format("first\xff%100000s", "last");
    MUST(clr_journal_open(the.store, "fill", &journal, &error));
    append(2, log);
    clr_journal_close(journal);
    read_all();
    cr_assert(strstr(last_message, "first\xEF\xBF\xBD") && strstr(last_message, "last"));
    cr_assert_leq(strlen(last_message), 4096);
    free(log);
}

static clrec_status note_cause(void *cause, const char *name, const clr_trial *trial,
                               clrec_error *error)
{
    (void)name, (void)error;
    *(clr_cause *)cause = trial->cause;
    return CLREC_OK;
}

/* With CLR_CAUSE_NONE the line has no "cause", like those of release 1. */
static clr_cause cause_read_back(clr_outcome outcome, clr_cause written, const char *message)
{
    static int calls;
    char name[32];
    snprintf(name, sizeof name, "op%d", calls++);
    clr_trial trial = {.op_key = the.record.op_key,
                       .identity = &the.record.identity,
                       .outcome = outcome,
                       .message = message,
                       .cause = written};
    MUST(clr_journal_open(the.store, name, &journal, &error));
    MUST(clr_journal_append(journal, &trial, &error));
    clr_journal_close(journal);
    clr_cause found = CLR_CAUSE_COUNT;
    MUST(clr_journal_read(the.store, name, note_cause, &found, &the.sink, &error));
    return found;
}

Test(journal, a_written_cause_counts_whatever_the_message_says)
{
    for (clr_cause cause = CLR_CAUSE_NONE + 1; cause < CLR_CAUSE_COUNT; cause++) {
        cr_assert_eq(
            cause_read_back(CLR_TRIAL_LAUNCH_FAILED, cause, "the spec does not match the kernel"),
            cause);
        cr_assert_neq(clr_fault_of(cause), CLR_FAULT_NONE);
    }
}

Test(journal, a_line_of_release_1_gets_its_cause_from_its_message)
{
    static const struct {
        const char *message;
        clr_outcome outcome;
        clr_cause cause;
    } lines[] = {
        {NULL, CLR_TRIAL_OK, CLR_CAUSE_NONE},
        {"as built, 'k' needs 99999 bytes", CLR_TRIAL_REJECTED, CLR_CAUSE_BUILT_LIMIT},
        {"'k' needs, as built, 99999 bytes", CLR_TRIAL_REJECTED, CLR_CAUSE_DEVICE_LIMIT},
        {"args[1]: the spec does not match the kernel: 'a'", CLR_TRIAL_LAUNCH_FAILED,
         CLR_CAUSE_SIGNATURE_MISMATCH},
        {"#error the spec does not match the kernel", CLR_TRIAL_BUILD_FAILED,
         CLR_CAUSE_COMPILE_ERROR},
        {"launching 'k': CL_OUT_OF_RESOURCES", CLR_TRIAL_LAUNCH_FAILED, CLR_CAUSE_LAUNCH_REFUSED},
        {NULL, CLR_TRIAL_LAUNCH_FAILED, CLR_CAUSE_RUN_ERROR},
    };
    for (size_t i = 0; i < CLR_COUNT(lines); i++)
        cr_assert_eq(cause_read_back(lines[i].outcome, CLR_CAUSE_NONE, lines[i].message),
                     lines[i].cause, "line %zu", i);
}

static void *append_a_quarter(void *first)
{
    for (int i = *(int *)first; i < MAX_TRIALS; i += 4)
        append(i, NULL);
    return NULL;
}

Test(journal, threads_share_one)
{
    MUST(clr_journal_open(the.store, "fill", &journal, &error));
    pthread_t threads[4];
    int firsts[] = {0, 1, 2, 3};
    for (size_t i = 0; i < 4; i++)
        cr_assert(pthread_create(&threads[i], NULL, append_a_quarter, &firsts[i]) == 0);
    for (size_t i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    clr_journal_close(journal);
    read_all();
    for (size_t i = 0; i < MAX_TRIALS; i++)
        cr_assert_eq(seen[i], 1);
    cr_assert_eq(the.damaged, 0);
}
