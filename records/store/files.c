#include "records/store/files.h"

#include "records/base/clock.h"
#include "records/base/file.h"
#include "records/store/layout.h"
#include "records/system/files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Takes the writers' shared lock. Some file systems have no locks, which must not stop a writer. */
static void lock_as_writer(clr_store *store)
{
    if (!store->exclusive)
        clr_lock_folder(store->folder, CLR_LOCK_SHARED);
}

clrec_status clr_store_lock_exclusive(clr_store *store, bool wait, clrec_error *error)
{
    if (!clr_lock_folder(store->folder, wait ? CLR_LOCK_EXCLUSIVE : CLR_LOCK_EXCLUSIVE_NOW) &&
        errno == EWOULDBLOCK)
        return clr_fail(error, CLREC_FAILED, "another program is writing to %s", store->path);
    store->exclusive = true;
    return CLREC_OK;
}

clrec_status clr_store_open(const char *path, bool create, clr_store **store, clrec_error *error)
{
    *store = NULL;
    if (create)
        CLR_TRY(clr_folder_make(path, error));
    int folder = clr_open_at(CLR_WORKING_FOLDER, path, CLR_OPEN_FOLDER);
    if (folder < 0 && errno == ENOENT)
        return clr_fail(error, CLREC_NOT_FOUND,
                        "there is no store at %s: `cltuner tune --records DIR` makes one", path);
    if (folder < 0 && errno == ENOTDIR)
        return clr_fail(error, CLREC_BAD_INPUT, "%s is not a folder, so it is no store", path);
    if (folder < 0)
        return clr_fail_errno(error, "cannot open the store %s", path);
    char *absolute = clr_real_path(path);
    clr_store *opened = absolute ? calloc(1, sizeof *opened) : NULL;
    if (!opened) {
        clrec_status status = absolute || errno == ENOMEM
                                  ? clr_fail_memory(error)
                                  : clr_fail_errno(error, "cannot open the store %s", path);
        free(absolute);
        close(folder);
        return status;
    }
    opened->path = absolute;
    opened->folder = folder;
    if (create)
        lock_as_writer(opened);
    *store = opened;
    return CLREC_OK;
}

clrec_status clr_store_open_bundle(const void *bytes, size_t size, clr_store **store,
                                   clrec_error *error)
{
    *store = NULL;
    clr_bundle bundle;
    CLR_TRY(clr_bundle_open(bytes, size, &bundle, error));
    *store = malloc(sizeof **store);
    if (!*store)
        return clr_fail_memory(error);
    **store = (clr_store){.folder = -1, .bundle = bundle};
    return CLREC_OK;
}

void clr_store_close(clr_store *store)
{
    if (!store)
        return;
    if (store->folder >= 0)
        close(store->folder);
    free(store->path);
    free(store);
}

const char *clr_store_path(const clr_store *store)
{
    return store->path;
}

const char *clr_store_label(const clr_store *store)
{
    return store->path ? store->path : "(bundle)";
}

clrec_status clr_skip_damaged(clrec_status status, const clrec_error *cause,
                              const clr_damage_sink *sink, clrec_error *error)
{
    if (status == CLREC_DAMAGED && sink)
        sink->report(sink->context, cause);
    if (status == CLREC_OK || status == CLREC_DAMAGED || status == CLREC_NOT_FOUND)
        return CLREC_OK;
    if (error && error != cause)
        *error = *cause;
    return status;
}

/* False with errno set. */
static bool publish(int folder, const char *name, const void *bytes, size_t size)
{
    /* The stack address tells this process's threads apart. */
    char temporary[64];
    snprintf(temporary, sizeof temporary, "%lx-%" PRIx64 "-%" PRIxPTR CLR_TEMPORARY_SUFFIX,
             (unsigned long)getpid(), (uint64_t)clr_now_ns(), (uintptr_t)temporary >> 12);
    int fd = clr_open_at(folder, temporary, CLR_OPEN_NEW_FILE);
    if (fd < 0)
        return false;
    bool done =
        clr_write_all(fd, bytes, size) && clr_sync(fd) && clr_rename_at(folder, temporary, name);
    int cause = errno;
    close(fd);
    if (done)
        clr_sync(folder);
    else
        clr_remove_at(folder, temporary, false);
    errno = cause;
    return done;
}

/* Keeps git from committing temporaries, and from converting the line ends of binaries (PTX). */
static bool write_git_files(int area)
{
    static const char *const files[][2] = {
        {".gitignore", "*" CLR_TEMPORARY_SUFFIX "\n!*.bin\n"},
        {".gitattributes", "*.clbin binary\n*.bin binary\n"},
    };
    for (size_t i = 0; i < CLR_COUNT(files); i++) {
        if (clr_type_at(area, files[i][0], false) == CLR_IS_MISSING &&
            !publish(area, files[i][0], files[i][1], strlen(files[i][1])))
            return false;
    }
    return true;
}

/* A descriptor, or -1 with errno set. */
static int enter(int parent, const char *name, bool create)
{
    int fd = clr_open_at(parent, name, CLR_OPEN_FOLDER_NO_LINK);
    if (fd >= 0 || errno != ENOENT || !create)
        return fd;
    if (!clr_make_folder_at(parent, name) && errno != EEXIST)
        return -1;
    clr_sync(parent);
    return clr_open_at(parent, name, CLR_OPEN_FOLDER_NO_LINK);
}

bool clr_store_is_link(const clr_store *store, const char *path)
{
    return store->path && clr_type_at(store->folder, path, false) == CLR_IS_LINK;
}

clrec_status clr_fail_wrong_type(const clr_store *store, const char *path, const char *why,
                                 clrec_error *error)
{
    if (!clr_store_is_link(store, path))
        return clr_fail_damaged(error, store, path, why);
    return clr_fail(error, CLREC_DAMAGED,
                    "%s/%s is a symbolic link, and links inside a store are never followed: link "
                    "the store's folder as a whole, or copy it with `cp -rL`",
                    store->path, path);
}

static clrec_status explain_errno(clr_store *store, const char *path, const char *expected,
                                  clrec_error *error)
{
    if (errno == ENOENT)
        return clr_fail(error, CLREC_NOT_FOUND, "%s/%s does not exist", store->path, path);
    if (errno == ELOOP || errno == ENOTDIR || errno == ENXIO)
        return clr_failure(clr_fail_wrong_type(store, path, expected, error));
    return clr_fail_errno(error, "cannot open %s/%s", store->path, path);
}

/* Opens the first `length` bytes of `path` as a folder, one name at a time. */
static clrec_status descend(clr_store *store, const char *path, size_t length, bool create, int *fd,
                            clrec_error *error)
{
    *fd = -1;
    if (!store->path)
        return clr_fail(error, CLREC_BAD_INPUT, "a bundle is read-only, and has no folders");
    if (create)
        lock_as_writer(store);
    int folder = store->folder;
    clrec_status status = CLREC_OK;
    char walked[CLR_PATH_BYTES];
    for (size_t at = 0; status == CLREC_OK && (at == 0 || at < length);) {
        size_t end = at + strcspn(path + at, "/");
        int next = -1;
        if (end == at || end > length || end >= sizeof walked || path[at] == '.') {
            status = clr_fail(error, CLREC_BAD_INPUT, "\"%s\" is no path inside a store", path);
        } else {
            memcpy(walked, path, end);
            walked[end] = '\0';
            next = enter(folder, walked + at, create);
            if (next < 0)
                status = explain_errno(store, walked, "it is not a plain folder", error);
            else if (create && at == 0 && !write_git_files(next))
                status = clr_fail_errno(error, "cannot write in %s/%s", store->path, walked);
        }
        if (folder != store->folder)
            close(folder);
        folder = next;
        at = end + 1;
    }
    if (status == CLREC_OK)
        *fd = folder;
    else if (folder >= 0)
        close(folder);
    return status;
}

clrec_status clr_store_open_folder(clr_store *store, const char *path, bool create, int *fd,
                                   clrec_error *error)
{
    return descend(store, path, strlen(path), create, fd, error);
}

static clrec_status open_parent(clr_store *store, const char *path, bool create, int *folder,
                                const char **name, clrec_error *error)
{
    const char *slash = strrchr(path, '/');
    *name = slash ? slash + 1 : path;
    clrec_status status =
        descend(store, path, slash ? (size_t)(slash - path) : 0, create, folder, error);
    if (status == CLREC_NOT_FOUND)
        return clr_fail(error, status, "%s/%s does not exist", store->path, path);
    return status;
}

clrec_status clr_store_open_file(clr_store *store, const char *path, int *fd, uint64_t *size,
                                 clrec_error *error)
{
    static const char not_regular[] = "it is not a regular file";
    int folder;
    const char *name;
    *fd = -1;
    CLR_TRY(open_parent(store, path, false, &folder, &name, error));
    int file = clr_open_at(folder, name, CLR_OPEN_FILE_NO_LINK);
    clrec_status status = file < 0 ? explain_errno(store, path, not_regular, error) : CLREC_OK;
    close(folder);
    if (file < 0)
        return clr_failure(status);
    struct stat info;
    if (fstat(file, &info) != 0 || !S_ISREG(info.st_mode)) {
        close(file);
        return clr_fail_damaged(error, store, path, not_regular);
    }
    *fd = file;
    *size = (uint64_t)info.st_size;
    return CLREC_OK;
}

static clrec_status read_open(clr_store *store, const char *path, int fd, size_t size,
                              clr_text *out, clrec_error *error)
{
    char *end = clr_text_reserve(out, size);
    if (!end)
        return clr_fail_memory(error);
    size_t total = 0;
    while (total < size) {
        ssize_t got = clr_read_some(fd, end + total, size - total);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR) {
            *end = '\0';
            return clr_fail_errno(error, "cannot read %s/%s", store->path, path);
        }
        total += got > 0 ? (size_t)got : 0;
    }
    clr_text_grew(out, total);
    return CLREC_OK;
}

clrec_status clr_store_read(clr_store *store, const char *path, size_t limit_bytes, clr_text *out,
                            clrec_error *error)
{
    static const char too_long[] = "it is longer than it should be";
    if (!store->path) {
        const void *bytes;
        size_t size;
        CLR_TRY(clr_bundle_find(&store->bundle, path, &bytes, &size, error));
        if (size > limit_bytes)
            return clr_fail_damaged(error, store, path, too_long);
        clr_text_append(out, bytes, size);
        return out->failed ? clr_fail_memory(error) : CLREC_OK;
    }
    int fd;
    uint64_t size;
    CLR_TRY(clr_store_open_file(store, path, &fd, &size, error));
    clrec_status status = size > limit_bytes ? clr_fail_damaged(error, store, path, too_long)
                                             : read_open(store, path, fd, (size_t)size, out, error);
    close(fd);
    return status;
}

static bool holds(clr_store *store, const char *path, const void *bytes, size_t size)
{
    clr_text present = {0};
    bool same = clr_store_read(store, path, size, &present, NULL) == CLREC_OK &&
                present.size == size && (!size || memcmp(present.data, bytes, size) == 0);
    clr_text_free(&present);
    return same;
}

clrec_status clr_store_write(clr_store *store, const char *path, const void *bytes, size_t size,
                             clrec_error *error)
{
    /* Another writer may remove the folder while it is still empty. */
    clrec_status status = CLREC_NOT_FOUND;
    for (int attempt = 0; attempt < 16 && status == CLREC_NOT_FOUND; attempt++) {
        int folder;
        const char *name;
        status = open_parent(store, path, true, &folder, &name, error);
        if (status != CLREC_OK)
            continue;
        if (!holds(store, path, bytes, size) && !publish(folder, name, bytes, size)) {
            status = errno == ENOENT ? CLREC_NOT_FOUND : CLREC_IO;
            clr_error_set_errno(error, "cannot write %s/%s", store->path, path);
        }
        close(folder);
    }
    if (status == CLREC_NOT_FOUND)
        return clr_fail(error, CLREC_IO, "cannot write %s/%s: its folder was removed", store->path,
                        path);
    return status;
}

static clrec_status remove_entry(clr_store *store, const char *path, bool is_folder,
                                 clrec_error *error)
{
    int folder;
    const char *name;
    clrec_status status = open_parent(store, path, false, &folder, &name, error);
    if (status != CLREC_OK)
        return status == CLREC_NOT_FOUND ? CLREC_OK : status;
    if (!clr_remove_at(folder, name, is_folder) && errno != ENOENT)
        status = clr_fail_errno(error, "cannot remove %s/%s", store->path, path);
    close(folder);
    return status;
}

clrec_status clr_store_remove(clr_store *store, const char *path, clrec_error *error)
{
    return remove_entry(store, path, false, error);
}

void clr_store_remove_folder(clr_store *store, const char *path)
{
    remove_entry(store, path, true, NULL);
}
