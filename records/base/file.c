#include "records/base/file.h"

#include "records/base/clock.h"
#include "records/system/files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static clrec_status read_to_end(int fd, const char *path, size_t limit_bytes, clr_text *out,
                                clrec_error *error)
{
    struct stat info;
    uint64_t stated = fstat(fd, &info) == 0 && S_ISREG(info.st_mode) ? (uint64_t)info.st_size : 0;
    size_t total = 0;
    while (stated <= limit_bytes && total <= limit_bytes) {
        size_t chunk = total < stated ? (size_t)stated - total + 64 : stated ? 64 : 65536;
        char *end = clr_text_reserve(out, chunk);
        if (!end)
            return clr_fail_memory(error);
        ssize_t got = clr_read_some(fd, end, chunk);
        if (got == 0)
            return CLREC_OK;
        if (got < 0 && errno != EINTR)
            return clr_fail_errno(error, "cannot read %s", path);
        if (got > 0) {
            clr_text_grew(out, (size_t)got);
            total += (size_t)got;
        }
    }
    return clr_fail(error, CLREC_BAD_INPUT, "%s is larger than the limit of %zu bytes", path,
                    limit_bytes);
}

clrec_status clr_file_read(const char *path, size_t limit_bytes, clr_text *out, clrec_error *error)
{
    int fd = clr_open_at(CLR_WORKING_FOLDER, path, CLR_OPEN_FILE);
    if (fd < 0 && (errno == ENOENT || errno == ENOTDIR))
        return clr_fail(error, CLREC_NOT_FOUND, "%s does not exist", path);
    if (fd < 0)
        return clr_fail_errno(error, "cannot open %s", path);
    clrec_status status = read_to_end(fd, path, limit_bytes, out, error);
    close(fd);
    return status;
}

bool clr_write_all(int fd, const void *bytes, size_t size)
{
    const char *at = bytes;
    while (size) {
        ssize_t put = clr_write_some(fd, at, size);
        if (put < 0 && errno == EINTR)
            continue;
        if (put < 0)
            return false;
        at += put;
        size -= (size_t)put;
    }
    return true;
}

/* Makes a rename last through a power cut. Some file systems cannot, which is no failure. */
static void sync_folder_of(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        slash[1] = '\0';
    int fd = clr_open_at(CLR_WORKING_FOLDER, slash ? path : ".", CLR_OPEN_FOLDER);
    if (fd >= 0) {
        clr_sync(fd);
        close(fd);
    }
}

clrec_status clr_file_publish(const char *path, const void *bytes, size_t size, clrec_error *error)
{
    /* The stack address tells this process's threads apart. */
    uint64_t unique = (uint64_t)clr_now_ns() ^ (uint64_t)(uintptr_t)&unique << 16;
    char *temporary = clr_format("%s.%ld-%" PRIx64 ".tmp", path, (long)getpid(), unique);
    if (!temporary)
        return clr_fail_memory(error);
    clrec_status status = CLREC_OK;
    int fd = clr_open_at(CLR_WORKING_FOLDER, temporary, CLR_OPEN_NEW_FILE);
    if (fd < 0 || !clr_write_all(fd, bytes, size) || !clr_sync(fd) ||
        !clr_rename_at(CLR_WORKING_FOLDER, temporary, path))
        status = clr_fail_errno(error, "cannot write %s", path);
    if (fd >= 0) {
        close(fd);
        if (status == CLREC_OK)
            sync_folder_of(temporary);
        else
            clr_remove_at(CLR_WORKING_FOLDER, temporary, false);
    }
    free(temporary);
    return status;
}

static bool is_folder(const char *path)
{
    return clr_type_at(CLR_WORKING_FOLDER, path, true) == CLR_IS_FOLDER;
}

/* The length of the longest start of `path` that is a folder. A \\server above one is none. */
static size_t existing_length(char *path)
{
    for (size_t at = strlen(path); at-- > 1;) {
        char kept = path[at];
        path[at] = '\0';
        bool exists = strchr(clr_path_separators, kept) && is_folder(path);
        path[at] = kept;
        if (exists)
            return at;
    }
    return 0;
}

clrec_status clr_folder_make(const char *path, clrec_error *error)
{
    if (is_folder(path))
        return CLREC_OK;
    if (!*path)
        return clr_fail(error, CLREC_BAD_INPUT, "the folder's name is empty");
    char *partial = strdup(path);
    if (!partial)
        return clr_fail_memory(error);
    clrec_status status = CLREC_OK;
    for (size_t at = existing_length(partial) + 1; status == CLREC_OK && path[at - 1]; at++) {
        if (path[at] && !strchr(clr_path_separators, path[at]))
            continue;
        partial[at] = '\0';
        if (!clr_make_folder_at(CLR_WORKING_FOLDER, partial)) {
            int cause = errno;
            if (!is_folder(partial)) {
                errno = cause == EEXIST ? ENOTDIR : cause;
                status = clr_fail_errno(error, "cannot make the folder %s", partial);
            }
        }
        partial[at] = path[at];
    }
    free(partial);
    return status;
}
