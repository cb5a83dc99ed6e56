#include "records/device/model_name.h"

#include "records/base/error.h"

#include <stdbool.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void cut(char *from, const char *to)
{
    memmove(from, to, strlen(to) + 1);
}

/*
 * "pthread-znver3-AMD EPYC 7763": PoCL 4 renamed its drivers, and LLVM's name for a processor
 * changes when LLVM learns about it. That name stays only where there is no other.
 */
static void strip_pocl(char *name)
{
    static const char *const drivers[] = {"pthread-", "basic-", "cpu-minimal-", "cpu-tbb-", "cpu-"};
    for (size_t i = 0; i < CLR_COUNT(drivers); i++) {
        if (!starts_with(name, drivers[i]))
            continue;
        const char *start = name + strlen(drivers[i]);
        const char *space = strchr(start, ' ');
        for (const char *at = start; space && at < space; at++)
            if (*at == '-')
                start = at + 1;
        cut(name, start);
        return;
    }
}

/* "Mali-G610 MC4 r0p0": only some releases add the core count and the revision. */
static void strip_mali(char *name)
{
    static const char *const marks[] = {" r", " MC", " MP"};
    for (size_t i = 0; i < CLR_COUNT(marks); i++) {
        char *mark = strstr(name, marks[i]);
        if (mark && strspn(mark + strlen(marks[i]), DIGITS))
            cut(mark, mark + 1 + strcspn(mark + 1, " "));
    }
    /* Rockchip's first drivers for the G610 use its code name. */
    if (starts_with(name, "Mali-LODX"))
        for (size_t i = 0; i < 4; i++)
            name[strlen("Mali-") + i] = "G610"[i];
}

static bool names_software(const char *item)
{
    return starts_with(item, "LLVM ") || starts_with(item, "DRM ") || starts_with(item, "ACO") ||
           starts_with(item, "radeonsi") || strspn(item, DIGITS);
}

/*
 * "Radeon Graphics (radeonsi, RENOIR, LLVM 15.0.7, DRM 3.49, 6.1.0)" keeps "(renoir)": many chips
 * share one marketing name, and must not share binaries.
 */
static void strip_mesa(char *name)
{
    char *open = strstr(name, "DRM ");
    open = open ? open : strstr(name, "LLVM ");
    while (open && open > name && *open != '(')
        open--;
    if (!open || open == name)
        return;
    const char *chip = open + 1;
    while (chip && names_software(chip)) {
        chip = strstr(chip, ", ");
        chip = chip ? chip + 2 : NULL;
    }
    size_t length = chip ? strcspn(chip, ",/ )") : 0;
    if (!length || !chip[length]) {
        open[open[-1] == ' ' ? -1 : 0] = '\0';
        return;
    }
    for (size_t i = 0; i < length; i++)
        open[1 + i] = (char)(chip[i] >= 'A' && chip[i] <= 'Z' ? chip[i] - 'A' + 'a' : chip[i]);
    open[length + 1] = ')';
    open[length + 2] = '\0';
}

void clr_model_name_strip(char *name, const char *device_version)
{
    if (strstr(device_version, "pocl") || strstr(device_version, "PoCL"))
        strip_pocl(name);
    else if (strstr(name, "Mali") || strstr(name, "Immortalis"))
        strip_mali(name);
    else
        strip_mesa(name);
}

uint32_t clr_adreno_model(const char *text)
{
    const char *at = strstr(text, "Adreno");
    if (!at)
        return 0;
    at += strlen("Adreno");
    at += strspn(at, " (TM)");
    size_t length = strspn(at, DIGITS);
    uint32_t model = 0;
    for (size_t i = 0; i < length && length <= 4; i++)
        model = model * 10 + (uint32_t)(at[i] - '0');
    return model;
}
