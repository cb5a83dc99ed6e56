/*
 * Preloaded, this counts the calls by which a program changes files, and breaks some of them.
 *   STORE_KILL_AT=N                      SIGKILL at call N
 *   STORE_FULL_AT=N STORE_FULL_FOR=M     the disk is full from call N, for M calls
 * A write that it breaks is partly done. Syncs count but do nothing: a kill loses no cached data.
 */
#include "records/base/random.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_long calls;

static long setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

/* Whether this call fails. `size` is 0 for all but a write. */
static bool breaks(int fd, const void *bytes, size_t size, bool needs_space)
{
    long call = ++calls, full_at = setting("STORE_FULL_AT");
    bool killed = call == setting("STORE_KILL_AT");
    bool full = needs_space && call >= full_at && call < full_at + setting("STORE_FULL_FOR");
    if (size && (killed || (full && call == full_at)))
        syscall(SYS_write, fd, bytes, (size_t)(clr_mix((uint64_t)call) % size));
    if (killed)
        kill(getpid(), SIGKILL);
    if (full)
        errno = ENOSPC;
    return full;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
ssize_t write(int fd, const void *bytes, size_t size)
{
    struct stat info;
    if (fd > STDERR_FILENO && fstat(fd, &info) == 0 && S_ISREG(info.st_mode) &&
        breaks(fd, bytes, size, true))
        return -1;
    return syscall(SYS_write, fd, bytes, size);
}

int fsync(int fd)
{
    return breaks(fd, NULL, 0, true) ? -1 : 0;
}

int renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    if (breaks(-1, NULL, 0, true))
        return -1;
    return (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, 0);
}

int mkdirat(int folder, const char *path, mode_t mode)
{
    return breaks(-1, NULL, 0, true) ? -1 : (int)syscall(SYS_mkdirat, folder, path, mode);
}

int unlinkat(int folder, const char *path, int flags)
{
    return breaks(-1, NULL, 0, false) ? -1 : (int)syscall(SYS_unlinkat, folder, path, flags);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
