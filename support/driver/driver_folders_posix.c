#include "support/driver/driver_folders.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Less than one build may need. */
enum { MIN_FREE_BYTES = 4 << 20 };

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Drivers make their folder if it is missing, so then the nearest one above it counts. */
static void find_existing(const char *folder, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s", folder);
    while (access(path, F_OK) != 0 && errno == ENOENT && strcmp(path, ".") != 0) {
        char *slash = strrchr(path, '/');
        if (slash)
            slash[slash == path] = '\0';
        else
            snprintf(path, PATH_MAX, ".");
    }
}

/* Why no file can be written in the folder, as an errno; 0 if one can. */
static int write_error(const char *folder)
{
    char path[PATH_MAX], file[PATH_MAX + 32];
    find_existing(folder, path);
    snprintf(file, sizeof file, "%s/.clprobe-XXXXXX", path);
    int fd = mkstemp(file);
    if (fd < 0)
        return errno;
    unlink(file);
    int found = write(fd, "", 1) == 1 ? 0 : errno;
    close(fd);
    struct statvfs disk;
    if (!found && statvfs(path, &disk) == 0 && disk.f_blocks &&
        (double)disk.f_bavail * (double)disk.f_frsize < MIN_FREE_BYTES)
        found = ENOSPC;
    return found;
}

static bool diagnose(const char *variable, const char *folder, clr_text *advice)
{
    int found = write_error(folder);
    if (found)
        clr_text_printf(advice, "drivers keep files in %s (%s), which cannot be written: %s",
                        folder, variable, strerror(found));
    return found;
}

bool clr_driver_folders_diagnose(clr_text *advice)
{
    static const struct {
        const char *variable, *below;
    } caches[] = {{"POCL_CACHE_DIR", ""},
                  {"CUDA_CACHE_PATH", ""},
                  {"XDG_CACHE_HOME", ""},
                  {"HOME", "/.cache"}};
    size_t i = 0;
    while (i < sizeof caches / sizeof *caches && !setting(caches[i].variable))
        i++;
    if (diagnose("TMPDIR", setting("TMPDIR") ? setting("TMPDIR") : "/tmp", advice))
        return true;
    if (i == sizeof caches / sizeof *caches) {
        clr_text_add(advice, "HOME is not set, and drivers keep their caches there");
        return true;
    }
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s", setting(caches[i].variable), caches[i].below);
    if (diagnose(caches[i].variable, folder, advice))
        return true;
    clr_text_printf(advice, "if the device itself is well, empty the driver's cache in %s", folder);
    return false;
}
