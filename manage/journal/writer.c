/* Appending to a journal. A file only ever grows, so readers and merges need no lock. */
#include "manage/journal/journal.h"

#include "manage/journal/line.h"
#include "records/base/clock.h"
#include "records/base/file.h"
#include "records/store/content.h"
#include "support/base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

struct clr_journal {
    clr_store *store;
    char *name;
    pthread_mutex_t mutex; /* guards the rest */
    pthread_cond_t changed;
    pthread_t syncer; /* syncs once a second, so that appending never waits for the disk */
    bool has_syncer, unsynced, closing;
    int sync_errno; /* of a failed sync, until an append has reported it */
    int fd;         /* -1 until there is a line to write */
    char path[2 * CLR_PATH_BYTES];
    int64_t lines; /* in this file */
};

static void *sync_periodically(void *context)
{
    clr_journal *journal = context;
    pthread_mutex_lock(&journal->mutex);
    while (!journal->closing) {
        int64_t due_ns = clr_wall_ns() + CLR_NS_PER_S;
        struct timespec due = {(time_t)(due_ns / CLR_NS_PER_S), (long)(due_ns % CLR_NS_PER_S)};
        pthread_cond_timedwait(&journal->changed, &journal->mutex, &due);
        if (!journal->unsynced || journal->closing)
            continue;
        int fd = fcntl(journal->fd, F_DUPFD_CLOEXEC, 0);
        if (fd < 0)
            continue;
        journal->unsynced = false;
        pthread_mutex_unlock(&journal->mutex);
        int failure = fdatasync(fd) == 0 || errno == EINVAL ? 0 : errno;
        close(fd);
        pthread_mutex_lock(&journal->mutex);
        if (failure)
            journal->sync_errno = failure;
    }
    pthread_mutex_unlock(&journal->mutex);
    return NULL;
}

clrec_status clr_journal_open(clr_store *store, const char *name, clr_journal **journal,
                              clrec_error *error)
{
    *journal = NULL;
    if (!clr_store_path(store))
        return clr_fail(error, CLREC_BAD_INPUT, "a bundle is read-only");
    clr_journal *opened = clr_alloc(1, sizeof *opened);
    opened->store = store;
    opened->name = clr_must(strdup(name));
    opened->fd = -1;
    pthread_mutex_init(&opened->mutex, NULL);
    pthread_cond_init(&opened->changed, NULL);
    /* Signals are for the program's own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    opened->has_syncer = pthread_create(&opened->syncer, NULL, sync_periodically, opened) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    *journal = opened;
    return CLREC_OK;
}

/* Sorts by time, and differs between writers on any machines, without naming the machine. */
static void name_file(const clr_journal *journal, char name[64])
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    int64_t now_ns = clr_wall_ns();
    clr_hasher hasher;
    clr_hash_begin(&hasher, host);
    clr_hash_int(&hasher, now_ns);
    clr_hash_int(&hasher, clr_now_ns());
    clr_hash_int(&hasher, getpid());
    clr_hash_int(&hasher, (int64_t)(uintptr_t)journal);
    time_t seconds = (time_t)(now_ns / CLR_NS_PER_S);
    struct tm utc;
    size_t used = strftime(name, 24, "%Y%m%d-%H%M%S", gmtime_r(&seconds, &utc));
    snprintf(name + used, 64 - used, "-%06d-%.12s.jsonl", (int)(now_ns % CLR_NS_PER_S / 1000),
             clr_hash_end(&hasher).hex);
}

static clrec_status start_file(clr_journal *journal, clrec_error *error)
{
    clr_path folder_path = clr_path_of_journals(journal->name);
    int folder;
    CLR_TRY(clr_store_open_folder(journal->store, folder_path.text, true, &folder, error));
    char name[64];
    name_file(journal, name);
    snprintf(journal->path, sizeof journal->path, "%s/%s", folder_path.text, name);
    journal->fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    clrec_status status = CLREC_OK;
    if (journal->fd < 0) {
        status = clr_fail_errno(error, "cannot make %s/%s", clr_store_path(journal->store),
                                journal->path);
    } else {
        /* Tells a merge that the file is still growing, and must not be replaced. */
        while (flock(journal->fd, LOCK_EX) != 0 && errno == EINTR)
            continue;
        fsync(folder);
    }
    close(folder);
    return status;
}

static void end_file(clr_journal *journal)
{
    if (journal->fd < 0)
        return;
    if (journal->lines)
        fdatasync(journal->fd);
    else if (clr_store_remove(journal->store, journal->path, NULL) != CLREC_OK)
        errno = 0; /* it holds at most a torn line, which harms nobody */
    close(journal->fd);
    journal->fd = -1;
    journal->lines = 0;
    journal->unsynced = false;
}

static clrec_status append_line(clr_journal *journal, const clr_text *line, clrec_error *error)
{
    if (journal->fd < 0)
        CLR_TRY(start_file(journal, error));
    if (clr_write_all(journal->fd, line->data, line->size) &&
        (journal->has_syncer || fdatasync(journal->fd) == 0)) {
        journal->lines++;
        journal->unsynced = true;
        if (!journal->sync_errno)
            return CLREC_OK;
        errno = journal->sync_errno;
        journal->sync_errno = 0;
    }
    clrec_status status =
        clr_fail_errno(error, "cannot write %s/%s", clr_store_path(journal->store), journal->path);
    /* A torn line must stay its file's last, so the next trial starts another file. */
    end_file(journal);
    return status;
}

clrec_status clr_journal_append(clr_journal *journal, const clr_trial *trial, clrec_error *error)
{
    clr_text line = {0};
    pthread_mutex_lock(&journal->mutex);
    clrec_status status = clr_line_write(journal->name, trial, journal->lines + 1, &line, error);
    if (status == CLREC_OK)
        status = append_line(journal, &line, error);
    pthread_mutex_unlock(&journal->mutex);
    clr_text_free(&line);
    return status;
}

void clr_journal_close(clr_journal *journal)
{
    if (!journal)
        return;
    pthread_mutex_lock(&journal->mutex);
    journal->closing = true;
    pthread_cond_signal(&journal->changed);
    pthread_mutex_unlock(&journal->mutex);
    if (journal->has_syncer)
        pthread_join(journal->syncer, NULL);
    end_file(journal);
    pthread_cond_destroy(&journal->changed);
    pthread_mutex_destroy(&journal->mutex);
    free(journal->name);
    free(journal);
}
