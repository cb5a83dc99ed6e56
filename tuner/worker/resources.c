#include "tuner/worker/resources.h"

#include "records/base/file.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The number after the first `label` in a small file, or 0. */
static int64_t number_in(const char *path, const char *label)
{
    clr_text text = {0};
    int64_t number = 0;
    if (clr_file_read(path, 1 << 16, &text, NULL) == CLREC_OK) {
        const char *at = strstr(clr_text_string(&text), label);
        number = at ? strtoll(at + strlen(label), NULL, 10) : 0;
    }
    clr_text_free(&text);
    return number;
}

int64_t clr_usable_cores(void)
{
    cpu_set_t set;
    int64_t cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set)
                                                                : sysconf(_SC_NPROCESSORS_ONLN);
    int64_t quota = number_in("/sys/fs/cgroup/cpu.max", "");
    int64_t period = number_in("/sys/fs/cgroup/cpu.max", " ");
    if (quota > 0 && period > 0 && (quota + period - 1) / period < cores)
        cores = (quota + period - 1) / period;
    return cores > 0 ? cores : 1;
}

int64_t clr_usable_memory_bytes(void)
{
    int64_t available = 1024 * number_in("/proc/meminfo", "MemAvailable:");
    int64_t limit = number_in("/sys/fs/cgroup/memory.max", "");
    return limit > 0 && (limit < available || !available) ? limit : available;
}

int clr_shared_file(void)
{
    /* By number, since older Android C libraries have no wrapper. */
    int fd = (int)syscall(SYS_memfd_create, "cltuner-data", 1U /* MFD_CLOEXEC */);
    if (fd >= 0)
        return fd;
    FILE *file = tmpfile();
    if (!file)
        return -1;
    fd = dup(fileno(file));
    fclose(file);
    return fd;
}
