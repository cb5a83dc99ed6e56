#include "support/process/resources.h"

#include "records/base/file.h"
#include "support/base/alloc.h"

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

static int64_t cores_of_group(const char *folder)
{
    char *path = clr_must(clr_format("%s/cpu.max", folder));
    int64_t quota = number_in(path, "");
    int64_t period = number_in(path, " ");
    free(path);
    return quota > 0 && period > 0 ? (quota + period - 1) / period : 0;
}

static int64_t memory_of_group(const char *folder)
{
    char *path = clr_must(clr_format("%s/memory.max", folder));
    int64_t bytes = number_in(path, "");
    free(path);
    return bytes;
}

/*
 * Lowers `amount` to the limits of this process's control group and of those above it: a
 * container's are at the root, and a Slurm job's further down. 0 stands for no limit.
 */
static int64_t within_groups(int64_t amount, int64_t (*limit_of)(const char *folder))
{
    static const char root[] = "/sys/fs/cgroup";
    clr_text groups = {0};
    const char *line = clr_file_read("/proc/self/cgroup", 1 << 16, &groups, NULL) == CLREC_OK
                           ? strstr(clr_text_string(&groups), "0::/")
                           : NULL;
    const char *own = line ? line + strlen("0::") : "";
    char *folder = clr_must(clr_format("%s%.*s", root, (int)strcspn(own, "\n"), own));
    for (; strlen(folder) >= strlen(root); *strrchr(folder, '/') = '\0') {
        int64_t limit = limit_of(folder);
        if (limit > 0 && (limit < amount || amount <= 0))
            amount = limit;
    }
    free(folder);
    clr_text_free(&groups);
    return amount;
}

int64_t clr_usable_cores(void)
{
    cpu_set_t set;
    int64_t cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set)
                                                                : sysconf(_SC_NPROCESSORS_ONLN);
    cores = within_groups(cores, cores_of_group);
    return cores > 0 ? cores : 1;
}

int64_t clr_usable_memory_bytes(void)
{
    return within_groups(1024 * number_in("/proc/meminfo", "MemAvailable:"), memory_of_group);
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
