/* What every call goes through: the lock, the log and the scripted faults. */
#include "tests/replay/driver.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FAULTS = 16, MAX_CALLS = 96 };

typedef struct fault {
    const char *action, *call, *on;
    long first, last, seen;
    cl_int code;
} fault;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *script_words;
static fault faults[MAX_FAULTS];
static size_t fault_count;
static long struck;
static struct {
    const char *name;
    long count;
} calls[MAX_CALLS];

void replay_die(const char *problem, const char *detail)
{
    fprintf(stderr, "replay driver: %s%s\n", problem, detail ? detail : "");
    abort();
}

void *replay_must(void *pointer)
{
    if (!pointer)
        replay_die("out of memory", NULL);
    return pointer;
}

void replay_lock(void)
{
    pthread_mutex_lock(&lock);
}

void replay_unlock(const cl_int *unused)
{
    (void)unused;
    pthread_mutex_unlock(&lock);
}

static void parse_fault(char *line)
{
    char *rest = NULL;
    fault parsed = {.action = strtok_r(line, " ", &rest), .code = CL_OUT_OF_RESOURCES};
    if (!parsed.action)
        return;
    parsed.call = strtok_r(NULL, " ", &rest);
    if (!parsed.call || fault_count == MAX_FAULTS)
        replay_die("a fault without a call, or too many faults: ", parsed.action);
    for (const char *word; (word = strtok_r(NULL, " ", &rest));) {
        if (strncmp(word, "on=", 3) == 0)
            parsed.on = word + 3;
        else if (strncmp(word, "nth=", 4) == 0)
            parsed.first = parsed.last = strtol(word + 4, NULL, 10);
        else if (strncmp(word, "from=", 5) == 0)
            parsed.first = strtol(word + 5, NULL, 10);
        else if (strncmp(word, "code=", 5) == 0)
            parsed.code = (cl_int)strtol(word + 5, NULL, 10);
        else
            replay_die("unknown word in a fault: ", word);
    }
    faults[fault_count++] = parsed;
}

static void parse_script(const char *script)
{
    free(script_words);
    script_words = replay_must(strdup(script ? script : ""));
    fault_count = 0;
    struck = 0;
    memset(calls, 0, sizeof calls);
    for (char *rest = script_words; rest;)
        parse_fault(strsep(&rest, ";"));
}

void replay_set_faults(const char *script)
{
    replay_lock();
    parse_script(script);
    replay_unlock(NULL);
}

long replay_faults_struck(void)
{
    replay_lock();
    long count = struck;
    replay_unlock(NULL);
    return count;
}

long replay_calls(const char *name)
{
    long count = 0;
    replay_lock();
    for (size_t i = 0; i < MAX_CALLS && calls[i].name; i++)
        if (strcmp(name, "*") == 0 || strcmp(name, calls[i].name) == 0)
            count += calls[i].count;
    replay_unlock(NULL);
    return count;
}

static void note_call(const char *call, const char *subject)
{
    size_t i = 0;
    while (i + 1 < MAX_CALLS && calls[i].name && strcmp(calls[i].name, call) != 0)
        i++;
    calls[i].name = call;
    calls[i].count++;
    const char *path = getenv("CLREPLAY_LOG");
    int log = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644) : -1;
    if (log < 0)
        return;
    /* One write, so that the lines of several processes do not mix. */
    char line[1100];
    int length = snprintf(line, sizeof line, "%.64s%s%.1000s\n", call,
                          subject && *subject ? " " : "", subject ? subject : "");
    if (write(log, line, (size_t)length) != length)
        replay_die("cannot write ", path);
    close(log);
}

static bool applies(const fault *rule, const char *call, const char *subject, const char *more)
{
    /* Nobody can recover from a failed release, so `*` does not match those. */
    bool named = strcmp(rule->call, "*") == 0 ? strncmp(call, "clRelease", 9) != 0
                                              : strcmp(rule->call, call) == 0;
    return named && (!rule->on || (subject && strstr(subject, rule->on)) ||
                     (more && strstr(more, rule->on)));
}

static cl_int play(const fault *rule)
{
    if (strcmp(rule->action, "refuse") == 0)
        return rule->code;
    if (strcmp(rule->action, "crash") == 0) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    } else if (strcmp(rule->action, "exit") == 0) {
        _exit(0);
    } else if (strcmp(rule->action, "hang") == 0) {
        replay_unlock(NULL);
        for (;;)
            pause();
    } else if (strcmp(rule->action, "print") == 0) {
        puts("replay driver: a line on stdout");
        fflush(stdout);
    } else {
        replay_die("unknown fault: ", rule->action);
    }
    return CL_SUCCESS;
}

cl_int replay_enter(const char *call, const char *subject, const char *more)
{
    replay_lock();
    if (!script_words)
        parse_script(getenv("CLREPLAY_FAULTS"));
    note_call(call, subject);
    cl_int refusal = CL_SUCCESS;
    for (fault *rule = faults; rule < faults + fault_count; rule++) {
        if (!applies(rule, call, subject, more) || ++rule->seen < rule->first ||
            (rule->last && rule->seen > rule->last))
            continue;
        struck++;
        cl_int code = play(rule);
        refusal = refusal ? refusal : code;
    }
    return refusal;
}
